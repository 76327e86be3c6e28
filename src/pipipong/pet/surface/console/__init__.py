"""The system's side of a terminal: modes, keys and resizing. Each system's `Console` has the same methods."""

import sys

if sys.platform == "win32":
    from pipipong.pet.surface.console.windows import Console
else:
    from pipipong.pet.surface.console.posix import Console

__all__ = ["Console"]
