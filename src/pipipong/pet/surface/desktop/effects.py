"""Effects, each in a window of its own that lets every click through."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF, QRegion

from pipipong.pet.model.pet import Clip, Pet
from pipipong.pet.model.preferences import DEFAULT_SIZE
from pipipong.pet.runtime.motion import Effect
from pipipong.pet.runtime.particles import OUTLINE, REACH, particles
from pipipong.pet.runtime.timing import Timeline
from pipipong.pet.surface.desktop.body import Frame, screens
from pipipong.pet.surface.desktop.overlay import Overlay, blank_image, shape_of
from pipipong.pet.surface.placement import Box, screen_near


class EffectWindows:
    def __init__(self, make_window: Callable[[], Overlay], frame_of: Callable[[Clip, int], Frame | None]) -> None:
        self._make_window, self._frame_of = make_window, frame_of
        self._windows: list[Overlay] = []

    def show(self, effects: list[Effect], pet: Pet, around: Box, size: int, pixel_ratio: float) -> None:
        while len(self._windows) < len(effects):
            self._windows.append(self._make_window())
        self.close(keep=len(effects))
        for window, effect in zip(self._windows, effects, strict=True):
            if clip := pet.clips.get(effect.cue.effect):
                index, _ = Timeline(clip, None).at(effect.elapsed_ms)
                if (frame := self._frame_of(clip, clip.frames[index].picture)) is None:
                    continue
                image, shape, (width, height) = frame.image, frame.shape, frame.size
            else:
                width = height = round(2 * REACH * size)
                image = _draw_particles(effect, size, pixel_ratio, window.composited)
                shape = QRegion(0, 0, width, height) if window.composited else shape_of(image)
            x = around.x + (around.width - width) / 2 + effect.cue.x * size / DEFAULT_SIZE
            y = around.y + (around.height - height) / 2 + effect.cue.y * size / DEFAULT_SIZE
            window.setGeometry(*_on_screen(Box(round(x), round(y), width, height), around))
            window.set_picture(image, shape)
            window.setVisible(True)

    def close(self, keep: int = 0) -> None:
        while len(self._windows) > keep:
            self._windows.pop().dispose()


def _on_screen(box: Box, pet: Box) -> Box:
    """Its middle stays on the pet's screen. Keeping all of it there would pull it off a pet in a corner."""
    if not (found := screens()):
        return box
    area = screen_near(found, pet).whole
    return box.moved_into(
        Box(area.x - box.width // 2, area.y - box.height // 2, area.width + box.width, area.height + box.height)
    )


def _draw_particles(effect: Effect, size: int, pixel_ratio: float, blends: bool) -> QImage:
    side = round(2 * REACH * size)
    image = blank_image(side, side, pixel_ratio)
    painter = QPainter(image)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, blends)
    painter.setPen(QPen(QColor(*OUTLINE), max(1.0, size / 112), j=Qt.PenJoinStyle.RoundJoin))
    painter.translate(side / 2, side / 2)
    for particle in particles(effect.cue.effect, effect.elapsed_ms, effect.cue.duration_ms):
        painter.setBrush(QColor(*particle.colour))
        painter.drawPolygon(QPolygonF([QPointF(x * size, y * size) for x, y in particle.points]))
    painter.end()
    return image
