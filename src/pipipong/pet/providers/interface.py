"""What every provider offers. One that cannot work says why, and never raises."""

import time
from typing import Literal, NamedTuple, Protocol

SessionEvent = Literal["locked", "unlocked", "sleeping", "woke"]


class Availability(NamedTuple):
    available: bool
    detail: str
    """Where the information comes from, or why there is none."""


class Provider(Protocol):
    id: str

    @property
    def availability(self) -> Availability: ...
    def close(self) -> None: ...


class IdleProvider(Provider, Protocol):
    def idle_seconds(self) -> float | None:
        """Since the last keyboard or mouse input. Which key or button it was is never known to us."""


class Unsupported:
    def __init__(self, provider_id: str, reason: str) -> None:
        self.id = provider_id
        self.availability = Availability(False, reason)

    def idle_seconds(self) -> None:
        return None

    def close(self) -> None:
        pass


class Clock:
    """Seconds that go on while the computer sleeps, and that setting the date does not disturb."""

    def now(self) -> float:
        return time.clock_gettime(getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC))

    def slept(self) -> float:
        """How much of that time was spent suspended."""
        return self.now() - time.monotonic()
