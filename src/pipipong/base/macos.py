"""Apple's plain C libraries through ctypes, each loaded when it is first called, and its property lists."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import POINTER, byref, c_bool, c_char_p, c_double, c_int, c_long, c_uint32, c_ulong, c_void_p
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from pipipong.base.files import read_at_most

Pointer = int | None
"""As ctypes returns one. None is NULL."""


@cache
def load(name: str) -> ctypes.CDLL:
    # By path, although no such file exists: the system's libraries live in the loader's shared cache.
    return ctypes.CDLL(
        "/usr/lib/libSystem.B.dylib" if name == "System" else f"/System/Library/Frameworks/{name}.framework/{name}"
    )


class Library:
    """Each signature is the result's type, then the arguments'. Without one, ctypes would cut pointers to 32 bits."""

    def __init__(self, name: str, /, **signatures: tuple[Any, ...]) -> None:
        self._name, self._signatures = name, signatures

    def __getattr__(self, name: str) -> Any:
        function = load(self._name)[name]
        function.restype, function.argtypes = self._signatures[name][0], self._signatures[name][1:]
        return function

    def address_of(self, symbol: str) -> Pointer:
        return ctypes.cast(load(self._name)[symbol], c_void_p).value

    def variable(self, symbol: str) -> Pointer:
        """What an exported pointer holds."""
        value: Pointer = ctypes.cast(load(self._name)[symbol], POINTER(c_void_p))[0]
        return value


_system = Library("System", getpeereid=(c_int, c_int, POINTER(c_uint32), POINTER(c_uint32)))
_graphics = Library("CoreGraphics", CGSessionCopyCurrentDictionary=(c_void_p,))
_core = Library(
    "CoreFoundation",
    CFRelease=(None, c_void_p),
    CFGetTypeID=(c_ulong, c_void_p),
    CFBooleanGetTypeID=(c_ulong,),
    CFBooleanGetValue=(c_bool, c_void_p),
    CFNumberGetTypeID=(c_ulong,),
    CFNumberGetValue=(c_bool, c_void_p, c_long, c_void_p),
    CFStringGetTypeID=(c_ulong,),
    CFStringGetCString=(c_bool, c_void_p, c_char_p, c_long, c_uint32),
    CFStringCreateWithCString=(c_void_p, c_void_p, c_char_p, c_uint32),
    CFArrayGetCount=(c_long, c_void_p),
    CFArrayGetValueAtIndex=(c_void_p, c_void_p, c_long),
    CFDictionaryGetValue=(c_void_p, c_void_p, c_void_p),
    CFLocaleCopyPreferredLanguages=(c_void_p,),
)
_UTF8 = 0x08000100
_DOUBLE_TYPE = 13
_LONGEST_STRING = 256
"""In bytes. All that we read are the system's own keywords."""
_LARGEST_PROPERTY_LIST = 8 * 2**20


@contextmanager
def owned(reference: Pointer) -> Iterator[Pointer]:
    """For what a function with Create or Copy in its name has returned."""
    try:
        yield reference
    finally:
        if reference:
            _core.CFRelease(reference)


@contextmanager
def string(text: str) -> Iterator[Pointer]:
    with owned(_core.CFStringCreateWithCString(None, text.encode(), _UTF8)) as reference:
        yield reference


def scalar(reference: Pointer) -> bool | float | str | None:
    """None for NULL and for any other type."""
    if not reference:
        return None
    kind = _core.CFGetTypeID(reference)
    if kind == _core.CFBooleanGetTypeID():
        return bool(_core.CFBooleanGetValue(reference))
    if kind == _core.CFNumberGetTypeID():
        number = c_double()
        _core.CFNumberGetValue(reference, _DOUBLE_TYPE, byref(number))
        return number.value
    buffer = ctypes.create_string_buffer(_LONGEST_STRING)
    if kind == _core.CFStringGetTypeID() and _core.CFStringGetCString(reference, buffer, len(buffer), _UTF8):
        return buffer.value.decode()
    return None


def items(array: Pointer) -> list[Pointer]:
    count = _core.CFArrayGetCount(array) if array else 0
    return [_core.CFArrayGetValueAtIndex(array, index) for index in range(count)]


def entry(dictionary: Pointer, key: str) -> bool | float | str | None:
    with string(key) as name:
        return scalar(_core.CFDictionaryGetValue(dictionary, name)) if dictionary else None


def preferred_languages() -> list[str]:
    """Such as `zh-Hans-CN`, in the user's order."""
    with owned(_core.CFLocaleCopyPreferredLanguages()) as languages:
        return [str(scalar(language)) for language in items(languages)]


class LoginSession(NamedTuple):
    on_console: bool
    """False while another user has the screen."""
    locked: bool


def login_session() -> LoginSession | None:
    """None without a window server, as over SSH. AppKit would abort the process there."""
    with owned(_graphics.CGSessionCopyCurrentDictionary()) as session:
        if not session:
            return None
        # Apple does not document the second key, which is there only while the screen is locked.
        on_console, locked = entry(session, "kCGSSessionOnConsoleKey"), entry(session, "CGSSessionScreenIsLocked")
        return LoginSession(bool(on_console), bool(locked))


def has_window_server() -> bool:
    return login_session() is not None


def peer_user(descriptor: int) -> int | None:
    """Who is at the other end of a Unix socket."""
    user, group = c_uint32(), c_uint32()
    return user.value if _system.getpeereid(descriptor, byref(user), byref(group)) == 0 else None


def read_property_list(path: Path) -> dict[str, Any]:
    """Empty if the file is missing or damaged."""
    import plistlib

    try:
        content = plistlib.loads(read_at_most(path, _LARGEST_PROPERTY_LIST))
    except Exception:  # noqa: BLE001 - plistlib raises many kinds for a damaged file
        return {}
    return content if isinstance(content, dict) else {}
