"""The entry goes to a key of the test's own, which `PIPIPONG_LOGIN_KEY` names."""

import os
import subprocess
import sys
import winreg

import pytest
from support.pet import wait_for

from pipipong.base.errors import UserError
from pipipong.pet.autostart import windows as login

pytestmark = pytest.mark.windows


def switch_in_task_manager(first_byte):
    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, rf"{os.environ[login.KEY_VARIABLE]}\{login.SWITCHES}") as key:
        winreg.SetValueEx(key, login.NAME, 0, winreg.REG_BINARY, bytes([first_byte, *[0] * 11]))


def test_the_entry_starts_the_pet_in_its_home_without_a_console(user):
    user.environment["PIPIPONG_HOME"] = str(user.folder / "皮皮's 100% & more")
    user.run("set", "start-at-login", "on")
    command = login.read(login.RUN)
    assert command.split('"')[1].endswith("pythonw.exe")
    at_login = {name: value for name, value in user.environment.items() if name != "PIPIPONG_HOME"}
    with subprocess.Popen(command, env=at_login) as pet:
        try:
            wait_for(user.status)
            user.run("stop")
            assert pet.wait(20) == 0
        finally:
            pet.kill()
    user.run("set", "start-at-login", "off")
    assert login.read(login.RUN) is None


def test_task_managers_switch_is_respected_until_the_user_asks_again(tmp_path):
    login.set_enabled(tmp_path, True)
    for first_byte, enabled in ((2, True), (6, True), (7, False), (3, False)):
        switch_in_task_manager(first_byte)
        assert login.is_enabled() == enabled
    login.set_enabled(tmp_path, True)
    assert login.is_enabled()


def test_a_new_python_renews_this_homes_entry_and_nothing_else(tmp_path):
    login.refresh_launcher(tmp_path)
    assert login.read(login.RUN) is None
    login.set_enabled(tmp_path, True)
    current = login.read(login.RUN)
    login.write(login.RUN, outdated := r'"C:\Old\pythonw.exe" ' + current.partition('" ')[2])
    switch_in_task_manager(3)
    login.refresh_launcher(tmp_path / "other")
    assert login.read(login.RUN) == outdated
    login.refresh_launcher(tmp_path)
    assert (login.read(login.RUN), login.is_enabled()) == (current, False)


def test_a_command_that_windows_would_ignore_is_refused(user):
    result = user.run("set", "start-at-login", "on", status=1, PIPIPONG_HOME=str(user.folder / ("x" * 130)))
    assert ("260 characters" in result.stderr, login.read(login.RUN)) == (True, None)


def test_the_stores_python_is_refused_because_windows_would_never_see_its_entry(tmp_path, monkeypatch):
    package = "PythonSoftwareFoundation.Python.3.12_3.12.2800.0_x64__qbz5n2kfra8p0"
    monkeypatch.setattr(sys, "base_prefix", rf"C:\Program Files\WindowsApps\{package}")
    with pytest.raises(UserError, match="Microsoft Store"):
        login.set_enabled(tmp_path, True)
    assert not login.is_enabled()
