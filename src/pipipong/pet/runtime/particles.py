"""The four built-in effects, as polygons at a given time. One unit is the pet's size; (0, 0) is its middle."""

from collections.abc import Iterator
from math import cos, pi, sin, tau
from random import Random
from typing import NamedTuple

REACH = 1.0
"""No particle goes further than this from the effect's origin."""
OUTLINE = (74, 48, 62)
"""Around every particle, so that it shows on any desktop."""

_Points = list[tuple[float, float]]
_HEART = [
    (sin(t) ** 3, -(13 * cos(t) - 5 * cos(2 * t) - 2 * cos(3 * t) - cos(4 * t)) / 16)
    for t in (tau * step / 28 for step in range(28))
]
_STAR = [(cos(tau * step / 8) * r, sin(tau * step / 8) * r) for step, r in enumerate((1, 0.34) * 4)]
_SLIP = [(-1.0, -0.55), (1.0, -0.55), (1.0, 0.55), (-1.0, 0.55)]
_HALF_Z = [(-0.8, -1.0), (0.8, -1.0), (0.8, -0.55), (-0.1, 0.55), (0.8, 0.55)]
_Z = _HALF_Z + [(-x, -y) for x, y in _HALF_Z]
_PARTY = ((255, 107, 107), (255, 205, 60), (60, 200, 190), (120, 160, 255), (190, 140, 255))


class Particle(NamedTuple):
    points: _Points
    colour: tuple[int, int, int]


def particles(effect: str, elapsed_ms: float, duration_ms: float) -> Iterator[Particle]:
    count, life_ms, stagger = {
        "confetti": (26, 1300, 0.12),
        "hearts": (6, 1200, 0.8),
        "sparkles": (9, 700, 1.0),
        "zzz": (3, 1800, 1.0),
    }[effect]
    # They shrink away as the effect ends, because a window without a compositor cannot fade.
    leaving = min(1.0, (duration_ms - elapsed_ms) / 200)
    for number in range(count):
        generation, age = divmod(elapsed_ms / life_ms - stagger * number / count, 1)
        if generation >= 0:
            dice = Random(number * 1000 + int(generation))
            yield _particle(effect, number, age, dice.uniform(-1, 1), dice.random(), leaving)


def _particle(effect: str, number: int, age: float, side: float, luck: float, leaving: float) -> Particle:
    swell = min(1.0, 5 * age, 4 * (1 - age)) * leaving
    if effect == "confetti":
        x, y = side * 0.85 * age * (2 - age), -0.15 - (1.3 + 1.1 * luck) * age + 2.1 * age * age
        return Particle(_placed(_SLIP, x, y, 0.04 * swell, side * 12 * age + number), _PARTY[number % len(_PARTY)])
    if effect == "hearts":
        x, y = (0.28 + 0.24 * luck) * (-1) ** number + 0.04 * sin(tau * age), -0.1 - 0.6 * age
        return Particle(_placed(_HEART, x, y, (0.07 + 0.03 * luck) * swell, 0.3 * side), (255, 105, 145))
    if effect == "sparkles":
        angle, distance = number * 2.4 + side * 0.4, 0.48 + 0.2 * luck
        size = (0.08 + 0.05 * luck) * sin(pi * age) * leaving
        return Particle(_placed(_STAR, distance * cos(angle), distance * sin(angle), size, 0), (255, 214, 74))
    return Particle(_placed(_Z, 0.3 + 0.3 * age, -0.25 - 0.5 * age, (0.04 + 0.06 * age) * swell, 0.2), (196, 196, 255))


def _placed(shape: _Points, x: float, y: float, size: float, angle: float) -> _Points:
    turn = complex(cos(angle), sin(angle)) * size
    return [(x + (point := complex(*corner) * turn).real, y + point.imag) for corner in shape]
