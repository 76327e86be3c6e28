"""Every pet that can be chosen: the built-in one, installed ones, and those in other programs' folders."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import chain, count
from pathlib import Path

from pipipong.base.errors import UserError
from pipipong.base.i18n import tr
from pipipong.base.text import closest, plain
from pipipong.pet.formats.atlas.pack import Pack
from pipipong.pet.formats.atlas.reader import pet_id, read_pack
from pipipong.pet.formats.container import unreadable
from pipipong.pet.library import store
from pipipong.pet.model.findings import RefusedError

BUILTIN_FOLDER = Path(__file__).parents[1] / "builtin"
# Hidden folders, and another importer's half-copied ones.
_NOT_A_PET = re.compile(r"^\.|^__MACOSX$|\.importing-\d+-\d+$")


class Source(StrEnum):
    BUILTIN = "built-in"
    INSTALLED = "installed"
    CODEX = "codex"
    PETDEX = "petdex"
    PATH = "path"


@dataclass(frozen=True)
class Listing:
    id: str
    source: Source
    path: Path
    content: Pack | RefusedError

    @property
    def name(self) -> str:
        return self.content.name if isinstance(self.content, Pack) else self.id

    @property
    def trusted(self) -> bool:
        return self.source is Source.BUILTIN

    @property
    def pack(self) -> Pack:
        if isinstance(self.content, RefusedError):
            raise self.content
        return self.content


def listing_at(path: Path, source: Source = Source.PATH) -> Listing:
    try:
        pack = read_pack(path)
    except RefusedError as error:
        return Listing(pet_id(plain(path.name.removesuffix(".zip"))) or "pet", source, path, error)
    return Listing(pack.id, source, pack.path, pack)


def builtin() -> Listing:
    return listing_at(BUILTIN_FOLDER, Source.BUILTIN)


def install_folder(home: Path, identity: str, version: str, digest: str) -> Path:
    return home / "pets" / identity / version / digest


def foreign_folders() -> list[tuple[Source, Path]]:
    codex = Path(os.environ.get("CODEX_HOME") or "~/.codex").expanduser()
    petdex = Path("~/.petdex/pets").expanduser()
    return [(Source.CODEX, codex / "pets"), (Source.CODEX, codex / "avatars"), (Source.PETDEX, petdex)]


def listings(home: Path) -> Iterator[Listing]:
    """Lazy, so that finding one pet reads few. A copy is listed once; a namesake gets an id of its own."""
    by_id: dict[str, Listing] = {}
    seen: set[object] = set()
    for listing in _candidates(home):
        content = listing.content
        essence = (content.id, content.fingerprint) if isinstance(content, Pack) else (listing.id, str(content))
        if essence in seen and listing.source is not Source.INSTALLED:
            continue
        seen.add(essence)
        choices = chain((listing.id, pet_id(plain(listing.path.stem))), (f"{listing.id}-{n}" for n in count(2)))
        identity = next(choice for choice in choices if choice and choice not in by_id)
        by_id[identity] = replace(listing, id=identity)
        yield by_id[identity]


def find(home: Path, identity: str) -> Listing:
    """By id, else by display name or folder name."""
    others = []
    for listing in listings(home):
        if listing.id == identity:
            return listing
        others.append(listing)
    wanted = pet_id(plain(identity))
    for listing in others:
        if wanted and wanted in (listing.id, pet_id(listing.name), pet_id(plain(listing.path.name))):
            return listing
    meant = closest(wanted, (listing.id for listing in others))
    hint = tr("Did you mean “{name}”?", name=meant) if meant else tr("“pipipong list” shows the pets that you have.")
    raise UserError(tr("There is no pet or path called “{name}”. {hint}", name=plain(identity), hint=hint))


def find_or_open(home: Path, id_or_path: str) -> Listing:
    """A bare word is an id first, so that a folder which happens to have a pet's name does not hide the pet."""
    path = Path(os.path.expanduser(id_or_path))  # noqa: PTH111 - `Path` raises for an unknown ~user
    if path.name != id_or_path:
        return listing_at(path)
    if not os.path.lexists(path):
        return find(home, id_or_path)
    return next((listing for listing in listings(home) if listing.id == id_or_path), None) or listing_at(path)


def _candidates(home: Path) -> Iterator[Listing]:
    yield builtin()
    with store.transaction(home) as connection:
        rows = connection.execute("SELECT id, version, digest FROM installs ORDER BY id").fetchall()
    for identity, version, digest in rows:
        yield replace(listing_at(install_folder(home, identity, version, digest), Source.INSTALLED), id=identity)
    for source, folder in foreign_folders():
        try:
            paths = sorted(folder.iterdir())
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError as error:
            yield Listing(source.value, source, folder, unreadable(str(folder), error))
            continue
        for path in paths:
            is_plain_file = os.path.isfile(path) and path.suffix.lower() != ".zip"  # noqa: PTH113 - never raises
            if not is_plain_file and not _NOT_A_PET.search(path.name):
                yield listing_at(path, source)
