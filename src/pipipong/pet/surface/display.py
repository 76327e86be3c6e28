"""Finds out whether a window can be opened, before Qt is asked: Qt aborts the process when it cannot."""

import ctypes
import os
import sys

from pipipong.base.errors import UserError
from pipipong.base.i18n import tr
from pipipong.pet.surface import system_libraries


class NoDisplayError(Exception):
    """There is no display to use. The text says why, and is empty when none was expected."""


def require_display() -> None:
    if sys.platform != "linux":
        if os.environ.get("SSH_CONNECTION"):
            raise NoDisplayError
        if sys.platform == "darwin":
            from pipipong.base.macos import has_window_server

            if not has_window_server():
                raise NoDisplayError
        return
    name = os.environ.get("DISPLAY")
    if not name:
        # On Wayland itself a window can neither choose its place nor stay on top.
        wayland = os.environ.get("WAYLAND_DISPLAY")
        raise NoDisplayError(tr("The pet's window needs XWayland, and this session has none.") if wayland else "")
    require_libraries()
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    # Left open: a server whose last client leaves resets itself, and would refuse Qt meanwhile.
    if xcb.xcb_connection_has_error(ctypes.c_void_p(xcb.xcb_connect(None, None))):
        raise NoDisplayError(tr("The display {name} does not answer.", name=name))


def require_libraries() -> None:
    if missing := system_libraries.missing_libraries():
        raise UserError(
            tr(
                "The pet's window needs {names}. Install them with:\n\n    {command}\n\n"
                "Or run “pipipong --terminal”, which needs none.",
                names=", ".join(missing),
                command=system_libraries.install_command(missing.values()),
            )
        )
