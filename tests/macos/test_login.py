import plistlib
import subprocess
from pathlib import Path

import pytest

from pipipong import __version__
from pipipong.base.errors import UserError
from pipipong.pet import autostart

pytestmark = pytest.mark.posix


@pytest.fixture
def agent(monkeypatch):
    monkeypatch.setattr(autostart, "THIS_PLATFORM", "macos")
    return Path.home() / "Library" / "LaunchAgents" / "pipipong.pet.plist"


def test_the_agent_runs_a_launcher_that_works_without_an_environment(agent, tmp_path):
    home = tmp_path / "Application Support" / "<猫> & 'co'"
    assert not autostart.is_enabled()
    autostart.set_enabled(home, True)
    job = plistlib.loads(agent.read_bytes())
    launcher, command = job["ProgramArguments"]
    assert (autostart.is_enabled(), job["Label"], command, "KeepAlive" in job) == (True, agent.stem, "run", False)
    # launchd ignores an agent that others can write to.
    assert agent.stat().st_mode & 0o022 == 0
    Path(launcher).write_text("#!/bin/sh\nexec /an/old/python\n")
    autostart.refresh_launcher(home)
    assert __version__ in subprocess.run([launcher, "--version"], env={}, capture_output=True, text=True).stdout
    autostart.set_enabled(home, False)
    assert (autostart.is_enabled(), agent.exists()) == (False, False)


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"<?xml version='1.0'?><plist><dict>",
        plistlib.dumps(["RunAtLoad"]),
        plistlib.dumps({"RunAtLoad": True, "Disabled": True}, fmt=plistlib.FMT_BINARY),
    ],
    ids=["empty", "cut short", "a list", "disabled"],
)
def test_an_agent_that_would_not_run_is_off_until_it_is_switched_on(agent, tmp_path, content):
    agent.parent.mkdir(parents=True)
    agent.write_bytes(content)
    assert not autostart.is_enabled()
    autostart.set_enabled(tmp_path, True)
    assert autostart.is_enabled()


def test_a_home_that_xml_cannot_name_is_refused_and_nothing_is_written(agent, tmp_path):
    with pytest.raises(UserError, match=r"a\\x1bb.*PIPIPONG_HOME"):
        autostart.set_enabled(tmp_path / "a\x1bb", True)
    assert not agent.exists()
    assert not (tmp_path / "a\x1bb").exists()
