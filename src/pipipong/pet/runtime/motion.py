"""Where moves, transforms and effects have got to at a given time. The window and the previews both draw from this."""

from collections.abc import Callable
from typing import NamedTuple

from pipipong.pet.model.graph import Easing
from pipipong.pet.runtime import cues

MAX_EFFECTS = 4
MAX_SPEED = 4.0
"""Pixels a millisecond. A faster move takes longer, so that the pet can be followed with the eye."""

_EASINGS: dict[Easing, Callable[[float], float]] = {
    "linear": lambda t: t,
    "ease-in": lambda t: t * t,
    "ease-out": lambda t: t * (2 - t),
    "ease-in-out": lambda t: t * t * (3 - 2 * t),
}
Pair = tuple[float, float]


class Tween(NamedTuple):
    start: Pair
    end: Pair
    began_ms: float = 0
    duration_ms: float = 0
    easing: Easing = "linear"

    def is_over(self, now_ms: float) -> bool:
        return now_ms >= self.began_ms + self.duration_ms

    def at(self, now_ms: float) -> Pair:
        if self.is_over(now_ms):
            return self.end
        share = _EASINGS[self.easing](max(0.0, now_ms - self.began_ms) / self.duration_ms)
        (x, y), (to_x, to_y) = self.start, self.end
        return x + (to_x - x) * share, y + (to_y - y) * share


class Stance(NamedTuple):
    scale: float = 1.0
    degrees: float = 0.0
    flipped: bool = False


class Effect(NamedTuple):
    cue: cues.SpawnEffect
    elapsed_ms: float


_UPRIGHT = Tween((1.0, 0.0), (1.0, 0.0))


class Motion:
    def __init__(self) -> None:
        self.path: Tween | None = None
        """Of the anchor. Whoever has drawn its end clears it."""
        self._stance, self._flipped = _UPRIGHT, False
        self._effects: list[tuple[cues.SpawnEffect, float]] = []

    def move(self, cue: cues.Move, start: Pair, end: Pair, now_ms: float) -> None:
        distance = abs(complex(*end) - complex(*start))
        self.path = Tween(start, end, now_ms, max(cue.duration_ms, distance / MAX_SPEED), cue.easing)

    def apply(self, cue: cues.Cue, now_ms: float) -> None:
        """Any cue but a move, which needs a screen to mean anything."""
        match cue:
            case cues.Transform():
                end = cue.scale, cue.rotation_deg
                self._stance = Tween(self._stance.at(now_ms), end, now_ms, cue.duration_ms, cue.easing)
                self._flipped = cue.flip_x
            case cues.Halt(what="move"):
                self.path = None
            case cues.Halt():
                self._stance = Tween(self._stance.at(now_ms), self._stance.at(now_ms))
            case cues.SpawnEffect():
                self._effects = [*self._effects, (cue, now_ms)][-MAX_EFFECTS:]
            case cues.ActionEnded(parallel=False):
                # The renderer says so too, but the host does not depend on that.
                self._stance, self._flipped = _UPRIGHT, False
                if cue.result != "completed":
                    self.path, self._effects = None, [each for each in self._effects if each[0].parallel]

    def stance(self, now_ms: float) -> Stance:
        return Stance(*self._stance.at(now_ms), self._flipped)

    def effects(self, now_ms: float) -> list[Effect]:
        self._effects = [(cue, began) for cue, began in self._effects if now_ms < began + cue.duration_ms]
        return [Effect(cue, now_ms - began) for cue, began in self._effects]

    def is_changing(self, now_ms: float) -> bool:
        return self.path is not None or not self._stance.is_over(now_ms) or bool(self.effects(now_ms))
