"""Reads what a pet's page needs. It hashes files and waits for the sandbox, so it belongs on a thread."""

from typing import NamedTuple

from pipipong.base.system import THIS_PLATFORM
from pipipong.pet.app.casting import Role
from pipipong.pet.formats.ppas.cover import Cover
from pipipong.pet.formats.ppas.package import Package
from pipipong.pet.library import installer
from pipipong.pet.library.catalog import Listing
from pipipong.pet.library.store import Install
from pipipong.pet.manager import versions
from pipipong.pet.manager.details import Details
from pipipong.pet.manager.differences import Difference, differences
from pipipong.pet.model.findings import RefusedError
from pipipong.pet.settings.session import Session
from pipipong.pet.tools.validation import Report, validate


class Loaded(NamedTuple):
    listing: Listing
    report: Report
    role: Role | None
    """None if it cannot play."""
    details: Details | None
    """None unless it is a package."""
    previous: Install | None
    differences: list[Difference]


def load(session: Session, listing: Listing) -> Loaded:
    report = _report(listing)
    role = Role(listing, report.playable) if report.playable else None
    previous = installer.versions(session.home, listing.id)[1] if listing.install else None
    found = differences(versions.package_of(session.home, previous), report.playable) if previous else []
    return Loaded(listing, report, role, session.details_of(role), previous, found)


def _report(listing: Listing) -> Report:
    if not (listing.install and isinstance(listing.content, Cover)):
        return validate(listing, THIS_PLATFORM)
    # Every picture was decoded when it was installed, and loading proves that none has changed.
    try:
        package = listing.load()
    except RefusedError as error:
        return Report(list(error.findings))
    assert isinstance(package, Package)
    return Report(list(package.warnings), package, package.pet)
