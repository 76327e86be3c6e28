"""What the picker offers: the programs with open windows, and those that are registered under App Paths."""

import ctypes
import struct
import sys
import winreg
from collections.abc import Iterator
from contextlib import suppress
from ctypes import byref, c_void_p
from ctypes.wintypes import UINT
from pathlib import Path

from pipipong.base.text import plain
from pipipong.pet.providers.interface import Application
from pipipong.pet.providers.windows import programs
from pipipong.pet.providers.windows.api import win32
from pipipong.pet.providers.windows.programs import Program

if sys.platform != "win32":
    raise ImportError("for Windows alone")

_APP_PATHS = r"Software\Microsoft\Windows\CurrentVersion\App Paths"


def applications() -> list[Application]:
    running = set(map(programs.of_window, programs.open_windows()))
    return [
        Application(plain(_description(each.path) or Path(each.path).stem), each.file_name, each in running)
        for each in running.union(_registered())
        if each.path
    ]


def _registered() -> Iterator[Program]:
    for hive in (winreg.HKEY_CURRENT_USER, winreg.HKEY_LOCAL_MACHINE):
        with suppress(OSError), winreg.OpenKey(hive, _APP_PATHS) as key:
            for index in range(winreg.QueryInfoKey(key)[0]):
                with suppress(OSError), winreg.OpenKey(key, winreg.EnumKey(key, index)) as entry:
                    path = Path(winreg.ExpandEnvironmentStrings(str(winreg.QueryValueEx(entry, "")[0])).strip('"'))
                    if path.suffix.casefold() == ".exe" and path.is_file():
                        yield Program(str(path))


def _description(path: str) -> str:
    """The name that Task Manager shows."""
    size = win32.GetFileVersionInfoSizeW(path, None)
    block, value, length = ctypes.create_string_buffer(size), c_void_p(), UINT()

    def find(key: str) -> int:
        return length.value if win32.VerQueryValueW(block, key, byref(value), byref(length)) else 0

    if not size or not win32.GetFileVersionInfoW(path, 0, size, block) or find(r"\VarFileInfo\Translation") < 4:
        return ""
    language, code_page = struct.unpack("HH", ctypes.string_at(value, 4))
    characters = find(rf"\StringFileInfo\{language:04x}{code_page:04x}\FileDescription")
    return ctypes.wstring_at(value, characters).partition("\0")[0].strip() if characters else ""
