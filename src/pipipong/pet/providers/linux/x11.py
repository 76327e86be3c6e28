"""Opens a connection to the X server for what Qt has no words for."""

import io
import os
from contextlib import redirect_stdout, suppress
from typing import Any


def connect(name: str | None = None) -> Any | None:
    if not (name := name or os.environ.get("DISPLAY")):
        return None
    from Xlib import display, error

    try:
        # python-xlib prints warnings about the authority file.
        with redirect_stdout(io.StringIO()):
            connection = display.Display(name)
    except (error.DisplayError, error.ConnectionClosedError, error.XauthError, OSError, OverflowError):
        return None
    connection.set_error_handler(lambda *_: None)
    return connection


def failures() -> tuple[type[Exception], ...]:
    """What a request raises when the server refuses it or has gone."""
    from Xlib import error

    return error.XError, error.ConnectionClosedError, OSError


def disconnect(connection: Any) -> None:
    with suppress(*failures()):
        connection.close()


def compositor_selection(connection: Any) -> int:
    return int(connection.get_atom(f"_NET_WM_CM_S{connection.get_default_screen()}"))


def has_compositor(connection: Any) -> bool:
    return bool(connection.get_selection_owner(compositor_selection(connection)))
