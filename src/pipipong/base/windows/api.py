"""Calls into Windows' libraries, with their types declared and their failures raised."""

import ctypes
import sys
from collections.abc import Callable
from ctypes import c_int, c_size_t, c_uint32, c_void_p, c_wchar_p
from functools import cache
from typing import Any, Self

if sys.platform != "win32":
    raise ImportError("for Windows only")

BOOL = c_int
DWORD = c_uint32
HANDLE = c_void_p
POINTER = c_void_p
SIZE = c_size_t
TEXT = c_wchar_p
THIS_PROCESS, THIS_THREAD = -1, -2
_INVALID_HANDLE = HANDLE(-1).value


class Library:
    """Each signature is the result's type, then the arguments'. Without one, ctypes would cut handles to 32 bits.

    A call that returns FALSE, NULL or an invalid handle raises `OSError`, unless it is reached through `unchecked`.
    """

    def __init__(self, name: str, /, **signatures: tuple[Any, ...]) -> None:
        self._name, self._signatures = name, signatures
        self.unchecked: Callable[[str], Any] = cache(self._declare)

    def __getattr__(self, name: str) -> Any:
        function = vars(self)[name] = self._declare(name)
        function.errcheck = _raise_on_failure
        return function

    def _declare(self, name: str) -> Any:
        function = _load(self._name)[name]
        function.restype, function.argtypes = self._signatures[name][0], self._signatures[name][1:]
        return function


@cache
def _load(name: str) -> ctypes.CDLL:
    return ctypes.WinDLL(name, use_last_error=True)


def _raise_on_failure(result: int | None, _function: object, _arguments: object) -> int:
    if not result or result == _INVALID_HANDLE:
        raise ctypes.WinError(ctypes.get_last_error())
    return result


kernel32 = Library(
    "kernel32",
    CloseHandle=(BOOL, HANDLE),
    CreateFileW=(HANDLE, TEXT, DWORD, DWORD, POINTER, DWORD, DWORD, HANDLE),
    GetConsoleMode=(BOOL, HANDLE, POINTER),
    LocalFree=(POINTER, POINTER),
)


class Handle:
    """A kernel object of ours. Closing it twice is harmless, though Windows gives the number to the next object."""

    def __init__(self, value: int | None = None) -> None:
        self._as_parameter_ = HANDLE(value)

    @property
    def value(self) -> int:
        return self._as_parameter_.value or 0

    @property
    def out(self) -> object:
        """For a call that fills the handle in."""
        return ctypes.byref(self._as_parameter_)

    def close(self) -> None:
        if value := self.value:
            self._as_parameter_.value = None
            kernel32.CloseHandle(value)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def is_wine() -> bool:
    return hasattr(_load("ntdll"), "wine_get_version")
