"""Makes packs whose every cell has its own colour, so that a test can tell which cell is showing."""

import json
import zipfile

from PIL import Image, ImageDraw

from pipipong.pet.formats.atlas.reader import read_pack
from pipipong.pet.renderer import pictures
from pipipong.pet.renderer.survey import survey

ROW_NAMES = ["idle", "running-right", "running-left", "waving", "jumping", "failed", "waiting", "running", "review"]
ROW_FRAMES = [6, 8, 8, 4, 5, 8, 6, 6, 6]


def cell_colour(row, column):
    return 40 + 16 * row, 90, 40 + 16 * column


def cell_of(colour):
    """(row, column), or None for a colour that no cell has."""
    red, green, blue = colour[:3]
    return (round((red - 40) / 16), round((blue - 40) / 16)) if abs(green - 90) <= 4 else None


def make_sheet(columns=8, rows=9, cell=(48, 52), frames=None, smooth=True):
    """A disc in each of the first `frames[row]` cells. Its corners are clear."""
    width, height = cell
    sheet = Image.new("RGBA", (columns * width, rows * height))
    pen = ImageDraw.Draw(sheet)
    for row in range(rows):
        for column in range(frames[row] if frames else columns):
            left, top = column * width, row * height
            box = left + width // 8, top + height // 8, left + width * 7 // 8, top + height * 7 // 8
            pen.ellipse(box, cell_colour(row, column))
    if smooth:
        # A few more levels of alpha than pixel art has.
        for step in range(5):
            sheet.putpixel((width // 2 + step - 2, height // 8 + 2), (*cell_colour(0, 0), 250 - step))
    return sheet


def make_pack(folder, manifest=None, sheet=None, sheet_name="spritesheet.png", manifest_name="pet.json", runtime=None):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / sheet_name).parent.mkdir(exist_ok=True)
    (sheet or make_sheet()).save(folder / sheet_name, lossless=True)
    (folder / manifest_name).write_text(json.dumps(manifest or {}, ensure_ascii=False), encoding="utf-8")
    if runtime is not None:
        (folder / "runtime.json").write_text(json.dumps(runtime, ensure_ascii=False), encoding="utf-8")
    return folder


def make_zip(path, folder, prefix="", extra=None):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in sorted(folder.iterdir()):
            archive.write(file, prefix + file.name)
        for name, data in (extra or {}).items():
            archive.writestr(name, data)
    return path


def load(path):
    """The pet and its warnings, decoded in this process: these sheets are our own."""
    pack = read_pack(path)
    return pack.finish(survey(pictures.decode(pack.sheet_bytes()), pack.grid))


def pethatch_manifest(**extra):
    return {
        "schemaVersion": "0.1.0",
        "id": "doudou",
        "displayName": "豆豆",
        "description": "A test pet.",
        "license": {"assets": "CC0-1.0"},
        "spritesheet": {"path": "spritesheet.png", "columns": 8, "rows": 9, "cellWidth": 48, "cellHeight": 52},
        "animations": [
            {"name": name, "row": row, "frames": frames}
            for row, (name, frames) in enumerate(zip(ROW_NAMES, ROW_FRAMES, strict=True))
        ],
        **extra,
    }


def minutes(value, operator=">="):
    return {"metric": "codingSessionMinutes", "operator": operator, "value": value}


def focus_program(rest_after=60, **fields):
    nodes = [
        {"id": "work", "event": "agent.running", "default": True, "message": "豆豆在陪你。"},
        {"id": "pause", "event": "session.rest_suggested", "trigger": minutes(rest_after), "message": "起来走一走吧。"},
    ]
    return {"activitySource": "keyboardMouse", "nodes": nodes, **fields}
