"""Starts a renderer with nothing of ours but two pipes."""

import os
import subprocess
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from pipipong.base.errors import UserError, cause_of
from pipipong.base.i18n import tr
from pipipong.pet.renderer.protocol import Ready

UNSANDBOXED_SWITCH = "PIPIPONG_ALLOW_UNSANDBOXED"
_BOOT = """import sys
sys.path += sys.argv[3:]
from pipipong.pet.renderer.child import main
main(int(sys.argv[1]), for_sound=sys.argv[2] == "True")"""
# Some builds of Python cannot start without one of these. They name folders, never secrets.
_LOADER_VARIABLES = ("LD_LIBRARY_PATH", "SYSTEMROOT")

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


def require_sandbox(ready: Ready) -> None:
    """Call this before a stranger's picture is sent."""
    if not ready.confined and os.environ.get(UNSANDBOXED_SWITCH) != "1":
        raise UserError(
            tr(
                "The renderer has no sandbox on this system, so only the built-in pet is opened. "
                "To open packs that you trust, set {switch}=1.",
                switch=UNSANDBOXED_SWITCH,
            )
        )
