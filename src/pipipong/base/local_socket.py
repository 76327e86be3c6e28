"""An owner-only local socket that carries one JSON object a line, and the lock that allows one server."""

import json
import os
import socket
import struct
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from types import TracebackType
from typing import Self

from pipipong.base.errors import UserError, cause_of
from pipipong.base.i18n import tr
from pipipong.base.jsontext import JsonObject
from pipipong.base.loop import Loop, Watch
from pipipong.base.paths import private_folder

MAX_LINE_BYTES = 64 * 1024
MAX_CLIENTS = 64
_MAX_ADDRESS_BYTES = 100  # `sun_path` holds 108 bytes on Linux and 104 on macOS.


class NoServerError(Exception):
    """Nothing listens on the socket."""


class AlreadyServingError(Exception):
    """Another process holds the lock."""


@contextmanager
def _address(path: Path) -> Iterator[str]:
    if len(os.fsencode(path)) <= _MAX_ADDRESS_BYTES or sys.platform != "linux":
        yield str(path)
        return
    folder = os.open(path.parent, os.O_PATH)
    try:
        yield f"/proc/self/fd/{folder}/{path.name}"
    finally:
        os.close(folder)


class Client:
    def __init__(self, path: Path, timeout: float) -> None:
        if not hasattr(socket, "AF_UNIX"):
            raise NoServerError
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.settimeout(timeout)
        try:
            with _address(path) as address:
                self._socket.connect(address)
        except OSError as error:
            self._socket.close()
            if isinstance(error, FileNotFoundError | NotADirectoryError | ConnectionRefusedError):
                raise NoServerError from None
            raise
        self._replies = self._socket.makefile("rb")

    def ask(self, request: JsonObject) -> JsonObject:
        try:
            self._socket.sendall(json.dumps(request).encode() + b"\n")
            line = self._replies.readline()
        except ConnectionError:
            line = b""
        if not line:
            raise NoServerError
        reply: JsonObject = json.loads(line)
        return reply

    def wait_until_closed(self) -> None:
        with suppress(ConnectionError):
            self._replies.read()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self._replies.close()
        self._socket.close()


class Server:
    """Listens from the moment it is made. Clients wait in the backlog until `serve` is called."""

    def __init__(self, path: Path) -> None:
        import fcntl

        self._path = path
        self._clients: dict[socket.socket, tuple[Watch, bytearray]] = {}
        self._accepting: Watch | None = None
        folder = private_folder(path.parent)
        try:
            with ExitStack() as undo:
                folder.chmod(0o700)
                # The system drops this lock when its holder dies, so a crash leaves nothing to clean up.
                self._lock = undo.enter_context(path.with_suffix(".lock").open("ab"))
                fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                path.unlink(missing_ok=True)
                self._listener = undo.enter_context(socket.socket(socket.AF_UNIX))
                with _address(path) as address:
                    self._listener.bind(address)
                path.chmod(0o600)
                self._listener.listen(socket.SOMAXCONN)
                self._listener.setblocking(False)
                undo.pop_all()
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
        if self._accepting is None:
            self._accepting = loop.watch(self._listener.fileno(), lambda: self._accept(loop, answer))

    def close(self) -> None:
        if self._accepting:
            self._accepting.close()
        self._path.unlink(missing_ok=True)
        self._listener.close()
        self._lock.close()
        # Last, so that a client which waits for the end finds the lock free.
        for client in list(self._clients):
            self._drop(client)

    def _accept(self, loop: Loop, answer: Callable[[bytes], JsonObject]) -> None:
        try:
            client, _ = self._listener.accept()
        except (BlockingIOError, ConnectionError):
            return
        if not _is_same_user(client):
            client.close()
            return
        if len(self._clients) >= MAX_CLIENTS:
            self._drop(next(iter(self._clients)))
        client.setblocking(False)
        self._clients[client] = loop.watch(client.fileno(), lambda: self._read(client, answer)), bytearray()

    def _read(self, client: socket.socket, answer: Callable[[bytes], JsonObject]) -> None:
        # Reinserted, so that the first client is always the one silent for longest.
        _, pending = self._clients[client] = self._clients.pop(client)
        try:
            data = client.recv(16 * 1024)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        *lines, pending[:] = (bytes(pending) + data).split(b"\n")
        replies = b"".join(json.dumps(answer(line)).encode() + b"\n" for line in lines if line.strip())
        # A client that has gone, or does not read its replies, still has its requests carried out.
        with suppress(OSError):
            client.send(replies)
        if not data or len(pending) > MAX_LINE_BYTES:
            self._drop(client)

    def _drop(self, client: socket.socket) -> None:
        self._clients.pop(client)[0].close()
        client.close()


def _is_same_user(client: socket.socket) -> bool:
    """Linux can say who connected. Elsewhere the folder's permissions alone keep others out."""
    if sys.platform != "linux":
        return True
    credentials = struct.Struct("iII")
    _, user, _ = credentials.unpack(client.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, credentials.size))
    return bool(user == os.geteuid())
