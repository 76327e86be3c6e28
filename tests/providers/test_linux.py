"""What only Linux has: its several sources for one thing, and the ways in which they fail."""

import os
import subprocess
import sys
import time
from contextlib import closing

import pytest
from providers.linux_world import World
from support.bus import Logind, NetworkManager, Player, Service, UPower

from pipipong.pet import providers
from pipipong.pet.activity.tracker import Tracker
from pipipong.pet.app.presence import Presence
from pipipong.pet.model.behavior import Behavior
from pipipong.pet.model.notices import AppName, Notice
from pipipong.pet.providers.changes import RULES
from pipipong.pet.providers.interface import FULL_SCREEN, Application, Clock
from pipipong.pet.providers.linux import desktop_entries, processes

pytestmark = pytest.mark.linux
SAVER = "org.freedesktop.ScreenSaver"


class Mutter(Service):
    PATH = "/org/gnome/Mutter/IdleMonitor/Core"
    milliseconds = 42_000

    def __init__(self):
        super().__init__("org.gnome.Mutter.IdleMonitor")

    def give_input(self):
        self.milliseconds = 0
        self.signal(self.PATH, f"{self.name}.WatchFired", "u", 7, to=self.caller)

    def do_GetIdletime(self):
        return "t", self.milliseconds

    def do_AddUserActiveWatch(self):
        return "u", 7


@pytest.fixture
def world(tmp_path, monkeypatch):
    with World(tmp_path, monkeypatch) as world:
        yield world


@pytest.fixture
def bus(world):
    return world.bus


def named(kind, name):
    return ((kind, frozenset({AppName(kind, name)})),)


def install(tmp_path, identity, *lines):
    (folder := tmp_path / "share" / "applications").mkdir(parents=True, exist_ok=True)
    (folder / f"{identity}.desktop").write_text("\n".join(("[Desktop Entry]", "Type=Application", *lines)))


def test_without_a_bus_or_a_display_each_says_why():
    reasons = {name: detail for name in RULES for available, detail in [providers.probe(name)] if not available}
    assert reasons == {
        "system.power": "there is no D-Bus system bus",
        "system.session": "neither logind nor a screen saver is running",
        "system.idle": "neither X11, GNOME nor logind tells the idle time here",
        "media.playback": "there is no D-Bus session bus",
        **dict.fromkeys(
            ("display.configuration", "application.foreground", FULL_SCREEN), "there is no X server to ask"
        ),
    }


def test_upower_that_starts_late_and_restarts(bus, listen, no_retries):
    power = listen("system.power")
    assert power.watcher.availability == (False, "UPower is not running")
    upower = bus.add(UPower(50))
    assert power.take()[0].fields["battery.levelPercent"] == 50
    upower.close()
    assert power.becomes(False) == "UPower is not running"
    bus.add(UPower(49))
    assert power.take()[0].fields["battery.levelPercent"] == 49


def test_without_a_display_device_batteries_are_summed_and_a_mouse_is_not_one(bus, listen, no_retries):
    upower = bus.add(UPower(None))
    upower.add_device("mouse", UPower.battery(5) | {"Type": ("u", 5)})
    upower.add_device("pen", UPower.battery(5) | {"PowerSupply": ("b", False)})
    power = listen("system.power")
    assert power.watcher.availability == (False, "this computer has no battery")
    upower.add_device("BAT0", UPower.battery(30) | {"EnergyFull": ("d", 20.0)})
    assert power.take()[0].fields == {"battery.levelPercent": 30, "battery.charging": False}
    upower.add_device("BAT1", UPower.battery(90) | {"EnergyFull": ("d", 40.0)})
    assert power.take()[0].fields["battery.levelPercent"] == 70


@pytest.mark.parametrize("name", ["org.freedesktop.UPower.PowerProfiles", "net.hadess.PowerProfiles"])
def test_the_power_saver_profile_is_low_power(bus, listen, name):
    bus.add(UPower())
    profiles, power = bus.add(Service(name)), listen("system.power")
    power.take()
    profiles.change("/" + name.replace(".", "/"), name, ActiveProfile=("s", "power-saver"))
    assert power.events() == ["lowPowerEntered"]


def test_a_service_that_signals_whenever_it_is_asked_does_not_hold_the_loop(bus, listen):
    class Chatty(UPower):
        def do_EnumerateDevices(self):
            self.signal(self.PATH, self.chatter, "o", self.PATH)
            return super().do_EnumerateDevices()

    upower = bus.add(Chatty(None))
    upower.chatter = "org.freedesktop.DBus.Mock.MethodCalled"
    power = listen("system.power")
    power.run(0.1)
    assert upower.calls.count(("EnumerateDevices",)) == 1
    upower.chatter = f"{upower.name}.DeviceAdded"
    upower.do_EnumerateDevices()
    power.until(lambda: upower.calls.count(("EnumerateDevices",)) > 20)


def test_a_service_that_hangs_is_a_reason(bus, listen, quick_retries):
    upower = bus.add(UPower())
    upower.answering = False
    power = listen("system.power")
    assert power.watcher.availability == (False, "a service on D-Bus does not answer")
    upower.answering = True
    assert power.becomes(True) == "UPower"


def test_the_bus_itself_restarts(bus, listen, quick_retries):
    def start_services():
        return [bus.add(service) for service in (UPower(), Logind(), Player())]

    start_services()
    listeners = [listen(name) for name in ("system.power", "system.session", "media.playback")]
    bus.stop()
    assert all(listener.becomes(False) for listener in listeners)
    bus.start()
    _, logind, _ = start_services()
    assert all(listener.becomes(True) for listener in listeners)
    logind.set_locked(True)
    assert listeners[1].events() == ["locked"]


def test_locks_from_logind_and_the_screen_saver_but_from_no_stranger(bus, listen):
    logind, saver = bus.add(Logind(locked=True)), bus.add(Service(SAVER))
    session = listen("system.session")
    assert session.watcher.availability == (True, "logind, screen saver")
    logind.set_locked(False)
    assert session.events() == ["unlocked"]
    logind.set_locked(True, session="/org/freedesktop/login1/session/someone_else")
    for recipient in (None, logind.caller):
        saver.signal(logind.SESSION, f"{logind.name}.Session.Lock", to=recipient)
    saver.close()
    assert (session.becomes(True), session.notices) == ("logind", [])
    logind.signal(logind.SESSION, f"{logind.name}.Session.Lock")
    assert session.events() == ["locked"]
    bus.add(Service(SAVER)).signal("/ScreenSaver", f"{SAVER}.ActiveChanged", "b", False)
    assert session.events() == ["unlocked"]


def test_logind_restarts(bus, listen, no_retries):
    logind, session = bus.add(Logind()), listen("system.session")
    logind.close()
    session.becomes(False)
    logind = bus.add(Logind())
    session.becomes(True)
    logind.set_locked(True)
    assert session.events() == ["locked"]


def test_a_running_pet_follows_the_lock_and_keeps_tracking(user, world):
    logind = world.logind
    user.start("--headless", environment=world.bus.environment)
    logind.set_locked(True)
    user.wait_until(locked=True)
    user.emit("agent.waiting")
    user.wait_until(state="waiting")
    logind.set_locked(False)
    user.wait_until(locked=False)


def test_presence_is_told_of_a_return_and_of_each_lock_by_a_locker_that_never_unlocks(world, listen):
    logind, clock, changes = world.logind, Clock(), []
    world.give_input()
    tracker = Tracker(Behavior(), clock.now() - 3600, demo=False, has_state_file=False)
    idle = listen("system.idle", thresholds=(1,))
    idle.take()
    with closing(Presence(tracker, clock, lambda: changes.append(clock.now()))) as presence:
        presence.start(listen.loop)
        assert tracker.update(clock.now()).state == "asleep"
        assert presence.seconds_to_next_sample(clock.now()) > 2
        world.give_input()
        idle.until(lambda: changes)
        assert tracker.update(clock.now()).state == "idle"
        for _ in range(2):
            logind.signal(logind.SESSION, f"{logind.name}.Session.Lock")
            idle.until(lambda: presence.locked)
            presence.touched()
            assert not presence.locked


def test_network_manager_goes_before_the_routes(bus, listen):
    network = listen("system.network")
    assert network.watcher.availability == (True, "the routing table")
    bus.add(NetworkManager())
    assert network.becomes(True) == "NetworkManager"


def test_routes_in_a_network_namespace_of_our_own():
    script = """
import subprocess
from providers.listening import Listeners
network = Listeners()("system.network")
for change in ("link set lo up", "route add 192.0.2.0/24 dev lo", "route add default dev lo"):
    assert not network.notices
    subprocess.run(["ip", *change.split()], check=True)
    network.run(0.4)
print(*network.events())
subprocess.run(["ip", "link", "set", "lo", "down"], check=True)
print(*network.events())
"""
    command = ["unshare", "--user", "--map-root-user", "--net", sys.executable, "-c", script]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "PATH": f"{os.environ['PATH']}:/sbin"}
    result = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert result.stdout.split() == ["online", "offline"], result.stderr


def test_idle_from_logind(bus, listen):
    logind, idle = bus.add(Logind()), listen("system.idle", thresholds=(300,))
    assert idle.watcher.availability == (True, "logind")
    logind.set_idle_since(time.time() - 500)
    assert idle.take()[0].fields["idle.durationSeconds"] == pytest.approx(500, abs=30)
    logind.set_idle_since(None)
    assert idle.events() == ["activityResumed"]


def test_on_wayland_gnome_tells_the_idle_time_and_nobody_the_window(world, listen, monkeypatch):
    assert world.desktop
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-0")
    gnome, idle = world.bus.add(Mutter()), listen("system.idle", thresholds=(42,))
    assert idle.watcher.availability == (True, "GNOME Mutter")
    idle.run(0.05)
    assert listen.loop.due == {}
    gnome.give_input()
    assert idle.events() == ["activityResumed"]
    gnome.close()
    idle.becomes(False)
    for provider in ("application.foreground", FULL_SCREEN):
        assert "Wayland" in providers.probe(provider).detail


def test_x11_announces_input_so_an_absent_user_is_not_asked_about(world, listen):
    world.give_input()
    idle = listen("system.idle", thresholds=(1,))
    for _ in range(2):
        assert idle.events() == ["thresholdReached"]
        idle.run(0.05)
        assert listen.loop.due == {}
        world.give_input()
        assert idle.events() == ["activityResumed"]


def test_several_players(bus, listen):
    bus.add(Player("forgotten", "Paused"))
    playback = listen("media.playback")
    music = bus.add(Player("music", "Playing"))
    assert playback.events() == ["started"]
    film = bus.add(Player("film", "Playing"))
    playback.until(lambda: film.calls)
    playback.run(0.05)
    music.set_status("Paused")
    playback.run(0.05)
    film.close()
    assert playback.events() == ["stopped"]
    assert {call[-1] for call in music.calls + film.calls} == {"PlaybackStatus"}


def test_a_window_is_known_by_its_class_and_its_desktop_id(world, listen, tmp_path):
    install(tmp_path, "org.example.First", "Name=First", "Exec=flatpak run org.example.First", "StartupWMClass=Alpha")
    install(tmp_path, "hidden-helper", "Name=Helper", "Exec=helper", "NoDisplay=true")
    install(tmp_path, "unused", "Name=Un\x1bused", "Exec=unused %F", "[Desktop Action new]", "Name=New window")
    assert world.desktop
    scope = named("wm_classes", "alpha") + named("desktop_ids", "org.example.First.desktop")
    front = listen("application.foreground", applications=scope + named("process_names", "alpha"))
    lifecycle = listen("application.lifecycle", applications=scope)
    world.launch("alpha")
    world.bring_to_front("alpha")
    for listener in (front, lifecycle):
        assert [notice.resource for notice in listener.take(2)] == ["wm_classes", "desktop_ids"]
    offered = providers.applications()
    assert Application("First", "org.example.First", True) in offered
    assert [each for each in offered if not each.running] == [Application("Unused", "unused", False)]


def test_no_window_in_front_counts_only_when_it_lasts(world, listen):
    world.launch("alpha")
    world.bring_to_front("alpha")
    front = listen("application.foreground", applications=named("wm_classes", "Alpha"))
    display, root = world.desktop.display, world.desktop.root

    def report(window):
        root.change_property(display.get_atom("_NET_ACTIVE_WINDOW"), display.get_atom("WINDOW"), 32, [window])
        display.sync()

    report(0)
    front.run(0)
    report(world.windows["alpha"])
    front.run(0.3)
    assert front.notices == []
    report(0)
    assert front.events() == ["left"]


def test_the_window_manager_and_the_x_server_go(world, listen, no_retries):
    server, manager = world.desktop._processes[:2]
    front, displays = listen("application.foreground"), listen("display.configuration")
    manager.terminate()
    assert "window manager" in front.becomes(False)
    manager.wait()
    world.desktop.start("openbox", "--sm-disable")
    front.becomes(True)
    server.terminate()
    assert displays.becomes(False) == front.becomes(False) == "the connection to the X server was lost"


def test_a_script_with_a_long_name_and_no_window(world, listen, tmp_path):
    script = tmp_path / f"a (long) script name {os.getpid()}"
    script.write_text("#!/bin/sh\nread line\n")
    script.chmod(0o755)
    lifecycle = listen("application.lifecycle", applications=named("process_names", script.name))
    with subprocess.Popen([script, "private.txt"], stdin=subprocess.PIPE) as process:
        assert lifecycle.take() == [Notice("launched", resource="process_names")]
        assert "private" not in repr(processes.names_of(process.pid))
    assert lifecycle.events() == ["terminated"]


def test_processes_of_other_users_are_not_read(monkeypatch):
    assert processes.names_of(os.getpid())
    monkeypatch.setattr(os, "getuid", lambda: os.geteuid() + 1)
    assert not processes.names_of(os.getpid())


def test_a_program_that_runs_many_applications_identifies_none_of_them(world, tmp_path):
    install(tmp_path, "store", "Exec=env A=1 /usr/bin/store %U")
    install(tmp_path, "game", "Exec=store run 42")
    install(tmp_path, "tool", "Exec=python3 tool.py")
    install(tmp_path, "broken", 'Exec="unclosed')
    names = desktop_entries.DesktopEntries().identify(AppName("process_names", each) for each in ("store", "python3"))
    assert {name for kind, name in names if kind == "desktop_ids"} == {"store", "store.desktop"}
