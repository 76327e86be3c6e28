"""The battery and the network. Neither needs a graphical login."""

from collections.abc import Callable
from ctypes import c_int, c_void_p

from pipipong.base import macos
from pipipong.base.i18n import tr
from pipipong.pet.providers.interface import Power, UnavailableError
from pipipong.pet.providers.macos import cocoa
from pipipong.pet.providers.macos.sensor import Subscriptions, no_answer

_iokit = macos.Library(
    "IOKit",
    IOPSCopyPowerSourcesInfo=(c_void_p,),
    IOPSCopyPowerSourcesList=(c_void_p, c_void_p),
    IOPSGetPowerSourceDescription=(c_void_p, c_void_p, c_void_p),
)
_configuration = macos.Library(
    "SystemConfiguration",
    SCDynamicStoreCreate=(c_void_p, c_void_p, c_void_p, c_void_p, c_void_p),
    SCDynamicStoreCopyValue=(c_void_p, c_void_p, c_void_p),
    SCError=(c_int,),
)
_PRIMARY_SERVICE_KEYS = ("State:/Network/Global/IPv4", "State:/Network/Global/IPv6")
_NO_SUCH_KEY = 1004


def power(subscribe: Subscriptions) -> Callable[[], Power]:
    # Despite its name, it is also posted for a new percentage and for the plug.
    subscribe.to_system("com.apple.system.powersources.timeremaining")
    subscribe.to_own("Foundation", "NSProcessInfoPowerStateDidChangeNotification")
    process = cocoa.find_class("Foundation", "NSProcessInfo").processInfo()
    return lambda: Power(*_battery(), low_power=bool(process.isLowPowerModeEnabled()))


def _battery() -> tuple[float, bool]:
    with macos.owned(_iokit.IOPSCopyPowerSourcesInfo()) as info:
        if not info:
            raise UnavailableError(no_answer("IOKit"))
        with macos.owned(_iokit.IOPSCopyPowerSourcesList(info)) as sources:
            for source in macos.items(sources):
                description = _iokit.IOPSGetPowerSourceDescription(info, source)
                keys = "Type", "Is Present", "Current Capacity", "Max Capacity", "Power Source State"
                match [macos.entry(description, key) for key in keys]:
                    case ["InternalBattery", True, float(charge), float(capacity), state] if capacity > 0:
                        return min(100.0, 100 * charge / capacity), state == "AC Power"
    raise UnavailableError(tr("this Mac has no battery"))


def online(subscribe: Subscriptions) -> Callable[[], bool]:
    subscribe.to_system("com.apple.system.config.network_change")
    return _has_a_primary_service


def _has_a_primary_service() -> bool:
    """One that holds the default route. Only whether there is one is read, and nothing is sent to try it."""
    with (
        macos.string("PipiPong") as name,
        macos.owned(_configuration.SCDynamicStoreCreate(None, name, None, None)) as store,
    ):
        if not store:
            raise UnavailableError(no_answer("SystemConfiguration"))
        return any(_has_key(store, key) for key in _PRIMARY_SERVICE_KEYS)


def _has_key(store: macos.Pointer, key: str) -> bool:
    with macos.string(key) as name, macos.owned(_configuration.SCDynamicStoreCopyValue(store, name)) as value:
        if not value and _configuration.SCError() != _NO_SUCH_KEY:
            raise UnavailableError(no_answer("SystemConfiguration"))
        return bool(value)
