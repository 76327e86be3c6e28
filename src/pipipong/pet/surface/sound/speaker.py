"""The host's side: starts the sound process when an action may need it, limits what it plays, and ends it."""

import os
import time
from collections.abc import Callable, Iterable
from contextlib import suppress

from pipipong.base.child import start_python
from pipipong.base.errors import UserError
from pipipong.base.loop import Loop
from pipipong.pet.renderer.link import Link
from pipipong.pet.runtime.allowance import Allowance
from pipipong.pet.runtime.cues import PlaySound
from pipipong.pet.surface.sound.messages import Hush, Load, Sound

SOUNDS_PER_SECOND = MOST_AT_ONCE = 4
LINGER_SECONDS = 2.0
RETRY_SECONDS = 60.0
"""After the process has gone by itself, which it does when there is no sound device."""


class Speaker:
    def __init__(self, loop: Loop, read: Callable[[str], bytes]) -> None:
        self._loop, self._read = loop, read
        self._link: Link | None = None
        self._loaded: set[str] = set()
        self._allowance = Allowance(SOUNDS_PER_SECOND, MOST_AT_ONCE)
        self._ends: list[float] = []
        self._failed_at = -RETRY_SECONDS
        self._idle = loop.timer(self.close)
        self._muted = False
        self.sounds_played = 0

    def set_muted(self, muted: bool) -> None:
        self._muted = muted
        if muted:
            self.close()

    def prepare(self, assets: Iterable[str]) -> None:
        """As an action begins, so that its sounds are decoded by the time it wants them."""
        for asset in assets:
            if link := self._open():
                self._idle.stop()
                if asset not in self._loaded:
                    self._loaded.add(asset)
                    with suppress(UserError):
                        link.send(Load(asset, self._read(asset)))

    def play(self, cue: PlaySound, duration_ms: int) -> None:
        now = time.monotonic()
        self._ends = [end for end in self._ends if end > now]
        if len(self._ends) < MOST_AT_ONCE and self._allowance.take(now * 1000):
            self.prepare([cue.asset])
            if self._link:
                self._link.send(Sound(cue.asset, cue.volume))
                self._ends.append(now + duration_ms / 1000)
                self.sounds_played += 1

    def finish(self, *, cut_short: bool) -> None:
        if self._link:
            if cut_short:
                self._link.send(Hush())
                self._ends = []
            self._idle.start(LINGER_SECONDS + max((end - time.monotonic() for end in self._ends), default=0))

    def close(self) -> None:
        if self._link:
            self._link.close()
        self._link, self._loaded, self._ends = None, set(), []

    def _open(self) -> Link | None:
        if self._link is None and not self._muted and time.monotonic() - self._failed_at >= RETRY_SECONDS:
            try:
                child = start_python(["-P", "-m", "pipipong.pet.surface.sound.process", str(os.getpid())])
            except OSError as error:
                self._on_failure(str(error))
                return None
            self._link = Link(self._loop, child, lambda _reply: None, self._on_failure)
        return self._link

    def _on_failure(self, cause: str) -> None:
        self._failed_at = time.monotonic()
        self.close()
