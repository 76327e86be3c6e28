"""Cooldowns and caps (PPAS §10.5), and the little of them that may be stored (§14.2)."""

from bisect import bisect_right
from collections import Counter
from enum import StrEnum
from typing import NamedTuple

from pipipong.pet.model.triggers import Trigger

HOUR, DAY = 3600, 86_400
_ROUNDING = 1e-6
"""Sums of seconds are not exact, and an event at the very end of a cooldown must pass."""


class Refusal(StrEnum):
    """Why the host did not pass a matched trigger on."""

    DO_NOT_DISTURB = "doNotDisturb"
    HIDDEN = "hidden"
    COOLDOWN = "cooldown"
    HOURLY_CAP = "hourlyCap"
    DAILY_CAP = "dailyCap"
    CHANCE = "chance"
    FLOOD = "flood"


class Tally(NamedTuple):
    """The time of each run would be a history of what the user did, so only the last one is exact."""

    last_run: float
    """Seconds since 1970."""
    counts: dict[int, int]
    """By how many whole hours before the last run."""


class Ledger:
    """One trigger's runs, on a clock that is never set. The caps hold for every hour and day, wherever it begins."""

    def __init__(self, trigger: Trigger) -> None:
        self._trigger = trigger
        self._runs: list[float] = []

    @property
    def last_run(self) -> float:
        return self._runs[-1] if self._runs else float("-inf")

    def refusal(self, now: float) -> Refusal | None:
        trigger, now = self._trigger, now + _ROUNDING
        if now < self.last_run + trigger.cooldown_ms / 1000:
            return Refusal.COOLDOWN
        if trigger.max_runs_per_day and self._runs_since(now - DAY) >= trigger.max_runs_per_day:
            return Refusal.DAILY_CAP
        return Refusal.HOURLY_CAP if self._runs_since(now - HOUR) >= trigger.max_runs_per_hour else None

    def add(self, now: float) -> None:
        del self._runs[: bisect_right(self._runs, now - (DAY if self._trigger.max_runs_per_day else HOUR))]
        self._runs.append(now)

    def tally(self, now: float, date: float) -> Tally:
        last = self.last_run
        return Tally(date - (now - last), dict(Counter(int((last - run + _ROUNDING) // HOUR) for run in self._runs)))

    def restore(self, tally: Tally, now: float, date: float) -> None:
        """Each run is taken to be as late as it can have been. After the clock was set back, the last one was now."""
        last = now - max(0.0, date - tally.last_run)
        self._runs = sorted(last - hours * HOUR for hours, count in tally.counts.items() for _ in range(count))

    def _runs_since(self, moment: float) -> int:
        return len(self._runs) - bisect_right(self._runs, moment)
