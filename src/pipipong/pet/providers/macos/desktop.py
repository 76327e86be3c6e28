"""The login session, its displays and its input."""

from collections.abc import Callable
from ctypes import POINTER, byref, c_double, c_int32, c_uint32
from functools import partial
from typing import Any

from pipipong.base import macos
from pipipong.pet.providers.interface import Displays, Session, UnavailableError
from pipipong.pet.providers.macos import cocoa
from pipipong.pet.providers.macos.sensor import Subscriptions, no_answer, require_login

_graphics = macos.Library(
    "CoreGraphics",
    CGEventSourceSecondsSinceLastEventType=(c_double, c_int32, c_uint32),
    CGGetOnlineDisplayList=(c_int32, c_uint32, POINTER(c_uint32), POINTER(c_uint32)),
    CGMainDisplayID=(c_uint32,),
)
_COMBINED_SESSION_STATE = 0
"""Unlike the hardware's state, it counts input that comes through screen sharing."""
_ANY_INPUT = 0xFFFFFFFF
_MOST_DISPLAYS = 64
_NEVER_ACTIVATED = 2
# NSApplicationPresentationOptions. The first two are each “hide” and “hide automatically”.
_NO_DOCK, _NO_MENU_BAR, _FULL_SCREEN = 0b0011, 0b1100, 1 << 10

_WORKSPACE_NEWS = {
    "NSWorkspaceWillSleepNotification": ("sleeping", True),
    "NSWorkspaceDidWakeNotification": ("sleeping", False),
    "NSWorkspaceSessionDidResignActiveNotification": ("switched away", True),
    "NSWorkspaceSessionDidBecomeActiveNotification": ("switched away", False),
}
# Apple documents no way to learn of a lock. The login window broadcasts these.
_BROADCAST_NEWS = {"com.apple.screenIsLocked": ("locked", True), "com.apple.screenIsUnlocked": ("locked", False)}


def session(subscribe: Subscriptions) -> Callable[[], Session]:
    login = require_login()
    state = {"locked": login.locked, "switched away": not login.on_console, "sleeping": False}

    def note(key: str, value: bool, _notification: object) -> None:
        state[key] = value

    for symbol, change in _WORKSPACE_NEWS.items():
        subscribe.to_workspace(symbol, partial(note, *change))
    for name, change in _BROADCAST_NEWS.items():
        subscribe.to_broadcast(name, partial(note, *change))
    return lambda: Session(state["locked"] or state["switched away"], state["sleeping"])


def idle_seconds(subscribe: Subscriptions) -> Callable[[], float]:
    require_login()
    return lambda: float(_graphics.CGEventSourceSecondsSinceLastEventType(_COMBINED_SESSION_STATE, _ANY_INPUT))


def displays(subscribe: Subscriptions) -> Callable[[], Displays]:
    require_login()
    subscribe.to_own("AppKit", "NSApplicationDidChangeScreenParametersNotification")
    _application()
    return _online_displays


def _online_displays() -> Displays:
    """Also those that sleep or mirror another, which have not been disconnected."""
    ids, count = (c_uint32 * _MOST_DISPLAYS)(), c_uint32()
    if error := _graphics.CGGetOnlineDisplayList(len(ids), ids, byref(count)):
        raise UnavailableError(no_answer(f"CGError {error}"))
    connected = frozenset(map(str, ids[: count.value]))
    return Displays(connected, str(_graphics.CGMainDisplayID()) if connected else None)


def full_screen(subscribe: Subscriptions) -> Callable[[], bool]:
    """From what the application in front has asked of the system. No list of windows is read."""
    require_login()
    subscribe.to_property(_application, "currentSystemPresentationOptions")
    subscribe.to_workspace("NSWorkspaceActiveSpaceDidChangeNotification")

    def read() -> bool:
        options = _application().currentSystemPresentationOptions()
        # Games and slide shows take the screen without a Space of their own.
        return bool(options & _FULL_SCREEN or (options & _NO_DOCK and options & _NO_MENU_BAR))

    return read


def _application() -> Any:
    """Only an application hears from the window server. Without Qt, one is made that can never be seen."""
    if not cocoa.has_application():
        cocoa.application().setActivationPolicy_(_NEVER_ACTIVATED)
    return cocoa.application()
