"""Real clicks on a real window, with and without a compositor."""

import pytest
from support.desktop import BACKDROP
from support.pet import wait_for

WITH_AND_WITHOUT = pytest.mark.parametrize("desktop", [True, False], ids=["compositor", "plain"], indirect=True)
pytestmark = [pytest.mark.linux, WITH_AND_WITHOUT]


def test_drag_click_and_click_through_without_the_focus_ever_moving(pet, user, desktop):
    pet.start()
    pet.point_at_it()
    pet.shows("jumping")
    desktop.xdotool("mousedown", 1, "mousemove", 900, 600, "mousemove", 500, 400)
    pet.shows("running-left")
    desktop.xdotool("mousemove", 600, 400)
    pet.shows("running-right")
    desktop.xdotool("mouseup", 1)
    user.wait_until(action="core.idle")
    assert pet.middle == (600, 400)

    desktop.xdotool("click", 1)
    pet.shows("waving")
    user.emit("agent.waiting", message="A bubble takes no focus either")
    x, y, width, height = wait_for(desktop.bubble)
    desktop.xdotool("mousemove", x + width // 2, y + height // 3, "sleep", 0.2, "click", 1)
    user.wait_until(state="idle")
    assert desktop.take_events() == ([], 0)

    corner = pet.box[0] + 4, pet.box[1] + 4
    assert desktop.colour_at(*corner) == BACKDROP
    desktop.xdotool("mousemove", *corner, "click", 1)
    assert wait_for(lambda: (events := desktop.take_events())[0] and events) == ([corner], 0)
    assert desktop.focus() == desktop.backdrop.id
    # What the window manager does not list, no taskbar shows.
    assert desktop.managed_windows() == [desktop.backdrop.id]


def test_double_click_and_long_press(pet, user, desktop):
    pet.start(manifest={"animations": {"petted": {"frames": [40] * 12}}})
    user.emit("agent.done", session="a")
    user.emit("agent.failed", session="b")
    pet.point_at_it()
    desktop.xdotool("click", "--repeat", 2, "--delay", 60, 1)
    user.wait_until(action="core.jump", sessions=[])
    desktop.xdotool("sleep", 0.5, "mousedown", 1)
    user.wait_until(action="core.longPressed", clip="petted")


def test_it_stays_above_new_windows(pet, desktop):
    pet.start()
    x, y, width, height = pet.box
    window = desktop.open_window(x - 20, y - 20, width + 40, height + 40, (250, 250, 0))
    wait_for(lambda: desktop.colour_at(x + 2, y + 2) == (250, 250, 0))
    pet.shows("idle")
    window.destroy()
    wait_for(lambda: desktop.focus() == desktop.backdrop.id)
