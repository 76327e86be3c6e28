"""What Qt's window flags cannot say to Windows and macOS. X11 has more to it, in `x11.py`."""

from importlib import import_module

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QWindow
from PySide6.QtWidgets import QMenu

from pipipong.base.system import THIS_PLATFORM


class Native:
    def adopt(self, window: QWindow) -> None:
        """Called once for each of the pet's windows, before it is shown."""

    def adopt_menu(self, menu: QMenu) -> None:
        """Called once, before the menu first opens."""

    def set_over_full_screen(self, wanted: bool) -> None:
        """For a system that gives full-screen applications a desktop of their own."""

    def left_button_is_down(self) -> bool:
        """Now, whichever window the pointer is over."""
        return bool(QGuiApplication.mouseButtons() & Qt.MouseButton.LeftButton)


def for_this_platform() -> Native:
    if THIS_PLATFORM == "linux":
        return Native()
    native: Native = import_module(f"{__package__}.{THIS_PLATFORM}").PlatformNative()
    return native
