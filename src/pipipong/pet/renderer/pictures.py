"""Decodes a sheet, keeps its cells compressed, and scales them on request. Runs in the sandbox only."""

import io
import zlib

from PIL import Image, PngImagePlugin, WebPImagePlugin

from pipipong.pet.model.sheet import MAX_SHEET_PIXELS, Grid
from pipipong.pet.renderer.protocol import Raster

_FORMATS = (PngImagePlugin.PngImageFile.format, WebPImagePlugin.WebPImageFile.format)
VISIBLE_ALPHA = 10
"""Fainter pixels cannot be seen, so they take no clicks."""
_VISIBLE = [0] * VISIBLE_ALPHA + [255] * (256 - VISIBLE_ALPHA)
_SOLID = [0] * 128 + [255] * 128
_ANY = [0] + [255] * 255
_ALL = [0] * 255 + [255]

Image.MAX_IMAGE_PIXELS = MAX_SHEET_PIXELS


def decode(data: bytes, size: tuple[int, int]) -> Image.Image:
    image = Image.open(io.BytesIO(data), formats=_FORMATS)
    if image.size != size:
        raise ValueError("its size is not the one in its header")
    # A copy, so that the decoder and its buffers are freed.
    return image.convert("RGBA")


def load_decoders() -> None:
    """Pillow imports parts of itself on first use, which the sandbox would forbid."""
    Image.preinit()
    _scaled(Image.new("P", (2, 2)).convert("RGBA").convert("RGBa"), Raster(1, 1, 1, 1))


class Cells:
    def __init__(self, sheet: Image.Image, grid: Grid, blank: frozenset[int]) -> None:
        self._sheet: Image.Image | None = sheet
        self._grid = grid
        self._unpacked = [cell for cell in range(grid.cells) if cell not in blank]
        self._packed: dict[int, bytes] = {}

    @property
    def packing(self) -> bool:
        return self._sheet is not None

    def pack_one(self) -> None:
        """Called between messages, so that the first frame does not wait for the whole sheet."""
        if self._unpacked:
            cell = self._unpacked.pop()
            # Premultiplying clears the colour under transparent pixels, which lossy sheets fill with noise.
            self._packed[cell] = zlib.compress(self._cell(cell).tobytes(), 1)
        else:
            self._sheet = None

    def draw(self, cell: int, raster: Raster) -> tuple[bytes, bytes]:
        return _scaled(self._cell(cell), raster)

    def _cell(self, cell: int) -> Image.Image:
        size = self._grid.cell_width, self._grid.cell_height
        if self._sheet is not None:
            return self._sheet.crop(self._grid.box(cell)).convert("RGBa")
        if cell in self._packed:
            return Image.frombytes("RGBa", size, zlib.decompress(self._packed[cell]))
        return Image.new("RGBa", size)


def _scaled(cell: Image.Image, raster: Raster) -> tuple[bytes, bytes]:
    method = Image.Resampling.NEAREST if raster.nearest else Image.Resampling.LANCZOS
    # Lanczos can overshoot a colour past its alpha, which is not valid premultiplied; converting back clamps it.
    image = cell.resize((raster.width, raster.height), method, reducing_gap=None if raster.nearest else 3.0)
    image = image.convert("RGBA")
    shape = image.getchannel("A").point(_SOLID if raster.hard_edges else _VISIBLE)
    if raster.hard_edges:
        image.putalpha(shape)
    mask = b""
    if raster.mask_width:
        # Without blending, a clear pixel inside the mask would show as black.
        coarse = shape.resize((raster.mask_width, raster.mask_height), Image.Resampling.BOX)
        mask = coarse.point(_ALL if raster.hard_edges else _ANY, "1").tobytes()
    return image.convert("RGBa").tobytes(), mask
