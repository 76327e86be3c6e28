"""PPAS §4.4, at each limit and just over it. The limits of graphs are in test_graph_rules.py."""

import io
import os
import struct

import pytest
from PIL import Image
from ppas.samples import MIB, SOUND, full, members, stored, trigger, zeros, zip_bytes
from ppas.verdicts import VALID, blocked, incompatible, save, verdict, whole_verdict
from support.packages import ANIMATIONS, CUSTOM_ACTIONS, MANIFEST, TRIGGERS, tone


def plus(folder, *extra):
    return save(folder, [*members(full()), *extra])


def filling(total):
    """Files that bring the unpacked package to this size."""
    left = total - sum(map(len, full().data().values()))
    return [*(zeros(f"{index}.bin", 100 * MIB) for index in range(4)), zeros("rest.bin", left - 400 * MIB)]


@pytest.mark.parametrize(("over", "expected"), [(0, VALID), (1, blocked("SIZE_LIMIT", "pet.pppet"))])
def test_size_of_the_zip(tmp_path, over, expected):
    data = zip_bytes(members(full()))
    with (path := tmp_path / "pet.pppet").open("wb") as stream:
        # A zip is read from its end, so a hole in front of it makes it large at no cost.
        stream.seek(200 * MIB + over - len(data))
        stream.write(data)
    assert verdict(path) == expected


@pytest.mark.parametrize(
    ("real", "claimed", "expected"),
    [
        (100 * MIB, 100 * MIB, VALID),
        (100 * MIB + 1, 100 * MIB + 1, blocked("SIZE_LIMIT", "big.bin")),
        (100 * MIB + 1, 10, blocked("SIZE_LIMIT", "big.bin")),
        (100 * MIB + 1, 2**32 - 2, blocked("SIZE_LIMIT", "big.bin")),
        (100 * MIB, 10, incompatible("ARCHIVE_INVALID", "big.bin")),
        (100 * MIB, 100 * MIB + 1, incompatible("ARCHIVE_INVALID", "big.bin")),
        (10, 2**31, incompatible("ARCHIVE_INVALID", "big.bin")),
    ],
)
def test_size_of_one_file_is_judged_on_real_bytes(tmp_path, real, claimed, expected):
    assert verdict(plus(tmp_path, zeros("big.bin", real, size=claimed)), costly=True) == expected


@pytest.mark.parametrize(
    ("over", "lie", "expected"),
    [
        (0, 0, VALID),
        (1, 0, blocked("SIZE_LIMIT", ".")),
        (1, -99 * MIB, blocked("SIZE_LIMIT", ".")),
        (0, 1, incompatible("ARCHIVE_INVALID", "rest.bin")),
    ],
)
def test_unpacked_size_is_judged_on_real_bytes(tmp_path, over, lie, expected):
    *others, rest = filling(500 * MIB + over)
    assert verdict(plus(tmp_path, *others, rest._replace(size=rest.size + lie)), costly=True) == expected


def test_entries_that_share_their_data_count_each_time(tmp_path):
    data = bytearray(zip_bytes([*(stored(f"{index:03}", b"") for index in range(201)), stored("pad", bytes(MIB))]))
    at = 0
    while (at := data.find(b"PK\1\2", at + 1)) > 0:
        struct.pack_into("<I", data, at + 20, MIB)
    assert verdict(save(tmp_path, bytes(data))) == blocked("SIZE_LIMIT", "pet.pppet")


def test_a_large_file_in_a_folder(tmp_path):
    (big := (folder := full().folder(tmp_path / "pet")) / "big.bin").touch()
    os.truncate(big, 100 * MIB + 1)
    assert verdict(folder) == blocked("SIZE_LIMIT", "big.bin")


@pytest.mark.parametrize(("count", "expected"), [(5000, VALID), (5001, blocked("SIZE_LIMIT", "pet.pppet"))])
@pytest.mark.parametrize("zipped", [True, False])
def test_number_of_files_leaves_out_junk_and_folders(tmp_path, zipped, count, expected):
    package = full()
    package.files |= {f"x/{index}": b"" for index in range(count - len(package.files))} | {"x/.DS_Store": b""}
    path = save(tmp_path, [*members(package), stored("x/", b"")]) if zipped else package.folder(tmp_path / "pet.pppet")
    assert verdict(path, costly=count == 5000) == expected


@pytest.mark.parametrize("options", [{"format": "png"}, {"format": "webp"}, {"format": "webp", "lossless": True}])
@pytest.mark.parametrize("size", [(4096, 2), (2, 4096), (4097, 2), (2, 4097)])
def test_pixels_of_a_picture_even_if_unused(tmp_path, size, options):
    Image.new("RGB", size).save(output := io.BytesIO(), **options)
    expected = VALID if max(size) == 4096 else blocked("SIZE_LIMIT", "spare.dat")
    assert verdict(plus(tmp_path, stored("spare.dat", output.getvalue()))) == expected


def test_pixels_of_a_canvas(tmp_path):
    place = f"{ANIMATIONS}#/clips/0/canvas"
    assert verdict(save(tmp_path, full({f"{place}/width": 4096})))[0] == "VALID_WITH_WARNINGS"
    status, found = verdict(save(tmp_path, full({f"{place}/width": 4097})))
    assert (status, found) == blocked("SIZE_LIMIT", place)


@pytest.mark.parametrize(
    ("name", "seconds", "expected"),
    [
        (SOUND, 30, VALID),
        (SOUND, 30.01, blocked("SIZE_LIMIT", SOUND)),
        (SOUND, 31, blocked("SIZE_LIMIT", SOUND)),
        ("audio/spare.wav", 31, blocked("SIZE_LIMIT", "audio/spare.wav")),
    ],
)
def test_length_of_a_sound(tmp_path, name, seconds, expected):
    package = full({name: tone(seconds, rate=2000)})
    assert whole_verdict(save(tmp_path, package)) == expected


@pytest.mark.parametrize(
    ("seconds", "bytes_per_second", "expected"), [(31, 10**8, blocked("SIZE_LIMIT", SOUND)), (1, 1, VALID)]
)
def test_length_of_a_sound_is_judged_by_decoding(tmp_path, seconds, bytes_per_second, expected):
    struct.pack_into("<I", sound := bytearray(tone(seconds, rate=2000)), 28, bytes_per_second)
    assert whole_verdict(save(tmp_path, full({SOUND: bytes(sound)}))) == expected


@pytest.mark.parametrize(("over", "expected"), [(0, VALID), (1, blocked("SIZE_LIMIT", "audio"))])
def test_size_of_all_sounds(tmp_path, over, expected):
    rest = 25 * MIB - len(full().files[SOUND]) + over
    assert verdict(plus(tmp_path, zeros("audio/a.ogg", 25 * MIB), zeros("b.WAV", rest))) == expected


@pytest.mark.parametrize(("count", "expected"), [(256, VALID), (257, blocked("SIZE_LIMIT", CUSTOM_ACTIONS))])
def test_number_of_custom_actions(tmp_path, count, expected):
    actions = (package := full()).files[CUSTOM_ACTIONS]["actions"]
    actions += [{"id": f"custom.n{index}", "type": "clip", "ref": "clip.hop"} for index in range(count - len(actions))]
    assert verdict(save(tmp_path, package)) == expected


@pytest.mark.parametrize(("count", "expected"), [(128, VALID), (129, blocked("SIZE_LIMIT", TRIGGERS))])
def test_number_of_triggers(tmp_path, count, expected):
    triggers = [trigger(index, "pet.interaction", "clicked") for index in range(count)]
    assert verdict(save(tmp_path, full({TRIGGERS: triggers}))) == expected


@pytest.mark.parametrize(("over", "expected"), [(0, VALID), (1, blocked("SIZE_LIMIT", TRIGGERS))])
def test_size_of_a_document(tmp_path, over, expected):
    assert verdict(save(tmp_path, full({TRIGGERS: b"[]".ljust(4 * MIB + over)}))) == expected


@pytest.mark.parametrize("depth", [100, 101, 100_000])
def test_depth_of_a_document(tmp_path, depth):
    text = full().data()[MANIFEST][:-1] + b', "notes": ' + b"[" * (depth - 1) + b"]" * (depth - 1) + b"}"
    shallow = ("VALID_WITH_WARNINGS", [("PPAS_W_UNKNOWN_FIELD", f"{MANIFEST}#/notes")])
    expected = shallow if depth == 100 else incompatible("SCHEMA_INVALID", MANIFEST)
    assert verdict(save(tmp_path, full({MANIFEST: text}))) == expected
