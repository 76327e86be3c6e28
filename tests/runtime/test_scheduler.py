import pytest

from pipipong.pet.model.pet import Action, Clip, Frame, Gaze, Pet, Point, Priority
from pipipong.pet.runtime.cues import ActionEnded, ActionStarted, PlayClip
from pipipong.pet.runtime.scheduler import Scheduler
from pipipong.pet.runtime.timing import Timeline


def clip(*durations, then=None):
    return Clip(tuple(Frame(number, ms) for number, ms in enumerate(durations)), 10, 10, then=then)


NAMES = ("idle", "working", "listening", "success", "error", "clicked", "hover")
PET = Pet(
    {name: clip(500, 500) for name in (*NAMES, "left", "right")}
    | {"look": clip(*[200] * 16), "intro": clip(300, then="working"), "epic": clip(50_000, 50_000)},
    {f"core.{name}": Action(name) for name in NAMES}
    | {"core.dragging": Action("right", "left"), "intro": Action("intro"), "epic": Action("epic")},
    Gaze("look", Point(0.5, 0.5)),
)


@pytest.fixture
def scheduler():
    scheduler = Scheduler(PET)
    scheduler.set_state(0, "core.idle", Priority.IDLE)
    scheduler.take_cues()
    return scheduler


def clips(scheduler):
    """Everything that plays from here on, until nothing is due."""
    while scheduler.deadline_ms is not None:
        scheduler.advance(scheduler.deadline_ms)
    return [cue.clip for cue in scheduler.take_cues() if isinstance(cue, PlayClip)]


def test_a_state_is_one_cue_and_then_silence(scheduler):
    scheduler.set_state(0, "core.working", Priority.TASK)
    scheduler.set_state(5, "core.thinking", Priority.TASK)
    assert scheduler.take_cues() == [
        ActionEnded("core.idle", "preempted"),
        ActionStarted("core.working"),
        PlayClip("working", None),
    ]
    assert scheduler.deadline_ms is None


def test_an_announcement_plays_over_work_but_not_over_needs_you(scheduler):
    scheduler.set_state(0, "core.working", Priority.TASK)
    scheduler.play(0, "core.success", Priority.TASK, "announce")
    assert clips(scheduler) == ["working", "success", "working"]
    scheduler.play(2000, "core.error", Priority.TASK, "announce")
    scheduler.set_state(2010, "core.confused", Priority.NEEDS_YOU)
    scheduler.play(2020, "core.success", Priority.TASK, "announce")
    assert clips(scheduler) == ["error", "listening"]


def test_news_waits_for_a_click_and_hover_does_not(scheduler):
    scheduler.play(0, "core.clicked", Priority.USER, "interrupt")
    scheduler.play(1, "core.hover", Priority.AMBIENT, "skip")
    scheduler.play(2, "core.success", Priority.TASK, "announce")
    assert clips(scheduler) == ["clicked", "success", "idle"]


def test_a_drag_wins_turns_and_outlasts_stale_news(scheduler):
    scheduler.drag(0, "left")
    scheduler.play(1, "core.success", Priority.USER, "interrupt")
    scheduler.set_state(2, "core.working", Priority.TASK)
    scheduler.drag(3, "right")
    scheduler.drag(61_000, None)
    assert clips(scheduler) == ["left", "right", "working"]


def test_gaze_is_for_idle_only(scheduler):
    scheduler.look(0, 4)
    assert scheduler.take_cues() == [PlayClip("look", 1, still=4)]
    scheduler.look(1, None)
    scheduler.set_state(2, "core.working", Priority.TASK)
    scheduler.look(3, 8)
    assert clips(scheduler) == ["idle", "working"]


def test_a_clip_that_does_not_loop_leads_into_its_successor(scheduler):
    scheduler.set_state(0, "intro", Priority.TASK)
    assert clips(scheduler) == ["intro", "working"]


def test_an_action_is_cut_off_after_a_minute(scheduler):
    scheduler.play(0, "epic", Priority.CUSTOM, "interrupt")
    scheduler.advance(60_000)
    assert ActionEnded("epic", "timeout") in scheduler.take_cues()


def test_timeline():
    looping, once = Timeline(clip(100, 300), None, slowdown=2), Timeline(clip(100, 300), 1)
    assert [looping.at(ms) for ms in (0, 199, 200, 850)] == [(0, 200), (0, 1), (1, 600), (0, 150)]
    assert [once.at(ms) for ms in (50, 100, 9999)] == [(0, 50), (1, None), (1, None)]
    assert Timeline(clip(100), None).at(0) == (0, None)
