"""Animated previews and contact sheets. The pixels come from the sandbox; here they are only encoded."""

import io
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial

from msgspec.structs import replace
from PIL import Image, ImageDraw, ImageFont

from pipipong.pet.model.pet import Action, Clip, Pet
from pipipong.pet.renderer.job import Job
from pipipong.pet.renderer.protocol import Raster
from pipipong.pet.tools import scenery
from pipipong.pet.tools.film import Shot, film

_LARGEST_SIDE, _THUMBNAIL_SIDE = 512, 112
_MOST_PIXELS = 64_000_000
"""In all the frames of one animation. A longer one is drawn smaller."""
_GRAPH_ZOOM = 1.5
_FRAMES_PER_ROW, _MOST_ROWS = 16, 300
_LABEL_WIDTH, _GAP = 180, 4
_PAPER, _TILE, _INK, _FAINT_INK = "#f6f7f9", "#dde1e8", "#1f2430", "#646e80"


def animation(job: Job, pet: Pet, name: str, suffix: str) -> bytes:
    if name in pet.clips and name not in pet.actions:
        pet = replace(pet, actions=pet.actions | {name: Action(name)})
    pet.require_action(name)
    shots, is_gif = film(pet, pet.resolve(name)), suffix == ".gif"
    if pet.actions[pet.resolve(name)].graph is None:
        clip = shots[0].clip
        side = min(_LARGEST_SIDE, int((_MOST_PIXELS / len(shots)) ** 0.5))
        first, *rest = _frames(job, clip, _raster(pet, clip, side, hard_edges=is_gif))
    else:
        first, *rest = _scenes(job, pet, shots, is_gif)
    durations = [round(shot.duration_ms) for shot in shots]
    if is_gif:
        # GIF counts in hundredths, and browsers slow down any frame shorter than two of them.
        durations = [max(20, round(duration, -1)) for duration in durations]
    settings = {"disposal": 2} if is_gif else {"lossless": True}
    output = io.BytesIO()
    first.save(
        output,
        suffix[1:],
        save_all=True,
        append_images=rest,
        duration=durations if rest else durations[0],
        loop=0,
        **settings,
    )
    return output.getvalue()


def contact_sheet(job: Job, pet: Pet) -> bytes:
    """A row for each animation, with its first frames."""
    rasters = {name: _raster(pet, clip, _THUMBNAIL_SIDE, hard_edges=False) for name, clip in pet.clips.items()}
    step_x = max(raster.width for raster in rasters.values()) + _GAP
    step_y = max(44, *(raster.height for raster in rasters.values())) + _GAP
    columns = min(_FRAMES_PER_ROW, max(len(clip.frames) for clip in pet.clips.values()))
    sheet = Image.new("RGB", (_LABEL_WIDTH + columns * step_x, _GAP + min(len(pet.clips), _MOST_ROWS) * step_y), _PAPER)
    pen, font = ImageDraw.Draw(sheet), _font("".join(pet.clips))
    for row, (name, clip) in enumerate(list(pet.clips.items())[:_MOST_ROWS]):
        top, raster = _GAP + row * step_y, rasters[name]
        while pen.textlength(name, font) > _LABEL_WIDTH - 20:
            name = name.removesuffix("...")[:-1] + "..."
        pen.text((12, top + step_y // 2 - 4), name, _INK, font, anchor="ls")
        summary = f"{len(clip.frames)} / {clip.duration_ms / 1000:.2f} s"
        pen.text((12, top + step_y // 2 + 16), summary, _FAINT_INK, font, anchor="ls")
        for column, frame in enumerate(_frames(job, clip, raster, columns)):
            left = _LABEL_WIDTH + column * step_x
            pen.rectangle((left, top, left + raster.width - 1, top + raster.height - 1), _TILE)
            sheet.paste(frame, (left, top), frame)
    output = io.BytesIO()
    sheet.save(output, "png")
    return output.getvalue()


def _raster(pet: Pet, clip: Clip, side: int, hard_edges: bool) -> Raster:
    """At its own size, unless that is too large, or is pixel art too small to see."""
    longest = max(clip.width, clip.height)
    scale = min(1.0, side / longest)
    if pet.pixel_art and scale == 1:
        scale = max(1, min(side, 128) // longest)
    size = max(1, round(clip.width * scale)), max(1, round(clip.height * scale))
    return Raster(*size, nearest=scale >= 1, hard_edges=hard_edges)


def picture(job: Job, number: int, raster: Raster) -> Image.Image:
    return Image.frombytes("RGBa", (raster.width, raster.height), job.draw(number, raster)).convert("RGBA")


def _frames(job: Job, clip: Clip, raster: Raster, count: int | None = None) -> list[Image.Image]:
    return [picture(job, frame.picture, raster) for frame in clip.frames[:count]]


def _scenes(job: Job, pet: Pet, shots: list[Shot], hard_edges: bool) -> Iterator[Image.Image]:
    left, top, right, bottom = scenery.extent(shots)
    zoom = min(_GRAPH_ZOOM, (_MOST_PIXELS / len(shots) / (right - left) / (bottom - top)) ** 0.5)
    cached = lru_cache(256)(partial(picture, job))

    def picture_of(clip: Clip, number: int) -> Image.Image:
        return cached(number, Raster(*scenery.canvas_size(clip, zoom), nearest=pet.pixel_art))

    for scene in scenery.draw(pet, shots, zoom, picture_of):
        if hard_edges:
            scene.putalpha(scene.getchannel("A").point([0] * 128 + [255] * 128))
        yield scene


_SYSTEM_FONTS = ("msyh.ttc", "Hiragino Sans GB.ttc")
"""Of Windows and macOS, which have no fontconfig. Pillow looks for them in the system's folders."""


def _font(text: str) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """Pillow's own font has Latin letters only."""
    if not text.isascii() and shutil.which("fc-match"):
        characters = " ".join(f"{ord(character):x}" for character in sorted(set(text))[-64:])
        command = ["fc-match", "--format=%{file}", f"sans:charset={characters}"]
        with suppress(OSError):
            return ImageFont.truetype(subprocess.run(command, capture_output=True, check=False).stdout, 15)
    for name in () if text.isascii() else _SYSTEM_FONTS:
        with suppress(OSError):
            return ImageFont.truetype(name, 15)
    return ImageFont.load_default(15)
