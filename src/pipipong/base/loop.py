"""The little that our code asks of an event loop, and the loop for processes without Qt."""

import selectors
import signal
import socket
import sys
import time
from collections.abc import Callable, Mapping
from typing import Protocol

Callback = Callable[[], object]


class Timer(Protocol):
    """Fires once. Starting it again replaces the earlier time."""

    @property
    def active(self) -> bool: ...
    def start(self, seconds: float) -> None: ...
    def stop(self) -> None: ...


class Watch(Protocol):
    def close(self) -> None: ...


class Loop(Protocol):
    """An exception in a callback goes to `sys.excepthook`, and the loop goes on.

    On Windows only a socket can be watched. `windows.events` watches other things.
    """

    def timer(self, callback: Callback) -> Timer: ...
    def watch(self, descriptor: int, callback: Callback, *, writable: bool = False) -> Watch: ...
    def run(self) -> None: ...
    def quit(self) -> None: ...


class SelectLoop:
    def __init__(self) -> None:
        # kqueue refuses /dev/tty.
        self.selector = selectors.SelectSelector() if sys.platform == "darwin" else selectors.DefaultSelector()
        self.due: dict[_SelectTimer, float] = {}
        self._quitting = False

    def timer(self, callback: Callback) -> Timer:
        return _SelectTimer(self, callback)

    def watch(self, descriptor: int, callback: Callback, *, writable: bool = False) -> Watch:
        return _SelectWatch(self, descriptor, callback, writable)

    def run(self) -> None:
        self._quitting = False
        while not self._quitting:
            timeout = max(0.0, min(self.due.values()) - time.monotonic()) if self.due else None
            for key, _ in self._wait(timeout):
                if key.data.open:
                    _call(key.data.callback)
            now = time.monotonic()
            for timer in sorted(self.due, key=self.due.__getitem__):
                if self.due.get(timer, float("inf")) <= now:
                    timer.stop()
                    _call(timer.callback)

    def quit(self) -> None:
        self._quitting = True

    def _wait(self, timeout: float | None) -> list[tuple[selectors.SelectorKey, int]]:
        if sys.platform == "win32" and not self.selector.get_map():
            # Windows refuses to select from nothing.
            time.sleep(60 if timeout is None else timeout)
            return []
        return self.selector.select(timeout)


def _call(callback: Callback) -> None:
    try:
        callback()
    except Exception as error:  # noqa: BLE001 - Qt's loop does the same
        sys.excepthook(type(error), error, error.__traceback__)


class _SelectTimer:
    def __init__(self, loop: SelectLoop, callback: Callback) -> None:
        self._due = loop.due
        self.callback = callback

    @property
    def active(self) -> bool:
        return self in self._due

    def start(self, seconds: float) -> None:
        self._due[self] = time.monotonic() + seconds

    def stop(self) -> None:
        self._due.pop(self, None)


class _SelectWatch:
    def __init__(self, loop: SelectLoop, descriptor: int, callback: Callback, writable: bool) -> None:
        self._selector = loop.selector
        self._descriptor = descriptor
        self.callback = callback
        self.open = True
        self._selector.register(descriptor, selectors.EVENT_WRITE if writable else selectors.EVENT_READ, self)

    def close(self) -> None:
        if self.open:
            self.open = False
            self._selector.unregister(self._descriptor)


class Signals:
    """Delivers signals as loop callbacks. Python's own handlers would not run while Qt waits."""

    def __init__(self, loop: Loop) -> None:
        self._handlers: dict[int, Callback] = {}
        self._reader, self._writer = socket.socketpair()
        self._writer.setblocking(False)
        signal.set_wakeup_fd(self._writer.fileno(), warn_on_full_buffer=False)
        self._watch = loop.watch(self._reader.fileno(), self._deliver)

    def handle(self, handlers: Mapping[int, Callback]) -> None:
        self._handlers.update(handlers)
        for number in handlers:
            signal.signal(number, lambda *_: None)

    def _deliver(self) -> None:
        for number in self._reader.recv(64):
            if handler := self._handlers.get(number):
                handler()

    def close(self) -> None:
        signal.set_wakeup_fd(-1)
        self._watch.close()
        self._reader.close()
        self._writer.close()
