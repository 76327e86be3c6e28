"""The battery, the session, the displays and the idle time."""

import ctypes
import struct
from collections.abc import Iterator
from ctypes import byref, c_void_p, sizeof
from ctypes.wintypes import DWORD
from itertools import count

from pipipong.base.i18n import tr
from pipipong.pet.providers.interface import Displays, Power, Session, UnavailableError
from pipipong.pet.providers.sensor import BaseSensor
from pipipong.pet.providers.windows import api
from pipipong.pet.providers.windows.api import win32
from pipipong.pet.providers.windows.mailbox import Mailbox

_WM_DISPLAY_CHANGE, _WM_POWER_BROADCAST, _WM_DEVICE_CHANGE, _WM_SESSION_CHANGE = 0x7E, 0x218, 0x219, 0x2B1
_POWER_SETTINGS = {
    "source": "5d3e9a59-e9d5-4b00-a6bd-ff34ff516548",
    "percentage": "a7ad8041-b45a-4cae-87a3-eecbb468a9e1",
    "battery saver": "e00958c0-c213-4ace-ac77-fecced2eeea5",
}
_CRITICAL, _NO_BATTERY, _UNKNOWN = 4, 128, 255
_SESSION_CHANGES = {
    (_WM_SESSION_CHANGE, 0x7): {"locked": True},
    (_WM_SESSION_CHANGE, 0x8): {"locked": False},
    (_WM_POWER_BROADCAST, 0x4): {"sleeping": True},
    (_WM_POWER_BROADCAST, 0x7): {"sleeping": False},
    (_WM_POWER_BROADCAST, 0x12): {"sleeping": False},
}
_THIS_SESSION, _SESSION_INFO_EX, _STATE_LOCKED = 0xFFFF_FFFF, 25, 0
_LEVEL_AND_STATE = struct.Struct("I12xi")
_IN_USE, _PRIMARY = 0x1, 0x4
_SETTLE_SECONDS = 0.3
"""Windows rearranges the displays in several steps."""


class PowerSensor(BaseSensor):
    source = "Windows"

    def _open(self) -> None:
        mailbox = self._hold(Mailbox(self._loop, {_WM_POWER_BROADCAST}, lambda *_: self._changed()))
        # Without these, Windows tells only of steps of 3%, and not of the battery saver.
        for setting in _POWER_SETTINGS.values():
            if handle := win32.RegisterPowerSettingNotification(mailbox.window, api.guid(setting), 0):
                self._resources.callback(win32.UnregisterPowerSettingNotification, handle)

    def read(self) -> Power:
        status = api.PowerStatus()
        answered = win32.GetSystemPowerStatus(byref(status)) and status.flags != _UNKNOWN
        if answered and status.flags & _NO_BATTERY:
            raise UnavailableError(tr("this computer has no battery"))
        if not answered or status.percent == _UNKNOWN:
            raise UnavailableError(tr("Windows does not know the battery's level"))
        charging = status.mains == 1
        return Power(status.percent, charging, status.saver == 1 or (bool(status.flags & _CRITICAL) and not charging))


class SessionSensor(BaseSensor):
    source = "Windows"

    def _open(self) -> None:
        window = self._hold(Mailbox(self._loop, {_WM_SESSION_CHANGE, _WM_POWER_BROADCAST}, self._on_message)).window
        # Just after logging in, the service may not be up yet.
        if not win32.WTSRegisterSessionNotification(window, 0):
            raise UnavailableError(tr("Windows refuses to send its notifications"))
        self._resources.callback(win32.WTSUnRegisterSessionNotification, window)
        # A computer with Modern Standby tells only those who have asked.
        if handle := win32.RegisterSuspendResumeNotification(window, 0):
            self._resources.callback(win32.UnregisterSuspendResumeNotification, handle)
        self._state = Session(_is_locked(), sleeping=False)

    def read(self) -> Session:
        return self._state

    def _on_message(self, message: int, value: int) -> None:
        if change := _SESSION_CHANGES.get((message, value)):
            self._state = self._state._replace(**change)
            self._changed()


class DisplaysSensor(BaseSensor):
    source = "Windows"

    def _open(self) -> None:
        settling = self._timer(self._changed)
        self._hold(
            Mailbox(self._loop, {_WM_DISPLAY_CHANGE, _WM_DEVICE_CHANGE}, lambda *_: settling.start(_SETTLE_SECONDS))
        )

    def read(self) -> Displays:
        connected, primary = set(), None
        for output in _devices_in_use(None):
            monitors = sorted(each.id or each.name for each in _devices_in_use(output.name)) or [output.name]
            connected.update(monitors)
            primary = monitors[0] if output.flags & _PRIMARY else primary
        return Displays(frozenset(connected), primary)


class IdleSensor(BaseSensor):
    source = "Windows"

    def _open(self) -> None:
        """Nothing to hold. Only a hook that sees every key would be told of input."""

    def read(self) -> float:
        last = api.LastInput(sizeof(api.LastInput))
        if not win32.GetLastInputInfo(byref(last)):
            raise UnavailableError(tr("Windows does not tell the idle time"))
        # The ticks wrap every 49 days, and input that a program sends may be dated a little ahead.
        ticks = (win32.GetTickCount() - last.tick) % 2**32
        return float(ticks) / 1000 if ticks < 2**32 - 60_000 else 0.0


def _is_locked() -> bool:
    answer, size = c_void_p(), DWORD()
    if not win32.WTSQuerySessionInformationW(None, _THIS_SESSION, _SESSION_INFO_EX, byref(answer), byref(size)):
        return False
    data = ctypes.string_at(answer, size.value)
    win32.WTSFreeMemory(answer)
    return len(data) >= _LEVEL_AND_STATE.size and _LEVEL_AND_STATE.unpack_from(data) == (1, _STATE_LOCKED)


def _devices_in_use(output: str | None) -> Iterator[api.DisplayDevice]:
    """The outputs, or the monitors of one. A mirrored output has several."""
    for index in count():
        device = api.DisplayDevice(sizeof(api.DisplayDevice))
        if not win32.EnumDisplayDevicesW(output, index, byref(device), 0):
            return
        if device.flags & _IN_USE:
            yield device
