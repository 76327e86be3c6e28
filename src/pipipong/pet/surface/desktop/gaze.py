"""Follows a moving pointer with the pet's eyes, and costs nothing while it rests."""

import time
from collections.abc import Callable

from PySide6.QtGui import QCursor

from pipipong.base.loop import Callback, Loop

FOLLOW_SECONDS = 0.08
LOSES_INTEREST_SECONDS = 1.2
GLANCE_SECONDS = 0.5
"""How often to check the pointer where the system cannot say that it has moved."""


class GazeFollower:
    def __init__(
        self,
        loop: Loop,
        on_next_motion: Callable[[Callback | None], None] | None,
        direction_to: Callable[[int, int], int | None],
        look: Callable[[int | None], None],
    ) -> None:
        self._on_next_motion, self._direction_to, self._look = on_next_motion, direction_to, look
        self._timer = loop.timer(self._follow)
        self._enabled = False
        self._direction: int | None = None
        self._position = QCursor.pos()
        self._moved_at = 0.0

    def set_enabled(self, enabled: bool) -> None:
        if enabled != self._enabled:
            self._enabled = enabled
            self._position, self._moved_at = QCursor.pos(), 0.0
            self._rest()

    def _follow(self) -> None:
        position, now = QCursor.pos(), time.monotonic()
        if position != self._position:
            self._position, self._moved_at = position, now
        if now - self._moved_at >= LOSES_INTEREST_SECONDS:
            self._rest()
            return
        self._turn(self._direction_to(position.x(), position.y()))
        self._timer.start(FOLLOW_SECONDS)

    def _rest(self) -> None:
        self._turn(None)
        self._timer.stop()
        if self._on_next_motion:
            # After a pause, so that a pointer which pushes against the screen's edge cannot keep us busy.
            self._on_next_motion((lambda: self._timer.start(FOLLOW_SECONDS / 4)) if self._enabled else None)
        elif self._enabled:
            self._timer.start(GLANCE_SECONDS)

    def _turn(self, direction: int | None) -> None:
        if direction != self._direction:
            self._direction = direction
            self._look(direction)
