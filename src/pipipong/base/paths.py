"""Where an application keeps everything that it writes."""

import os
from pathlib import Path

from pipipong.base.errors import UserError, cause_of
from pipipong.base.i18n import tr
from pipipong.base.system import PRIVATE_FOLDER_MODE


def data_home(application: str) -> Path:
    """`$<APPLICATION>_HOME`, else the platform's folder for application data. It may not exist yet."""
    if chosen := os.environ.get(f"{application.upper()}_HOME"):
        return Path(chosen).expanduser().absolute()
    from platformdirs import user_data_path

    return user_data_path(application, appauthor=False)


def private_folder(path: Path) -> Path:
    """Creates the folder if need be, for its owner alone."""
    try:
        path.mkdir(mode=PRIVATE_FOLDER_MODE, parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(
            tr(
                "Cannot create {path}: {cause}. Make it writable, or set PIPIPONG_HOME to another folder.",
                path=path,
                cause=cause_of(error),
            )
        ) from None
    return path
