"""The two clocks: one for durations, one for the calendar."""

import sys
import time

from pipipong.base.i18n import tr

if sys.platform == "win32":
    import ctypes

    _kernel = ctypes.WinDLL("kernel32")
    _kernel.GetTickCount64.restype = ctypes.c_uint64

    def _with_sleep() -> float:
        return float(_kernel.GetTickCount64()) / 1000

    def _without_sleep() -> float:
        ticks = ctypes.c_uint64()
        _kernel.QueryUnbiasedInterruptTime(ctypes.byref(ticks))
        return ticks.value / 10_000_000

else:
    # On macOS, CLOCK_MONOTONIC goes on during sleep, and `time.monotonic` is another clock that does not.
    _WITH_SLEEP = getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC)

    def _with_sleep() -> float:
        return time.clock_gettime(_WITH_SLEEP)

    def _without_sleep() -> float:
        return time.monotonic()


class Clock:
    """Seconds that go on while the computer sleeps, and that setting the date does not disturb."""

    def now(self) -> float:
        return _with_sleep()

    def slept(self) -> float:
        """How much of that time was spent suspended."""
        return _with_sleep() - _without_sleep()


class WallClock:
    """The sensor of `time.schedule`, on every platform."""

    poll_seconds: float | None = None

    def __init__(self) -> None:
        self.source = tr("the system clock")

    def read(self) -> float:
        return time.time()

    def close(self) -> None:
        pass
