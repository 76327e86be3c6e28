"""Which pet plays: the one that was chosen, or the best that still works when it fails."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pipipong.base.errors import UserError
from pipipong.base.i18n import tr
from pipipong.pet.formats.ppas.package import Package
from pipipong.pet.library import catalog
from pipipong.pet.library.catalog import Listing, Playable
from pipipong.pet.model.findings import RefusedError
from pipipong.pet.model.preferences import Preferences


class Role(NamedTuple):
    listing: Listing
    playable: Playable

    @classmethod
    def of(cls, listing: Listing) -> "Role":
        return cls(listing, listing.load())


def cannot_play(listing: Listing, error: UserError) -> UserError:
    return UserError(tr("Cannot play {path}:\n{cause}", path=listing.path, cause=error))


def first_role(home: Path, asked_for: str | None, chosen: Preferences, tell: Callable[[str], None]) -> Role:
    """A pet that was asked for must play. A remembered one that cannot gives way."""
    if asked_for:
        listing = catalog.find_or_open(home, asked_for)
    else:
        try:
            listing = catalog.current(home, chosen)
        except UserError as error:
            tell(tr("Cannot play “{name}”. {cause}", name=chosen.pet, cause=error))
            return Role.of(catalog.builtin())
    try:
        return Role.of(listing)
    except RefusedError as error:
        if older := previous_version(home, listing, tell):
            return older
        if asked_for:
            raise cannot_play(listing, error) from None
        return understudy(listing, error, None, tell)


def previous_version(home: Path, failed: Listing, tell: Callable[[str], None]) -> Role | None:
    """An update that has never started gives way to the version before it, for good."""
    if failed.install is None:
        return None
    from pipipong.pet.library import installer

    with suppress(UserError):
        if restored := installer.abandon(home, failed.install):
            role = Role.of(catalog.listing_of(home, restored))
            tell(
                tr(
                    "Version {failed} of “{name}” did not start, so {restored} is back.",
                    failed=failed.install.version,
                    name=failed.name,
                    restored=restored.version,
                )
            )
            return role
    return None


def understudy(failed: Listing, error: UserError, proven: Role | None, tell: Callable[[str], None]) -> Role:
    tell(tr("Cannot play “{name}”. {cause}", name=failed.name, cause=error))
    return proven if proven and proven.listing.id != failed.id else Role.of(catalog.builtin())


def note_started(home: Path, role: Role) -> None:
    if role.listing.install and not role.listing.install.started:
        from pipipong.pet.library import installer

        with suppress(UserError):
            installer.note_started(home, role.listing.install)


def lacks_consent(home: Path, role: Role) -> bool:
    """PPAS §12.4: a package becomes the user's pet only after its card was shown, and with all that it requires."""
    if not isinstance(role.playable, Package) or not role.playable.capabilities.everything:
        return False
    from pipipong.pet.library import grants

    access = grants.load(home, role.listing)
    return not access.accepted or not access.suffices(role.playable)
