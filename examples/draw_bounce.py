"""Draws the frames and the thumbnail of the example package, and synthesises its sound. Its JSON is edited directly.

Run it with the project's Python: .venv/bin/python examples/draw_bounce.py
"""

import struct
import wave
from dataclasses import dataclass
from math import cos, exp, radians, sin, tau
from pathlib import Path

from PIL import Image, ImageChops, ImageDraw, ImageFilter

PACKAGE = Path(__file__).with_name("bounce")
CANVAS, SUPERSAMPLING = 256, 4
GROUND, RADIUS, LINE = 243, 74, 7
WEBP = {"quality": 70, "alpha_quality": 60}
INK, WHITE, ORANGE, SHADE, GLOSS = "#35243a", "#fffaf0", "#ffab3d", "#f28422", "#ffe2ad"
PINK, RED, BLUE, WOOD, GOLD = "#ff6f61", "#e23d4f", "#62c3f5", "#e0b27a", "#ffdc4a"

Point = tuple[float, float]


@dataclass(frozen=True)
class Pose:
    eyes: str = "open"
    mouth: str = "smile"
    squash: float = 0
    """Positive is flatter, negative is taller."""
    lift: float = 0
    tilt: float = 0
    """Of the face, clockwise in degrees."""
    look: Point = (0, 0)
    arms: Point | None = (-40, -40)
    """Degrees above level, left and right. None tucks in the arms and the feet."""
    stride: float = 0
    dangle: float = 0
    prop: str = ""
    phase: int = 0
    """How far the prop's own animation has got."""


CLIPS = {
    "core/idle": [Pose(), Pose(squash=0.04, arms=(-34, -34)), Pose("shut", squash=0.02)],
    "core/listening": [
        Pose("wide", "dot", tilt=-9 - step, look=(6, -2), arms=(-40, 25), prop="waves", phase=step) for step in range(3)
    ],
    "core/thinking": [Pose(mouth="flat", tilt=6, look=(12, -14), prop="dots", phase=step) for step in range(3)],
    "core/working": [
        Pose("keen", "tongue", squash, look=(14, y), arms=(-30, -22), prop="practice", phase=step)
        for step, (squash, y) in enumerate(((0.03, 3), (0, -5), (-0.03, -12)))
    ],
    "core/success": [
        Pose("happy", squash=0.14),
        Pose("happy", "grin", -0.06, 36, arms=(42, 42), prop="stars", phase=0),
        Pose("happy", "grin", 0, 46, arms=(18, 18), prop="stars", phase=1),
        Pose("happy", "grin", 0.05, arms=(36, 36), prop="stars", phase=2),
    ],
    "core/error": [
        Pose("wide", "oh", -0.05, arms=(15, 15)),
        Pose("crossed", "frown", 0.22, tilt=-7, prop="plaster", phase=0),
        Pose("crossed", "frown", 0.18, tilt=7, prop="plaster", phase=1),
    ],
    "core/clicked": [
        Pose("squeezed", "oh", 0.24, arms=(0, 0)),
        Pose("wide", "grin", -0.1, 14, arms=(15, 15)),
        Pose("happy", squash=0.03),
    ],
    "core/dragging": [
        Pose("wide", "oh", -0.1, 20, tilt=side * 5, arms=(48, 48), stride=side * 8, dangle=16) for side in (-1, 1)
    ],
    "core/wake": [Pose("shut", "dot", 0.12), Pose("squeezed", "oh", -0.12, arms=(55, 55)), Pose("wide")],
    "core/sleep": [
        Pose("shut", "dot", 0.13 + step * 0.03, tilt=10, look=(0, 10), arms=None, prop="snore", phase=step)
        for step in range(2)
    ],
    "core/confused": [
        Pose("uneven", "wavy", tilt=tilt, arms=(10, -5), prop="question", phase=step)
        for step, tilt in enumerate((-14, -7))
    ],
    "custom/wave": [Pose("wink", "grin", tilt=-6, arms=(-40, angle)) for angle in (48, 12)],
    "custom/run": [
        Pose(mouth="grin", lift=lift, tilt=6, look=(20, 0), arms=(-25 + stride, -25 - stride), stride=stride)
        for stride, lift in ((20, 8), (0, 0), (-20, 8))
    ],
    # transformPet turns the canvas about its middle, so the ball is lifted to there.
    "custom/tuck": [Pose(eyes, "grin", lift=GROUND - RADIUS - CANVAS / 2, arms=None) for eyes in ("happy", "squeezed")],
    "custom/return": [
        Pose("wide", "oh", 0, 41, look=(-16, 0), arms=None, prop="paddle", phase=0),
        Pose("squeezed", "oh", -0.2, 26, arms=None, prop="paddle", phase=1),
    ],
    "custom/land": [Pose("wide", "dot", -0.08, 14, arms=(30, 30)), Pose("squeezed", "grin", 0.24, arms=(5, 5))],
}


class Pen:
    """Draws in canvas pixels on a larger image, because Pillow's shapes have hard edges."""

    def __init__(self) -> None:
        self.image = Image.new("RGBA", (CANVAS * SUPERSAMPLING,) * 2)
        self._draw = ImageDraw.Draw(self.image)

    def oval(self, x: float, y: float, rx: float, ry: float, fill: str, outline: float = 0) -> None:
        if outline:
            self.oval(x, y, rx + outline, ry + outline, INK)
        self._draw.ellipse([value * SUPERSAMPLING for value in (x - rx, y - ry, x + rx, y + ry)], fill)

    def line(self, points: list[Point], width: float = LINE, fill: str = INK, outline: float = 0) -> None:
        if outline:
            self.line(points, width + 2 * outline)
        self._draw.line(_enlarged(points), fill, round(width * SUPERSAMPLING))
        for x, y in points:
            self.oval(x, y, width / 2, width / 2, fill)

    def shape(self, points: list[Point], fill: str, outline: float = 5) -> None:
        self._draw.polygon(_enlarged(points), fill)
        self.line([*points, points[0]], outline)


def _enlarged(points: list[Point]) -> list[Point]:
    return [(x * SUPERSAMPLING, y * SUPERSAMPLING) for x, y in points]


def arc(x: float, y: float, rx: float, ry: float, start: float, end: float) -> list[Point]:
    angles = (radians(start + (end - start) * step / 20) for step in range(21))
    return [(x + rx * cos(angle), y + ry * sin(angle)) for angle in angles]


def draw_eye(pen: Pen, kind: str, x: float, y: float, side: int) -> None:
    kind = {"wink": ("open", "happy"), "uneven": ("wide", "open")}.get(kind, (kind, kind))[side > 0]
    if kind == "happy":
        pen.line(arc(x, y + 5, 11, 11, 180, 360))
    elif kind == "shut":
        pen.line(arc(x, y, 11, 7, 0, 180))
    elif kind == "squeezed":
        pen.line([(x + side * 9, y - 9), (x - side * 8, y), (x + side * 9, y + 9)])
    elif kind == "crossed":
        for slope in (-9, 9):
            pen.line([(x - 9, y - slope), (x + 9, y + slope)])
    elif kind == "wide":
        pen.oval(x, y - 2, 13, 15, WHITE, 4)
        pen.oval(x, y - 1, 7, 8, INK)
    else:
        pen.oval(x, y, 10, 13, INK)
        pen.oval(x - 3, y - 5, 4, 4.5, WHITE)
        if kind == "keen":
            pen.line([(x + side * 12, y - 23), (x - side * 10, y - 16)], 6)


def draw_mouth(pen: Pen, kind: str, x: float, y: float) -> None:
    if kind == "grin":
        pen.shape(arc(x, y - 3, 15, 20, 0, 180), RED)
    elif kind == "oh":
        pen.oval(x, y + 7, 6, 8, RED, 5)
    elif kind == "dot":
        pen.oval(x, y + 3, 5, 5, INK)
    elif kind == "flat":
        pen.line([(x - 8, y + 4), (x + 8, y + 2)], 6)
    elif kind == "frown":
        pen.line(arc(x, y + 10, 12, 9, 200, 340), 6)
    elif kind == "wavy":
        pen.line([(x + step, y + 5 + 3 * sin(step / 3)) for step in range(-14, 15)], 6)
    else:
        if kind == "tongue":
            pen.oval(x + 6, y + 10, 5, 6, PINK, 3)
        pen.line(arc(x, y - 3, 13, 10, 20, 160), 6)


def draw_face(pen: Pen, pose: Pose, x: float, y: float) -> None:
    face, spread = Pen(), 28 * (1 + pose.squash)
    face_x, face_y = x + pose.look[0], y + pose.look[1]
    for side in (-1, 1):
        face.oval(face_x + side * (spread + 15), face_y + 19, 10, 7, PINK)
        draw_eye(face, pose.eyes, face_x + side * spread, face_y - 4, side)
    draw_mouth(face, pose.mouth, face_x, face_y + 19)
    centre = x * SUPERSAMPLING, y * SUPERSAMPLING
    pen.image.alpha_composite(face.image.rotate(-pose.tilt, Image.Resampling.BICUBIC, center=centre))


def draw_prop(pen: Pen, prop: str, phase: int) -> None:
    if prop == "waves":
        for ring in range(phase + 1):
            pen.line(arc(186, 86, 18 + ring * 19, 18 + ring * 19, -85, -5), 7, BLUE, 3)
    elif prop == "dots":
        for x, y, size in ((160, 64, 6), (183, 46, 9), (217, 32, 15))[: phase + 1]:
            pen.oval(x, y, size, size, WHITE, 5)
    elif prop == "practice":
        y = 172 + phase * 3
        pen.line([(186, y + 16), (204, y + 6)], 9, WOOD, 4)
        pen.oval(218, y, 26, 12, RED, 5)
        pen.oval(224, (152, 92, 56)[phase], 10, 10, WHITE, 5)
    elif prop == "stars":
        for x, y in ((27, 30), (229, 26)):
            reach = (13, 22, 17)[phase]
            radii = enumerate((reach, reach * 0.42) * 4)
            pen.shape([(x + r * cos(tau * n / 8), y + phase * 2 + r * sin(tau * n / 8)) for n, r in radii], GOLD, 4)
    elif prop == "plaster":
        pen.line([(140, 98), (170, 116)], 15, WHITE, 4)
        pen.line([(146, 122), (164, 92)], 15, WHITE, 4)
        y = 96 + phase * 12
        pen.shape([(44, y - 24), *arc(44, y, 11, 11, -25, 205)], BLUE, 4)
    elif prop == "snore":
        for x, y, size in ((176, 78, 9), (212, 44, 15))[: phase + 1]:
            pen.line([(x + size * dx, y + size * dy) for dy in (-1, 1) for dx in (-1, 1)], 7, BLUE, 3)
    elif prop == "question":
        y = 34 - phase * 6
        pen.line([*arc(206, y, 16, 14, 180, 430), (206, y + 24)], 10, GOLD, 4)
        pen.oval(206, y + 44, 6, 6, GOLD, 4)
    elif prop == "paddle":
        x = (24, 48)[phase]
        pen.line([(x, 180), (x - 4 - phase * 10, 226)], 15, WOOD, 5)
        pen.oval(x, 128, 14, 58, RED, 6)


def draw(pose: Pose) -> Image.Image:
    pen, x = Pen(), CANVAS / 2
    rx, ry = RADIUS * (1 + pose.squash * 0.8), RADIUS * (1 - pose.squash)
    y = GROUND - pose.lift - ry - (18 if pose.arms else 0) - (LINE if pose.prop == "snore" else 0)
    for side, angle in zip((-1, 1), pose.arms or (), strict=False):
        foot = x + side * 30 + pose.stride * side, y + ry + 6 + pose.dangle - max(0, -side * pose.stride) / 3
        pen.line([(x + side * 24, y + ry - 10), foot], 9)
        pen.oval(foot[0] + side * 3, foot[1] + 2, 17, 8, WHITE, 5)
        hand = x + side * (rx + 22) * cos(radians(angle)), y - (ry + 22) * sin(radians(angle))
        pen.line([(x, y), hand], 9)
        pen.oval(*hand, 8, 8, WHITE, 5)
    pen.oval(x, y, rx, ry, SHADE, LINE)
    pen.oval(x - 5, y - 6, rx - 8, ry - 8, ORANGE)
    pen.line(arc(x, y, rx - 16, ry - 15, 218, 250), 10, GLOSS)
    draw_face(pen, pose, x, y)
    draw_prop(pen, pose.prop, pose.phase)
    return with_rim(pen.image).reduce(SUPERSAMPLING)


def with_rim(image: Image.Image) -> Image.Image:
    """A pale edge outside the dark outline keeps the shape readable on a dark desktop."""
    alpha = image.getchannel("A")
    grown = alpha.filter(ImageFilter.GaussianBlur(2 * SUPERSAMPLING)).point(lambda value: 255 * (value > 20))
    rim = Image.new("RGBA", image.size, WHITE)
    rim.putalpha(ImageChops.lighter(grown, alpha))
    return Image.alpha_composite(rim, image)


def fresh(name: str) -> Path:
    path = PACKAGE / name
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def write_sound(path: Path, rate: int = 22_050) -> None:
    """A hollow tock: two partials that die away within a tenth of a second."""
    times = (number / rate for number in range(rate // 8))
    levels = (0.6 * sin(tau * 940 * t) * exp(-55 * t) + 0.3 * sin(tau * 2350 * t) * exp(-110 * t) for t in times)
    with wave.open(str(path), "wb") as sound:
        sound.setparams((1, 2, rate, 0, "NONE", ""))
        sound.writeframes(b"".join(struct.pack("<h", round(level * 32_767)) for level in levels))


def main() -> None:
    for name, poses in CLIPS.items():
        for number, pose in enumerate(poses):
            draw(pose).save(fresh(f"animations/{name}/{number}.webp"), **WEBP)
    draw(CLIPS["custom/wave"][0]).save(fresh("previews/thumbnail.webp"), **WEBP)
    write_sound(fresh("audio/tock.wav"))


if __name__ == "__main__":
    main()
