"""Everything that the details page of PPAS §20 says of a package's permissions and triggers."""

from pathlib import Path
from typing import NamedTuple

from pipipong.base.i18n import tr
from pipipong.base.jsontext import JsonObject
from pipipong.base.system import THIS_PLATFORM
from pipipong.base.text import plain
from pipipong.pet.formats.ppas.consent import Entry, entries
from pipipong.pet.formats.ppas.package import Package
from pipipong.pet.library import grants
from pipipong.pet.library.catalog import Listing
from pipipong.pet.manager import wording
from pipipong.pet.manager.permissions import has_basic_mode
from pipipong.pet.model.triggers import Trigger
from pipipong.pet.triggers.access import Access, Standing
from pipipong.pet.triggers.routes import Obstacle, capabilities_for, routes_of


class Permission(NamedTuple):
    entry: Entry
    standing: Standing
    standing_text: str
    decided_at: float | None
    picks: dict[str, str]
    """The user's own folder or application, by the id of a subject."""


class TriggerRow(NamedTuple):
    id: str
    name: str
    description: str
    action_name: str
    """These three are the creator's words."""
    action: str
    occasion: str
    limits: str
    is_on: bool
    obstacle: Obstacle | None
    reason: str
    """Why it is not listening. Without an obstacle: why one of its several watchers has failed, or nothing."""


class Occurrence(NamedTuple):
    trigger_id: str
    name: str
    """The creator's words."""
    at: float
    """Seconds since 1970."""
    outcome: str
    outcome_text: str
    times: int
    """Refusals for one reason are counted, and only the last one's time is known."""


class Details(NamedTuple):
    access: Access
    needs_consent: bool
    """Enabling it must go through the consent dialog."""
    has_basic_mode: bool
    permissions: list[Permission]
    triggers: list[TriggerRow]
    recent: list[Occurrence]
    """Newest first. A running pet remembers them; of earlier runs, only each trigger's last is known."""


def details_of(home: Path, listing: Listing, package: Package, status: JsonObject | None) -> Details:
    """`status` is the running pet's answer to `Status`. This is cheap: it reads no file of the package."""
    access, card = grants.load(home, listing), entries(package, THIS_PLATFORM)
    capabilities = {each.id: each for each in package.capabilities.everything}
    permissions = []
    for entry in card:
        standing, grant = access.standing(package, capabilities[entry.id]), access.grants.get(entry.id)
        picks = {each.id: access.picks[each.id].value for each in entry.subjects if each.id in access.picks}
        permissions.append(Permission(entry, standing, tr(wording.STANDINGS[standing]), grant and grant.at, picks))
    troubles = status["triggerTroubles"] if status and status["pet"] == listing.id else {}
    routes = routes_of(package, access, THIS_PLATFORM)
    rows = []
    for trigger in package.triggers:
        found, trouble = routes[trigger.id], troubles.get(trigger.id)
        obstacle = found if isinstance(found, Obstacle) else None
        reason = tr(wording.OBSTACLES[obstacle]) if obstacle else ""
        if trouble and not obstacle:
            obstacle = None if trouble["listening"] else Obstacle.UNAVAILABLE
            reason = tr(wording.OBSTACLES[Obstacle.UNAVAILABLE], reason=trouble["reason"])
        rows.append(_row(package, card, trigger, access.is_on(trigger), obstacle, reason))
    needs_consent = bool(card) and (not access.accepted or bool(access.lacking(package)))
    recent = _recent(home, listing.id, {row.id: row.name for row in rows}, status)
    return Details(access, needs_consent, has_basic_mode(package), permissions, rows, recent)


def action_texts(package: Package, action: str) -> tuple[str, str]:
    """A custom action's name and description, in the creator's words. Without a name, its id."""
    name, description = (package.texts.get(key or "", "") for key in package.action_keys.get(action, (None, None)))
    return plain(name or action, 80), description


def _row(
    package: Package, card: list[Entry], trigger: Trigger, is_on: bool, obstacle: Obstacle | None, reason: str
) -> TriggerRow:
    holders = {each.id for each in capabilities_for(package, trigger)}
    subjects = (subject for entry in card if entry.id in holders for subject in entry.subjects)
    labels = {each.id: each.label for each in subjects if each.id in (trigger.match.resource_refs or (each.id,))}
    return TriggerRow(
        trigger.id,
        plain(package.texts.get(trigger.name_key or "") or trigger.id, 80),
        package.texts.get(trigger.description_key or "", ""),
        action_texts(package, trigger.then.action)[0],
        trigger.then.action,
        wording.occasion(trigger, list(labels.values())),
        wording.limits(trigger),
        is_on,
        obstacle,
        reason,
    )


def _recent(home: Path, pet: str, names: dict[str, str], status: JsonObject | None) -> list[Occurrence]:
    live = [*status["recentTriggers"], *status["skippedTriggers"]] if status else []
    found = [(e["triggerId"], e["at"] / 1000, e["outcome"], e.get("times", 1)) for e in live if e["pet"] == pet]
    ran = {each["triggerId"] for each in status["recentTriggers"] if each["pet"] == pet} if status else set()
    found += [
        (name, tally.last_run, "matched", 1) for name, tally in grants.tallies(home, pet).items() if name not in ran
    ]
    occurrences = [
        Occurrence(name, names[name], at, outcome, tr(wording.OUTCOMES[outcome]), times)
        for name, at, outcome, times in found
        if name in names
    ]
    return sorted(occurrences, key=lambda each: -each.at)
