"""Keeps file and application names out of the log, even when our own code fails on one."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from pipipong.base.i18n import tr
from pipipong.pet.providers.interface import UnavailableError


def reason_for(error: Exception) -> str:
    """What the user reads. Any error but an `UnavailableError` is a bug, and is reported as well."""
    if isinstance(error, UnavailableError):
        return str(error)
    _report(error)
    return tr("an error in PipiPong stopped it; the log says where")


@contextmanager
def discreet() -> Iterator[None]:
    """Goes around each loop callback that handles names."""
    try:
        yield
    except Exception as error:  # noqa: BLE001 - the loop would report it, text included
        _report(error)


def _report(error: Exception) -> None:
    """The kind and the place, without the text or the causes."""
    stand_in = RuntimeError(f"{type(error).__name__} in a provider").with_traceback(error.__traceback__)
    sys.excepthook(RuntimeError, stand_in, error.__traceback__)
