"""What the sources of raw changes share. Each is a sensor whose reading says whether it has lost any."""

import errno
import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from pipipong.base.i18n import tr
from pipipong.base.loop import Callback, Loop
from pipipong.base.system import THIS_PLATFORM
from pipipong.pet.providers.folder.settling import Change
from pipipong.pet.providers.interface import Sensor, UnavailableError

MAX_FOLDERS = 10_000
SLICE_SECONDS = 0.004
"""How long one turn of the loop may spend on a flood of files."""
REST_SECONDS = 0.05
"""Between two looks at a busy folder. A download makes thousands of changes a second."""


class Assignment(NamedTuple):
    folder: Path
    recursive: bool
    on_change: Callable[[Change], None]


OpenSource = Callable[[Assignment, Loop, Callback], Sensor[bool]]


def explain(error: OSError) -> UnavailableError:
    """Without the path that the error holds."""
    if error.errno in (errno.ENOENT, errno.ENOTDIR):
        return UnavailableError(tr("the folder has been deleted, renamed or unmounted"))
    if error.errno == errno.EPERM and THIS_PLATFORM == "macos":
        return UnavailableError(
            tr("macOS hides this folder; allow it in System Settings > Privacy & Security > Files & Folders")
        )
    if error.errno in (errno.EACCES, errno.EPERM):
        return UnavailableError(tr("there is no permission to read the folder"))
    cause = os.strerror(error.errno) if error.errno else type(error).__name__
    return UnavailableError(tr("the folder cannot be watched ({cause})", cause=cause))
