"""A named pipe that only its owner can open. The file at the socket's path holds the pipe's name.

All users share one list of pipe names, so each server makes a new name that nobody can have taken. The lock is a file,
because a pipe's name stays taken for as long as any client of a dead server keeps its end open.
"""

import _winapi
import errno
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

from pipipong.base.channel import Channel
from pipipong.base.files import patiently, unlimited, write_atomically
from pipipong.base.loop import Loop, Watch
from pipipong.base.windows import channel, security
from pipipong.base.windows.api import Handle, kernel32
from pipipong.base.windows.channel import PipeChannel
from pipipong.base.windows.events import watch_handle

if sys.platform != "win32":
    raise ImportError("for Windows only")

_FILE_SHARE_READ, _OPEN_ALWAYS = 1, 4
_ERROR_SHARING_VIOLATION = 32


def connect(path: Path, timeout: float) -> Channel:
    name = patiently(unlimited(path).read_bytes).decode("ascii", "replace")
    if not channel.is_our_name(name):
        raise ConnectionRefusedError
    deadline = time.monotonic() + timeout
    while True:
        try:
            pipe = channel.open_pipe(name)
            break
        except OSError as error:
            if error.winerror != _winapi.ERROR_PIPE_BUSY:
                raise
        if (left := deadline - time.monotonic()) <= 0:
            raise TimeoutError
        with suppress(OSError):
            _winapi.WaitNamedPipe(name, min(100, int(left * 1000) + 1))
    # After a crash the file still has the name, and another user could have made a pipe of it since.
    if security.owner_of(pipe) != security.this_user():
        pipe.close()
        raise ConnectionRefusedError
    return PipeChannel(pipe)


class Listener:
    def __init__(self, path: Path) -> None:
        """Raises `BlockingIOError` if another has the lock."""
        self._path, self._name = unlimited(path), channel.new_name()
        self._waiting: tuple[channel.Operation, Watch] | None = None
        with ExitStack() as undo:
            self._lock = undo.enter_context(_lock(self._path.with_suffix(".lock")))
            self._next = undo.enter_context(channel.create_pipe(self._name, first=True))
            write_atomically(self._path, self._name.encode())
            undo.pop_all()

    def accept(self, loop: Loop, on_client: Callable[[Channel], None]) -> None:
        def admit() -> None:
            self._stop_waiting()
            connected, self._next = self._next, channel.create_pipe(self._name, first=False)
            on_client(PipeChannel(connected))
            self.accept(loop, on_client)

        try:
            connecting = _winapi.ConnectNamedPipe(self._next.value, overlapped=True)
        except OSError as error:
            if error.winerror != _winapi.ERROR_NO_DATA:
                raise
            # A client has come and gone already. What it wrote can still be read.
            admit()
        else:
            self._waiting = connecting, watch_handle(loop, connecting.event, admit)

    def close(self) -> None:
        self._stop_waiting()
        with suppress(OSError):
            self._path.unlink()
        self._next.close()
        self._lock.close()

    def _stop_waiting(self) -> None:
        if self._waiting:
            self._waiting[1].close()
            channel.cancel(self._waiting[0])
            self._waiting = None


def _lock(path: Path) -> Handle:
    """Nobody else can open it for writing. The system closes it when its holder dies."""
    try:
        return Handle(
            kernel32.CreateFileW(str(path), _winapi.GENERIC_WRITE, _FILE_SHARE_READ, None, _OPEN_ALWAYS, 0, None)
        )
    except OSError as error:
        raise BlockingIOError(errno.EAGAIN, "") if error.winerror == _ERROR_SHARING_VIOLATION else error from None
