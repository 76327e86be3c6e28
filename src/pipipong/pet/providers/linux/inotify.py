"""The three calls of inotify(7)."""

import ctypes
import os
import struct
from collections.abc import Iterator
from typing import NamedTuple

MODIFY, ATTRIB, MOVED_FROM, MOVED_TO, CREATE, DELETE, MOVE_SELF = 0x2, 0x4, 0x40, 0x80, 0x100, 0x200, 0x800
OVERFLOW, IGNORED, IS_FOLDER = 0x4000, 0x8000, 0x4000_0000
DONT_FOLLOW = 0x200_0000
_ONLY_FOLDER, _NOT_UNLINKED = 0x100_0000, 0x400_0000
_HEADER = struct.Struct("iIII")
_READ_BYTES = 4096

_libc = ctypes.CDLL(None, use_errno=True)
_libc.inotify_add_watch.argtypes = ctypes.c_int, ctypes.c_char_p, ctypes.c_uint32


class Event(NamedTuple):
    watch: int
    mask: int
    cookie: int
    name: str


class Inotify:
    def __init__(self) -> None:
        self.descriptor = _checked(_libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC))

    def add(self, folder: os.PathLike[str] | str, mask: int) -> int:
        """A folder that is watched already keeps its number."""
        mask |= _ONLY_FOLDER | _NOT_UNLINKED
        return _checked(_libc.inotify_add_watch(self.descriptor, os.fsencode(folder), mask))

    def remove(self, watch: int) -> None:
        _libc.inotify_rm_watch(self.descriptor, watch)  # It fails only for a watch that has ended by itself.

    def read(self) -> list[Event]:
        """Some of what is waiting."""
        try:
            return list(_parse(os.read(self.descriptor, _READ_BYTES)))
        except BlockingIOError:
            return []

    def close(self) -> None:
        os.close(self.descriptor)


def _parse(data: bytes) -> Iterator[Event]:
    offset = 0
    while offset < len(data):
        watch, mask, cookie, length = _HEADER.unpack_from(data, offset)
        offset += _HEADER.size + length
        yield Event(watch, mask, cookie, os.fsdecode(data[offset - length : offset].rstrip(b"\0")))


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
