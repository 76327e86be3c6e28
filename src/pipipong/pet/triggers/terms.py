"""What the user agrees to with a capability. A grant holds for these terms, and not for an id (PPAS §12.5, §13.1)."""

from enum import StrEnum

from msgspec import Struct

from pipipong.pet.formats.ppas.package import Package
from pipipong.pet.model.filters import patterns_within, wider_fields
from pipipong.pet.model.purposes import essence
from pipipong.pet.model.triggers import Application, Capability, Filters, Resource


class Terms(Struct, frozen=True, rename="camel"):
    """Stored with each grant, so a new field needs a default."""

    provider: str
    data_level: str
    events: frozenset[str]
    resources: dict[str, frozenset[str]]
    """For an application, its matchers on every platform."""
    folders: frozenset[str]
    """Those of the resources that are folders."""
    filters: Filters
    patterns: frozenset[str]
    threshold_seconds: int
    purpose: str
    """The essence of the one that was shown."""
    purposes: dict[str, str]
    """By language file, so that changing yours asks for nothing."""
    required: bool


class Widening(StrEnum):
    PROVIDER = "provider"
    RESOURCES = "resources"
    EVENTS = "events"
    FILTERS = "filters"
    PATTERNS = "patterns"
    THRESHOLD = "threshold"
    DATA_LEVEL = "dataLevel"
    PURPOSE = "purpose"


def terms_of(package: Package, capability: Capability) -> Terms:
    return Terms(
        capability.provider,
        capability.data_level,
        frozenset(capability.events),
        {resource.id: _matchers(resource) for resource in package.capabilities.resources_of(capability)},
        frozenset(
            each.id for each in package.capabilities.resources_of(capability) if not isinstance(each, Application)
        ),
        capability.filters or Filters(),
        frozenset(patterns_within(capability, package.triggers)),
        capability.threshold_seconds or 0,
        essence(package.texts[capability.purpose_key]),
        {language: essence(text) for language, text in package.purposes[capability.purpose_key].items()},
        capability in package.capabilities.required,
    )


def widenings(agreed: Terms, wanted: Terms) -> list[Widening]:
    """Empty if whoever accepted `agreed` has accepted `wanted`."""
    if wanted.provider != agreed.provider:
        return [Widening.PROVIDER]
    found = {
        Widening.RESOURCES: any(
            name not in agreed.resources or not matchers <= agreed.resources[name]
            for name, matchers in wanted.resources.items()
        ),
        Widening.EVENTS: not wanted.events <= agreed.events,
        Widening.FILTERS: bool(wider_fields(wanted.filters, agreed.filters, inherits=False)),
        Widening.PATTERNS: not wanted.patterns <= agreed.patterns,
        Widening.THRESHOLD: wanted.threshold_seconds < agreed.threshold_seconds,
        # Neither level is the lesser: one tells the pet more, and the other has the host look closer.
        Widening.DATA_LEVEL: wanted.data_level != agreed.data_level,
        Widening.PURPOSE: wanted.purpose not in agreed.purposes.values()
        or any(agreed.purposes.get(language, text) != text for language, text in wanted.purposes.items()),
    }
    return [widening for widening, holds in found.items() if holds]


def _matchers(resource: Resource) -> frozenset[str]:
    if not isinstance(resource, Application):
        return frozenset()
    matchers = resource.matchers
    return frozenset(
        f"{platform} {kind} {name.casefold()}"
        for platform in matchers.__struct_fields__
        for kind, name in matchers.kinds_on(platform)
    )
