"""Tells clicks, long presses and drags apart. No I/O: pointer positions and time go in, gestures come out."""

from enum import Enum, auto
from math import atan2, hypot, tau

from pipipong.pet.model.pet import GAZE_DIRECTIONS
from pipipong.pet.surface.interface import Gesture

LONG_PRESS_SECONDS = 0.6
HOVER_PAUSE_SECONDS = 4.0
"""A jumping pet leaves the pointer and lands on it again, which must not make it jump again."""
TURN_DISTANCE = 6
"""How far the pointer must come back before the dragged pet turns round."""


class _Phase(Enum):
    UP = auto()
    PRESSED = auto()
    HELD = auto()
    DRAGGING = auto()


class _Input(Enum):
    PRESS = auto()
    MOVE_FAR = auto()
    TIME_PASSES = auto()
    RELEASE = auto()
    CANCEL = auto()


_TRANSITIONS: dict[tuple[_Phase, _Input], tuple[_Phase, Gesture | None]] = {
    (_Phase.UP, _Input.PRESS): (_Phase.PRESSED, None),
    (_Phase.PRESSED, _Input.PRESS): (_Phase.PRESSED, None),
    (_Phase.PRESSED, _Input.RELEASE): (_Phase.UP, Gesture.CLICKED),
    (_Phase.PRESSED, _Input.CANCEL): (_Phase.UP, None),
    (_Phase.PRESSED, _Input.TIME_PASSES): (_Phase.HELD, Gesture.LONG_PRESSED),
    (_Phase.PRESSED, _Input.MOVE_FAR): (_Phase.DRAGGING, None),
    (_Phase.HELD, _Input.PRESS): (_Phase.PRESSED, None),
    (_Phase.HELD, _Input.RELEASE): (_Phase.UP, None),
    (_Phase.HELD, _Input.CANCEL): (_Phase.UP, None),
    (_Phase.HELD, _Input.MOVE_FAR): (_Phase.DRAGGING, None),
    (_Phase.DRAGGING, _Input.PRESS): (_Phase.PRESSED, Gesture.DROPPED),  # Its release was lost.
    (_Phase.DRAGGING, _Input.RELEASE): (_Phase.UP, Gesture.DROPPED),
    (_Phase.DRAGGING, _Input.CANCEL): (_Phase.UP, Gesture.DROPPED),
}


class GestureReader:
    def __init__(self, drag_distance: float, double_click_seconds: float) -> None:
        self._drag_distance = drag_distance
        self._double_click_seconds = double_click_seconds
        self._phase = _Phase.UP
        self._pressed = (0.0, 0.0)
        self._pressed_at = 0.0
        self._clicked_at = self._touched_at = float("-inf")
        self._heading: Gesture | None = None
        self._furthest_x = 0.0
        self._hovering = False

    @property
    def button_down(self) -> bool:
        return self._phase is not _Phase.UP

    @property
    def dragging(self) -> bool:
        return self._phase is _Phase.DRAGGING

    def seconds_untouched(self, now: float) -> float:
        return now - self._touched_at

    def hover(self, now: float) -> Gesture | None:
        fresh = now - self._touched_at >= HOVER_PAUSE_SECONDS and not self.button_down
        self._touched_at = now
        self._hovering |= fresh
        return Gesture.HOVER_STARTED if fresh else None

    def leave(self) -> Gesture | None:
        ends, self._hovering = self._hovering and not self.button_down, self._hovering and self.button_down
        return Gesture.HOVER_ENDED if ends else None

    def press(self, x: float, y: float, now: float) -> Gesture | None:
        self._pressed, self._pressed_at, self._furthest_x, self._heading = (x, y), now, x, None
        return self._step(_Input.PRESS)

    def move(self, x: float, y: float) -> Gesture | None:
        if hypot(x - self._pressed[0], y - self._pressed[1]) >= self._drag_distance:
            self._step(_Input.MOVE_FAR)
        if not self.dragging:
            return None
        heading = Gesture.DRAGGED_LEFT if x < self._furthest_x else Gesture.DRAGGED_RIGHT
        turns = self._heading is None or (heading is not self._heading and abs(x - self._furthest_x) >= TURN_DISTANCE)
        if turns or heading is self._heading:
            self._heading, self._furthest_x = heading, x
        return heading if turns else None

    def wait(self, now: float) -> Gesture | None:
        return self._step(_Input.TIME_PASSES) if now - self._pressed_at >= LONG_PRESS_SECONDS else None

    def release(self, now: float) -> Gesture | None:
        self._touched_at = now
        gesture = self._step(_Input.RELEASE)
        if gesture is not Gesture.CLICKED:
            return gesture
        # The first click is answered at once, not after waiting for a second one.
        double = self._pressed_at - self._clicked_at <= self._double_click_seconds
        self._clicked_at = float("-inf") if double else now
        return Gesture.DOUBLE_CLICKED if double else gesture

    def cancel(self, now: float) -> Gesture | None:
        """The button is up, but no release came."""
        self._touched_at = now
        return self._step(_Input.CANCEL)

    def _step(self, happened: _Input) -> Gesture | None:
        self._phase, gesture = _TRANSITIONS.get((self._phase, happened), (self._phase, None))
        return gesture


def gaze_direction(dx: float, dy: float, dead_zone: float) -> int | None:
    """Clockwise from straight up, for a pointer this far from the eyes. None when it is too close to look at."""
    if hypot(dx, dy) < dead_zone:
        return None
    return round(atan2(dx, -dy) / tau * GAZE_DIRECTIONS) % GAZE_DIRECTIONS
