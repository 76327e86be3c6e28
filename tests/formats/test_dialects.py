"""Every shape of atlas pack gives the right cells on the right timing."""

import pytest
from support.packs import ROW_FRAMES, ROW_NAMES, load, make_pack, make_sheet, make_zip, pethatch_manifest

from pipipong.base.system import THIS_PLATFORM
from pipipong.pet.formats.atlas.reader import read_pack
from pipipong.pet.model.pet import Point


def cells(pet, name):
    return [frame.picture for frame in pet.clips[name].frames]


def timing(pet, name):
    return [frame.duration_ms for frame in pet.clips[name].frames]


def codes(findings):
    return [finding.code for finding in findings]


def test_minimal_codex_pack_has_the_real_rows_and_timings(tmp_path):
    folder = make_pack(tmp_path / "My Pet", sheet=make_sheet(cell=(192, 208)), sheet_name="spritesheet.webp")
    pet, findings = load(folder)
    assert findings == []
    assert (read_pack(folder).id, read_pack(folder).name) == ("my-pet", "My Pet")
    # Every cell is painted, and that must not change the counts.
    assert {name: cells(pet, name) for name in pet.clips} == {
        name: list(range(8 * row, 8 * row + ROW_FRAMES[row])) for row, name in enumerate(ROW_NAMES)
    }
    assert timing(pet, "idle") == [1680, 660, 660, 840, 840, 1920]
    assert [pet.clips[name].duration_ms for name in ROW_NAMES[1:]] == [1060, 1060, 700, 840, 1220, 1010, 820, 1030]
    assert pet.gaze is None


def test_core_actions_map_to_their_rows(tmp_path):
    pet, _ = load(make_pack(tmp_path))
    expected = {
        "idle": ["idle", "sleep"],
        "waving": ["wake", "clicked", "longPressed"],
        "running": ["thinking", "working"],
        "waiting": ["confused", "listening"],
        "review": ["success"],
        "failed": ["error"],
        "jumping": ["hover", "doubleClicked"],
        "running-right": ["dragging"],
    }
    for clip, actions in expected.items():
        assert [pet.actions[pet.resolve(f"core.{action}")].clip for action in actions] == [clip] * len(actions)
    assert pet.actions["core.sleep"].slowdown > 1
    assert pet.actions["core.dragging"].clip_facing_left == "running-left"


@pytest.mark.parametrize("cell", [(96, 104), (192, 208), (24, 26), (128, 139)])
@pytest.mark.parametrize("rows", [9, 11])
def test_scaled_sheets(tmp_path, cell, rows):
    pet, findings = load(make_pack(tmp_path, {"spriteVersionNumber": 1 if rows == 9 else 2}, make_sheet(8, rows, cell)))
    assert findings == []
    assert (pet.portrait.width, pet.portrait.height) == cell
    assert (pet.gaze is not None) == (rows == 11)


def test_eleven_rows_give_gaze_and_no_seventh_idle_frame(tmp_path):
    manifest = {"spriteVersionNumber": 2, "gazeAnchor": {"x": 0.4, "y": 0.3}, "animation": {"autoDetectFrames": True}}
    pet, _ = load(make_pack(tmp_path, manifest, make_sheet(rows=11)))
    assert cells(pet, pet.gaze.clip) == list(range(72, 88))
    assert pet.gaze.eyes == Point(0.4, 0.3)
    assert len(cells(pet, "idle")) == 6


@pytest.mark.parametrize(("manifest", "rows"), [({}, 11), ({"spriteVersionNumber": 2}, 9)])
def test_the_sheet_wins_over_a_wrong_version_marker(tmp_path, manifest, rows):
    pet, findings = load(make_pack(tmp_path, manifest, make_sheet(rows=rows)))
    assert pet.portrait.height == 52
    assert codes(findings) == ["PPAS_W_VERSION_MISMATCH"]


def test_avatar_json_is_read_but_pet_json_wins(tmp_path):
    make_pack(tmp_path, {"displayName": "Old"}, manifest_name="avatar.json")
    assert read_pack(tmp_path).name == "Old"
    make_pack(tmp_path, {"displayName": "New"})
    assert read_pack(tmp_path).name == "New"
    assert read_pack(tmp_path / "avatar.json").name == "Old"


def test_codex_cli_animations_replace_and_add(tmp_path):
    animations = {
        "blink": {"frames": [0, 1, 0], "fps": 4, "loop": False, "fallback": "waiting"},
        "idle": {"frames": [2, 3]},
        "wave": {"frames": [70], "fps": 2},
    }
    frame = {"width": 48, "height": 52, "columns": 8, "rows": 9}
    pet, findings = load(make_pack(tmp_path, {"frame": frame, "animations": animations}))
    assert findings == []
    assert (cells(pet, "blink"), timing(pet, "blink"), pet.clips["blink"].then) == ([0, 1, 0], [250] * 3, "waiting")
    assert (cells(pet, "idle"), timing(pet, "idle")) == ([2, 3], [125, 125])
    assert cells(pet, pet.actions["core.clicked"].clip) == [70]
    assert cells(pet, "review") == list(range(64, 70))


def test_codex_cli_may_cut_the_full_sheet_another_way(tmp_path):
    frame = {"width": 384, "height": 104, "columns": 4, "rows": 18}
    pet, _ = load(make_pack(tmp_path, {"frame": frame}, make_sheet(4, 18, (384, 104))))
    assert (pet.portrait.width, cells(pet, "review")) == (384, list(range(64, 70)))


def test_pethatch_counts_keep_the_rows_rhythm(tmp_path):
    manifest = pethatch_manifest(author={"name": "The tests"})
    manifest["animations"][3]["frames"] = 6
    pet, findings = load(make_pack(tmp_path, manifest))
    assert findings == []
    assert timing(pet, "waving") == [140] * 5 + [280]
    assert timing(pet, "idle")[0] == 1680
    pack = read_pack(tmp_path)
    assert (pack.id, pack.name, pack.license, pack.author) == ("doudou", "豆豆", "CC0-1.0", "The tests")


OWN_GRIDS = {
    "top-level grid": {
        "frameWidth": 32,
        "frameHeight": 32,
        "cols": 5,
        "rows": 3,
        "animations": {"idle": {"row": 0, "frames": 4, "fps": 5}, "work": {"row": 2, "frames": 3, "fps": 10}},
    },
    "list with a table of names": {
        "name": "Listy",
        "spritesheet": "spritesheet.png",
        "frameWidth": 32,
        "frameHeight": 32,
        "framesPerRow": 5,
        "animations": [
            {"name": "breathe", "row": 0, "frames": 4, "fps": 5, "loop": True},
            {"name": "hammer", "row": 2, "frames": 3, "fps": 10, "loop": True},
        ],
        "states": {"idle": "breathe", "working": "hammer"},
    },
    "states of cell numbers": {
        "frame": {"width": 32, "height": 32, "cols": 5},
        "states": {"idle": {"frames": [0, 1, 2, 3], "fps": 5}, "walking": {"frames": [10, 11, 12], "fps": 10}},
    },
    "Petdex 3": {
        "schemaVersion": 3,
        "slug": "three",
        "atlas": {
            "width": 160,
            "height": 96,
            "frameWidth": 32,
            "frameHeight": 32,
            "states": {
                "idle": {"row": 0, "frames": 4, "frameDurationMs": 200},
                "running": {"row": 2, "frames": 3, "frameDurationMs": 100},
            },
        },
    },
}


@pytest.mark.parametrize("manifest", OWN_GRIDS.values(), ids=OWN_GRIDS)
def test_declared_grids_with_their_own_names(tmp_path, manifest):
    pet, findings = load(make_pack(tmp_path, manifest, make_sheet(5, 3, (32, 32), smooth=False)))
    idle, working = pet.actions["core.idle"].clip, pet.actions["core.working"].clip
    assert (cells(pet, idle), timing(pet, idle)) == ([0, 1, 2, 3], [200] * 4)
    assert (cells(pet, working), timing(pet, working)) == ([10, 11, 12], [100] * 3)
    assert len(pet.clips) == 2
    assert pet.pixel_art
    assert codes(findings) == ["PPAS_W_ACTION_FALLBACK"]


def test_rows_in_another_order_do_not_get_codex_rows_as_well(tmp_path):
    rows = {name: {"row": row, "frames": 6} for row, name in enumerate(["idle", "wave", "run", "failed"])}
    pet, _ = load(make_pack(tmp_path, {"animations": rows}))
    assert list(pet.clips) == ["idle", "wave", "run", "failed"]
    assert cells(pet, pet.actions["core.error"].clip)[0] == 24


def test_animations_given_by_row_add_to_the_codex_rows(tmp_path):
    rows = {"dance": {"row": 4, "frames": 3}, "idle": {"row": 0, "frames": 2}, "run": {"row": 7, "frames": 6}}
    pet, findings = load(make_pack(tmp_path, {"animations": rows}))
    assert (findings, list(pet.clips), cells(pet, "dance")) == ([], [*ROW_NAMES, "dance", "run"], [32, 33, 34])


def test_the_animation_table_tunes_rows_chains_them_and_detects_frames(tmp_path):
    tuning = {
        "autoDetectFrames": True,
        "idleSlowdown": 2,
        "states": {"idle": {"row": 8, "durationMs": 100, "lastFrameDurationMs": 300}},
        "chains": {"failed": {"mode": "once", "sequence": ["failed", "waving"]}},
        "events": {"hover": "waving"},
    }
    pet, findings = load(make_pack(tmp_path, {"animation": tuning}, make_sheet(frames=[6, 8, 8, 2, 7, 3, 6, 6, 3])))
    assert findings == []
    assert (cells(pet, "idle"), timing(pet, "idle")) == ([64, 65, 66], [200, 200, 600])
    assert len(cells(pet, "jumping")) == 7
    assert (cells(pet, "failed"), pet.clips["failed"].then) == ([40, 41, 42, 24, 25], "idle")
    assert pet.actions["core.hover"].clip == "waving"


def test_stages_play_their_first_sheet(tmp_path):
    stages = [{"minLevel": 1, "name": "egg", "spritesheetPath": "stages/egg.png"}]
    make_pack(tmp_path, {"stages": stages}, sheet_name="stages/egg.png")
    assert read_pack(tmp_path).sheet_name == "stages/egg.png"
    assert codes(load(tmp_path)[1]) == ["PPAS_W_SECTION_IGNORED"]


def test_a_behavior_that_is_not_pethatchs_is_no_fault(tmp_path):
    pet, findings = load(make_pack(tmp_path, {"behavior": {"clickState": "review", "wanderDirections": [-1, 1]}}))
    assert findings == []
    assert pet.actions["core.clicked"].clip == "review"


def test_empty_cells_are_skipped_with_a_warning(tmp_path):
    pet, findings = load(make_pack(tmp_path, sheet=make_sheet(frames=[4, 8, 8, 4, 0, 8, 6, 6, 6])))
    assert (cells(pet, "idle"), timing(pet, "idle")[-1]) == ([0, 1, 2, 3], 1920)
    assert "jumping" not in pet.clips
    assert codes(findings) == ["PPAS_W_BLANK_FRAMES"] * 2


@pytest.mark.parametrize("prefix", ["", "doudou/", "repo-main/pets/豆豆/", "doudou\\"])
def test_zips(tmp_path, prefix):
    folder = make_pack(tmp_path / "source", pethatch_manifest())
    junk = {"__MACOSX/doudou/._pet.json": "x", "__MACOSX/pet.json": "x", ".DS_Store": "x"}
    assert load(make_zip(tmp_path / "pet.zip", folder, prefix, junk)) == load(folder)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_manifests_as_editors_save_them(tmp_path, encoding):
    folder = make_pack(tmp_path / "我的 宠物", sheet_name="Sheet.PNG")
    text = '{\r\n "displayName": "豆豆",\r\n "spritesheetPath": ".\\\\sheet.png"\r\n}\r\n'
    (folder / "pet.json").write_bytes(text.encode(encoding))
    pack = read_pack(folder)
    assert (pack.id, pack.name) == ("我的-宠物", "豆豆")
    # Where the system ignores letter case, the manifest's own spelling finds the file.
    assert pack.sheet_name == ("Sheet.PNG" if THIS_PLATFORM == "linux" else "sheet.png")


@pytest.mark.parametrize(
    ("name", "mode", "options"),
    [
        ("a.webp", "RGBA", {"lossless": True}),
        ("a.webp", "RGBA", {}),
        ("a.webp", "RGB", {}),
        ("a.png", "P", {}),
        ("a.png", "LA", {}),
    ],
)
def test_picture_encodings(tmp_path, name, mode, options):
    make_pack(tmp_path, {"spritesheetPath": name})
    make_sheet().convert(mode).save(tmp_path / name, **options)
    pet, findings = load(tmp_path)
    assert (pet.portrait.width, pet.portrait.height) == (48, 52)
    assert codes(findings) == (["PPAS_W_OPAQUE_SHEET"] if mode == "RGB" else [])
