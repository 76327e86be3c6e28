"""Turns the many changes that saving a file makes into one notice. No I/O."""

import unicodedata
from collections import OrderedDict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from pipipong.pet.model.notices import Notice

MAX_UNSETTLED = 20_000
"""Beyond this many files, further ones go unreported until there is room."""
SHORTEST_SETTLE_SECONDS = 0.2
"""Creating a file and writing to it are two changes, however fast the program is."""
_MAX_DOWNLOADS = 32
_BOOKKEEPING = frozenset((".DS_Store", ".localized", "Thumbs.db", "desktop.ini"))
"""File managers write these, and `._` files, when a folder is merely looked at."""


class Change(NamedTuple):
    """Paths are relative to the watched folder, with `/` between their parts."""

    kind: Literal["created", "modified", "deleted", "moved"]
    path: str
    former_path: str = ""


class _Unsettled(NamedTuple):
    due: float
    origin: str | None
    """Where the file was before these changes. None for a new one."""
    exists: bool = True


class Settling:
    def __init__(self, settle_seconds: float) -> None:
        self._seconds = max(settle_seconds, SHORTEST_SETTLE_SECONDS)
        self._files: OrderedDict[str, _Unsettled] = OrderedDict()
        """By present path, the first due first."""
        self._downloads: OrderedDict[str, str | None] = OrderedDict()
        """Each `.part` file, with the new file that reserves its name and is not yet reported."""
        self.overflowed = False

    @property
    def next_due(self) -> float | None:
        return next((file.due for file in self._files.values()), None)

    def add(self, change: Change, now: float) -> None:
        kind, path, former_path = change
        if _name(path) in _BOOKKEEPING or _name(path).startswith("._"):
            return
        due = now + self._seconds
        self._follow_downloads(change, due)
        known = self._files.pop(path, None)
        if kind == "moved":
            source = self._files.pop(former_path, None)
            origin = source.origin if source else former_path
            self._keep(path, _Unsettled(due, None if known and known.origin is None else origin))
        elif kind == "deleted":
            self._forget(path, known.origin if known else path, due)
        elif kind == "created":
            self._keep(path, _Unsettled(due, None))
        else:
            self._keep(path, _Unsettled(due, known.origin if known else path))

    def settled(self, now: float) -> Iterator[Notice]:
        """What is not taken stays for the next time."""
        while (due := self.next_due) is not None and due <= now:
            path, file = self._files.popitem(last=False)
            if not file.exists:
                yield Notice("fileDeleted", name=_name(path))
            elif file.origin == path:
                yield Notice("fileModified", name=_name(path))
            elif file.origin is not None:
                yield Notice("fileRenamed", name=_name(path), former_name=_name(file.origin))
            elif download := next((part for part in self._downloads if _will_become(part, path)), None):
                self._downloads[download] = path
            else:
                yield Notice("fileCreated", name=_name(path))
        if not self._files:
            self._files = OrderedDict()  # An emptied table keeps the size that a flood gave it.

    def _follow_downloads(self, change: Change, due: float) -> None:
        """A placeholder is unsettled again when it is touched, or when its download ends in any way."""
        kind, path, former_path = change
        for part, placeholder in list(self._downloads.items()):
            ended = part == former_path or (part == path and kind == "deleted")
            if placeholder and (ended or placeholder in (path, former_path)):
                self._downloads[part] = None
                self._keep(placeholder, _Unsettled(due, None))
            if ended:
                del self._downloads[part]
        if kind != "deleted" and path.endswith(".part"):
            self._downloads.setdefault(path)
            if len(self._downloads) > _MAX_DOWNLOADS:
                self._downloads.popitem(last=False)

    def _forget(self, path: str, origin: str | None, due: float) -> None:
        if origin is None:
            return
        # If another file has taken its first name, an editor moved this one aside to save, and has now dropped it.
        successor = self._files.pop(origin, None) if origin != path else None
        self._keep(origin, _Unsettled(due, origin, exists=successor is not None and successor.exists))

    def _keep(self, path: str, file: _Unsettled) -> None:
        if len(self._files) < MAX_UNSETTLED:
            self._files[path] = file
        else:
            self.overflowed = True


def _will_become(part: str, path: str) -> bool:
    """Firefox fills `a.pdf.part` or `a.Xy12.pdf.part`, while an empty `a.pdf` reserves the name."""
    folder, slash, name = path.rpartition("/")
    stem, dot, extension = name.partition(".")
    return part != path and part.startswith(f"{folder}{slash}{stem}.") and part.endswith(f"{dot}{extension}.part")


def _name(path: str) -> str:
    # macOS may spell an accented letter as two characters.
    return unicodedata.normalize("NFC", path.rpartition("/")[2])
