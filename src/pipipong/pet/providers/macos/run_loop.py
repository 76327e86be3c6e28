"""Cocoa delivers notifications, and updates what it knows, only while the main run loop runs.

Qt's loop is that run loop. `SelectLoop` is not, so there it gets a turn from a timer. Notifications wait in the
meantime: they come late, and none is lost.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import c_bool, c_double, c_int32, c_void_p

from pipipong.base.loop import Loop, SelectLoop
from pipipong.base.macos import Library
from pipipong.pet.providers.macos import cocoa

TURN_SECONDS = 1.0
_MOST_IN_A_TURN = 200
_HANDLED_A_SOURCE = 4
_ANY_EVENT = 2**64 - 1

_core = Library("CoreFoundation", CFRunLoopRunInMode=(c_int32, c_void_p, c_double, c_bool))


class _Turns:
    def __init__(self, loop: Loop) -> None:
        self.users = 0
        self.timer = loop.timer(self._take)
        self.timer.start(TURN_SECONDS)

    def _take(self) -> None:
        # First, because a handler may close the last sensor.
        self.timer.start(TURN_SECONDS)
        with cocoa.pool():
            for _ in range(_MOST_IN_A_TURN):
                if not (_handle_a_source() or _handle_an_event()):
                    return


_turns: dict[Loop, _Turns] = {}


@contextmanager
def kept_running(loop: Loop) -> Iterator[None]:
    """All the sensors of a loop share one timer."""
    if not isinstance(loop, SelectLoop):
        yield
        return
    if loop not in _turns:
        cocoa.stay_out_of_the_dock()
        _turns[loop] = _Turns(loop)
    _turns[loop].users += 1
    try:
        yield
    finally:
        _turns[loop].users -= 1
        if not _turns[loop].users:
            _turns.pop(loop).timer.stop()


def _handle_a_source() -> bool:
    return bool(_core.CFRunLoopRunInMode(_core.variable("kCFRunLoopDefaultMode"), 0, True) == _HANDLED_A_SOURCE)


def _handle_an_event() -> bool:
    """The window server's news comes as events, once there is an application to send them to."""
    if not cocoa.has_application():
        return False
    application, mode = cocoa.application(), cocoa.constant("Foundation", "NSDefaultRunLoopMode")
    at_once = cocoa.find_class("Foundation", "NSDate").distantPast()
    event = application.nextEventMatchingMask_untilDate_inMode_dequeue_(_ANY_EVENT, at_once, mode, True)
    if event is not None:
        application.sendEvent_(event)
    return event is not None
