import ctypes
import subprocess

import pytest
from settings.pets import DOT, install
from support.packages import Builder
from support.pet import PIPIPONG, wait_for


def test_without_a_display_it_says_so(user):
    assert "Settings needs a display" in user.run("settings", status=1).stderr


@pytest.mark.parametrize(
    ("arguments", "status", "message"), [(["pipo"], 1, "Did you mean “pipi”?"), (["--enable"], 2, "needs the id")]
)
def test_a_wrong_id_is_refused_before_any_window_opens(user, arguments, status, message):
    assert message in user.run("settings", *arguments, status=status).stderr


@pytest.mark.windows
@pytest.mark.usefixtures("whole_screen")
def test_on_windows_a_second_call_reaches_the_open_window(user):
    user32, wm_close = ctypes.windll.user32, 0x10
    install(user, Builder())
    user.environment["SSH_CONNECTION"] = ""
    quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen([PIPIPONG, "settings"], env=user.environment, **quiet) as settings:
        try:
            window = wait_for(lambda: user32.FindWindowW(None, "PipiPong Settings"), 60)
            user.run("settings", DOT, "--enable")
            user32.PostMessageW(wait_for(lambda: user32.FindWindowW(None, "Use this pet?"), 60), wm_close, 0, 0)
            wait_for(lambda: not user32.FindWindowW(None, "Use this pet?"))
            user32.PostMessageW(window, wm_close, 0, 0)
            assert (settings.communicate(timeout=30)[1], settings.returncode) == (b"", 0)
        finally:
            settings.kill()
