"""The torso, limbs, tail and neckerchief, drawn in cell coordinates."""

import math

from PySide6.QtGui import QPainterPath

from . import palette
from .brush import OUTLINE, Brush, oval, path
from .palette import CREAM, FUR, TEAL
from .pose import CENTRE, GROUND, Point, Pose, Prop
from .props import draw_props

TORSO = path(
    "M 101 176 C 93 190 85 204 86 216 C 87 232 102 236 120 236 C 138 236 153 232 154 216 C 155 204 147 190 139 176 Z"
)
TAIL = path(
    "M -6 4 C 16 14 46 8 56 -12 Q 60 -13 63 -18 L 60 -20 C 67 -38 60 -56 43 -66 Q 44 -58 40 -53"
    "Q 38 -57 34 -58 C 34 -48 22 -44 20 -30 C 19 -18 10 -12 -6 -12 Z"
)
TAIL_TIP = path("M 10 -44 L 29 -35 L 34 -40 L 41 -29 L 47 -36 L 55 -26 L 58 -32 L 80 -28 L 80 -80 L 10 -80 Z")
KERCHIEF = path("M 96 178 L 144 178 L 145 189 Q 135 200 120 206 Q 105 200 95 189 Z")
FOOT = path("M -12 2 C -12 -9 12 -9 12 2 Q 12 7 0 7 Q -12 7 -12 2 Z")
SIT_DROP = 8


def _draw_tail(brush: Brush, root: Point, angle: float) -> None:
    with brush.at(*root, angle, (0.94, 0.94)):
        brush.solid(TAIL, FUR, 7)
        with brush.inside(TAIL_TIP):
            brush.shade(TAIL, CREAM, 7)


def _draw_legs_and_torso(brush: Brush, pose: Pose) -> None:
    legs: list[tuple[QPainterPath, float, float, float]] = []
    for side, (offset_x, offset_y) in ((-1, pose.left_foot), (1, pose.right_foot)):
        x, y = CENTRE + side * 19 + offset_x, GROUND - OUTLINE - 6.5 + offset_y
        # A foot that swings out from under its hip shows some sole.
        legs.append((path(f"M {CENTRE + side * 15} 219 L {x - side} {y - 4}"), x, y, max(-38, min(38, -2 * offset_x))))
    for leg, *_ in legs:
        brush.line(leg, 19 + 2 * OUTLINE)
    brush.solid(TORSO, FUR, 6)
    for leg, *_ in legs:
        brush.line(leg, 19, FUR.lit)
    _draw_belly(brush, pose)
    for _, x, y, angle in legs:
        with brush.at(x, y, angle):
            brush.solid(FOOT, CREAM, 2.5, 3.2)
            brush.line(path("M -4 7 L -4 3 M 4 7 L 4 3"), 1.8)


def _draw_running_legs_and_torso(brush: Brush, pose: Pose) -> None:
    """Seen from the side, heading left: the far leg passes behind the torso and the near one in front."""

    def leg(hip_x: float, offset: Point, colour: str) -> None:
        x, y = CENTRE + offset[0], 238 + offset[1]
        limb = path(f"M {hip_x} 223 L {x} {y - 2}")
        brush.line(path(f"M {(hip_x + x) / 2} {(221 + y) / 2} L {x} {y - 2}"), 15 + 2 * OUTLINE)
        brush.line(limb, 15, colour)
        brush.fill(oval(hip_x, 220, 12), colour)
        with brush.at(x, y, -1.9 * offset[0]), brush.at(-3, 0):
            brush.solid(FOOT, CREAM, 2.5, 3.2)
            brush.line(path("M -8 6 L -7 3 M -2 7 L -1.5 3.5"), 1.8)

    leg(CENTRE - 3, pose.left_foot, FUR.shade)
    with brush.at(CENTRE, 176, scale=(0.92, 0.92)), brush.at(-CENTRE, -176):
        brush.solid(TORSO, FUR, 6)
        with brush.inside(TORSO):
            brush.shade(oval(CENTRE - 14, 209, 17, 17), CREAM, 3)
    leg(CENTRE + 6, pose.right_foot, FUR.lit)


def _draw_belly(brush: Brush, pose: Pose) -> None:
    with brush.inside(TORSO):
        brush.shade(oval(CENTRE + pose.turn[0] * 5, 212, 20, 19), CREAM, 3)


def _draw_sole(brush: Brush, x: float, y: float, angle: float) -> None:
    with brush.at(x, y, angle):
        brush.solid(oval(0, 0, 11, 13), CREAM, 3, 3.2)
        brush.fill(oval(0, 4, 5.4, 4.6), palette.BLUSH)
        for toe_x, toe_y in ((-5.5, -4), (0, -7), (5.5, -4)):
            brush.fill(oval(toe_x, toe_y, 2.2), palette.BLUSH)


def draw_body(brush: Brush, pose: Pose) -> None:
    """Everything that lies behind the head."""
    if pose.stance == "lie":
        _draw_tail(brush, (170, 216), pose.tail - 22)
        brush.solid(path("M 110 200 C 140 178 196 184 198 222 Q 198 243 172 243 L 110 243 Z"), FUR, 7)
        brush.line(path("M 184 213 Q 166 212 167 232"))
        brush.solid(oval(174, 237, 13, 6.5), CREAM, 2.5, 3.2)
        draw_props(brush, (Prop("pillow", 90, 227),))
        return
    _draw_tail(brush, (141, 217) if pose.stance == "run" else (146, 223), pose.tail + 15)
    with brush.at(0, SIT_DROP if pose.stance == "sit" else 0):
        if pose.stance == "sit":
            brush.solid(TORSO, FUR, 6)
            _draw_belly(brush, pose)
        elif pose.stance == "run":
            _draw_running_legs_and_torso(brush, pose)
        else:
            _draw_legs_and_torso(brush, pose)
        brush.solid(KERCHIEF, TEAL, 4, 2.8)
        brush.fill(oval(CENTRE + pose.turn[0] * 3, 196, 3.2), palette.WHITE)
    if pose.stance == "sit":
        for side, (offset_x, offset_y) in ((-1, pose.left_foot), (1, pose.right_foot)):
            _draw_sole(brush, CENTRE + side * 33 + offset_x, 231 + offset_y, side * 24 + offset_x * 3)


def _draw_arm(brush: Brush, reach: float, sag: float, palm_out: bool) -> None:
    """An arm along the x axis, bowed by `sag`, with a contour that thins out where it grows from the body."""

    def contour(grow: float) -> QPainterPath:
        wrist, middle = 8.4 + grow, 7.2 + grow * 1.25
        tip = reach + 12 + grow * 1.33
        return path(
            f"M -2 -7.5 Q {reach * 0.3} {sag - middle} {reach - 1} {-wrist} C {tip} {-wrist - 1} {tip} {wrist - 1}"
            f" {reach} {wrist} Q {reach * 0.3} {sag + middle} -2 7.5"
        )

    arm = contour(0)
    brush.fill(contour(3.3), palette.INK)
    brush.fill(oval(-1, 0, 5, 7.3), FUR.lit)
    brush.fill(arm, FUR.lit)
    with brush.inside(arm):
        brush.fill(oval(reach + 6, 0, 11.5, 13), CREAM.lit)
    if palm_out:
        brush.solid(oval(reach + 1, 0, 10), CREAM, 0, 3)
        brush.fill(oval(reach - 8, 0, 5, 8), CREAM.lit)
        for x, y, radius in ((-1.5, 0, 4.2), (4, -5.2, 2), (6.6, 0, 2), (4, 5.2, 2)):
            brush.fill(oval(reach + x, y, radius), palette.BLUSH_LINE)
    else:
        brush.line(path(f"M {reach + 9} -3.4 L {reach + 5.5} -3 M {reach + 9} 2.4 L {reach + 5.5} 2.2"), 1.6)


def draw_arms(brush: Brush, pose: Pose) -> None:
    """Arms go on last, so that a paw can touch the face or grip a prop."""
    for side, (x, y) in ((-1, pose.left_paw), (1, pose.right_paw)):
        if pose.stance == "lie":
            brush.solid(oval(x, y, 11, 8), CREAM, 3, 3.2)
            continue
        shoulder_x, shoulder_y = CENTRE + side * 24, 199 + (SIT_DROP if pose.stance == "sit" else 0)
        outwards, down = side * (x - shoulder_x), y - shoulder_y
        angle = math.atan2(down, outwards)
        with brush.at(shoulder_x, shoulder_y, scale=(side, 1)), brush.at(0, 0, math.degrees(angle)):
            # The elbow points down and away from the body, whichever way the paw goes.
            _draw_arm(brush, math.hypot(outwards, down), -4 * math.sin(angle), palm_out=outwards > 20 and down < -6)
