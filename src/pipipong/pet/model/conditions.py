"""Conditions of triggers and branches (PPAS §10.4)."""

import operator
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

MAX_DEPTH = 4
Scalar = str | float | bool
Operator = Literal["eq", "neq", "lt", "lte", "gt", "gte", "in", "notIn", "between", "changedTo"]
Fields = Mapping[str, Scalar]
FieldType = type | tuple[str, ...]
"""`float`, `bool`, `str`, or the words that the field may hold."""

CONTEXT_FIELDS: dict[str, FieldType] = {
    "context.platform": ("linux", "macos", "windows"),
    "context.triggerId": str,
    "context.triggerCategory": str,
    "context.pet.facing": ("left", "right"),
    "context.pet.scale": float,
    "context.pet.screenEdge": ("none", "left", "right", "top", "bottom"),
    "context.task.status": str,
    "context.task.progress": float,
    "context.randomBucket": float,
}

_TESTS: dict[str, Callable[[Any, Any], bool]] = {
    "eq": operator.eq,
    "changedTo": operator.eq,
    "neq": operator.ne,
    "lt": operator.lt,
    "lte": operator.le,
    "gt": operator.gt,
    "gte": operator.ge,
    "in": lambda current, values: current in values,
    "notIn": lambda current, values: current not in values,
    "between": lambda current, ends: ends[0] <= current <= ends[1],
}


class Condition(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Either a comparison (field, operator and value), or one of all, any and not."""

    subject: str | None = field(default=None, name="field")
    operator: Operator | None = None
    value: Annotated[Scalar | list[Scalar] | None, Meta(description="A list for in, notIn and between.")] = None
    all_of: "tuple[Condition, ...] | None" = field(default=None, name="all")
    any_of: "tuple[Condition, ...] | None" = field(default=None, name="any")
    negated: "Condition | None" = field(default=None, name="not")

    def holds(self, now: Fields, before: Fields) -> bool:
        """A comparison with a field that has no value is false. The validator has checked the types."""
        if self.all_of is not None:
            return all(part.holds(now, before) for part in self.all_of)
        if self.any_of is not None:
            return any(part.holds(now, before) for part in self.any_of)
        if self.negated is not None:
            return not self.negated.holds(now, before)
        if self.subject is None or self.operator is None:
            return True
        name = full_name(self.subject, now)
        if name not in now or (self.operator == "changedTo" and before.get(name) == now[name]):
            return False
        return _TESTS[self.operator](now[name], self.value)


def full_name(written: str, known: Mapping[str, object]) -> str:
    """`context.` may be left off."""
    return written if written in known else f"context.{written}"
