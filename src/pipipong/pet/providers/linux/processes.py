"""The names of the user's own processes, from /proc."""

# ruff: noqa: PTH115, PTH116, PTH208 - this runs every few seconds, and making path objects would double its cost

import os
from contextlib import suppress

from pipipong.pet.model.notices import AppName

_KERNEL_NAME_BYTES = 15
_LOOKS_AT_A_NEW_PROCESS = 3
"""It begins under its parent's name, and a launcher script may take a while to become the program."""


def names_of(pid: int | str) -> frozenset[AppName]:
    """Empty for a process that has ended, or is someone else's."""
    try:
        if os.stat(f"/proc/{pid}").st_uid != os.getuid():
            return frozenset()
        head, _, tail = _start_of(f"/proc/{pid}/stat").rpartition(b") ")
    except OSError:
        return frozenset()
    if tail.startswith(b"Z"):
        return frozenset()
    short = head.partition(b"(")[2]
    names = {os.fsdecode(short)}
    with suppress(OSError):
        names.add(os.readlink(f"/proc/{pid}/exe").rpartition("/")[2].removesuffix(" (deleted)"))
    if len(short) == _KERNEL_NAME_BYTES:
        # The whole name is on the command line: first, or for a script after the interpreter and its option.
        with suppress(OSError):
            words = (word.rpartition(b"/")[2] for word in _start_of(f"/proc/{pid}/cmdline").split(b"\0")[:3])
            names.add(os.fsdecode(next((word for word in words if word.startswith(short)), short)))
    return frozenset(AppName("process_names", name) for name in names if name)


class Processes:
    """Lists /proc, and reads only what is new there. `names` is replaced only when it differs."""

    def __init__(self) -> None:
        self._census: tuple[bytes, bytes] | None = None
        self._listed: set[str] = set()
        self._by_pid: dict[str, frozenset[AppName]] = {}
        self._young: dict[str, int] = {}
        self.names: frozenset[AppName] = frozenset()

    def refresh(self, *, ageing: bool = True) -> None:
        # The count is taken first: a process that starts during the listing changes the next one.
        census, before = _census(), self._census
        self._census = census
        listed = self._listed if census and census == before else set(os.listdir("/proc"))
        if not self._young and (listed is self._listed or listed == self._listed):
            return
        looks = _LOOKS_AT_A_NEW_PROCESS if self._listed else 1
        young = dict.fromkeys(filter(str.isdigit, listed - self._listed), looks) | self._young
        for pid in self._listed - listed:
            self._by_pid.pop(pid, None)
        self._by_pid |= {pid: names_of(pid) for pid in young if pid in listed}
        self._young = {pid: left - ageing for pid, left in young.items() if left > ageing and self._by_pid.get(pid)}
        self._listed = listed
        if (names := frozenset().union(*self._by_pid.values())) != self.names:
            self.names = names


def _census() -> tuple[bytes, bytes] | None:
    """How many tasks there are, and the newest one's number. Far cheaper than a listing. Some sandboxes give zeros."""
    with suppress(OSError, ValueError):
        count, newest = _start_of("/proc/loadavg").partition(b"/")[2].split()
        return (count, newest) if int(count) and int(newest) else None
    return None


def _start_of(path: str) -> bytes:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        return os.read(descriptor, 4096)
    finally:
        os.close(descriptor)
