"""The files of a pet that the library keeps, and the digest that addresses them."""

import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from pipipong.pet.formats import container
from pipipong.pet.formats.atlas.pack import Pack
from pipipong.pet.formats.atlas.reader import MANIFEST_NAMES, MAX_JSON_BYTES, PROGRAM_NAME
from pipipong.pet.formats.ppas.package import Package
from pipipong.pet.model.findings import RefusedError

_CREDITS = re.compile(r"(licen[cs]e|copying|notice|credits|readme)[\w-]*(\.md|\.txt)?", re.IGNORECASE)


class Contents(NamedTuple):
    hashes: dict[str, str]
    read: Callable[[str], bytes]

    @property
    def digest(self) -> str:
        """Of names and contents, so it is the same for a folder and for any zip of it."""
        listing = "".join(f"{self.hashes[name]} {name}\n" for name in sorted(self.hashes))
        return hashlib.sha256(listing.encode()).hexdigest()


def contents_of(pet: Pack | Package) -> Contents:
    if isinstance(pet, Package):
        return Contents({name: file.sha256 for name, file in pet.files.items()}, pet.read)
    files = credits_of(pet)
    with suppress(RefusedError):
        if pet.files.size(PROGRAM_NAME) is not None:
            files[PROGRAM_NAME] = container.read(pet.files, PROGRAM_NAME, MAX_JSON_BYTES)
    files[MANIFEST_NAMES[0]] = container.read(pet.files, pet.manifest_name, MAX_JSON_BYTES)
    files[pet.sheet_name] = pet.sheet_bytes()
    return Contents({name: hashlib.sha256(data).hexdigest() for name, data in files.items()}, files.__getitem__)


def credits_of(pack: Pack) -> dict[str, bytes]:
    """An atlas pack's licences and README. Scripts and other extras stay behind."""
    files = {}
    for name in filter(_CREDITS.fullmatch, pack.files.names()):
        with suppress(RefusedError):
            files[name] = container.read(pack.files, name, MAX_JSON_BYTES)
    return files
