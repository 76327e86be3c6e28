"""What may be asked of the scheduler, and what becomes of a request while something else plays (PPAS §15.3)."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal, NamedTuple

from pipipong.pet.model.pet import Core, Mode, Priority

WhenBusy = Literal["skip", "announce", "follow", "queue", "interrupt", "wait", "next", "ambient"]
"""Hover is skipped. News is announced over the same session's, and follows another's. A package's actions queue.
The last three are for triggers."""

WHEN_BUSY_OF: dict[Mode, WhenBusy] = {
    "enqueue": "wait",
    "replaceAmbient": "ambient",
    "afterCore": "next",
    "beforeCore": "wait",
    "randomAlternative": "wait",
    "parallelVisual": "skip",
}


class Kind(Enum):
    STATE = auto()
    ACTION = auto()
    DRAG = auto()


class Move(Enum):
    START = auto()
    WAIT = auto()
    DROP = auto()


_START, _WAIT, _DROP = Move
# What becomes of a request whose priority is (lower, the same, higher) than that of the thing that is playing.
_MOVES: dict[tuple[Kind, WhenBusy], tuple[Move, Move, Move]] = {
    (Kind.STATE, "skip"): (_DROP, _START, _START),
    (Kind.STATE, "announce"): (_DROP, _START, _START),
    (Kind.STATE, "follow"): (_DROP, _START, _START),
    (Kind.STATE, "queue"): (_WAIT, _START, _START),
    (Kind.STATE, "interrupt"): (_START, _START, _START),
    (Kind.STATE, "wait"): (_WAIT, _START, _START),
    (Kind.STATE, "next"): (_WAIT, _START, _START),
    (Kind.STATE, "ambient"): (_DROP, _START, _START),
    (Kind.ACTION, "skip"): (_DROP, _DROP, _DROP),
    (Kind.ACTION, "announce"): (_WAIT, _START, _START),
    (Kind.ACTION, "follow"): (_WAIT, _WAIT, _START),
    (Kind.ACTION, "queue"): (_WAIT, _WAIT, _START),
    (Kind.ACTION, "interrupt"): (_START, _START, _START),
    (Kind.ACTION, "wait"): (_WAIT, _WAIT, _WAIT),
    (Kind.ACTION, "next"): (_WAIT, _WAIT, _WAIT),
    (Kind.ACTION, "ambient"): (_DROP, _START, _START),
    (Kind.DRAG, "skip"): (_DROP, _DROP, _DROP),
    (Kind.DRAG, "announce"): (_WAIT, _WAIT, _WAIT),
    (Kind.DRAG, "follow"): (_WAIT, _WAIT, _WAIT),
    (Kind.DRAG, "queue"): (_WAIT, _WAIT, _WAIT),
    (Kind.DRAG, "interrupt"): (_WAIT, _WAIT, _WAIT),
    (Kind.DRAG, "wait"): (_WAIT, _WAIT, _WAIT),
    (Kind.DRAG, "next"): (_WAIT, _WAIT, _WAIT),
    (Kind.DRAG, "ambient"): (_DROP, _DROP, _DROP),
}


class Cause(NamedTuple):
    """All that is known here of a matched trigger."""

    trigger_id: str
    category: str

    @property
    def context(self) -> dict[str, str]:
        return {"context.triggerId": self.trigger_id, "context.triggerCategory": self.category}


@dataclass(frozen=True)
class Request:
    kind: Kind
    action: str
    priority: int
    when_busy: WhenBusy = "skip"
    asked_ms: float = 0
    fallbacks: int = 0
    cause: Cause | None = None
    stands_for: int = 0
    """The priority of the core action that this precedes or replaces. No state of that priority cuts it short."""
    is_held: bool = False
    """A core action whose prelude is playing. Newer news of its session replaces it, as if it had begun."""

    @property
    def is_protected(self) -> bool:
        return self.priority >= Priority.NEEDS_YOU or self.action == Core.ERROR

    @property
    def is_news(self) -> bool:
        return self.when_busy in ("announce", "follow")

    @property
    def can_wait(self) -> bool:
        return self.when_busy not in ("skip", "ambient")

    def move_against(self, playing: "Request") -> Move:
        if self.when_busy == "ambient" and max(playing.priority, playing.stands_for) >= Priority.DEFAULT:
            return _DROP
        rank = (self.priority >= playing.priority) + (self.priority > playing.priority)
        return _MOVES[playing.kind, self.when_busy][rank]
