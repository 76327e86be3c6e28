"""Reads the meaning of a PetHatch host state file: `reason` first, then `animationState`."""

import re
from collections.abc import Collection

from pipipong.base.i18n import tr
from pipipong.base.jsontext import JsonError, JsonObject, is_number, parse_object
from pipipong.pet.activity.events import MEANINGS, MINUTE, PROVIDER_PREFIXES, Event, Rank

SOURCE = "state-file"
STALE_SECONDS = 10 * MINUTE


def read_state(data: bytes, pack_events: Collection[str]) -> Event:
    document = parse_object(data)
    if isinstance(document.get("runtimeSignal"), dict):
        document = document["runtimeSignal"]
    name = _by_reason(_text(document, "reason"), pack_events)
    by_state = f"agent.{_text(document, 'animationState', 'state').lower()}"
    # A reason such as `quota_active` only says that nothing is wrong. What is going on is in the state.
    if name is None or (name in MEANINGS and MEANINGS[name].rank is Rank.NOTHING and by_state in MEANINGS):
        name = by_state
    if name not in MEANINGS and name not in pack_events:
        raise JsonError(
            tr("Neither its “reason” nor its “animationState” is known."),
            tr("Use one of: {choices}.", choices="idle, running, review, waiting, failed, message, done"),
        )
    metrics = document["metrics"] if isinstance(document.get("metrics"), dict) else {}
    remaining = metrics.get("remainingFraction", metrics.get("quotaRemainingFraction"))
    if isinstance(remaining, str) and re.fullmatch(r"[01](\.[0-9]+)?", remaining):
        remaining = float(remaining)
    remaining = remaining if is_number(remaining) and 0 <= remaining <= 1 else None
    badge = _text(document, "badge")
    if not badge and remaining is not None and name.startswith("quota."):
        badge = f"{_text(metrics, 'window')} {remaining:.0%}".strip()
    return Event(name, SOURCE, SOURCE, _text(document, "summary", "message"), badge, remaining)


def _text(document: JsonObject, *keys: str) -> str:
    return next((document[key].strip() for key in keys if isinstance(document.get(key), str)), "")


def _by_reason(reason: str, pack_events: Collection[str]) -> str | None:
    """`quota_limit` is `quota.limit`, and `rest_suggested` is `session.rest_suggested`."""
    spelling = re.sub(r"[-. ]", "_", reason.lower())
    names = {
        name.lower().replace(".", "_"): name
        for name in (*pack_events, *MEANINGS)
        if not name.startswith(PROVIDER_PREFIXES)
    }
    return names.get(spelling) or names.get(f"session_{spelling}") or names.get(f"system_{spelling}")
