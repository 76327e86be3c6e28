"""The six modes of PPAS §10.3, on the virtual clock."""

import pytest
from support.packages import CORE_ACTIONS, Builder, node, play, sequence, wait
from support.simulating import Record, happens, notice

NETWORK, TASK, HAND = "system.network", "pipipong.task", "pet.interaction"


@pytest.fixture
def builder():
    builder = Builder()
    builder.capability("network", NETWORK, "declarations")
    builder.clip("long", ms=500)
    builder.action("long", priority=45)
    return builder


def online(at):
    return notice(at, NETWORK, "online")


def test_enqueue_waits_for_the_current_action_even_if_it_outranks_it(builder):
    builder.trigger("x", NETWORK, "online", {"mode": "enqueue", "priority": 60})
    record = Record(builder, happens(0, "custom.long"), online(100))
    assert record.starts == [(0, "custom.long"), (1000, "custom.x"), (1200, "core.idle")]
    assert record.of("trigger.matched", "triggerId", "category") == [(100, "trigger.x", NETWORK)]


def test_enqueue_plays_between_two_loops_of_work_and_the_work_returns(builder):
    builder.trigger("x", NETWORK, "online")
    record = Record(builder, happens(0, "task.executionStarted"), online(250))
    assert record.starts == [(0, "core.working"), (400, "custom.x"), (600, "core.working")]


def test_the_queue_holds_eight_and_says_so(builder):
    builder.trigger("x", NETWORK, "online")
    record = Record(builder, happens(0, "custom.long"), *(online(at) for at in range(1, 11)))
    assert [action for _, action in record.starts].count("custom.x") == 8
    assert record.skips == [(9, "queueFull"), (10, "queueFull")]


def test_an_action_that_has_waited_a_minute_is_dropped(builder):
    builder.trigger("x", NETWORK, "online")
    listening = happens(0, "voice.listeningStarted"), happens(70_000, "voice.listeningEnded")
    record = Record(builder, listening[0], online(10), listening[1])
    assert [action for _, action in record.starts] == ["core.listening", "core.idle"]
    assert [reason for _, reason in record.skips] == ["expired"]


@pytest.mark.parametrize(
    ("before", "plays"),
    [
        (None, True),
        ("custom.ambient", True),
        ("custom.long", False),
        ("task.executionStarted", False),
        ("task.completed", False),
        ("pet.clicked", False),
        ("pet.dragStarted", False),
    ],
)
def test_replace_ambient_replaces_only_idle_and_ambient_actions(builder, before, plays):
    builder.clip("ambient", ms=500)
    builder.action("ambient", priority=30)
    builder.trigger("x", NETWORK, "online", {"mode": "replaceAmbient", "priority": 60})
    record = Record(builder, *([happens(0, before)] if before else ()), online(50), until=5000)
    assert [at for at, action in record.starts if action == "custom.x"] == ([50] if plays else [])
    assert record.skips == ([] if plays else [(50, "busy")])


@pytest.mark.parametrize(
    ("mode", "order"),
    [
        ("beforeCore", ["custom.x", "core.success"]),
        ("afterCore", ["core.success", "custom.x"]),
        (None, ["core.success", "custom.x"]),
        ("randomAlternative", ["custom.x"]),
    ],
)
@pytest.mark.parametrize("was_working", [False, True])
def test_the_modes_that_go_with_a_core_action(builder, mode, order, was_working):
    builder.trigger("x", TASK, "completed", {"mode": mode} if mode else {})
    work = [happens(0, "task.executionStarted")] if was_working else []
    record = Record(builder, *work, happens(50, "task.completed"))
    played = [(at, action) for at, action in record.starts if at >= 50]
    assert played == [(50 + 200 * index, action) for index, action in enumerate((*order, "core.idle"))]


def test_before_after_and_instead_can_share_one_core_action(builder):
    for name, mode in (("instead", "randomAlternative"), ("after", "afterCore"), ("before", "beforeCore")):
        builder.trigger(name, TASK, "completed", {"mode": mode})
    actions = [action for _, action in Record(builder, happens(0, "task.completed")).starts]
    assert actions == ["custom.before", "custom.instead", "custom.after", "core.idle"]


def test_before_a_state_the_action_plays_once_and_the_state_stays(builder):
    builder.trigger("x", TASK, "executionStarted", {"mode": "beforeCore"})
    record = Record(builder, happens(0, "task.executionStarted"), until=5000)
    assert record.starts == [(0, "custom.x"), (200, "core.working")]


def test_a_random_alternative_leaves_the_core_action_when_chance_says_no(builder):
    builder.trigger("x", TASK, "completed", {"mode": "randomAlternative"}, probability=0.5)
    record = Record(builder, *(happens(at * 1000, "task.completed") for at in range(40)))
    actions = [action for _, action in record.starts if action != "core.idle"]
    assert len(actions) == 40
    assert 10 < actions.count("custom.x") < 30
    assert actions.count("core.success") == len(record.skips)


@pytest.mark.parametrize("mode", ["beforeCore", "randomAlternative"])
@pytest.mark.parametrize(
    ("provider", "event", "core"),
    [
        (TASK, "failed", "core.error"),
        (HAND, "clicked", "core.clicked"),
        (HAND, "doubleClicked", "core.clicked"),
        (HAND, "dragStarted", "core.dragging"),
        ("pipipong.voice", "listeningStarted", "core.listening"),
    ],
)
def test_nothing_replaces_or_delays_protected_feedback(builder, mode, provider, event, core):
    builder.trigger("own", provider, event, {"mode": mode, "priority": 60})
    builder.trigger("other", NETWORK, "online", {"mode": mode, "priority": 60, "coreAction": core})
    record = Record(builder, online(0), notice(100, provider, event), until=3000)
    assert record.starts[0] == (100, core)
    assert [at for at, _ in record.starts[1:2]] in ([], [300])


@pytest.mark.parametrize(
    ("event", "action"), [("task.failed", "core.error"), ("voice.listeningStarted", "core.listening")]
)
def test_an_interrupt_policy_does_not_hold_up_protected_feedback(builder, event, action):
    builder.clip("x", ms=2000)
    builder.action("x", interrupt={"policy": "afterIteration"})
    builder.trigger("x", NETWORK, "online")
    assert Record(builder, online(0), happens(100, event), until=2000).starts[1] == (100, action)


def test_a_success_that_was_held_back_does_not_follow_its_tasks_failure(builder):
    builder.trigger("long", TASK, "completed", {"mode": "beforeCore"})
    record = Record(builder, happens(0, "task.completed"), happens(100, "task.failed"))
    assert [action for _, action in record.starts] == ["custom.long", "core.error", "core.idle"]


def test_a_stand_in_cannot_expose_protected_feedback(builder):
    builder.files[CORE_ACTIONS]["fallbacks"] = {"core.doubleClicked": "core.success"}
    builder.trigger("x", NETWORK, "online", {"mode": "randomAlternative", "coreAction": "core.success"})
    assert Record(builder, online(0), happens(100, "pet.doubleClicked")).starts[0] == (100, "core.success")


def test_a_failure_cuts_short_what_stands_in_for_a_success(builder):
    builder.trigger("long", TASK, "completed", {"mode": "randomAlternative"})
    record = Record(builder, happens(0, "task.completed"), happens(100, "task.failed"))
    assert record.starts[:2] == [(0, "custom.long"), (100, "core.error")]


@pytest.mark.parametrize(
    ("mode", "order"),
    [
        ("beforeCore", ["custom.x", "core.success"]),
        ("afterCore", ["core.success", "custom.x"]),
        ("randomAlternative", ["custom.x"]),
    ],
)
def test_a_named_core_action_is_waited_for(builder, mode, order):
    builder.trigger("x", NETWORK, "online", {"mode": mode, "coreAction": "core.success"})
    record = Record(builder, online(0), happens(5000, "task.completed"))
    assert record.starts[0][0] == 5000
    assert [action for _, action in record.starts[:-1]] == order


def test_a_core_action_that_does_not_come_is_given_up(builder):
    builder.trigger("x", NETWORK, "online", {"mode": "beforeCore", "coreAction": "core.success"})
    record = Record(builder, online(0), happens(61_000, "task.completed"))
    assert record.skips == [(60_000, "noCore")]
    assert record.starts[0] == (61_000, "core.success")


def test_a_parallel_action_shows_its_effects_and_leaves_the_main_action_alone(builder):
    hearts = node("spawnEffect", effect="hearts")
    move = node("movePet", target={"type": "relative", "dx": 50, "dy": 0}, durationMs=0)
    builder.action("x", sequence(hearts, play("success"), move, node("transformPet", scale=2), wait(100), hearts))
    builder.trigger("x", NETWORK, "online", {"mode": "parallelVisual"})
    record = Record(builder, happens(0, "custom.long"), online(100))
    assert record.of("pet.spawnEffect", "effect") == [(100, "hearts"), (400, "hearts")]
    assert record.clips == [(0, "long")]
    assert record.of("pet.move") == record.of("pet.transform") == []
    assert record.end_of("custom.long") == (1000, "completed")
    assert record.end_of("custom.x") == (400, "completed")


def test_a_parallel_clip_becomes_an_effect(builder):
    builder.trigger("x", HAND, "clicked", {"mode": "parallelVisual"})
    record = Record(builder, happens(0, "pet.clicked"))
    assert record.of("pet.spawnEffect", "effect", "durationMs") == [(0, "clip.x", 200)]
    assert record.clips == [(0, "clicked")]


def test_a_graph_knows_which_trigger_started_it_and_forgets_it_afterwards(builder):
    is_mine = {
        "all": [
            {"field": "context.triggerId", "operator": "eq", "value": "trigger.x"},
            {"field": "context.triggerCategory", "operator": "eq", "value": NETWORK},
        ]
    }
    builder.action("x", node("branch", cases=[{"when": is_mine, "node": play("success")}], default=play("error")))
    builder.trigger("x", NETWORK, "online")
    assert Record(builder, online(0), happens(1000, "custom.x")).clips == [(0, "success"), (1000, "error")]


def test_a_drag_cancels_a_triggered_action_for_good(builder):
    builder.trigger("long", NETWORK, "online")
    record = Record(builder, online(0), happens(100, "pet.dragStarted"), happens(200, "pet.dropped"))
    assert record.starts == [(0, "custom.long"), (100, "core.dragging"), (200, "core.idle")]
