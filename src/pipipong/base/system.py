"""The platform, by the names that packages use."""

import sys

PLATFORMS = ("linux", "macos", "windows")
THIS_PLATFORM = {"darwin": "macos", "win32": "windows"}.get(sys.platform, "linux")
