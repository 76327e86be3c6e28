"""Writes that leave the old file or the new one, and reads that cannot hang or flood."""

import errno
import os
import stat
from pathlib import Path


def write_atomically(path: Path, data: bytes, mode: int = 0o666) -> None:
    staged = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with open(staged, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        staged.replace(path)
    finally:
        staged.unlink(missing_ok=True)


def read_at_most(path: Path, count: int) -> bytes:
    """The start of a regular file. A pipe or a device is refused, because opening one can block for ever."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise OSError(errno.EINVAL, "Not a regular file", str(path))
    with path.open("rb") as stream:
        # `read` allocates what it is asked for.
        return stream.read(min(count, status.st_size + 1))
