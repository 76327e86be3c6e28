"""Commands for the library and the preferences. Each reaches a running pet before it returns."""

import sys
from itertools import count
from pathlib import Path

import click
import msgspec

from pipipong.base.errors import UserError
from pipipong.base.i18n import tr, translatable
from pipipong.base.system import THIS_PLATFORM
from pipipong.base.text import plain
from pipipong.pet.app import casting, client, requests
from pipipong.pet.cli import shared
from pipipong.pet.cli.checking import check, finding_json, require_capabilities
from pipipong.pet.formats.atlas.pack import Pack
from pipipong.pet.formats.atlas.reader import NO_VERSION, pet_id
from pipipong.pet.formats.ppas.consent import permission_card
from pipipong.pet.formats.ppas.cover import Cover
from pipipong.pet.formats.ppas.package import Package
from pipipong.pet.library import catalog, installer, preferences
from pipipong.pet.library.catalog import Listing, Playable, Source
from pipipong.pet.library.contents import contents_of
from pipipong.pet.library.installer import Outcome
from pipipong.pet.model.findings import RefusedError
from pipipong.pet.model.preferences import BUILTIN_ID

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
    if new_id is not None and (not new_id or pet_id(new_id) != new_id):
        message = tr("An id has up to 64 lower-case letters, digits, dots, hyphens and underscores.")
        raise click.BadParameter(message, param_hint="--as")
    home, listing = shared.home(), catalog.listing_at(path)
    playable, _ = check(listing)
    identity, contents = new_id or listing.id, contents_of(playable)
    try:
        outcome = installer.install(home, contents, identity, playable.version, replace=replace)
    except installer.ConflictError:
        if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
            raise
        identity, replace = _settle_conflict(home, identity)
        outcome = installer.install(home, contents, identity, playable.version, replace=replace)
    client.ask(home, requests.Reload(pet=identity))
    if isinstance(playable, Package):
        shared.say(shared.unverified_label())
    shared.say(_installed(outcome, playable, identity))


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
        return tr("{name} is already installed. Choose it with: pipipong enable {id}", name=playable.name, id=identity)
    return tr("Installed {name}. Choose it with: pipipong enable {id}", name=playable.name, id=identity)


def _current_id(home: Path) -> str:
    chosen = preferences.load(home)
    try:
        return catalog.current(home, chosen).id
    except UserError:
        return BUILTIN_ID


@click.command("list", help=tr("List your pets, with those of Codex and Petdex."), epilog=shared.example("list --json"))
@shared.json_option
def list_pets(as_json: bool) -> None:
    home = shared.home()
    listings, current = list(catalog.listings(home)), _current_id(home)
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
        source = tr("{source}, unverified", source=source) if isinstance(listing.content, Cover) else source
        table.add_row(mark, listing.id, listing.name, "-" if version == NO_VERSION else version, source)
    Console(markup=False, emoji=False, highlight=False).print(table)
    for listing in listings:
        if isinstance(listing.content, RefusedError):
            shared.say("\n" + tr("Cannot play {path}:\n{cause}", path=plain(str(listing.path)), cause=listing.content))


def _describe(listing: Listing, current: str) -> dict[str, object]:
    content = listing.content
    refused = isinstance(content, RefusedError)
    findings = content.findings if isinstance(content, RefusedError) else getattr(content, "warnings", ())
    return {
        "id": listing.id,
        "version": listing.install.version if listing.install else getattr(content, "version", None),
        "enabled": listing.id == current,
        "name": listing.name,
        **{key: getattr(content, key, None) for key in ("description", "author", "license")},
        "format": None if refused else "atlas" if isinstance(content, Pack) else "ppas",
        "source": listing.source,
        "verified": listing.trusted,
        "path": str(listing.path),
        "playable": not refused,
        "findings": [finding_json(finding) for finding in findings],
    }


@click.command(help=tr("Say what a pet is, does and asks for."), epilog=shared.example("show my-pet"))
@click.argument("identity", metavar="ID")
@shared.json_option
def show(identity: str, as_json: bool) -> None:
    home = shared.home()
    listing = catalog.find(home, identity)
    playable, pet = check(listing, quiet=True)
    package = playable if isinstance(playable, Package) else None
    previous = installer.versions(home, listing.id)[1] if listing.install else None
    label = None if listing.trusted else shared.unverified_label()
    card = permission_card(package, THIS_PLATFORM) if package else None
    if as_json:
        details = {
            "label": label,
            "digest": listing.install and listing.install.digest,
            "previousVersion": previous and previous.version,
            "profile": package and package.profile,
            "actions": list(pet.actions),
            "triggers": msgspec.to_builtins(package.triggers) if package else [],
            "capabilities": msgspec.to_builtins(package.capabilities) if package else {},
            "permissions": card,
        }
        shared.say_json(_describe(listing, _current_id(home)) | details)
        return
    facts = {
        "ID": listing.id,
        tr("Version"): playable.version != NO_VERSION and playable.version,
        tr("Previous version"): previous and previous.version,
        tr("Author"): playable.author,
        tr("Licence"): playable.license,
        tr("About"): playable.description,
        tr("Actions"): plain(", ".join(pet.actions), 4000),
        tr("Folder"): listing.path,
    }
    lines = [playable.name, *(f"  {name}: {value}" for name, value in facts.items() if value), label and f"  {label}"]
    shared.say("\n".join(filter(None, (*lines, card and f"\n{card}"))))


@click.command(help=tr("Make a pet the current one."), epilog=shared.example("enable pipi"))
@click.argument("identity", metavar="ID")
@click.option("--allow", multiple=True, metavar="CAP", help=tr("Accept a capability that the package requires."))
@click.option("--basic", is_flag=True, help=tr("Do without them, if the package has a basic mode."))
def enable(identity: str, allow: tuple[str, ...], basic: bool) -> None:
    listing = catalog.find(shared.home(), identity)
    playable, _ = check(listing)
    require_capabilities(playable, allow)
    if isinstance(playable, Package) and playable.capabilities.everything:
        shared.say(permission_card(playable, THIS_PLATFORM) + "\n")
    casting.require_consent(casting.Role(listing, playable), allow, basic)
    preferences.save(shared.home(), **listing.choice)
    client.ask(shared.home(), requests.Reload(preference="pet"))
    if isinstance(playable, Package) and playable.triggers:
        shared.say(tr("This version runs no triggers, so nothing is watched and nothing has been granted."))
    shared.say(tr("{name} is your pet now.", name=listing.name))


@click.command(
    help=tr("Go back to a pet's previous version. Do it again to undo it."), epilog=shared.example("rollback my-pet")
)
@click.argument("identity", metavar="ID")
def rollback(identity: str) -> None:
    home = shared.home()
    listing = catalog.find(home, identity)
    if (previous := installer.versions(home, listing.id)[1]) is None:
        raise UserError(tr("“{name}” has no previous version. One is kept from each update.", name=listing.id))
    check(catalog.listing_of(home, previous), quiet=True)
    installer.roll_back(home, listing.id)
    client.ask(home, requests.Reload(pet=listing.id))
    shared.say(tr("{name} is back at version {version}.", name=listing.name, version=previous.version))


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
    if _current_id(home) == listing.id:
        preferences.save(home, **catalog.builtin().choice)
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
@click.argument("name", type=click.Choice(["size", "do-not-disturb", "reduced-motion", "mute", "start-at-login"]))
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


COMMANDS = (install, list_pets, show, enable, disable, rollback, uninstall, set_preference)
