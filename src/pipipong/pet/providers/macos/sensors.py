"""The `Sensors` of macOS. PyObjC and each framework are loaded by the first sensor that needs them."""

from pipipong.base.i18n import tr
from pipipong.base.loop import Callback, Loop
from pipipong.pet.model.notices import AppName
from pipipong.pet.providers.interface import Application, Displays, Playback, Power, Sensor, Session
from pipipong.pet.providers.macos import desktop, machine, programs
from pipipong.pet.providers.macos.sensor import MacSensor


def power(loop: Loop, changed: Callback) -> Sensor[Power]:
    return MacSensor("IOKit", machine.power, loop, changed)


def session(loop: Loop, changed: Callback) -> Sensor[Session]:
    return MacSensor("AppKit", desktop.session, loop, changed)


def online(loop: Loop, changed: Callback) -> Sensor[bool]:
    return MacSensor("System Configuration", machine.online, loop, changed)


def displays(loop: Loop, changed: Callback) -> Sensor[Displays]:
    return MacSensor("Core Graphics", desktop.displays, loop, changed)


def idle_seconds(loop: Loop, changed: Callback) -> Sensor[float]:
    return MacSensor("Core Graphics", desktop.idle_seconds, loop, changed)


def running(loop: Loop, changed: Callback) -> Sensor[frozenset[AppName]]:
    return MacSensor("AppKit", programs.running, loop, changed)


def foreground(loop: Loop, changed: Callback) -> Sensor[frozenset[AppName]]:
    return MacSensor("AppKit", programs.foreground, loop, changed)


def playback(loop: Loop, changed: Callback) -> Sensor[Playback]:
    return MacSensor(tr("Music and Spotify only"), programs.playback, loop, changed)


def full_screen(loop: Loop, changed: Callback) -> Sensor[bool]:
    return MacSensor("AppKit", desktop.full_screen, loop, changed)


def applications() -> list[Application]:
    return programs.applications()
