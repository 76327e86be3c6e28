"""Runs a built package on the virtual clock."""

import tempfile
from pathlib import Path

from pipipong.pet.formats.ppas.reader import open_package
from pipipong.pet.model.behavior import Behavior
from pipipong.pet.tools.simulation import Line, as_json, simulate


def pet_of(builder):
    with tempfile.TemporaryDirectory() as folder:
        return open_package(builder.folder(Path(folder))).pet


def happens(at, name, **fields):
    """`custom.x` and `core.x` are played; `task.x`, `voice.x` and `pet.x` are events."""
    family, _, event = name.partition(".")
    providers = {"task": "pipipong.task", "voice": "pipipong.voice", "pet": "pet.interaction"}
    return Line(at, provider=providers[family], event=event, fields=fields) if family in providers else Line(at, name)


class Record:
    def __init__(self, builder, *script, seed=0, until=None, platform="linux"):
        cues = simulate(pet_of(builder), Behavior(), list(script), platform=platform, seed=seed, until_ms=until)
        self.lines = [as_json(at, cue) for at, cue in cues]

    def of(self, kind, *fields):
        return [(line["at"], *(line[field] for field in fields)) for line in self.lines if line["type"] == kind]

    @property
    def clips(self):
        return [(at, clip.removeprefix("clip.")) for at, clip in self.of("pet.playClip", "clip") if clip != "clip.idle"]

    @property
    def starts(self):
        """Without the idle that every record begins with."""
        return self.of("action.started", "action")[1:]

    def end_of(self, action):
        return next((at, result) for at, name, result in self.of("action.ended", "action", "result") if name == action)
