"""Gives raw bytes to everything that reads a zip, or the headers of a picture or a sound."""

import json
import struct
import tempfile
from contextlib import suppress
from pathlib import Path

import harness
from ppas.samples import stored, zeros, zip_bytes
from support.packages import picture, tone

from pipipong.pet.formats import picture_header, picture_metadata, sound_header
from pipipong.pet.formats.atlas.reader import read_pack
from pipipong.pet.formats.ppas import cover, reader
from pipipong.pet.model.findings import RefusedError

FOLDER = tempfile.TemporaryDirectory()
PATH = Path(FOLDER.name) / "fuzzed.zip"


def target(data):
    picture_header.declared_size(data)
    picture_metadata.stripped(data)
    sound_header.declared_duration_ms(data)
    sound_header.is_cut_short(data)
    PATH.write_bytes(data)
    draft = reader.read(PATH, "linux", thorough=True)
    assert draft.reading.failed == (draft.package is None)
    cover.package_root(PATH)
    cover.read_cover(PATH)
    with suppress(RefusedError):
        read_pack(PATH).sheet_bytes()


def seeds():
    atlas = [stored("dot/pet.json", json.dumps({"id": "dot"}).encode())]
    atlas += [stored("dot/spritesheet.png", picture(size=(192, 234)))]
    manifest = stored("manifest.json", json.dumps({"packageId": "dot", "defaultLocale": "en"}).encode())
    small = [manifest, stored("i18n/", b""), stored("i18n/en.json", b"{}"), zeros("é.bin", 999), stored(".DS_Store")]
    vorbis = b"\x01vorbis" + struct.pack("<IBI", 0, 1, 8000) + bytes(14)
    ogg = b"OggS\0\4" + struct.pack("<q12xBB", 800, 1, len(vorbis)) + vorbis
    whole = [stored(name, data) for name, data in harness.small_package().items()]
    return [*map(zip_bytes, (whole, atlas, small)), picture(), picture(kind="webp"), tone(0.01), ogg]


harness.run(target, seeds())
