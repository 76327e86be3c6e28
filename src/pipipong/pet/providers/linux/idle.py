"""The time since the last input, from the first source that knows it."""

import time
from contextlib import suppress
from typing import Any

from pipipong.base.i18n import tr
from pipipong.base.loop import Callback, Loop
from pipipong.pet.providers.interface import Sensor, UnavailableError
from pipipong.pet.providers.linux import logind
from pipipong.pet.providers.linux.bus import Bus
from pipipong.pet.providers.linux.x_server import XServer, on_wayland
from pipipong.pet.providers.sensor import BaseSensor

_MUTTER, _MUTTER_PATH = "org.gnome.Mutter.IdleMonitor", "/org/gnome/Mutter/IdleMonitor/Core"
_PAUSE_MS = 1000
"""The shortest threshold. Input after a shorter pause is no news."""


def open_idle(loop: Loop, changed: Callback) -> Sensor[float]:
    for kind in (_X11Idle, _MutterIdle, _LogindIdle):
        with suppress(UnavailableError):
            return kind(loop, changed)
    raise _unknown()


class _X11Idle(BaseSensor):
    source = "X11"

    def _open(self) -> None:
        # XWayland sees only the input that goes to X11 windows, so a busy user would look idle.
        if on_wayland():
            raise _unknown()
        self._server = self._hold(XServer(self._loop, self._on_event, self._changed))
        if not self._server.display.has_extension("MIT-SCREEN-SAVER"):
            raise _unknown()
        from pipipong.pet.providers.linux.idle_alarm import IdleAlarm

        with self._server.asking():
            self._alarm = IdleAlarm(self._server.display)
        self._resources.callback(self._clear_alarm)
        self.announces_input = self._alarm.works

    def read(self) -> float:
        with self._server.asking():
            milliseconds = self._server.root.screensaver_query_info().idle
            if self.announces_input and milliseconds >= _PAUSE_MS:
                self._alarm.set(_PAUSE_MS - 1)
        return float(milliseconds) / 1000

    def _on_event(self, event: Any) -> None:
        if self._alarm.has_rung(event):
            self._clear_alarm()
            self._changed()

    def _clear_alarm(self) -> None:
        with suppress(UnavailableError), self._server.asking():
            self._alarm.clear()


class _MutterIdle(BaseSensor):
    source = "GNOME Mutter"

    def _open(self) -> None:
        self._bus = self._hold(Bus(self._loop, "SESSION", self._changed))
        self._milliseconds()
        self._watch: int | None = None
        self._resources.callback(self._remove_watch)
        self._bus.follow_owner(_MUTTER, self._on_signal)
        self._bus.subscribe(self._on_signal, sender=_MUTTER, interface=_MUTTER, member="WatchFired", direct=True)

    def read(self) -> float:
        milliseconds = self._milliseconds()
        if self._watch is None and milliseconds >= _PAUSE_MS:
            self._watch = self._bus.call(_MUTTER, _MUTTER_PATH, f"{_MUTTER}.AddUserActiveWatch")
            milliseconds = self._milliseconds()
        self.announces_input = self._watch is not None
        return milliseconds / 1000

    def _milliseconds(self) -> int:
        milliseconds = self._bus.call(_MUTTER, _MUTTER_PATH, f"{_MUTTER}.GetIdletime")
        if not isinstance(milliseconds, int):
            raise _unknown()
        return milliseconds

    def _on_signal(self, _sender: str, member: str, body: tuple[Any, ...]) -> None:
        if member == "NameOwnerChanged" or body == (self._watch,):
            self._watch = None
            self._changed()

    def _remove_watch(self) -> None:
        if self._watch is not None:
            with suppress(UnavailableError):
                self._bus.call(_MUTTER, _MUTTER_PATH, f"{_MUTTER}.RemoveWatch", "u", self._watch)


class _LogindIdle(BaseSensor):
    source = "logind"
    announces_input = True

    def _open(self) -> None:
        self._bus = self._hold(Bus(self._loop, "SYSTEM", self._changed))
        if not (session := logind.own_session(self._bus)):
            raise _unknown()
        self._session = session
        self._bus.follow_owner(logind.NAME, lambda *_: self._changed())
        self._bus.subscribe(lambda *_: self._changed(), sender=logind.NAME, path=session, member="PropertiesChanged")

    def read(self) -> float:
        idle = self._property("IdleHint")
        if idle is False:
            return 0.0
        if idle is None or not (since := self._property("IdleSinceHint")):
            raise _unknown()
        return max(0.0, time.time() - float(since) / 1e6)

    def _property(self, key: str) -> Any:
        return self._bus.property(logind.NAME, self._session, logind.SESSION, key)


def _unknown() -> UnavailableError:
    return UnavailableError(tr("neither X11, GNOME nor logind tells the idle time here"))
