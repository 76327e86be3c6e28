"""Knows whether a full-screen application is in front, while the user wants the pet to hide from one."""

from pipipong.base.loop import Callback, Loop
from pipipong.pet import providers
from pipipong.pet.model.notices import Notice
from pipipong.pet.providers.interface import FULL_SCREEN, Scope, Watcher


class FullScreenWatch:
    def __init__(self, loop: Loop, on_change: Callback) -> None:
        self._loop, self._on_change = loop, on_change
        self._watcher: Watcher | None = None
        self._in_front = False

    @property
    def covers(self) -> bool:
        """A watcher that has failed must not leave the pet hidden."""
        return self._in_front and self._watcher is not None and self._watcher.availability.available

    def follow(self, wanted: bool) -> None:
        if wanted and self._watcher is None:
            self._watcher = providers.watch(self._loop, Scope(FULL_SCREEN), self._on_notice, self._on_availability)
        elif self._watcher and not wanted:
            self._watcher.close()
            self._watcher, self._in_front = None, False

    def _on_notice(self, notice: Notice) -> None:
        self._in_front = notice.event == "entered"
        self._on_change()

    def _on_availability(self) -> None:
        self._in_front = self.covers
        self._on_change()
