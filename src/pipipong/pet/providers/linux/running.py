"""The applications that are running: the user's processes, and the open windows where X11 shows them."""

from contextlib import closing, suppress
from typing import Any

from pipipong.base.i18n import tr
from pipipong.base.loop import SelectLoop
from pipipong.base.text import plain
from pipipong.pet.model.notices import AppName
from pipipong.pet.providers.interface import Application, UnavailableError
from pipipong.pet.providers.linux import desktop_entries, windows
from pipipong.pet.providers.linux.processes import Processes
from pipipong.pet.providers.linux.x_server import XServer, on_wayland
from pipipong.pet.providers.sensor import BaseSensor

POLL_SECONDS = 5.0
"""Linux tells only the administrator when a process starts."""
_EXIT_SECONDS = 0.5
"""A program ends a moment after its last window."""


class RunningSensor(BaseSensor):
    source = "/proc"

    def _open(self) -> None:
        self.poll_seconds = POLL_SECONDS
        self._entries, self._processes = desktop_entries.DesktopEntries(), Processes()
        self._windows: dict[int, frozenset[AppName]] = {}
        self._windows_changed = False
        self._seen: frozenset[AppName] = frozenset()
        self._names: frozenset[AppName] = frozenset()
        self._second_look = self._timer(self._changed)
        self._server: XServer | None = None
        with suppress(UnavailableError):
            self._server = self._hold(XServer(self._loop, self._on_event, self._on_windows))
        if self._server:
            from Xlib import X

            with self._server.asking():
                self._clients = self._server.atom(windows.CLIENTS)
                self._server.select(self._server.root.id, X.PropertyChangeMask)
            self.source, self._windows_changed = "/proc, X11", True
            # Only programs without an X11 window are left to the poll. Under Wayland, that is most of them.
            self.poll_seconds = POLL_SECONDS if on_wayland() else 2 * POLL_SECONDS

    def read(self) -> frozenset[AppName]:
        try:
            self._processes.refresh(ageing=not self._windows_changed)
        except OSError:
            raise UnavailableError(tr("the list of processes cannot be read")) from None
        if self._server and self._windows_changed:
            self._windows = _open_windows(self._server, self._windows)
        elif self._processes.names is self._seen:
            return self._names
        self._seen, self._windows_changed = self._processes.names, False
        self._names = self._entries.identify(self._seen.union(*self._windows.values()))
        return self._names

    def _on_event(self, event: Any) -> None:
        if getattr(event, "atom", None) == self._clients:
            self._second_look.start(_EXIT_SECONDS)
            self._on_windows()

    def _on_windows(self) -> None:
        self._windows_changed = True
        self._changed()


def applications() -> list[Application]:
    """Each under a name that the sensors give it too: its desktop id, or else its windows' class."""
    entries, processes = desktop_entries.DesktopEntries(), Processes()
    shown = [entry for entry in desktop_entries.installed() if entry.shown]
    ids = {AppName("desktop_ids", entry.id) for entry in shown}
    with suppress(OSError):
        processes.refresh()
    running, others = set(entries.identify(processes.names)), []
    with suppress(UnavailableError), closing(XServer(SelectLoop(), lambda _event: None, lambda: None)) as server:
        for window, names in _open_windows(server, {}).items():
            running |= (known := entries.identify(names))
            if names and ids.isdisjoint(known):
                with server.asking():
                    programs = sorted(name for kind, name in names if kind == "process_names")
                    others += (server.texts(window, "WM_CLASS") or programs)[-1:]
    return [
        *(Application(plain(each.label), each.id, AppName("desktop_ids", each.id) in running) for each in shown),
        *(Application(plain(name), name, running=True) for name in others),
    ]


def _open_windows(server: XServer, known: dict[int, frozenset[AppName]]) -> dict[int, frozenset[AppName]]:
    def names_of(window: int) -> frozenset[AppName]:
        return frozenset() if windows.is_ours(server, window) else windows.names_of(server, window)

    with server.asking():
        return {each: known.get(each) or names_of(each) for each in server.numbers(server.root.id, windows.CLIENTS)}
