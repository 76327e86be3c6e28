"""The names of the user's own processes, from /proc."""

import os
from contextlib import suppress
from pathlib import Path

from pipipong.pet.model.notices import AppName

_KERNEL_NAME_BYTES = 15
_LOOKS_AT_A_NEW_PROCESS = 3
"""It begins under its parent's name, and a launcher script may take a while to become the program."""


def names_of(pid: int | str) -> frozenset[AppName]:
    """Empty for a process that has ended, or is someone else's."""
    folder = Path("/proc", str(pid))
    try:
        if folder.stat().st_uid != os.getuid():
            return frozenset()
        head, _, tail = (folder / "stat").read_bytes().rpartition(b") ")
    except OSError:
        return frozenset()
    if tail.startswith(b"Z"):
        return frozenset()
    short = head.partition(b"(")[2]
    names = {os.fsdecode(short)}
    with suppress(OSError):
        names.add((folder / "exe").readlink().name.removesuffix(" (deleted)"))
    if len(short) == _KERNEL_NAME_BYTES:
        # The whole name is on the command line: first, or for a script after the interpreter and its option.
        with suppress(OSError), (folder / "cmdline").open("rb") as command:
            words = (word.rpartition(b"/")[2] for word in command.read(4096).split(b"\0")[:3])
            names.add(os.fsdecode(next((word for word in words if word.startswith(short)), short)))
    return frozenset(AppName("process_names", name) for name in names if name)


class Processes:
    """Lists /proc, and reads only what is new there."""

    def __init__(self) -> None:
        self._listed: list[str] = []
        self._by_pid: dict[str, frozenset[AppName]] = {}
        self._young: dict[str, int] = {}
        self.names: frozenset[AppName] = frozenset()

    def refresh(self, *, ageing: bool = True) -> None:
        listed = os.listdir("/proc")  # noqa: PTH208 - making a path of each entry would cost more than the listing
        if listed == self._listed and not self._young:
            return
        pids = set(filter(str.isdigit, listed))
        looks = _LOOKS_AT_A_NEW_PROCESS if self._listed else 1
        young = dict.fromkeys(pids - self._by_pid.keys(), looks) | self._young
        by_pid = {pid: names_of(pid) if pid in young else self._by_pid[pid] for pid in pids}
        self._young = {pid: left - ageing for pid, left in young.items() if left > ageing and by_pid.get(pid)}
        self._listed = listed
        if by_pid != self._by_pid:
            self._by_pid, self.names = by_pid, frozenset().union(*by_pid.values())
