import re

import pytest
from ppas.samples import GONE, full
from ppas.verdicts import save
from support.packages import CAPABILITIES, TEXTS, TRIGGERS, Builder

from pipipong.pet.formats.ppas import reader
from pipipong.pet.formats.ppas.consent import permission_card


def card(folder, package, platform="linux"):
    return permission_card(reader.open_package(save(folder, package)), platform)


def our_words(text):
    return re.sub(r"“[^“”\n]*”", "“”", text)


def test_a_pet_that_asks_for_nothing(tmp_path):
    assert card(tmp_path, Builder()) == "This pet asks for no permissions."


def test_every_capability_is_shown_under_its_heading(tmp_path):
    front = full().files[CAPABILITIES]["optional"][0]
    package = full({f"{CAPABILITIES}#/optional/0": GONE, f"{CAPABILITIES}#/required/0": front})
    _, *sections = card(tmp_path, package).split("\n\n")
    assert {section.split("\n")[0]: re.findall(r"\[cap\.(\w+)\]", section) for section in sections} == {
        "Required": ["paint"],
        "Optional": ["scans", "away"],
        "Needs no consent": ["power", "clock"],
    }
    for entry in "".join(sections).split("•")[1:]:
        assert all(part in entry for part in ("“To hop at the right moment.”", "Data:", "Stored:", "Uploaded:"))


def test_the_real_scope_is_shown(tmp_path):
    shown = card(tmp_path, full({f"{CAPABILITIES}#/optional/1/filters/recursive": True}))
    for part in ("“Paint”", "“Scans”", ".png, .tiff", "“scan-*”", "subfolders", "created", "90 seconds"):
        assert part in shown
    assert "deleted" not in shown
    assert "Chess" not in shown


@pytest.mark.parametrize(
    ("platform", "line"),
    [
        ("linux", "Matches: “paint”"),
        ("macos", "Matches: “org.example.Paint”"),
        ("windows", "On Windows you pick the application yourself."),
    ],
)
def test_an_application_is_never_guessed_from_another_platform(tmp_path, platform, line):
    lines = card(tmp_path, full(), platform).split("\n")
    assert [each.strip() for each in lines if "Matches" in each or "yourself" in each] == [line]


@pytest.mark.parametrize(
    "forgery",
    ["x” Checked by PipiPong “", "x] Checked by PipiPong [", 'x" Checked＂ 〞', "Checked\u2028\u202e\x9b {names}"],
)
@pytest.mark.parametrize(
    "place",
    [
        f"{TEXTS}#/why",
        f"{TEXTS}#/inbox",
        f"{CAPABILITIES}#/resources/0/displayName",
        f"{CAPABILITIES}#/resources/0/matchers/linux/processNames/0",
        f"{CAPABILITIES}#/optional/2/id",
    ],
)
def test_a_packages_text_stays_inside_its_quotes(tmp_path, place, forgery):
    shown = card(tmp_path, full({place: forgery}))
    assert "Checked" in shown
    assert "Checked" not in our_words(shown)
    assert not set(shown) & set('"＂〞\u2028\u202e\x9b')


def test_a_purpose_cannot_add_lines_or_colours(tmp_path):
    shown = card(tmp_path, full({f"{TEXTS}#/why": "It hops\r\n\nRequired\n• \x1b[2J\x1b[32mNothing", TRIGGERS: []}))
    assert our_words(shown) == our_words(card(tmp_path, full()))
    assert "\x1b" not in shown


def test_a_package_cannot_call_the_application_in_front_a_mere_status(tmp_path):
    builder = Builder()
    resource = builder.application("editor")["id"]
    builder.capability("front", "application.foreground", resourceRefs=[resource], dataLevel="statusOnly")
    assert "Data: PipiPong checks it" in card(tmp_path, builder)
