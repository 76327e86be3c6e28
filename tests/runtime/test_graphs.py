"""The thirteen nodes and the three loop modes."""

from collections import Counter

import pytest
from support.packages import CORE_ACTIONS, Builder, node, parallel, play, sequence, tone, wait
from support.simulating import Record, happens

BEEP = node("playSound", asset="audio/beep.wav")
HEARTS = node("spawnEffect", effect="hearts")
STEP = {"type": "relative", "dx": 10}


def builder_with(root, **fields):
    builder = Builder()
    builder.clip("once", frames=5, markers={"release": 2, "land": 5})
    builder.clip("thrice", mode={"mode": "count", "count": 3}, markers={"impact": 1})
    builder.clip("loop", mode="infinite", markers={"takeoff": 0})
    builder.files["audio/beep.wav"] = tone(0.75)
    builder.action("x", root, **{"fallback": "core.error"} | fields)
    return builder


def run(root, *before, seed=0, **fields):
    return Record(builder_with(root, **fields), *before, happens(0, "custom.x"), seed=seed)


@pytest.mark.parametrize(
    ("root", "ends"),
    [
        (play("once"), (500, "completed")),
        (play("thrice"), (600, "completed")),
        (play("loop"), (5000, "timeout")),
        (sequence(), (0, "completed")),
        (sequence(play("once"), wait(250), play("thrice")), (1350, "completed")),
        (sequence(play("loop", **{"await": "none"}), wait(70)), (70, "completed")),
        (parallel(wait(100), wait(300)), (300, "completed")),
        (parallel(wait(100), play("loop"), completion="any"), (100, "completed")),
        (parallel(wait(100), wait(300), completion="firstFailure"), (300, "completed")),
        (
            parallel(wait(900), sequence(wait(50), node("waitMarker", marker="land")), completion="firstFailure"),
            (50, "failed"),
        ),
        (parallel(wait(900), sequence(wait(50), node("waitMarker", marker="land"))), (900, "failed")),
        (parallel(play("loop", loopUntil="w.completed"), wait(730, id="w")), (730, "completed")),
        (sequence(play("once"), node("waitMarker", marker="release")), (500, "failed")),
        (play("once", awaitMarker="impact"), (0, "failed")),
        (node("loop", child=play("once"), maxIterations=3), (1500, "completed")),
        (node("loop", child=wait(300), maxDurationMs=1000), (1000, "completed")),
        (node("loop", child=sequence(), maxIterations=10), (160, "completed")),
        (node("loop", child=sequence(), maxIterations=10**12), (5000, "timeout")),
        (sequence(wait(10), parallel(node("finish"), wait(999)), wait(999)), (10, "completed")),
        (sequence(wait(10), node("finish", result="failure"), wait(999)), (10, "failed")),
        # On success a clip that has an end, and a sound, are played out. On failure they are not.
        (sequence(play("once", awaitMarker="release"), node("finish")), (500, "completed")),
        (sequence(play("once", awaitMarker="release"), BEEP), (950, "completed")),
        (sequence(play("once", awaitMarker="release"), BEEP, node("finish", result="failure")), (200, "failed")),
    ],
)
def test_when_and_how_a_graph_ends(root, ends):
    record = run(root, maxDurationMs=5000)
    assert record.end_of("custom.x") == ends
    assert record.starts[1] == (ends[0], "core.idle" if ends[1] == "completed" else "core.error")


def test_markers_are_reached_as_their_frame_begins_in_every_round():
    impact = node("waitMarker", marker="impact")
    root = sequence(
        *(play("once", awaitMarker="land"), HEARTS),
        parallel(sequence(impact, HEARTS, wait(1), impact, HEARTS), play("thrice")),
    )
    assert run(root).of("pet.spawnEffect") == [(400,), (500,), (700,)]


def test_each_wait_takes_the_next_occurrence_of_a_marker():
    steps = node("loop", child=sequence(node("waitMarker", marker="takeoff"), HEARTS), maxIterations=3)
    assert run(sequence(play("loop", awaitMarker="takeoff"), steps)).of("pet.spawnEffect") == [(200,), (400,), (600,)]


def test_a_marker_of_a_clip_that_was_replaced_never_comes():
    root = parallel(play("once", awaitMarker="land"), sequence(wait(50), play("loop")), completion="firstFailure")
    assert run(root).end_of("custom.x") == (50, "failed")


def test_loop_until_waits_anew_in_each_round():
    lap = parallel(play("loop", loopUntil="go.completed"), node("movePet", id="go", target=STEP, durationMs=300))
    then = parallel(sequence(lap["children"][0], HEARTS), lap["children"][1])
    assert run(node("loop", child=then, maxIterations=2)).of("pet.spawnEffect") == [(300,), (600,)]


def test_moves_transforms_sounds_and_effects_become_cues():
    record = run(
        sequence(
            node("movePet", target={"type": "screenNormalized", "x": 0.2, "y": 1}, durationMs=100, easing="ease-in"),
            node("transformPet", scale=2, durationMs=50),
            node("transformPet", flipX=True, rotationDeg=-90),
            BEEP,
            node("spawnEffect", effect="clip.thrice", offset={"x": 5, "y": -20}),
        )
    )
    assert record.of("pet.move", "target", "easing") == [(0, {"type": "screenNormalized", "x": 0.2, "y": 1}, "ease-in")]
    assert record.of("pet.transform", "scale", "rotationDeg", "flipX") == [
        (100, 2, 0, False),
        (150, 2, -90, True),
        (900, 1, 0, False),
    ]
    assert record.of("pet.playSound", "volume") == [(150, 0.8)]
    assert record.of("pet.spawnEffect", "x", "y", "durationMs") == [(150, 5, -20, 600)]


def test_a_move_that_loses_a_race_is_halted():
    record = run(
        sequence(parallel(node("movePet", target=STEP, durationMs=900), wait(100), completion="any"), wait(50))
    )
    assert record.of("pet.halt", "what") == [(100, "move")]


def when(field, operator, value):
    return {"field": f"context.{field}", "operator": operator, "value": value}


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        (when("platform", "eq", "linux"), True),
        (when("platform", "neq", "linux"), False),
        (when("platform", "in", ["macos", "windows"]), False),
        (when("pet.screenEdge", "notIn", ["left"]), True),
        (when("task.progress", "between", [0.25, 0.5]), True),
        (when("task.progress", "lt", 0.5), False),
        (when("task.progress", "lte", 0.5), True),
        (when("pet.scale", "gt", 1.5), True),
        (when("randomBucket", "gte", 100), False),
        (when("pet.facing", "eq", "left"), True),
        (when("task.status", "changedTo", "cancelled"), True),
        (when("triggerId", "neq", "anything"), False),
        ({"all": []}, True),
        ({"any": [when("platform", "eq", "macos"), {"not": when("platform", "eq", "macos")}]}, True),
    ],
)
def test_branch(condition, holds):
    branch = node("branch", cases=[{"when": condition, "node": play("once")}], default=play("thrice"))
    root = sequence(node("transformPet", scale=2, flipX=True), branch)
    record = run(root, happens(0, "task.cancelled", **{"task.progress": 0.5}))
    assert record.clips == [(0, "once" if holds else "thrice")]


def test_random_follows_its_weights_and_its_seed():
    choices = [
        {"weight": weight, "node": node("spawnEffect", effect=name)}
        for name, weight in (("zzz", 3), ("hearts", 1), ("confetti", 0))
    ]
    root = node("loop", child=node("random", choices=choices), maxIterations=2000)
    effects = run(root).of("pet.spawnEffect", "effect")
    counts = Counter(effect for _, effect in effects)
    assert (counts["zzz"], counts["confetti"]) == (pytest.approx(1500, abs=80), 0)
    assert effects == run(root).of("pet.spawnEffect", "effect") != run(root, seed=1).of("pet.spawnEffect", "effect")


def test_a_graph_that_floods_fails_and_its_fallback_plays():
    record = run(node("loop", child=sequence(*[HEARTS] * 200), maxIterations=9999))
    assert record.end_of("custom.x") == (16, "failed")
    assert len(record.lines) < 350
    assert record.clips == [(16, "error")]


def test_a_state_bound_to_a_graph_repeats_and_sounds_only_at_first():
    builder = builder_with(sequence(BEEP, play("once"), play("thrice")))
    for state in ("core.working", "core.idle"):
        builder.files[CORE_ACTIONS]["bindings"][state] = {"type": "graph", "ref": "actions/graphs/x.json"}
    record = Record(builder, happens(100, "task.executionStarted"), until=2300)
    assert record.clips == [
        (0, "once"),
        (100, "once"),
        (600, "thrice"),
        (1200, "once"),
        (1700, "thrice"),
        (2300, "once"),
    ]
    assert (record.starts, record.of("pet.playSound")) == ([(100, "core.working")], [(100,)])
