"""The host's checks on what a renderer says (PPAS §16.4). It has decoded a stranger's file, so it is not believed.

Numbers are checked against the ranges in `cues.py` while they are decoded. Names and rates are checked here.
"""

from pipipong.pet.model.graph import BUILTIN_EFFECTS
from pipipong.pet.model.pet import Pet
from pipipong.pet.renderer.protocol import Pixels, ProtocolError, Raster
from pipipong.pet.runtime import cues
from pipipong.pet.runtime.allowance import Allowance

CUES_PER_SECOND = 800
BURST = 5000
"""Well above what the scheduler lets a package cause, also after the host was held up and the pipe has filled."""
CUES_PER_REQUEST = 8


class Guard:
    def __init__(self, pet: Pet) -> None:
        self._pet = pet
        self._allowance = Allowance(CUES_PER_SECOND, BURST)
        self._earned = 0

    def note_request(self) -> None:
        self._earned += CUES_PER_REQUEST

    def settle(self, unanswered_requests: int) -> None:
        """Cues that earlier requests could have caused, but did not, cannot be saved up for a flood."""
        self._earned = min(self._earned, unanswered_requests * CUES_PER_REQUEST)

    def check_cue(self, cue: cues.Cue, now: float) -> None:
        if self._earned:
            self._earned -= 1
        elif not self._allowance.take(now * 1000):
            raise ProtocolError("too many cues")
        pet = self._pet
        match cue:
            case cues.ActionStarted() | cues.ActionEnded() if cue.action not in pet.actions:
                raise ProtocolError("an unknown action")
            case cues.ActionStarted() | cues.TriggerSkipped() if cue.trigger_id not in (None, *pet.reactions):
                raise ProtocolError("an unknown trigger")
            case cues.PlayClip() if cue.clip not in pet.clips or (cue.still or 0) >= len(pet.clips[cue.clip].frames):
                raise ProtocolError("an unknown clip or frame")
            case cues.PlaySound() if cue.asset not in pet.sounds:
                raise ProtocolError("an unknown sound")
            case cues.SpawnEffect() if cue.effect not in pet.clips and cue.effect not in BUILTIN_EFFECTS:
                raise ProtocolError("an unknown effect")


def check_pixels(pixels: Pixels, picture: int, raster: Raster) -> None:
    if (pixels.picture, pixels.raster) != (picture, raster):
        raise ProtocolError("pixels that were not asked for")
    pixels.unpack()
