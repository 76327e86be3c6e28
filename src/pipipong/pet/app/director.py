"""Turns poses, news and gestures into directions for the scheduler. No I/O, so `simulate` uses it too."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING

from pipipong.pet.activity.events import State
from pipipong.pet.activity.view import Announcement, Pose
from pipipong.pet.model.conditions import Fields, Scalar
from pipipong.pet.model.pet import LEADING_MODES, Core, Pet, Priority
from pipipong.pet.renderer.protocol import Direction, Drag, Matched, Play, SetContext, SetState, Withdraw
from pipipong.pet.runtime.scheduler import Facing
from pipipong.pet.surface.interface import Gesture

if TYPE_CHECKING:
    from pipipong.pet.model.triggers import Trigger

OWED_SECONDS = 10
"""News that a loading or dying renderer never played is played by the next one, if it is this fresh."""

_REACTIONS = {
    Gesture.CLICKED: Play(Core.CLICKED.value, Priority.USER, "interrupt"),
    Gesture.DOUBLE_CLICKED: Play(Core.DOUBLE_CLICKED.value, Priority.USER, "interrupt"),
    Gesture.LONG_PRESSED: Play(Core.LONG_PRESSED.value, Priority.USER, "interrupt"),
    Gesture.HOVER_STARTED: Play(Core.HOVER.value, Priority.AMBIENT, "skip"),
}
_FACINGS: dict[Gesture, Facing | None] = {
    Gesture.DRAGGED_LEFT: "left",
    Gesture.DRAGGED_RIGHT: "right",
    Gesture.DROPPED: None,
}
_WAKE = Play(Core.WAKE.value, Priority.AMBIENT, "skip")


class Director:
    def __init__(self, send: Callable[[Direction], None]) -> None:
        self._send = send
        self._pet: Pet | None = None
        """None while no scheduler is listening."""
        self._sent_state: SetState | None = None
        self._context: dict[str, Scalar] = {}
        self._facing: Facing | None = None
        self._owed: deque[tuple[float, Announcement | str]] = deque(maxlen=3)
        self._owed_matches: deque[tuple[float, Matched]] = deque(maxlen=8)
        self._last_facing: Facing = "right"
        self.pose = Pose(State.IDLE)
        self.user_asked = False
        """The last thing to be played was a click's answer, or was named by the user."""

    @property
    def context(self) -> Fields:
        """For the conditions of triggers. A transform lasts only for its action, so the scale is that of rest."""
        return {"context.pet.facing": self._last_facing, "context.pet.scale": 1.0, **self._context}

    def begin(self, pet: Pet, now: float, *, wakes: bool) -> None:
        """A scheduler has started, and knows nothing yet."""
        self._pet, self._sent_state = pet, None
        self._send(SetContext(self._context))
        self._send_state()
        if wakes:
            self._send(_WAKE)
        owed = [wish for asked_at, wish in self._owed if now - asked_at < OWED_SECONDS]
        self._owed.clear()
        for wish in owed:
            self._grant(wish)
        while self._owed_matches:
            asked_at, matched = self._owed_matches.popleft()
            if now - asked_at < OWED_SECONDS:
                self._send(matched)
        if self._facing:
            self._send(Drag(self._facing))

    def end(self) -> None:
        self._pet = None

    def forget_matches(self) -> None:
        """Another pet is next."""
        self._owed_matches.clear()

    def withdraw(self, triggers: frozenset[str]) -> None:
        for owed in [owed for owed in self._owed_matches if owed[1].trigger_id in triggers]:
            self._owed_matches.remove(owed)
        if triggers and self._pet:
            self._send(Withdraw(triggers))

    @contextmanager
    def matching(self, triggers: "list[Trigger]", now: float) -> Iterator[None]:
        """The block asks for the core action that their event causes. Some go before it, and the others after."""
        reactions = self._pet.reactions if self._pet else {}
        leading = [each for each in triggers if each.id in reactions and reactions[each.id].mode in LEADING_MODES]
        self.match(leading, now)
        yield
        self.match([each for each in triggers if each not in leading], now)

    def match(self, triggers: "list[Trigger]", now: float) -> None:
        for trigger in triggers:
            matched = Matched(trigger.id, trigger.when.provider)
            if self._pet:
                self._send(matched)
            else:
                self._owed_matches.append((now, matched))

    def note_started(self, action: str) -> None:
        for owed in [owed for owed in self._owed if self._direction(owed[1]).action == action]:
            self._owed.remove(owed)

    def set_context(self, fields: Mapping[str, Scalar]) -> None:
        changes = {name: value for name, value in fields.items() if self._context.get(name) != value}
        self._context |= changes
        if changes and self._pet:
            self._send(SetContext(changes))

    def show(self, pose: Pose, news: Announcement | None, now: float) -> None:
        # News goes first where it can, or the new state would start for no time at all before it.
        news_first = self.pose.priority <= Priority.TASK
        if news and news_first:
            self.play(news, now)
        wakes = self.pose.state is State.ASLEEP and pose.state is not State.ASLEEP
        self.pose = pose
        self._send_state()
        if wakes and self._pet:
            self._send(_WAKE)
        if news and not news_first:
            self.play(news, now)

    def play(self, wish: Announcement | str, now: float) -> None:
        """News, or an action by its name."""
        self._owed.append((now, wish))
        self.user_asked = isinstance(wish, str)
        if self._pet:
            self._grant(wish)

    def react(self, gesture: Gesture) -> None:
        if gesture is Gesture.HOVER_ENDED:
            return
        self.user_asked = gesture is not Gesture.HOVER_STARTED
        if gesture in _FACINGS:
            self._facing = _FACINGS[gesture]
            self._last_facing = self._facing or self._last_facing
        if self._pet:
            self._send(_REACTIONS.get(gesture) or Drag(self._facing))

    def _grant(self, wish: Announcement | str) -> None:
        direction = self._direction(wish)
        # News that the pet would show by idling only hides its state.
        if isinstance(wish, str) or direction.action != Core.IDLE:
            self._send(direction)

    def _direction(self, wish: Announcement | str) -> Play:
        assert self._pet
        if isinstance(wish, Announcement):
            return Play(wish.pose.action(self._pet), Priority.TASK, "announce" if wish.supersedes else "follow")
        action = self._pet.actions.get(wish)
        if action and action.priority is not None:
            return Play(wish, action.priority, "queue")
        return Play(wish, Priority.CUSTOM, "interrupt")

    def _send_state(self) -> None:
        if self._pet and (state := SetState(self.pose.action(self._pet), self.pose.priority)) != self._sent_state:
            self._sent_state = state
            self._send(state)
