"""PetHatch's optional sections: `events`, `behavior.rules` and `runtime.json`. What is broken in them is a warning."""

import re
from collections.abc import Callable
from itertools import islice
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from pipipong.base.i18n import tr
from pipipong.base.text import closest, plain
from pipipong.pet.formats.atlas.animations import warn_of_unknown_animation
from pipipong.pet.formats.atlas.document import Node
from pipipong.pet.model.behavior import Metric, Mode, Program, Reaction, Rule, Tone

MAX_ENTRIES = 256
FindClip = Callable[[str], str | None]
_T = TypeVar("_T")
_Animated = TypeVar("_Animated", Reaction, Rule)
_CHOICES = {
    "tone": tuple(Tone),
    "mode": tuple(Mode),
    "metric": tuple(Metric),
    "operator": (">=", "<=", ">", "<", "=="),
    "activitySource": ("keyboardMouse", "runtimeEvent"),
}
PETHATCH_EVENTS = (
    *(f"agent.{name}" for name in ("idle", "thinking", "running", "waiting", "review", "done", "failed", "message")),
    *(f"quota.{name}" for name in ("healthy", "active", "pressure", "limit")),
    *(f"session.{name}" for name in ("long", "rest_suggested", "soft_strike")),
)
_RULE_KEYS = (*Rule.__struct_fields__, "id", "label")
_PROGRAM_KEYS = Program.__struct_encode_fields__


def read_events(table: Node, find_clip: FindClip) -> dict[str, Reaction]:
    events = {}
    for name, entry in _entries(table, dict):
        value = {"animation": entry.value} if isinstance(entry.value, str) else entry.value
        if reaction := _convert(entry, value, Reaction):
            events[name] = _with_known_animation(entry, reaction, find_clip)
    return events


def read_rules(table: Node, find_clip: FindClip) -> tuple[Rule, ...]:
    rules = []
    for _, entry in _entries(table, list):
        if (rule := _convert(entry, entry.value, Rule)) is None:
            continue
        for key, field in entry.children():
            if key not in _RULE_KEYS and (meant := closest(key.lower(), _RULE_KEYS)):
                field.warn(tr("This field is unknown, and is ignored."), tr("Did you mean “{name}”?", name=meant))
        if rule.event not in PETHATCH_EVENTS and (meant := closest(rule.event[:80], PETHATCH_EVENTS, likeness=0.88)):
            message = tr("“{name}” is not a PetHatch event, so it shows as a message.", name=plain(rule.event, 80))
            entry.get("event").warn(message, tr("Did you mean “{name}”?", name=meant))
        if rule.trigger is None and not rule.default:
            entry.warn(tr("Without a trigger this never applies."), tr("Give it a “trigger”, or remove it."))
            continue
        rule = replace(rule, event=plain(rule.event, 80), message=plain(rule.message))
        rules.append(_with_known_animation(entry, rule, find_clip))
    return tuple(rules)


def read_program(document: Node, find_clip: FindClip) -> Program:
    """Each field stands or falls by itself, so one slip does not cost the rest reminder."""
    fields = {}
    for key, entry in document.children():
        if key not in _PROGRAM_KEYS:
            if meant := closest(key, _PROGRAM_KEYS):
                entry.warn(tr("This field is unknown, and is ignored."), tr("Did you mean “{name}”?", name=meant))
        elif key != "nodes" and _convert(document, {key: entry.value}, Program) is not None:
            fields[key] = entry.value
    return replace(msgspec.convert(fields, Program), nodes=read_rules(document.get("nodes"), find_clip))


def _entries(table: Node, kind: type) -> list[tuple[str, Node]]:
    if table and not isinstance(table.value, kind):
        shape = tr("Write it as a list, in square brackets.") if kind is list else tr("Write it as a JSON object.")
        table.warn(tr("This section has the wrong shape, and is ignored."), shape)
        return []
    if table and len(table.value) > MAX_ENTRIES:
        table.warn(tr("Only the first {limit} entries are used.", limit=MAX_ENTRIES), tr("Make it smaller."))
    return list(islice(table.children(), MAX_ENTRIES))


def _convert(place: Node, value: Any, kind: type[_T]) -> _T | None:
    try:
        return msgspec.convert(value, kind)
    except (msgspec.ValidationError, UnicodeError) as error:
        detail, _, inner_path = str(error).partition(" - at `$")
        keys = re.findall(r"\w+", inner_path)
        for key in keys:
            place = place.get(key)
        choices = _CHOICES.get(keys[-1]) if keys else None
        remedy = (
            tr("Use one of: {choices}.", choices=", ".join(choices)) if choices else tr("Remove it, or correct it.")
        )
        place.forgive(place.refusal(tr("This is not valid ({detail}).", detail=plain(detail, 200)), remedy))
        return None


def _with_known_animation(place: Node, entry: _Animated, find_clip: FindClip) -> _Animated:
    if entry.animation is None:
        return entry
    if (clip := find_clip(entry.animation)) is None:
        warn_of_unknown_animation(place.get("animation"), plain(entry.animation, 80))
    return replace(entry, animation=clip)
