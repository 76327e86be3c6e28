"""Lays a grid over a decoded sheet, and reports what does not fit. Runs in the sandbox only."""

from PIL import Image

from pipipong.pet.model.sheet import Grid, Survey
from pipipong.pet.renderer.pictures import VISIBLE_ALPHA

_PIXEL_ART_COLOURS = 256
_PIXEL_ART_ALPHAS = 4
_MOST_DIVISIONS = 40
# As fractions of the sheet's mean coverage. Drawings that merely touch their cell's edge stay far below the first.
_CUTS_A_DRAWING = 0.5
_IS_A_GUTTER = 0.1


def survey(sheet: Image.Image, grid: Grid) -> Survey:
    alpha = sheet.getchannel("A")
    drawn = alpha.point([0] * VISIBLE_ALPHA + [255] * (256 - VISIBLE_ALPHA))
    blank = frozenset(cell for cell in range(grid.cells) if drawn.crop(grid.box(cell)).getbbox() is None)
    opaque = alpha.getextrema()[0] == 255
    pixel_art = alpha.getcolors(_PIXEL_ART_ALPHAS) is not None and sheet.getcolors(_PIXEL_ART_COLOURS) is not None
    by_column = drawn.reduce((1, sheet.height)).tobytes()
    by_row = drawn.reduce((sheet.width, 1)).tobytes()
    return Survey(
        blank, opaque, pixel_art, _other_division(by_column, grid.columns), _other_division(by_row, grid.rows)
    )


def _other_division(coverage: bytes, declared: int) -> int | None:
    """How many parts the gutters suggest, if most of the declared lines run through drawings.

    Both signs are needed: a sheet whose drawings fill their cells has no gutters, and is not wrong.
    """
    mean = sum(coverage) / len(coverage)

    def lines(parts: int) -> list[int]:
        positions = (round(len(coverage) * part / parts) for part in range(1, parts))
        return [min(coverage[position - 1], coverage[position]) for position in positions]

    if declared < 2 or 2 * sum(line > mean * _CUTS_A_DRAWING for line in lines(declared)) < declared - 1:
        return None
    candidates = range(min(_MOST_DIVISIONS, len(coverage) // 8), 2, -1)
    return next((parts for parts in candidates if max(lines(parts)) <= mean * _IS_A_GUTTER), None)
