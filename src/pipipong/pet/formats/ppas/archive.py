"""Level 0 (PPAS §17.1): reads every byte of a zip or folder once, under the limits of §4.4. Nothing is written."""

import hashlib
import os
import stat
import threading
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from pipipong.base.files import unlimited
from pipipong.base.i18n import tr
from pipipong.base.parallel import on_all_cores
from pipipong.pet.formats.container import CHUNK_BYTES, MAX_FILES, Entry, is_junk, too_large, unreadable
from pipipong.pet.formats.picture_header import declared_size
from pipipong.pet.formats.ppas import paths
from pipipong.pet.formats.sound_header import is_sound
from pipipong.pet.formats.zip_reader import ENCRYPTED, OTHER_METHOD, ZipReader, too_many_files
from pipipong.pet.model.findings import Code, Finding, RefusedError

MAX_FILE_BYTES, MAX_TOTAL_BYTES, MAX_AUDIO_BYTES = 100 * 2**20, 500 * 2**20, 50 * 2**20
MAX_PICTURE_SIDE = 4096
_HEAD_BYTES = 1024
_JUNCTION = 0xA000_0003
"""IO_REPARSE_TAG_MOUNT_POINT: Windows' link to a folder, which passes for a folder."""
_WORTH_THREADS_BYTES = 8 * 2**20


class File(NamedTuple):
    entry: Entry
    size: int
    sha256: str
    """Empty for a file that has not been through `scan`."""
    picture_size: tuple[int, int] | None
    is_sound: bool

    def read(self, name: str) -> bytes:
        """The very bytes that were checked, or none."""
        data = self.entry.head(self.size + 1)
        if self.sha256 and hashlib.sha256(data).hexdigest() != self.sha256:
            message = tr("The file has changed since it was checked.")
            raise RefusedError(Finding(Code.INTEGRITY_MISMATCH, name, message, tr("Try again.")))
        return data


def list_entries(path: Path) -> list[Entry]:
    entries = list(_folder_entries(path)) if path.is_dir() else ZipReader(path).entries
    # Junk is never read, but a name that leads outside is an attack whatever it ends in.
    return [entry for entry in entries if not is_junk(entry.name) or paths.leads_outside(entry.name)]


def scan(entries: list[Entry], findings: list[Finding]) -> dict[str, File]:
    """The files that are safe to look at further. Raises where going on would be pointless or costly."""
    named = _check_names(entries, findings)
    claimed = [entry.size for entry in named.values() if entry.plausible]
    if max(claimed, default=0) > MAX_FILE_BYTES or sum(claimed) > MAX_TOTAL_BYTES:
        _refuse_if_really_too_large(named)
    meter = _Meter()
    is_small = sum(claimed) <= _WORTH_THREADS_BYTES and len(named) == len(claimed) <= 500
    threads = 1 if is_small else None
    results = on_all_cores(lambda: lambda item: _scan_one(item[0], item[1], meter), list(named.items()), threads)
    files = {name: file for name, (file, _) in zip(named, results, strict=True) if file}
    damage: dict[object, Finding] = {}
    for fault in (fault for _, faults in results for fault in faults):
        # The method is one setting of the tool that zipped it, however many entries show it.
        damage.setdefault(fault.message if fault.message == tr(OTHER_METHOD) else fault, fault)
    findings += damage.values()
    if sum(file.size for file in files.values() if file.is_sound) > MAX_AUDIO_BYTES:
        message = tr("The sounds are larger than {limit} MiB in all.", limit=MAX_AUDIO_BYTES // 2**20)
        findings.append(Finding(Code.SIZE_LIMIT, "audio", message, tr("Save them as Ogg Vorbis, or use fewer.")))
    return files


def _check_names(entries: list[Entry], findings: list[Finding]) -> dict[str, Entry]:
    named: dict[str, Entry] = {}
    spellings: dict[str, tuple[str, bool]] = {}
    faults: dict[tuple[str, str], Finding] = {}
    """By cause, so that a password, a tool's backslashes or one bad folder is not reported for every file."""
    for entry in entries:
        is_folder, name = entry.name.endswith("/"), paths.normal(entry.name.removesuffix("/"))
        if fault := paths.entry_fault(name):
            only_backslashes = paths.entry_fault(name.replace("\\", "/").removesuffix("/")) is None
            faults.setdefault(("backslash", "") if only_backslashes else (fault.code, fault.path), fault)
        elif danger := entry.danger or _clash(name, is_folder, spellings):
            remedy = tr("Use plain files, each with a name of its own, and build the package with “pipipong pack”.")
            cause = (danger, "" if danger == tr(ENCRYPTED) else name)
            faults.setdefault(cause, Finding(Code.ARCHIVE_INVALID, name, danger, remedy, unsafe=True))
        elif not is_folder:
            named[name] = entry
    findings += faults.values()
    return named


def _clash(name: str, is_folder: bool, spellings: dict[str, tuple[str, bool]]) -> str | None:
    """On Windows and macOS, names that differ only in case are one file."""
    while name:
        key = paths.normal(name.casefold())
        if key in spellings:
            return (
                None if is_folder and spellings[key][1] else tr("Two entries have this name, or differ only in case.")
            )
        spellings[key] = name, is_folder
        name, is_folder = name.rpartition("/")[0], True
    return None


class _Meter:
    def __init__(self) -> None:
        self._total = 0
        self._lock = threading.Lock()

    def add(self, count: int) -> None:
        with self._lock:
            self._total += count
            if self._total > MAX_TOTAL_BYTES:
                raise _too_large_in_all()


def _too_large_in_all() -> RefusedError:
    message = tr("The package unpacks to more than {limit} MiB.", limit=MAX_TOTAL_BYTES // 2**20)
    return RefusedError(Finding(Code.SIZE_LIMIT, ".", message, tr("Use fewer or smaller frames.")))


def _metered_chunks(name: str, entry: Entry, meter: _Meter) -> Iterator[bytes]:
    size = 0
    for chunk in entry.chunks():
        if (size := size + len(chunk)) > MAX_FILE_BYTES:
            raise too_large(name, MAX_FILE_BYTES)
        meter.add(len(chunk))
        yield chunk


def _refuse_if_really_too_large(named: dict[str, Entry]) -> None:
    """A header that claims too much may only be damaged. Counting, with no hashing, soon tells."""
    meter = _Meter()

    def count(name: str) -> None:
        try:
            for _ in _metered_chunks(name, named[name], meter):
                pass
        except RefusedError as error:
            if error.findings[0].code is Code.SIZE_LIMIT:
                raise

    on_all_cores(lambda: count, sorted(named, key=lambda name: -named[name].size))


def _scan_one(name: str, entry: Entry, meter: _Meter) -> tuple[File | None, list[Finding]]:
    digest, size, head = hashlib.sha256(), 0, b""
    try:
        for chunk in _metered_chunks(name, entry, meter):
            size += len(chunk)
            head += chunk[: _HEAD_BYTES - len(head)]
            # Past its declared size it is a bomb or damaged, and only counting is left to do.
            if size <= entry.size:
                digest.update(chunk)
    except RefusedError as error:
        if error.findings[0].code is Code.SIZE_LIMIT:
            raise
        return None, list(error.findings)
    if fault := paths.content_fault(name, head):
        return None, [fault]
    picture_size = declared_size(head)
    if picture_size and max(picture_size) > MAX_PICTURE_SIDE:
        width, height = picture_size
        message = tr(
            "The picture is {width}×{height}; the limit is {side} a side.",
            width=width,
            height=height,
            side=MAX_PICTURE_SIDE,
        )
        return None, [Finding(Code.SIZE_LIMIT, name, message, tr("Make it smaller."))]
    sounds = is_sound(head) or name.lower().endswith((".ogg", ".wav"))
    return File(entry, size, digest.hexdigest(), picture_size, sounds), []


def _folder_entries(root: Path, limit: int = MAX_FILES) -> Iterator[Entry]:
    folders, count = [""], 0
    while folders:
        prefix = folders.pop()
        try:
            with os.scandir(unlimited(root / prefix)) as listing:
                children = sorted((child.name, child.stat(follow_symlinks=False)) for child in listing)
        except OSError as error:
            raise unreadable(prefix or str(root), error) from None
        for child, status in children:
            name = prefix + child
            if stat.S_ISDIR(status.st_mode) and getattr(status, "st_reparse_tag", 0) != _JUNCTION:
                if child != ".git":
                    folders.append(name + "/")
                    yield Entry(name + "/", 0, partial(iter, ()))
                continue
            if (count := count + (not is_junk(name))) > limit:
                raise too_many_files(root.name)
            danger = None if stat.S_ISREG(status.st_mode) else tr("The entry is a link or a device.")
            yield Entry(name, status.st_size, partial(_file_chunks, unlimited(root), name), danger)


def working_folder_entries(root: Path) -> list[Entry]:
    """A creator's folder, which may hold far more than goes into the package."""
    return [
        entry
        for entry in _folder_entries(root, 20 * MAX_FILES)
        if not entry.name.endswith("/") and not is_junk(entry.name)
    ]


def _file_chunks(root: Path, name: str) -> Iterator[bytes]:
    try:
        with (root / name).open("rb", buffering=0) as stream:
            yield from iter(partial(stream.read, CHUNK_BYTES), b"")
    except OSError as error:
        raise unreadable(name, error) from None
