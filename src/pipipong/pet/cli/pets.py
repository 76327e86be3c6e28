"""Commands that list pets, choose one, and change preferences. Each reaches a running pet before it returns."""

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
from pipipong.pet.formats.atlas.reader import NO_VERSION
from pipipong.pet.formats.ppas.consent import permission_card
from pipipong.pet.formats.ppas.cover import Cover
from pipipong.pet.formats.ppas.package import Package
from pipipong.pet.library import catalog, installer, preferences
from pipipong.pet.library.catalog import Listing, Source
from pipipong.pet.model.findings import RefusedError
from pipipong.pet.model.preferences import BUILTIN_ID

_SOURCE_NAMES = {
    Source.BUILTIN: translatable("built in"),
    Source.INSTALLED: translatable("installed"),
    Source.CODEX: "Codex",
    Source.PETDEX: "Petdex",
}
_SWITCHES = {"on": True, "off": False}


def current_id(home: Path) -> str:
    chosen = preferences.load(home)
    try:
        return catalog.current(home, chosen).id
    except UserError:
        return BUILTIN_ID


@click.command("list", help=tr("List your pets, with those of Codex and Petdex."), epilog=shared.example("list --json"))
@shared.json_option
def list_pets(as_json: bool) -> None:
    home = shared.home()
    listings, current = list(catalog.listings(home)), current_id(home)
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
        shared.say_json(_describe(listing, current_id(home)) | details)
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


@click.command(help=tr("Stop using a pet, and go back to the built-in one."), epilog=shared.example("disable my-pet"))
@click.argument("identity", metavar="ID")
def disable(identity: str) -> None:
    listing = catalog.find(shared.home(), identity)
    if listing.source is Source.BUILTIN:
        raise UserError(tr("The built-in pet stands in for all others. Enable another, or run “pipipong stop”."))
    retire(listing)
    shared.say(tr("{name} is not in use.", name=listing.name))


def retire(listing: Listing) -> None:
    home = shared.home()
    if current_id(home) == listing.id:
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


COMMANDS = (list_pets, show, enable, disable, set_preference)
