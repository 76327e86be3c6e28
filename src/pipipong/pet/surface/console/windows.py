"""A Windows console. Keys and resizing both arrive as records on its input."""

import ctypes
import msvcrt
import struct
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from ctypes import byref
from typing import TextIO

from pipipong.base.loop import Callback, Loop, Signals
from pipipong.base.system import is_terminal
from pipipong.base.windows.api import BOOL, DWORD, HANDLE, POINTER, Library, kernel32
from pipipong.base.windows.events import watch_handle

if sys.platform != "win32":
    raise ImportError("for Windows only")

_LINE_INPUT, _ECHO_INPUT, _WINDOW_INPUT = 0x2, 0x4, 0x8
_PROCESSED_OUTPUT, _VIRTUAL_TERMINAL_PROCESSING = 0x1, 0x4
_KEY_EVENT, _WINDOW_BUFFER_SIZE_EVENT = 1, 4
_RECORD = struct.Struct("H2xi6xH4x")
"""INPUT_RECORD: its kind and, for a key, whether it went down and its character."""
_RECORDS_AT_ONCE = 64

_kernel32 = Library(
    "kernel32",
    GetNumberOfConsoleInputEvents=(BOOL, HANDLE, POINTER),
    ReadConsoleInputW=(BOOL, HANDLE, POINTER, DWORD, POINTER),
    SetConsoleMode=(BOOL, HANDLE, DWORD),
)


class Console:
    def __init__(self, loop: Loop, on_keys: Callable[[bytes], None], on_resize: Callback) -> None:
        self._loop, self._on_keys, self._on_resize = loop, on_keys, on_resize
        self._taken = ExitStack()

    @staticmethod
    def is_ours() -> bool:
        """The legacy console knows no escape sequences."""
        with suppress(OSError), ExitStack() as undo:
            _change_mode(undo, sys.stdout, _PROCESSED_OUTPUT | _VIRTUAL_TERMINAL_PROCESSING)
            return True
        return False

    def follow(self, signals: Signals, on_suspend: Callback, on_resume: Callback) -> None:
        """A console has no job control."""

    def take(self) -> None:
        _change_mode(self._taken, sys.stdout, _PROCESSED_OUTPUT | _VIRTUAL_TERMINAL_PROCESSING)
        if is_terminal(sys.stdin):
            _change_mode(self._taken, sys.stdin, _WINDOW_INPUT, off=_LINE_INPUT | _ECHO_INPUT)
            self._taken.callback(watch_handle(self._loop, _handle(sys.stdin), self._read).close)

    def give_back(self) -> None:
        self._taken.close()

    def write(self, data: bytes) -> None:
        # Python turns these bytes into UTF-16. Written to the descriptor, they would be read by the code page.
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()

    def _read(self) -> None:
        records, count = ctypes.create_string_buffer(_RECORD.size * _RECORDS_AT_ONCE), DWORD()
        try:
            # Asked first, because the read would block if another program has taken the records.
            _kernel32.GetNumberOfConsoleInputEvents(_handle(sys.stdin), byref(count))
            if count.value:
                _kernel32.ReadConsoleInputW(_handle(sys.stdin), records, _RECORDS_AT_ONCE, byref(count))
        except OSError:
            self._on_keys(b"")
            return
        for kind, is_down, character in _RECORD.iter_unpack(records.raw[: _RECORD.size * count.value]):
            if kind == _WINDOW_BUFFER_SIZE_EVENT:
                self._on_resize()
            elif kind == _KEY_EVENT and is_down and 0 < character < 128:
                self._on_keys(bytes([character]))


def _handle(stream: TextIO) -> int:
    return msvcrt.get_osfhandle(stream.fileno())


def _change_mode(undo: ExitStack, stream: TextIO, on: int, off: int = 0) -> None:
    handle, mode = _handle(stream), DWORD()
    kernel32.GetConsoleMode(handle, byref(mode))
    _kernel32.SetConsoleMode(handle, mode.value & ~off | on)
    undo.callback(_kernel32.unchecked("SetConsoleMode"), handle, mode)
