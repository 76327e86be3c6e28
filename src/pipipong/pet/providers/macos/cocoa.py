"""Objective-C, through PyObjC's core alone.

PyObjC's framework packages are tables of every constant and signature. The few calls here take only objects and
numbers, which the runtime describes by itself, so the tables would be memory spent on nothing.
"""

import sys
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from ctypes import c_void_p
from functools import cache
from typing import Any

from pipipong.base import macos

Handler = Callable[[Any], object]
"""Gets the notification, or None for a property that has changed."""

_DELIVER_IMMEDIATELY = 4


def find_class(framework: str, name: str) -> Any:
    import objc

    macos.load(framework)
    return objc.lookUpClass(name)


def object_at(address: int) -> Any:
    import objc

    return objc.objc_object(c_void_p=c_void_p(address))


def constant(framework: str, symbol: str) -> str:
    return str(macos.scalar(macos.Library(framework).variable(symbol)))


def pool() -> AbstractContextManager[object]:
    """Frees Cocoa's temporary objects. Without Qt nothing else would."""
    import objc

    scope: AbstractContextManager[object] = objc.autorelease_pool()
    return scope


def workspace() -> Any:
    return find_class("AppKit", "NSWorkspace").sharedWorkspace()


def application() -> Any:
    """Made by the first call. With Qt, let Qt make it."""
    return find_class("AppKit", "NSApplication").sharedApplication()


def has_application() -> bool:
    return bool(macos.Library("AppKit").variable("NSApp"))


def stay_out_of_the_dock() -> None:
    """Python from python.org or Homebrew runs as Python.app, whose icon would appear as soon as AppKit is used."""
    if has_application():
        return
    info = find_class("Foundation", "NSBundle").mainBundle().infoDictionary()
    # AppKit reads the key from this very dictionary. That it can be changed is not documented.
    with suppress(Exception):
        info.setObject_forKey_("1", "LSUIElement")


class Observation:
    """Calls its handler on the main thread, and never after `close`."""

    def __init__(self, handler: Handler) -> None:
        self._observer = _observer_class().alloc().init()
        self._observer.handler = handler
        self._remove: Callable[[], object] | None = None

    def of_notification(self, center: Any, name: str) -> "Observation":
        center.addObserver_selector_name_object_(self._observer, "notice:", name, None)
        self._remove = lambda: center.removeObserver_name_object_(self._observer, name, None)
        return self

    def of_own_notification(self, framework: str, symbol: str) -> "Observation":
        center = find_class("Foundation", "NSNotificationCenter").defaultCenter()
        return self.of_notification(center, constant(framework, symbol))

    def of_broadcast(self, name: str) -> "Observation":
        center = find_class("Foundation", "NSDistributedNotificationCenter").defaultCenter()
        # By default they are held back while an application is inactive, which the pet always is.
        center.addObserver_selector_name_object_suspensionBehavior_(
            self._observer, "notice:", name, None, _DELIVER_IMMEDIATELY
        )
        self._remove = lambda: center.removeObserver_name_object_(self._observer, name, None)
        return self

    def of_property(self, owner: Any, key: str) -> "Observation":
        owner.addObserver_forKeyPath_options_context_(self._observer, key, 0, None)
        self._remove = lambda: owner.removeObserver_forKeyPath_(self._observer, key)
        return self

    def close(self) -> None:
        self._observer.handler = None
        remove, self._remove = self._remove, None
        if remove:
            remove()


@cache
def _observer_class() -> Any:
    """Objective-C allows one class of a name in a process."""

    class PipiPongObserver(find_class("Foundation", "NSObject")):  # type: ignore[misc]
        def notice_(self, notification: Any) -> None:
            _deliver(self, notification)

        def observeValueForKeyPath_ofObject_change_context_(
            self, key: Any, owner: Any, change: Any, context: Any
        ) -> None:
            _deliver(self, None)

    return PipiPongObserver


def _deliver(observer: Any, notification: Any) -> None:
    try:
        if threading.get_ident() != threading.main_thread().ident:
            observer.performSelectorOnMainThread_withObject_waitUntilDone_("notice:", notification, False)
        elif observer.handler:
            observer.handler(notification)
    except Exception as error:  # noqa: BLE001 - it would become an Objective-C exception, and end the process
        sys.excepthook(type(error), error, error.__traceback__)
