import json
import os
import zipfile

import pytest
from ppas.samples import FRAME, GONE, GRAPH, INTEGRITY, SOUND, full, integrity_of, members, stored, zeros, zip_bytes
from ppas.verdicts import VALID, blocked, incompatible, save, verdict, warned, words
from support.packages import ANIMATIONS, CUSTOM_ACTIONS, MANIFEST, TRIGGERS, picture

UNSAFE_PATHS = [
    *("../up.png", "a/../../up.png", "/root.png", "C:/drive.png", "c:drive.png", "a\\b.png", "nul\0.png"),
    *("a.png:stream", "CON", "a/nul.png", "a/Com1.txt", "LPT9", "aux.tar.gz", "dot.png.", "space.png "),
]
FORBIDDEN_ENDINGS = [
    *("exe", "dll", "dylib", "so", "node", "app", "bat", "cmd", "ps1", "sh"),
    *("js", "mjs", "cjs", "ts", "py", "lua", "wasm", "svg"),
]
PATH_FIELDS = [
    f"{MANIFEST}#/entryPoints/triggers",
    f"{MANIFEST}#/previews/cover",
    f"{ANIMATIONS}#/clips/0/frames/1/src",
    f"{CUSTOM_ACTIONS}#/actions/1/ref",
    f"{GRAPH}#/root/children/4/asset",
]


def plus(folder, *extra):
    return save(folder, [*members(full()), *extra])


def test_a_zip_and_a_folder_are_valid(tmp_path):
    assert verdict(full().zip(tmp_path / "deflated.pppet")) == VALID
    assert verdict(save(tmp_path, full())) == VALID
    assert verdict(full().folder(tmp_path / "unpacked")) == VALID


@pytest.mark.parametrize(
    "spoil",
    [lambda data: b"", lambda data: picture(), lambda data: data[:4], lambda data: data[:9000], lambda data: data[:-5]],
    ids=["empty", "a picture", "only the signature", "half", "all but the end"],
)
def test_not_a_whole_zip(tmp_path, spoil):
    path = save(tmp_path, spoil(zip_bytes(members(full()))))
    assert verdict(path) == incompatible("ARCHIVE_INVALID", "pet.pppet")


@pytest.mark.parametrize("name", [MANIFEST, FRAME, SOUND, TRIGGERS])
@pytest.mark.parametrize("lie", [{"crc": 1}, {"size": 3}, {"method": 8}, {"method": 99}], ids=str)
def test_a_damaged_entry_is_not_also_called_missing(tmp_path, name, lie):
    entries = [each._replace(**lie) if each.name == name.encode() else each for each in members(full())]
    assert verdict(save(tmp_path, entries)) == incompatible("ARCHIVE_INVALID", name)


@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_another_method_is_one_finding(tmp_path, method):
    with zipfile.ZipFile(path := tmp_path / "pet.pppet", "w", method) as archive:
        for name, data in full().data().items():
            archive.writestr(name, data)
    assert verdict(path) == incompatible("ARCHIVE_INVALID", MANIFEST)


def test_a_password_is_one_finding(tmp_path):
    path = save(tmp_path, [each._replace(flags=1) for each in members(full())])
    assert verdict(path) == blocked("ARCHIVE_INVALID", MANIFEST)
    assert "encrypted" in words(path)


@pytest.mark.parametrize("mode", [0o120777, 0o020644, 0o060644, 0o010644], ids=["link", "character", "block", "pipe"])
def test_links_and_devices(tmp_path, mode):
    assert verdict(plus(tmp_path, stored("odd", mode=mode))) == blocked("ARCHIVE_INVALID", "odd")


@pytest.mark.parametrize(
    ("first", "second", "place"),
    [
        ("a.txt", "a.txt", "a.txt"),
        ("a.txt", "A.TXT", "A.TXT"),
        ("straße", "STRASSE", "STRASSE"),
        ("caf\u00e9", "cafe\u0301", "caf\u00e9"),
        ("x/a.txt", "X/a.txt", "X/a.txt"),
        ("a", "a/b", "a/b"),
    ],
)
def test_two_entries_with_one_name(tmp_path, first, second, place):
    assert verdict(plus(tmp_path, stored(first), stored(second))) == blocked("ARCHIVE_INVALID", place)


@pytest.mark.parametrize("name", [*UNSAFE_PATHS, "data:x", "../.DS_Store", "/Thumbs.db", "..\\x/desktop.ini"])
def test_unsafe_entry_names(tmp_path, name):
    assert verdict(plus(tmp_path, stored(name))) == blocked("PATH_TRAVERSAL", name.replace("\0", "").strip())


@pytest.mark.parametrize("written", UNSAFE_PATHS)
@pytest.mark.parametrize("place", PATH_FIELDS)
def test_unsafe_paths_inside_json(tmp_path, place, written):
    assert verdict(save(tmp_path, full({place: written}))) == blocked("PATH_TRAVERSAL", place)


@pytest.mark.parametrize("url", ["https://example.invalid/a.png", "FILE:///a.png", "data:image/png;base64,AA"])
@pytest.mark.parametrize("place", PATH_FIELDS)
def test_a_url_for_an_asset(tmp_path, place, url):
    assert verdict(save(tmp_path, full({place: url}))) == blocked("FORBIDDEN_FILE", place)


@pytest.mark.parametrize("ending", FORBIDDEN_ENDINGS)
def test_forbidden_endings_on_files_and_folders(tmp_path, ending):
    lower, upper, empty, filled = f"a.{ending}", f"x/b.{ending.upper()}", f"c.{ending}", f"d.{ending.title()}"
    extra = [stored(lower), stored(upper), stored(f"{empty}/", b""), stored(f"{filled}/1"), stored(f"{filled}/2")]
    assert verdict(plus(tmp_path, *extra)) == blocked("FORBIDDEN_FILE", lower, upper, empty, filled)


@pytest.mark.parametrize(
    "data",
    [
        *(b"#!/bin/sh\n", b"\x7fELF\2\1", b"MZ\x90\0\3", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"\0asm\1"),
        *(b"<svg/>", b'\xef\xbb\xbf<?xml version="1.0"?>\n<SVG/>', b"<!-- a > b -->\n<svg/>"),
        b'<?xml version="1.0"?><!DOCTYPE svg [<!ENTITY a "b">]><svg/>',
    ],
)
@pytest.mark.parametrize("name", ["licenses/NOTICE.txt", FRAME])
def test_programs_and_svg_under_another_name(tmp_path, name, data):
    assert verdict(save(tmp_path, full({name: data}))) == blocked("FORBIDDEN_FILE", name)


@pytest.mark.parametrize(
    "extra",
    [
        [stored("animations/", b"", mode=0o040755), stored("effects/", b"", mode=0)],
        [stored("__MACOSX/._a.sh"), stored("__MACOSX/x/._b", b"\x7fELF"), stored("__MACOSX/", b"")],
        [stored(folder + name) for name in (".DS_Store", "Thumbs.db", "desktop.ini") for folder in ("", "i18n/")],
        [stored("console.txt"), stored("a..b.txt"), stored("a.json.txt"), stored("x.shape"), stored("com10")],
        [stored("NOTICE", b"MZ drew this, from an <svg> sketch.")],
        [zeros("empty.txt", 0)],
    ],
    ids=["folder entries", "macOS forks", "junk", "innocent names", "innocent text", "an empty file"],
)
def test_harmless_extras(tmp_path, extra):
    assert verdict(plus(tmp_path, *extra)) == VALID


def test_byte_order_marks_and_crlf(tmp_path):
    package = full()
    for name, value in package.files.items():
        if name.endswith(".json"):
            package.files[name] = json.dumps(value, indent=2).replace("\n", "\r\n").encode("utf-8-sig")
    assert verdict(save(tmp_path, package)) == VALID


@pytest.mark.parametrize("flags", [0, 0x800])
@pytest.mark.parametrize("name", ["帧/caf\u00e9.png", "帧/cafe\u0301.png"])
def test_utf8_names_with_and_without_the_flag(tmp_path, name, flags):
    package = full({f"{ANIMATIONS}#/clips/0/frames/0/src": "帧/caf\u00e9.png"})
    assert verdict(save(tmp_path, [*members(package), stored(name, picture(), flags=flags)])) == VALID


@pytest.mark.parametrize(
    ("rename", "expected", "cause"),
    [
        (lambda name: b"dot/" + name, incompatible("ASSET_MISSING", "pet.pppet"), "outer folder"),
        (lambda name: name.replace(b"/", b"\\"), blocked("PATH_TRAVERSAL", "animations\\index.json"), "backslash"),
    ],
)
def test_mistakes_in_zipping_are_named_once(tmp_path, rename, expected, cause):
    path = save(tmp_path, [each._replace(name=rename(each.name)) for each in members(full())])
    assert verdict(path) == expected
    assert cause in words(path)
    assert "pipipong pack" in words(path)


def test_a_dot_folder_before_every_name_is_one_finding(tmp_path):
    path = save(tmp_path, [each._replace(name=b"./" + each.name) for each in members(full())])
    assert verdict(path) == blocked("PATH_TRAVERSAL", ".")


@pytest.mark.parametrize(
    ("name", "place"),
    [
        (MANIFEST, MANIFEST),
        ("previews/thumbnail.webp", f"{MANIFEST}#/previews/thumbnail"),
        (ANIMATIONS, f"{MANIFEST}#/entryPoints/animations"),
        ("actions/core.json", f"{MANIFEST}#/entryPoints/coreActions"),
        (CUSTOM_ACTIONS, f"{MANIFEST}#/entryPoints/customActions"),
        (TRIGGERS, f"{MANIFEST}#/entryPoints/triggers"),
        ("capabilities/capabilities.json", f"{MANIFEST}#/entryPoints/capabilities"),
        ("i18n/en-US.json", f"{MANIFEST}#/defaultLocale"),
        (FRAME, f"{ANIMATIONS}#/clips/0/frames/0/src"),
        (GRAPH, f"{CUSTOM_ACTIONS}#/actions/1/ref"),
        (SOUND, f"{GRAPH}#/root/children/4/asset"),
    ],
)
def test_a_missing_file(tmp_path, name, place):
    assert verdict(save(tmp_path, full({name: GONE}))) == incompatible("ASSET_MISSING", place)


def test_names_are_case_sensitive(tmp_path):
    path = save(tmp_path, full({PATH_FIELDS[2]: FRAME.upper()}))
    assert verdict(path) == incompatible("ASSET_MISSING", PATH_FIELDS[2])
    assert f"the package has “{FRAME}”" in words(path)


@pytest.mark.parametrize(
    ("status", "choose", "expected"),
    [
        ("unsigned", lambda files: files, VALID),
        ("signed", lambda files: files, VALID),
        ("unsigned", lambda files: files | {".DS_Store": b""}, VALID),
        ("unsigned", lambda files: {FRAME: files[FRAME]}, warned("PARTIAL_INTEGRITY", f"{INTEGRITY}#/files")),
        ("signed", lambda files: {FRAME: files[FRAME]}, blocked("INTEGRITY_MISMATCH", f"{INTEGRITY}#/files")),
        ("unsigned", lambda files: files | {FRAME: b"other"}, blocked("INTEGRITY_MISMATCH", FRAME)),
        ("unsigned", lambda files: files | {"a/b": b""}, blocked("INTEGRITY_MISMATCH", f"{INTEGRITY}#/files/a~1b")),
        ("unsigned", lambda files: files | {"../b": b""}, blocked("PATH_TRAVERSAL", f"{INTEGRITY}#/files/..~1b")),
    ],
    ids=["all", "all signed", "junk listed", "subset", "subset signed", "mismatch", "absent", "climbing"],
)
def test_integrity(tmp_path, status, choose, expected):
    assert verdict(plus(tmp_path, stored(INTEGRITY, integrity_of(choose(full().data()), status)))) == expected


@pytest.mark.parametrize(
    ("name", "make", "expected"),
    [
        pytest.param(
            "link.png",
            lambda path: path.symlink_to(MANIFEST),
            blocked("ARCHIVE_INVALID", "link.png"),
            marks=pytest.mark.posix,
        ),
        pytest.param(
            "up", lambda path: path.symlink_to(".."), blocked("ARCHIVE_INVALID", "up"), marks=pytest.mark.posix
        ),
        pytest.param("pipe", lambda path: os.mkfifo(path), blocked("ARCHIVE_INVALID", "pipe"), marks=pytest.mark.posix),
        ("run.sh", lambda path: path.touch(), blocked("FORBIDDEN_FILE", "run.sh")),
        ("Tool.app", lambda path: path.mkdir(), blocked("FORBIDDEN_FILE", "Tool.app")),
        (".DS_Store", lambda path: path.touch(), VALID),
    ],
)
def test_a_folder_is_held_to_the_same_rules(tmp_path, name, make, expected):
    make((folder := full().folder(tmp_path / "pet")) / name)
    assert verdict(folder) == expected


def test_a_path_with_nothing_at_it(tmp_path):
    assert verdict(tmp_path / "no.pppet") == incompatible("ASSET_MISSING", str(tmp_path / "no.pppet"))
