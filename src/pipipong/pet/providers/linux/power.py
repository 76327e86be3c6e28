"""The battery, from UPower."""

from contextlib import suppress
from typing import Any

from pipipong.base.i18n import tr
from pipipong.pet.providers.interface import Power, UnavailableError
from pipipong.pet.providers.linux.bus import DAEMON, DAEMON_PATH, Bus
from pipipong.pet.providers.sensor import BaseSensor

_UPOWER, _PATH = "org.freedesktop.UPower", "/org/freedesktop/UPower"
_PROFILES = f"{_UPOWER}.PowerProfiles", "net.hadess.PowerProfiles"
"""The second is power-profiles-daemon's name before 0.20."""
_BATTERY, _UPS = 2, 3
_DISCHARGING, _EMPTY, _PENDING_DISCHARGE = 2, 3, 6
_WARNING_LOW = 3
_OF_INTEREST = frozenset(("Percentage", "State", "IsPresent", "Type", "WarningLevel", "OnBattery", "ActiveProfile"))


class PowerSensor(BaseSensor):
    source = "UPower"

    def _open(self) -> None:
        self._bus = self._hold(Bus(self._loop, "SYSTEM", self._changed))
        for name in (_UPOWER, *_PROFILES):
            self._bus.follow_owner(name, self._on_signal)
            self._bus.subscribe(self._on_signal, sender=name, path_namespace=_path_of(name))
        # UPower starts on demand, and on a bare desktop nothing else may have asked. If it is slow, its name tells.
        with suppress(UnavailableError):
            self._bus.call(DAEMON, DAEMON_PATH, f"{DAEMON}.StartServiceByName", "su", _UPOWER, 0)

    def read(self) -> Power:
        if not self._bus.owner(_UPOWER):
            raise UnavailableError(tr("UPower is not running"))
        if not (batteries := self._batteries()):
            raise UnavailableError(tr("this computer has no battery"))
        sizes = [each.get("EnergyFull") or 1.0 for each in batteries]
        level = sum(each.get("Percentage", 0.0) * size for each, size in zip(batteries, sizes, strict=True))
        draining = any(each.get("State") in (_DISCHARGING, _EMPTY, _PENDING_DISCHARGE) for each in batteries)
        on_battery = draining or self._bus.property(_UPOWER, _PATH, _UPOWER, "OnBattery") is True
        warned = all(each.get("WarningLevel", 0) >= _WARNING_LOW for each in batteries)
        return Power(level / sum(sizes), not on_battery, warned or self._saves_power())

    def _batteries(self) -> list[dict[str, Any]]:
        """The display device sums them up. A mouse's battery does not supply the computer."""
        summary = self._device(f"{_PATH}/devices/DisplayDevice")
        if summary.get("IsPresent") and summary.get("Type") in (_BATTERY, _UPS):
            return [summary]
        devices = map(self._device, self._bus.call(_UPOWER, _PATH, f"{_UPOWER}.EnumerateDevices") or ())
        return [
            each
            for each in devices
            if each.get("Type") == _BATTERY and each.get("PowerSupply") and each.get("IsPresent")
        ]

    def _device(self, path: str) -> dict[str, Any]:
        return self._bus.properties(_UPOWER, path, f"{_UPOWER}.Device")

    def _saves_power(self) -> bool:
        return any(
            self._bus.property(name, _path_of(name), name, "ActiveProfile") == "power-saver" for name in _PROFILES
        )

    def _on_signal(self, _sender: str, member: str, body: tuple[Any, ...]) -> None:
        match member, body:
            case "PropertiesChanged", (_, dict(changed), []) if _OF_INTEREST.isdisjoint(changed):
                pass
            case (("PropertiesChanged" | "DeviceAdded" | "DeviceRemoved" | "NameOwnerChanged"), _):
                self._changed()


def _path_of(name: str) -> str:
    return "/" + name.replace(".", "/")
