"""What the user has allowed one package, and how each decision changes that (PPAS §12 and §13)."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple

from pipipong.pet.formats.ppas.package import Package
from pipipong.pet.model.triggers import PROVIDERS, Capability, Consent, Directory, Trigger
from pipipong.pet.triggers.terms import Terms, terms_of, widenings


class Standing(StrEnum):
    ALLOWED = "allowed"
    DENIED = "denied"
    UNASKED = "unasked"
    CHANGED = "changed"
    """It was allowed, but this version asks for more, or for another reason."""


class Grant(NamedTuple):
    allowed: bool
    terms: Terms
    version: str
    at: float


class Pick(NamedTuple):
    """The user's folder or application for a resource. Outside the broker and Settings, a folder is its token."""

    token: str
    value: str


@dataclass(frozen=True)
class Access:
    """The default is that of a package which was never enabled: nothing."""

    accepted: bool = False
    basic: bool = False
    observing: bool = True
    grants: Mapping[str, Grant] = field(default_factory=dict)
    picks: Mapping[str, Pick] = field(default_factory=dict)
    switches: Mapping[str, bool] = field(default_factory=dict)

    def standing(self, package: Package, capability: Capability) -> Standing:
        if (grant := self.grants.get(capability.id)) is None:
            return Standing.UNASKED
        if not grant.allowed:
            return Standing.DENIED
        return Standing.CHANGED if widenings(grant.terms, terms_of(package, capability)) else Standing.ALLOWED

    def allows(self, package: Package, capability: Capability) -> bool:
        return self.standing(package, capability) is Standing.ALLOWED

    def is_on(self, trigger: Trigger) -> bool:
        return self.switches.get(trigger.id, trigger.enabled_by_default)

    def lacking(self, package: Package) -> list[Capability]:
        """The required capabilities without which it cannot be enabled."""
        return [
            each
            for each in package.capabilities.required
            if not self.allows(package, each) and not (self.basic and each.on_denied == "basicMode")
        ]

    def suffices(self, package: Package) -> bool:
        """For staying enabled: the package may have said that it goes on after a permission is taken back."""
        return all(
            each.on_denied == "disableDependentTriggers" and self.standing(package, each) is Standing.DENIED
            for each in self.lacking(package)
        )


def decide(access: Access, package: Package, decisions: Mapping[str, bool], now: float) -> Access:
    """Allows or denies capabilities by id. A pick that nothing allowed uses any more is forgotten."""
    grants = dict(access.grants)
    for capability in package.capabilities.everything:
        allowed = decisions.get(capability.id)
        if allowed is not None and not (allowed and access.allows(package, capability)):
            grants[capability.id] = Grant(allowed, terms_of(package, capability), package.version, now)
    # An application's name must never be taken for a folder's path, nor the other way round.
    is_folder = {each.id: isinstance(each, Directory) for each in package.capabilities.resources}
    earlier = [grant.terms for grant in access.grants.values() if grant.allowed]
    retyped = {
        name
        for terms in earlier
        for name in terms.resources
        if is_folder.get(name, name in terms.folders) != (name in terms.folders)
    }
    used = {name for grant in grants.values() if grant.allowed for name in grant.terms.resources} - retyped
    return replace(access, grants=grants, picks={name: pick for name, pick in access.picks.items() if name in used})


def allow_only(access: Access, package: Package, names: Collection[str], now: float) -> Access:
    """These and no more. Basic mode ends once all that is required is allowed."""
    access = decide(access, package, dict.fromkeys(names, True), now)
    if not names or not access.basic or replace(access, basic=False).lacking(package):
        return access
    unasked = {each.id: False for each in package.capabilities.declarations if each.id not in access.grants}
    return replace(decide(access, package, unasked, now), basic=False)


def accept(access: Access, package: Package, decisions: Mapping[str, bool], basic: bool, now: float) -> Access:
    """The user has seen the card. Basic mode keeps nothing that is not named again."""
    capabilities = package.capabilities
    if basic:
        # Forgotten, not denied, so that leaving basic mode brings the declarations back.
        access = replace(access, grants={})
    unasked = [each for each in capabilities.optional if access.standing(package, each) is Standing.UNASKED]
    shown = [each for each in capabilities.declarations if access.standing(package, each) is not Standing.DENIED]
    implied = {each.id: False for each in unasked} | {each.id: True for each in shown if not basic}
    return replace(decide(access, package, implied | dict(decisions), now), accepted=True, basic=basic)


def restore_defaults(access: Access, package: Package, now: float) -> Access:
    """As if it had been enabled with what it requires and no more."""
    capabilities = package.capabilities
    shown = dict.fromkeys((each.id for each in capabilities.declarations), access.accepted and not access.basic)
    decisions = {each.id: False for each in capabilities.optional} | {name: on for name, on in shown.items() if on}
    return replace(decide(access, package, decisions, now), switches={}, observing=True)


def carry_over(access: Access, package: Package, now: float) -> Access:
    """To another version. A grant that it exceeds is left as it was, so it holds again after a rollback."""
    grants = {}
    for capability in package.capabilities.everything:
        grant, terms = access.grants.get(capability.id), terms_of(package, capability)
        # Having refused an option is no answer to a requirement.
        if grant and (grant.allowed or grant.terms.required or not terms.required):
            follows = access.standing(package, capability) is not Standing.CHANGED
            grants[capability.id] = grant._replace(terms=terms, version=package.version) if follows else grant
    triggers = {trigger.id for trigger in package.triggers}
    switches = {name: is_on for name, is_on in access.switches.items() if name in triggers}
    # Neither a new id nor a version without it may bring back what the user has turned off.
    refused = {grant.terms.provider: name for name, grant in access.grants.items() if not grant.allowed}
    present = {each.id for each in package.capabilities.everything}
    for provider, name in refused.items():
        if name not in present and PROVIDERS[provider].consent is Consent.SHOWN:
            grants[name] = access.grants[name]
    new = [each for each in package.capabilities.declarations if each.id not in grants]
    decisions = {each.id: each.provider not in refused for each in new if access.accepted and not access.basic}
    return decide(replace(access, grants=grants, switches=switches), package, decisions, now)


def pickable(access: Access, package: Package) -> Collection[str]:
    """The resources of what is allowed."""
    allowed = (each for each in package.capabilities.everything if access.allows(package, each))
    return {name for capability in allowed for name in capability.resource_refs}
