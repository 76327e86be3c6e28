"""The applications that are running in the user's session."""

import time

from pipipong.base.i18n import tr
from pipipong.pet.model.notices import AppName
from pipipong.pet.providers.interface import UnavailableError
from pipipong.pet.providers.sensor import BaseSensor
from pipipong.pet.providers.windows import programs
from pipipong.pet.providers.windows.mailbox import FRONT_CHANGED, Mailbox

POLL_SECONDS = 5.0
"""Windows tells only an administrator when a process starts."""
_SETTLE_SECONDS = 0.5
_TRUST_SECONDS = 60.0
"""The number of a process that has ended may pass to another between two looks."""


class RunningSensor(BaseSensor):
    source = "Windows"

    def _open(self) -> None:
        self.poll_seconds = POLL_SECONDS
        self._by_pid: dict[int, frozenset[AppName]] = {}
        self._names: frozenset[AppName] = frozenset()
        self._trusted_until, self._windows_changed = 0.0, False
        self._settling = self._timer(self._changed)
        self._hold(Mailbox(self._loop, {FRONT_CHANGED}, self._on_message))

    def read(self) -> frozenset[AppName]:
        try:
            pids = programs.process_ids()
        except OSError:
            raise UnavailableError(tr("the list of processes cannot be read")) from None
        if time.monotonic() >= self._trusted_until:
            self._by_pid, self._trusted_until = {}, time.monotonic() + _TRUST_SECONDS
        if pids != self._by_pid.keys() or self._windows_changed:
            known, self._windows_changed = self._by_pid, False
            self._by_pid = {pid: known[pid] if pid in known else programs.of_process(pid).names for pid in pids}
            shown = (programs.of_window(window).names for window in programs.open_windows())
            self._names = frozenset().union(*self._by_pid.values(), *shown)
        return self._names

    def _on_message(self, _message: int, _value: int) -> None:
        """An application that starts or ends mostly changes the window in front."""
        self._windows_changed = True
        self._settling.start(_SETTLE_SECONDS)
