"""Whether there is a way out: NetworkManager's word, or else the kernel's routes. Nothing is sent to a network."""

import socket
import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from pipipong.base.i18n import tr
from pipipong.pet.providers.interface import UnavailableError
from pipipong.pet.providers.linux.bus import PROPERTIES, Bus
from pipipong.pet.providers.sensor import BaseSensor

_MANAGER, _PATH = "org.freedesktop.NetworkManager", "/org/freedesktop/NetworkManager"
_CONNECTED_SITE = 60
"""There is a default route. The state above also needs a test page, which some networks block."""
_SETTLE_SECONDS = 0.3
"""Routes change in bursts, and the default one may be missing for a moment."""

# rtnetlink(7)
_LINK_AND_ROUTE_GROUPS = 0x1 | 0x10 | 0x40 | 0x400
_ERROR, _DONE, _GET_ROUTE, _DUMP_REQUEST = 2, 3, 26, 0x301
_UNICAST, _DEAD_OR_LINK_DOWN = 1, 0x1 | 0x10
_HEADER = struct.Struct("IHHII")
_ROUTE = struct.Struct("BB5xBI")
"""Family, length of the destination's prefix, type, flags."""


class NetworkSensor(BaseSensor):
    def _open(self) -> None:
        self._routes: socket.socket | None = None
        self._settling = self._timer(self._changed)
        self._bus = self._hold(Bus.if_any(self._loop, "SYSTEM", self._changed))
        if self._bus:
            self._bus.follow_owner(_MANAGER, lambda *_: self._changed())
            self._bus.subscribe(self._on_properties, sender=_MANAGER, path=_PATH, interface=PROPERTIES)

    def read(self) -> bool:
        if self._bus and (state := self._bus.property(_MANAGER, _PATH, _MANAGER, "State")):
            self.source = "NetworkManager"
            return bool(state >= _CONNECTED_SITE)
        self.source = tr("the routing table")
        try:
            self._follow_routes()
            return any(
                family in (socket.AF_INET, socket.AF_INET6) and kind == _UNICAST and not flags & _DEAD_OR_LINK_DOWN
                for family, prefix, kind, flags in list(_routes())
                if prefix == 0
            )
        except OSError:
            raise UnavailableError(tr("NetworkManager is not running, and the routing table cannot be read")) from None

    def _on_properties(self, _sender: str, _member: str, body: tuple[Any, ...]) -> None:
        match body:
            case _, {"State": _}, _:
                self._changed()

    def _follow_routes(self) -> None:
        if self._routes is None:
            routes = self._hold(_netlink())
            routes.bind((0, _LINK_AND_ROUTE_GROUPS))
            routes.setblocking(False)
            self._hold(self._loop.watch(routes.fileno(), lambda: self._on_routes(routes)))
            self._routes = routes

    def _on_routes(self, routes: socket.socket) -> None:
        with suppress(OSError):
            while True:
                routes.recv(1)  # That something has changed is enough. The rest of the message is dropped.
        if not self._settling.active:
            self._settling.start(_SETTLE_SECONDS)


def _netlink() -> socket.socket:
    return socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, socket.NETLINK_ROUTE)


def _routes() -> Iterator[tuple[int, ...]]:
    """Without their addresses."""
    with _netlink() as kernel:
        kernel.settimeout(1)
        kernel.send(_HEADER.pack(_HEADER.size + _ROUTE.size, _GET_ROUTE, _DUMP_REQUEST, 1, 0) + bytes(_ROUTE.size))
        while True:
            data, offset = kernel.recv(65536), 0
            while offset < len(data):
                length, kind, *_ = _HEADER.unpack_from(data, offset)
                if kind == _ERROR:
                    raise OSError
                if kind == _DONE:
                    return
                yield _ROUTE.unpack_from(data, offset + _HEADER.size)
                offset += (length + 3) & ~3
