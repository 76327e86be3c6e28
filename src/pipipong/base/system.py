"""The platform, by the names that packages use, and its terminal."""

import sys
from typing import TextIO

PLATFORMS = ("linux", "macos", "windows")
THIS_PLATFORM = {"darwin": "macos", "win32": "windows"}.get(sys.platform, "linux")


def is_terminal(stream: TextIO | None) -> bool:
    if stream is None or not stream.isatty():
        return False
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        from pipipong.base.windows.api import DWORD, kernel32

        # There `isatty` is true of NUL too.
        return bool(kernel32.unchecked("GetConsoleMode")(msvcrt.get_osfhandle(stream.fileno()), ctypes.byref(DWORD())))
    return True
