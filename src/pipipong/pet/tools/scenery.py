"""Draws the shots of a graph, with its moves, transforms and effects, onto one canvas that holds them all."""

from collections.abc import Callable, Iterator
from math import ceil, hypot

from PIL import Image, ImageDraw, ImageOps

from pipipong.pet.model.pet import Clip, Pet
from pipipong.pet.model.preferences import DEFAULT_SIZE
from pipipong.pet.runtime.motion import Effect, Pair
from pipipong.pet.runtime.particles import OUTLINE, REACH, particles
from pipipong.pet.runtime.timing import Timeline
from pipipong.pet.tools.film import Shot

_SMOOTHING = 3
"""Pillow's polygons have hard edges, so particles are drawn this much larger and scaled down."""
Picture = Callable[[Clip, int], Image.Image]
"""A clip's picture, with its canvas scaled to the pet's size."""


def extent(shots: list[Shot]) -> tuple[float, float, float, float]:
    """Left, top, right and bottom of everything, in pixels at the default size, from the anchor's first place."""
    boxes = []
    for shot in shots:
        (x, y), (width, height) = _middle(shot, shot.stance.scale), _canvas(shot.clip)
        if shot.stance.degrees % 180:
            width = height = hypot(width, height)
        boxes.append((x, y, width * shot.stance.scale / 2, height * shot.stance.scale / 2))
        x, y = _middle(shot, 1)
        boxes += [(x + each.cue.x, y + each.cue.y, REACH * DEFAULT_SIZE, REACH * DEFAULT_SIZE) for each in shot.effects]
    lefts, tops = zip(*((x - dx, y - dy) for x, y, dx, dy in boxes), strict=True)
    rights, bottoms = zip(*((x + dx, y + dy) for x, y, dx, dy in boxes), strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def draw(pet: Pet, shots: list[Shot], zoom: float, picture: Picture) -> Iterator[Image.Image]:
    left, top, right, bottom = extent(shots)
    for shot in shots:
        canvas = Image.new("RGBA", (ceil((right - left) * zoom), ceil((bottom - top) * zoom)))
        layers = [(_posed(picture(shot.clip, shot.picture), shot, pet.pixel_art), _middle(shot, shot.stance.scale))]
        x, y = _middle(shot, 1)
        layers += [(_effect(pet, each, zoom, picture), (x + each.cue.x, y + each.cue.y)) for each in shot.effects]
        for image, (x, y) in layers:
            layer = Image.new("RGBA", canvas.size)
            layer.paste(image, (round((x - left) * zoom - image.width / 2), round((y - top) * zoom - image.height / 2)))
            canvas.alpha_composite(layer)
        yield canvas


def canvas_size(clip: Clip, zoom: float) -> tuple[int, int]:
    width, height = _canvas(clip)
    return max(1, round(width * zoom)), max(1, round(height * zoom))


def _canvas(clip: Clip) -> Pair:
    scale = DEFAULT_SIZE * min(1 / clip.width, 1.25 / clip.height)
    return clip.width * scale, clip.height * scale


def _middle(shot: Shot, scale: float) -> Pair:
    (width, height), anchor = _canvas(shot.clip), shot.clip.anchor
    dx = (0.5 - anchor.x) * width * (-1 if shot.stance.flipped else 1)
    return shot.position[0] + dx * scale, shot.position[1] + (0.5 - anchor.y) * height * scale


def _posed(image: Image.Image, shot: Shot, crisp: bool) -> Image.Image:
    stance, method = shot.stance, Image.Resampling.NEAREST if crisp else Image.Resampling.BICUBIC
    image = ImageOps.mirror(image) if stance.flipped else image
    size = max(1, round(image.width * stance.scale)), max(1, round(image.height * stance.scale))
    return image.resize(size, method).rotate(-stance.degrees, method, expand=True)


def _effect(pet: Pet, effect: Effect, zoom: float, picture: Picture) -> Image.Image:
    if clip := pet.clips.get(effect.cue.effect):
        return picture(clip, clip.frames[Timeline(clip, None).at(effect.elapsed_ms)[0]].picture)
    unit = DEFAULT_SIZE * zoom * _SMOOTHING
    image = Image.new("RGBA", (ceil(2 * REACH * unit),) * 2)
    pen = ImageDraw.Draw(image)
    for particle in particles(effect.cue.effect, effect.elapsed_ms, effect.cue.duration_ms):
        points = [((x + REACH) * unit, (y + REACH) * unit) for x, y in particle.points]
        pen.polygon(points, particle.colour)
        pen.line([*points, points[0]], OUTLINE, max(1, round(zoom * _SMOOTHING)), "curve")
    return image.reduce(_SMOOTHING)
