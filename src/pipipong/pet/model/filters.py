"""Which files a `Filters` lets through, and whether one is wider than another."""

import unicodedata
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from typing import Any

from pipipong.pet.model.triggers import Capability, Filters, Trigger


def _endings(extensions: tuple[str, ...]) -> set[str]:
    return {extension.lower().lstrip(".") for extension in extensions}


# An empty list of extensions, like none, means every file.
_IS_WITHIN: dict[str, Callable[[Any, Any], bool]] = {
    "file_extensions": lambda wanted, allowed: not allowed or (bool(wanted) and _endings(wanted) <= _endings(allowed)),
    "restricted_glob": lambda wanted, allowed: allowed in (None, "*", wanted),
    "recursive": lambda wanted, allowed: bool(allowed) or not wanted,
    "settle_ms": lambda wanted, allowed: (wanted or 0) >= (allowed or 0),
}


def wider_fields(wanted: Filters, allowed: Filters, *, inherits: bool) -> list[str]:
    """A trigger `inherits` the filters that it leaves out. A capability that leaves one out has none."""
    return [
        name
        for name, is_within in _IS_WITHIN.items()
        if not (inherits and getattr(wanted, name) is None)
        and not is_within(getattr(wanted, name), getattr(allowed, name))
    ]


def own_filters(trigger: Trigger) -> tuple[Filters, ...]:
    return trigger.match, trigger.match.filters or Filters()


def patterns_within(capability: Capability, triggers: Iterable[Trigger]) -> list[str]:
    """The triggers' own globs. They narrow the scope, but each tells the pet something of a file's name."""
    patterns = (
        filters.restricted_glob
        for trigger in triggers
        if trigger.when.provider == capability.provider
        and capability.id in (trigger.capability_refs or [capability.id])
        for filters in own_filters(trigger)
    )
    known = (None, "*", (capability.filters or Filters()).restricted_glob)
    return list(dict.fromkeys(pattern for pattern in patterns if pattern and pattern not in known))


def lets_through(filters: Filters, file_name: str) -> bool:
    name = _folded(file_name)
    endings = tuple(f".{ending}" for ending in _endings(filters.file_extensions or ()))
    return name.endswith(endings or "") and fnmatchcase(name, _folded(filters.restricted_glob or "*"))


def _folded(text: str) -> str:
    # macOS spells accents in file names as two characters.
    return unicodedata.normalize("NFC", text).casefold()
