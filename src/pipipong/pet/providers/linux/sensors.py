"""The `Sensors` of Linux."""

from pipipong.base.loop import Callback, Loop
from pipipong.pet.model.notices import AppName
from pipipong.pet.providers.interface import Application, Displays, Playback, Power, Sensor, Session


def power(loop: Loop, changed: Callback) -> Sensor[Power]:
    from pipipong.pet.providers.linux.power import PowerSensor

    return PowerSensor(loop, changed)


def session(loop: Loop, changed: Callback) -> Sensor[Session]:
    from pipipong.pet.providers.linux.session import SessionSensor

    return SessionSensor(loop, changed)


def online(loop: Loop, changed: Callback) -> Sensor[bool]:
    from pipipong.pet.providers.linux.network import NetworkSensor

    return NetworkSensor(loop, changed)


def displays(loop: Loop, changed: Callback) -> Sensor[Displays]:
    from pipipong.pet.providers.linux.displays import DisplaysSensor

    return DisplaysSensor(loop, changed)


def idle_seconds(loop: Loop, changed: Callback) -> Sensor[float]:
    from pipipong.pet.providers.linux.idle import open_idle

    return open_idle(loop, changed)


def running(loop: Loop, changed: Callback) -> Sensor[frozenset[AppName]]:
    from pipipong.pet.providers.linux.running import RunningSensor

    return RunningSensor(loop, changed)


def foreground(loop: Loop, changed: Callback) -> Sensor[frozenset[AppName]]:
    from pipipong.pet.providers.linux.front import ForegroundSensor

    return ForegroundSensor(loop, changed)


def playback(loop: Loop, changed: Callback) -> Sensor[Playback]:
    from pipipong.pet.providers.linux.playback import PlaybackSensor

    return PlaybackSensor(loop, changed)


def full_screen(loop: Loop, changed: Callback) -> Sensor[bool]:
    from pipipong.pet.providers.linux.front import FullScreenSensor

    return FullScreenSensor(loop, changed)


def applications() -> list[Application]:
    from pipipong.pet.providers.linux.running import applications

    return applications()
