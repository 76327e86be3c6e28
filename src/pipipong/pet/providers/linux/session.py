"""Lock, unlock, sleep and wake, from logind and from the desktop's screen saver."""

from contextlib import suppress
from typing import Any

from pipipong.base.i18n import tr
from pipipong.pet.providers.interface import Session, UnavailableError
from pipipong.pet.providers.linux import logind
from pipipong.pet.providers.linux.bus import Bus
from pipipong.pet.providers.sensor import BaseSensor

_SCREEN_SAVERS = tuple(f"org.{name}.ScreenSaver" for name in ("freedesktop", "gnome", "cinnamon", "mate", "xfce"))


class SessionSensor(BaseSensor):
    """Lockers differ in what they report, so the latest word from any of them counts."""

    def _open(self) -> None:
        self._state = Session(locked=False, sleeping=False)
        self._has_logind, self._failure = False, ""
        self._savers: set[str] = set()
        self._system = self._hold(Bus.if_any(self._loop, "SYSTEM", self._changed))
        self._desktop = self._hold(Bus.if_any(self._loop, "SESSION", self._changed))
        if self._system:
            self._follow_logind(self._system)
        if self._desktop:
            self._follow_savers(self._desktop)

    def read(self) -> Session:
        if self._failure:
            raise UnavailableError(self._failure)
        for bus in filter(None, (self._system, self._desktop)):
            bus.require_connection()
        sources = {"logind": self._has_logind, tr("screen saver"): bool(self._savers)}
        self.source = ", ".join(name for name, present in sources.items() if present)
        if not self.source:
            raise UnavailableError(tr("neither logind nor a screen saver is running"))
        return self._state

    def _follow_logind(self, system: Bus) -> None:
        system.unsubscribe_all()
        system.follow_owner(logind.NAME, self._on_signal)
        self._has_logind = bool(system.owner(logind.NAME))
        if not self._has_logind:
            return
        system.subscribe(self._on_signal, sender=logind.NAME, interface=logind.MANAGER, member="PrepareForSleep")
        if session := logind.own_session(system):
            system.subscribe(self._on_signal, sender=logind.NAME, path=session)
            locked = system.property(logind.NAME, session, logind.SESSION, "LockedHint") is True
            self._state = Session(locked, sleeping=False)
        else:
            system.subscribe(self._on_signal, sender=logind.NAME, interface=logind.MANAGER, member="SessionNew")

    def _follow_savers(self, desktop: Bus) -> None:
        for name in _SCREEN_SAVERS:
            desktop.follow_owner(name, self._on_signal)
            desktop.subscribe(self._on_signal, interface=name, member="ActiveChanged")
            if desktop.owner(name):
                self._savers.add(name)
                with suppress(UnavailableError):
                    if desktop.call(name, "/" + name.replace(".", "/"), f"{name}.GetActive") is True:
                        self._state = self._state._replace(locked=True)

    def _on_signal(self, _sender: str, member: str, body: tuple[Any, ...]) -> None:
        match member, body:
            case "PrepareForSleep", (bool(sleeping),):
                self._state = self._state._replace(sleeping=sleeping)
            case (("Lock" | "Unlock"), ()):
                self._state = self._state._replace(locked=member == "Lock")
            case ("ActiveChanged", (bool(locked),)) | ("PropertiesChanged", (_, {"LockedHint": (_, bool(locked))}, _)):
                self._state = self._state._replace(locked=locked)
            case ("NameOwnerChanged", (logind.NAME, _, _)) | ("SessionNew", _) if self._system:
                try:
                    self._follow_logind(self._system)
                except UnavailableError as error:
                    self._failure = str(error)
            case "NameOwnerChanged", (name, _, owner) if name in _SCREEN_SAVERS:
                self._savers = self._savers | {name} if owner else self._savers - {name}
            case _:
                return
        self._changed()
