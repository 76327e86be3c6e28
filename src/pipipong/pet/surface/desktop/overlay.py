"""A shaped, translucent window that stays on top and never has the focus."""

from math import ceil

import shiboken6
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QBackingStore, QBitmap, QExposeEvent, QImage, QPainter, QRegion, QSurfaceFormat, QWindow

from pipipong.pet.surface.placement import Box

# On X11 the window manager is bypassed altogether. Then no manager can focus, tile, decorate or list the window,
# it is on every workspace, and a new shape takes effect together with its frame.
_FLAGS = (
    Qt.WindowType.Tool
    | Qt.WindowType.FramelessWindowHint
    | Qt.WindowType.WindowStaysOnTopHint
    | Qt.WindowType.WindowDoesNotAcceptFocus
    | Qt.WindowType.NoDropShadowWindowHint
    | Qt.WindowType.X11BypassWindowManagerHint
)


def blank_image(width: int, height: int, pixel_ratio: float) -> QImage:
    image = QImage(ceil(width * pixel_ratio), ceil(height * pixel_ratio), QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(pixel_ratio)
    image.fill(Qt.GlobalColor.transparent)
    return image


def shape_of(image: QImage) -> QRegion:
    """Where it is at least half opaque, in the window system's units."""
    return QRegion(QBitmap.fromImage(image.scaled(image.deviceIndependentSize().toSize()).createAlphaMask()))


class Overlay(QWindow):
    """It paints at once, not on Qt's next update, which would be a second wake-up for every frame."""

    def __init__(self, title: str, *, takes_clicks: bool = True) -> None:
        super().__init__()
        self.setFlags(_FLAGS if takes_clicks else _FLAGS | Qt.WindowType.WindowTransparentForInput)
        self.setTitle(title)
        with_alpha = QSurfaceFormat()
        with_alpha.setAlphaBufferSize(8)
        self.setFormat(with_alpha)
        self._store = QBackingStore(self)
        self._image = QImage()
        self._shape = QRegion()
        self._painted_size: QSize | None = None
        self.composited = False

    @property
    def box(self) -> Box:
        area = self.geometry()
        return Box(area.x(), area.y(), area.width(), area.height())

    def set_picture(self, image: QImage, shape: QRegion) -> None:
        self._image = image
        if shape != self._shape or shape.isEmpty():
            self._shape = shape
            # To Qt an empty mask means none, which would make the whole rectangle solid.
            self.setMask(QRegion(-1, -1, 1, 1) if shape.isEmpty() else shape)
        self._paint()

    def dispose(self) -> None:
        """Python would free the backing store after Qt has closed the display, which crashes."""
        self.destroy()
        shiboken6.delete(self._store)

    def exposeEvent(self, event: QExposeEvent) -> None:
        # Each change of shape causes one of these, though a compositor still has what we painted just after it.
        if not (self.composited and self.isExposed() and self._painted_size == self.size()):
            self._paint()

    def _paint(self) -> None:
        self._painted_size = size = self.size() if self.isExposed() else None
        if size is None:
            return
        whole = QRegion(0, 0, size.width(), size.height())
        self._store.resize(size)
        self._store.beginPaint(whole)
        painter = QPainter(self._store.paintDevice())
        painter.drawImage(0, 0, self._image)
        painter.end()
        self._store.endPaint()
        self._store.flush(whole)
