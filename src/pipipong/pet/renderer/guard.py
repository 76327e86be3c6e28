"""The host's checks on what a renderer says (PPAS §16.4). It has decoded a stranger's file, so it is not believed."""

from pipipong.pet.model.pet import Pet
from pipipong.pet.renderer.protocol import Pixels, ProtocolError, Raster
from pipipong.pet.runtime.cues import Cue, PlayClip

MIN_SLOWDOWN, MAX_SLOWDOWN = 0.25, 10.0
CUES_PER_SECOND = 100
"""Above a chain of single 16 ms frames, the most that a pack can cause by itself."""
CUES_PER_REQUEST = 6
_BURST = 200


class Guard:
    def __init__(self, pet: Pet, now: float) -> None:
        self._pet = pet
        self._allowance = float(_BURST)
        self._earned = 0
        self._checked_at = now

    def note_request(self) -> None:
        self._earned += CUES_PER_REQUEST

    def settle(self, unanswered_requests: int) -> None:
        """Cues that earlier requests could have caused, but did not, cannot be saved up for a flood."""
        self._earned = min(self._earned, unanswered_requests * CUES_PER_REQUEST)

    def check_cue(self, cue: Cue, now: float) -> None:
        self._check_rate(now)
        if not isinstance(cue, PlayClip):
            if cue.action not in self._pet.actions:
                raise ProtocolError("an unknown action")
        elif (clip := self._pet.clips.get(cue.clip)) is None:
            raise ProtocolError("an unknown clip")
        elif not MIN_SLOWDOWN <= cue.slowdown <= MAX_SLOWDOWN or (cue.still or 0) not in range(len(clip.frames)):
            raise ProtocolError("a cue out of range")

    def _check_rate(self, now: float) -> None:
        if self._earned:
            self._earned -= 1
            return
        # Up to a minute's worth may be waiting in the pipe, if the host was suspended.
        refill = min(now - self._checked_at, 60) * CUES_PER_SECOND
        self._allowance = max(self._allowance, min(self._allowance + refill, max(_BURST, refill))) - 1
        self._checked_at = now
        if self._allowance < 0:
            raise ProtocolError("too many cues")


def check_pixels(pixels: Pixels, picture: int, raster: Raster) -> None:
    """The host wraps these bytes in an image without copying, so their length must be exact."""
    lengths = len(pixels.rgba), len(pixels.mask)
    if (pixels.picture, pixels.raster, lengths) != (
        picture,
        raster,
        (raster.width * raster.height * 4, raster.mask_length),
    ):
        raise ProtocolError("pixels that were not asked for")
