"""Has the sandbox draw an action's frames. Calls block, so they belong on a thread; nothing here uses Qt."""

import zlib
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from itertools import accumulate
from math import ceil
from typing import NamedTuple

from pipipong.pet.library.catalog import Listing, Playable
from pipipong.pet.model.pet import LASTING_ACTIONS, Clip, Pet
from pipipong.pet.renderer.job import Job
from pipipong.pet.renderer.protocol import Raster
from pipipong.pet.tools.film import Shot, film

_MOST_FRAMES, _MOST_SCENES = 48, 240
"""A longer action keeps its length, and shows fewer of its frames."""
_PAUSE_MS = 500
"""Between two showings of an action that the pet plays only once."""


class Cut(NamedTuple):
    """Which action to draw, and the pixels that it has to fit into."""

    action: str
    width: int
    height: int
    staged: bool = False
    """With the moves and effects of its graph, and not only the clip that stands for it."""
    still: bool = False


class Reel(NamedTuple):
    width: int
    height: int
    frames: tuple[bytes, ...]
    """Premultiplied RGBA, deflated."""
    ends_ms: tuple[float, ...]

    @property
    def size(self) -> int:
        return sum(map(len, self.frames))

    def at(self, elapsed_ms: float) -> tuple[bytes, float | None]:
        """The pixels, and for how long they stay."""
        moment = elapsed_ms % self.ends_ms[-1]
        index = bisect_right(self.ends_ms, moment)
        return zlib.decompress(self.frames[index]), self.ends_ms[index] - moment if len(self.frames) > 1 else None


@contextmanager
def studio(listing: Listing, playable: Playable | None) -> Iterator[Callable[[Cut], Reel]]:
    """A renderer for this pet alone, so that one pack cannot tamper with another's pictures."""
    playable = playable or listing.load()
    with Job() as job:
        pet, _ = job.open(playable, listing.trusted)
        yield partial(_shoot, job, pet)


def _shoot(job: Job, pet: Pet, cut: Cut) -> Reel:
    name = pet.resolve(cut.action)
    action = pet.actions[name]
    if cut.staged and action.graph and not cut.still:
        shots, durations = _thinned(film(pet, name), _MOST_SCENES)
        size, frames = _scenes(job, pet, shots, cut)
    else:
        clip = pet.clips[action.clip]
        plain_action = type(action)(action.clip, slowdown=action.slowdown)
        shots, durations = _thinned(film(Pet(pet.clips, {name: plain_action}), name), 1 if cut.still else _MOST_FRAMES)
        raster = _fitted(pet, clip, cut)
        packed = {number: zlib.compress(job.draw(number, raster), 1) for number in {shot.picture for shot in shots}}
        size, frames = (raster.width, raster.height), [packed[shot.picture] for shot in shots]
    if name not in LASTING_ACTIONS:
        durations[-1] += _PAUSE_MS
    return Reel(*size, tuple(frames), tuple(accumulate(durations)))


def _thinned(shots: list[Shot], most: int) -> tuple[list[Shot], list[float]]:
    step = ceil(len(shots) / most)
    groups = [shots[start : start + step] for start in range(0, len(shots), step)]
    return [group[0] for group in groups], [sum(shot.duration_ms for shot in group) for group in groups]


def _fitted(pet: Pet, clip: Clip, cut: Cut) -> Raster:
    scale = min(cut.width / clip.width, cut.height / clip.height)
    crisp = pet.pixel_art and scale >= 1
    return Raster(max(1, int(clip.width * scale)), max(1, int(clip.height * scale)), nearest=crisp)


def _scenes(job: Job, pet: Pet, shots: list[Shot], cut: Cut) -> tuple[tuple[int, int], list[bytes]]:
    # Late, because only this needs Pillow. It arranges the sandbox's raw pixels, and decodes nothing.
    from pipipong.pet.tools import previews, scenery

    left, top, right, bottom = scenery.extent(shots)
    zoom = min(cut.width / (right - left), cut.height / (bottom - top))
    picture = lru_cache(32)(partial(previews.picture, job))
    size, frames = (1, 1), []
    for scene in scenery.draw(
        pet, shots, zoom, lambda clip, n: picture(n, Raster(*scenery.canvas_size(clip, zoom), nearest=pet.pixel_art))
    ):
        size = scene.size
        frames.append(zlib.compress(scene.convert("RGBa").tobytes(), 1))
    return size, frames
