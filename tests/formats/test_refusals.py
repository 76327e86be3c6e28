"""A pack that cannot play right is refused with its cause; a broken optional part is a warning."""

import json
import os
import stat
import struct
import zipfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image, ImageChops
from support.packs import focus_program, load, make_pack, make_sheet, make_zip, minutes, pethatch_manifest

from pipipong.pet.formats.atlas.reader import read_config, read_pack
from pipipong.pet.model.findings import RefusedError, status_of


def refusal(path):
    with pytest.raises(RefusedError) as caught:
        load(path)
    error = next(finding for finding in caught.value.findings if finding.severity == "error")
    assert error.remedy
    return status_of(caught.value.findings), error.code, str(error)


@pytest.mark.parametrize("size", [(1000, 1000), (1536, 1664), (1536, 1800), (1537, 1872), (800, 416)])
def test_a_sheet_of_another_shape_is_not_sliced(tmp_path, size):
    status, code, text = refusal(make_pack(tmp_path, sheet=Image.new("RGBA", size, "red")))
    assert (status, code) == ("INCOMPATIBLE", "PPAS_E_GRID_MISMATCH")
    assert "{}×{}".format(*size) in text


def test_a_declared_grid_must_cover_the_sheet(tmp_path):
    _, code, text = refusal(make_pack(tmp_path, {"frame": {"width": 50, "height": 52, "columns": 8, "rows": 9}}))
    assert code == "PPAS_E_GRID_MISMATCH"
    assert "400×468, but the sheet is 384×468" in text


def test_drawings_on_another_grid_are_noticed_at_the_right_size(tmp_path):
    _, code, text = refusal(make_pack(tmp_path, sheet=make_sheet(9, 8, (64, 88)).resize((576, 702))))
    assert code == "PPAS_E_GRID_MISMATCH"
    assert "look like 9 columns by 8 rows" in text


def test_drawings_that_lie_across_the_lines_are_noticed(tmp_path):
    assert "across the lines" in refusal(make_pack(tmp_path, sheet=ImageChops.offset(make_sheet(), 24, 26)))[2]


def test_a_squashed_sheet_is_noticed_without_transparency_too(tmp_path):
    sheet = Image.alpha_composite(Image.new("RGBA", (384, 572), "white"), make_sheet(rows=11)).resize((384, 468))
    assert "8 columns by 11 rows" in refusal(make_pack(tmp_path, sheet=sheet))[2]


def test_drawings_that_fill_their_cells_are_not_a_wrong_grid(tmp_path):
    sheet = Image.new("RGBA", (384, 468))
    for row, count in enumerate([6, 8, 8, 4, 5, 8, 6, 6, 6]):
        sheet.paste((row * 20, 0, 0, 255), (0, row * 52, count * 48, row * 52 + 52))
    assert load(make_pack(tmp_path, sheet=sheet))[1] == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 5\n", "git lfs pull"),
        (b"\xff\xd8\xff\xe0" + bytes(40), "JPEG"),
        (b"\n<!DOCTYPE html><html>" + bytes(40), "web page"),
        (b'<?xml version="1.0"?><svg xmlns="x"></svg>', "SVG"),
        (b"", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + struct.pack(">II", 60000, 60000) + bytes(20), "60000×60000"),
    ],
)
def test_a_sheet_that_is_something_else(tmp_path, content, cause):
    (make_pack(tmp_path) / "spritesheet.png").write_bytes(content)
    _, _, text = refusal(tmp_path)
    assert text.startswith("spritesheet.png: ")
    assert cause in text


@pytest.mark.parametrize(
    "path", ["../outside.png", "/etc/sheet.png", "C:\\sheet.png", "a/../../b.png", "https://example.invalid/a.png"]
)
def test_paths_outside_the_pack(tmp_path, path):
    make_sheet().save(tmp_path / "outside.png")
    status, _, text = refusal(make_pack(tmp_path / "pack", {"spritesheetPath": path}))
    assert status == "BLOCKED_UNSAFE"
    assert path in text


@pytest.mark.posix
def test_a_link_may_not_leave_the_pack_but_the_pack_may_be_a_link(tmp_path):
    folder = make_pack(tmp_path / "pack")
    (tmp_path / "link").symlink_to(folder)
    assert load(tmp_path / "link")[1] == []
    (folder / "spritesheet.png").rename(tmp_path / "outside.png")
    (folder / "spritesheet.png").symlink_to(tmp_path / "outside.png")
    assert refusal(folder)[:2] == ("BLOCKED_UNSAFE", "PPAS_E_PATH_TRAVERSAL")


@pytest.mark.posix
def test_a_pipe_does_not_hang_the_reader(tmp_path):
    os.mkfifo(make_pack(tmp_path, {"spritesheetPath": "pipe"}) / "pipe")
    assert "Not a regular file" in refusal(tmp_path)[2]


def test_a_missing_sheet_names_what_is_there(tmp_path):
    _, code, text = refusal(make_pack(tmp_path, {"spritesheetPath": "cat.webp"}))
    assert code == "PPAS_E_ASSET_MISSING"
    assert "cat.webp" in text
    assert "spritesheet.png" in text


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b'{\n "id": "a",\n "name" "b"\n}', "line 3, column 9"),
        (b'{\r\n "id": "a",\r\n}', "Remove the comma"),
        (b'{\n // mine\n "id": "a"}', "Remove the comment"),
        ("{“id”: 1}".encode(), "straight double quotes"),
        ('{\n"id": "豆豆"}'.encode("gbk"), "Line 2 is not UTF-8"),
        (b"[]", "list"),
        (b" ", "empty"),
        (b"[" * 100_000, "nested too deeply"),
        (b" " * (2**20 + 1), "1 MiB"),
    ],
    ids=range(9),
)
def test_broken_json(tmp_path, content, expected):
    (make_pack(tmp_path) / "pet.json").write_bytes(content)
    _, _, text = refusal(tmp_path)
    assert text.startswith("pet.json: ")
    assert expected in text


def test_an_own_grid_needs_idle_and_frames_inside_it(tmp_path):
    grid, sheet = {"frame": {"width": 32, "height": 32}}, make_sheet(5, 3, (32, 32))
    assert refusal(make_pack(tmp_path, grid, sheet))[1] == "PPAS_E_MISSING_CORE_ACTION"
    _, _, text = refusal(make_pack(tmp_path, grid | {"states": {"idle": {"frames": [0, 15]}}}, sheet))
    assert text.startswith("pet.json#/states/idle/frames/1: 15 ")


def test_an_empty_sheet(tmp_path):
    assert refusal(make_pack(tmp_path, sheet=Image.new("RGBA", (384, 468))))[1] == "PPAS_E_MISSING_CORE_ACTION"


def link_entry():
    entry = zipfile.ZipInfo("link")
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return entry


@pytest.mark.parametrize("entry", ["../evil.txt", "/evil.txt", "PET.JSON", link_entry()], ids=str)
def test_unsafe_zips(tmp_path, entry):
    assert refusal(make_zip(tmp_path / "a.zip", make_pack(tmp_path / "p"), extra={entry: "x"}))[0] == "BLOCKED_UNSAFE"


def test_a_zip_bomb_is_refused_by_its_size(tmp_path):
    folder = make_pack(tmp_path / "p", {"spritesheetPath": "big.png"})
    assert (
        refusal(make_zip(tmp_path / "a.zip", folder, extra={"big.png": bytes(101 * 2**20)}))[1] == "PPAS_E_SIZE_LIMIT"
    )


def test_broken_and_ambiguous_zips(tmp_path):
    archive = make_zip(tmp_path / "a.zip", make_pack(tmp_path / "p"), "one/", {"two/pet.json": "{}"})
    assert "one/, two/" in refusal(archive)[2]
    archive.write_bytes(archive.read_bytes()[:-40])
    assert refusal(archive)[:2] == ("INCOMPATIBLE", "PPAS_E_ARCHIVE_INVALID")


@pytest.mark.parametrize(
    ("manifest", "runtime", "where"),
    [
        ({"events": []}, None, "pet.json#/events"),
        ({"events": {"quota.limit": {"tone": "loud"}}}, None, "pet.json#/events/quota.limit/tone"),
        ({"events": {"quota.limit": {"animation": "fly"}}}, None, "pet.json#/events/quota.limit/animation"),
        ({"behavior": 3}, None, "pet.json#/behavior"),
        (
            {"behavior": {"rules": [{"event": "x", "trigger": minutes(1, "~")}]}},
            None,
            "pet.json#/behavior/rules/0/trigger/operator",
        ),
        ({"animations": {"waving": {"frames": [99]}}}, None, "pet.json#/animations/waving/frames/0"),
        ({"animations": "none"}, None, "pet.json#/animations"),
        ({"gazeAnchor": {"x": "left"}}, None, "pet.json#/gazeAnchor/x"),
        ({}, {"idlePauseSeconds": -1}, "runtime.json#/idlePauseSeconds"),
        ({}, {"idlePauseSecond": 5}, "runtime.json#/idlePauseSecond"),
        ({}, {"nodes": [{"event": "sesion.rest_sugested", "default": True}]}, "runtime.json#/nodes/0/event"),
        ({}, {"nodes": [{"event": "mine", "default": True, "mesage": "x"}]}, "runtime.json#/nodes/0/mesage"),
        ({}, [], "runtime.json"),
    ],
)
def test_a_broken_optional_section_is_a_warning(tmp_path, manifest, runtime, where):
    pet, findings = load(make_pack(tmp_path, manifest, runtime=runtime))
    assert [(finding.severity, finding.path) for finding in findings] == [("warning", where)]
    assert [frame.picture for frame in pet.clips["waving"].frames] == [24, 25, 26, 27]


def test_one_bad_field_keeps_the_rest_of_the_program_but_fails_as_a_config(tmp_path):
    pack = read_pack(make_pack(tmp_path, runtime=focus_program(restBreakSeconds="ten", idlePauseSeconds=7)))
    program = pack.behavior.program
    assert (len(program.nodes), program.idle_pause_seconds, program.rest_break_seconds) == (2, 7, 600)
    with pytest.raises(RefusedError, match="restBreakSeconds"):
        read_config(tmp_path / "runtime.json", pack.animation_names)


WORDS = """frame frames animations animation states chains events behavior rules trigger row name fps loop fallback
durationsMs spritesheet atlas stages idle waving width height columns rows sequence version author displayScale"""
KEYS = st.sampled_from(WORDS.split())
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 80) | st.floats() | KEYS | st.text(st.characters(), max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=12,
)


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(base=st.sampled_from([{}, pethatch_manifest()]), changes=st.dictionaries(KEYS, VALUES, max_size=3))
def test_any_manifest_is_refused_or_stays_inside_its_sheet(tmp_path, base, changes):
    if not (tmp_path / "pet.json").exists():
        make_pack(tmp_path)
    (tmp_path / "pet.json").write_text(json.dumps(base | changes))
    try:
        pack = read_pack(tmp_path)
    except RefusedError as error:
        assert str(error)  # noqa: PT017 - either outcome is right
    else:
        frames = [frame for clip in pack.clips.values() for frame in clip.frames]
        assert all(0 <= frame.picture < pack.grid.cells and frame.duration_ms >= 16 for frame in frames)
