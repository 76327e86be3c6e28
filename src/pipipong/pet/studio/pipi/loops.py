"""The animations that repeat for as long as a state lasts. The middle frame of each must tell the story alone."""

import math
from dataclasses import replace

from .palette import AMBER, BLUE, DUSK, GREEN, PAPER, TEAL, VIOLET
from .pose import Ball, Frame, Pose, Prop, both

PORTRAIT = Pose()


def _cycle(count: int) -> list[float]:
    """Evenly spaced phases; any sine of them loops without a seam."""
    return [math.tau * step / count for step in range(count)]


def idle() -> list[Frame]:
    blink = replace(PORTRAIT, eyes=both("shut"))
    flick = replace(PORTRAIT, ears=(25, 31), ear_bend=(0, 9), tail=5, ball=Ball(y=44))
    swish = replace(PORTRAIT, ears=(25, 23), ear_bend=(0, -4), tail=10, ball=Ball(y=42))
    settle = replace(PORTRAIT, tail=6, ball=Ball(y=43))
    return [
        Frame(PORTRAIT, 2000),
        Frame(blink, 110),
        Frame(PORTRAIT, 2000),
        Frame(flick, 110),
        Frame(swish, 130),
        Frame(settle, 2000),
        Frame(replace(blink, tail=3, ball=Ball(y=45)), 110),
        Frame(PORTRAIT, 1800),
    ]


def thinking() -> list[Frame]:
    """The ears rally the ball while the eyes follow it."""
    frames = []
    for step, phase in enumerate(_cycle(10)):
        # The ball crosses at a steady speed and turns sharply on an ear, as a real one does.
        across = 1 - abs(step - 5) * 0.4
        swing = math.sin(phase - 0.5)
        pose = Pose(
            tilt=-4 + 2 * across,
            turn=(0.45 * across, -0.6),
            gaze=(across, -1),
            mouth="hmm",
            ears=(36 - 8 * swing, 36 + 8 * swing),
            ear_bend=(-6 * math.sin(phase), 6 * math.sin(phase)),
            left_paw=(108, 186),
            right_paw=(132, 217),
            tail=5 * math.sin(phase),
            ball=Ball(114 + 42 * across, 20 + 24 * across**2, VIOLET, 1.15 if step % 5 == 0 else 1),
            marks=(Prop("question", 26, 128 + 2 * math.cos(phase), 1.3, -12, VIOLET),),
        )
        frames.append(Frame(pose, 150))
    return frames


def working() -> list[Frame]:
    frames = []
    for step, phase in enumerate(_cycle(6)):
        tap = 1 if step % 2 else -1
        pose = Pose(
            stance="sit",
            shift=(10, 0),
            head=(-3, 2 + tap * 0.7),
            tilt=-4,
            turn=(-0.6, 0.4),
            gaze=(-0.7, 0.7),
            eyes=both("keen"),
            mouth="tongue",
            ears=(24 + tap * 1.5, 28 - tap * 1.5),
            left_paw=(103, 218 + 6 * tap),
            right_paw=(124, 221 - 6 * tap),
            tail=5 * math.sin(phase),
            ball=Ball(120, 50 + 6 * math.cos(phase), BLUE),
            marks=(Prop("laptop", 64, 220), Prop("code", 29, 170 - 3 * math.sin(phase), 1.05, -8, BLUE)),
        )
        frames.append(Frame(pose, 150))
    return frames


def waiting() -> list[Frame]:
    """Hops on the spot and holds up the only large yellow thing in the whole sheet."""
    frames = []
    for phase in _cycle(8):
        hop = (1 - math.cos(phase)) / 2
        lag = math.sin(phase)
        pose = Pose(
            shift=(-16, -9 * hop),
            stretch=0.96 + 0.06 * hop,
            tilt=-4,
            eyes=both("wide"),
            mouth="cheer" if hop > 0.4 else "open",
            ears=(19 + 4 * lag, 17 + 4 * lag),
            ear_bend=(5 * lag, 5 * lag),
            left_paw=(68 - 2 * hop, 200 - 20 * hop),
            right_paw=(183, 197 - 6 * hop),
            left_foot=(-2 * hop, -3 * hop),
            tail=16 + 5 * lag,
            held=(Prop("sign", 183, 197 - 6 * hop, 1.08, 10 + 4 * lag),),
            ball=Ball(96, 40 - 19 * hop + 4 * lag, AMBER),
        )
        frames.append(Frame(pose, 145))
    return frames


def listening() -> list[Frame]:
    frames = []
    for step, phase in enumerate(_cycle(6)):
        nod = math.sin(phase)
        waves = (1, 2, 3, 3, 3, 2)[step]
        pose = Pose(
            shift=(-12, 0),
            head=(0, 1.5 * nod),
            tilt=-10,
            turn=(0.25, 0.15 * nod),
            gaze=(1, -0.4),
            mouth="oh",
            ears=(10, 40 + 3 * nod),
            ear_bend=(4, 8),
            left_paw=(104, 213),
            right_paw=(172, 166),
            tail=10 + 4 * nod,
            ball=Ball(106, 43 + 2 * nod, TEAL),
            marks=tuple(Prop("sound", 196 + 14 * n, 124, 0.8 + 0.35 * n, 180, TEAL) for n in range(waves)),
        )
        frames.append(Frame(pose, 220))
    return frames


def sleeping() -> list[Frame]:
    snores = (
        Prop("snore", 150, 100, 0.8, -8, DUSK),
        Prop("snore", 175, 76, 1.1, 4, DUSK),
        Prop("snore", 206, 46, 1.5, 12, DUSK),
    )
    frames = []
    for breath, count in ((0, 1), (0.6, 2), (1, 3), (0.4, 0)):
        pose = Pose(
            stance="lie",
            stretch=0.98 + 0.025 * breath,
            head=(-14, 45),
            tilt=-5,
            turn=(-0.1, 0.3),
            eyes=both("shut"),
            mouth="oh" if breath > 0.5 else "smile",
            ears=(29 - 2 * breath, 62 - 3 * breath),
            ear_bend=(16, 22),
            left_paw=(70, 229),
            right_paw=(136, 229),
            tail=3 * breath,
            ball=Ball(216, 231, DUSK),
            behind=(Prop("pillow", 90, 226),),
            marks=snores[:count],
        )
        frames.append(Frame(pose, 1100))
    return frames


def resting() -> list[Frame]:
    """Sips tea, then holds the cup out as an invitation."""

    def tea(x: float, y: float, sway: int) -> Pose:
        return Pose(
            stance="sit",
            tilt=-5,
            eyes=both("happy"),
            blush=1.15,
            ears=(34, 42),
            ear_bend=(10, 14 + 2 * sway),
            left_paw=(x - 22, y + 4) if x < 140 else (108, 220),
            right_paw=(x + 21, y + 6) if x < 140 else (x - 19, y + 8),
            left_foot=(2 * sway, 0),
            right_foot=(2 * sway, 0),
            tail=16 + 3 * sway,
            held=(Prop("cup", x, y, 1.1),),
            ball=Ball(116, 55 + 1.5 * sway, GREEN),
        )

    def offer(sway: int) -> Pose:
        steam = (Prop("steam", 197, 160 - 3 * sway, 0.9, 0, PAPER), Prop("steam", 211, 155 + 3 * sway, 0.9, 0, PAPER))
        return replace(tea(194, 201, sway), shift=(-4, 0), mouth="open", marks=steam)

    hold = tea(120, 212, 0)
    sip = replace(tea(120, 195, 1), eyes=both("shut"), tilt=0, turn=(0, 0.2))
    reach = tea(160, 208, 0)
    return [
        Frame(hold, 500),
        Frame(reach, 150),
        Frame(offer(1), 550),
        Frame(offer(-1), 550),
        Frame(offer(1), 550),
        Frame(reach, 150),
        Frame(hold, 250),
        Frame(sip, 1200),
    ]


def running_right() -> list[Frame]:
    frames = []
    for step, phase in enumerate(_cycle(6)):
        stride, lift = math.cos(phase), math.sin(phase)
        pose = Pose(
            # The tail trails on the right of an unmirrored figure, so this is a run to the left, mirrored.
            mirrored=True,
            shift=(10, -2 - 5 * abs(stride)),
            lean=-8,
            turn=(-0.95, 0),
            gaze=(-1, 0),
            mouth="open",
            ears=(-6 - 4 * lift, 48 + 5 * lift),
            ear_bend=(-10 + 6 * stride, 12 - 6 * stride),
            left_paw=(80 + 6 * stride, 203 + 10 * stride),
            right_paw=(146 + 19 * stride, 214 - 8 * stride),
            left_foot=(4 - 18 * -stride, -8 * max(0, lift) - 4 * abs(stride)),
            right_foot=(-4 - 18 * stride, -8 * max(0, -lift) - 4 * abs(stride)),
            tail=14 + 8 * lift,
            ball=Ball(158, 32 + 5 * lift, stretch=0.92),
            behind=(Prop("puff", 186 + 14 * (step % 3), 239 - 3 * (step % 3), 1 - 0.2 * (step % 3)),),
        )
        frames.append(Frame(pose, 85))
    return frames


def running_left() -> list[Frame]:
    return [Frame(replace(pose, mirrored=False), duration) for pose, duration in running_right()]


def look() -> list[Frame]:
    """Sixteen stills, clockwise from straight up."""
    frames = []
    for phase in _cycle(16):
        x, y = math.sin(phase), -math.cos(phase)
        pose = replace(
            PORTRAIT,
            head=(3 * x, 2 * y),
            tilt=2 * x,
            turn=(x, y),
            gaze=(x, y),
            ears=(25 - 3 * y,) * 2,
            ball=Ball(120 + 7 * x, 46 + 2 * y),
        )
        frames.append(Frame(pose, 200))
    return frames
