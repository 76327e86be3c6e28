"""Commands for the library and the preferences. Each reaches a running pet before it returns."""

import sys
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pipipong.base.errors import UserError
from pipipong.base.i18n import tr, translatable
from pipipong.base.text import plain
from pipipong.pet.app import client, requests
from pipipong.pet.cli import shared
from pipipong.pet.cli.packs import check, finding_json
from pipipong.pet.formats.atlas.reader import NO_VERSION, pet_id
from pipipong.pet.library import catalog, preferences
from pipipong.pet.library.catalog import Listing, Source
from pipipong.pet.model.findings import RefusedError
from pipipong.pet.model.preferences import BUILTIN_ID

if TYPE_CHECKING:
    from pipipong.pet.library.installer import Outcome

_SOURCE_NAMES = {
    Source.BUILTIN: translatable("built in"),
    Source.INSTALLED: translatable("installed"),
    Source.CODEX: "Codex",
    Source.PETDEX: "Petdex",
}
_SWITCHES = {"on": True, "off": False}


@click.command(help=tr("Check a pack, and copy it into your library."), epilog=shared.example("install my-pet.zip"))
@click.argument("path", type=Path)
@click.option("--replace", is_flag=True, help=tr("Replace an installed pet that has the same id."))
@click.option("--as", "new_id", metavar="ID", help=tr("Install it under this id."))
def install(path: Path, replace: bool, new_id: str | None) -> None:
    from pipipong.pet.library import installer

    if new_id is not None and (not new_id or pet_id(new_id) != new_id):
        message = tr("An id has up to 64 lower-case letters, digits, dots, hyphens and underscores.")
        raise click.BadParameter(message, param_hint="--as")
    home, listing = shared.home(), catalog.listing_at(path)
    check(listing)
    identity = new_id or listing.id
    try:
        outcome = installer.install(home, listing.pack, identity, replace=replace)
    except installer.ConflictError:
        if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
            raise
        identity, replace = _settle_conflict(home, identity)
        outcome = installer.install(home, listing.pack, identity, replace=replace)
    client.ask(home, requests.Reload(pet=identity))
    shared.say(_installed(outcome, listing, identity))


def _settle_conflict(home: Path, identity: str) -> tuple[str, bool]:
    question = tr("Another “{name}” is installed. Replace it (r), keep both (k), or cancel (c)?", name=identity)
    choice = click.prompt(question, type=click.Choice("rkc", case_sensitive=False), default="c", show_choices=False)
    if choice == "c":
        raise UserError(tr("Nothing was installed."))
    if choice == "r":
        return identity, True
    taken = {listing.id for listing in catalog.listings(home)}
    return next(name for number in count(2) if (name := f"{identity[:60]}-{number}") not in taken), False


def _installed(outcome: "Outcome", listing: Listing, identity: str) -> str:
    from pipipong.pet.library.installer import Outcome

    if outcome is Outcome.UPDATED:
        return tr("Updated {name} to version {version}.", name=listing.name, version=listing.pack.version)
    if outcome is Outcome.UNCHANGED:
        return tr("{name} is already installed. Choose it with: pipipong enable {id}", name=listing.name, id=identity)
    return tr("Installed {name}. Choose it with: pipipong enable {id}", name=listing.name, id=identity)


@click.command("list", help=tr("List your pets, with those of Codex and Petdex."), epilog=shared.example("list --json"))
@shared.json_option
def list_pets(as_json: bool) -> None:
    home = shared.home()
    listings, current = list(catalog.listings(home)), preferences.load(home).pet
    if all(listing.id != current for listing in listings):
        current = BUILTIN_ID
    if as_json:
        shared.say_json([_describe(listing, current) for listing in listings])
        return
    from rich.console import Console
    from rich.table import Table

    table = Table("", "ID", tr("Name"), tr("Version"), tr("From"), box=None, pad_edge=False)
    table.columns[1].overflow = "fold"
    for listing in listings:
        version = tr("cannot play") if isinstance(listing.content, RefusedError) else listing.content.version
        mark, source = "*" if listing.id == current else "", tr(_SOURCE_NAMES[listing.source])
        table.add_row(mark, listing.id, listing.name, "-" if version == NO_VERSION else version, source)
    Console(markup=False, emoji=False, highlight=False).print(table)
    for listing in listings:
        if isinstance(listing.content, RefusedError):
            shared.say("\n" + tr("Cannot play {path}:\n{cause}", path=plain(str(listing.path)), cause=listing.content))


def _describe(listing: Listing, current: str) -> dict[str, object]:
    content = listing.content
    refused = isinstance(content, RefusedError)
    findings = content.findings if isinstance(content, RefusedError) else content.warnings
    return {
        "id": listing.id,
        "version": None if refused else listing.pack.version,
        "enabled": listing.id == current,
        "name": listing.name,
        **{key: None if refused else getattr(content, key) for key in ("description", "author", "license")},
        "source": listing.source,
        "path": str(listing.path),
        "playable": not refused,
        "findings": [finding_json(finding) for finding in findings],
    }


@click.command(help=tr("Make a pet the current one."), epilog=shared.example("enable pipi"))
@click.argument("identity", metavar="ID")
def enable(identity: str) -> None:
    listing = catalog.find(shared.home(), identity)
    check(listing)
    _store(pet=listing.id)
    shared.say(tr("{name} is your pet now.", name=listing.name))


@click.command(help=tr("Stop using a pet, and go back to the built-in one."), epilog=shared.example("disable my-pet"))
@click.argument("identity", metavar="ID")
def disable(identity: str) -> None:
    listing = catalog.find(shared.home(), identity)
    if listing.source is Source.BUILTIN:
        raise UserError(tr("The built-in pet stands in for all others. Enable another, or run “pipipong stop”."))
    _retire(listing)
    shared.say(tr("{name} is not in use.", name=listing.name))


@click.command(help=tr("Remove an installed pet."), epilog=shared.example("uninstall my-pet"))
@click.argument("identity", metavar="ID")
def uninstall(identity: str) -> None:
    from pipipong.pet.library import installer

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
    _retire(listing)
    installer.uninstall(shared.home(), listing.id)
    shared.say(tr("Removed {name}.", name=listing.name))


def _retire(listing: Listing) -> None:
    home = shared.home()
    if preferences.load(home).pet == listing.id:
        preferences.save(home, pet=BUILTIN_ID)
    running = client.ask(home, requests.Status())
    if running and running["pet"] == listing.id:
        client.ask(home, requests.Reload(preference="pet"))


def _store(**change: object) -> None:
    preferences.save(shared.home(), **change)
    for name in change:
        client.ask(shared.home(), requests.Reload(preference=name))


@click.command(
    "set",
    help=tr("Change what the pet's menu can change."),
    epilog=shared.example("set size large", "set do-not-disturb on", "set start-at-login on"),
)
@click.argument("name", type=click.Choice(["size", "do-not-disturb", "reduced-motion", "start-at-login"]))
@click.argument("value")
def set_preference(name: str, value: str) -> None:
    if name == "size":
        _store(size=shared.SizeType().convert(value, None, click.get_current_context()))
    elif value.lower() not in _SWITCHES:
        raise click.BadParameter(tr("Use one of: {choices}.", choices=", ".join(_SWITCHES)))
    elif name == "start-at-login":
        from pipipong.pet import autostart

        autostart.set_enabled(shared.home(), _SWITCHES[value.lower()])
    else:
        _store(**{name.replace("-", "_"): _SWITCHES[value.lower()]})


COMMANDS = (install, list_pets, enable, disable, uninstall, set_preference)
