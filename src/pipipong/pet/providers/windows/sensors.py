"""The `Sensors` of Windows."""

from pipipong.base.loop import Callback, Loop
from pipipong.pet.model.notices import AppName
from pipipong.pet.providers.interface import Application, Displays, Playback, Power, Sensor, Session


def power(loop: Loop, changed: Callback) -> Sensor[Power]:
    from pipipong.pet.providers.windows.machine import PowerSensor

    return PowerSensor(loop, changed)


def session(loop: Loop, changed: Callback) -> Sensor[Session]:
    from pipipong.pet.providers.windows.machine import SessionSensor

    return SessionSensor(loop, changed)


def online(loop: Loop, changed: Callback) -> Sensor[bool]:
    from pipipong.pet.providers.windows.network import NetworkSensor

    return NetworkSensor(loop, changed)


def displays(loop: Loop, changed: Callback) -> Sensor[Displays]:
    from pipipong.pet.providers.windows.machine import DisplaysSensor

    return DisplaysSensor(loop, changed)


def idle_seconds(loop: Loop, changed: Callback) -> Sensor[float]:
    from pipipong.pet.providers.windows.machine import IdleSensor

    return IdleSensor(loop, changed)


def running(loop: Loop, changed: Callback) -> Sensor[frozenset[AppName]]:
    from pipipong.pet.providers.windows.running import RunningSensor

    return RunningSensor(loop, changed)


def foreground(loop: Loop, changed: Callback) -> Sensor[frozenset[AppName]]:
    from pipipong.pet.providers.windows.front import ForegroundSensor

    return ForegroundSensor(loop, changed)


def playback(loop: Loop, changed: Callback) -> Sensor[Playback]:
    from pipipong.pet.providers.windows.playback import PlaybackSensor

    return PlaybackSensor(loop, changed)


def full_screen(loop: Loop, changed: Callback) -> Sensor[bool]:
    from pipipong.pet.providers.windows.front import FullScreenSensor

    return FullScreenSensor(loop, changed)


def applications() -> list[Application]:
    from pipipong.pet.providers.windows.picker import applications

    return applications()
