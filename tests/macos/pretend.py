"""Runs `pipipong` with its macOS branches taken, on the fake Mac. The renderer that it starts is this system's own."""

import ctypes
import json
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest  # noqa: F401 - these two look at the platform as they load
from PySide6 import QtWidgets  # noqa: F401

sys.platform = "darwin"
sys.path.append(str(Path(__file__).parents[1]))

from macos.fake_mac import Mac, installed  # noqa: E402

from pipipong.base import memory  # noqa: E402

mac = Mac()
mac.languages = ["ja-JP", "zh-Hans-CN", "en-CN"]
if sys.argv.pop(1) == "no-desktop":
    mac.login = None
libc = SimpleNamespace(malloc_zone_pressure_relief=lambda _zone, _goal: 0)
memory.ctypes = SimpleNamespace(CDLL=lambda _name: libc, c_size_t=ctypes.c_size_t)

with installed(mac):
    from pipipong.pet.cli import main

    try:
        main()
    except SystemExit as end:
        policies = mac.runtime.application.policies if mac.runtime.application else []
        print(json.dumps({"status": end.code, "policies": policies, "libraries": sorted(mac.libraries.loaded)}))
