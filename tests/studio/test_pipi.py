"""The shipped Pipi pack is what the code draws, and keeps the promises the app relies on."""

import json
import subprocess
import sys
from itertools import combinations
from pathlib import Path

import pytest
from PIL import Image, ImageChops

ROOT = Path(__file__).parents[2]
SHIPPED = ROOT / "src/pipipong/pet/builtin"
MANIFEST = json.loads((SHIPPED / "pet.json").read_text(encoding="utf-8"))
ANIMATIONS = MANIFEST["animations"]
WIDTH, HEIGHT = MANIFEST["frame"]["width"], MANIFEST["frame"]["height"]
CELL_COUNT = 1 + max(index for animation in ANIMATIONS.values() for index in animation["frames"])
# Another rasteriser may shade an edge differently; a moved or missing stroke changes more than this.
TOLERATED_SHARE = 0.0005


def generate(*arguments):
    command = [sys.executable, "-m", "pipipong.pet.studio.pipi", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def load(file):
    with Image.open(file) as image:
        return image.convert("RGBA")


def cut_cells(folder):
    sheet = load(folder / MANIFEST["spritesheetPath"])
    places = (divmod(index, MANIFEST["frame"]["columns"]) for index in range(CELL_COUNT))
    return [sheet.crop((x * WIDTH, y * HEIGHT, (x + 1) * WIDTH, (y + 1) * HEIGHT)) for y, x in places]


def changed_share(first, second):
    """The share of pixels that differ visibly in colour or opacity."""
    red, green, blue, alpha = ImageChops.difference(first.convert("RGBa"), second.convert("RGBa")).split()
    largest = ImageChops.lighter(ImageChops.lighter(red, green), ImageChops.lighter(blue, alpha))
    return sum(largest.histogram()[32:]) / (first.width * first.height)


def changes_per_second(name):
    durations = ANIMATIONS[name]["durationsMs"]
    return 1000 * len(durations) / sum(durations)


@pytest.fixture(scope="module")
def cells():
    return cut_cells(SHIPPED)


def test_shipped_files_are_what_the_code_draws(cells, tmp_path):
    result = generate("--pack", tmp_path)
    assert result.returncode == 0, result.stderr
    assert json.loads((tmp_path / "pet.json").read_text(encoding="utf-8")) == MANIFEST
    pairs = enumerate(zip(cells, cut_cells(tmp_path), strict=True))
    assert [index for index, pair in pairs if changed_share(*pair) > TOLERATED_SHARE] == []
    for name in ("fallback.png", "icon.png"):
        assert changed_share(load(SHIPPED / name), load(tmp_path / name)) <= TOLERATED_SHARE


def test_fallback_is_the_first_idle_frame(cells):
    assert changed_share(load(SHIPPED / "fallback.png"), cells[ANIMATIONS["idle"]["frames"][0]]) == 0


def test_no_frame_comes_within_two_pixels_of_a_cell_edge(cells):
    for index, cell in enumerate(cells):
        left, top, right, bottom = cell.getbbox()
        assert min(left, top, WIDTH - right, HEIGHT - bottom) >= 2, f"cell {index}"


def test_the_portrait_stands_on_the_ground_line(cells):
    assert cells[ANIMATIONS["idle"]["frames"][0]].getbbox()[3] == pytest.approx(0.95 * HEIGHT, abs=1)


def test_key_frames_differ_clearly_at_desktop_size(cells):
    keys = {
        name: cells[animation["frames"][0 if name == "idle" else len(animation["frames"]) // 2]].resize((112, 121))
        for name, animation in ANIMATIONS.items()
        if name != "look"
    }
    assert [pair for pair in combinations(keys, 2) if changed_share(keys[pair[0]], keys[pair[1]]) < 0.2] == []


def test_look_has_sixteen_different_directions(cells):
    assert len({cells[index].tobytes() for index in ANIMATIONS["look"]["frames"]}) == 16


@pytest.mark.parametrize(
    ("name", "limit"),
    [("idle", 1.3), ("sleeping", 1), ("thinking", 7), ("running", 7), ("waiting", 7), ("listening", 7), ("resting", 7)],
)
def test_lasting_states_keep_to_their_frame_rate(name, limit):
    assert changes_per_second(name) <= limit


def test_the_sheet_is_cheap_to_load():
    assert CELL_COUNT <= 144
    assert (SHIPPED / MANIFEST["spritesheetPath"]).stat().st_size < 1_200_000


def test_a_folder_that_cannot_be_made_is_reported_plainly(tmp_path):
    (tmp_path / "file").touch()
    result = generate("--pack", tmp_path / "file" / "pack")
    assert result.returncode == 1
    assert str(tmp_path / "file") in result.stderr
    assert "Traceback" not in result.stderr
