"""What is particular to macOS. The providers' contract suite covers the rest, through `world.py`."""

import plistlib
import sys
import threading
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from macos.fake_mac import CocoaLoop, battery
from macos.fake_objc import ACCESSORY, PROHIBITED, REGULAR

from pipipong.base.loop import SelectLoop
from pipipong.pet.model.notices import AppName
from pipipong.pet.providers.interface import Application, Displays, Power, Session, UnavailableError
from pipipong.pet.providers.macos import run_loop, sensors

pytestmark = pytest.mark.posix

NEED_A_LOGIN = ["session", "displays", "idle_seconds", "running", "foreground", "playback", "full_screen"]
ALL = ["power", "online", *NEED_A_LOGIN]


class Bench:
    def __init__(self, mac, loop, cleanup):
        self.mac, self.loop, self._cleanup = mac, loop, cleanup
        self.readings = []

    def open(self, name):
        def changed():
            assert threading.current_thread() is threading.main_thread()
            try:
                self.readings.append(sensor.read())
            except UnavailableError as reason:
                self.readings.append(str(reason))

        sensor = self._cleanup.enter_context(closing(getattr(sensors, name)(self.loop, changed)))
        return sensor

    def news(self):
        """The readings since the last call."""
        self.loop.timer(self.loop.quit).start(3 * run_loop.TURN_SECONDS)
        self.loop.run()
        news, self.readings = self.readings, []
        return news


@pytest.fixture(params=["terminal", "window"])
def bench(request, mac, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", lambda _kind, error, _trace: mac.faults.append(error))
    with ExitStack() as cleanup:
        loop = SelectLoop() if request.param == "terminal" else cleanup.enter_context(closing(CocoaLoop(mac)))
        yield Bench(mac, loop, cleanup)
    assert (mac.held, loop.due) == (0, {})


terminal_only = pytest.mark.parametrize("bench", ["terminal"], indirect=True)


def bundles(*names):
    return frozenset(AppName("bundle_ids", name) for name in names)


def test_a_battery_that_is_held_below_full_still_counts_as_on_mains(bench, mac):
    assert bench.open("power").read() == Power(80, charging=False, low_power=False)
    mac.set_power_sources([battery(80, plugged=True) | {"Is Charging": False}])
    assert bench.news() == [Power(80, charging=True, low_power=False)]


def test_low_power_mode_is_announced_on_another_thread_and_reported_on_ours(bench, mac):
    bench.open("power")
    mac.set_low_power(True)
    assert bench.readings == []
    assert bench.news() == [Power(80, charging=False, low_power=True)]


@terminal_only
def test_the_level_is_the_built_in_batterys_in_whatever_unit(bench, mac):
    others = [None, battery(5) | {"Type": "UPS"}, battery(0) | {"Is Present": False}, battery(0) | {"Max Capacity": 0}]
    sensor = bench.open("power")
    mac.set_power_sources([*others, battery(1100) | {"Max Capacity": 4400}])
    assert sensor.read().level_percent == 25
    mac.set_power_sources(others)
    assert bench.news() == ["this Mac has no battery"]
    mac.set_power_sources(None)
    assert bench.news() == ["macOS did not answer (IOKit)"]


def test_either_protocol_is_online_and_a_silent_configd_is_not_offline(bench, mac):
    sensor = bench.open("online")
    for protocols, online in ((), False), (("IPv6",), True), (("IPv4",), True):
        mac.set_network(*protocols)
        assert bench.news() == [online]
    mac.network = None
    with pytest.raises(UnavailableError, match="did not answer"):
        sensor.read()


def test_a_sleep_that_is_over_before_the_loop_turns_is_not_missed(bench, mac):
    bench.open("session")
    mac.set_sleeping(True)
    mac.set_locked(True)
    mac.set_sleeping(False)
    mac.set_locked(False)
    assert bench.news() == [Session(False, True), Session(True, True), Session(True, False), Session(False, False)]


def test_a_screen_that_is_locked_or_another_users_counts_as_locked(bench, mac):
    mac.login["CGSSessionScreenIsLocked"] = True
    assert bench.open("session").read().locked
    mac.set_locked(False)
    mac.tell_the_workspace("NSWorkspaceSessionDidResignActiveNotification")
    mac.tell_the_workspace("NSWorkspaceSessionDidBecomeActiveNotification")
    assert [session.locked for session in bench.news()] == [False, True, False]


def test_displays(bench, mac):
    assert bench.open("displays").read() == Displays(frozenset({"1"}), "1")
    mac.set_displays(2**32 - 2, 1)
    mac.set_displays()
    assert bench.news() == [Displays(frozenset({"1", "4294967294"}), "4294967294"), Displays(frozenset(), None)]


def test_full_screen_is_a_space_or_no_dock_and_no_menu_bar(bench, mac):
    bench.open("full_screen")
    for options in (1024 | 4 | 1, 1, 2 | 8, 0):
        mac.set_presentation(options)
    assert bench.news() == [True, False, True, False]


def test_applications_in_the_menu_bar_run_and_those_without_a_bundle_have_no_name(bench, mac):
    bench.open("running")
    helper = mac.launch("com.example.Helper", policy=ACCESSORY)
    mac.launch(None)
    mac.quit(helper)
    assert bench.news() == [bundles("com.example.Helper"), bundles("com.example.Helper"), bundles()]


def test_there_may_be_nothing_in_front(bench, mac):
    editor = mac.launch("com.microsoft.VSCode")
    assert bench.open("foreground").read() == bundles()
    mac.activate(editor)
    mac.activate(None)
    assert bench.news() == [bundles("com.microsoft.VSCode"), bundles()]


def test_playback_follows_two_players_and_reads_no_title(bench, mac):
    spotify = mac.launch("com.spotify.client")
    sensor = bench.open("playback")
    assert (sensor.read(), sensor.source) == ("stopped", "Music and Spotify only")
    mac.broadcast("com.spotify.client.PlaybackStateChanged", {"Player State": "Playing", "Name": "Private"})
    mac.broadcast("com.apple.Music.playerInfo", {"Player State": "Paused", "Name": "Private"})
    mac.quit(spotify)
    mac.broadcast("com.apple.Music.playerInfo")
    assert bench.news() == ["playing", "playing", "paused", "stopped"]
    assert mac.keys_read == {"Player State", "NSWorkspaceApplicationKey"}


def test_news_that_was_on_its_way_does_not_reach_a_closed_sensor(bench, mac):
    sensor = bench.open("power")
    bench.open("session")
    mac.set_low_power(True)
    sensor.close()
    assert (bench.news(), list(mac.sources)) == ([], [])


def test_a_handler_may_close_its_sensor_and_its_bug_does_not_reach_cocoa(bench, mac):
    def changed():
        sensor.close()
        raise ZeroDivisionError

    sensor = sensors.foreground(bench.loop, changed)
    mac.activate(None)
    bench.news()
    assert [type(mac.faults.pop()), mac.held] == [ZeroDivisionError, 0]


def test_only_the_terminal_needs_a_timer_and_all_sensors_share_it(bench):
    for name in ALL:
        assert bench.open(name).poll_seconds is None
    assert len(bench.loop.due) == isinstance(bench.loop, SelectLoop)


@terminal_only
@pytest.mark.parametrize("info_is_mutable", [True, False])
def test_in_the_terminal_an_application_is_made_only_at_need_and_is_never_seen(bench, mac, info_is_mutable):
    mac.info_is_mutable = info_is_mutable
    bench.open("session")
    assert mac.runtime.application is None
    bench.open("displays")
    assert mac.runtime.application.policies == [ACCESSORY if info_is_mutable else REGULAR, PROHIBITED]


@pytest.mark.parametrize("bench", ["window"], indirect=True)
def test_an_application_that_qt_has_made_is_left_as_it_is(bench, mac):
    with closing(sensors.displays(SelectLoop(), print)):
        assert (mac.runtime.application.policies, mac.runtime.info) == ([REGULAR], {})


@terminal_only
def test_over_ssh_what_needs_the_desktop_says_so_and_the_rest_works(bench, mac):
    mac.login = None
    for name in NEED_A_LOGIN:
        with pytest.raises(UnavailableError, match="SSH"):
            bench.open(name)
    assert (bench.open("power").read().level_percent, bench.open("online").read()) == (80, True)


@terminal_only
def test_idle_time_and_the_network_need_no_pyobjc(bench, mac, monkeypatch):
    monkeypatch.setitem(sys.modules, "objc", None)
    mac.last_input -= 300
    assert (bench.open("idle_seconds").read() >= 300, bench.open("online").read()) == (True, True)
    assert "AppKit" not in mac.libraries.loaded
    with pytest.raises(UnavailableError, match="PyObjC is missing"):
        bench.open("power")


@terminal_only
def test_a_sensor_that_fails_half_way_says_why_and_keeps_nothing(bench, mac):
    mac.libraries.missing.add("NSWorkspaceDidWakeNotification")
    mac.has_notifyd = False
    for name in ("session", "online"):
        with pytest.raises(UnavailableError, match="macOS did not answer"):
            bench.open(name)
    assert (mac.held, bench.loop.due) == (0, {})


def install(place, info, kind=plistlib.FMT_XML):
    file = Path.home() / "Applications" / place / "Contents" / "Info.plist"
    file.parent.mkdir(parents=True)
    file.write_bytes(info if isinstance(info, bytes) else plistlib.dumps({"CFBundleIdentifier": info}, fmt=kind))


def test_the_picker_offers_what_is_in_the_dock_or_installed(mac):
    install("Editor.app", "com.example.Editor")
    install("Editor.app/Helper.app", "com.example.Helper")
    install("Utilities/计算器.app", "com.example.Sums", plistlib.FMT_BINARY)
    install("Damaged.app", b"<?xml version='1.0'?><plist><dict>")
    install("Odd.app", 7)
    (Path.home() / "Applications" / ".DS_Store").touch()
    mac.launch("com.example.Chat", "Chat\n\x1b[31m")
    mac.launch("com.example.Agent", "Agent", ACCESSORY)
    mac.launch(None, "java")
    installed = {Application("Editor", "com.example.Editor", False), Application("计算器", "com.example.Sums", False)}
    assert set(sensors.applications()) == {Application("Chat", "com.example.Chat", True), *installed}
    mac.login = None
    assert set(sensors.applications()) == installed
