"""Flips cached frames, with one timer set for the next of them. Missing frames are asked of the renderer."""

import time
from collections import OrderedDict
from collections.abc import Callable
from typing import Any

from pipipong.base.loop import Loop
from pipipong.pet.model.pet import Pet
from pipipong.pet.renderer.protocol import Draw, Pixels, Raster
from pipipong.pet.runtime.cues import PlayClip
from pipipong.pet.runtime.timing import Timeline
from pipipong.pet.surface.interface import Surface

CACHE_BYTES = 4 * 2**20
MIN_CACHED_FRAMES = 24
"""At large sizes this outweighs the byte limit, so that a loop is not scaled anew on every turn."""
FRAMES_AHEAD = 3


class Player:
    def __init__(self, loop: Loop, surface: Surface, ask: Callable[[Draw], None]) -> None:
        self._surface = surface
        self._ask = ask
        self._timer = loop.timer(self._show)
        self._pet: Pet | None = None
        self._raster: Raster | None = None
        self._cache: OrderedDict[int, Any] = OrderedDict()
        self._asked: set[int] = set()
        self._pictures: list[int] = []
        self._timeline: Timeline | None = None
        self._started_at = 0.0
        self._on_screen: int | None = None
        self._reduced_motion = self._paused = False
        self.cue: PlayClip | None = None
        self.frames_drawn = 0

    @property
    def timer_running(self) -> bool:
        return self._timer.active

    def set_pet(self, pet: Pet | None) -> None:
        """None stops everything, until a renderer is back."""
        self._pet, self.cue, self._pictures, self._raster = pet, None, [], None
        self._timer.stop()
        self.refit()

    def configure(self, *, paused: bool, reduced_motion: bool) -> None:
        if (paused, reduced_motion) != (self._paused, self._reduced_motion):
            self._paused, self._reduced_motion = paused, reduced_motion
            if self.cue:
                self.play(self.cue)

    def refit(self) -> None:
        raster = self._surface.raster() if self._pet else None
        if raster != self._raster or raster is None:
            self._raster, self._on_screen = raster, None
            self._cache.clear()
            self._asked.clear()
            self._show()

    def play(self, cue: PlayClip) -> None:
        assert self._pet
        clip, still = self._pet.clips[cue.clip], cue.still
        if still is None and self._reduced_motion:
            # A pose is clearest half way through. Most clips begin close to idle.
            still = 0 if clip is self._pet.portrait else len(clip.frames) // 2
        frames = clip.frames if still is None else clip.frames[still : still + 1]
        self.cue, self._pictures = cue, [frame.picture for frame in frames]
        self._timeline = Timeline(clip, cue.loop, cue.slowdown) if still is None else None
        self._started_at = time.monotonic()
        self._show()

    def receive(self, pixels: Pixels) -> None:
        if pixels.raster != self._raster:
            return
        self._asked.discard(pixels.picture)
        self._cache[pixels.picture] = self._surface.prepare(pixels)
        while len(self._cache) > max(MIN_CACHED_FRAMES, CACHE_BYTES // len(pixels.rgba)):
            self._cache.popitem(last=False)
        self._show(arrived=pixels.picture)

    def _show(self, arrived: int | None = None) -> None:
        if self._paused or not self._pictures or self._raster is None:
            self._timer.stop()
            return
        elapsed_ms = (time.monotonic() - self._started_at) * 1000
        index, wait_ms = self._timeline.at(elapsed_ms) if self._timeline else (0, None)
        picture: int | None = self._pictures[index]
        if picture not in self._cache:
            # On a slow machine a late frame is better than none.
            picture = arrived if arrived in self._pictures else None
        if picture is not None:
            self._cache.move_to_end(picture)
            if picture != self._on_screen:
                self._on_screen = picture
                self.frames_drawn += 1
                self._surface.draw(self._cache[picture])
        self._fetch_from(index, self._raster)
        if wait_ms is None:
            self._timer.stop()
        else:
            self._timer.start(wait_ms / 1000)

    def _fetch_from(self, index: int, raster: Raster) -> None:
        for step in range(FRAMES_AHEAD):
            picture = self._pictures[(index + step) % len(self._pictures)]
            # Each arrival asks again, so a cap on open requests loses nothing, and a slow renderer is not buried.
            if picture not in self._cache and picture not in self._asked and len(self._asked) < 2 * FRAMES_AHEAD:
                self._asked.add(picture)
                self._ask(Draw(picture, raster))
