import pytest

from pipipong.pet.activity.events import Event, State
from pipipong.pet.activity.happenings import Interactions, of_event
from pipipong.pet.surface.gestures import GestureReader
from pipipong.pet.surface.interface import Gesture


@pytest.mark.parametrize(
    ("event", "was", "names"),
    [
        (Event("agent.running"), None, ["started", "executionStarted"]),
        (Event("agent.thinking"), State.DONE, ["started", "thinkingStarted"]),
        (Event("agent.running"), State.RUNNING, []),
        (Event("agent.running"), State.WAITING, ["executionStarted"]),
        (Event("agent.running", progress=0.5), State.RUNNING, ["progressChanged"]),
        (Event("agent.review"), State.RUNNING, ["completed"]),
        (Event("agent.failed"), None, ["failed"]),
        (Event("agent.waiting"), State.RUNNING, []),
        (Event("quota.pressure"), None, []),
        (Event("pipipong.task.cancelled"), State.RUNNING, ["cancelled"]),
    ],
)
def test_an_agents_events_are_task_events(event, was, names):
    assert [notice.event for notice in of_event(event, was, {})[1]] == names


def test_a_drag_starts_once_however_often_it_turns_and_a_double_click_is_a_click_too():
    interactions = Interactions()
    gestures = "draggedLeft draggedRight dropped draggedRight dropped clicked doubleClicked"
    notices = [notice for gesture in gestures.split() for notice in interactions.of_gesture(Gesture(gesture), 0)]
    drag = ["dragStarted", "dragEnded", "dropped"]
    assert [notice.event for notice in notices] == [*drag, *drag, "clicked", "clicked", "doubleClicked"]
    assert notices[-2].fields == {"click.count": 2}


def test_a_hover_ends_only_after_it_has_started():
    reader = GestureReader(5, 0.4)
    assert [reader.leave(), reader.hover(0), reader.leave(), reader.leave()] == [
        None,
        Gesture.HOVER_STARTED,
        Gesture.HOVER_ENDED,
        None,
    ]
