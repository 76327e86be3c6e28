"""Lock, unlock, sleep and wake, from logind and from the desktop's screen saver."""

from collections.abc import Callable
from typing import Any

from pipipong.base.i18n import tr
from pipipong.base.loop import Loop
from pipipong.pet.providers.interface import Availability, SessionEvent
from pipipong.pet.providers.linux.bus import (
    LOGIND,
    LOGIND_MANAGER,
    LOGIND_SESSION,
    PROPERTIES,
    Bus,
    own_login_session,
)

_SCREEN_SAVERS = tuple(f"org.{name}.ScreenSaver" for name in ("freedesktop", "gnome", "cinnamon", "mate", "xfce"))


class LinuxSession:
    id = "system.session"

    def __init__(self, loop: Loop, on_event: Callable[[SessionEvent], None]) -> None:
        self._on_event = on_event
        self._buses: dict[str, Bus] = {}
        if system := Bus.connect("SYSTEM"):
            self._watch_logind(loop, system)
        if desktop := Bus.connect("SESSION"):
            self._buses[tr("screen saver")] = desktop
            for interface in _SCREEN_SAVERS:
                desktop.subscribe(interface=interface, member="ActiveChanged")
            desktop.listen(loop, self._receive)

    @property
    def availability(self) -> Availability:
        sources = [name for name, bus in self._buses.items() if bus.open]
        return Availability(bool(sources), ", ".join(sources) or tr("there is no logind and no session bus"))

    def close(self) -> None:
        for bus in self._buses.values():
            bus.close()

    def _watch_logind(self, loop: Loop, system: Bus) -> None:
        if not system.has_owner(LOGIND):
            system.close()
            return
        self._buses["logind"] = system
        system.subscribe(sender=LOGIND, interface=LOGIND_MANAGER, member="PrepareForSleep")
        if session := own_login_session(system):
            system.subscribe(sender=LOGIND, interface=LOGIND_SESSION, path=session)
            system.subscribe(sender=LOGIND, interface=PROPERTIES, path=session)
            if system.property(LOGIND, session, LOGIND_SESSION, "LockedHint"):
                self._on_event("locked")
        system.listen(loop, self._receive)

    def _receive(self, member: str, body: tuple[Any, ...]) -> None:
        match member, body:
            case "PrepareForSleep", (bool(starting),):
                self._on_event("sleeping" if starting else "woke")
            case (("Lock" | "Unlock"), ()):
                self._on_event("locked" if member == "Lock" else "unlocked")
            case ("ActiveChanged", (bool(locked),)) | ("PropertiesChanged", (_, {"LockedHint": (_, bool(locked))}, _)):
                self._on_event("locked" if locked else "unlocked")
