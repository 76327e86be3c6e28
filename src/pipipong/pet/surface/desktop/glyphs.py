"""A small sign for each tone, so that it is told by more than colour. Drawn as paths, to need no font."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF

from pipipong.pet.model.behavior import Tone

# Strokes through points of a 16 by 16 box. One point is a dot.
_STROKES: dict[Tone, tuple[tuple[tuple[float, float], ...], ...]] = {
    Tone.NEUTRAL: (((8, 4.4),), ((8, 7.6), (8, 11.8))),
    Tone.WORKING: (((4.2, 8),), ((8, 8),), ((11.8, 8),)),
    Tone.ATTENTION: (((8, 4.2), (8, 8.4)), ((8, 11.7),)),
    Tone.DONE: (((4.6, 8.4), (7, 10.8), (11.4, 5.6)),),
    Tone.WARNING: (((8, 4.2), (11.9, 10.9), (4.1, 10.9), (8, 4.2)),),
    Tone.CRITICAL: (((5.3, 5.3), (10.7, 10.7)), ((10.7, 5.3), (5.3, 10.7))),
    Tone.SYSTEM: (((8, 11.6), (8, 4.8)), ((5, 7.6), (8, 4.6), (11, 7.6))),
}


def draw_glyph(painter: QPainter, tone: Tone, box: QRectF) -> None:
    painter.save()
    painter.translate(box.topLeft())
    painter.scale(box.width() / 16, box.height() / 16)
    white = QColor("white")
    if tone is Tone.CARE:
        heart = QPainterPath(QPointF(8, 12.6))
        heart.cubicTo(0.2, 7.6, 4.6, 1.8, 8, 5.8)
        heart.cubicTo(11.4, 1.8, 15.8, 7.6, 8, 12.6)
        painter.fillPath(heart, white)
    for stroke in _STROKES.get(tone, ()):
        width = 2.5 if len(stroke) == 1 else 2.0
        painter.setPen(QPen(white, width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin))
        points = [QPointF(x, y) for x, y in stroke]
        if len(points) == 1:
            painter.drawPoint(points[0])
        else:
            painter.drawPolyline(QPolygonF(points))
    painter.restore()
