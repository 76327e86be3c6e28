"""A sound's length from its headers, so that the host need not decode it to schedule it."""

import struct

_STREAMED_LENGTH = 0x7FFF0000
"""A writer that cannot seek back leaves the length near 2 or 4 GiB."""
_OGG_HEADER_BYTES = 27


def is_sound(head: bytes) -> bool:
    return head.startswith(b"OggS") or (head.startswith(b"RIFF") and head[8:12] == b"WAVE")


def declared_duration_ms(data: bytes) -> int | None:
    """None unless it is WAV or Ogg Vorbis."""
    try:
        amount, per_second = _vorbis(data) if data.startswith(b"OggS") else _wav(data)
    except (struct.error, ValueError):
        return None
    return max(0, amount) * 1000 // per_second if per_second and is_sound(data) else None


def is_cut_short(data: bytes) -> bool:
    """A decoder plays what there is of such a file, and says nothing."""
    if data.startswith(b"OggS"):
        at = 0
        while data.startswith(b"OggS", at):
            table = at + _OGG_HEADER_BYTES
            segments = data[table - 1] if table <= len(data) else 0
            at = table + segments + sum(data[table : table + segments])
        return at > len(data)
    try:
        start, length, _ = _wav_data(data)
    except (struct.error, ValueError):
        return False
    return len(data) - start < length < _STREAMED_LENGTH


def _vorbis(data: bytes) -> tuple[int, int]:
    (rate,) = struct.unpack_from("<I", data, data.index(b"\x01vorbis", 0, 512) + 12)
    (samples,) = struct.unpack_from("<q", data, data.rindex(b"OggS\0") + 6)
    return samples, rate


def _wav(data: bytes) -> tuple[int, int]:
    start, length, bytes_per_second = _wav_data(data)
    return min(length, len(data) - start), bytes_per_second


def _wav_data(data: bytes) -> tuple[int, int, int]:
    """Where the samples start, how many bytes they claim, and the bytes in a second."""
    at, bytes_per_second = 12, 0
    for _ in range(64):
        kind, length = struct.unpack_from("<4sI", data, at)
        if kind == b"fmt ":
            (bytes_per_second,) = struct.unpack_from("<I", data, at + 16)
        elif kind == b"data":
            return at + 8, length, bytes_per_second
        at += 8 + length + length % 2
    raise ValueError
