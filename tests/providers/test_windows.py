"""What only Windows has. The calls that the contract's world plays are made here for real."""

import ctypes
import os
import subprocess
import sys
import threading
import winreg

import pytest
from providers.windows_world import World

from pipipong.pet import providers
from pipipong.pet.model.notices import AppName
from pipipong.pet.providers.interface import Application, Clock
from pipipong.pet.providers.windows import api, machine, picker

pytestmark = pytest.mark.windows


@pytest.fixture
def world(tmp_path, monkeypatch, whole_screen):
    with World(tmp_path, monkeypatch) as world:
        yield world


def test_the_real_calls_answer(listen):
    assert providers.probe("system.power").detail in ("Windows", "this computer has no battery")
    assert providers.probe("system.network").available
    assert "media controls" in providers.probe("media.playback").detail
    displays = machine.DisplaysSensor(listen.loop, lambda: None)
    reading = displays.read()
    displays.close()
    assert reading.primary in reading.connected


def test_structures_have_the_sizes_of_the_sdk():
    sizes = {"WindowClass": 72, "PowerStatus": 12, "DisplayDevice": 840, "MonitorInfo": 40, "AppBar": 48}
    sizes |= {"PropertyValue": 24, "LastInput": 8}
    assert {name: ctypes.sizeof(getattr(api, name)) for name in sizes} == sizes


def test_the_clock_has_not_slept_while_we_ran():
    clock = Clock()
    now, slept = clock.now(), clock.slept()
    threading.Event().wait(0.3)
    assert clock.now() - now > 0.2 > abs(clock.slept() - slept)


@pytest.mark.parametrize(("now", "last", "seconds"), [(1000, 2**32 - 2000, 3), (1000, 1016, 0)])
def test_idle_ticks_that_wrap_or_lie_ahead(monkeypatch, listen, now, last, seconds):
    monkeypatch.setattr(api.win32, "GetTickCount", lambda: now)
    monkeypatch.setattr(api.win32, "GetLastInputInfo", lambda info: setattr(info._obj, "tick", last) or True)
    assert machine.IdleSensor(listen.loop, lambda: None).read() == seconds


def test_a_session_that_is_locked_at_the_start(world, monkeypatch, listen):
    answer = (ctypes.c_uint32 * 56)(1, 0, 5, 0, 0)

    def query(_server, _session, _kind, address, size):
        address._obj.value, size._obj.value = ctypes.addressof(answer), ctypes.sizeof(answer)
        return True

    monkeypatch.setattr(api.win32, "WTSQuerySessionInformationW", query)
    monkeypatch.setattr(api.win32, "WTSFreeMemory", lambda _address: None)
    session = listen("system.session")
    world.set_locked(False)
    assert session.events() == ["unlocked"]


def test_an_application_is_known_by_its_model_id(world, monkeypatch, listen):
    def model_id(_process, _length, text):
        text.value = "Example.Alpha_8wekyb3d8bbwe!App"

    world.launch("alpha")
    world.bring_pet_to_front()
    monkeypatch.setitem(vars(api.win32), "GetApplicationUserModelId", model_id)
    names = frozenset({AppName("app_user_model_ids", "example.alpha_8wekyb3d8bbwe!app")})
    front = listen("application.foreground", applications=(("alpha", names),))
    world.bring_to_front("alpha")
    assert front.events() == ["entered"]


def test_an_elevated_application_is_known_though_it_does_not_tell_its_session(world, monkeypatch, listen):
    world.launch("alpha")
    world.bring_pet_to_front()
    ask = api.win32.ProcessIdToSessionId
    monkeypatch.setattr(api.win32, "ProcessIdToSessionId", lambda pid, out: pid == os.getpid() and ask(pid, out))
    front = listen("application.foreground", applications=(("alpha", frozenset({world.name_of("alpha")})),))
    world.bring_to_front("alpha")
    assert front.events() == ["entered"]


def test_registered_programs_are_offered(tmp_path, monkeypatch):
    (program := tmp_path / "Installed.exe").touch()
    monkeypatch.setattr(picker, "_APP_PATHS", key := r"Software\PipiPongTestAppPaths")
    winreg.SetValue(winreg.HKEY_CURRENT_USER, rf"{key}\alias.exe", winreg.REG_SZ, f'"{program}"')
    try:
        assert Application("Installed", "Installed.exe", False) in providers.applications()
    finally:
        winreg.DeleteKey(winreg.HKEY_CURRENT_USER, rf"{key}\alias.exe")
        winreg.DeleteKey(winreg.HKEY_CURRENT_USER, key)
    assert picker._description(f"{sys.base_prefix}/python.exe") == "Python"


def test_media_controls_are_released_and_a_failure_recovers(world, listen, quick_retries):
    playback = listen("media.playback")
    world.media.set_status(4)
    assert playback.events() == ["started"]
    world.media.set_status(2)
    playback.run(0.1)
    assert playback.notices == [], "a change of track is no stop"
    world.media.failing = True
    world.media.set_status(5)
    playback.becomes(False)
    world.media.failing = False
    playback.becomes(True)
    playback.watcher.close()
    assert (world.media.handlers, set(world.media.references.values())) == ({}, {0})


def test_no_thread_outlives_the_last_watcher(world, listen):
    before = set(threading.enumerate())
    listeners = [listen(name) for name in ("system.power", "system.session", "application.foreground")]
    assert len(set(threading.enumerate()) - before) == 1
    for listener in listeners:
        listener.watcher.close()
    assert set(threading.enumerate()) == before


def test_messages_reach_qts_loop(tmp_path):
    script = f"""
import pathlib, sys
sys.path[:] = {sys.path!r}
import pytest
from pipipong.base.log import Log
from pipipong.pet.surface.desktop.qt_loop import QtLoop
from providers.listening import Listeners
from providers.windows_world import World
listen, folder = Listeners(), pathlib.Path(sys.argv[1])
listen.loop = QtLoop(Log(folder / "log"))
(folder / "watched").mkdir()
session, files = listen("system.session"), listen("filesystem.watch", folder=folder / "watched")
World(folder, pytest.MonkeyPatch()).set_locked(True)
files.run(0.2)
(folder / "watched" / "new").touch()
print(*session.events(), *files.events())
listen.close()
"""
    result = subprocess.run([sys.executable, "-c", script, tmp_path], capture_output=True, text=True, check=False)
    assert result.stdout.split() == ["locked", "fileCreated"], result.stderr
