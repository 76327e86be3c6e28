"""A small rotating log of faults. It never holds messages, and `logging` is not imported before the first fault."""

from contextlib import suppress
from pathlib import Path

from pipipong.base.system import PRIVATE_FOLDER_MODE

_MAX_BYTES = 256 * 1024


class Log:
    def __init__(self, path: Path) -> None:
        self.path = path

    def write(self, text: str, error: BaseException | None = None) -> None:
        import logging.handlers

        details = (type(error), error, error.__traceback__) if error else None
        record = logging.LogRecord("pipipong", logging.ERROR, "", 0, text, None, details)
        # A log that cannot be written must not become a second fault.
        logging.raiseExceptions = False
        with suppress(OSError):
            self.path.parent.mkdir(mode=PRIVATE_FOLDER_MODE, parents=True, exist_ok=True)
            handler = logging.handlers.RotatingFileHandler(self.path, "a", _MAX_BYTES, 1, encoding="utf-8")
            handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
            handler.emit(record)
            handler.close()
