"""What the providers of PPAS §11 have in common, on every platform.

A *sensor* is one platform's way to read one thing. A *watcher* holds a sensor for a `Scope`, turns the changes between
its readings into `Notice`s, and opens it again after a failure. Nothing wider than the scope leaves a watcher.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Literal, NamedTuple, Protocol, TypeVar

from pipipong.base.loop import Callback, Loop
from pipipong.pet.model.notices import AppName
from pipipong.pet.providers.clocks import Clock as Clock

FULL_SCREEN = "host.fullScreen"
"""For the host alone, never for a package: `entered` and `left`, as a full-screen window takes and leaves the front."""

_Reading_co = TypeVar("_Reading_co", covariant=True)


class Scope(NamedTuple):
    """What one watcher is to watch."""

    provider: str
    applications: tuple[tuple[str, frozenset[AppName]], ...] = ()
    """Each with the key that its notices carry as `resource`. Any one name identifies the application."""
    thresholds: tuple[int, ...] = ()
    """Of idle time, in seconds. A notice carries the one that it is about, in digits, as `resource`."""
    folder: Path | None = None
    recursive: bool = False
    settle_ms: int = 0
    """A file is reported once it has been left alone for this long."""


class Availability(NamedTuple):
    available: bool
    detail: str
    """Where the information comes from, or why there is none. Never a path, a file's name or a title."""


class Watcher(Protocol):
    """It never raises. Its callbacks come from the loop, never from inside `watch` and never after `close`."""

    @property
    def availability(self) -> Availability: ...
    def close(self) -> None:
        """Whatever it held of the system is released when this returns."""


class Application(NamedTuple):
    """One that the user can pick."""

    label: str
    name: str
    """Identifies it as `AppName("any", name)`."""
    running: bool


class UnavailableError(Exception):
    """The text is the reason, as the user will read it."""


class LimitError(UnavailableError):
    """Something is too large. Finding that out is costly, so it is seldom tried again."""


class Power(NamedTuple):
    level_percent: float
    charging: bool
    """On mains power, also when the battery is full."""
    low_power: bool


class Session(NamedTuple):
    locked: bool
    sleeping: bool


class Displays(NamedTuple):
    connected: frozenset[str]
    primary: str | None


Playback = Literal["playing", "paused", "stopped"]


class Sensor(Protocol[_Reading_co]):
    """Making one, and `read`, raise `UnavailableError` and nothing else."""

    source: str
    """Such as "UPower"."""
    poll_seconds: float | None
    """None where the system says when something has changed."""

    def read(self) -> _Reading_co: ...
    def close(self) -> None: ...


OpenSensor = Callable[[Loop, Callback], Sensor[_Reading_co]]
"""The callback says that a reading may have changed, or that `read` would now fail. It is called on the loop's thread,
and reads at once, so a state that lasts only a moment is not missed."""


class Sensors(Protocol):
    """The module `providers/<platform>/sensors.py`. Each function is an `OpenSensor`, and imports its needs late."""

    def power(self, loop: Loop, changed: Callback) -> Sensor[Power]: ...
    def session(self, loop: Loop, changed: Callback) -> Sensor[Session]: ...
    def online(self, loop: Loop, changed: Callback) -> Sensor[bool]: ...
    def displays(self, loop: Loop, changed: Callback) -> Sensor[Displays]: ...
    def idle_seconds(self, loop: Loop, changed: Callback) -> Sensor[float]:
        """Since the last input. The watcher decides when to read it.

        A sensor may set `announces_input`: then, after a reading of a second or more, it calls back at the next input.
        """

    def running(self, loop: Loop, changed: Callback) -> Sensor[frozenset[AppName]]:
        """Every name of every application that the user is running."""

    def foreground(self, loop: Loop, changed: Callback) -> Sensor[frozenset[AppName]]:
        """Every name of the application in front. Never a window's title."""

    def playback(self, loop: Loop, changed: Callback) -> Sensor[Playback]: ...
    def full_screen(self, loop: Loop, changed: Callback) -> Sensor[bool]: ...
    def applications(self) -> list[Application]:
        """Not a sensor: what the picker offers. Running and installed ones."""
