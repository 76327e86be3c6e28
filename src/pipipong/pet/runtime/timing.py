"""Which frame of a clip is due, when its markers come, and when it ends. Times are from the clip's start."""

from bisect import bisect_right
from itertools import accumulate
from math import ceil

from pipipong.pet.model.pet import MIN_FRAME_MS, Clip

NEVER = float("inf")
_ROUNDING_MS = 1e-6
"""A time that was reached by adding and subtracting the clip's start may be this far off."""


class Timeline:
    def __init__(self, clip: Clip, plays: int | None, slowdown: float = 1.0) -> None:
        self._markers = clip.markers
        self._ends_ms = list(accumulate(max(MIN_FRAME_MS, frame.duration_ms * slowdown) for frame in clip.frames))
        self.round_ms = self._ends_ms[-1]
        self.total_ms = NEVER if plays is None else plays * self.round_ms

    def at(self, elapsed_ms: float) -> tuple[int, float | None]:
        """The frame's index, and the time until the next one. None means that the picture stays."""
        last = len(self._ends_ms) - 1
        if last == 0 or elapsed_ms >= self.total_ms - (self.round_ms - self._ends_ms[-2]):
            return last, None
        elapsed_ms %= self.round_ms
        index = bisect_right(self._ends_ms, elapsed_ms)
        return index, self._ends_ms[index] - elapsed_ms

    def next_marker(self, marker: str, elapsed_ms: float) -> float:
        """The first time at or after `elapsed_ms` that the marker's frame begins."""
        if (frame := self._markers.get(marker)) is None:
            return NEVER
        first = self._ends_ms[frame - 1] if frame else 0
        moment = first + max(0, ceil((elapsed_ms - first - _ROUNDING_MS) / self.round_ms)) * self.round_ms
        return moment if moment < self.total_ms else NEVER

    def next_round_end(self, elapsed_ms: float) -> float:
        return min(self.total_ms, max(1, ceil((elapsed_ms - _ROUNDING_MS) / self.round_ms)) * self.round_ms)
