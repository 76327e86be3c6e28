"""An owner-only local connection that carries one JSON object a line, and the lock that allows one server.

It is a Unix socket, or on Windows a named pipe. Each has a module here with `connect` and `Listener`.
"""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from types import TracebackType
from typing import NamedTuple, Self

from pipipong.base.channel import Channel, Stream
from pipipong.base.errors import UserError, cause_of
from pipipong.base.i18n import tr
from pipipong.base.jsontext import JsonObject
from pipipong.base.loop import Loop
from pipipong.base.paths import private_folder

if sys.platform == "win32":
    from pipipong.base.local_socket import windows as transport
else:
    from pipipong.base.local_socket import posix as transport

MAX_LINE_BYTES = 64 * 1024
MAX_CLIENTS = 64
_MAX_UNREAD_BYTES = 256 * 1024


class NoServerError(Exception):
    """Nothing listens on the socket."""


class AlreadyServingError(Exception):
    """Another process holds the lock."""


class Client:
    def __init__(self, path: Path, timeout: float) -> None:
        try:
            self._channel = transport.connect(path, timeout)
        except (FileNotFoundError, NotADirectoryError, ConnectionRefusedError):
            raise NoServerError from None
        self._timeout = timeout
        self._received = b""

    def ask(self, request: JsonObject) -> JsonObject:
        try:
            self._channel.send(json.dumps(request).encode() + b"\n", self._timeout)
        except ConnectionError:
            raise NoServerError from None
        while b"\n" not in self._received:
            if not self._receive():
                raise NoServerError
        line, _, self._received = self._received.partition(b"\n")
        reply: JsonObject = json.loads(line)
        return reply

    def wait_until_closed(self) -> None:
        while self._receive():
            pass

    def _receive(self) -> bool:
        if (data := self._channel.receive(self._timeout)) is None:
            raise TimeoutError
        self._received += data
        return bool(data)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self._channel.close()


class _Connection(NamedTuple):
    stream: Stream
    unfinished_line: bytearray


class Server:
    """Listens from the moment it is made. Clients wait until `serve` is called."""

    def __init__(self, path: Path) -> None:
        self._clients: dict[Channel, _Connection] = {}
        self._serving = False
        private_folder(path.parent)
        try:
            self._listener = transport.Listener(path)
        except BlockingIOError:
            raise AlreadyServingError from None
        except OSError as error:
            raise UserError(
                tr(
                    "Cannot listen on {path}: {cause}. Set PIPIPONG_HOME to a writable folder on a local disk.",
                    path=path,
                    cause=cause_of(error),
                )
            ) from None

    def serve(self, loop: Loop, answer: Callable[[bytes], JsonObject]) -> None:
        def admit(client: Channel) -> None:
            if len(self._clients) >= MAX_CLIENTS:
                self._drop(next(iter(self._clients)))
            stream = client.stream(loop, lambda data: self._answer(client, data, answer))
            self._clients[client] = _Connection(stream, bytearray())

        if not self._serving:
            self._serving = True
            self._listener.accept(loop, admit)

    def close(self) -> None:
        self._listener.close()
        # Last, so that a client which waits for the end finds the lock free.
        for client in list(self._clients):
            self._drop(client)

    def _answer(self, client: Channel, data: bytes, answer: Callable[[bytes], JsonObject]) -> None:
        # Reinserted, so that the first client is always the one silent for longest.
        stream, unfinished = self._clients[client] = self._clients.pop(client)
        *lines, unfinished[:] = (bytes(unfinished) + data).split(b"\n")
        replies = b"".join(json.dumps(answer(line)).encode() + b"\n" for line in lines if line.strip())
        # A client that has gone, or does not read its replies, still has its requests carried out.
        if replies and stream.backlog < _MAX_UNREAD_BYTES:
            stream.write(replies)
        if not data or len(unfinished) > MAX_LINE_BYTES:
            self._drop(client)

    def _drop(self, client: Channel) -> None:
        if connection := self._clients.pop(client, None):
            connection.stream.close()
            client.close()
