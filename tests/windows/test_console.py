"""The pet in a real console. Wine's does not interpret escape sequences, so the picture is checked on POSIX alone."""

import subprocess

import pytest
from support.pet import start_python, wait_for

pytestmark = pytest.mark.windows

# Stands for the shell: it owns the console, runs the pet in it, and types what the test says.
SHELL = r"""
import ctypes, msvcrt, os, signal, struct, subprocess, sys
kernel32, keys, screen = ctypes.windll.kernel32, os.open("CONIN$", os.O_RDWR), os.open("CONOUT$", os.O_RDWR)

def modes():
    found = ctypes.c_ulong(), ctypes.c_ulong()
    for file, mode in zip((keys, screen), found):
        assert kernel32.GetConsoleMode(msvcrt.get_osfhandle(file), ctypes.byref(mode))
    return [mode.value for mode in found]

kernel32.SetConsoleCtrlHandler(None, False)
signal.signal(signal.SIGINT, signal.SIG_IGN)
before = modes()
pet = subprocess.Popen([sys.executable, "-m", "pipipong"], stdin=keys, stdout=screen)
for line in sys.stdin:
    if line == "Ctrl-C\n":
        kernel32.GenerateConsoleCtrlEvent(0, 0)
    else:
        assert modes() != before
        record = struct.pack("H2xiHHHHI", 1, 1, 1, 0, 0, ord(line[0]), 0)
        kernel32.WriteConsoleInputW(msvcrt.get_osfhandle(keys), record, 1, ctypes.byref(ctypes.c_ulong()))
print(pet.wait(), modes() == before)
"""


@pytest.mark.parametrize("how", ["q", "Ctrl-C"])
def test_keys_work_and_the_console_is_restored(user, how):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    options = {"env": user.environment, "creationflags": subprocess.CREATE_NO_WINDOW, "text": True, "bufsize": 1}
    with start_python("-c", SHELL, **options, **pipes) as shell:
        try:
            wait_for(lambda: (status := user.status()) and status["framesDrawn"])
            user.emit("agent.waiting", message="可以部署吗？")
            user.wait_until(surface="terminal", state="waiting")
            print("d", file=shell.stdin)
            user.wait_until(state="idle")
            assert shell.communicate(f"{how}\n", 20) == ("0 True\n", "")
        finally:
            user.run("stop")
            shell.kill()


def test_output_to_nul_is_no_terminal(user):
    user.start(stdout=subprocess.DEVNULL, environment={"PYTHONUTF8": "1"})
    assert user.status()["surface"] == "lines"
