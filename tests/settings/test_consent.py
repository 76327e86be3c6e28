import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from settings.pets import DOT, EDITOR, FOLDER, access, allowed, current, install, picks, watchful
from support.packages import Builder

from pipipong.pet import providers
from pipipong.pet.providers.interface import Application
from pipipong.pet.settings import consent


@pytest.fixture
def asked(ui, user):
    install(user, watchful())
    ui.open(DOT, enable=True)
    return ui


def test_the_dialog_says_everything_that_was_declared(asked):
    lines = asked.text().splitlines()
    assert [line for line in lines if line[-4:-1] == " · "] == ["Required · 1", "Optional · 2", "Needs no consent · 1"]
    assert "Notices when you have been away for 300 seconds, and when you return" in lines
    for line in ("Purpose, in the creator's words", "Data", "Nothing is kept", "Nothing leaves this computer"):
        assert lines.count(line) == 4
    assert [card.entry.id for card in asked.front.cards if "vague" in asked.text(card)] == ["cap.editor"]
    assert [card.switch and card.switch.isChecked() for card in asked.front.cards] == [None, False, False, None]
    assert "Basic mode only" not in asked.controls()


def test_allowing_grants_nothing_optional(asked, user):
    asked.allow()
    assert (current(user), allowed(user)) == (DOT, {"cap.idle", "cap.power"})
    assert "In use" in asked.text()


@pytest.mark.parametrize("key", ["Return", "Enter", "Space", "Escape"])
def test_no_first_key_grants(asked, user, key):
    asked.press(key)
    assert asked.front is asked.window
    assert (current(user), access(user).grants) == ("pipi", {})


def test_enter_grants_only_on_the_button_itself(asked, user):
    asked.read_on()
    asked.press("Tab", "Tab")
    assert FOLDER in asked.focused()
    asked.press("Space", "Return")
    assert access(user).grants == {}
    asked.press("Tab")
    assert asked.focused() == "Choose…"
    asked.press("Tab", "Tab", "Tab")
    assert asked.focused() == "Allow and enable"
    asked.press("Return")
    assert allowed(user) == {"cap.idle", "cap.inbox", "cap.power"}


def test_a_click_that_was_on_its_way_does_not_grant(ui, user, monkeypatch):
    monkeypatch.setattr(consent, "ARMING_MS", 3_600_000)
    install(user, watchful())
    ui.open(DOT, enable=True)
    ui.read_on()
    QTest.mouseClick(ui.control("Allow and enable"), Qt.MouseButton.LeftButton)
    ui.settle()
    assert access(user).grants == {}


def test_nothing_can_be_allowed_before_all_of_it_has_been_in_view(ui, user):
    builder = Builder()
    for number in range(6):
        builder.capability(f"c{number}", "media.playback", "required", "When music plays, it dances. " * 17)
    install(user, builder)
    ui.open(DOT, enable=True)
    cards, seen = ui.front.cards, set()
    ui.press("Tab")
    while seen.update(card for card in cards if not card.visibleRegion().isEmpty()) or "Show more" in ui.controls():
        assert ui.controls() == ["Cancel", "Show more"]
        ui.press("Return")
    assert seen == set(cards)
    assert ui.controls() == ["Cancel", "Allow and enable"]
    ui.press("Return")
    assert (ui.front, access(user).grants) == (ui.window, {})


def test_the_pickers_bind_a_folder_and_an_application(asked, user, monkeypatch):
    offered = [Application("Mail", "mailer", True), Application("Text Editor", "edit", False)]
    monkeypatch.setattr(providers, "applications", lambda: offered)
    asked.click(FOLDER)
    assert "Not chosen yet" in asked.text()
    asked.click("Choose…")
    assert asked.front.viewMode() is asked.front.ViewMode.List
    asked.choose_file(user.home)
    asked.click(EDITOR)
    asked.click("Choose…")
    assert asked.front.list.count() == 2
    asked.type("text ed")
    asked.press("Return")
    assert access(user).picks == {}
    asked.allow()
    assert picks(user) == {"dir.inbox": str(user.home.resolve()), "app.Editor": "edit"}


def test_a_pick_is_dropped_with_its_switch(asked, user):
    asked.click(FOLDER)
    asked.click("Choose…")
    asked.choose_file(user.home)
    asked.click(FOLDER)
    asked.allow()
    assert (current(user), picks(user)) == (DOT, {})


def test_basic_mode_is_offered_when_declared_and_grants_nothing(ui, user):
    install(user, watchful(on_denied="basicMode"))
    ui.open(DOT, enable=True)
    ui.click(FOLDER)
    ui.click("Basic mode only")
    assert (current(user), allowed(user), access(user).basic) == (DOT, set(), True)


def test_a_pet_that_asks_for_nothing_is_still_not_enabled_unasked(ui, user):
    install(user, Builder())
    ui.open(DOT, enable=True)
    assert current(user) == "pipi"
    ui.click("Use this pet")
    assert current(user) == DOT


def test_the_dialog_goes_when_the_package_changes_under_it(asked, user):
    install(user, watchful("2.0.0"))
    asked.poll()
    assert asked.front is asked.window
    assert "Version 2.0.0" in asked.text()
    assert access(user).grants == {}


def test_an_application_that_the_package_names_can_be_changed(ui, user, monkeypatch):
    monkeypatch.setattr(providers, "applications", list)
    builder = Builder()
    by_name = {"processNames": ["theirs"]}
    builder.application("Editor", linux=by_name, windows=by_name, macos={"bundleIds": ["org.example.theirs"]})
    builder.capability("editor", "application.foreground", "required", resourceRefs=["app.Editor"])
    install(user, builder)
    ui.open(DOT, enable=True)
    assert "The one that the pet names" in ui.text()

    def change_to(name):
        ui.click("Change…")
        ui.type(name)
        ui.press("Return")
        assert f"{name}, instead of the one that the pet names" in ui.text()

    change_to("mine")
    ui.allow()
    assert picks(user) == {"app.Editor": "mine"}
    ui.click("Permissions")
    change_to("other")
    assert picks(user) == {"app.Editor": "other"}


def test_a_new_requirement_stands_out(asked, user):
    remark = "It did not require this before."
    assert remark not in asked.text()
    asked.allow()
    update = watchful("2.0.0")
    update.capability("music", "media.playback", "required")
    install(user, update)
    asked.open(DOT, enable=True)
    assert [card.entry.id for card in asked.front.cards if remark in asked.text(card)] == ["cap.music"]


def test_the_dialog_says_when_observing_is_off(asked):
    assert "switched off all observing" not in asked.text()
    asked.allow()
    asked.click("Permissions")
    asked.click("Let this pet notice the computer")
    asked.open(DOT, enable=True)
    assert "switched off all observing" in asked.text()


def test_a_folder_is_not_offered_as_the_application_that_took_its_id(ui, user, tmp_path):
    install(user, watchful(), ["cap.idle", "cap.inbox"], {"dir.inbox": str(user.home)})
    ui.poll()
    update = Builder("2.0.0")
    update.application("Editor")["id"] = "dir.inbox"
    update.capability("inbox", "application.foreground", "required", resourceRefs=["dir.inbox"])
    ui.drag(update.zip(tmp_path / "update.pppet"))
    ui.click("Continue…")
    assert "Not chosen yet" in ui.text()
    ui.allow()
    assert (allowed(user), picks(user)) == ({"cap.inbox"}, {})
