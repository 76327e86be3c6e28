"""Pixels and text as terminal rows. No I/O."""

import unicodedata
from collections.abc import Callable

RESET = "\x1b[0m"
Colour = tuple[int, int, int]
Palette = Callable[[Colour], str]


def true_colour(colour: Colour) -> str:
    return "2;{};{};{}".format(*colour)


def xterm_256(colour: Colour) -> str:
    red, green, blue = (0 if level < 48 else 1 if level < 115 else (level - 35) // 40 for level in colour)
    return f"5;{16 + 36 * red + 6 * green + blue}"


def picture_rows(rgba: bytes, width: int, palette: Palette) -> list[str]:
    """Two pixels in each cell. A clear one keeps the terminal's own background."""
    pixels = [
        palette((rgba[at], rgba[at + 1], rgba[at + 2])) if rgba[at + 3] >= 128 else None
        for at in range(0, len(rgba), 4)
    ]
    pixels += [None] * (len(pixels) % (2 * width))
    rows = []
    for start in range(0, len(pixels), 2 * width):
        cells, pen = [], RESET
        for top, bottom in zip(pixels[start : start + width], pixels[start + width : start + 2 * width], strict=True):
            if top and bottom:
                style, glyph = f"\x1b[38;{top};48;{bottom}m", "▀"
            elif top or bottom:
                style, glyph = f"\x1b[0;38;{top or bottom}m", "▀" if top else "▄"
            else:
                style, glyph = RESET, " "
            cells.append(glyph if style == pen else style + glyph)
            pen = style
        rows.append("".join(cells).rstrip(" ") + RESET)
    return rows


def text_width(text: str) -> int:
    return sum(map(_character_width, text))


def wrap(text: str, width: int, most_lines: int) -> list[str]:
    """Breaks at spaces where there are any, and anywhere in Chinese."""
    lines: list[str] = []
    while text and len(lines) < most_lines:
        last = len(lines) == most_lines - 1
        line = text if text_width(text) <= width else _longest_start(text, width - last)
        if line != text and last:
            return [*lines, line + "…"]
        if line != text and text[len(line)].isascii() and " " in line:
            line = line if text[len(line)] == " " else line.rpartition(" ")[0]
        lines.append(line)
        text = text[len(line) :].lstrip()
    return lines


def _longest_start(text: str, width: int) -> str:
    used = 0
    for index, character in enumerate(text):
        used += _character_width(character)
        if used > width:
            return text[: max(1, index)]
    return text


def _character_width(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1
