"""Whether there is a way out, from the routing table. Nothing is sent to a network."""

import socket
import struct
from ctypes import byref
from ctypes.wintypes import DWORD, HANDLE

from pipipong.base.i18n import tr
from pipipong.base.waker import Waker
from pipipong.pet.providers.interface import UnavailableError
from pipipong.pet.providers.sensor import BaseSensor
from pipipong.pet.providers.windows import api
from pipipong.pet.providers.windows.api import win32

_SETTLE_SECONDS = 0.3
"""Routes change in bursts, and the default one may be missing for a moment."""
_FAR_AWAY = (
    struct.pack("H2x4s8x", socket.AF_INET, socket.inet_pton(socket.AF_INET, "192.0.2.1")),
    struct.pack("H6x16s4x", socket.AF_INET6, socket.inet_pton(socket.AF_INET6, "2001:db8::1")),
)
"""Addresses that are reserved for examples, so that only a default route leads there."""


class NetworkSensor(BaseSensor):
    def _open(self) -> None:
        self.source = tr("the routing table")
        settling = self._timer(self._changed)
        waker = self._hold(Waker(self._loop, lambda: None if settling.active else settling.start(_SETTLE_SECONDS)))
        self._callback = api.NetworkCallback(lambda *_: waker.wake())
        for subscribe in (win32.NotifyRouteChange2, win32.NotifyIpInterfaceChange):
            handle = HANDLE()
            if subscribe(socket.AF_UNSPEC, self._callback, None, False, byref(handle)):
                raise UnavailableError(tr("Windows refuses to send its notifications"))
            self._resources.callback(win32.CancelMibChangeNotify2, handle)

    def read(self) -> bool:
        return any(win32.GetBestInterfaceEx(address, byref(DWORD())) == 0 for address in _FAR_AWAY)
