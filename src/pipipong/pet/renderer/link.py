"""The host's end of one renderer's pipes. It never blocks, and notices a renderer that dies or stops answering."""

import os
import time
from collections.abc import Callable

from msgspec import Struct

from pipipong.base.loop import Loop, Watch
from pipipong.pet.renderer import process, protocol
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
        child: process.Process,
        on_reply: Callable[[Reply], None],
        on_failure: Callable[[str], None],
    ) -> None:
        assert child.stdin
        assert child.stdout
        self._loop, self._child = loop, child
        self._on_reply, self._on_failure = on_reply, on_failure
        self._to_child, self._from_child = child.stdin.fileno(), child.stdout.fileno()
        os.set_blocking(self._to_child, False)
        os.set_blocking(self._from_child, False)
        self._reader = protocol.reply_reader()
        self._backlog = bytearray()
        self._reading = loop.watch(self._from_child, self._read)
        self._writing: Watch | None = None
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
            for watch in filter(None, (self._reading, self._writing)):
                watch.close()
            process.end(self._child)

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
        self._read()
        if not self._open or self._pinged_at is None:
            return
        remaining = max(self._pinged_at + self.patience, self._excused_until) - time.monotonic()
        if remaining <= 0 or len(self._backlog) > _MAX_BACKLOG_BYTES:
            self._fail("it stopped answering")
        else:
            self._watchdog.start(min(remaining, ANSWER_SECONDS))

    def _write(self, data: bytes = b"") -> None:
        if not self._open:
            return
        self._backlog += data
        try:
            del self._backlog[: os.write(self._to_child, self._backlog)]
        except BlockingIOError:
            pass
        except OSError:
            # The child has gone. Reading will say so.
            self._backlog.clear()
        if self._backlog and not self._writing:
            self._writing = self._loop.watch(self._to_child, self._write, writable=True)
        elif self._writing and not self._backlog:
            self._writing.close()
            self._writing = None

    def _read(self) -> None:
        try:
            data = os.read(self._from_child, 64 * 1024)
        except BlockingIOError:
            return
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
