"""Copies a pack into the library, or takes it out. The database row is the commit: files without one are litter."""

import hashlib
import re
import shutil
from enum import Enum, auto
from pathlib import Path

from pipipong.base.errors import UserError, explaining_writes
from pipipong.base.files import write_atomically
from pipipong.base.i18n import tr
from pipipong.pet.formats import container
from pipipong.pet.formats.atlas.pack import Pack
from pipipong.pet.formats.atlas.reader import MANIFEST_NAMES, MAX_JSON_BYTES, PROGRAM_NAME
from pipipong.pet.library import store
from pipipong.pet.library.catalog import install_folder
from pipipong.pet.model.findings import RefusedError
from pipipong.pet.model.preferences import BUILTIN_ID

_CREDITS = re.compile(r"(licen[cs]e|copying|notice|credits|readme)[\w-]*(\.md|\.txt)?", re.IGNORECASE)


class Outcome(Enum):
    INSTALLED = auto()
    UPDATED = auto()
    REPLACED = auto()
    UNCHANGED = auto()


class ConflictError(UserError):
    """Another pet has the id."""


def install(home: Path, pack: Pack, identity: str, *, replace: bool) -> Outcome:
    if identity == BUILTIN_ID:
        raise UserError(tr("“{name}” is the built-in pet's id. Choose another with --as ID.", name=identity))
    files = _files_to_keep(pack)
    summary = hashlib.sha256()
    for name, data in sorted(files.items()):
        summary.update(f"{name}\0{len(data)}\0".encode() + data)
    digest = summary.hexdigest()
    # The write lock is held throughout, so that two installs cannot sweep up each other's files.
    with store.transaction(home, write=True) as connection:
        present = connection.execute("SELECT version, digest FROM installs WHERE id = ?", (identity,)).fetchone()
        outcome = _decide(identity, present, pack.version, digest, replace)
        # Written even if unchanged: installing again repairs a damaged copy.
        _write(install_folder(home, identity, pack.version, digest), files)
        connection.execute(
            "INSERT OR REPLACE INTO installs VALUES (?, ?, ?, 'local')", (identity, pack.version, digest)
        )
    _sweep(home, identity)
    return outcome


def uninstall(home: Path, identity: str) -> None:
    with store.transaction(home, write=True) as connection:
        connection.execute("DELETE FROM installs WHERE id = ?", (identity,))
    _sweep(home, identity)


def _decide(identity: str, present: tuple[str, str] | None, version: str, digest: str, replace: bool) -> Outcome:
    if present is None:
        return Outcome.INSTALLED
    if present[1] == digest:
        return Outcome.UNCHANGED
    if _version_order(version) > _version_order(present[0]):
        return Outcome.UPDATED
    if replace:
        return Outcome.REPLACED
    raise ConflictError(
        tr(
            "Another “{name}” (version {version}) is installed. Use --replace, or --as ID to keep both.",
            name=identity,
            version=present[0],
        )
    )


def _version_order(version: str) -> tuple[list[int], bool]:
    """Atlas packs write versions freely ("2", "1.10"), so this is looser than semantic versioning."""
    release, _, prerelease = version.partition("-")
    return [*map(int, re.findall(r"[0-9]+", release)), 0, 0, 0][:4], not prerelease


def _files_to_keep(pack: Pack) -> dict[str, bytes]:
    """What plays, and what credits its authors. Scripts and other extras stay behind."""
    files = {}
    for name in pack.files.names():
        if name == PROGRAM_NAME or _CREDITS.fullmatch(name):
            try:
                files[name] = container.read(pack.files, name, MAX_JSON_BYTES)
            except RefusedError:
                continue
    files[MANIFEST_NAMES[0]] = container.read(pack.files, pack.manifest_name, MAX_JSON_BYTES)
    files[pack.sheet_name] = pack.sheet_bytes()
    return files


def _write(folder: Path, files: dict[str, bytes]) -> None:
    is_new = not folder.exists()
    try:
        with explaining_writes(folder):
            for name, data in files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                write_atomically(folder / name, data)
    except UserError:
        if is_new:
            shutil.rmtree(folder, ignore_errors=True)
        raise


def _sweep(home: Path, identity: str) -> None:
    with store.transaction(home, write=True) as connection:
        row = connection.execute("SELECT version, digest FROM installs WHERE id = ?", (identity,)).fetchone()
        root = home / "pets" / identity
        if row is None:
            litter = [root]
        else:
            kept = install_folder(home, identity, *row)
            litter = [path for path in (*root.iterdir(), *kept.parent.iterdir()) if path not in (kept, kept.parent)]
        for path in litter:
            shutil.rmtree(path, ignore_errors=True)
