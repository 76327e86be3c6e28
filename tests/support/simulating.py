"""Runs a built package on the virtual clock."""

import tempfile
from pathlib import Path

from pipipong.pet.formats.ppas.reader import open_package
from pipipong.pet.tools.script import Line
from pipipong.pet.tools.simulation import Simulation


def package_of(builder):
    with tempfile.TemporaryDirectory() as folder:
        return open_package(builder.folder(Path(folder)))


def pet_of(builder):
    return package_of(builder).pet


def happens(at, name, **fields):
    """`custom.x` and `core.x` are played; `task.x`, `voice.x` and `pet.x` are events."""
    family, _, event = name.partition(".")
    providers = {"task": "pipipong.task", "voice": "pipipong.voice", "pet": "pet.interaction"}
    return Line(at, provider=providers[family], event=event, fields=fields) if family in providers else Line(at, name)


def notice(at, provider, event, fields=None, **details):
    return Line(at, provider=provider, event=event, fields=fields or {}, **details)


class Record:
    def __init__(self, builder, *script, seed=0, until=None, platform="linux", deny=()):
        package = package_of(builder)
        simulation = Simulation(package, package.pet, platform=platform, seed=seed, denied=deny)
        self.lines = [output.as_json() for output in simulation.run(list(script), until)]

    def of(self, kind, *fields):
        return [(line["at"], *(line[field] for field in fields)) for line in self.lines if line["type"] == kind]

    @property
    def clips(self):
        return [(at, clip.removeprefix("clip.")) for at, clip in self.of("pet.playClip", "clip") if clip != "clip.idle"]

    @property
    def starts(self):
        """Without the idle that every record begins with."""
        return self.of("action.started", "action")[1:]

    @property
    def matches(self):
        return [(at, name.removeprefix("trigger.")) for at, name in self.of("trigger.matched", "triggerId")]

    @property
    def skips(self):
        return self.of("trigger.skipped", "reason")

    def end_of(self, action):
        return next((at, result) for at, name, result in self.of("action.ended", "action", "result") if name == action)
