"""Enough of COM to call an interface by its slots, and to be called back."""

import ctypes
import sys
from collections.abc import Callable
from ctypes import POINTER, byref, c_long, c_ulong, c_void_p
from typing import Any, Self

from pipipong.pet.providers.windows.api import guid

if sys.platform != "win32":
    raise ImportError("for Windows alone")

_QUERY_INTERFACE, _RELEASE = 0, 2
_UNKNOWN, _AGILE = guid("00000000-0000-0000-c000-000000000046"), guid("94ea2b94-e9cc-49e0-c0ff-ee64ca8f5b90")
_NO_INTERFACE = c_long(0x8000_4002).value


class Interface:
    """One reference, released at the end of a `with`. It is false while null. A failure is an `OSError`."""

    def __init__(self) -> None:
        self.pointer: c_void_p = c_void_p()

    def __bool__(self) -> bool:
        return bool(self.pointer)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.pointer:
            ctypes.WINFUNCTYPE(c_ulong, c_void_p)(self._slot(_RELEASE))(self.pointer)
            self.pointer = c_void_p()

    def call(self, slot: int, *arguments: Any) -> None:
        """Each argument is a pointer, or a `c_int64`."""
        kinds = (ctypes.c_int64 if isinstance(each, ctypes.c_int64) else c_void_p for each in arguments)
        ctypes.WINFUNCTYPE(ctypes.HRESULT, c_void_p, *kinds)(self._slot(slot))(self.pointer, *arguments)

    def get(self, slot: int, *arguments: Any) -> "Interface":
        result = Interface()
        self.call(slot, *arguments, byref(result.pointer))
        return result

    def number(self, slot: int) -> int:
        result = c_long()
        self.call(slot, byref(result))
        return result.value

    def as_interface(self, identity: bytes) -> "Interface":
        return self.get(_QUERY_INTERFACE, identity)

    def _slot(self, slot: int) -> int:
        return int(ctypes.cast(self.pointer, POINTER(POINTER(c_void_p)))[0][slot])


class Handler:
    """For an event with two arguments, called on any thread. It counts no references, so it must live for ever."""

    def __init__(self, identity: bytes, callback: Callable[[], object]) -> None:
        def query(this: int, wanted: int, result: Any) -> int:
            known = ctypes.string_at(wanted, 16) in (_UNKNOWN, _AGILE, identity)
            result[0] = this if known else None
            return 0 if known else _NO_INTERFACE

        def invoke(_this: int, _sender: int, _details: int) -> int:
            callback()
            return 0

        count = ctypes.WINFUNCTYPE(c_ulong, c_void_p)(lambda _this: 1)
        self._methods = (
            ctypes.WINFUNCTYPE(c_long, c_void_p, c_void_p, POINTER(c_void_p))(query),
            count,
            count,
            ctypes.WINFUNCTYPE(c_long, c_void_p, c_void_p, c_void_p)(invoke),
        )
        self._table = (c_void_p * 4)(*(ctypes.cast(each, c_void_p) for each in self._methods))
        self._object = c_void_p(ctypes.addressof(self._table))
        self.pointer: c_void_p = c_void_p(ctypes.addressof(self._object))
