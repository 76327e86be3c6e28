"""Decodes sounds. Runs in the sandbox only, and never in the resident renderer."""

import sys

from pipipong.pet.model.pet import MAX_SOUND_MS
from pipipong.pet.renderer.protocol import CHANNELS, SAMPLE_RATE, Heard

# miniaudio imports NumPy when it can, for conversions that we do not use, and NumPy starts threads.
sys.modules.setdefault("numpy", None)  # type: ignore[arg-type]
import miniaudio  # noqa: E402

_FRAME_BYTES = 2 * CHANNELS
_MOST_FRAMES = SAMPLE_RATE * (MAX_SOUND_MS + 100) // 1000


def listen(data: bytes, wants_samples: bool) -> Heard:
    frames, samples = 0, []
    for chunk in miniaudio.stream_memory(data, nchannels=CHANNELS, sample_rate=SAMPLE_RATE, frames_to_read=4096):
        frames += len(chunk) // CHANNELS
        if wants_samples:
            samples.append(chunk.tobytes())
        if frames > _MOST_FRAMES:
            break
    if frames == 0:
        raise ValueError("no samples")
    return Heard(frames * 1000 // SAMPLE_RATE, b"".join(samples)[: SAMPLE_RATE * MAX_SOUND_MS // 1000 * _FRAME_BYTES])
