"""An XDG autostart entry."""

import os
import re
import shlex
import sys
from pathlib import Path

from pipipong.base.errors import explaining_writes
from pipipong.base.files import write_atomically


def entry_path() -> Path:
    configuration = os.environ.get("XDG_CONFIG_HOME", "")
    folder = Path(configuration) if configuration.startswith("/") else Path.home() / ".config"
    return folder / "autostart" / "pipipong.desktop"


def is_enabled() -> bool:
    """Read from the file, because the desktop's own settings can switch the entry off."""
    try:
        entry = entry_path().read_bytes()
    except OSError:
        return False
    return not re.search(rb"^(Hidden\s*=\s*true|X-GNOME-Autostart-enabled\s*=\s*false)", entry, re.MULTILINE)


def set_enabled(home: Path, enabled: bool) -> None:
    if enabled:
        _write(_launcher_path(home), _launcher(home), 0o700)
        _write(entry_path(), _entry(_launcher_path(home)), 0o644)
    else:
        with explaining_writes(entry_path()):
            entry_path().unlink(missing_ok=True)


def refresh_launcher(home: Path) -> None:
    path = _launcher_path(home)
    if path.exists() and path.read_bytes() != _launcher(home):
        _write(path, _launcher(home), 0o700)


def _launcher_path(home: Path) -> Path:
    return home / "bin" / "pipipong"


def _launcher(home: Path) -> bytes:
    # -P: a folder called pipipong in the working directory must not be imported.
    command = f'PIPIPONG_HOME={shlex.quote(str(home))} exec {shlex.quote(sys.executable)} -P -m pipipong "$@"'
    return os.fsencode(f"#!/bin/sh\n{command}\n")


def _entry(launcher: Path) -> bytes:
    # The Desktop Entry Specification escapes twice: once for the quoted argument, once for the string value.
    argument = (
        re.sub(r'(["`$\\])', r"\\\1", str(launcher)).replace("\\", "\\\\").replace("\n", "\\n").replace("%", "%%")
    )
    lines = ("[Desktop Entry]", "Type=Application", "Name=PipiPong", f'Exec=/bin/sh "{argument}" run', "Terminal=false")
    return os.fsencode("\n".join(lines) + "\n")


def _write(path: Path, data: bytes, mode: int) -> None:
    with explaining_writes(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, data, mode)
