"""How a PetHatch pack wants to react: its events table, its rules and its `runtime.json`."""

import operator
from collections.abc import Callable, Mapping
from enum import StrEnum
from typing import Annotated, Literal

from msgspec import Meta, Struct, field


class Tone(StrEnum):
    NEUTRAL = "neutral"
    WORKING = "working"
    ATTENTION = "attention"
    DONE = "done"
    WARNING = "warning"
    CRITICAL = "critical"
    CARE = "care"
    SYSTEM = "system"


class Mode(StrEnum):
    """How hard a rule insists, weakest first."""

    SOFT = "soft"
    MEDIUM = "medium"
    HARD = "hard"


class Metric(StrEnum):
    SESSION_MINUTES = "codingSessionMinutes"
    QUOTA_REMAINING = "quotaRemainingFraction"


_COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    ">=": operator.ge,
    "<=": operator.le,
    ">": operator.gt,
    "<": operator.lt,
    "==": operator.eq,
}


class Threshold(Struct, frozen=True):
    metric: Metric
    operator: Literal[">=", "<=", ">", "<", "=="]
    value: Annotated[float, Meta(ge=-1e9, le=1e9)]

    def holds(self, metrics: Mapping[Metric, float]) -> bool:
        if (current := metrics.get(self.metric)) is None:
            return False
        if self.operator == "==" and self.metric is Metric.SESSION_MINUTES:
            # A running clock is never exactly on the minute.
            return self.value <= current < self.value + 1
        return _COMPARISONS[self.operator](current, self.value)


class Reaction(Struct, frozen=True):
    """A row of the events table."""

    animation: str | None = None
    tone: Tone | None = None


class Rule(Struct, frozen=True):
    """A behaviour rule, or a node of `runtime.json`: the two have the same fields."""

    event: str
    trigger: Threshold | None = None
    animation: str | None = None
    tone: Tone | None = None
    mode: Mode | None = None
    message: str = ""
    default: bool = False


_Seconds = Annotated[float, Meta(gt=0, le=7 * 86400)]


class Program(Struct, frozen=True, rename="camel"):
    """A `runtime.json`."""

    activity_source: Literal["keyboardMouse", "runtimeEvent"] = "keyboardMouse"
    idle_pause_seconds: _Seconds = 300
    idle_reset_seconds: _Seconds = 900
    rest_break_seconds: _Seconds = 600
    nodes: tuple[Rule, ...] = ()


class Behavior(Struct, frozen=True):
    events: dict[str, Reaction] = field(default_factory=dict)
    rules: tuple[Rule, ...] = ()
    program: Program = Program()
