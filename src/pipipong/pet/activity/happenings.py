"""What the user and the sources do, as the events of PPAS §11.1."""

from pipipong.pet.activity.events import MEANINGS, Event, Family, Rank, State
from pipipong.pet.model.conditions import Fields
from pipipong.pet.model.notices import Notice

INTERACTION, TASK, VOICE = "pet.interaction", "pipipong.task", "pipipong.voice"
CLICK_SERIES_SECONDS = 0.6
_TASK_EVENTS = {
    State.THINKING: "thinkingStarted",
    State.RUNNING: "executionStarted",
    State.DONE: "completed",
    State.REVIEW: "completed",
    State.FAILED: "failed",
}
_UNDER_WAY = (State.THINKING, State.RUNNING, State.WAITING)
_INTERACTIONS = {
    "doubleClicked": ("clicked", "doubleClicked"),
    "draggedLeft": ("dragStarted",),
    "draggedRight": ("dragStarted",),
    "dropped": ("dragEnded", "dropped"),
}


def of_event(event: Event, was: State | None, context: Fields) -> tuple[str, list[Notice]]:
    """`was` is its session's state before it. An agent repeats its state, but a trigger is for a change."""
    provider, _, name = event.event.rpartition(".")
    meaning, names = MEANINGS.get(event.event), []
    if provider in (TASK, VOICE):
        names = [name]
    elif meaning and meaning.family is Family.SESSION and meaning.state in _TASK_EVENTS:
        is_busy = meaning.rank is Rank.BUSY
        names += ["started"] if is_busy and was not in _UNDER_WAY else []
        names += [_TASK_EVENTS[meaning.state]] if meaning.state is not was or not is_busy else []
        names += ["progressChanged"] if is_busy and event.progress is not None else []
    fields = {name.removeprefix("context."): value for name, value in context.items()}
    return VOICE if provider == VOICE else TASK, [Notice(name, fields) for name in names]


class Interactions:
    def __init__(self) -> None:
        self._clicks, self._clicked_at = 0, float("-inf")
        self._dragging = False

    def of_gesture(self, gesture: str, now: float) -> list[Notice]:
        names = _INTERACTIONS.get(gesture, (gesture,))
        is_a_turn = self._dragging and "dragStarted" in names
        self._dragging = "dragStarted" in names or (self._dragging and "dropped" not in names)
        return [] if is_a_turn else [self.notice(name, now) for name in names]

    def notice(self, name: str, now: float) -> Notice:
        if name == "clicked":
            self._clicks = self._clicks + 1 if now - self._clicked_at <= CLICK_SERIES_SECONDS else 1
            self._clicked_at = now
        elif name == "doubleClicked":
            self._clicks = max(self._clicks, 2)
        return Notice(name, {"click.count": self._clicks} if name in ("clicked", "doubleClicked") else {})
