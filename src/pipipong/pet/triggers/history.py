"""What became of the latest matches. It holds trigger ids and times, and is never stored."""

from collections import deque
from dataclasses import dataclass

LENGTH = 50
_LONGEST_WAIT_SECONDS = 125
"""For a core action, and then in the queue. By then the scheduler has answered, unless it died."""


@dataclass
class _Run:
    pet: str
    trigger: str
    at: float
    outcome: str = "waiting"


class History:
    """Times are seconds since 1970."""

    def __init__(self) -> None:
        self._runs: deque[_Run] = deque(maxlen=LENGTH)
        self._refusals: dict[tuple[str, str, str], tuple[float, int]] = {}

    def passed_on(self, pet: str, trigger: str, at: float) -> None:
        self._runs.append(_Run(pet, trigger, at))

    def settle(self, pet: str, trigger: str, outcome: str, at: float) -> None:
        self._give_up(at)
        waiting = [run for run in self._runs if (run.pet, run.trigger, run.outcome) == (pet, trigger, "waiting")]
        if waiting:
            # These two are the answer to the match that has just come. The others are about the one first in line.
            waiting[-1 if outcome in ("busy", "queueFull") else 0].outcome = outcome

    def refused(self, pet: str, trigger: str, reason: str, at: float) -> None:
        """Counted, because a list of them would be a record of everything that was noticed."""
        _, times = self._refusals.pop((pet, trigger, reason), (at, 0))
        self._refusals[pet, trigger, reason] = at, times + 1
        if len(self._refusals) > LENGTH:
            del self._refusals[next(iter(self._refusals))]

    def runs(self, now: float) -> list[dict[str, object]]:
        self._give_up(now)
        return [_as_json(run.pet, run.trigger, run.at, run.outcome) for run in self._runs]

    def refusals(self) -> list[dict[str, object]]:
        return [
            _as_json(pet, trigger, at, reason) | {"times": times}
            for (pet, trigger, reason), (at, times) in self._refusals.items()
        ]

    def _give_up(self, now: float) -> None:
        for run in self._runs:
            if run.outcome == "waiting" and now - run.at > _LONGEST_WAIT_SECONDS:
                run.outcome = "lost"


def _as_json(pet: str, trigger: str, at: float, outcome: str) -> dict[str, object]:
    return {"triggerId": trigger, "at": round(at * 1000), "pet": pet, "outcome": outcome}
