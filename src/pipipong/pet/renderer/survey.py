"""Lays a grid over a decoded sheet, and reports what does not fit. Runs in the sandbox only."""

from PIL import Image, ImageChops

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
    if opaque:
        # With no transparency to go by, whatever differs from the corner's colour is a drawing.
        backdrop = Image.new("RGB", sheet.size, sheet.convert("RGB").getpixel((0, 0)))
        drawn = ImageChops.difference(sheet.convert("RGB"), backdrop).convert("L").point([0] * 16 + [255] * 240)
    by_column = drawn.reduce((1, sheet.height)).tobytes()
    by_row = drawn.reduce((sheet.width, 1)).tobytes()
    shifted = _is_shifted(by_column, grid.columns) or _is_shifted(by_row, grid.rows)
    columns, rows = _other_division(by_column, grid.columns), _other_division(by_row, grid.rows)
    return Survey(blank, opaque, pixel_art, columns, rows, shifted)


def _lines(coverage: bytes, parts: int, shift: int = 0) -> list[int]:
    positions = ((round(len(coverage) * part / parts) + shift) % len(coverage) for part in range(1, parts))
    return [min(coverage[position - 1], coverage[position]) for position in positions]


def _cuts_drawings(coverage: bytes, parts: int) -> bool:
    limit = sum(coverage) / len(coverage) * _CUTS_A_DRAWING
    return parts > 2 and 2 * sum(line > limit for line in _lines(coverage, parts)) >= parts - 1


def _are_gutters(coverage: bytes, lines: list[int]) -> bool:
    return max(lines) <= sum(coverage) / len(coverage) * _IS_A_GUTTER


def _is_shifted(coverage: bytes, parts: int) -> bool:
    """The right number of cells, but the gutters lie well away from the grid's lines."""
    cell = len(coverage) // parts
    shifts = range(cell // 5 + 1, cell * 4 // 5)
    return _cuts_drawings(coverage, parts) and any(_are_gutters(coverage, _lines(coverage, parts, by)) for by in shifts)


def _other_division(coverage: bytes, declared: int) -> int | None:
    """How many parts the gutters suggest, if most of the declared lines run through drawings.

    Both signs are needed: a sheet whose drawings fill their cells has no gutters, and is not wrong.
    """
    if not _cuts_drawings(coverage, declared):
        return None
    candidates = range(min(_MOST_DIVISIONS, len(coverage) // 8), 2, -1)
    return next((parts for parts in candidates if _are_gutters(coverage, _lines(coverage, parts))), None)
