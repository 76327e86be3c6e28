"""The files of a package, in a folder or a zip. Nothing outside it can be reached through this module."""

import os
import re
import stat
import unicodedata
import zlib
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from pipipong.base.errors import cause_of
from pipipong.base.files import read_at_most
from pipipong.base.i18n import tr
from pipipong.pet.model.findings import Code, Finding, RefusedError

if TYPE_CHECKING:
    from zipfile import ZipInfo

MAX_ZIP_BYTES = 200 * 2**20
MAX_ZIP_ENTRIES = 5000
_JUNK = re.compile(r"(^|/)(__MACOSX/|\._|\.DS_Store$|Thumbs\.db$|desktop\.ini$)")
_ZIP_ENCRYPTED, _ZIP_UTF8_NAME = 0x1, 0x800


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
        import zipfile

        self._path = path
        self.prefix = ""
        """The folder inside the archive that counts as the top level, with its `/`."""
        self.entries: dict[str, ZipInfo] = {}
        try:
            if path.stat().st_size > MAX_ZIP_BYTES:
                raise too_large(path.name, MAX_ZIP_BYTES)
            with zipfile.ZipFile(path) as archive:
                listed = archive.infolist()
        except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
            raise self._damaged(error) from None
        except OSError as error:
            raise unreadable(path.name, error) from None
        if len(listed) > MAX_ZIP_ENTRIES:
            message = tr("The zip holds more than {limit} entries.", limit=MAX_ZIP_ENTRIES)
            raise RefusedError(Finding(Code.SIZE_LIMIT, path.name, message, tr("Zip the pet's own folder alone.")))
        seen: set[str] = set()
        for entry in listed:
            written = _entry_name(entry)
            name = inner_path(written, path.name)
            if written.endswith(("/", "\\")) or _JUNK.search(name):
                continue
            if danger := _danger(entry, name.casefold() in seen):
                remedy = tr("Zip the pet's folder again, with plain files and no password.")
                raise RefusedError(Finding(Code.ARCHIVE_INVALID, name, danger, remedy, unsafe=True))
            seen.add(name.casefold())
            self.entries[name] = entry

    def names(self) -> list[str]:
        inside = (name.removeprefix(self.prefix) for name in self.entries if name.startswith(self.prefix))
        return sorted(name for name in inside if "/" not in name)

    def size(self, name: str) -> int | None:
        entry = self.entries.get(self.prefix + name)
        return entry.file_size if entry else None

    def head(self, name: str, count: int) -> bytes:
        import zipfile

        entry = self.entries[self.prefix + name]
        # The other methods unpack a whole block before a limit could stop them.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            message = tr("The entry is compressed with a method other than deflate.")
            raise RefusedError(Finding(Code.ARCHIVE_INVALID, name, message, tr("Zip it again with default settings.")))
        try:
            with zipfile.ZipFile(self._path) as archive, archive.open(entry) as stream:
                return stream.read(count)
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError) as error:
            raise self._damaged(error) from None

    def _damaged(self, error: Exception) -> RefusedError:
        message = tr("This is not a whole zip file ({detail}).", detail=error)
        remedy = tr("Download it again, or give the pack's folder or its pet.json.")
        return RefusedError(Finding(Code.ARCHIVE_INVALID, self._path.name, message, remedy))


def _entry_name(entry: "ZipInfo") -> str:
    """Many tools write UTF-8 names without the flag that says so, and Chinese Windows writes GBK."""
    if not entry.flag_bits & _ZIP_UTF8_NAME:
        for encoding in ("utf-8", "gbk"):
            try:
                return entry.orig_filename.encode("cp437").decode(encoding)
            except UnicodeError:
                continue
    return entry.orig_filename


def _danger(entry: "ZipInfo", repeated: bool) -> str | None:
    if entry.flag_bits & _ZIP_ENCRYPTED:
        return tr("The entry is encrypted.")
    if stat.S_IFMT(entry.external_attr >> 16) not in (0, stat.S_IFREG):
        return tr("The entry is a link or a device.")
    return tr("Two entries have this name.") if repeated else None
