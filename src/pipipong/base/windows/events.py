"""Lets any loop wait for a kernel object. The loops wait for sockets alone, so Windows' thread pool waits for them."""

import ctypes
import itertools
import sys
import weakref
from collections import deque

from pipipong.base.loop import Callback, Loop, Watch
from pipipong.base.waker import Waker
from pipipong.base.windows.api import BOOL, DWORD, HANDLE, POINTER, SIZE, Library

if sys.platform != "win32":
    raise ImportError("for Windows only")

_FOR_EVER, _WAIT_FOR_CALLBACKS = 0xFFFFFFFF, -1
_WT_EXECUTEINWAITTHREAD, _WT_EXECUTEONLYONCE = 0x4, 0x8
_WaitCallback = ctypes.WINFUNCTYPE(None, SIZE, ctypes.c_ubyte)
_kernel32 = Library(
    "kernel32",
    RegisterWaitForSingleObject=(BOOL, POINTER, HANDLE, _WaitCallback, SIZE, DWORD, DWORD),
    UnregisterWaitEx=(BOOL, HANDLE, HANDLE),
)


def watch_handle(loop: Loop, handle: int, callback: Callback) -> Watch:
    """Calls back on the loop, again and again while the object is signalled. Close the watch before the handle."""
    if loop not in _inboxes:
        inbox = _inboxes[loop] = _Inbox(loop)
        weakref.finalize(loop, inbox.waker.close).atexit = False
    return _HandleWatch(_inboxes[loop], handle, callback)


class _Inbox:
    def __init__(self, loop: Loop) -> None:
        self.signalled: deque[_HandleWatch] = deque()
        self.waker = Waker(loop, self._deliver)

    def _deliver(self) -> None:
        try:
            # Not those that come meanwhile, or a busy pipe would keep the timers waiting.
            for _ in range(len(self.signalled)):
                if self.signalled:
                    self.signalled.popleft().deliver()
        finally:
            if self.signalled:
                self.waker.wake()


class _HandleWatch:
    def __init__(self, inbox: _Inbox, handle: int, callback: Callback) -> None:
        self.inbox, self._handle, self._callback = inbox, handle, callback
        self._number, self._wait = next(_numbers), HANDLE()
        _open_watches[self._number] = self
        self._register()

    def deliver(self) -> None:
        if self._number in _open_watches:
            self._unregister()
            try:
                self._callback()
            finally:
                if self._number in _open_watches:
                    self._register()

    def close(self) -> None:
        if _open_watches.pop(self._number, None):
            self._unregister()

    def _register(self) -> None:
        flags = _WT_EXECUTEINWAITTHREAD | _WT_EXECUTEONLYONCE
        wait = ctypes.byref(self._wait)
        _kernel32.RegisterWaitForSingleObject(wait, self._handle, _on_signalled, self._number, _FOR_EVER, flags)

    def _unregister(self) -> None:
        wait, self._wait = self._wait, HANDLE()
        if wait:
            _kernel32.UnregisterWaitEx(wait, _WAIT_FOR_CALLBACKS)


def _pass_to_loop(number: int, _timed_out: int) -> None:
    if watch := _open_watches.get(number):
        watch.inbox.signalled.append(watch)
        watch.inbox.waker.wake()


_on_signalled = _WaitCallback(_pass_to_loop)
_inboxes: "weakref.WeakKeyDictionary[Loop, _Inbox]" = weakref.WeakKeyDictionary()
_open_watches: dict[int, _HandleWatch] = {}
_numbers = itertools.count(1)
