"""The monitors in use, from RandR."""

from typing import Any

from pipipong.base.i18n import tr
from pipipong.pet.providers.interface import Displays, UnavailableError
from pipipong.pet.providers.linux.x_server import XServer
from pipipong.pet.providers.sensor import BaseSensor

_SETTLE_SECONDS = 0.3
"""A desktop switches outputs off and on again while it rearranges them."""


class DisplaysSensor(BaseSensor):
    source = "RandR"

    def _open(self) -> None:
        self._settling = self._timer(self._changed)
        self._server = server = self._hold(XServer(self._loop, self._on_event, self._changed))
        from Xlib import X
        from Xlib.ext import randr

        if not hasattr(server.root, "xrandr_get_monitors"):
            raise UnavailableError(tr("the X server lacks RandR 1.5"))
        with server.asking():
            first = server.display.query_extension(randr.extname).first_event
            self._events = first + randr.RRScreenChangeNotify, first + randr.RRNotify
            # A monitor that is defined by software, or made the primary one, reconfigures the root window.
            server.select(server.root.id, X.StructureNotifyMask)
            server.root.xrandr_select_input(
                randr.RRScreenChangeNotifyMask | randr.RRCrtcChangeNotifyMask | randr.RROutputChangeNotifyMask
            )

    def read(self) -> Displays:
        with self._server.asking():
            monitors = self._server.root.xrandr_get_monitors().monitors
        primary = next((str(each.name) for each in monitors if each.primary), None)
        return Displays(frozenset(str(each.name) for each in monitors), primary)

    def _on_event(self, event: Any) -> None:
        from Xlib import X

        if event.type in self._events or (event.type == X.ConfigureNotify and event.window == self._server.root):
            self._settling.start(_SETTLE_SECONDS)
