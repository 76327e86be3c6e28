import pytest
from ppas.samples import GONE, GRAPH, SOUND, comparison, full
from ppas.verdicts import VALID, blocked, incompatible, save, verdict, warned, words
from support.packages import CORE_ACTIONS, CUSTOM_ACTIONS, node, parallel, play, sequence, wait

ROOT, INVALID = f"{GRAPH}#/root", "ACTION_GRAPH_INVALID"
FORBIDDEN = [
    *("executeCode", "shell", "openApplication", "openUrl", "networkRequest", "readFile", "writeFile", "clipboard"),
    *("screenCapture", "keyboardInput", "mouseControl", "invokeCodex"),
]
EDITOR = comparison("context.platform", "eq", "linux")


def branch(condition, child=None):
    return node("branch", cases=[{"when": condition, "node": child or wait(1)}])


def move(target=None, **fields):
    return node("movePet", target=target or {"type": "screenNormalized", "x": 0, "y": 1}, **fields)


def nested(levels):
    return wait(1) if levels == 1 else sequence(nested(levels - 1))


def negated(times):
    return {"not": negated(times - 1)} if times else EDITOR


NESTS = {
    "/children/0": sequence,
    "/children/1": lambda child: parallel(wait(1), child),
    "/child": lambda child: node("loop", child=child, maxIterations=1),
    "/cases/0/node": lambda child: branch(EDITOR, child),
    "/default": lambda child: branch(EDITOR) | {"default": child},
    "/choices/0/node": lambda child: node("random", choices=[{"weight": 1, "node": child}]),
}


def judged(folder, root):
    return verdict(save(folder, full({ROOT: root})))


@pytest.mark.parametrize(
    "root",
    [
        *(parallel(wait(1), completion=way) for way in ("all", "any", "firstFailure")),
        *(play("hop", **{"await": way}) for way in ("complete", "none")),
        *(move(durationMs=5, easing=way) for way in ("linear", "ease-in", "ease-out", "ease-in-out")),
        *(node("transformPet", scale=scale) for scale in (0.25, 3)),
        *(node("spawnEffect", effect=name) for name in ("confetti", "hearts", "sparkles", "zzz", "clip.hop")),
        *(node("playSound", asset=SOUND, volume=volume) for volume in (0, 1)),
        *(node("finish", result=result) for result in ("success", "failure")),
        node("transformPet", flipX=True),
        node("loop", child=wait(0), maxDurationMs=500),
        *(branch(comparison(f"context.{name}", "gte", 1)) for name in ("pet.scale", "task.progress", "randomBucket")),
        *(
            branch(comparison(f"context.{name}", "neq", "x"))
            for name in ("triggerId", "triggerCategory", "task.status")
        ),
        branch({"any": [EDITOR, {"all": [comparison("context.pet.screenEdge", "in", ["left", "top"])]}]}),
        branch(negated(4)),
        nested(16),
        sequence(*[wait(1)] * 255),
    ],
)
def test_accepted_nodes(tmp_path, root):
    assert judged(tmp_path, root) == VALID


@pytest.mark.parametrize(
    ("root", "place"),
    [
        (node("teleport", to="moon"), "/type"),
        ({"durationMs": 1}, ""),
        ("wait", ""),
        (node("loop", child=wait(1)), ""),
        (node("loop", child=wait(1), maxIterations=0), "/maxIterations"),
        (play("hop", loopUntil="nothing.completed"), "/loopUntil"),
        (play("hop", id="me", loopUntil="me.completed"), "/loopUntil"),
        (play("hop", awaitMarker="land", **{"await": "none"}), ""),
        (play("hop", **{"await": "later"}), "/await"),
        (parallel(wait(1), completion="most"), "/completion"),
        (wait(-1), "/durationMs"),
        (wait(1, script="x"), "/script"),
        (node("wait"), ""),
        (node("waitMarker"), ""),
        (move(easing="bounce"), "/easing"),
        (move({"type": "cursor"}), "/target/type"),
        (move({"type": "screenNormalized", "x": 1.1, "y": 0}), "/target/x"),
        (node("transformPet", scale=0.24), "/scale"),
        (node("transformPet", scale=3.01), "/scale"),
        (node("playSound", asset=SOUND, volume=1.1), "/volume"),
        (node("playSound", asset=""), "/asset"),
        (node("random", choices=[]), "/choices"),
        (node("random", choices=[{"weight": -1, "node": wait(1)}]), "/choices/0/weight"),
        (node("random", choices=[{"weight": 0, "node": wait(1)}]), ""),
        (node("finish", result="draw"), "/result"),
        (sequence(wait(1, id="a"), wait(1, id="a")), "/children/1/id"),
        (branch(comparison("window.title", "eq", "x")), "/cases/0/when/field"),
        (branch(comparison("battery.levelPercent", "lt", 5)), "/cases/0/when/field"),
        (branch(comparison("context.triggerId", "matches", ".*")), "/cases/0/when/operator"),
        (branch(comparison("context.pet.scale", "lt", "big")), "/cases/0/when"),
        (branch(negated(5)), "/cases/0/when" + "/not" * 4),
        (nested(17), "/children/0" * 16),
    ],
)
def test_invalid_nodes(tmp_path, root, place):
    assert judged(tmp_path, root) == incompatible(INVALID, ROOT + place)


@pytest.mark.parametrize("root", [sequence(*[wait(1)] * 256), nested(60)], ids=["257 nodes", "60 levels"])
def test_far_too_much_is_still_a_fault_of_the_graph(tmp_path, root):
    assert judged(tmp_path, root) == incompatible(INVALID, GRAPH)


@pytest.mark.parametrize("kind", FORBIDDEN)
def test_forbidden_nodes(tmp_path, kind):
    assert judged(tmp_path, node(kind, argument="x")) == blocked(INVALID, f"{ROOT}/type")


@pytest.mark.parametrize("step", NESTS)
def test_a_forbidden_node_is_found_below_any_other(tmp_path, step):
    assert judged(tmp_path, NESTS[step](node("shell"))) == blocked(INVALID, f"{ROOT}{step}/type")


@pytest.mark.parametrize(
    ("root", "expected"),
    [
        (node("shell"), blocked(INVALID, "actions/graphs/spare.json#/root/type")),
        (node("playSound", asset="../a.wav"), blocked("PATH_TRAVERSAL", "actions/graphs/spare.json#/root/asset")),
        (play("unfinished"), VALID),
    ],
)
def test_a_graph_that_nothing_plays_need_only_be_safe(tmp_path, root, expected):
    assert verdict(save(tmp_path, full({"actions/graphs/spare.json": {"root": root}}))) == expected


@pytest.mark.parametrize(("root", "field"), [(play("absent"), "clip"), (node("spawnEffect", effect="fire"), "effect")])
def test_missing_clips_and_effects(tmp_path, root, field):
    assert judged(tmp_path, root) == incompatible("ASSET_MISSING", f"{ROOT}/{field}")


def test_parallel_without_completion(tmp_path):
    package = full({f"{ROOT}/children/0/completion": GONE})
    assert verdict(save(tmp_path, package)) == warned("DEFAULT_COMPLETION", f"{ROOT}/children/0")


@pytest.mark.parametrize(
    ("root", "place", "meant"),
    [
        (node("wiat", durationMs=1), "type", "wait"),
        (node("wait", duration=1), "duration", "durationMs"),
        (move(easng="linear"), "easng", "easing"),
    ],
)
def test_did_you_mean(tmp_path, root, place, meant):
    path = save(tmp_path, full({ROOT: root}))
    assert verdict(path) == incompatible(INVALID, f"{ROOT}/{place}")
    assert f"Did you mean “{meant}”?" in words(path)


HOP, SHOW = (f"{CUSTOM_ACTIONS}#/actions/{index}/fallback" for index in range(2))
CORE_FALLBACKS = f"{CORE_ACTIONS}#/fallbacks"


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({HOP: "custom.hop"}, incompatible(INVALID, HOP)),
        ({HOP: "custom.show", SHOW: "custom.hop"}, incompatible(INVALID, HOP)),
        ({HOP: "custom.show", SHOW: "custom.show"}, incompatible(INVALID, SHOW)),
        (
            {CORE_FALLBACKS: {"core.wake": "core.sleep", "core.sleep": "core.wake"}},
            incompatible(INVALID, f"{CORE_FALLBACKS}/core.wake"),
        ),
        (
            {CORE_FALLBACKS: {"core.error": "custom.hop"}, HOP: "core.error"},
            incompatible(INVALID, f"{CORE_FALLBACKS}/core.error"),
        ),
        ({HOP: "custom.show", SHOW: "core.error"}, VALID),
    ],
)
def test_fallback_rings(tmp_path, changes, expected):
    assert verdict(save(tmp_path, full(changes))) == expected
