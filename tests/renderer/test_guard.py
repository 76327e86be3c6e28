"""The host against a renderer that lies: a stand-in process that says what the test tells it to."""

import subprocess
import sys

import pytest

from pipipong.base.loop import SelectLoop
from pipipong.pet.library import catalog
from pipipong.pet.model.sheet import Survey
from pipipong.pet.renderer import protocol
from pipipong.pet.renderer.bridge import Bridge
from pipipong.pet.renderer.protocol import Draw, Pixels, Raster, Ready, Surveyed, encode
from pipipong.pet.runtime.cues import ActionStarted, PlayClip

RASTER = Raster(2, 2, 2, 2)
LIES = {
    "an unknown clip": encode(PlayClip("nonsense", True)),
    "an unknown action": encode(ActionStarted("\x1b[2J")),
    "a cue out of range": encode(PlayClip("idle", True, slowdown=float("nan"))),
    "out of range": encode(PlayClip("look", False, still=16)),
    "too many cues": encode(PlayClip("idle", True)) * 2000,
    "pixels that were not asked for": encode(Pixels(0, RASTER, b"short", bytes(2))),
    "an unexpected reply": encode(Pixels(0, RASTER, bytes(16), bytes(2))) * 2,
    "an answer to no ping": encode(protocol.Pong()) * 5,
    "a message of 4294967295 bytes": b"\xff" * 8,
    "a malformed message": b"\0\0\0\3abc",
}


class Recorder:
    def __init__(self, loop):
        self.loop, self.cause = loop, None

    def renderer_ready(self, pet, warnings):
        self.bridge.send(Draw(0, RASTER))

    def renderer_lost(self, cause):
        self.cause = cause
        self.loop.quit()

    def cue(self, cue):
        pass

    def pixels(self, pixels):
        assert len(pixels.rgba) == 16


@pytest.mark.parametrize("cause", LIES)
def test_a_renderer_that_breaks_the_protocol_is_ended(tmp_path, cause):
    greeting = encode(Ready(["seccomp"], True)) + encode(Surveyed(Survey(frozenset(), False, False)))
    (tmp_path / "lines").write_bytes(greeting + LIES[cause])
    script = "import os, sys; os.write(1, open(sys.argv[1], 'rb').read()); sys.stdin.buffer.read()"
    child = subprocess.Popen(
        [sys.executable, "-c", script, tmp_path / "lines"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )
    loop = SelectLoop()
    recorder = Recorder(loop)
    recorder.bridge = Bridge(loop, catalog.builtin().pack, True, recorder)
    recorder.bridge.start(child)
    loop.run()
    recorder.bridge.close()
    assert cause in recorder.cause
    assert child.poll() is not None
