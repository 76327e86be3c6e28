"""A sound's length from its headers, so that the host need not decode it to schedule it."""

import struct


def is_sound(head: bytes) -> bool:
    return head.startswith(b"OggS") or (head.startswith(b"RIFF") and head[8:12] == b"WAVE")


def declared_duration_ms(data: bytes) -> int | None:
    """None unless it is WAV or Ogg Vorbis."""
    try:
        amount, per_second = _vorbis(data) if data.startswith(b"OggS") else _wav(data)
    except (struct.error, ValueError):
        return None
    return max(0, amount) * 1000 // per_second if per_second and is_sound(data) else None


def _vorbis(data: bytes) -> tuple[int, int]:
    (rate,) = struct.unpack_from("<I", data, data.index(b"\x01vorbis", 0, 512) + 12)
    (samples,) = struct.unpack_from("<q", data, data.rindex(b"OggS\0") + 6)
    return samples, rate


def _wav(data: bytes) -> tuple[int, int]:
    at, bytes_per_second = 12, 0
    for _ in range(64):
        kind, length = struct.unpack_from("<4sI", data, at)
        if kind == b"fmt ":
            (bytes_per_second,) = struct.unpack_from("<I", data, at + 16)
        elif kind == b"data":
            # A streaming writer leaves the length at its maximum.
            return min(length, len(data) - at - 8), bytes_per_second
        at += 8 + length + length % 2
    raise ValueError
