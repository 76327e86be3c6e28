"""A folder's changes from watchdog: ReadDirectoryChangesW on Windows, FSEvents on macOS."""

import logging
import os
import sys
import threading
import time
import unicodedata
from collections import deque
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path
from queue import Empty
from typing import Any

from watchdog.events import FileSystemEvent, FileSystemEventHandler
from watchdog.observers import Observer
from watchdog.utils import BaseThread

from pipipong.base.i18n import tr
from pipipong.base.loop import Callback, Loop
from pipipong.base.waker import Waker
from pipipong.pet.providers.faults import discreet
from pipipong.pet.providers.folder.settling import MAX_UNSETTLED, Change
from pipipong.pet.providers.folder.source import MAX_FOLDERS, REST_SECONDS, SLICE_SECONDS, Assignment, explain
from pipipong.pet.providers.interface import UnavailableError

_MAX_WAITING = 3 * MAX_UNSETTLED
_BATCH_SECONDS = 0.15
"""On Windows, watchdog gathers changes for this long. It must be less than the shortest settle time."""
_STOP_SECONDS = 1.0
_NAMES_SIZE_AND_LAST_WRITE = 0x1 | 0x2 | 0x8 | 0x10
"""FILE_NOTIFY_CHANGE_*. watchdog's default has the last access too, so reading a file would count as a change."""

# watchdog's warnings and tracebacks hold paths. A thread that has died is noticed by `read`.
logging.getLogger("watchdog").setLevel(logging.CRITICAL + 1)
_other_threads_hook = threading.excepthook
threading.excepthook = lambda fault: None if isinstance(fault.thread, BaseThread) else _other_threads_hook(fault)


def below(root: str, path: str) -> list[str] | None:
    """The names from `root` down to `path`. FSEvents spells case and accents as the disk does, not as we asked."""
    top, names = root.rstrip(os.sep).split(os.sep), path.rstrip(os.sep).split(os.sep)  # noqa: PTH206 - 10,000 at a time
    asked, reported = (unicodedata.normalize("NFC", "/".join(each)).casefold() for each in (top, names[: len(top)]))
    return names[len(top) :] if path and asked == reported else None


class WatchdogSource(FileSystemEventHandler):
    source = "watchdog"
    poll_seconds: float | None = 5.0
    """Windows does not say when the folder itself is renamed."""

    def __init__(self, assignment: Assignment, loop: Loop, changed: Callback) -> None:
        folder, self._recursive, self._on_change = assignment
        self._folder, self._changed = folder, changed
        self._waiting: deque[Change] = deque()
        self._subfolders: set[str] = set()
        """Windows reports a deleted folder as a file."""
        self._missed = self._gone = self._doubtful = self._awake = False
        self._search = self._find_subfolders()
        self._next_turn = loop.timer(self._turn)
        self._waker = Waker(loop, self._turn)
        options: dict[str, Any] = {"notify_filter": _NAMES_SIZE_AND_LAST_WRITE} if sys.platform == "win32" else {}
        self._observer = Observer(timeout=_BATCH_SECONDS, **options)
        try:
            self._root = os.path.realpath(folder)
            self._identity = self._identify()
            # FSEvents always reports subfolders, and watchdog's own filter would trip over the spelling.
            self._observer.schedule(self, self._root, recursive=self._recursive or sys.platform == "darwin")
            self._observer.start()
        except (OSError, Empty) as error:
            self.close()
            raise explain(error if isinstance(error, OSError) else OSError()) from None
        self._next_turn.start(0)

    def read(self) -> bool:
        try:
            self._gone |= self._identify() != self._identity
        except OSError as error:
            self._gone = True
            raise explain(error) from None
        if self._gone:
            raise UnavailableError(tr("the folder has been deleted, renamed or unmounted"))
        if not all(emitter.is_alive() for emitter in self._observer.emitters):
            raise UnavailableError(tr("the system has stopped reporting the folder's changes"))
        return self._missed

    def close(self) -> None:
        # On Windows, a stop that falls between two reads waits for the folder's next change. The loop must not.
        stopping = threading.Thread(target=self._stop_observer, daemon=True)
        stopping.start()
        stopping.join(_STOP_SECONDS)
        self._search.close()
        self._next_turn.stop()
        self._waker.close()

    def dispatch(self, event: FileSystemEvent) -> None:
        """On watchdog's thread."""
        path, destination = self._relative(event.src_path), self._relative(event.dest_path)
        if event.event_type == "events_lost" or len(self._waiting) >= _MAX_WAITING:
            self._doubtful |= not self._missed
            self._missed = True
        elif event.event_type == "deleted" and below(self._root, os.fsdecode(event.src_path)) == []:
            self._gone = self._doubtful = True
        elif event.is_directory:
            if event.event_type not in ("created", "moved") or len(self._subfolders) >= MAX_FOLDERS:
                return
            self._subfolders.add(destination or path)
        elif change := self._change(event, path, destination):
            self._waiting.append(change)
        else:
            return
        if not self._awake:
            self._awake = True
            self._waker.wake()

    def _stop_observer(self) -> None:
        with suppress(OSError):
            self._observer.stop()
        if self._observer.is_alive():
            self._observer.join()

    def _change(self, event: FileSystemEvent, path: str, destination: str) -> Change | None:
        match event.event_type:
            case "created" if path:
                self._subfolders.discard(path)
                return Change("created", path)
            case "modified" if path and path not in self._subfolders:
                return Change("modified", path)
            case "deleted" if path and path not in self._subfolders:
                return Change("deleted", path)
            # A synthetic move is that of a file whose folder was renamed.
            case "moved" if not event.is_synthetic and (path or destination):
                if path and destination:
                    return Change("moved", destination, path)
                return Change("created", destination) if destination else Change("deleted", path)
        return None

    def _relative(self, path: str | bytes) -> str:
        """Empty for what lies outside the scope."""
        names = below(self._root, os.fsdecode(path)) or []
        return "/".join(names) if self._recursive or len(names) == 1 else ""

    def _identify(self) -> tuple[int, int]:
        # A folder that macOS hides, or that Windows is about to delete, still has a status.
        os.scandir(self._folder).close()
        status = self._folder.stat()
        return status.st_dev, status.st_ino

    def _find_subfolders(self) -> Generator[None, None, None]:
        folders = [""]
        while folders and len(self._subfolders) < MAX_FOLDERS:
            folder = folders.pop()
            with suppress(OSError), os.scandir(Path(self._root, folder)) as entries:
                for entry in entries:
                    if entry.is_dir(follow_symlinks=False):
                        self._subfolders.add(folder + entry.name)
                        folders += [f"{folder}{entry.name}/"] if self._recursive else []
                    yield
            yield

    def _turn(self) -> None:
        deadline, busy = time.monotonic() + SLICE_SECONDS, bool(self._waiting)
        self._awake = busy
        with discreet():
            while self._waiting and time.monotonic() < deadline:
                self._on_change(self._waiting.popleft())
            for _ in self._search:
                if time.monotonic() >= deadline:
                    break
        if time.monotonic() >= deadline:
            self._next_turn.start(0)
        elif busy:
            self._next_turn.start(REST_SECONDS)
        if self._doubtful:
            self._doubtful = False
            self._changed()
