"""The Codex atlas: its cells, its rows and their timings."""

from typing import NamedTuple

from pipipong.pet.model.sheet import Grid

CELL_WIDTH, CELL_HEIGHT = 192, 208
COLUMNS = 8
ROWS_BY_VERSION = {1: 9, 2: 11}
SHEET_SIZE = (1536, 1872)
GAZE_CLIP = "look"
FIRST_GAZE_ROW = 9
IDLE_SLOWDOWN = 6
"""Codex plays the idle row this many times slower than its published table."""


class Row(NamedTuple):
    number: int
    durations_ms: tuple[int, ...]


def _even(count: int, each: int, last: int) -> tuple[int, ...]:
    return (each,) * (count - 1) + (last,)


ROWS = {
    "idle": Row(0, (280, 110, 110, 140, 140, 320)),
    "running-right": Row(1, _even(8, 120, 220)),
    "running-left": Row(2, _even(8, 120, 220)),
    "waving": Row(3, _even(4, 140, 280)),
    "jumping": Row(4, _even(5, 140, 280)),
    "failed": Row(5, _even(8, 140, 240)),
    "waiting": Row(6, _even(6, 150, 260)),
    "running": Row(7, _even(6, 120, 220)),
    "review": Row(8, _even(6, 150, 280)),
}

ROW_ALIASES = {
    "move_right": "running-right",
    "move_left": "running-left",
    "wave": "waving",
    "bounce": "jumping",
    "sad": "failed",
}


def row_timing(name: str, count: int) -> list[float]:
    """A row's rhythm for any number of frames: the last frame keeps its hold."""
    *body, last = ROWS[name].durations_ms
    return [*(body[min(index, len(body) - 1)] for index in range(count - 1)), last]


def has_codex_rows(grid: Grid) -> bool:
    return grid.columns == COLUMNS and grid.rows in ROWS_BY_VERSION.values()


def codex_grid(width: int, height: int) -> Grid | None:
    """The Codex grid of a sheet at any scale that gives whole-pixel cells."""
    for rows in ROWS_BY_VERSION.values():
        grid = Grid(width // COLUMNS, height // rows, COLUMNS, rows)
        if grid.size == (width, height) and abs(grid.cell_height - grid.cell_width * CELL_HEIGHT / CELL_WIDTH) < 1:
            return grid
    return None
