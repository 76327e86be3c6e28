"""The head and its paddle ears, drawn around the centre of the head."""

from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainterPath, QTransform

from . import palette
from .brush import Brush, oval, path
from .face import draw_face
from .palette import CORAL, CREAM, FUR, TEAL, Tone
from .pose import Point, Pose

SKULL = path(
    "M 0 -50 C 38 -50 61 -32 63 -2 Q 64 7 72 12 Q 69 16 65 17 Q 67 22 71 25 Q 66 30 59 30"
    "C 51 46 28 51 0 51 C -28 51 -51 46 -59 30 Q -66 30 -71 25 Q -67 22 -65 17 Q -69 16 -72 12"
    "Q -64 7 -63 -2 C -61 -32 -38 -50 0 -50 Z"
)
FORELOCK = path(
    "M -16 -44 Q -21 -52 -18 -59 Q -12 -54 -7 -54 Q -8 -64 3 -69 Q 2 -60 9 -55 Q 13 -58 19 -57 Q 17 -49 12 -44 Z"
)
# The cream of the face, under a fringe of three locks.
MASK = path(
    "M -100 14 L -62 8 C -54 2 -54 -24 -32 -25 Q -22 -25 -16 -21 L -14 -25 Q -9 -13 2 -8 Q 1 -16 5 -22"
    "Q 9 -18 15 -17 L 15 -21 Q 22 -25 32 -25 C 54 -24 54 2 62 8 L 100 14 L 100 80 L -100 80 Z"
)
EAR_RUBBER = path(
    "M -10 -12 Q -19.5 -18 -19.5 -31 C -19.5 -45 -11 -52.5 0 -52.5 C 11 -52.5 19.5 -45 19.5 -31"
    "Q 19.5 -18 10 -12 Q 0 -9 -10 -12 Z"
)
STEM_LENGTH = 16


def _ear_shape(bend: float) -> QPainterPath:
    """One contour from the root round the blade and back, so that the stem curves instead of kinking."""
    blade = QTransform().translate(0, -STEM_LENGTH).rotate(bend)
    stem = QTransform().translate(0, -STEM_LENGTH).rotate(bend / 2)

    def on(part: QTransform, *points: Point) -> str:
        return " ".join(f"{point.x()} {point.y()}" for point in (part.map(QPointF(*xy)) for xy in points))

    return path(
        f"M -12 12 Q -8 -4 {on(stem, (-9, 1))} C {on(stem, (-10, -7))} {on(blade, (-25, -11), (-25, -31))}"
        f"C {on(blade, (-25, -48), (-14, -58), (0, -58))} C {on(blade, (14, -58), (25, -48), (25, -31))}"
        f"C {on(blade, (25, -11))} {on(stem, (10, -7), (9, 1))} Q 8 -4 12 12 Z"
    )


def _draw_ear(brush: Brush, side: int, angle: float, bend: float, rubber: Tone, slide: float) -> None:
    # A drooping ear also slides down the side of the skull, or it would seem to snap at the root.
    droop = max(0, angle - 25)
    with brush.at(side * (34 + droop * 0.12) + slide, -40 + droop * 0.2, side * angle):
        brush.solid(_ear_shape(side * bend), FUR, 4)
        with brush.at(0, -STEM_LENGTH, side * bend):
            brush.fill(EAR_RUBBER, rubber.shade)
            with brush.inside(EAR_RUBBER):
                brush.fill(EAR_RUBBER.translated(2.5, 5), rubber.lit)
            brush.line(path("M 6 -42 Q 12 -39 13 -31"), 3.4, CREAM.lit)


def draw_head(brush: Brush, pose: Pose) -> None:
    turn_x, turn_y = pose.turn
    # Each ear keeps its side of the screen when the figure is mirrored, so the colours never flicker.
    rubbers = (TEAL, CORAL) if pose.mirrored else (CORAL, TEAL)
    for side, angle, bend, rubber in zip((-1, 1), pose.ears, pose.ear_bend, rubbers, strict=True):
        _draw_ear(brush, side, angle, bend, rubber, -turn_x * 3)
    forelock = FORELOCK.translated(turn_x * 4, 0)
    brush.outline(forelock)
    brush.solid(SKULL, FUR, 7)
    brush.fill(forelock, FUR.lit)
    with brush.inside(SKULL):
        with brush.at(turn_x * 6, turn_y * 3):
            brush.line(path("M -41 -30 Q -35 -37 -26 -39"), 4.6, palette.FUR_SHINE)
            brush.fill(oval(-18, -41, 2.4), palette.FUR_SHINE)
        mask = MASK.translated(turn_x * 11, turn_y * 8)
        with brush.inside(mask):
            brush.shade(SKULL, CREAM, 6)
        with brush.at(turn_x * 14, turn_y * 9):
            draw_face(brush, pose)
