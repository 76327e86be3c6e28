"""The torso, limbs, tail and neckerchief, drawn in cell coordinates."""

import math

from PySide6.QtGui import QPainterPath

from . import palette
from .brush import OUTLINE, Brush, oval, path
from .palette import CREAM, FUR, TEAL
from .pose import CENTRE, GROUND, Point, Pose

TORSO = path(
    "M 98 176 C 90 190 85 204 86 216 C 87 232 102 236 120 236 C 138 236 153 232 154 216 C 155 204 150 190 142 176 Z"
)
TAIL = path(
    "M -6 4 C 16 14 46 8 56 -12 Q 60 -13 63 -18 L 60 -20 C 67 -38 60 -56 43 -66 Q 44 -58 40 -53"
    "Q 38 -57 34 -58 C 34 -48 22 -44 20 -30 C 19 -18 10 -12 -6 -12 Z"
)
TAIL_TIP = path("M 10 -44 L 29 -35 L 34 -40 L 41 -29 L 47 -36 L 55 -26 L 58 -32 L 80 -28 L 80 -80 L 10 -80 Z")
KERCHIEF = path("M 93 178 L 147 178 L 148 189 Q 136 200 120 206 Q 104 200 92 189 Z")
SIT_DROP = 8
ARM_WIDTH = 14


def _draw_tail(brush: Brush, root: Point, angle: float) -> None:
    with brush.at(*root, angle):
        brush.solid(TAIL, FUR, 7)
        with brush.inside(TAIL_TIP):
            brush.shade(TAIL, CREAM, 7)


def _draw_legs_and_torso(brush: Brush, pose: Pose) -> None:
    legs: list[tuple[QPainterPath, QPainterPath]] = []
    for side, (offset_x, offset_y) in ((-1, pose.left_foot), (1, pose.right_foot)):
        x, y = CENTRE + side * 18 + offset_x, GROUND - OUTLINE - 6.5 + offset_y
        legs.append((path(f"M {CENTRE + side * 16} 220 L {x} {y - 3}"), oval(x + side * 2, y, 13, 6.5)))
    for leg, foot in legs:
        brush.line(leg, 19 + 2 * OUTLINE)
        brush.outline(foot)
    brush.solid(TORSO, FUR, 6)
    for (leg, foot), colour in zip(legs, (FUR.lit, FUR.shade), strict=True):
        brush.line(leg, 19, colour)
        brush.shade(foot, CREAM, 2.5)
        with brush.at(foot.boundingRect().center().x(), foot.boundingRect().bottom()):
            brush.line(path("M -4 0 L -4 -3.5 M 4 0 L 4 -3.5"), 1.8)


def _draw_sole(brush: Brush, x: float, y: float, angle: float) -> None:
    with brush.at(x, y, angle):
        brush.solid(oval(0, 0, 11, 13), CREAM, 3, 3.2)
        brush.fill(oval(0, 4, 5.4, 4.6), palette.BLUSH)
        for toe_x, toe_y in ((-5.5, -4), (0, -7), (5.5, -4)):
            brush.fill(oval(toe_x, toe_y, 2.2), palette.BLUSH)


def draw_body(brush: Brush, pose: Pose) -> None:
    """Everything that lies behind the head."""
    if pose.stance == "lie":
        _draw_tail(brush, (176, 220), pose.tail - 32)
        brush.solid(path("M 110 200 C 140 178 196 184 198 222 Q 198 243 172 243 L 110 243 Z"), FUR, 7)
        brush.line(path("M 184 213 Q 166 212 167 232"))
        brush.solid(oval(174, 237, 13, 6.5), CREAM, 2.5, 3.2)
        return
    _draw_tail(brush, (148, 224), pose.tail)
    with brush.at(0, SIT_DROP if pose.stance == "sit" else 0):
        if pose.stance == "sit":
            brush.solid(TORSO, FUR, 6)
        else:
            _draw_legs_and_torso(brush, pose)
        front = pose.turn[0] * 4
        with brush.inside(TORSO):
            brush.shade(oval(CENTRE + front, 213, 20, 19), CREAM, 3)
        brush.solid(KERCHIEF, TEAL, 4, 2.8)
        brush.fill(oval(CENTRE + front, 196, 3.2), palette.WHITE)
    if pose.stance == "sit":
        for side, (offset_x, offset_y) in ((-1, pose.left_foot), (1, pose.right_foot)):
            _draw_sole(brush, CENTRE + side * 33 + offset_x, 231 + offset_y, side * 24 + offset_x * 3)


def draw_arms(brush: Brush, pose: Pose) -> None:
    """Arms go on last, so that a paw can touch the face or grip a prop."""
    for side, paw in ((-1, pose.left_paw), (1, pose.right_paw)):
        if pose.stance == "lie":
            brush.solid(oval(*paw, 11, 8), CREAM, 3, 3.2)
            continue
        shoulder = (CENTRE + side * 26, 199 + (SIT_DROP if pose.stance == "sit" else 0))
        reach = math.dist(shoulder, paw)
        with brush.at(*shoulder, math.degrees(math.atan2(paw[1] - shoulder[1], paw[0] - shoulder[0]))):
            half = ARM_WIDTH / 2
            # The contour stays open at the shoulder so that the arm grows out of the body.
            contour = f"M 1 {-half} L {reach - 3} -8.5 C {reach + 13} -10 {reach + 13} 10 {reach - 3} 8.5 L 1 {half}"
            arm = path(f"{contour} C -7 {half} -7 {-half} 1 {-half} Z")
            with brush.inside(path(f"M 1 -20 L {reach + 20} -20 L {reach + 20} 20 L 1 20 Z")):
                brush.outline(path(contour), 3.2)
            brush.fill(arm, FUR.lit)
            with brush.inside(arm):
                brush.fill(oval(reach + 6, 0, 11, 13), CREAM.lit)
