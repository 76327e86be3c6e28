"""Eyes, cheeks, nose and mouth, drawn around the centre of the face."""

from . import palette
from .brush import Brush, oval, path
from .palette import INK, PUPIL, WHITE
from .pose import EYE_DROP, Eye, Mouth, Point, Pose

EYE_SPREAD = 29

# Lids and brows are given for the right eye, and mirrored for the left.
CLOSED_EYES: dict[Eye, str] = {
    "shut": "M -11 2 Q 0 12 11 2 L 13.5 0.5",
    "happy": "M -11 5 C -8 -8 8 -8 11 5",
    "squeezed": "M 10 -7 L -9 2 L 11 8",
}
LID_HEIGHTS: dict[Eye, tuple[float, float]] = {"half": (-1, 0), "sad": (-13, -5)}
BROWS: dict[Eye, str] = {
    "wide": "M -5 -23 Q 1 -27 7 -23",
    "sad": "M -8 -22 Q -1 -17 8 -17",
    "keen": "M -7 -19 Q -2 -21.5 4 -20.5",
}

LINE_MOUTHS: dict[Mouth, str] = {
    "smile": "M -9 2 Q -4.5 8.5 0 2 Q 4.5 8.5 9 2",
    "tongue": "M -9 2 Q -4.5 7.5 0 2 Q 4.5 7.5 9 2",
    "hmm": "M -4 6 Q 1 3 6 5",
    "wobble": "M -9 9 Q -6 3 -3 6 Q 0 9 3 6 Q 6 3 9 9",
}
OPEN_MOUTHS = {
    "open": path("M -8 3 Q -3 5 0 2 Q 3 5 8 3 C 8 17 -8 17 -8 3 Z"),
    "cheer": path("M -11 2 Q -4 5 0 2 Q 4 5 11 2 C 11 23 -11 23 -11 2 Z"),
    "oh": oval(0, 7.5, 4.2, 4.8),
    "yawn": oval(0, 11, 8, 9.5),
}


def _draw_eyeball(brush: Brush, gaze: Point) -> None:
    ball = oval(0, 0, 12, 14.5)
    gaze_x, gaze_y = gaze
    brush.fill(ball, PUPIL)
    with brush.inside(oval(0, 0, 10, 12.5)):
        brush.fill(oval(gaze_x, 8, 11, 10), palette.IRIS)
        brush.fill(oval(gaze_x, 12.5, 7, 5), palette.IRIS_GLINT)
        brush.fill(oval(gaze_x * 2, -1.5 + gaze_y * 2, 6.4, 7.6), PUPIL)
    brush.fill(oval(-3.6 + gaze_x * 2, -5.6 + gaze_y * 1.5, 4.4, 4.7), WHITE)
    brush.fill(oval(5 + gaze_x, 3.5, 2), WHITE)


def _draw_eye(brush: Brush, eye: Eye, side: int, gaze: Point) -> None:
    with brush.at(0, 0, scale=(side, 1)):
        if eye in BROWS:
            brush.line(path(BROWS[eye]), 2.8)
        if eye in CLOSED_EYES:
            brush.line(path(CLOSED_EYES[eye]), 4)
            return
    if eye in LID_HEIGHTS:
        inner, outer = LID_HEIGHTS[eye]
        lid = f"M {-side * 11} {inner} Q 0 {(inner + outer) / 2 - 3} {side * 12.5} {outer}"
        with brush.inside(path(f"{lid} L {side * 14} 20 L {-side * 14} 20 Z")):
            _draw_eyeball(brush, gaze)
        brush.line(path(lid), 3.2)
        return
    size = 1.13 if eye == "wide" else 1
    with brush.at(0, 0, scale=(size, size)):
        brush.fill(path(f"M {side * 6} -12 Q {side * 10} -7 {side * 14.5} -6 Q {side * 13} -3 {side * 10} -2 Z"), PUPIL)
        _draw_eyeball(brush, gaze)


def _draw_mouth(brush: Brush, mouth: Mouth) -> None:
    if mouth == "tongue":
        brush.solid(oval(4.5, 7, 3, 3.8), palette.PINK, 0, 1.6)
    if mouth in LINE_MOUTHS:
        brush.line(path(LINE_MOUTHS[mouth]), 2.7)
        return
    shape = OPEN_MOUTHS[mouth]
    brush.fill(shape, palette.MOUTH)
    with brush.inside(shape):
        bounds = shape.boundingRect()
        brush.fill(oval(1, bounds.bottom(), 8, bounds.height() * 0.48), palette.TONGUE)
    brush.line(shape, 2.4)


def draw_face(brush: Brush, pose: Pose) -> None:
    turn_x = pose.turn[0]
    gaze_x, gaze_y = pose.gaze
    for side, eye in zip((-1, 1), pose.eyes, strict=True):
        # The side that turns away is foreshortened, which is what makes the head look round.
        narrowing = 1 - 0.16 * max(0, side * turn_x)
        with brush.at(side * 44 * narrowing, 27, scale=(narrowing * pose.blush, pose.blush)):
            brush.fill(oval(0, 0, 10, 6), palette.BLUSH)
            brush.line(path("M -2 -2 L -4 2 M 4 -2 L 2 2"), 1.6, palette.BLUSH_LINE)
        with brush.at(side * EYE_SPREAD * narrowing + gaze_x * 2.5, EYE_DROP + gaze_y * 2.5, scale=(narrowing, 1)):
            _draw_eye(brush, eye, side, pose.gaze)
    with brush.at(turn_x * 2, 21):
        _draw_mouth(brush, pose.mouth)
        brush.fill(path("M -4 -4 Q 0 -6 4 -4 Q 4 -1 0 1 Q -4 -1 -4 -4 Z"), INK)
