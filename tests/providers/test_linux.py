"""The Linux providers against a real D-Bus daemon, on which a fake plays logind and GNOME."""

import os
import subprocess
import threading
import time
from contextlib import closing

import pytest
from jeepney import DBusAddress, HeaderFields, MessageType, message_bus, new_error, new_method_return, new_signal
from jeepney.io.blocking import open_dbus_connection
from support.pet import wait_for

from pipipong.base.loop import SelectLoop
from pipipong.pet import providers

LOGIND, SESSION = "org.freedesktop.login1", "/org/freedesktop/login1/session/c1"
CONFIG = """<busconfig><type>session</type><listen>unix:dir=/tmp</listen><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"""


class FakeServices:
    def __init__(self, address, *names):
        self.properties = {"LockedHint": ("b", False), "IdleHint": ("b", False), "IdleSinceHint": ("t", 0)}
        self._connection = open_dbus_connection(address)
        for name in names:
            self._connection.send_and_get_reply(message_bus.RequestName(name))
        self._serving = True
        self._thread = threading.Thread(target=self._serve)
        self._thread.start()

    def _serve(self):
        while self._serving:
            try:
                call = self._connection.receive(timeout=0.05)
            except TimeoutError:
                continue
            except OSError:
                return
            if call.header.message_type is MessageType.method_call:
                self._connection.send(self._answer(call))

    def _answer(self, call):
        match call.header.fields[HeaderFields.member], call.body:
            case "GetSession", ("auto",):
                return new_method_return(call, "o", (SESSION,))
            case "Get", (_, name):
                return new_method_return(call, "v", (self.properties[name],))
            case "GetIdletime", ():
                return new_method_return(call, "t", (42_000,))
        return new_error(call, "org.freedesktop.DBus.Error.UnknownMethod")

    def signal(self, path, name, signature=None, *body):
        interface, _, member = name.rpartition(".")
        self._connection.send(new_signal(DBusAddress(path, interface=interface), member, signature, body))

    def set_locked(self, locked, session=SESSION):
        changed = f"{LOGIND}.Session", {"LockedHint": ("b", locked)}, []
        self.signal(session, "org.freedesktop.DBus.Properties.PropertiesChanged", "sa{sv}as", *changed)

    def close(self):
        self._serving = False
        self._thread.join()
        self._connection.close()


@pytest.fixture
def daemon(tmp_path, monkeypatch):
    (tmp_path / "bus.conf").write_text(CONFIG)
    command = ["dbus-daemon", f"--config-file={tmp_path}/bus.conf", "--nofork", "--print-address"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        process.address = process.stdout.readline().strip()
        for kind in ("SYSTEM", "SESSION"):
            monkeypatch.setenv(f"DBUS_{kind}_BUS_ADDRESS", process.address)
        yield process
        process.terminate()


@pytest.fixture
def logind(daemon):
    with closing(FakeServices(daemon.address, LOGIND)) as services:
        yield services


def run_briefly(loop):
    loop.timer(loop.quit).start(0.02)
    loop.run()


def test_session_events(daemon, logind):
    loop, events = SelectLoop(), []
    logind.properties["LockedHint"] = ("b", True)
    with (
        closing(providers.open_session(loop, events.append)) as provider,
        closing(FakeServices(daemon.address)) as other,
    ):
        assert provider.availability == (True, "logind, screen saver")
        logind.set_locked(False)
        logind.set_locked(True, session="/org/freedesktop/login1/session/someone_else")
        other.signal(SESSION, f"{LOGIND}.Session.Lock")
        logind.signal("/org/freedesktop/login1", f"{LOGIND}.Manager.PrepareForSleep", "b", True)
        logind.signal("/org/freedesktop/login1", f"{LOGIND}.Manager.PrepareForSleep", "b", False)
        logind.signal(SESSION, f"{LOGIND}.Session.Lock")
        wait_for(lambda: run_briefly(loop) or len(events) >= 5)
        other.signal("/ScreenSaver", "org.freedesktop.ScreenSaver.ActiveChanged", "b", False)
        wait_for(lambda: run_briefly(loop) or len(events) >= 6)
        assert events == ["locked", "unlocked", "sleeping", "woke", "locked", "unlocked"]
        daemon.terminate()
        wait_for(lambda: run_briefly(loop) or not provider.availability.available)


def test_idle_from_logind(logind):
    with closing(providers.open_idle()) as provider:
        assert (provider.availability, provider.idle_seconds()) == ((True, "logind"), 0)
        logind.properties |= {"IdleHint": ("b", True), "IdleSinceHint": ("t", int((time.time() - 500) * 1e6))}
        assert provider.idle_seconds() == pytest.approx(500, abs=30)


def test_idle_on_wayland_comes_from_gnome(daemon, monkeypatch):
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-0")
    with (
        closing(FakeServices(daemon.address, "org.gnome.Mutter.IdleMonitor")) as gnome,
        closing(providers.open_idle()) as provider,
    ):
        assert provider.idle_seconds() == 42
        gnome.close()
        assert (provider.idle_seconds(), provider.availability.available) == (None, False)


def test_without_any_source_each_says_why():
    for provider in (providers.open_idle(), providers.open_session(SelectLoop(), print)):
        assert not provider.availability.available
        assert "logind" in provider.availability.detail


def test_a_running_pet_follows_the_lock_and_keeps_tracking(user, logind):
    user.start("--headless", environment={"DBUS_SYSTEM_BUS_ADDRESS": os.environ["DBUS_SYSTEM_BUS_ADDRESS"]})
    logind.set_locked(True)
    user.wait_until(locked=True)
    user.emit("agent.waiting")
    user.wait_until(state="waiting")
    logind.set_locked(False)
    user.wait_until(locked=False)
