"""A picture's size from its first bytes, so that listing packs decodes nothing."""

import struct

from pipipong.base.i18n import tr, translatable
from pipipong.pet.model.findings import Code, Finding, RefusedError
from pipipong.pet.model.sheet import MAX_SHEET_PIXELS, MAX_SHEET_SIDE

_CONVERT = translatable("Save it as PNG or WebP, with a transparent background.")
_DOWNLOAD = translatable("Download it again, from the link to the raw file.")
_IMPOSTORS = (
    (
        (b"version https://git-lfs",),
        translatable("This is a Git LFS pointer, not the picture."),
        translatable("Run “git lfs pull” in the repository, or download the raw file."),
    ),
    ((b"\xff\xd8\xff",), translatable("This is a JPEG, which has no transparency."), _CONVERT),
    ((b"gif8",), translatable("This is a GIF."), _CONVERT),
    ((b"<!doctype html", b"<html"), translatable("This is a web page, not the picture."), _DOWNLOAD),
)


def picture_size(head: bytes, name: str) -> tuple[int, int]:
    size = declared_size(head)
    if size is None or 0 in size:
        raise RefusedError(not_a_picture(head, name))
    width, height = size
    if max(size) > MAX_SHEET_SIDE or width * height > MAX_SHEET_PIXELS:
        message = tr(
            "The sheet is {width}×{height}; the limits are {side} pixels a side and {area} million in all.",
            width=width,
            height=height,
            side=MAX_SHEET_SIDE,
            area=MAX_SHEET_PIXELS // 10**6,
        )
        raise RefusedError(Finding(Code.SIZE_LIMIT, name, message, tr("Make it smaller.")))
    return size


def declared_size(head: bytes) -> tuple[int, int] | None:
    if len(head) < 30:
        return None
    if head.startswith(b"\x89PNG\r\n\x1a\n") and head[12:16] == b"IHDR":
        return struct.unpack_from(">II", head, 16)
    if head.startswith(b"RIFF") and head[8:12] == b"WEBP":
        # The three layouts of RFC 9649: extended, lossless and lossy.
        if head[12:16] == b"VP8X":
            return int.from_bytes(head[24:27], "little") + 1, int.from_bytes(head[27:30], "little") + 1
        if head[12:16] == b"VP8L":
            bits = int.from_bytes(head[21:25], "little")
            return (bits & 0x3FFF) + 1, (bits >> 14 & 0x3FFF) + 1
        if head[12:16] == b"VP8 ":
            width, height = struct.unpack_from("<HH", head, 26)
            return width & 0x3FFF, height & 0x3FFF
    return None


def not_a_picture(head: bytes, name: str) -> Finding:
    start = head[:1024].removeprefix(b"\xef\xbb\xbf").lstrip().lower()
    for signatures, message, remedy in _IMPOSTORS:
        if start.startswith(signatures):
            return Finding(Code.ASSET_MISSING, name, tr(message), tr(remedy))
    if b"<svg" in start:
        return Finding(Code.FORBIDDEN_FILE, name, tr("This is an SVG, which can carry scripts."), tr(_CONVERT))
    if not head:
        return Finding(Code.ASSET_MISSING, name, tr("The file is empty."), tr(_DOWNLOAD))
    return Finding(Code.ASSET_MISSING, name, tr("This is neither a PNG nor a WebP picture."), tr(_CONVERT))
