"""The head and its paddle ears, drawn around the centre of the head."""

from . import palette
from .brush import Brush, oval, path
from .face import draw_face
from .palette import CORAL, CREAM, FUR, TEAL, Tone
from .pose import Pose

SKULL = path(
    "M 0 -50 C 34 -50 58 -32 62 -2 Q 64 7 72 12 Q 69 16 65 17 Q 67 22 71 25 Q 66 30 59 30"
    "C 49 45 26 50 0 50 C -26 50 -49 45 -59 30 Q -66 30 -71 25 Q -67 22 -65 17 Q -69 16 -72 12"
    "Q -64 7 -62 -2 C -58 -32 -34 -50 0 -50 Z"
)
FORELOCK = path(
    "M -16 -44 Q -21 -52 -18 -59 Q -12 -54 -7 -54 Q -8 -64 3 -69 Q 2 -60 9 -55 Q 13 -58 19 -57 Q 17 -49 12 -44 Z"
)
# The cream of the face, under a fringe of three locks.
MASK = path(
    "M -100 14 L -62 8 C -54 2 -54 -24 -32 -25 Q -22 -25 -16 -21 L -14 -25 Q -9 -13 2 -8 Q 1 -16 5 -22"
    "Q 9 -18 15 -17 L 15 -21 Q 22 -25 32 -25 C 54 -24 54 2 62 8 L 100 14 L 100 80 L -100 80 Z"
)
EAR_BLADE = path("M -8 4 C -9 -6 -25 -9 -25 -31 C -25 -48 -14 -58 0 -58 C 14 -58 25 -48 25 -31 C 25 -9 9 -6 8 4 Z")
EAR_RUBBER = path(
    "M -11 -12 Q -19.5 -18 -19.5 -31 C -19.5 -45 -11 -52.5 0 -52.5 C 11 -52.5 19.5 -45 19.5 -31 Q 19.5 -18 11 -12 Z"
)
EAR_STEM = path("M -10 12 L -8 -16 Q 0 -24 8 -16 L 10 12 Z")
STEM_LENGTH = 17


def _draw_ear(brush: Brush, side: int, angle: float, bend: float, rubber: Tone, slide: float) -> None:
    # A drooping ear also slides down the side of the skull, or it would seem to snap at the root.
    droop = max(0, angle - 25)
    with brush.at(side * (33 + droop * 0.16) + slide, -40 + droop * 0.16, side * angle):
        brush.outline(EAR_STEM)
        with brush.at(0, -STEM_LENGTH, side * bend):
            brush.solid(EAR_BLADE, FUR, 3)
            brush.fill(EAR_RUBBER, rubber.shade)
            with brush.inside(EAR_RUBBER):
                brush.fill(EAR_RUBBER.translated(2.5, 5), rubber.lit)
            brush.line(path("M 6 -42 Q 12 -39 13 -31"), 3.4, CREAM.lit)
        brush.fill(EAR_STEM, FUR.lit)


def draw_head(brush: Brush, pose: Pose) -> None:
    turn_x, turn_y = pose.turn
    # Each ear keeps its side of the screen when the figure is mirrored, so the colours never flicker.
    rubbers = (TEAL, CORAL) if pose.mirrored else (CORAL, TEAL)
    for side, angle, bend, rubber in zip((-1, 1), pose.ears, pose.ear_bend, rubbers, strict=True):
        _draw_ear(brush, side, angle, bend, rubber, -turn_x * 3)
    forelock = FORELOCK.translated(turn_x * 7, 0)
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
