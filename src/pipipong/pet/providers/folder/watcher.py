"""The watcher of `filesystem.watch`."""

import os
import sys
import time
from collections.abc import Callable

from pipipong.base.i18n import tr
from pipipong.base.loop import Callback, Loop
from pipipong.pet.model.notices import Notice
from pipipong.pet.providers.faults import discreet
from pipipong.pet.providers.folder.settling import Change, Settling
from pipipong.pet.providers.folder.source import SLICE_SECONDS, Assignment, OpenSource
from pipipong.pet.providers.interface import Availability, Scope, Sensor, UnavailableError
from pipipong.pet.providers.monitor import Monitor


def _open_own_source(assignment: Assignment, loop: Loop, changed: Callback) -> Sensor[bool]:
    if sys.platform == "linux":
        from pipipong.pet.providers.linux.folder import InotifySource as Source
    else:
        from pipipong.pet.providers.folder.observer import WatchdogSource as Source
    return Source(assignment, loop, changed)


class FolderWatcher:
    def __init__(
        self,
        loop: Loop,
        scope: Scope,
        on_notice: Callable[[Notice], None],
        on_availability: Callback,
        open_source: OpenSource = _open_own_source,
    ) -> None:
        self._scope, self._open_source = scope, open_source
        self._on_notice, self._on_availability = on_notice, on_availability
        self._settling = Settling(scope.settle_ms / 1000)
        self._missed = self._was_mount_point = self._unmounted = self._closed = False
        self._delivery, self._announcement = loop.timer(self._deliver), loop.timer(self._announce)
        self._monitor = Monitor(loop, self._open, self._on_reading)
        self._monitor.open()
        self._told = self.availability

    @property
    def availability(self) -> Availability:
        available, detail = self._monitor.availability
        if available and self._unmounted:
            return Availability(False, tr("the folder has been deleted, renamed or unmounted"))
        if available and (self._missed or self._settling.overflowed):
            detail = tr("{source}; too many files changed at once, and some were missed", source=detail)
        return Availability(available, detail)

    def close(self) -> None:
        self._closed = True
        self._monitor.close()
        self._delivery.stop()
        self._announcement.stop()
        self._settling = Settling(0)

    def _open(self, loop: Loop, changed: Callback) -> Sensor[bool]:
        if self._scope.folder is None:
            raise UnavailableError(tr("no folder has been chosen"))
        return self._open_source(Assignment(self._scope.folder, self._scope.recursive, self._add), loop, changed)

    def _on_reading(self, missed: bool | None) -> None:
        self._missed = bool(missed)
        # A drive leaves an empty folder behind where it was mounted.
        is_mount_point = missed is not None and os.path.ismount(self._scope.folder or "")
        self._was_mount_point |= is_mount_point
        self._unmounted = self._was_mount_point and not is_mount_point
        if not self.availability.available:
            self._settling = Settling(self._scope.settle_ms / 1000)
        self._announcement.start(0)

    def _announce(self) -> None:
        if self._told != self.availability:
            self._told = self.availability
            self._on_availability()

    def _add(self, change: Change) -> None:
        self._settling.add(change, time.monotonic())
        if not self._delivery.active:
            self._schedule()

    def _schedule(self) -> None:
        if (due := self._settling.next_due) is not None:
            self._delivery.start(max(0.0, due - time.monotonic()))

    def _deliver(self) -> None:
        began = time.monotonic()
        with discreet():
            for notice in self._settling.settled(began):
                if not self._unmounted:
                    self._on_notice(notice)
                if self._closed or time.monotonic() - began > SLICE_SECONDS:
                    break
        if not self._closed:
            self._schedule()
            self._announce()
