"""Starts another `pipipong` command that outlives this process: Settings from the pet, or the pet from Settings."""

import os
import subprocess
import sys
import threading
from pathlib import Path

from pipipong.base.errors import UserError, cause_of
from pipipong.base.i18n import tr

_CREATE_NO_WINDOW, _CREATE_NEW_PROCESS_GROUP = 0x0800_0000, 0x200


def start_detached(home: Path, *arguments: str) -> None:
    try:
        process = subprocess.Popen(
            # -P: a folder called pipipong in the working directory must not be imported.
            [sys.executable, "-P", "-m", "pipipong", *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "PIPIPONG_HOME": str(home)},
            start_new_session=True,
            creationflags=_CREATE_NO_WINDOW | _CREATE_NEW_PROCESS_GROUP if sys.platform == "win32" else 0,
        )
    except OSError as error:
        raise UserError(
            tr(
                "Cannot start “pipipong {name}”: {cause}. Run it in a terminal.",
                name=arguments[0],
                cause=cause_of(error),
            )
        ) from None
    # Someone must collect its exit status.
    threading.Thread(target=process.wait, daemon=True).start()
