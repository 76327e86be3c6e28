"""Removes what a picture says about its maker (camera, place, software, profile), without decoding it."""

import struct

_PNG_PIXEL_CHUNKS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND")
_WEBP_PIXEL_CHUNKS = (b"VP8X", b"VP8 ", b"VP8L", b"ALPH", b"ANIM", b"ANMF")
_WEBP_METADATA_FLAGS = 0x20 | 0x08 | 0x04  # ICC profile, Exif, XMP


def stripped(data: bytes) -> bytes:
    """Anything that is not a PNG or WebP is returned as it is."""
    if data.startswith(b"\x89PNG\r\n\x1a\n"):
        return _png(data)
    return _webp(data) if data.startswith(b"RIFF") and data[8:12] == b"WEBP" else data


def _png(data: bytes) -> bytes:
    kept, at, kind = [data[:8]], 8, b""
    while at + 8 <= len(data) and kind != b"IEND":
        length, kind = struct.unpack_from(">I4s", data, at)
        if kind in _PNG_PIXEL_CHUNKS:
            kept.append(data[at : at + 12 + length])
        at += 12 + length
    return b"".join(kept)


def _webp(data: bytes) -> bytes:
    kept, at = [], 12
    while at + 8 <= min(len(data), 8 + int.from_bytes(data[4:8], "little")):
        kind, length = struct.unpack_from("<4sI", data, at)
        chunk = bytearray(data[at : at + 8 + length + length % 2])
        if kind == b"VP8X" and len(chunk) > 8:
            chunk[8] &= ~_WEBP_METADATA_FLAGS
        if kind in _WEBP_PIXEL_CHUNKS:
            kept.append(chunk)
        at += 8 + length + length % 2
    body = b"WEBP" + b"".join(kept)
    return b"RIFF" + struct.pack("<I", len(body)) + body
