"""Which frame of a clip is due, and for how much longer."""

from bisect import bisect_right
from itertools import accumulate

from pipipong.pet.model.pet import MIN_FRAME_MS, Clip


class Timeline:
    def __init__(self, clip: Clip, loop: bool, slowdown: float = 1.0) -> None:
        self._loop = loop and len(clip.frames) > 1
        self._ends_ms = list(accumulate(max(MIN_FRAME_MS, frame.duration_ms * slowdown) for frame in clip.frames))

    @property
    def duration_ms(self) -> float:
        return self._ends_ms[-1]

    def at(self, elapsed_ms: float) -> tuple[int, float | None]:
        """The frame's index, and the time until the next one. None means that the picture stays."""
        if self._loop:
            elapsed_ms %= self.duration_ms
        index = bisect_right(self._ends_ms, elapsed_ms)
        last = len(self._ends_ms) - 1
        if index >= last and not self._loop:
            return last, None
        return index, self._ends_ms[index] - elapsed_ms
