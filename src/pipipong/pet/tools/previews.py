"""Animated previews and contact sheets. The pixels come from the sandbox; here they are only encoded."""

import io
import shutil
import subprocess
from contextlib import suppress

from PIL import Image, ImageDraw, ImageFont

from pipipong.pet.model.pet import Clip, Pet
from pipipong.pet.renderer.job import Job
from pipipong.pet.renderer.protocol import Raster

_LARGEST_SIDE, _THUMBNAIL_SIDE = 512, 112
_MOST_PIXELS = 64_000_000
"""In all the frames of one animation. A longer one is drawn smaller."""
_FRAMES_PER_ROW = 16
_LABEL_WIDTH, _GAP = 150, 4
_PAPER, _TILE, _INK, _FAINT_INK = "#f6f7f9", "#dde1e8", "#1f2430", "#646e80"


def animation(job: Job, pet: Pet, name: str, suffix: str) -> bytes:
    pet.require_action(name)
    action = pet.actions[pet.resolve(name)]
    clip = pet.clips[action.clip]
    side = min(_LARGEST_SIDE, int((_MOST_PIXELS / len(clip.frames)) ** 0.5))
    # GIF has one bit of transparency, and browsers slow down any frame shorter than 20 ms.
    is_gif = suffix == ".gif"
    first, *rest = _frames(job, clip, _raster(pet, clip, side, hard_edges=is_gif))
    durations = [round(frame.duration_ms * action.slowdown) for frame in clip.frames]
    if is_gif:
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
    raster = _raster(pet, pet.portrait, _THUMBNAIL_SIDE, hard_edges=False)
    step_x, step_y = raster.width + _GAP, max(raster.height, 44) + _GAP
    columns = min(_FRAMES_PER_ROW, max(len(clip.frames) for clip in pet.clips.values()))
    sheet = Image.new("RGB", (_LABEL_WIDTH + columns * step_x, _GAP + len(pet.clips) * step_y), _PAPER)
    pen, font = ImageDraw.Draw(sheet), _font("".join(pet.clips))
    for row, (name, clip) in enumerate(pet.clips.items()):
        top = _GAP + row * step_y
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


def _frames(job: Job, clip: Clip, raster: Raster, count: int | None = None) -> list[Image.Image]:
    size = raster.width, raster.height
    drawn = (job.draw(frame.picture, raster).rgba for frame in clip.frames[:count])
    return [Image.frombytes("RGBa", size, rgba).convert("RGBA") for rgba in drawn]


def _font(text: str) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """Pillow's own font has Latin letters only."""
    if not text.isascii() and shutil.which("fc-match"):
        characters = " ".join(f"{ord(character):x}" for character in sorted(set(text))[-64:])
        command = ["fc-match", "--format=%{file}", f"sans:charset={characters}"]
        with suppress(OSError):
            return ImageFont.truetype(subprocess.run(command, capture_output=True, check=False).stdout, 15)
    return ImageFont.load_default(15)
