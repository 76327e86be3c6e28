"""Tells a `.pppet` from an atlas pack, and reads what a list shows of it. Cheap, and checks nothing."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from pipipong.base.jsontext import JsonError, JsonObject, parse_object
from pipipong.base.text import plain
from pipipong.pet.formats import container
from pipipong.pet.formats.ppas import languages
from pipipong.pet.model.findings import RefusedError

_MANIFEST = "manifest.json"
_ATLAS_MANIFESTS = ("pet.json", "avatar.json")
_MOST_BYTES = 4 * 2**20


class Cover(NamedTuple):
    id: str
    name: str
    description: str
    version: str
    author: str
    license: str


def package_root(path: Path) -> Path | None:
    """The folder or archive of a package, if that is what the path names."""
    if path.name == _MANIFEST:
        return path.parent
    if path.suffix.lower() == ".pppet":
        return path
    names: list[str] = []
    with suppress(OSError, RefusedError):
        if path.is_dir():
            names = os.listdir(path)  # noqa: PTH208
        elif path.is_file() and path.suffix.lower() != ".json":
            from pipipong.pet.formats.zip_reader import ZipReader

            names = [entry.name.replace("\\", "/").rpartition("/")[2] for entry in ZipReader(path).entries]
    is_package = _MANIFEST in names or {"animations", "actions"} <= set(names)
    return path if is_package and not set(_ATLAS_MANIFESTS) & set(names) else None


def read_cover(path: Path) -> Cover:
    manifest: JsonObject = {}
    texts: dict[str, str] = {}
    with suppress(RefusedError, JsonError, OSError, KeyError, RecursionError):
        if path.is_dir():
            files: container.Container = container.Folder(path)
            names = [f"i18n/{name}" for name in container.Folder(path / "i18n").names()]
        else:
            files = archive = container.Zip(path)
            names = list(archive.entries)
        manifest = parse_object(container.read(files, _MANIFEST, _MOST_BYTES))
        default = f"i18n/{manifest.get('defaultLocale')}.json"
        for name in filter(names.__contains__, (default, languages.users_file(names, default))):
            texts |= languages.texts_of(parse_object(container.read(files, name, _MOST_BYTES)))

    def text(value: Any, limit: int = 80) -> str:
        return plain(value, limit) if isinstance(value, str) else ""

    identity, author = text(manifest.get("packageId"), 128) or plain(path.stem, 80), manifest.get("author")
    return Cover(
        id=identity,
        name=text(texts.get(text(manifest.get("nameKey"), 256))) or identity,
        description=texts.get(text(manifest.get("descriptionKey"), 256), ""),
        version=text(manifest.get("packageVersion")),
        author=text(author.get("name")) if isinstance(author, dict) else "",
        license=text(manifest.get("license")),
    )
