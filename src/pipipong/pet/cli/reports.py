"""A package's permissions, triggers and changes, as the commands print them."""

from collections.abc import Mapping
from datetime import datetime

from pipipong.base.i18n import tr
from pipipong.base.system import THIS_PLATFORM
from pipipong.base.text import plain
from pipipong.pet.formats.ppas.consent import permission_card, quoted, word
from pipipong.pet.formats.ppas.package import Package
from pipipong.pet.manager.details import Details
from pipipong.pet.manager.differences import Difference

_RECENT_SHOWN = 10


def pick_lines(picks: Mapping[str, str]) -> list[str]:
    return [tr("You chose for {name}: {value}", name=word(k), value=plain(v, 1000)) for k, v in picks.items()]


def card(package: Package, state: Details) -> str:
    notes = {
        each.entry.id: [tr("Now: {state}", state=each.standing_text), *pick_lines(each.picks)]
        for each in state.permissions
    }
    return permission_card(package, THIS_PLATFORM, notes.__getitem__)


def details(package: Package, state: Details) -> str:
    lines = [card(package, state)]
    if state.access.basic and not any(grant.allowed for grant in state.access.grants.values()):
        lines += ["", tr("It is in basic mode.")]
    lines += ["", tr("Triggers")] if state.triggers else []
    for row in state.triggers:
        lines += [f"• {quoted(row.name)}  [{word(row.id)}]", f"  {row.occasion} → {quoted(row.action_name)}"]
        lines += [f"  {row.limits}", "  " + tr("Now: {state}", state=row.reason or tr("on"))]
    lines += ["", tr("Recently")] if state.recent else []
    for each in state.recent[:_RECENT_SHOWN]:
        times = f" (×{each.times})" if each.times > 1 else ""
        lines += [
            f"  {datetime.fromtimestamp(each.at):%m-%d %H:%M:%S}  {word(each.trigger_id)}  {each.outcome_text}{times}"
        ]
    return "\n".join(lines)


def details_json(state: Details) -> dict[str, object]:
    grants = state.access.grants
    return {
        "basicMode": state.access.basic,
        "observing": state.access.observing,
        "grants": [
            {
                "capabilityId": each.entry.id,
                "group": each.entry.group,
                "state": each.standing,
                "packageVersion": grants[each.entry.id].version if each.entry.id in grants else None,
                "decidedAt": each.decided_at and round(each.decided_at * 1000),
                "vaguePurpose": each.entry.is_vague,
                "picks": each.picks,
            }
            for each in state.permissions
        ],
        "triggerStates": [
            {"triggerId": row.id, "on": row.is_on, "obstacle": row.obstacle, "reason": row.reason or None}
            for row in state.triggers
        ],
        "recentTriggers": [
            {"triggerId": each.trigger_id, "at": round(each.at * 1000), "outcome": each.outcome, "times": each.times}
            for each in state.recent
        ],
    }


def differences(found: list[Difference]) -> str:
    lines = ["", tr("Changes to its permissions:")] if found else []
    for each in found:
        lines += [f"• {each.heading}: {each.notice}  [{word(each.capability)}]"]
        lines += [f"  {reason}" for reason in each.reasons]
        lines += [f"  - {line}" for line in each.before] + [f"  + {line}" for line in each.after]
        lines += [f"  {each.consequence}"]
    return "\n".join(lines)
