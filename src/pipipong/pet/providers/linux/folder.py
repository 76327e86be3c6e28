"""A folder's changes from inotify, on the loop's own thread and a slice at a time."""

import errno
import os
import select
import time
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, suppress

from pipipong.base.i18n import tr
from pipipong.base.loop import Callback, Loop, Watch
from pipipong.pet.providers.faults import discreet
from pipipong.pet.providers.folder.settling import Change
from pipipong.pet.providers.folder.source import MAX_FOLDERS, REST_SECONDS, SLICE_SECONDS, Assignment, explain
from pipipong.pet.providers.interface import LimitError, UnavailableError
from pipipong.pet.providers.linux import inotify

_ENTRIES = inotify.CREATE | inotify.DELETE | inotify.MOVED_FROM | inotify.MOVED_TO
_CONTENTS = _ENTRIES | inotify.MODIFY | inotify.MOVE_SELF
_AWAITING = _ENTRIES | inotify.ATTRIB | inotify.MOVE_SELF
_GUARDING = inotify.DELETE | inotify.MOVE_SELF
"""The deletion of a folder that some program holds open is reported only to its parent."""


class InotifySource:
    source = "inotify"
    poll_seconds: float | None = None

    def __init__(self, assignment: Assignment, loop: Loop, changed: Callback) -> None:
        self._root, self._recursive, self._on_change = assignment
        self._loop, self._changed = loop, changed
        try:
            self._inotify = inotify.Inotify()
        except OSError as error:
            raise _explain(error) from None
        self._root_watch: int | None = None
        self._folders: dict[int, str] = {}
        """Each watch's path below the root, empty or ending in `/`."""
        self._ancestors: set[int] = set()
        self._searches: deque[Iterator[None]] = deque()
        self._departure: tuple[inotify.Event, str] | None = None
        """The first half of a rename, or a move out of the folder."""
        self._failure: UnavailableError | None = None
        self._missed = self._doubtful = False
        self._next_turn = loop.timer(self._turn)
        self._waiting: Watch | None = loop.watch(self._inotify.descriptor, self._turn)
        self._resources = ExitStack()
        with suppress(OSError):
            self._watch_mounts()

    def read(self) -> bool:
        if self._failure:
            raise self._failure
        try:
            self._watch_ancestors(_AWAITING)
            watch = self._inotify.add(self._root, _CONTENTS)
            self._watch_ancestors(_GUARDING)
        except OSError as error:
            self._drop("")
            self._root_watch = None
            raise _explain(error) from None
        if watch != self._root_watch:
            self._drop("", but=watch)
            self._root_watch, self._folders[watch] = watch, ""
            self._search_again()
        return self._missed

    def close(self) -> None:
        self._next_turn.stop()
        if self._waiting:
            self._waiting.close()
        self._searches.clear()
        self._resources.close()
        self._inotify.close()

    def _watch_mounts(self) -> None:
        """A mount over the folder makes no inotify event. The table's change is a kind that only epoll passes on."""
        table = os.open("/proc/self/mountinfo", os.O_RDONLY)
        self._resources.callback(os.close, table)
        poller = self._resources.enter_context(select.epoll())
        poller.register(table, select.EPOLLPRI)
        watch = self._loop.watch(poller.fileno(), lambda: (poller.poll(0), self._changed()))
        self._resources.callback(watch.close)

    def _watch_ancestors(self, mask_of_nearest: int) -> None:
        """The nearest tells when the folder comes and goes, and the others when they are renamed."""
        watches: set[int] = set()
        for ancestor in self._root.parents:
            with suppress(OSError):
                watches.add(self._inotify.add(ancestor, inotify.MOVE_SELF if watches else mask_of_nearest))
        for watch in self._ancestors - watches:
            self._inotify.remove(watch)
        self._ancestors = watches

    def _turn(self) -> None:
        if self._waiting:
            self._waiting.close()
            self._waiting = None
        deadline, busy = time.monotonic() + SLICE_SECONDS, False
        with discreet():
            while time.monotonic() < deadline and (events := self._inotify.read()):
                busy = True
                for event in events:
                    self._take(event)
            if not busy and time.monotonic() < deadline:
                self._depart()
            self._search_until(deadline)
        if self._searches or time.monotonic() >= deadline:
            self._next_turn.start(0)
        elif busy:
            self._next_turn.start(REST_SECONDS)
        else:
            self._next_turn.stop()
            self._waiting = self._loop.watch(self._inotify.descriptor, self._turn)
        if self._doubtful:
            self._doubtful = False
            self._changed()

    def _take(self, event: inotify.Event) -> None:
        watch, mask, cookie, name = event
        if self._departure and self._folders.get(watch, "").startswith(f"{self._departure[1]}/"):
            self._depart()  # Had that folder only been renamed, its arrival would have come first.
        if mask & inotify.OVERFLOW:
            self._missed = self._doubtful = True
            self._search_again()
        elif mask & (inotify.IGNORED | inotify.MOVE_SELF):
            self._doubtful |= watch == self._root_watch or watch in self._ancestors
            if mask & inotify.IGNORED:
                self._folders.pop(watch, None)
        elif (folder := self._folders.get(watch)) is None:
            self._doubtful |= watch in self._ancestors and name in self._root.parts
        elif mask & inotify.MOVED_TO and self._departure and self._departure[0].cookie == cookie:
            (_, former), self._departure = self._departure, None
            self._move(former, folder + name, bool(mask & inotify.IS_FOLDER))
        elif mask & inotify.MODIFY:
            self._on_change(Change("modified", folder + name))
        else:
            self._depart()
            self._come_or_go(event, folder + name)

    def _come_or_go(self, event: inotify.Event, path: str) -> None:
        if event.mask & inotify.MOVED_FROM:
            self._departure = event, path
        elif not event.mask & inotify.IS_FOLDER:
            self._on_change(Change("deleted" if event.mask & inotify.DELETE else "created", path))
        elif self._recursive and not event.mask & inotify.DELETE:
            self._searches.append(self._search(f"{path}/", files_are_new=True))

    def _move(self, former: str, path: str, is_folder: bool) -> None:
        if not is_folder:
            self._on_change(Change("moved", path, former))
        elif self._recursive:
            moved = {watch: each for watch, each in self._folders.items() if each.startswith(f"{former}/")}
            self._folders |= {watch: path + each.removeprefix(former) for watch, each in moved.items()}
            # One that is renamed as soon as it is made was never watched under its first name.
            if not moved or self._searches:
                self._searches.append(self._search(f"{path}/", files_are_new=not moved))

    def _depart(self) -> None:
        if self._departure:
            (event, path), self._departure = self._departure, None
            if event.mask & inotify.IS_FOLDER:
                self._drop(f"{path}/")
            else:
                self._on_change(Change("deleted", path))

    def _drop(self, prefix: str, but: int | None = None) -> None:
        for watch in [watch for watch, path in self._folders.items() if path.startswith(prefix) and watch != but]:
            del self._folders[watch]
            self._inotify.remove(watch)

    def _search_again(self) -> None:
        if self._recursive:
            self._searches.append(self._search("", files_are_new=False))
            self._search_until(time.monotonic() + SLICE_SECONDS)
            self._next_turn.start(0)

    def _search_until(self, deadline: float) -> None:
        try:
            while self._searches:
                for _ in self._searches[0]:
                    if time.monotonic() >= deadline:
                        return
                self._searches.popleft()
        except UnavailableError as error:
            self._failure, self._doubtful = error, True
            self._searches.clear()
            self._drop("")

    def _search(self, top: str, *, files_are_new: bool) -> Iterator[None]:
        """Watches each folder before listing it, so that no file falls between the two. Links are not followed."""
        folders = [top]
        while folders and self._root_watch is not None:
            folder = folders.pop()
            try:
                if folder:
                    self._folders[self._inotify.add(self._root / folder, _CONTENTS | inotify.DONT_FOLLOW)] = folder
                with os.scandir(self._root / folder) as entries:
                    for entry in entries:
                        if entry.is_dir(follow_symlinks=False):
                            folders.append(f"{folder}{entry.name}/")
                        elif files_are_new:
                            self._on_change(Change("created", folder + entry.name))
                        if len(self._folders) + len(folders) > MAX_FOLDERS:
                            raise _too_many_folders()
                        yield
            except OSError as error:
                # A subfolder that has gone again, or is someone else's, is no reason to give up the rest.
                if error.errno == errno.ENOSPC:
                    raise _explain(error) from None
            if len(self._folders) > MAX_FOLDERS:
                raise _too_many_folders()
            yield


def _too_many_folders() -> LimitError:
    return LimitError(tr("the folder holds over {count} folders; choose a smaller one", count=f"{MAX_FOLDERS:,}"))


def _explain(error: OSError) -> UnavailableError:
    settings = {errno.ENOSPC: "fs.inotify.max_user_watches", errno.EMFILE: "fs.inotify.max_user_instances"}
    if error.errno not in settings:
        return explain(error)
    return LimitError(
        tr("the system allows no more folder watches; raise {setting} with sysctl", setting=settings[error.errno])
    )
