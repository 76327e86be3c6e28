"""Mutates each document of a valid package."""

import json
import random

import atheris
import harness
from mutation import mutate, words_of
from ppas.samples import FRAME, INTEGRITY, integrity_of

from pipipong.pet.formats.ppas.documents import SCHEMA_TYPES
from pipipong.pet.formats.ppas.schemas import generate

FILES = harness.small_package()
FILES[INTEGRITY] = integrity_of({FRAME: FILES[FRAME]})
DOCUMENTS = sorted(name for name in FILES if name.endswith(".json"))
WORDS = [*words_of([json.loads(generate(name)) for name in SCHEMA_TYPES]), *FILES, "core.idle", "custom.hop"]


def target(data):
    source, files = atheris.FuzzedDataProvider(data), dict(FILES)
    for _ in range(source.ConsumeIntInRange(1, 3)):
        name = source.PickValueInList(DOCUMENTS)
        files[name] = json.dumps(mutate(source, json.loads(files[name]), WORDS)).encode()
    harness.read_files(files)


harness.run(target, [random.Random(seed).randbytes(64) for seed in range(200)])
