"""Lets another thread ask for a turn on the loop."""

import socket
from contextlib import suppress

from pipipong.base.loop import Callback, Loop


class Waker:
    """Over a socket pair, because a socket is all that every loop on every platform can wait for."""

    def __init__(self, loop: Loop, callback: Callback) -> None:
        self._callback = callback
        self._reader, self._writer = socket.socketpair()
        self._reader.setblocking(False)
        self._writer.setblocking(False)
        self._watch = loop.watch(self._reader.fileno(), self._deliver)

    def wake(self) -> None:
        """From any thread. Calls that come close together may make one callback."""
        with suppress(OSError):
            self._writer.send(b"!")

    def close(self) -> None:
        self._watch.close()
        self._writer.close()
        self._reader.close()

    def _deliver(self) -> None:
        with suppress(BlockingIOError):
            self._reader.recv(65536)
        self._callback()
