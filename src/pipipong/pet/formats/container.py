"""The files of a package, in a folder or a zip. Nothing outside it can be reached through this module."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple, Protocol

from pipipong.base.errors import cause_of
from pipipong.base.files import read_at_most
from pipipong.base.i18n import tr
from pipipong.pet.model.findings import Code, Finding, RefusedError

MAX_ZIP_BYTES = 200 * 2**20
MAX_FILES = 5000
CHUNK_BYTES = 256 * 1024
_JUNK = re.compile(r"(^|/)(__MACOSX(/|$)|\.DS_Store$|Thumbs\.db$|desktop\.ini$)")


class Entry(NamedTuple):
    """A file as a zip or a folder lists it. Nothing about it has been checked."""

    name: str
    size: int
    chunks: Callable[[], Iterator[bytes]]
    """Its real bytes, however many there are. Raises `RefusedError` if they are damaged."""
    danger: str | None = None
    """Why it is not a plain file."""
    plausible: bool = True
    """False if its data is far too short or too long to unpack to `size`."""

    def head(self, count: int) -> bytes:
        parts, length = [], 0
        for chunk in self.chunks():
            parts.append(chunk)
            if (length := length + len(chunk)) >= count:
                break
        return b"".join(parts)[:count]


def is_junk(name: str) -> bool:
    """What file managers leave behind."""
    return _JUNK.search(name) is not None


class Container(Protocol):
    """Names are relative, with `/`, and have been through `inner_path`."""

    def names(self) -> list[str]:
        """The files at the top level."""

    def size(self, name: str) -> int | None:
        """None when there is no such file. A zip may lie here, so only `read` enforces limits."""

    def head(self, name: str, count: int) -> bytes: ...


def read(container: Container, name: str, limit: int) -> bytes:
    if (container.size(name) or 0) > limit or len(data := container.head(name, limit + 1)) > limit:
        raise too_large(name, limit)
    return data


def too_large(name: str, limit: int) -> RefusedError:
    message = tr("The file is larger than the limit of {limit} MiB.", limit=limit // 2**20)
    return RefusedError(Finding(Code.SIZE_LIMIT, name, message, tr("Make it smaller.")))


def inner_path(written: str, where: str) -> str:
    """The normal form of a path that a package wrote, which must stay inside the package."""
    path = unicodedata.normalize("NFC", written).replace("\\", "/")
    parts = [part for part in path.split("/") if part not in ("", ".")]
    remedy = tr("Put the file in the pack's folder, and name it by a relative path without “..”.")
    if re.match(r"[a-zA-Z][a-zA-Z0-9+.-]+://|data:", path):
        message = tr("“{path}” is a URL, and packs may not load anything from outside.", path=written[:200])
        raise RefusedError(Finding(Code.FORBIDDEN_FILE, where, message, remedy))
    if path.startswith("/") or ".." in parts or re.search(r"[:\0\ud800-\udfff]", path):
        message = tr("The path “{path}” leads outside the pack.", path=written[:200])
        raise RefusedError(Finding(Code.PATH_TRAVERSAL, where, message, remedy))
    return "/".join(parts)


def unreadable(name: str, error: OSError) -> RefusedError:
    message = tr("Cannot read it: {cause}.", cause=cause_of(error))
    return RefusedError(Finding(Code.ASSET_MISSING, name, message, tr("Check the path and its permissions.")))


class Folder:
    def __init__(self, root: Path) -> None:
        self._root = Path(os.path.realpath(root))

    def names(self) -> list[str]:
        try:
            return sorted(entry.name for entry in self._root.iterdir() if not entry.is_dir())
        except OSError as error:
            raise unreadable(str(self._root), error) from None

    def size(self, name: str) -> int | None:
        try:
            return self._locate(name).stat().st_size
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise unreadable(name, error) from None

    def head(self, name: str, count: int) -> bytes:
        try:
            return read_at_most(self._locate(name), count)
        except OSError as error:
            raise unreadable(name, error) from None

    def _locate(self, name: str) -> Path:
        path = self._root / name
        if not os.path.lexists(path):
            # A folder copied from macOS may spell its accents in the decomposed form.
            path = self._root / unicodedata.normalize("NFD", name)
        path = Path(os.path.realpath(path))
        if not path.is_relative_to(self._root):
            message = tr("This is a link to a file outside the pack.")
            raise RefusedError(Finding(Code.PATH_TRAVERSAL, name, message, tr("Replace the link with the file.")))
        return path


class Zip:
    """Entries are read into memory when asked for. Nothing is ever extracted."""

    def __init__(self, path: Path) -> None:
        from pipipong.pet.formats.zip_reader import ZipReader

        self.prefix = ""
        """The folder inside the archive that counts as the top level, with its `/`."""
        self.entries: dict[str, Entry] = {}
        seen: set[str] = set()
        for entry in ZipReader(path).entries:
            name = inner_path(entry.name, path.name)
            if entry.name.endswith(("/", "\\")) or is_junk(name):
                continue
            if danger := entry.danger or (tr("Two entries have this name.") if name.casefold() in seen else None):
                remedy = tr("Zip the pet's folder again, with plain files and no password.")
                raise RefusedError(Finding(Code.ARCHIVE_INVALID, name, danger, remedy, unsafe=True))
            seen.add(name.casefold())
            self.entries[name] = entry

    def names(self) -> list[str]:
        inside = (name.removeprefix(self.prefix) for name in self.entries if name.startswith(self.prefix))
        return sorted(name for name in inside if "/" not in name)

    def size(self, name: str) -> int | None:
        entry = self.entries.get(self.prefix + name)
        return entry.size if entry else None

    def head(self, name: str, count: int) -> bytes:
        return self.entries[self.prefix + name].head(count)
