"""What the system can tell us (PPAS §11): one interface, and a folder for each platform."""

from collections.abc import Callable
from contextlib import closing
from importlib import import_module
from pathlib import Path
from typing import Any, cast

from pipipong.base.loop import Callback, Loop, SelectLoop
from pipipong.base.system import THIS_PLATFORM
from pipipong.pet.model.notices import Notice
from pipipong.pet.providers.changes import RULES
from pipipong.pet.providers.clocks import WallClock
from pipipong.pet.providers.faults import discreet
from pipipong.pet.providers.interface import (
    Application,
    Availability,
    OpenSensor,
    Scope,
    Sensor,
    Sensors,
    Watcher,
)
from pipipong.pet.providers.watcher import SensorWatcher

FOLDER_WATCH = "filesystem.watch"


def watch(
    loop: Loop,
    scope: Scope,
    on_notice: Callable[[Notice], None],
    on_availability: Callback,
    sensors: Sensors | None = None,
) -> Watcher:
    """Its `availability` is known on return. `on_availability` tells of each later change."""
    if scope.provider == FOLDER_WATCH:
        from pipipong.pet.providers.folder.watcher import FolderWatcher

        return FolderWatcher(loop, scope, on_notice, on_availability)
    return SensorWatcher(loop, scope, opener(scope.provider, sensors), on_notice, on_availability)


def probe(provider: str, sensors: Sensors | None = None) -> Availability:
    """Opens, reads and closes. The folder watch is tried on a folder of its own."""
    from tempfile import TemporaryDirectory

    with TemporaryDirectory() as folder:
        scope = Scope(provider, folder=Path(folder))
        with closing(watch(SelectLoop(), scope, lambda _notice: None, lambda: None, sensors)) as watcher:
            return watcher.availability


def applications(sensors: Sensors | None = None) -> list[Application]:
    """For the picker: the running ones first, and each name once."""
    found: dict[str, Application] = {}
    with discreet():
        offered = (sensors or _own_sensors()).applications()
        for each in sorted(offered, key=lambda each: (not each.running, each.label.casefold())):
            found.setdefault(each.name.casefold(), each)
    return list(found.values())


def opener(provider: str, sensors: Sensors | None = None) -> OpenSensor[Any]:
    def open_sensor(loop: Loop, changed: Callback) -> Sensor[Any]:
        if provider == "time.schedule":
            return WallClock()
        return cast("Sensor[Any]", getattr(sensors or _own_sensors(), RULES[provider].sensor)(loop, changed))

    return open_sensor


def _own_sensors() -> Sensors:
    return cast("Sensors", import_module(f"{__name__}.{THIS_PLATFORM}.sensors"))
