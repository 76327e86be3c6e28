"""One main action at a time, by the priorities of PPAS §15.

A *state* repeats and returns after whatever interrupted it. An *action* plays once, and is cancelled for good.
A *drag* repeats too, and beats both.
"""

from collections import deque
from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal

from pipipong.pet.model.pet import MAX_ACTION_MS, Core, Pet, Priority
from pipipong.pet.runtime.cues import ActionEnded, ActionStarted, Cue, PlayClip, Result
from pipipong.pet.runtime.timing import Timeline

QUEUE_LENGTH = 8
QUEUE_PATIENCE_MS = 60_000

Facing = Literal["left", "right"]
WhenBusy = Literal["skip", "queue", "interrupt"]


class _Kind(Enum):
    STATE = auto()
    ACTION = auto()
    DRAG = auto()


class _Move(Enum):
    START = auto()
    WAIT = auto()
    DROP = auto()


# What becomes of a request that does not outrank the thing that is playing. It never waits behind a state,
# which may last for hours.
_WHEN_OUTRANKED: dict[tuple[_Kind, WhenBusy], _Move] = {
    (_Kind.STATE, "skip"): _Move.DROP,
    (_Kind.STATE, "queue"): _Move.DROP,
    (_Kind.STATE, "interrupt"): _Move.START,
    (_Kind.ACTION, "skip"): _Move.DROP,
    (_Kind.ACTION, "queue"): _Move.WAIT,
    (_Kind.ACTION, "interrupt"): _Move.START,
    (_Kind.DRAG, "skip"): _Move.DROP,
    (_Kind.DRAG, "queue"): _Move.WAIT,
    (_Kind.DRAG, "interrupt"): _Move.WAIT,
}


@dataclass(frozen=True)
class _Request:
    kind: _Kind
    action: str
    priority: int
    asked_at_ms: float = 0


class Scheduler:
    """Each method takes the time in milliseconds. `take_cues` hands over what they produced."""

    def __init__(self, pet: Pet) -> None:
        self._pet = pet
        self._state = _Request(_Kind.STATE, Core.IDLE.value, Priority.IDLE)
        self._playing: _Request | None = None
        self._queue: deque[_Request] = deque(maxlen=QUEUE_LENGTH)
        self._facing: Facing = "right"
        self._gaze: int | None = None
        self._clip = ""
        self._ends_with: Result = "completed"
        self._cues: list[Cue] = []
        self.deadline_ms: float | None = None
        """When `advance` must be called next. None while nothing will change by itself."""

    def take_cues(self) -> list[Cue]:
        cues, self._cues = self._cues, []
        return cues

    def set_state(self, now_ms: float, action: str, priority: int) -> None:
        self.advance(now_ms)
        playing = self._playing
        self._state = _Request(_Kind.STATE, self._pet.resolve(action), priority)
        if playing and playing.kind is _Kind.STATE and playing.action == self._state.action:
            self._playing = self._state
        elif (
            not playing or playing.kind is _Kind.STATE or (playing.kind is _Kind.ACTION and priority > playing.priority)
        ):
            self._start(now_ms, self._state)

    def play(self, now_ms: float, action: str, priority: int, when_busy: WhenBusy) -> None:
        self.advance(now_ms)
        request = _Request(_Kind.ACTION, self._pet.resolve(action), priority, now_ms)
        if request.action == Core.IDLE != action:
            # Idle standing in for a reaction that the pet lacks would only hide the state.
            return
        playing = self._playing or self._state
        outranks = playing.kind is not _Kind.DRAG and priority >= playing.priority
        move = _Move.START if outranks else _WHEN_OUTRANKED[playing.kind, when_busy]
        if move is _Move.START:
            self._start(now_ms, request)
        elif move is _Move.WAIT and all(waiting.action != request.action for waiting in self._queue):
            self._queue.append(request)

    def drag(self, now_ms: float, facing: Facing | None) -> None:
        """Begins or turns a drag; None ends it."""
        self.advance(now_ms)
        dragging = self._playing is not None and self._playing.kind is _Kind.DRAG
        if facing is not None:
            turned, self._facing = facing != self._facing, facing
            if not dragging:
                self._start(now_ms, _Request(_Kind.DRAG, self._pet.resolve(Core.DRAGGING), Priority.USER))
            elif turned:
                self._show_action(now_ms)
        elif dragging:
            if Core.DROPPED in self._pet.actions:
                self._start(now_ms, _Request(_Kind.ACTION, Core.DROPPED.value, Priority.USER), "completed")
            else:
                self._start(now_ms, self._next(now_ms), "completed")

    def look(self, now_ms: float, direction: int | None) -> None:
        """Turns the idle pet's head; None returns it to its loop."""
        self.advance(now_ms)
        turned, self._gaze = direction != self._gaze, direction
        if turned and self._can_look():
            self._show_action(now_ms)

    def advance(self, now_ms: float) -> None:
        if self._playing is None or self.deadline_ms is None or now_ms < self.deadline_ms:
            return
        if self._playing.kind is _Kind.ACTION:
            self._start(now_ms, self._next(now_ms), self._ends_with)
        else:
            self._show_clip(now_ms, self._pet.clips[self._clip].then or self._clip, 1.0)

    def _next(self, now_ms: float) -> _Request:
        while self._queue:
            request = self._queue.popleft()
            if now_ms - request.asked_at_ms < QUEUE_PATIENCE_MS and request.priority >= self._state.priority:
                return request
        return self._state

    def _start(self, now_ms: float, request: _Request, previous_result: Result = "preempted") -> None:
        if self._playing:
            self._cues.append(ActionEnded(self._playing.action, previous_result))
        self._playing = request
        self._cues.append(ActionStarted(request.action))
        self._show_action(now_ms)

    def _can_look(self) -> bool:
        return self._pet.gaze is not None and self._playing == self._state and self._state.action == Core.IDLE

    def _show_action(self, now_ms: float) -> None:
        assert self._playing
        action = self._pet.actions[self._playing.action]
        if self._pet.gaze and self._gaze is not None and self._can_look():
            self.deadline_ms = None
            self._cues.append(PlayClip(self._pet.gaze.clip, loop=False, still=self._gaze))
            return
        facing_left = self._playing.kind is _Kind.DRAG and self._facing == "left"
        self._show_clip(now_ms, (action.clip_facing_left if facing_left else None) or action.clip, action.slowdown)

    def _show_clip(self, now_ms: float, name: str, slowdown: float) -> None:
        assert self._playing
        self._clip, clip = name, self._pet.clips[name]
        once = self._playing.kind is _Kind.ACTION
        loop = not once and clip.then in (None, name)
        duration_ms = Timeline(clip, loop, slowdown).duration_ms
        self._ends_with = "timeout" if duration_ms > MAX_ACTION_MS else "completed"
        self.deadline_ms = None if loop else now_ms + min(duration_ms, MAX_ACTION_MS)
        self._cues.append(PlayClip(name, loop, slowdown))
