"""What every back end must do. Linux is real, Windows is real as far as Wine goes, and macOS is a fake."""

import sys
from importlib import import_module

import pytest
from providers.world import SECRET

from pipipong.pet import providers
from pipipong.pet.model.notices import AppName, Notice
from pipipong.pet.providers.changes import RULES
from pipipong.pet.providers.interface import FULL_SCREEN

WORLDS = {
    "linux": {"linux": "providers.linux_world", "macos": "macos.world"},
    "win32": {"windows": "providers.windows_world"},
}.get(sys.platform, {})


@pytest.fixture(params=WORLDS)
def world(request, tmp_path, monkeypatch, whole_screen):
    with import_module(WORLDS[request.param]).World(tmp_path, monkeypatch) as world:
        yield world


@pytest.fixture
def watch(world, listen):
    def start(provider, **scope):
        listener = listen(provider, world.sensors, **scope)
        assert listener.watcher.availability.available, listener.watcher.availability
        return listener

    return start


def battery(level, charging=False):
    return {"battery.levelPercent": level, "battery.charging": charging}


def keyed(world, *apps):
    return tuple((f"app.{app}", frozenset({world.name_of(app)})) for app in apps)


def test_power(world, watch):
    power = watch("system.power")
    assert power.take() == [Notice("batteryLevelChanged", battery(80))]
    world.set_power(15)
    assert power.take() == [Notice("batteryLevelChanged", battery(15), battery(80))]
    world.set_power(15, low_power=True)
    assert power.events() == ["lowPowerEntered"]
    world.set_power(15, charging=True, low_power=True)
    assert power.take() == [Notice("chargingStarted", battery(15, True), battery(15))]
    world.set_power(15, charging=True)
    assert power.events() == ["lowPowerExited"]
    world.set_power(15)
    assert power.events() == ["chargingStopped"]


def test_a_missing_battery_is_a_reason_and_its_return_is_noticed(world, watch, no_retries):
    power = watch("system.power")
    power.take()
    world.remove_battery()
    assert "battery" in power.becomes(False)
    world.set_power(40, charging=True)
    power.becomes(True)
    assert power.take() == [Notice("batteryLevelChanged", battery(40, True))]


def test_session(world, watch):
    session = watch("system.session")
    world.set_locked(True)
    assert session.events() == ["locked"]
    world.set_sleeping(True)
    world.set_sleeping(False)
    assert session.events(2) == ["sleeping", "woke"]
    world.set_locked(False)
    assert session.events() == ["unlocked"]


def test_network(world, watch):
    network = watch("system.network")
    world.set_online(False)
    assert network.events() == ["offline"]
    world.set_online(True)
    assert network.events() == ["online"]


def test_displays(world, watch):
    displays = watch("display.configuration")
    world.connect_display()
    assert displays.events() == ["displayConnected"]
    world.disconnect_display()
    assert displays.events() == ["displayDisconnected"]
    world.connect_display()
    assert displays.events() == ["displayConnected"]
    world.make_second_display_primary()
    assert displays.events() == ["primaryDisplayChanged"]


def test_idle(world, watch):
    world.give_input()
    idle = watch("system.idle", thresholds=(2, 3600))
    [reached] = idle.take()
    world.give_input()
    [resumed] = idle.take()
    assert [(each.event, each.resource) for each in (reached, resumed)] == [
        ("thresholdReached", "2"),
        ("activityResumed", "2"),
    ]
    assert 2 <= reached.fields["idle.durationSeconds"] <= resumed.fields["idle.durationSeconds"] < 60


def test_lifecycle_of_the_scopes_applications_alone(world, watch):
    lifecycle = watch("application.lifecycle", applications=keyed(world, "alpha"))
    world.launch("beta")
    world.launch("alpha")
    assert lifecycle.take() == [Notice("launched", resource="app.alpha")]
    world.quit("beta")
    world.quit("alpha")
    assert lifecycle.take() == [Notice("terminated", resource="app.alpha")]


def test_foreground(world, watch):
    world.launch("alpha")
    world.launch("beta")
    world.bring_to_front("beta")
    both = watch("application.foreground", applications=keyed(world, "alpha", "beta"))
    one = watch("application.foreground", applications=keyed(world, "alpha"))
    world.bring_to_front("alpha")
    assert both.take(2) == [Notice("left", resource="app.beta"), Notice("entered", resource="app.alpha")]
    world.bring_pet_to_front()
    both.run(0.3)
    assert both.notices == []
    world.bring_to_front("beta")
    assert both.take(2) == [Notice("left", resource="app.alpha"), Notice("entered", resource="app.beta")]
    assert one.events(2) == ["entered", "left"]


def test_what_the_picker_offers_matches(world, watch):
    world.launch("alpha")
    world.launch("beta")
    world.bring_to_front("beta")
    offered = providers.applications(world.sensors)
    assert SECRET not in repr(offered)
    [picked] = [each for each in offered if each.running and "alpha" in each.name.lower()]
    scope = (("picked", frozenset({AppName("any", picked.name.swapcase())})),)
    front, lifecycle = (watch(f"application.{kind}", applications=scope) for kind in ("foreground", "lifecycle"))
    world.bring_to_front("alpha")
    assert front.events() == ["entered"]
    world.quit("alpha")
    assert lifecycle.events() == ["terminated"]


def test_playback(world, watch):
    playback = watch("media.playback")
    for state, event in (("playing", "started"), ("paused", "paused"), ("playing", "started"), ("stopped", "stopped")):
        world.set_playback(state)
        assert playback.take() == [Notice(event)]


def test_full_screen(world, watch):
    world.launch("alpha")
    world.bring_to_front("alpha")
    early = watch(FULL_SCREEN)
    world.set_full_screen("alpha", True)
    assert early.events() == ["entered"]
    late = watch(FULL_SCREEN)
    assert late.events() == ["entered"]
    world.set_full_screen("alpha", False)
    assert (early.events(), late.events()) == (["left"], ["left"])


def test_closing_one_watcher_silences_it_alone(world, watch):
    closed, kept = watch("system.session"), watch("system.session")
    world.set_locked(True)
    closed.watcher.close()
    assert (kept.events(), closed.notices) == (["locked"], [])


def test_every_provider_opens_and_leaves_nothing_on_the_loop(world, watch, listen):
    listeners = [watch(provider, thresholds=(60,)) for provider in RULES]
    listeners[0].run(0.05)
    for listener in listeners:
        listener.watcher.close()
    assert (listen.loop.due, dict(listen.loop.selector.get_map())) == ({}, {})
