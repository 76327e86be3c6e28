"""A package that uses every part of the format, and ways to spoil it."""

import copy
import hashlib
import json
import struct
import zlib
from functools import cache
from typing import NamedTuple

from support.packages import CAPABILITIES, TEXTS, TRIGGERS, Builder, node, parallel, play, sequence, tone, wait

GRAPH, SOUND, FRAME = "actions/graphs/show.json", "audio/beep.wav", "animations/idle/0.png"
INTEGRITY = "integrity.json"
MIB = 2**20
GONE = object()
"""As a value, removes the field or the file."""


def comparison(field, operator, value):
    return {"field": field, "operator": operator, "value": value}


def capability(name, kind, **fields):
    promises = {"purposeKey": "why", "dataLevel": "statusOnly", "retention": "none", "networkTransmission": "none"}
    return {"id": f"cap.{name}", "capability": f"{kind}.observe", **promises, **fields}


def trigger(name, provider, event, **fields):
    when = {"provider": provider, "event": event}
    return {"id": f"trigger.{name}", "when": when, "then": {"action": "custom.hop"}, **fields}


def every_node():
    walk = node("movePet", id="walk", target={"type": "relative", "dx": 30, "dy": 0}, durationMs=200, easing="ease-in")
    facing_left = comparison("context.pet.facing", "eq", "left")
    return sequence(
        parallel(play("idle", loopUntil="walk.completed"), walk),
        play("hop", awaitMarker="takeoff"),
        node("waitMarker", marker="land"),
        node("transformPet", scale=1.5, rotationDeg=10, flipX=True, durationMs=50),
        node("playSound", asset=SOUND, volume=0.5),
        node("spawnEffect", effect="hearts", offset={"x": 0, "y": -20}, durationMs=100),
        node("branch", cases=[{"when": facing_left, "node": wait(10)}], default=wait(20)),
        node("random", choices=[{"weight": 2, "node": wait(10)}, {"weight": 1, "node": wait(30)}]),
        node("loop", child=wait(20), maxIterations=2),
        node("finish", result="success"),
    )


@cache
def _full_files():
    package = Builder()
    package.clip("hop", frames=3, markers={"takeoff": 1, "land": 2})
    package.action("hop", priority=30, maxDurationMs=5000, fallback="core.idle", interrupt={"policy": "atMarker"})
    package.action("show", every_node())
    package.files[SOUND] = tone(0.1)
    package.files[TEXTS] |= {"why": "To hop at the right moment.", "inbox": "Scans"}
    matchers = {"macos": {"bundleIds": ["org.example.Paint"]}, "linux": {"processNames": ["paint"]}}
    optional = {"onDenied": "disableDependentTriggers"}
    filters = {"fileExtensions": ["png", "tiff"], "restrictedGlob": "scan-*", "recursive": False, "settleMs": 400}
    package.files[CAPABILITIES] = {
        "resources": [
            {"id": "app.paint", "type": "application", "displayName": "Paint", "matchers": matchers},
            {"id": "dir.scans", "type": "userSelectedDirectory", "labelKey": "inbox"},
            {"id": "app.chess", "type": "application", "displayName": "Chess"},
        ],
        "declarations": [capability("power", "system.power"), capability("clock", "time.schedule")],
        "required": [],
        "optional": [
            capability("paint", "application.foreground", resourceRefs=["app.paint"], **optional),
            capability("scans", "filesystem.directoryChanges", resourceRefs=["dir.scans"], filters=filters, **optional),
            capability("away", "system.idle", thresholdSeconds=90, **optional),
        ],
    }
    package.files[CAPABILITIES]["optional"][1]["allowedEvents"] = ["fileCreated"]
    drained = {"all": [comparison("battery.levelPercent", "between", [0, 12])]}
    package.files[TRIGGERS]["triggers"] = [
        trigger("click", "pet.interaction", "clicked"),
        trigger("paint", "application.foreground", "entered", capabilityRefs=["cap.paint"], match={}),
        trigger("scan", "filesystem.watch", "fileCreated", match={"resourceRefs": ["dir.scans"]}),
        trigger("drained", "system.power", "batteryLevelChanged", conditions=drained, cooldownMs=1000),
        trigger("night", "time.schedule", "matched"),
    ]
    package.files[TRIGGERS]["triggers"][4]["when"]["localTimeRange"] = {"start": "23:30", "end": "05:00"}
    return package.files


@cache
def _template():
    return Builder()


def full(changes=None):
    """Valid, with no warning. `changes` maps a file, or `file#/json/pointer`, to its new value."""
    package = copy.deepcopy(_template())
    package.files = copy.deepcopy(_full_files())
    for place, value in (changes or {}).items():
        file, _, pointer = place.partition("#/")
        *steps, last = (file, *pointer.split("/")) if pointer else (file,)
        holder = package.files
        for step in steps:
            holder = holder[int(step) if isinstance(holder, list) else step]
        if isinstance(holder, list):
            holder[int(last) : int(last) + 1] = [] if value is GONE else [copy.deepcopy(value)]
        elif value is GONE:
            del holder[last]
        else:
            holder[last] = copy.deepcopy(value)
    return package


def integrity_of(files, status="unsigned"):
    hashes = {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    return json.dumps({"algorithm": "sha256", "files": hashes, "signature": {"status": status}}).encode()


class Member(NamedTuple):
    """A zip entry whose headers say whatever they are told to."""

    name: bytes
    packed: bytes
    size: int
    crc: int
    method: int = 0
    flags: int = 0
    mode: int = 0o100644


def stored(name, data=b"hello", **lies):
    raw_name = name if isinstance(name, bytes) else name.encode()
    return Member(raw_name, data, len(data), zlib.crc32(data))._replace(**lies)


@cache
def _deflated_zeros(size):
    def block(data):
        # After a full flush a block depends on nothing before it, so it can be repeated.
        deflater = zlib.compressobj(wbits=-zlib.MAX_WBITS)
        return deflater.compress(data) + deflater.flush(zlib.Z_FULL_FLUSH)

    (whole, rest), mebibyte, crc = divmod(size, MIB), bytes(MIB), 0
    for _ in range(whole):
        crc = zlib.crc32(mebibyte, crc)
    return block(mebibyte) * whole + block(bytes(rest)) + b"\3\0", zlib.crc32(bytes(rest), crc)


def zeros(name, real_size, **lies):
    packed, crc = _deflated_zeros(real_size)
    return Member(name.encode(), packed, real_size, crc, method=8)._replace(**lies)


def members(package):
    return [stored(name, data) for name, data in package.data().items()]


def zip_bytes(entries):
    """`zipfile` refuses to write most of what these tests need."""
    body, listing = bytearray(), bytearray()
    for each in entries:
        sizes = each.crc, len(each.packed), each.size, len(each.name)
        shared = struct.pack("<5H3I2H", 20, each.flags, each.method, 0, 33, *sizes, 0)
        listing += b"PK\1\2\x14\3" + shared + struct.pack("<3H2I", 0, 0, 0, each.mode << 16, len(body)) + each.name
        body += b"PK\3\4" + shared + each.name + each.packed
    end = struct.pack("<4H2IH", 0, 0, len(entries), len(entries), len(listing), len(body), 0)
    return bytes(body + listing + b"PK\5\6" + end)
