"""The time since the last input, from the first source that knows it."""

import os
import time
from collections.abc import Callable
from contextlib import ExitStack

from pipipong.base.i18n import tr
from pipipong.pet.providers.interface import Availability
from pipipong.pet.providers.linux import x11
from pipipong.pet.providers.linux.bus import LOGIND, LOGIND_SESSION, Bus, own_login_session

_MUTTER = "org.gnome.Mutter.IdleMonitor"
_RETRY_SECONDS = 60
Reading = Callable[[], float | None]


class LinuxIdle:
    id = "system.idle"

    def __init__(self) -> None:
        self._resources = ExitStack()
        self._read: Reading | None = None
        self._searched_at = 0.0
        self.availability = self._search()

    def idle_seconds(self) -> float | None:
        seconds = self._read() if self._read else None
        if seconds is None and (self._read or time.monotonic() - self._searched_at >= _RETRY_SECONDS):
            self.availability = self._search()
            seconds = self._read() if self._read else None
        return seconds

    def close(self) -> None:
        self._resources.close()
        self._read = None

    def _search(self) -> Availability:
        self._searched_at = time.monotonic()
        for name, open_source in (("X11", self._x11), ("GNOME Mutter", self._mutter), ("logind", self._logind)):
            self.close()
            if (read := open_source()) and read() is not None:
                self._read = read
                return Availability(True, name)
        self.close()
        return Availability(False, tr("neither X11, GNOME nor logind tells the idle time here"))

    def _x11(self) -> Reading | None:
        # XWayland sees only the input that goes to X11 windows, so a busy user would look idle.
        if os.environ.get("WAYLAND_DISPLAY") or not (display := x11.connect()):
            return None
        self._resources.callback(x11.disconnect, display)
        root = display.screen().root

        def read() -> float | None:
            try:
                return float(root.screensaver_query_info().idle) / 1000
            except x11.failures():
                return None

        return read if display.has_extension("MIT-SCREEN-SAVER") else None

    def _mutter(self) -> Reading | None:
        if not (bus := Bus.connect("SESSION")):
            return None
        self._resources.callback(bus.close)

        def read() -> float | None:
            milliseconds = bus.call(_MUTTER, "/org/gnome/Mutter/IdleMonitor/Core", f"{_MUTTER}.GetIdletime")
            return milliseconds / 1000 if isinstance(milliseconds, int) else None

        return read

    def _logind(self) -> Reading | None:
        if not (bus := Bus.connect("SYSTEM")):
            return None
        self._resources.callback(bus.close)
        if not (session := own_login_session(bus)):
            return None

        def read() -> float | None:
            idle = bus.property(LOGIND, session, LOGIND_SESSION, "IdleHint")
            if not idle:
                return None if idle is None else 0.0
            since = bus.property(LOGIND, session, LOGIND_SESSION, "IdleSinceHint")
            return max(0.0, time.time() - since / 1e6) if since else None

        return read
