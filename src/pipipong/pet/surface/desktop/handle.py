"""Keeps a pet findable: one that stays invisible could not be dragged, and its menu could not be opened."""

import time
from collections.abc import Callable

from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from pipipong.base.loop import Loop
from pipipong.pet.model.pet import Point
from pipipong.pet.surface.desktop.body import Frame
from pipipong.pet.surface.desktop.overlay import blank_image, shape_of
from pipipong.pet.surface.labels import ICON

UNSEEN_SECONDS = 2.0
"""Of faint frames, less the time of visible ones, so that a flicker now and then does not count as being seen."""
_FAINT_SHARE = 0.005


def is_faint(mask: bytes) -> bool:
    return int.from_bytes(mask).bit_count() < 8 * len(mask) * _FAINT_SHARE


class Handle:
    """Passes frames on, and puts our icon in the place of faint ones once they have lasted too long."""

    def __init__(self, loop: Loop, show: Callable[[Frame, Point], None]) -> None:
        self._show = show
        self._timer = loop.timer(lambda: self.show(*self._last) if self._last else None)
        self._last: tuple[Frame, Point] | None = None
        self._unseen = self._since = 0.0

    def show(self, frame: Frame, anchor: Point) -> None:
        was_faint = self._last is not None and self._last[0].faint
        self._last = frame, anchor
        if was_faint or frame.faint or self._unseen:
            elapsed, self._since = time.monotonic() - self._since, time.monotonic()
            self._unseen = min(max(self._unseen + (elapsed if was_faint else -elapsed), 0), 2 * UNSEEN_SECONDS)
            self._timer.stop()
        if frame.faint and self._unseen >= UNSEEN_SECONDS:
            frame = _icon_in_place_of(frame)
        elif frame.faint:
            self._timer.start(UNSEEN_SECONDS - self._unseen)
        self._show(frame, anchor)


def _icon_in_place_of(frame: Frame) -> Frame:
    size = max(32, frame.size[0]), max(32, frame.size[1])
    image, box = blank_image(*size, frame.image.devicePixelRatio()), QRectF(size[0] / 2 - 16, size[1] / 2 - 16, 32, 32)
    painter = QPainter(image)
    painter.drawImage(box, QImage(str(ICON)))
    painter.end()
    return Frame(image, shape_of(image), size, int(box.top()))
