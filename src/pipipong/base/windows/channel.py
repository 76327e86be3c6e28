"""A `Channel` over a named pipe. It is overlapped, because no other kind of pipe can be waited for."""

import _winapi
import os
import sys
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Protocol, Self

from pipipong.base.channel import READ_BYTES, OnData, Stream
from pipipong.base.windows import security
from pipipong.base.windows.api import DWORD, HANDLE, POINTER, TEXT, Handle, Library, kernel32

if TYPE_CHECKING:
    from pipipong.base.loop import Loop, Watch

if sys.platform != "win32":
    raise ImportError("for Windows only")

_PREFIX = r"\\.\pipe\pipipong-"
_PIPE_REJECT_REMOTE_CLIENTS = 0x8
_SECURITY_SQOS_PRESENT = 0x100000
"""With no level beside it: the server cannot act in its client's name."""
_kernel32 = Library("kernel32", CreateNamedPipeW=(HANDLE, TEXT, DWORD, DWORD, DWORD, DWORD, DWORD, DWORD, POINTER))


class Operation(Protocol):
    """An overlapped read, write or connection."""

    @property
    def event(self) -> int: ...
    def cancel(self) -> None: ...
    def getbuffer(self) -> bytes | None: ...
    def GetOverlappedResult(self, wait: bool, /) -> object: ...


def new_name() -> str:
    return _PREFIX + os.urandom(16).hex()


def is_our_name(name: str) -> bool:
    return name.startswith(_PREFIX) and name.removeprefix(_PREFIX).isalnum()


def create_pipe(name: str, *, first: bool) -> Handle:
    """One more server end, for this user on this machine. The first fails if the name is taken."""
    mode = _winapi.PIPE_ACCESS_DUPLEX | _winapi.FILE_FLAG_OVERLAPPED | first * _winapi.FILE_FLAG_FIRST_PIPE_INSTANCE
    limits = _winapi.PIPE_UNLIMITED_INSTANCES, READ_BYTES, READ_BYTES, 0
    with security.owner_only() as attributes:
        return Handle(_kernel32.CreateNamedPipeW(name, mode, _PIPE_REJECT_REMOTE_CLIENTS, *limits, attributes))


def open_pipe(name: str) -> Handle:
    access, flags = _winapi.GENERIC_READ | _winapi.GENERIC_WRITE, _winapi.FILE_FLAG_OVERLAPPED | _SECURITY_SQOS_PRESENT
    return Handle(kernel32.CreateFileW(name, access, 0, None, _winapi.OPEN_EXISTING, flags, None))


def cancel(operation: Operation | None) -> None:
    """Waits for its end, because until then Windows may write to its buffer."""
    if operation:
        with suppress(OSError):
            operation.cancel()
            operation.GetOverlappedResult(True)


def _is_done(operation: Operation, timeout: float | None) -> bool:
    milliseconds = _winapi.INFINITE if timeout is None else int(min(timeout * 1000 + 0.999, _winapi.INFINITE - 1))
    while True:
        # Of the waits, only this one notices Ctrl-C.
        with suppress(InterruptedError):
            return _winapi.WaitForMultipleObjects([operation.event], False, milliseconds) != _winapi.WAIT_TIMEOUT


class PipeChannel:
    def __init__(self, pipe: Handle) -> None:
        self._pipe = pipe
        self._reading: Operation | None = None
        self.has_received = False

    @classmethod
    def of_standard_input(cls) -> Self:
        return cls(Handle(_winapi.GetStdHandle(_winapi.STD_INPUT_HANDLE)))

    def begin_reading(self) -> Operation:
        self._reading = self._reading or _winapi.ReadFile(self._pipe.value, READ_BYTES, overlapped=True)[0]
        return self._reading

    def begin_writing(self, data: bytes) -> Operation:
        return _winapi.WriteFile(self._pipe.value, data, overlapped=True)[0]

    def receive(self, timeout: float | None = None) -> bytes | None:
        try:
            # A read that times out stays open for the next call. Cancelling it could lose bytes.
            if not _is_done(reading := self.begin_reading(), timeout):
                return None
            self._reading = None
            reading.GetOverlappedResult(True)
        except OSError:
            return b""
        self.has_received = True
        return reading.getbuffer() or b""

    def send(self, data: bytes, timeout: float | None = None) -> None:
        if data:
            writing = self.begin_writing(data)
            try:
                if not _is_done(writing, timeout):
                    raise TimeoutError
                writing.GetOverlappedResult(True)
            finally:
                cancel(writing)

    def stream(self, loop: "Loop", on_data: OnData) -> Stream:
        return _PipeStream(loop, self, on_data)

    def close(self) -> None:
        cancel(self._reading)
        self._reading = None
        self._pipe.close()


class _PipeStream:
    def __init__(self, loop: "Loop", channel: PipeChannel, on_data: OnData) -> None:
        # Late, so that a renderer does without the loop's modules.
        from pipipong.base.windows.events import watch_handle

        self._watch = partial(watch_handle, loop)
        self._channel, self._on_data = channel, on_data
        self._reading: Watch | None = None
        self._writing: tuple[Operation, Watch, int] | None = None
        self._unsent = bytearray()
        self._ended = loop.timer(self.poll)
        self._read_on()

    @property
    def backlog(self) -> int:
        return len(self._unsent) + (self._writing[2] if self._writing else 0)

    def write(self, data: bytes) -> None:
        self._unsent += data
        if self._unsent and not self._writing:
            data, self._unsent = bytes(self._unsent), bytearray()
            with suppress(OSError):
                if _is_done(writing := self._channel.begin_writing(data), 0):
                    # Until it has been asked, Python may take it for pending, and would never free its bytes.
                    writing.GetOverlappedResult(True)
                else:
                    self._writing = writing, self._watch(writing.event, self._write_on), len(data)

    def poll(self) -> None:
        self._stop_reading()
        data = self._channel.receive(0)
        if data != b"":
            self._read_on()
        if data is not None:
            self._on_data(data)

    def close(self) -> None:
        self._stop_reading()
        self._stop_writing()

    def _read_on(self) -> None:
        try:
            reading = self._channel.begin_reading()
        except OSError:
            self._ended.start(0)
        else:
            self._reading = self._watch(reading.event, self.poll)

    def _write_on(self) -> None:
        self._stop_writing()
        self.write(b"")

    def _stop_reading(self) -> None:
        self._ended.stop()
        if self._reading:
            self._reading.close()
            self._reading = None

    def _stop_writing(self) -> None:
        if self._writing:
            self._writing[1].close()
            cancel(self._writing[0])
            self._writing = None
