"""Finds a sheet's grid: the one that the manifest declares, else Codex's. A grid is never guessed."""

from pipipong.base.i18n import tr
from pipipong.pet.formats.atlas import layout
from pipipong.pet.formats.atlas.document import Node
from pipipong.pet.model.findings import Code, Finding, RefusedError
from pipipong.pet.model.sheet import MAX_CELLS, MAX_SHEET_SIDE, Grid

DECLARE_GRID = '"frame": {"width": …, "height": …, "columns": …, "rows": …}'


def read_grid(manifest: Node, sheet_name: str, size: tuple[int, int]) -> Grid:
    cell, sheet = manifest.get("frame", "cell"), manifest.get("atlas", "spritesheet")

    def declared(*spellings: str, in_cell: str = "") -> int | None:
        places = (cell.get(in_cell or spellings[0], *spellings), sheet.get(*spellings), manifest.get(*spellings))
        return next((place.integer(1, MAX_SHEET_SIDE) for place in places if place), None)

    cell_width = declared("cellWidth", "frameWidth", in_cell="width")
    cell_height = declared("cellHeight", "frameHeight", in_cell="height")
    columns, rows = declared("columns", "cols", "framesPerRow"), declared("rows")
    width, height = size
    codex = layout.codex_grid(width, height)

    if (cell_width or columns) and (cell_height or rows):
        columns = columns or max(1, width // (cell_width or 1))
        rows = rows or max(1, height // (cell_height or 1))
        grid = Grid(cell_width or width // columns, cell_height or height // rows, columns, rows)
        if codex and (codex.columns, codex.rows) == (columns, rows) and _is_scaled(grid, codex):
            (cell or sheet or manifest).warn(
                tr("The sheet is a scaled copy of the declared grid, and plays at its own scale."),
                tr("Declare cells of {width}×{height}.", width=codex.cell_width, height=codex.cell_height),
                Code.VERSION_MISMATCH,
            )
            grid = codex
        _check_covers(grid, sheet_name, size)
    elif codex and columns in (None, codex.columns) and rows in (None, codex.rows):
        grid = codex
    else:
        message = tr(
            "Wrong grid: the sheet is {width}×{height}, which is not 8 columns by 9 or 11 rows of Codex cells.",
            width=width,
            height=height,
        )
        remedy = tr(
            "Use 1536×1872 or 1536×2288, at any scale, or declare the sheet's own grid: {example}.",
            example=DECLARE_GRID,
        )
        raise RefusedError(Finding(Code.GRID_MISMATCH, sheet_name, message, remedy))

    if grid == codex:
        _check_version(manifest.get("spriteVersionNumber"), grid, declares_rows=rows is not None)
    return grid


def _is_scaled(declared: Grid, actual: Grid) -> bool:
    return declared != actual and layout.codex_grid(*declared.size) == declared


def _check_covers(grid: Grid, sheet_name: str, size: tuple[int, int]) -> None:
    if grid.size != size:
        message = tr(
            "Wrong grid: {columns} columns by {rows} rows of {cell} cells make {expected}, but the sheet is {actual}.",
            columns=grid.columns,
            rows=grid.rows,
            cell=f"{grid.cell_width}×{grid.cell_height}",
            expected="{}×{}".format(*grid.size),
            actual="{}×{}".format(*size),
        )
        remedy = tr("Correct the grid in the manifest, or export the sheet at the declared size.")
        raise RefusedError(Finding(Code.GRID_MISMATCH, sheet_name, message, remedy))
    if grid.cells > MAX_CELLS:
        message = tr("The grid has {cells} cells; the limit is {limit}.", cells=grid.cells, limit=MAX_CELLS)
        raise RefusedError(Finding(Code.SIZE_LIMIT, sheet_name, message, tr("Make it smaller.")))


def _check_version(marker: Node, grid: Grid, declares_rows: bool) -> None:
    actual = next(version for version, rows in layout.ROWS_BY_VERSION.items() if rows == grid.rows)
    if marker.value == actual or (not marker and (actual == 1 or declares_rows)):
        return
    marker.warn(
        tr("The sheet has {rows} rows, and plays so here, but Codex would refuse it.", rows=grid.rows),
        tr("Set “spriteVersionNumber” to {version}.", version=actual),
        Code.VERSION_MISMATCH,
    )
