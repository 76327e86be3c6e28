"""How many pixels a pet gets."""

from math import ceil

from pipipong.pet.model.pet import Clip, Pet
from pipipong.pet.model.preferences import DEFAULT_SIZE
from pipipong.pet.renderer.protocol import Raster

MAX_PIXELS_A_SIDE = 2048
_TALLEST = 1.25
"""Height over size. A tall canvas is fitted by its height, so that it does not tower over the others."""


def window_raster(pet: Pet, canvas: Clip, size: int, pixel_ratio: float, hard_edges: bool) -> Raster:
    authors_wish = min(2.0, max(0.5, (pet.natural_width or DEFAULT_SIZE) / DEFAULT_SIZE))
    scale = size * authors_wish * pixel_ratio * min(1 / canvas.width, _TALLEST / canvas.height)
    scale = min(scale, MAX_PIXELS_A_SIDE / max(canvas.width, canvas.height))
    # Pixel art is crisp only when each of its pixels becomes the same whole number of the screen's. Where that would
    # be far from the size asked for, it is still enlarged without blur.
    nearest = pet.pixel_art and scale >= 1
    if nearest and abs(int(scale + 0.5) - scale) <= scale / 5:
        scale = int(scale + 0.5)
    width, height = max(1, round(canvas.width * scale)), max(1, round(canvas.height * scale))
    return Raster(width, height, ceil(width / pixel_ratio), ceil(height / pixel_ratio), nearest, hard_edges)


def terminal_raster(pet: Pet, canvas: Clip, columns: int, rows: int) -> Raster:
    """One pixel across and two down in each character cell."""
    scale = min(max(1, columns) / canvas.width, 2 * max(1, rows) / canvas.height)
    nearest = pet.pixel_art and scale >= 1
    if nearest:
        scale = int(scale)
    return Raster(
        max(1, int(canvas.width * scale)), max(1, int(canvas.height * scale)), nearest=nearest, hard_edges=True
    )
