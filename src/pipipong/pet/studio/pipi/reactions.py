"""The animations that play once. The middle frame of each must tell the story alone."""

from dataclasses import replace

from .loops import PORTRAIT, sleeping
from .palette import AMBER, BLUE, CORAL, DUSK, GREEN, PINK, RED, TEAL, VIOLET, WATER
from .pose import Ball, Frame, Pose, Prop, both

CROUCH = Pose(
    stretch=0.88,
    eyes=both("squeezed"),
    ears=(30, 30),
    ear_bend=(6, 6),
    left_paw=(80, 212),
    right_paw=(160, 212),
    tail=8,
    ball=Ball(y=58),
)
LANDING = replace(
    CROUCH, stretch=0.9, eyes=both("happy"), ears=(36, 36), ear_bend=(16, 16), ball=Ball(y=50, stretch=1.12)
)
REBOUND = Pose(stretch=1.03, ears=(21, 21), ear_bend=(-6, -6), tail=-4, ball=Ball(y=44, stretch=0.9))


def review() -> list[Frame]:
    def present(raised: float, point: float) -> Pose:
        return Pose(
            shift=(12 * raised, 0),
            tilt=6 * raised,
            turn=(-0.3, 0),
            mouth="open",
            ears=(25, 22),
            left_paw=(76, 216 - 4 * raised),
            right_paw=(124 - 12 * point, 211 - 5 * point),
            tail=-4 * point,
            held=(Prop("clipboard", 68 - 22 * raised, 208 - 24 * raised, 0.7 + 0.42 * raised, -8 * raised),),
            ball=Ball(120 + 24 * raised, 46 - 3 * point, TEAL),
        )

    proud = replace(present(1, 1), eyes=("open", "happy"), marks=(Prop("sparkle", 24, 120, 1.1, 0, AMBER),))
    return [
        Frame(present(0.15, 0), 80),
        Frame(present(0.7, 0), 80),
        Frame(present(1.06, 0), 110),
        Frame(present(1, 1), 200),
        Frame(proud, 650),
        Frame(present(1, 1), 250),
        Frame(present(0.7, 0), 80),
        Frame(present(0.15, 0), 80),
    ]


def _confetti(age: float) -> tuple[Prop, ...]:
    pieces = (
        (-92, 104, CORAL),
        (95, 112, AMBER),
        (-100, 150, BLUE),
        (101, 156, PINK),
        (-78, 188, VIOLET),
        (-98, 22, GREEN),
        (98, 24, VIOLET),
    )
    return tuple(
        Prop(
            "confetti" if index % 3 else "sparkle",
            120 + x * (0.9 + 0.12 * age),
            y + 26 * age**2,
            1.1 - 0.3 * age,
            50 * index + 120 * age if index % 3 else 0,
            tone,
        )
        for index, (x, y, tone) in enumerate(pieces)
    )


def done() -> list[Frame]:
    def cheer(height: float, flop: float, age: float) -> Pose:
        return Pose(
            shift=(0, -height),
            tilt=4 - 8 * age,
            turn=(0, -0.35),
            eyes=both("happy"),
            mouth="cheer",
            blush=1.15,
            ears=(32 + flop, 32 + flop),
            ear_bend=(flop, flop),
            left_paw=(60, 178),
            right_paw=(180, 178),
            left_foot=(-height * 0.4, -height * 0.3),
            right_foot=(height * 0.4, -height * 0.3),
            tail=14 + flop,
            ball=Ball(y=40 - height, tone=GREEN),
            behind=_confetti(age),
        )

    return [
        Frame(replace(PORTRAIT, eyes=both("wide"), mouth="oh", ears=(18, 18), ball=Ball(tone=GREEN)), 110),
        Frame(replace(CROUCH, ball=Ball(y=58, tone=GREEN)), 120),
        Frame(replace(cheer(6, 10, 0), stretch=1.06), 80),
        Frame(cheer(16, 8, 0.2), 90),
        Frame(cheer(20, 3, 0.4), 260),
        Frame(cheer(12, -4, 0.6), 90),
        Frame(replace(LANDING, mouth="open", ball=Ball(y=50, tone=GREEN, stretch=1.12), behind=_confetti(0.8)), 110),
        Frame(replace(cheer(0, -4, 1), tilt=0), 380),
        Frame(replace(REBOUND, eyes=both("happy"), ball=Ball(y=44, tone=GREEN)), 140),
    ]


def failed() -> list[Frame]:
    """Drops the ball, and sits down under a small cloud."""
    shock = Pose(
        stretch=1.04,
        eyes=both("wide"),
        mouth="oh",
        ears=(14, 14),
        left_paw=(70, 198),
        right_paw=(170, 198),
        ball=Ball(112, 28, RED),
    )
    fumble = replace(
        shock,
        stretch=1,
        turn=(-0.7, 0),
        gaze=(-1, 0),
        mouth="wobble",
        ears=(36, 36),
        ear_bend=(-8, -8),
        ball=Ball(42, 112, RED, 1.12),
    )

    def slump(ball: Ball, tear: float) -> Pose:
        return Pose(
            stance="sit",
            head=(0, 4),
            turn=(-0.15, 0.45),
            gaze=(-0.4, 0.4),
            eyes=both("sad"),
            mouth="wobble",
            ears=(58, 58),
            ear_bend=(72 + 4 * tear, 72 + 4 * tear),
            left_paw=(108, 222),
            right_paw=(132, 222),
            tail=18,
            stretch=1,
            ball=ball,
            marks=(
                Prop("cloud", 120, 36, 1.1, 0, DUSK),
                Prop("drop", 97, 62 + 8 * tear, 0.55, 0, WATER),
                Prop("drop", 145, 72 - 8 * tear, 0.55, 0, WATER),
                Prop("drop", 153, 178 + 8 * tear, 0.7, 0, WATER),
            ),
        )

    floor = Ball(36, 231, RED)
    return [
        Frame(shock, 160),
        Frame(fumble, 100),
        Frame(
            replace(
                slump(Ball(46, 234, RED, 0.8), 0),
                stretch=0.94,
                ears=(44, 44),
                ear_bend=(24, 24),
                eyes=both("squeezed"),
                marks=(),
            ),
            100,
        ),
        Frame(slump(Ball(41, 212, RED), 0), 130),
        Frame(slump(floor, 0.5), 400),
        Frame(replace(slump(floor, 1), eyes=both("shut")), 180),
        Frame(slump(floor, 0), 250),
        Frame(slump(floor, 0.5), 250),
    ]


def waving() -> list[Frame]:
    def wave(swing: float) -> Pose:
        return Pose(
            lean=2,
            tilt=6 + swing,
            eyes=("open", "happy"),
            mouth="open",
            ears=(25 + 3 * swing, 22),
            ear_bend=(4 * swing, 6 - 4 * swing),
            left_paw=(62 - 8 * swing, 174 + 9 * swing),
            tail=6 * swing,
            ball=Ball(134 + 2 * swing, 45),
            marks=(Prop("burst", 38, 168, 0.9, -65, AMBER),) if swing > 0 else (),
        )

    lift = Pose(tilt=3, mouth="open", left_paw=(70, 202), ear_bend=(4, -4), ball=Ball(125, 46))
    inward, between, outward = wave(-1), wave(0), wave(1)
    swings = (inward, between, outward, between, inward, between, outward, between, inward, between, outward)
    return [Frame(lift, 90), *(Frame(pose, 60 if pose is between else 120) for pose in swings), Frame(lift, 100)]


def jumping() -> list[Frame]:
    """Heads the ball."""

    def airborne(height: float, flop: float, ball: Ball) -> Pose:
        return Pose(
            shift=(0, -height),
            turn=(0, -0.6),
            gaze=(0, -1),
            mouth="open",
            ears=(34 + flop, 34 + flop),
            ear_bend=(flop, flop),
            left_paw=(68, 203 + flop),
            right_paw=(172, 203 + flop),
            left_foot=(3, -height * 0.25),
            right_foot=(-3, -height * 0.1),
            tail=8 + flop,
            ball=ball,
        )

    return [
        Frame(replace(CROUCH, stretch=0.95, eyes=both("open"), gaze=(0, -1), ball=Ball(y=49)), 70),
        Frame(CROUCH, 110),
        Frame(replace(airborne(6, 10, Ball(y=42, stretch=0.8)), stretch=1.07), 70),
        Frame(airborne(20, 9, Ball(y=26, stretch=1.12)), 80),
        Frame(airborne(25, 4, Ball(y=20)), 150),
        Frame(airborne(14, -7, Ball(y=24)), 80),
        Frame(LANDING, 100),
        Frame(REBOUND, 110),
    ]


def waking() -> list[Frame]:
    stir = replace(sleeping()[0].pose, eyes=both("half"), head=(-12, 38), tilt=0, marks=())
    sit_up = Pose(
        stance="sit",
        eyes=both("half"),
        mouth="hmm",
        tilt=-5,
        ears=(40, 46),
        ear_bend=(24, 28),
        left_paw=(92, 180),
        right_paw=(140, 220),
        ball=Ball(208, 150, DUSK, 1.1),
    )
    yawn = Pose(
        stretch=1.06,
        tilt=5,
        turn=(0, -0.6),
        eyes=both("shut"),
        mouth="yawn",
        ears=(36, 30),
        ear_bend=(22, 22),
        left_paw=(60, 174),
        right_paw=(143, 178),
        tail=12,
        ball=Ball(130, 32, DUSK),
        marks=(Prop("drop", 80, 136, 0.5, 30, WATER),),
    )
    return [
        Frame(stir, 220),
        Frame(sit_up, 220),
        Frame(
            replace(yawn, stretch=1.01, tilt=2, mouth="oh", left_paw=(66, 190), ball=Ball(168, 40, DUSK), marks=()), 120
        ),
        Frame(yawn, 520),
        Frame(replace(LANDING, stretch=0.96, eyes=both("shut")), 120),
        Frame(REBOUND, 130),
        Frame(PORTRAIT, 100),
    ]


def petted() -> list[Frame]:
    def nuzzle(sway: float, rise: float) -> Pose:
        return Pose(
            stretch=0.96,
            tilt=7 * sway,
            turn=(0.2 * sway, -0.2),
            eyes=both("happy"),
            blush=1.35,
            ears=(40 - 4 * sway, 40 + 4 * sway),
            ear_bend=(20, 20),
            left_paw=(90 + 2 * sway, 182 - 3 * sway),
            right_paw=(150 + 2 * sway, 182 + 3 * sway),
            tail=8 - 9 * sway,
            ball=Ball(120 + 10 * sway, 54, PINK),
            marks=(
                Prop("heart", 26, 178 - 30 * rise, 0.8 + 0.4 * rise, -14, PINK),
                Prop("heart", 168 + 8 * rise, 36 - 16 * rise, 0.7 + 0.5 * rise, 14, PINK),
                Prop("heart", 70 - 8 * rise, 34 - 14 * rise, 1 - 0.3 * rise, -10, CORAL),
            ),
        )

    melt = Pose(
        stretch=0.97,
        eyes=both("happy"),
        blush=1.15,
        ears=(32, 32),
        ear_bend=(8, 8),
        left_paw=(98, 210),
        right_paw=(142, 210),
        ball=Ball(y=50, tone=PINK),
    )
    sways = ((-0.6, 0), (-1, 0.2), (0, 0.4), (1, 0.6), (0.5, 0.8), (-0.5, 1))
    return [
        Frame(melt, 110),
        *(Frame(nuzzle(sway, rise), 240 if abs(sway) == 1 else 160) for sway, rise in sways),
        Frame(melt, 140),
    ]


def dropped() -> list[Frame]:
    def squash(stretch: float, spread: float) -> Pose:
        return replace(
            CROUCH,
            stretch=stretch,
            mouth="oh",
            ears=(30, 30),
            ear_bend=(spread, spread),
            left_paw=(70, 208),
            right_paw=(170, 208),
            left_foot=(-6, 0),
            right_foot=(6, 0),
            tail=0,
            ball=Ball(y=50 + spread * 2, stretch=1.15 - spread * 0.018),
            marks=(Prop("puff", 56 - spread, 238, 1.1), Prop("puff", 184 + spread, 238, 1.1)),
        )

    falling = Pose(
        stretch=1.06,
        eyes=both("wide"),
        mouth="oh",
        ears=(14, 14),
        left_paw=(66, 190),
        right_paw=(174, 190),
        tail=-6,
        ball=Ball(y=24, stretch=1.1),
    )
    return [
        Frame(falling, 60),
        Frame(squash(0.86, 4), 60),
        Frame(squash(0.77, 18), 110),
        Frame(REBOUND, 100),
        Frame(PORTRAIT, 70),
    ]
