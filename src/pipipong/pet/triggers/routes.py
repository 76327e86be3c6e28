"""Which watchers each trigger needs, and which of their notices it may have (PPAS §12.6)."""

from enum import StrEnum
from typing import NamedTuple

from pipipong.pet.formats.ppas.package import Package
from pipipong.pet.model.filters import lets_through, own_filters, wider_fields
from pipipong.pet.model.notices import AppName, Notice
from pipipong.pet.model.triggers import PROVIDERS, Application, Capability, Consent, Filters, Trigger
from pipipong.pet.triggers.access import Access


class Obstacle(StrEnum):
    """Why a trigger is not listening."""

    OTHER_PLATFORM = "otherPlatform"
    NOT_ENABLED = "notEnabled"
    SWITCHED_OFF = "switchedOff"
    NOT_OBSERVING = "notObserving"
    NEEDS_PERMISSION = "needsPermission"
    NEEDS_PICK = "needsPick"
    UNAVAILABLE = "unavailable"
    """Only the broker can tell: its watcher has failed."""


class Feed(NamedTuple):
    """Routes with the same feed share a watcher."""

    provider: str
    token: str | None = None
    recursive: bool = False
    settle_ms: int = 0


class Route(NamedTuple):
    trigger: str
    event: str
    feed: Feed
    resource: str | None = None
    names: frozenset[AppName] = frozenset()
    threshold_seconds: int | None = None
    filters: tuple[Filters, ...] = ()

    def admits(self, notice: Notice) -> bool:
        """A watcher's notice names what it is about. One in a `simulate` script may leave that out."""
        if self.threshold_seconds is not None:
            return notice.event == self.event and self._is_its_threshold(notice)
        if notice.resource not in (None, self.resource):
            return False
        if self.feed.token is None or not notice.name:
            return notice.event == self.event
        folder, _, name = notice.name.rpartition("/")
        if folder and not self.feed.recursive:
            return False
        is_wanted, was_wanted = self._wants(name), bool(notice.former_name) and self._wants(notice.former_name)
        if notice.event != "fileRenamed":
            return notice.event == self.event and is_wanted
        # To a pet that knows only of PDFs, a download that gets its final name is a new file.
        events = {
            "fileRenamed": is_wanted or was_wanted,
            "fileCreated": is_wanted and not was_wanted,
            "fileDeleted": was_wanted and not is_wanted,
        }
        return events.get(self.event, False)

    def _wants(self, name: str) -> bool:
        return all(lets_through(filters, name) for filters in self.filters)

    def _is_its_threshold(self, notice: Notice) -> bool:
        assert self.threshold_seconds is not None
        if notice.resource is not None:
            return notice.resource == str(self.threshold_seconds)
        seconds = notice.fields.get("idle.durationSeconds", self.threshold_seconds)
        return notice.event != "thresholdReached" or float(seconds) >= self.threshold_seconds


def routes_of(package: Package, access: Access, platform: str) -> dict[str, list[Route] | Obstacle]:
    """By trigger id. Before the user has accepted what a package requires, none of its triggers runs (PPAS §12.4)."""
    allowed = {each.id for each in package.capabilities.everything if access.allows(package, each)}
    is_enabled = access.suffices(package)

    def of(trigger: Trigger) -> list[Route] | Obstacle:
        provider = trigger.when.provider
        watches = PROVIDERS[provider].consent is not Consent.NONE
        named = [each for each in package.capabilities.everything if each.id in trigger.capability_refs]
        holders = [each for each in capabilities_for(package, trigger) if each.id in allowed]
        obstacles = {
            Obstacle.OTHER_PLATFORM: trigger.platforms is not None and platform not in trigger.platforms,
            Obstacle.NOT_ENABLED: not is_enabled,
            Obstacle.SWITCHED_OFF: not access.is_on(trigger),
            Obstacle.NOT_OBSERVING: watches and not access.observing,
            Obstacle.NEEDS_PERMISSION: (watches and not holders)
            or any(each.provider != provider and each.id not in allowed for each in named),
        }
        if obstacle := next((each for each, holds in obstacles.items() if holds), None):
            return obstacle
        if not watches:
            return [Route(trigger.id, trigger.when.event, Feed(provider))]
        found = [route for each in holders for route in _through(package, access, platform, trigger, each)]
        return found or Obstacle.NEEDS_PICK

    return {trigger.id: of(trigger) for trigger in package.triggers}


def open_routes(package: Package, access: Access, platform: str) -> list[Route]:
    found = routes_of(package, access, platform).values()
    return [route for routes in found if not isinstance(routes, Obstacle) for route in routes]


def capabilities_for(package: Package, trigger: Trigger) -> list[Capability]:
    """Those that the trigger stays within, for at least one of its resources."""
    wanted = trigger.match.resource_refs
    return [
        each
        for each in package.capabilities.everything
        if each.id in (trigger.capability_refs or (each.id,))
        and each.provider == trigger.when.provider
        and trigger.when.event in each.events
        and (not wanted or set(wanted) & set(each.resource_refs))
        and not any(wider_fields(own, each.filters or Filters(), inherits=True) for own in own_filters(trigger))
    ]


def _through(package: Package, access: Access, platform: str, trigger: Trigger, capability: Capability) -> list[Route]:
    route = Route(trigger.id, trigger.when.event, Feed(capability.provider))
    if not capability.resource_refs:
        return [route._replace(threshold_seconds=capability.threshold_seconds)]
    found = []
    for resource in package.capabilities.resources_of(capability):
        pick = access.picks.get(resource.id)
        if resource.id not in (trigger.match.resource_refs or capability.resource_refs):
            continue
        if isinstance(resource, Application):
            names = [AppName("any", pick.value)] if pick else resource.matchers.kinds_on(platform)
            found += [route._replace(resource=resource.id, names=frozenset(names))] if names else []
        elif pick:
            filters = capability.filters or Filters(), *own_filters(trigger)
            recursive = bool(filters[0].recursive) and all(each.recursive is not False for each in filters)
            feed = Feed(capability.provider, pick.token, recursive, max(each.settle_ms or 0 for each in filters))
            found.append(route._replace(feed=feed, resource=resource.id, filters=filters))
    return found
