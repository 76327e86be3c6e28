"""Gestures, placement, sizes and terminal rows."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipipong.pet.model.pet import DEFAULT_ANCHOR, Action, Clip, Frame, Pet
from pipipong.pet.model.preferences import Spot
from pipipong.pet.surface import halfblocks, placement
from pipipong.pet.surface.gestures import GestureReader, gaze_direction
from pipipong.pet.surface.placement import Box, Screen
from pipipong.pet.surface.sizing import terminal_raster, window_raster

LAPTOP = Screen("laptop", Box(0, 0, 1440, 900), Box(0, 30, 1440, 820))
LEFT = Screen("left", Box(-2560, -400, 2560, 1440), Box(-2500, -400, 2500, 1440))
SIZE = (112, 121)


@pytest.fixture
def pointer():
    return GestureReader(drag_distance=5, double_click_seconds=0.4)


def click(pointer, at):
    pointer.press(0, 0, at)
    pointer.move(2, 2)
    return pointer.release(at + 0.05)


def test_clicks_and_double_clicks(pointer):
    assert [click(pointer, at) for at in (0, 0.2, 0.4, 2)] == ["clicked", "doubleClicked", "clicked", "clicked"]


def test_a_long_press_is_not_also_a_click(pointer):
    pointer.press(0, 0, 0)
    assert [pointer.wait(0.3), pointer.wait(0.7), pointer.wait(0.8), pointer.release(1)] == [
        None,
        "longPressed",
        None,
        None,
    ]


def test_a_drag_turns_only_on_a_real_change_of_direction(pointer):
    pointer.press(100, 0, 0)
    assert [pointer.move(x, 0) for x in (90, 80, 83, 70, 77, 90)] == [
        "draggedLeft",
        None,
        None,
        None,
        "draggedRight",
        None,
    ]
    assert (pointer.wait(5), pointer.release(5)) == (None, "dropped")


def test_a_lost_release_ends_the_drag(pointer):
    pointer.press(0, 0, 0)
    pointer.move(50, 0)
    assert (pointer.cancel(1), pointer.move(90, 0), pointer.release(2)) == ("dropped", None, None)


def test_hover_does_not_feed_on_its_own_jump(pointer):
    assert [pointer.hover(at) for at in (0, 0.5, 3, 6, 20)] == ["hoverStarted", None, None, None, "hoverStarted"]


def test_gaze_goes_clockwise_from_up():
    offsets = [(0, -99), (99, -99), (99, 0), (0, 99), (-99, 0), (-41, -99), (-1, -99), (5, 5)]
    assert [gaze_direction(dx, dy, 24) for dx, dy in offsets] == [0, 2, 4, 8, 12, 15, 0, None]


def test_a_spot_survives_its_monitor_going_and_coming_back():
    window = Box(-1300, -200, *SIZE)
    spot = placement.spot_of([LAPTOP, LEFT], window, DEFAULT_ANCHOR)
    alone = placement.place([LAPTOP], spot, SIZE, DEFAULT_ANCHOR)
    assert alone == alone.moved_into(LAPTOP.usable)
    assert placement.place([LAPTOP, LEFT], spot, SIZE, DEFAULT_ANCHOR) == window


def test_the_anchor_stays_when_the_size_changes():
    small, large = (
        placement.place([LAPTOP], Spot("laptop", 0.5, 0.5), (side, side), DEFAULT_ANCHOR) for side in (80, 200)
    )
    assert (small.x + 40, small.y + 76) == (large.x + 100, large.y + 190) == (720, 450)


@given(st.integers(-9000, 9000), st.integers(-9000, 9000))
def test_wherever_it_is_dropped_pet_and_bubble_end_up_clear_of_edges_and_panels(x, y):
    screens = [LAPTOP, LEFT]
    window = placement.place(
        screens, placement.spot_of(screens, Box(x, y, *SIZE), DEFAULT_ANCHOR), SIZE, DEFAULT_ANCHOR
    )
    bubble, below = placement.place_bubble(screens, window, (300, 90))
    assert any(window == window.moved_into(s.usable) and bubble == bubble.moved_into(s.usable) for s in screens)
    assert bubble.y == (window.y + window.height if below else window.y - 90)


def pet(width, height, **fields):
    return Pet({"idle": Clip((Frame(0, 100),), width, height)}, {"core.idle": Action("idle")}, **fields)


@pytest.mark.parametrize(
    ("subject", "ratio", "expected"),
    [
        (pet(192, 208), 1, (112, 121, 112, 121, False)),
        (pet(192, 208), 2, (224, 243, 112, 122, False)),
        (pet(96, 104), 1.5, (168, 182, 112, 122, False)),
        (pet(32, 32, pixel_art=True), 1, (128, 128, 128, 128, True)),
        (pet(32, 32, pixel_art=True, natural_width=96), 1.25, (128, 128, 103, 103, True)),
        (pet(192, 208, pixel_art=True), 1, (112, 121, 112, 121, False)),
        (pet(100, 400), 1, (35, 140, 35, 140, False)),
    ],
)
def test_window_sizes(subject, ratio, expected):
    raster = window_raster(subject, subject.portrait, 112, ratio, hard_edges=False)
    assert (raster.width, raster.height, raster.mask_width, raster.mask_height, raster.nearest) == expected


@given(st.integers(-3, 300), st.integers(-3, 100))
def test_the_pet_fits_any_terminal(columns, rows):
    raster = terminal_raster(subject := pet(192, 208), subject.portrait, columns, rows)
    assert 1 <= raster.width <= max(1, columns)
    assert 1 <= raster.height <= 2 * max(1, rows)


def test_half_blocks_keep_the_background_where_the_picture_is_clear():
    red, blue, clear = bytes([255, 0, 0, 255]), bytes([0, 0, 255, 255]), bytes(4)
    rows = halfblocks.picture_rows(
        red + clear + clear + blue + clear + blue + red + clear + clear, 3, halfblocks.true_colour
    )
    assert rows == [
        "\x1b[38;2;255;0;0;48;2;0;0;255m▀\x1b[0m \x1b[0;38;2;0;0;255m▄\x1b[0m",
        "\x1b[0;38;2;255;0;0m▀\x1b[0m\x1b[0m",
    ]


def test_wrapping_counts_wide_characters():
    assert halfblocks.wrap("the build is done", 10, 2) == ["the build", "is done"]
    assert halfblocks.wrap("已经专注一个小时了，休息一下吧", 10, 2) == ["已经专注一", "个小时了…"]
