"""Grows action graphs, spoils some, and rehearses those that validate."""

import json
import random

import atheris
import harness
from mutation import mutate, words_of
from ppas.samples import GRAPH, SOUND, comparison
from support.packages import CAPABILITIES, CORE_ACTIONS, TRIGGERS, node, play

from pipipong.pet.formats.ppas.schemas import generate
from pipipong.pet.runtime.rehearsal import rehearse

FILES = harness.small_package({TRIGGERS: [], CAPABILITIES: []})
WORDS = words_of(json.loads(generate("action-graph")))
TIMES = [0, 1e-320, 0.001, 1, 16, 250, 59_999, 60_000, 1e15]
MARKERS = ["takeoff", "land", "impact"]
ROLES = ["core.idle", "core.working", "core.success", "core.dragging", "core.error", None, None]


def grow(source, ids, level=1):
    pick = source.PickValueInList

    def child():
        return grow(source, ids, level + 1)

    def children():
        return [child() for _ in range(source.ConsumeIntInRange(0, 4))]

    def playing():
        ways = [{}, {"await": "none"}, {"awaitMarker": pick(MARKERS)}, {"loopUntil": f"{pick(ids)}.completed"}]
        return play(pick(["idle", "hop"]), **pick(ways))

    def case():
        return {"when": comparison("context.randomBucket", pick(["lt", "gte", "changedTo"]), 50), "node": child()}

    targets = [{"type": "relative", "dx": -100_000}, {"type": "screenNormalized", "x": 1, "y": 0}]
    leaves = [
        lambda: node("wait", durationMs=pick(TIMES)),
        playing,
        lambda: node("waitMarker", marker=pick(MARKERS)),
        lambda: node("movePet", target=pick(targets), durationMs=pick(TIMES)),
        lambda: node("transformPet", scale=pick([0.25, 3]), rotationDeg=pick([0, 36_000]), durationMs=pick(TIMES)),
        lambda: node("playSound", asset=SOUND),
        lambda: node("spawnEffect", effect=pick(["zzz", "clip.idle"]), durationMs=pick([None, *TIMES])),
        lambda: node("finish", result=pick(["success", "failure"])),
    ]
    branches = [
        lambda: node("sequence", children=children()),
        lambda: node("parallel", children=children(), completion=pick(["all", "any", "firstFailure"])),
        lambda: node("branch", cases=[case()], default=child()),
        lambda: node("random", choices=[{"weight": pick([1, 1e-320, 1e9]), "node": child()} for _ in range(2)]),
        lambda: node("loop", child=child(), maxIterations=pick([1, 3, 10**15])),
        lambda: node("loop", child=child(), maxDurationMs=pick(TIMES[1:])),
    ]
    ids.append(identity := f"n{len(ids)}")
    return {"id": identity, **pick(leaves + branches * (level < 18))()}


def target(data):
    source, files = atheris.FuzzedDataProvider(data), dict(FILES)
    if role := source.PickValueInList(ROLES):
        core = json.loads(files[CORE_ACTIONS])
        core["bindings"][role] = {"type": "graph", "ref": GRAPH}
        files[CORE_ACTIONS] = json.dumps(core).encode()
    spoiled = source.ConsumeIntInRange(0, 3) == 3
    document = {"root": grow(source, [])}
    files[GRAPH] = json.dumps(mutate(source, document, WORDS) if spoiled else document).encode()
    if package := harness.read_files(files):
        notes = rehearse(package.pet, "linux")
        assert all(note.trouble != "stuck" for note in notes), (role, files[GRAPH], notes)


harness.run(target, [random.Random(seed).randbytes(96) for seed in range(100)])
