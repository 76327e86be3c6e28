"""The command line changes a pet while a dialog about it is open."""

import pytest
from settings.pets import DOT, access, allowed, current, install, installed, picks, watchful

from pipipong.pet.app.casting import Role
from pipipong.pet.library import catalog
from pipipong.pet.manager import permissions, versions


def role(user):
    return Role.of(catalog.find(user.data, DOT))


def test_the_picks_that_the_dialog_shows_are_the_ones_stored(ui, user):
    shown = {"dir.inbox": str(user.home.resolve()), "app.Editor": "edit"}
    install(user, watchful(), ["cap.idle", "cap.inbox", "cap.editor"], shown)
    ui.open(DOT, enable=True)
    permissions.revoke(user.data, role(user), "cap.inbox")
    permissions.allow(user.data, role(user), (), {"app.Editor": "browser"})
    ui.poll()
    assert set(shown.values()) <= set(ui.text().splitlines())
    ui.allow()
    assert picks(user) == shown


def test_a_folder_that_has_gone_does_not_stop_the_consent(ui, user, tmp_path):
    (folder := tmp_path.resolve() / "stick").mkdir()
    install(user, watchful(), ["cap.idle", "cap.inbox"], {"dir.inbox": str(folder)})
    folder.rmdir()
    ui.open(DOT, enable=True)
    ui.allow()
    assert (ui.front, picks(user)) == (ui.window, {"dir.inbox": str(folder)})


@pytest.mark.parametrize("change", ["update", "uninstall"])
def test_an_answer_given_before_the_page_has_noticed_grants_nothing(ui, user, change):
    install(user, watchful())
    ui.open(DOT, enable=True)
    if change == "update":
        install(user, watchful("2.0.0"))
    else:
        versions.uninstall(user.data, role(user).listing)
    ui.allow()
    assert "This pet has just changed" in ui.text()
    install(user, watchful("2.0.0"))
    assert (current(user), access(user).grants) == ("pipi", {})


def test_an_import_that_was_overtaken_asks_anew(ui, user, tmp_path):
    install(user, watchful(), ["cap.idle"])
    ui.poll()
    update = watchful("2.0.0")
    update.capability("music", "media.playback", "required")
    ui.drag(update.zip(tmp_path / "update.pppet"))
    ui.click("Continue…")
    install(user, watchful("3.0.0"))
    ui.allow()
    assert "version 3.0.0" in ui.text()
    assert ui.controls() == ["Cancel", "Replace", "Keep both"]
    assert (installed(user), allowed(user)) == ({DOT: "3.0.0"}, {"cap.idle", "cap.power"})
