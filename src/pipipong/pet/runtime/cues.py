"""What the scheduler tells the host (PPAS §16.3). The ranges here are checked as each cue is decoded."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from pipipong.pet.model.graph import MAX_DEGREES, MAX_OFFSET, MAX_SCALE, MIN_SCALE, Easing, Fraction, OnScreen, Relative
from pipipong.pet.model.pet import MAX_ACTION_MS

Result = Literal["completed", "preempted", "timeout", "failed"]
Skip = Literal["busy", "queueFull", "expired", "noCore", "withdrawn"]
_Duration = Annotated[float, Meta(ge=0, le=MAX_ACTION_MS)]
_Offset = Annotated[float, Meta(ge=-2 * MAX_OFFSET, le=2 * MAX_OFFSET)]


class _Cue(Struct, frozen=True, rename="camel"):
    pass


class ActionStarted(_Cue, frozen=True, tag="action.started", omit_defaults=True):
    action: str
    trigger_id: str | None = None
    parallel: bool = False
    """It runs beside the main action, and has only effects."""


class ActionEnded(_Cue, frozen=True, tag="action.ended", omit_defaults=True):
    action: str
    result: Result
    parallel: bool = False


class TriggerSkipped(_Cue, frozen=True, tag="trigger.skipped"):
    trigger_id: str
    reason: Skip


class PlayClip(_Cue, frozen=True, tag="pet.playClip", omit_defaults=True):
    """The host plays the clip on its own clock until the next of these."""

    clip: str
    plays: Annotated[int, Meta(ge=1)] | None
    """None is for ever."""
    slowdown: Annotated[float, Meta(ge=0.25, le=10)] = 1.0
    still: Annotated[int, Meta(ge=0)] | None = None
    """Show this one frame instead."""


class Move(_Cue, frozen=True, tag="pet.move"):
    target: OnScreen | Relative
    duration_ms: _Duration
    easing: Easing


class Transform(_Cue, frozen=True, tag="pet.transform"):
    """The whole pose to arrive at, not a change to the last one."""

    scale: Annotated[float, Meta(ge=MIN_SCALE, le=MAX_SCALE)] = 1.0
    rotation_deg: Annotated[float, Meta(ge=-MAX_DEGREES, le=MAX_DEGREES)] = 0.0
    flip_x: bool = False
    duration_ms: _Duration = 0
    easing: Easing = "linear"


class Halt(_Cue, frozen=True, tag="pet.halt"):
    """A move or a transform was cut short, and stays where it is."""

    what: Literal["move", "transform"]


class PlaySound(_Cue, frozen=True, tag="pet.playSound"):
    asset: str
    volume: Fraction


class SpawnEffect(_Cue, frozen=True, tag="pet.spawnEffect", omit_defaults=True):
    effect: str
    x: _Offset
    y: _Offset
    duration_ms: _Duration
    parallel: bool = False


class SafeIdle(_Cue, frozen=True, tag="pet.safeIdle"):
    """The end of every fallback chain: even idle has failed, so the built-in pet must take over."""


Cue = (
    ActionStarted
    | ActionEnded
    | TriggerSkipped
    | PlayClip
    | Move
    | Transform
    | Halt
    | PlaySound
    | SpawnEffect
    | SafeIdle
)
