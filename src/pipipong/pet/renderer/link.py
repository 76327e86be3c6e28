"""The host's end of one renderer's channel. It never blocks, and notices a renderer that dies or stops answering."""

import time
from collections.abc import Callable

from msgspec import Struct

from pipipong.base.child import Child
from pipipong.base.loop import Loop
from pipipong.pet.renderer import protocol
from pipipong.pet.renderer.protocol import ProtocolError, Reply

ANSWER_SECONDS = 1.5
DRAWING_SECONDS = 6.0
LOADING_SECONDS = 30.0
HEARTBEAT_SECONDS = 30.0
"""Every request is followed by a ping, so this matters only while nothing is being asked."""
_MAX_BACKLOG_BYTES = protocol.MAX_REQUEST_BYTES + 2**20


class Link:
    def __init__(
        self,
        loop: Loop,
        child: Child,
        on_reply: Callable[[Reply], None],
        on_failure: Callable[[str], None],
    ) -> None:
        self._child, self._on_reply, self._on_failure = child, on_reply, on_failure
        self._reader = protocol.reply_reader()
        self._stream = child.channel.stream(loop, self._receive)
        self._watchdog = loop.timer(self._check)
        self._pinged_at: float | None = None
        self._excused_until = 0.0
        self._open = True
        self.patience = LOADING_SECONDS
        self.heartbeat = True
        self._before_ping = self._after_ping = 0
        self._ping()

    @property
    def pid(self) -> int:
        return self._child.pid

    @property
    def in_flight(self) -> int:
        """Requests that no answered ping has followed yet."""
        return self._before_ping + self._after_ping

    def send(self, request: Struct, *, slow: bool = False) -> None:
        """`slow` is for a request that may have a large picture to decode first."""
        if slow:
            self._excused_until = time.monotonic() + DRAWING_SECONDS
        self._write(protocol.encode(request))
        self._after_ping += 1
        if self._pinged_at is None:
            self._ping()

    def close(self) -> None:
        if self._open:
            self._open = False
            self._watchdog.stop()
            self._stream.close()
            self._child.end()

    def _fail(self, cause: str) -> None:
        self.close()
        self._on_failure(cause)

    def _ping(self) -> None:
        self._pinged_at = time.monotonic()
        self._before_ping, self._after_ping = self._after_ping, 0
        self._write(protocol.encode(protocol.Ping()))
        self._watchdog.start(ANSWER_SECONDS)

    def _check(self) -> None:
        if self._pinged_at is None:
            self._ping()
            return
        # An answer may be waiting, if it was the host that was held up.
        self._stream.poll()
        if not self._open or self._pinged_at is None:
            return
        remaining = max(self._pinged_at + self.patience, self._excused_until) - time.monotonic()
        if remaining <= 0 or self._stream.backlog > _MAX_BACKLOG_BYTES:
            self._fail("it stopped answering")
        else:
            self._watchdog.start(min(remaining, ANSWER_SECONDS))

    def _write(self, data: bytes) -> None:
        if self._open:
            self._stream.write(data)

    def _receive(self, data: bytes) -> None:
        if not data:
            self._fail("it exited")
            return
        try:
            for reply in self._reader.feed(data):
                if isinstance(reply, protocol.Pong):
                    self._note_pong()
                self._on_reply(reply)
                if not self._open:
                    return
        except ProtocolError as error:
            self._fail(f"it sent {error}")

    def _note_pong(self) -> None:
        if self._pinged_at is None:
            raise ProtocolError("an answer to no ping")
        self._pinged_at, self._before_ping = None, 0
        if self._after_ping:
            self._ping()
            return
        self._excused_until = 0.0
        if self.heartbeat:
            self._watchdog.start(HEARTBEAT_SECONDS)
        else:
            self._watchdog.stop()
