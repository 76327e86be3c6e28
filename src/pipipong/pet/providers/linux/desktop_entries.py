"""Installed applications, from their .desktop files, and how to know a window or a process of each."""

import os
import re
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pipipong.base.i18n import language
from pipipong.pet.model.notices import AppName

_MAX_BYTES = 256 * 1024
_KEY = re.compile(rb"\n(Type|Name|Name\[zh_CN]|Exec|StartupWMClass|NoDisplay|Hidden|Terminal) *= *([^\n]*)")
_LAUNCHER = re.compile(
    r"(ba|da|z)?sh|python[\d.]*|perl|ruby|node|gjs|java|mono|wine|electron\d*"
    r"|flatpak|snap|pkexec|sudo|gapplication|xdg-open|exo-open"
)


class Entry(NamedTuple):
    id: str
    """Without `.desktop`."""
    label: str
    wm_class: str
    program: str
    has_arguments: bool
    shown: bool


class DesktopEntries:
    def __init__(self) -> None:
        self._folders = _folders()
        self._stamp: list[int] | None = None
        self._ids: dict[tuple[str, str], tuple[str, ...]] = {}

    def identify(self, names: Iterable[AppName]) -> frozenset[AppName]:
        """The names, and the desktop ids that they point to, with and without `.desktop`."""
        if (stamp := _stamp(self._folders)) != self._stamp:
            self._stamp, self._ids = stamp, _ids_by_clue(list(installed()))
        names = frozenset(names)
        ids = {each for kind, name in names for each in self._ids.get((kind, name.casefold()), ())}
        ids |= {name for kind, name in names if kind == "desktop_ids"}
        return names | {AppName("desktop_ids", each + ending) for each in ids for ending in ("", ".desktop")}


def installed() -> Iterator[Entry]:
    seen: set[str] = set()
    for folder in _folders():
        for path in folder.rglob("*.desktop"):
            identity = "-".join(path.relative_to(folder).parts).removesuffix(".desktop")
            if identity not in seen and path.is_file():
                seen.add(identity)
                with suppress(OSError, ValueError), path.open("rb") as file:
                    if entry := _parse(identity, file.read(_MAX_BYTES)):
                        yield entry


def _folders() -> list[Path]:
    """The first that has an id overrides the others."""
    own = os.environ.get("XDG_DATA_HOME") or str(Path.home() / ".local/share")
    shared = os.environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share"
    return [Path(folder, "applications") for folder in (own, *shared.split(":")) if folder.startswith("/")]


def _stamp(folders: list[Path]) -> list[int]:
    times = []
    for folder in folders:
        with suppress(OSError):
            times.append(folder.stat().st_mtime_ns)
    return times


def _parse(identity: str, content: bytes) -> Entry | None:
    group = content.partition(b"[Desktop Entry]")[2].partition(b"\n[")[0]
    keys = {key.decode(): value.decode(errors="replace").strip() for key, value in _KEY.findall(group)}
    if keys.get("Type") != "Application" or keys.get("Hidden") == "true":
        return None
    words = [word for word in shlex.split(keys.get("Exec", "")) if not word.startswith("%") and word != "--"]
    while words and (Path(words[0]).name == "env" or "=" in words[0]):
        del words[0]
    program = Path(words[0]).name if words else ""
    return Entry(
        identity,
        (keys.get("Name[zh_CN]") if language() == "zh" else None) or keys.get("Name") or identity,
        keys.get("StartupWMClass", ""),
        "" if _LAUNCHER.fullmatch(program) else program,
        len(words) > 1,
        "true" not in (keys.get("NoDisplay"), keys.get("Terminal")),
    )


def _ids_by_clue(entries: list[Entry]) -> dict[tuple[str, str], tuple[str, ...]]:
    users = Counter(entry.program for entry in entries if entry.shown)
    ids: dict[tuple[str, str], tuple[str, ...]] = {}
    for entry in entries:
        clues = {AppName("wm_classes", entry.id), AppName("wm_classes", entry.wm_class)}
        if not entry.wm_class and entry.id.count(".") >= 2:
            clues.add(AppName("wm_classes", entry.id.rpartition(".")[2]))
        # A browser also runs each web application, and a game store each game: arguments tell those apart.
        if not entry.has_arguments or (entry.shown and users[entry.program] == 1):
            clues.add(AppName("process_names", entry.program))
            if not entry.wm_class:
                clues.add(AppName("wm_classes", entry.program))
        for clue in {(kind, name.casefold()) for kind, name in clues if name}:
            ids[clue] = (*ids.get(clue, ()), entry.id)
    return ids
