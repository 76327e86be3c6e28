"""Applications, known by their bundle identifiers. Their windows are never looked at."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from pipipong.base import macos
from pipipong.base.text import plain
from pipipong.pet.model.notices import AppName
from pipipong.pet.providers.interface import Application, Playback
from pipipong.pet.providers.macos import cocoa
from pipipong.pet.providers.macos.sensor import Subscriptions, require_login

FOLDERS = ("~/Applications", "/Applications", "/System/Applications")
_SHOWN_IN_THE_DOCK = 0

# The system's Now Playing is a private framework, and asking a player needs the Automation permission. These two
# broadcast their state by themselves. The title comes along, and is not read.
_PLAYERS = {
    "com.apple.Music": "com.apple.Music.playerInfo",
    "com.spotify.client": "com.spotify.client.PlaybackStateChanged",
}
_PLAYER_STATES: dict[str, Playback] = {"Playing": "playing", "Paused": "paused"}


def running(subscribe: Subscriptions) -> Callable[[], frozenset[AppName]]:
    require_login()
    # The launch notification would leave out applications that live in the menu bar.
    subscribe.to_property(cocoa.workspace, "runningApplications")
    return lambda: _names(cocoa.workspace().runningApplications())


def foreground(subscribe: Subscriptions) -> Callable[[], frozenset[AppName]]:
    require_login()
    subscribe.to_property(cocoa.workspace, "frontmostApplication")
    names: frozenset[AppName] = frozenset()

    def read() -> frozenset[AppName]:
        nonlocal names
        program = cocoa.workspace().frontmostApplication()
        # Touching the pet is not leaving an application.
        if program is None or program.processIdentifier() != os.getpid():
            names = _names([program])
        return names

    return read


def _names(programs: Iterable[Any]) -> frozenset[AppName]:
    identifiers = (program.bundleIdentifier() for program in programs if program is not None)
    # As plain strings, because PyObjC's would keep the Objective-C objects alive.
    return frozenset(AppName("bundle_ids", str(identifier)) for identifier in identifiers if identifier)


def playback(subscribe: Subscriptions) -> Callable[[], Playback]:
    """A player counts as stopped until it first says otherwise."""
    require_login()
    states: dict[str, Playback | None] = {}

    def on_broadcast(player: str, notification: Any) -> None:
        details = notification.userInfo()
        states[player] = None if details is None else _PLAYER_STATES.get(str(details.objectForKey_("Player State")))

    def on_quit(notification: Any) -> None:
        program = notification.userInfo().objectForKey_(cocoa.constant("AppKit", "NSWorkspaceApplicationKey"))
        states.pop(str(program.bundleIdentifier()), None)

    for player, name in _PLAYERS.items():
        subscribe.to_broadcast(name, partial(on_broadcast, player))
    subscribe.to_workspace("NSWorkspaceDidTerminateApplicationNotification", on_quit)
    return lambda: next((state for state in _PLAYER_STATES.values() if state in states.values()), "stopped")


def applications() -> list[Application]:
    return [*_running_applications(), *_installed_applications()]


def _running_applications() -> Iterator[Application]:
    if not macos.has_window_server():
        return
    with suppress(ImportError), cocoa.pool():
        for program in cocoa.workspace().runningApplications():
            if (name := program.bundleIdentifier()) and program.activationPolicy() == _SHOWN_IN_THE_DOCK:
                yield Application(plain(str(program.localizedName() or name)), str(name), running=True)


def _installed_applications() -> Iterator[Application]:
    for folder in FOLDERS:
        for bundle in _bundles(Path(folder).expanduser(), depth=2):
            name = macos.read_property_list(bundle / "Contents" / "Info.plist").get("CFBundleIdentifier")
            if name and isinstance(name, str):
                yield Application(plain(bundle.stem), name, running=False)


def _bundles(folder: Path, depth: int) -> Iterator[Path]:
    """Never inside a bundle, where the helpers are."""
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.endswith(".app"):
                yield Path(entry.path)
            elif depth > 1:
                yield from _bundles(Path(entry.path), depth - 1)
