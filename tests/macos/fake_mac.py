"""A Mac that a test can change. What it does not know is a fault, which fails the test even if our code catches it."""

import ctypes
import socket
import sys
import threading
import time
from collections import deque
from contextlib import contextmanager

import pytest
from macos.fake_c import Libraries
from macos.fake_objc import REGULAR, NSRunningApplication, Runtime

from pipipong.base import macos
from pipipong.base.loop import SelectLoop
from pipipong.pet.providers.macos import cocoa, programs, run_loop


def battery(percent, plugged=False, **changes):
    description = {"Type": "InternalBattery", "Is Present": True, "Current Capacity": percent, "Max Capacity": 100}
    state = {"Power Source State": "AC Power" if plugged else "Battery Power", "Is Charging": plugged and percent < 100}
    return description | state | changes


class Mac:
    def __init__(self, libraries=Libraries):
        self.faults, self.keys_read = [], set()
        self.sources, self.events = deque(), deque()
        self.wake_the_loop = lambda: None
        self.languages = ["en-GB"]
        self.login = {"kCGSSessionOnConsoleKey": True}
        self.power_sources, self.low_power = [battery(80)], False
        self.network = {"State:/Network/Global/IPv4": {"PrimaryInterface": "en0"}}
        self.displays, self.presentation, self.buttons = [1], 0, 0
        self.has_notifyd = self.info_is_mutable = True
        self.last_input = time.monotonic()
        self.libraries, self.runtime = libraries(self), Runtime(self)

    def require(self, condition, fault):
        if not condition:
            self.faults.append(fault)
            raise AssertionError(fault)

    @property
    def held(self):
        """Subscriptions, and Core Foundation objects that nobody has released."""
        return self.runtime.observers + len(self.libraries.registrations) + len(self.libraries.owned)

    def later(self, effect):
        """When the main run loop next runs."""
        self.sources.append(effect)
        self.wake_the_loop()

    def from_the_window_server(self, effect):
        """When an application next takes its events."""
        self.events.append(effect)
        self.wake_the_loop()

    def handle_a_source(self):
        self.require(threading.current_thread() is threading.main_thread(), "not the main run loop")
        self.require(self.runtime.open_pools, "without a pool, temporary objects pile up")
        if not self.sources:
            return False
        self.sources.popleft()()
        return True

    def idle_seconds(self):
        return time.monotonic() - self.last_input

    def set_power_sources(self, sources):
        self.power_sources = sources
        self.libraries.post("com.apple.system.powersources.timeremaining")

    def set_low_power(self, on):
        self.low_power = on
        name = "NSProcessInfoPowerStateDidChangeNotification"
        poster = threading.Thread(target=self.runtime.own_center.post, args=(name,))
        poster.start()
        poster.join()

    def set_network(self, *protocols):
        self.network = {f"State:/Network/Global/{name}": {"PrimaryInterface": "en0"} for name in protocols}
        self.libraries.post("com.apple.system.config.network_change")

    def tell_the_workspace(self, name, details=None):
        self.later(lambda: self.runtime.workspace.center.post(name, details=details))

    def broadcast(self, name, details=None):
        center = self.runtime.distributed_center
        self.later(lambda: center.post(name, details=details, suspended=self.runtime.application is not None))

    def set_locked(self, locked):
        self.login = {"kCGSSessionOnConsoleKey": True} | ({"CGSSessionScreenIsLocked": True} if locked else {})
        self.broadcast("com.apple.screenIsLocked" if locked else "com.apple.screenIsUnlocked")

    def set_sleeping(self, sleeping):
        self.tell_the_workspace("NSWorkspaceWillSleepNotification" if sleeping else "NSWorkspaceDidWakeNotification")

    def set_displays(self, *ids):
        def effect():
            self.displays = list(ids)
            self.runtime.own_center.post("NSApplicationDidChangeScreenParametersNotification")

        self._through_the_application(effect)

    def set_presentation(self, options):
        def effect():
            self.presentation = options
            if self.runtime.application:
                self.runtime.application.did_change("currentSystemPresentationOptions")

        self._through_the_application(effect)

    def launch(self, identifier, label="", policy=REGULAR, pid=-1):
        program = NSRunningApplication(identifier=identifier, label=label, policy=policy, pid=pid)
        self._change_workspace("runningApplications", lambda workspace: workspace.programs.append(program))
        return program

    def quit(self, program):
        self._change_workspace("runningApplications", lambda workspace: workspace.programs.remove(program))
        self.tell_the_workspace(
            "NSWorkspaceDidTerminateApplicationNotification", {"NSWorkspaceApplicationKey": program}
        )

    def activate(self, program):
        self._change_workspace("frontmostApplication", lambda workspace: setattr(workspace, "front", program))

    def _through_the_application(self, effect):
        if self.runtime.application or self.runtime.observers:
            self.from_the_window_server(effect)
        else:
            effect()

    def _change_workspace(self, key, change):
        def effect():
            change(self.runtime.workspace)
            self.runtime.workspace.did_change(key)

        # A process learns how things stand when it first asks, and after that only from its run loop.
        if self.runtime.observers:
            self.later(effect)
        else:
            effect()


class CocoaLoop:
    """What Qt's loop is on macOS: it has made the application, and runs the main run loop by itself."""

    def __init__(self, mac):
        self._mac, inner = mac, SelectLoop()
        self.timer, self.watch, self.run, self.quit, self.due = (
            inner.timer,
            inner.watch,
            inner.run,
            inner.quit,
            inner.due,
        )
        self._selector = inner.selector
        self._reader, self._writer = socket.socketpair()
        mac.wake_the_loop = lambda: self._writer.send(b".")
        inner.watch(self._reader.fileno(), self._drain)
        cocoa.application()

    def _drain(self):
        self._reader.recv(4096)
        for queue in (self._mac.sources, self._mac.events):
            while queue:
                queue.popleft()()

    def close(self):
        for held in (self._selector, self._reader, self._writer):
            held.close()


@contextmanager
def installed(mac):
    def forget():
        macos.load.cache_clear()
        cocoa._observer_class.cache_clear()

    real = ctypes.CDLL

    def open_library(path, *arguments, **options):
        is_apples = str(path).startswith(("/System/", "/usr/lib/libSystem"))
        return mac.libraries.open(path) if is_apples else real(path, *arguments, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ctypes, "CDLL", open_library)
        patch.setitem(sys.modules, "objc", mac.runtime)
        patch.setattr(run_loop, "TURN_SECONDS", 0.005)
        patch.setattr(programs, "FOLDERS", ("~/Applications",))
        forget()
        try:
            yield mac
        finally:
            forget()
    assert mac.faults == []
    assert mac.libraries.owned == set()
