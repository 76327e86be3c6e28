"""What the scheduler tells the host (PPAS §16.3)."""

from typing import Literal

from msgspec import Struct

Result = Literal["completed", "preempted", "timeout"]


class ActionStarted(Struct, frozen=True, tag="action.started"):
    action: str


class ActionEnded(Struct, frozen=True, tag="action.ended"):
    action: str
    result: Result


class PlayClip(Struct, frozen=True, tag="pet.playClip"):
    """The host plays the clip on its own clock until the next of these."""

    clip: str
    loop: bool
    slowdown: float = 1.0
    still: int | None = None
    """Show this one frame instead."""


Cue = ActionStarted | ActionEnded | PlayClip
