"""Makes `.pppet` packages. Each clip is a row of `support.packs` colours, and each frame a column."""

import io
import json
import math
import struct
import wave
import zipfile

from PIL import Image, ImageDraw

from support.packs import cell_colour

CORE = ("idle", "listening", "thinking", "working", "success", "error", "clicked", "dragging")
ONE_SHOTS = ("success", "error", "clicked")
MANIFEST, ANIMATIONS, CORE_ACTIONS = "manifest.json", "animations/index.json", "actions/core.json"
CUSTOM_ACTIONS, TRIGGERS = "actions/custom.json", "triggers/triggers.json"
CAPABILITIES, TEXTS = "capabilities/capabilities.json", "i18n/en-US.json"


def picture(row=0, column=0, size=(96, 96), kind="png"):
    """A disc with a white mark on its left, so that a turn or a flip can be seen."""
    image = Image.new("RGBA", size)
    pen, (width, height) = ImageDraw.Draw(image), size
    pen.ellipse((width // 8, height // 8, width * 7 // 8, height * 7 // 8), cell_colour(row, column))
    pen.rectangle((width * 3 // 16, height * 7 // 16, width * 5 // 16, height * 9 // 16), "white")
    output = io.BytesIO()
    image.save(output, kind, lossless=True)
    return output.getvalue()


def tone(seconds=0.3, rate=8000):
    output = io.BytesIO()
    with wave.open(output, "wb") as sound:
        sound.setparams((1, 2, rate, 0, "NONE", ""))
        levels = (int(20000 * math.sin(math.tau * 440 * step / rate)) for step in range(round(seconds * rate)))
        sound.writeframes(b"".join(struct.pack("<h", level) for level in levels))
    return output.getvalue()


class Builder:
    """A valid Minimum package. `files` maps each name to bytes, or to a JSON value that a test may change."""

    def __init__(self, version="1.0.0"):
        self.rows = {}
        self.files = {
            MANIFEST: {
                "ppasVersion": "0.9.5",
                "packageId": "creator.tests.dot",
                "packageVersion": version,
                "defaultLocale": "en-US",
                "nameKey": "package.name",
                "descriptionKey": "package.description",
                "author": {"name": "The tests"},
                "license": "CC0-1.0",
                "compatibility": {
                    "minAppVersion": "0.9.5",
                    "platforms": ["linux", "macos", "windows"],
                    "requiredRendererProfiles": ["sprite-sequence-v1"],
                },
                "coreProfile": "PPAS-Core-Minimum-0.9.5",
                "entryPoints": {
                    "animations": ANIMATIONS,
                    "coreActions": CORE_ACTIONS,
                    "customActions": CUSTOM_ACTIONS,
                    "triggers": TRIGGERS,
                    "capabilities": CAPABILITIES,
                },
                "previews": {"thumbnail": "previews/thumbnail.webp"},
                "extensionsUsed": [],
                "extensionsRequired": [],
                "dataPractices": {
                    "localProcessingOnly": True,
                    "networkTransmission": "none",
                    "rawEventStorage": "none",
                },
            },
            ANIMATIONS: {"rendererProfile": "sprite-sequence-v1", "clips": []},
            CORE_ACTIONS: {"bindings": {f"core.{name}": f"clip.{name}" for name in CORE}},
            CUSTOM_ACTIONS: {"actions": []},
            TRIGGERS: {"triggers": []},
            CAPABILITIES: [],
            TEXTS: {"package": {"name": "Dot", "description": "A dot."}},
            "previews/thumbnail.webp": picture(kind="webp"),
        }
        for name in CORE:
            self.clip(name, mode="none" if name in ONE_SHOTS else "infinite")

    def clip(self, name, frames=2, ms=100, mode="none", markers=None, size=(96, 96), **fields):
        row = self.rows[name] = len(self.rows)
        sources = [f"animations/{name}/{column}.png" for column in range(frames)]
        self.files |= {source: picture(row, column, size) for column, source in enumerate(sources)}
        declared = {
            "id": f"clip.{name}",
            "canvas": {"width": size[0], "height": size[1]},
            "loop": mode if isinstance(mode, dict) else {"mode": mode},
            "frames": [{"src": source, "durationMs": ms} for source in sources],
            "markers": [{"id": marker, "frame": frame} for marker, frame in (markers or {}).items()],
            **fields,
        }
        self.files[ANIMATIONS]["clips"].append(declared)
        return declared

    def action(self, name, root=None, **fields):
        """`custom.<name>`: the graph, or without one, `clip.<name>`."""
        ref = f"actions/graphs/{name}.json" if root else f"clip.{name}"
        if root:
            self.files[ref] = {"root": root}
        declared = {"id": f"custom.{name}", "type": "graph" if root else "clip", "ref": ref, **fields}
        self.files[CUSTOM_ACTIONS]["actions"].append(declared)
        return declared

    def capability(self, name, provider, group="optional", purpose="The dot jumps when this happens.", **fields):
        """`cap.<name>`."""
        kind = "filesystem.directoryChanges" if provider == "filesystem.watch" else provider
        self.files[TEXTS][f"purpose.{name}"] = purpose
        on_denied = {"required": "disablePackage", "optional": "disableDependentTriggers"}.get(group)
        declared = {
            "id": f"cap.{name}",
            "capability": f"{kind}.observe",
            "purposeKey": f"purpose.{name}",
            "dataLevel": "statusOnly",
            "retention": "none",
            "networkTransmission": "none",
            **({"onDenied": on_denied} if on_denied else {}),
            **fields,
        }
        return self._declare(group, declared)

    def directory(self, name):
        return self._declare("resources", {"id": f"dir.{name}", "type": "userSelectedDirectory"})

    def application(self, name, **matchers):
        return self._declare(
            "resources", {"id": f"app.{name}", "type": "application", "displayName": name, "matchers": matchers}
        )

    def trigger(self, name, provider, event, then=None, when=None, **fields):
        """`trigger.<name>`. It plays `custom.<name>`, which is 200 ms long unless it exists already."""
        if all(action["id"] != f"custom.{name}" for action in self.files[CUSTOM_ACTIONS]["actions"]):
            self.clip(name)
            self.action(name)
        declared = {
            "id": f"trigger.{name}",
            "when": {"provider": provider, "event": event, **(when or {})},
            "then": {"action": f"custom.{name}", **(then or {})},
            **fields,
        }
        self.files[TRIGGERS]["triggers"].append(declared)
        return declared

    def _declare(self, group, declared):
        self.files[CAPABILITIES] = self.files[CAPABILITIES] or {}
        self.files[CAPABILITIES].setdefault(group, []).append(declared)
        return declared

    def data(self):
        return {
            name: value if isinstance(value, bytes) else json.dumps(value, ensure_ascii=False).encode()
            for name, value in self.files.items()
        }

    def folder(self, path):
        for name, data in self.data().items():
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            (path / name).write_bytes(data)
        return path

    def zip(self, path):
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in self.data().items():
                archive.writestr(name, data)
        return path


def node(kind, **fields):
    return {"type": kind, **fields}


def sequence(*children):
    return node("sequence", children=list(children))


def parallel(*children, completion="all"):
    return node("parallel", children=list(children), completion=completion)


def play(name, **fields):
    return node("playClip", clip=f"clip.{name}", **fields)


def wait(ms, **fields):
    return node("wait", durationMs=ms, **fields)
