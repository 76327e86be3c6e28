"""A running pet, real commands and a real folder."""

import json

import pytest
from support.packages import Builder
from support.pet import wait_for
from support.watchful import FILES, ID, watchful

from pipipong.pet.manager import permissions, pets


def folder_watcher(version="1.0.0", **fields):
    builder = Builder(version)
    builder.directory("inbox")
    builder.capability("inbox", FILES, resourceRefs=["dir.inbox"], filters={"fileExtensions": ["pdf"]})
    builder.trigger("pdf", FILES, "fileCreated", **fields)
    builder.trigger("cheer", "pipipong.task", "completed")
    return builder


def played(user):
    return [each["triggerId"] for each in user.status()["recentTriggers"] if each["outcome"] == "played"]


def refusals(user):
    return {each["outcome"]: each["times"] for each in user.status()["skippedTriggers"]}


@pytest.fixture
def start(user, library, inbox):
    def start(builder=None):
        if builder:
            library.install(builder)
            permissions.enable(library.home, library.role(), ["cap.inbox"], {"dir.inbox": str(inbox)})
        process = user.start("--headless")
        user.wait_until(action="core.idle", watchers=[FILES])
        return process

    return start


def test_each_command_has_reached_the_pet_when_it_returns(user, library, inbox, tmp_path):
    library.install(folder_watcher())
    user.start("--headless")
    for command, watchers in [
        (("enable", ID), []),
        (("allow", ID, "cap.inbox"), []),
        (("bind", ID, f"dir.inbox={inbox}"), [FILES]),
        (("bind", ID, "dir.inbox="), []),
        (("bind", ID, f"dir.inbox={inbox}"), [FILES]),
        (("trigger", ID, "trigger.pdf", "off"), []),
        (("trigger", ID, "trigger.pdf", "on"), [FILES]),
        (("permissions", ID, "--observe", "off"), []),
        (("permissions", ID, "--observe", "on"), [FILES]),
        (("disable", ID), []),
        (("enable", ID), [FILES]),
        (("revoke", ID, "cap.inbox"), []),
    ]:
        result = user.run(*command)
        assert user.status()["watchers"] == watchers, command
        assert ("--bind dir.inbox=FOLDER" in result.stderr) is (
            command[-1] in ("cap.inbox", "dir.inbox=") and command[0] != "revoke"
        )
    state = user.json("permissions", ID)
    assert [each["state"] for each in state["grants"]] == ["denied"]
    assert [each["obstacle"] for each in state["triggerStates"]] == ["needsPermission", None]


def test_a_package_that_is_tried_out_has_no_grants_and_runs_no_trigger_before_consent(user, library, inbox, tmp_path):
    library.install(watchful())
    permissions.enable(library.home, library.role(), ["cap.editor", "cap.inbox"], {"dir.inbox": str(inbox)})
    user.start(watchful().zip(tmp_path / "same-id.pppet"), "--headless")
    user.emit("pipipong.task.completed")
    status = user.status()
    assert (status["pet"], status["watchers"], status["recentTriggers"]) == (ID, [], [])


def test_changing_the_folder_moves_the_watcher(start, user, library, inbox, tmp_path):
    start(folder_watcher())
    (other := tmp_path / "other").mkdir()
    permissions.allow(library.home, library.role(), (), {"dir.inbox": str(other)})
    (inbox / "old.pdf").touch()
    (other / "new.pdf").touch()
    wait_for(lambda: played(user))
    user.wait_until(action="core.idle")
    assert len(user.status()["recentTriggers"]) == 1


def test_a_cooldown_survives_a_kill_and_the_user_is_told_why_nothing_played(start, user, library, inbox):
    process = start(folder_watcher(cooldownMs=3_600_000))
    (inbox / "first.pdf").touch()
    wait_for(lambda: played(user) and b"trigger.pdf" in (library.home / "pipipong.db").read_bytes())
    process.kill()
    process.wait()
    start()
    (inbox / "second.pdf").touch()
    assert wait_for(lambda: refusals(user)) == {"cooldown": 1}
    assert played(user) == []
    assert "too soon after its last run" in user.run("permissions", ID).stdout


def test_a_flood_of_files_runs_no_more_than_the_cap(start, user, inbox):
    start(folder_watcher(maxRunsPerHour=3))
    for number in range(500):
        (inbox / f"{number}.pdf").touch()
    wait_for(lambda: refusals(user) == {"hourlyCap": 497} and len(played(user)) == 3)
    assert len(user.status()["recentTriggers"]) == 3


def test_an_action_that_is_waiting_does_not_play_after_its_permission_is_revoked(start, user, library, inbox):
    start(folder_watcher())
    user.emit("agent.waiting")
    (inbox / "a.pdf").touch()
    wait_for(lambda: user.status()["recentTriggers"])
    permissions.revoke(library.home, library.role(), "cap.inbox")
    user.emit("agent.idle")
    assert [each["outcome"] for each in user.wait_until(action="core.idle")["recentTriggers"]] == ["withdrawn"]


def test_do_not_disturb_and_hiding_hold_triggers_back(start, user, library):
    start(folder_watcher())
    pets.set_preference(library.home, "do_not_disturb", True)
    user.emit("agent.done")
    pets.set_preference(library.home, "do_not_disturb", False)
    user.ask("hide")
    user.emit("agent.done")
    user.ask("show")
    user.emit("agent.done")
    assert wait_for(lambda: played(user)) == ["trigger.cheer"]
    assert refusals(user) == {"doNotDisturb": 1, "hidden": 1}


def test_a_folder_that_goes_disables_its_trigger_with_a_reason_until_it_is_back(start, user, library, inbox):
    start(folder_watcher())
    inbox.rename(inbox.with_name("gone"))
    user.wait_until(watchers=[])
    assert library.obstacles() == {"pdf": "unavailable"}
    assert "folder" in library.details().triggers[0].reason
    inbox.mkdir()
    user.wait_until(watchers=[FILES])
    (inbox / "again.pdf").touch()
    assert wait_for(lambda: played(user)) == ["trigger.pdf"]


def test_an_update_that_drops_or_widens_a_capability_stops_its_watcher(start, user, library):
    start(folder_watcher())
    wider = folder_watcher("1.1.0")
    wider.files["capabilities/capabilities.json"]["optional"][0]["filters"]["recursive"] = True
    library.install(wider)
    assert user.status()["watchers"] == []
    user.run("rollback", ID)
    assert user.status()["watchers"] == [FILES]
    library.install(Builder("2.0.0"))
    assert (user.status()["pet"], user.status()["watchers"]) == (ID, [])


def test_simulate_takes_system_events_and_denials(user, tmp_path):
    package, script = watchful().zip(tmp_path / "dot.pppet"), tmp_path / "script.jsonl"
    lines = [
        {"at": 0, "provider": FILES, "event": "fileCreated", "resource": "dir.inbox", "name": "a.pdf"},
        {"at": 900, "provider": "system.power", "event": "batteryLevelChanged", "fields": {"battery.levelPercent": 15}},
    ]
    script.write_text("\n".join(map(json.dumps, lines)))

    def matched(*flags):
        printed = map(json.loads, user.run("simulate", package, script, *flags).stdout.splitlines())
        return [line for line in printed if line["type"] == "trigger.matched"]

    hungry = {"at": 900, "type": "trigger.matched", "triggerId": "trigger.hungry", "category": "system.power"}
    assert matched() == [{"at": 0, "type": "trigger.matched", "triggerId": "trigger.pdf", "category": FILES}, hungry]
    assert matched("--deny", "cap.inbox") == [hungry]
    assert matched("--deny", "cap.editor") == []


def test_a_package_that_was_damaged_while_playing_can_still_be_revoked(start, user, library):
    start(folder_watcher())
    (library.role().listing.path / "capabilities" / "capabilities.json").write_text("{")
    assert "all its permissions" in user.run("revoke", ID, "cap.inbox").stdout
    assert user.status()["watchers"] == []


@pytest.mark.linux
def test_a_provider_that_cannot_work_here_is_named_and_the_rest_goes_on(user, library, inbox):
    library.install(watchful())
    picks = "--bind", f"dir.inbox={inbox}", "--bind", "app.editor=editor"
    warnings = user.run("enable", ID, "--allow", "cap.editor", "--allow", "cap.inbox", *picks).stderr
    assert "cap.editor: Unavailable" in warnings
    assert "cap.power: Unavailable" in warnings
    user.start("--headless")
    assert (user.status()["watchers"], library.obstacles()) == (
        [FILES],
        {"coding": "unavailable", "hungry": "unavailable"},
    )
