"""Starts a renderer with nothing of ours but two pipes."""

import os
import subprocess
import sys
import threading
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from pipipong.base.errors import UserError, cause_of
from pipipong.base.i18n import tr
from pipipong.pet.model.sheet import Grid
from pipipong.pet.renderer.protocol import Open, Ready, encode

UNSANDBOXED_SWITCH = "PIPIPONG_ALLOW_UNSANDBOXED"
_BOOT = """import sys
sys.path += sys.argv[3:]
from pipipong.pet.model.sheet import Grid
from pipipong.pet.renderer.child import main
main(int(sys.argv[1]), for_sound=sys.argv[2] == "True")"""
# Some builds of Python cannot start without one of these. They name folders, never secrets.
_LOADER_VARIABLES = ("LD_LIBRARY_PATH", "SYSTEMROOT")

_FEEDING_SECONDS = 30

Process = subprocess.Popen[bytes]


def spawn(*, for_sound: bool = False) -> Process:
    specs = filter(None, map(find_spec, ("pipipong", "PIL", "msgspec")))
    roots = dict.fromkeys(str(Path(spec.origin).parents[1]) for spec in specs if spec.origin)
    try:
        return subprocess.Popen(
            # Isolated, and without `site`: no .pth file or variable can put code into the child.
            [sys.executable, "-I", "-S", "-X", "utf8", "-c", _BOOT, str(os.getpid()), str(for_sound), *roots],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            env={name: os.environ[name] for name in _LOADER_VARIABLES if name in os.environ},
            cwd=Path(sys.executable).anchor,
            # Out of the terminal's process group, so that Ctrl-C and Ctrl-Z reach the host alone.
            start_new_session=True,
        )
    except OSError as error:
        raise UserError(
            tr("Cannot start the renderer: {cause}. Run “pipipong doctor”.", cause=cause_of(error))
        ) from None


def end(process: Process) -> None:
    process.kill()
    for pipe in filter(None, (process.stdin, process.stdout)):
        with suppress(OSError):
            pipe.close()
    process.wait()


class HeadStart:
    """A renderer that starts, and decodes its sheet, on another core while the host is still importing Qt."""

    def __init__(self) -> None:
        self.process = spawn()
        self.has_sheet = False
        self._feeder: threading.Thread | None = None

    def open(self, sheet: bytes, grid: Grid, trusted: bool) -> None:
        data = encode(Open(sheet, grid, needs_sandbox=not trusted and not _is_waived()))
        self._feeder = threading.Thread(target=self._feed, args=(data,), daemon=True)
        self._feeder.start()
        self.has_sheet = True

    def take(self) -> Process:
        if self._feeder:
            self._feeder.join(_FEEDING_SECONDS)
            if self._feeder.is_alive():
                self.process.kill()
                self._feeder.join()
        return self.process

    def _feed(self, data: bytes) -> None:
        with suppress(OSError, ValueError):
            write_all(self.process, data)


def write_all(process: Process, data: bytes) -> None:
    assert process.stdin
    left = memoryview(data)
    while left:
        left = left[process.stdin.write(left) :]


def _is_waived() -> bool:
    return os.environ.get(UNSANDBOXED_SWITCH) == "1"


def require_sandbox(ready: Ready) -> None:
    """Call this before a stranger's picture is sent."""
    if not ready.confined and not _is_waived():
        raise UserError(
            tr(
                "The renderer has no sandbox on this system, so only the built-in pet is opened. "
                "To open packs that you trust, set {switch}=1.",
                switch=UNSANDBOXED_SWITCH,
            )
        )
