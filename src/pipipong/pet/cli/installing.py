"""Commands that change the library. Each reaches a running pet before it returns."""

import sys
from itertools import count
from pathlib import Path

import click

from pipipong.base.errors import UserError
from pipipong.base.i18n import tr
from pipipong.pet.app import client, requests
from pipipong.pet.cli import shared
from pipipong.pet.cli.checking import check
from pipipong.pet.cli.pets import current_id, retire
from pipipong.pet.formats.atlas.reader import pet_id
from pipipong.pet.formats.ppas.package import Package
from pipipong.pet.library import catalog, installer
from pipipong.pet.library.catalog import Playable, Source
from pipipong.pet.library.contents import contents_of
from pipipong.pet.library.installer import Outcome


@click.command(help=tr("Check a pack, and copy it into your library."), epilog=shared.example("install my-pet.zip"))
@click.argument("path", type=Path)
@click.option("--replace", is_flag=True, help=tr("Replace an installed pet that has the same id."))
@click.option("--as", "new_id", metavar="ID", help=tr("Install it under this id."))
def install(path: Path, replace: bool, new_id: str | None) -> None:
    if new_id is not None and (not new_id or pet_id(new_id) != new_id):
        message = tr("An id has up to 64 lower-case letters, digits, dots, hyphens and underscores.")
        raise click.BadParameter(message, param_hint="--as")
    home, listing = shared.home(), catalog.listing_at(path)
    playable, _ = check(listing)
    identity, contents = new_id or listing.id, contents_of(playable)
    accepted = _accepted_by_enabling(home, identity)
    try:
        outcome = installer.install(home, contents, identity, playable.version, replace=replace)
    except installer.ConflictError:
        if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
            raise
        identity, replace = _settle_conflict(home, identity)
        outcome = installer.install(home, contents, identity, playable.version, replace=replace)
    if isinstance(playable, Package):
        shared.say(shared.unverified_label())
    shared.say(_installed(outcome, playable, identity))
    _put_into_use(home, identity, playable, None if outcome is Outcome.UNCHANGED else accepted)


def _requirements(playable: Playable) -> set[object]:
    if not isinstance(playable, Package):
        return set()
    resources = playable.capabilities.resources
    return {
        (each, tuple(r for r in resources if r.id in each.resource_refs)) for each in playable.capabilities.required
    }


def _accepted_by_enabling(home: Path, identity: str) -> set[object]:
    """Loading hashes the whole installed copy, so it is done only for the pet in use."""
    if current_id(home) != identity:
        return set()
    try:
        return _requirements(catalog.find(home, identity).load())
    except UserError:
        return set()


def _put_into_use(home: Path, identity: str, playable: Playable, accepted: set[object] | None) -> None:
    """A version that requires more than the one that was enabled must be enabled anew (PPAS §12.4)."""
    if accepted is not None and _requirements(playable) - accepted and current_id(home) == identity:
        retire(catalog.find(home, identity))
        shared.say(tr("It asks for new permissions, so it is off until you run: pipipong enable {id}", id=identity))
    else:
        client.ask(home, requests.Reload(pet=identity))


def _settle_conflict(home: Path, identity: str) -> tuple[str, bool]:
    question = tr("Another “{name}” is installed. Replace it (r), keep both (k), or cancel (c)?", name=identity)
    choice = click.prompt(question, type=click.Choice("rkc", case_sensitive=False), default="c", show_choices=False)
    if choice == "c":
        raise UserError(tr("Nothing was installed."))
    if choice == "r":
        return identity, True
    taken = {listing.id for listing in catalog.listings(home)}
    return next(name for number in count(2) if (name := f"{identity[:60]}-{number}") not in taken), False


def _installed(outcome: Outcome, playable: Playable, identity: str) -> str:
    if outcome is Outcome.UPDATED:
        return tr("Updated {name} to version {version}.", name=playable.name, version=playable.version)
    if outcome is Outcome.UNCHANGED:
        return tr("{name} is already installed. Its files have been written afresh.", name=playable.name)
    if outcome is Outcome.REPLACED:
        return tr("Replaced “{id}” with {name}.", name=playable.name, id=identity)
    return tr("Installed {name}. Choose it with: pipipong enable {id}", name=playable.name, id=identity)


@click.command(
    help=tr("Go back to a pet's previous version. Do it again to undo it."), epilog=shared.example("rollback my-pet")
)
@click.argument("identity", metavar="ID")
def rollback(identity: str) -> None:
    home = shared.home()
    listing = catalog.find(home, identity)
    if (previous := installer.versions(home, listing.id)[1]) is None:
        raise UserError(tr("“{name}” has no previous version. One is kept from each update.", name=listing.id))
    playable, _ = check(catalog.listing_of(home, previous), quiet=True)
    accepted = _accepted_by_enabling(home, listing.id)
    installer.roll_back(home, listing.id)
    shared.say(tr("{name} is back at version {version}.", name=playable.name, version=previous.version))
    _put_into_use(home, listing.id, playable, accepted)


@click.command(help=tr("Remove an installed pet."), epilog=shared.example("uninstall my-pet"))
@click.argument("identity", metavar="ID")
def uninstall(identity: str) -> None:
    listing = catalog.find(shared.home(), identity)
    if listing.source is Source.BUILTIN:
        raise UserError(tr("The built-in pet cannot be removed."))
    if listing.source is not Source.INSTALLED:
        raise UserError(
            tr(
                "“{name}” belongs to another program, whose files PipiPong never changes. To remove it, delete {path}.",
                name=listing.id,
                path=listing.path,
            )
        )
    retire(listing)
    installer.uninstall(shared.home(), listing.id)
    shared.say(tr("Removed {name}.", name=listing.name))


COMMANDS = (install, rollback, uninstall)
