"""A POSIX terminal, with job control."""

import os
import signal
import sys
import termios
import tty
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from pipipong.base.loop import Callback, Loop, Signals, Watch

if sys.platform == "win32":
    raise ImportError("not for Windows")


class Console:
    def __init__(self, loop: Loop, on_keys: Callable[[bytes], None], on_resize: Callback) -> None:
        """`on_keys` gets no bytes when the terminal has gone."""
        self._loop, self._on_keys, self._on_resize = loop, on_keys, on_resize
        self._taken: tuple[list[Any], Watch] | None = None

    @staticmethod
    def is_ours() -> bool:
        """A job that was sent to the background must leave the shell's screen alone."""
        try:
            return os.tcgetpgrp(sys.stdout.fileno()) == os.getpgrp()
        except OSError:
            return True

    def follow(self, signals: Signals, on_suspend: Callback, on_resume: Callback) -> None:
        def suspend() -> None:
            on_suspend()
            os.kill(os.getpid(), signal.SIGSTOP)

        signals.handle({signal.SIGWINCH: self._on_resize, signal.SIGTSTP: suspend, signal.SIGCONT: on_resume})

    def take(self) -> None:
        if sys.stdin and sys.stdin.isatty():
            mode = termios.tcgetattr(sys.stdin)
            tty.setcbreak(sys.stdin)
            self._taken = mode, self._loop.watch(sys.stdin.fileno(), self._read_keys)

    def give_back(self) -> None:
        if self._taken:
            (mode, keys), self._taken = self._taken, None
            keys.close()
            with suppress(termios.error):
                termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, mode)

    def write(self, data: bytes) -> None:
        left = memoryview(data)
        while left:
            left = left[os.write(sys.stdout.fileno(), left) :]

    def _read_keys(self) -> None:
        try:
            keys = os.read(sys.stdin.fileno(), 64)
        except OSError:
            keys = b""
        self._on_keys(keys)
