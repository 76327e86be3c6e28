"""An atlas's grid, and what the renderer sees when it lays that grid over the pixels."""

from msgspec import Struct

MAX_SHEET_BYTES = 100 * 2**20
MAX_SHEET_SIDE = 8192
MAX_SHEET_PIXELS = 40_000_000
MAX_CELLS = 4096


class Grid(Struct, frozen=True):
    cell_width: int
    cell_height: int
    columns: int
    rows: int

    @property
    def size(self) -> tuple[int, int]:
        return self.cell_width * self.columns, self.cell_height * self.rows

    @property
    def cells(self) -> int:
        return self.columns * self.rows

    def box(self, cell: int) -> tuple[int, int, int, int]:
        row, column = divmod(cell, self.columns)
        left, top = column * self.cell_width, row * self.cell_height
        return left, top, left + self.cell_width, top + self.cell_height


class Survey(Struct, frozen=True):
    blank_cells: frozenset[int]
    opaque: bool
    pixel_art: bool
    drawn_columns: int | None = None
    """Set when the grid's lines cut through the drawings, and this many columns would not."""
    drawn_rows: int | None = None
    shifted: bool = False
