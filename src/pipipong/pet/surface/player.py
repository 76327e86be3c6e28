"""Flips the frames of the playing clip, with one timer set for the next of them."""

import time
from collections.abc import Callable
from itertools import islice
from typing import Any

from pipipong.base.loop import Loop
from pipipong.pet.model.pet import Clip, Pet
from pipipong.pet.renderer.protocol import Draw, Pixels, Raster
from pipipong.pet.runtime.cues import PlayClip
from pipipong.pet.runtime.timing import Timeline
from pipipong.pet.surface.frames import FrameStore, Key
from pipipong.pet.surface.interface import Surface

FRAMES_AHEAD = 3
FRAMES_FETCHED_EARLY = 200
"""The core actions' come first. It is all of an ordinary pet, so that no event waits for decoding."""


class Player:
    def __init__(self, loop: Loop, surface: Surface, ask: Callable[[Draw], None]) -> None:
        self._surface = surface
        self.frames = FrameStore(surface.prepare, ask)
        self._timer = loop.timer(self._show)
        self._pet: Pet | None = None
        self._fit: Raster | None = None
        """The portrait's raster. When it changes, all the others have."""
        self._keys: list[Key] = []
        self._timeline: Timeline | None = None
        self._started_at = 0.0
        self._on_screen: object = None
        self._reduced_motion = self._paused = False
        self.cue: PlayClip | None = None
        self.frames_drawn = 0

    @property
    def timer_running(self) -> bool:
        return self._timer.active

    @property
    def draws(self) -> bool:
        return self._fit is not None and not self._paused

    def set_pet(self, pet: Pet | None) -> None:
        """None stops everything, until a renderer is back."""
        self._pet, self.cue, self._keys, self._fit = pet, None, [], None
        self._timer.stop()
        self.frames.start_over((), new_renderer=True)
        self.refit()

    def configure(self, *, paused: bool, reduced_motion: bool) -> None:
        if (paused, reduced_motion) != (self._paused, self._reduced_motion):
            self._paused, self._reduced_motion = paused, reduced_motion
            self._follow_cue()

    def refit(self) -> None:
        if self._pet is None or (fit := self._surface.raster(self._pet.portrait)) == self._fit:
            return
        self._fit, self._on_screen = fit, None
        core_first = sorted(self._pet.actions.items(), key=lambda item: not item[0].startswith("core."))
        clips = [*(self._pet.clips[action.clip] for _, action in core_first), *self._pet.clips.values()]
        likely = dict.fromkeys(key for clip in clips for key in self._keys_of(clip))
        self.frames.start_over(islice(likely, FRAMES_FETCHED_EARLY), new_renderer=False)
        self._follow_cue()

    def play(self, cue: PlayClip) -> None:
        self.cue, self._started_at = cue, time.monotonic()
        self._follow_cue()

    def frame_of(self, clip: Clip, picture: int) -> Any | None:
        raster = self._surface.raster(clip)
        return self.frames.get((picture, raster)) if raster else None

    def receive(self, pixels: Pixels | None) -> None:
        """None is the answer for a picture that cannot be drawn."""
        if pixels:
            self.frames.receive(pixels)
        else:
            self.frames.lose()
        self._show(arrived=(pixels.picture, pixels.raster) if pixels else None)
        if not self._paused:
            self.frames.fetch_ahead()

    def _keys_of(self, clip: Clip) -> list[Key]:
        raster = self._surface.raster(clip)
        return [(frame.picture, raster) for frame in clip.frames] if raster else []

    def _follow_cue(self) -> None:
        if self._pet is None or self.cue is None:
            return
        clip, still = self._pet.clips[self.cue.clip], self.cue.still
        if still is None and self._reduced_motion:
            # A pose is clearest half way through. Most clips begin close to idle.
            still = 0 if clip is self._pet.portrait else len(clip.frames) // 2
        self._anchor, keys = clip.anchor, self._keys_of(clip)
        self._keys = keys if still is None else keys[still : still + 1]
        self._timeline = Timeline(clip, self.cue.plays, self.cue.slowdown) if still is None else None
        self._show()

    def _show(self, arrived: Key | None = None) -> None:
        if self._paused or not self._keys:
            self._timer.stop()
            return
        elapsed_ms = (time.monotonic() - self._started_at) * 1000
        index, wait_ms = self._timeline.at(elapsed_ms) if self._timeline else (0, None)
        key = self._keys[index]
        if (frame := self.frames.get(key)) is None and arrived and arrived in self._keys:
            # On a slow machine a late frame is better than none.
            key, frame = arrived, self.frames.get(arrived)
        if frame is not None and (key, self._anchor) != self._on_screen:
            self._on_screen = key, self._anchor
            self.frames_drawn += 1
            self._surface.draw(frame, self._anchor)
        for step in range(1, FRAMES_AHEAD):
            self.frames.want(self._keys[(index + step) % len(self._keys)])
        if wait_ms is None:
            self._timer.stop()
        else:
            self._timer.start(wait_ms / 1000)
