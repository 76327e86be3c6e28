"""The window in front: whose it is, and whether it fills the screen."""

from typing import Any

from pipipong.pet.model.notices import AppName
from pipipong.pet.providers.linux import windows
from pipipong.pet.providers.linux.desktop_entries import DesktopEntries
from pipipong.pet.providers.linux.x_server import XServer
from pipipong.pet.providers.sensor import BaseSensor

_GAP_SECONDS = 0.15
"""Some window managers report no window between two."""


class _FrontSensor(BaseSensor):
    source = "X11"
    _ROOT_PROPERTIES: tuple[str, ...] = windows.ACTIVE, windows.SUPPORTED

    def _open(self) -> None:
        windows.refuse_wayland()
        self._server = self._hold(XServer(self._loop, self._on_event, self._changed))
        from Xlib import X

        with self._server.asking():
            self._atoms = set(map(self._server.atom, self._ROOT_PROPERTIES))
            self._server.select(self._server.root.id, X.PropertyChangeMask)

    def _on_event(self, event: Any) -> None:
        raise NotImplementedError

    def _concerns_us(self, event: Any) -> bool:
        return getattr(event, "atom", None) in self._atoms


class ForegroundSensor(_FrontSensor):
    def _open(self) -> None:
        self._entries = DesktopEntries()
        self._names: frozenset[AppName] = frozenset()
        self._gap = self._timer(self._changed)
        super()._open()

    def read(self) -> frozenset[AppName]:
        with self._server.asking():
            window = windows.active(self._server)
            if window and windows.is_ours(self._server, window):
                return self._names
            names = windows.names_of(self._server, window) if window else ()
        if names or not self._gap.active:
            self._names = self._entries.identify(names)
        return self._names

    def _on_event(self, event: Any) -> None:
        if self._concerns_us(event):
            self._gap.start(_GAP_SECONDS)
            self._changed()


class FullScreenSensor(_FrontSensor):
    """It follows the window's size and place in the stack. Its properties would wake us for every change of title."""

    _ROOT_PROPERTIES = *_FrontSensor._ROOT_PROPERTIES, "_NET_CLIENT_LIST_STACKING"

    def _open(self) -> None:
        self._window = 0
        self._settling = self._timer(self._changed)
        super()._open()

    def read(self) -> bool:
        from Xlib import X

        server = self._server
        with server.asking():
            window = windows.active(server)
            if window != self._window:
                for each, mask in ((self._window, 0), (window, X.StructureNotifyMask)):
                    if each and each != server.root.id:
                        server.select(each, mask)
                self._window = window
            states = server.numbers(window, "_NET_WM_STATE") if window else ()
            return server.atom("_NET_WM_STATE_FULLSCREEN") in states and not windows.is_ours(server, window)

    def _on_event(self, event: Any) -> None:
        from Xlib import X

        if self._concerns_us(event) or (event.type == X.ConfigureNotify and event.window.id == self._window):
            self._settling.start(_GAP_SECONDS)
