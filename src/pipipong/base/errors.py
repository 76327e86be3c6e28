"""The one exception whose text is meant for the user. Any other exception is a bug of ours."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pipipong.base.i18n import tr


class UserError(Exception):
    """Something that the user can mend. The text names the thing, the cause and the remedy."""


def cause_of(error: OSError) -> str:
    """The system's own words, without the errno and the path that `str` adds."""
    return error.strerror or str(error)


@contextmanager
def explaining_writes(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(
            tr(
                "Cannot write {path}: {cause}. Check the folder, its permissions and the free space.",
                path=path,
                cause=cause_of(error),
            )
        ) from None
