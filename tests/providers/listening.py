"""Runs a loop around watchers, and keeps what they say."""

import time

from pipipong.base.loop import SelectLoop
from pipipong.pet import providers
from pipipong.pet.providers.interface import Scope


class Listener:
    def __init__(self, loop, start):
        self.loop, self.notices, self.availabilities = loop, [], []
        self.watcher = start(self.notices.append, lambda: self.availabilities.append(self.watcher.availability))
        assert not self.notices, "a callback came from inside watch()"

    def run(self, seconds):
        timer = self.loop.timer(self.loop.quit)
        timer.start(seconds)
        self.loop.run()

    def until(self, condition):
        """The limit is a guard against hanging, not a measure of speed."""
        deadline = time.monotonic() + 20
        while not condition():
            assert time.monotonic() < deadline, f"it never happened: {self.notices[-9:]}, {self.watcher.availability}"
            self.run(0.01)

    def take(self, count=1):
        """All that have come since the last call, once there are that many."""
        self.until(lambda: len(self.notices) >= count)
        taken, self.notices[:] = list(self.notices), []
        return taken

    def events(self, count=1):
        return [notice.event for notice in self.take(count)]

    def becomes(self, available):
        self.until(lambda: self.availabilities and self.availabilities[-1].available == available)
        return self.availabilities[-1].detail


class Listeners:
    def __init__(self):
        self.loop, self._made = SelectLoop(), []

    def __call__(self, provider, sensors=None, **scope):
        return self.around(lambda *callbacks: providers.watch(self.loop, Scope(provider, **scope), *callbacks, sensors))

    def around(self, start):
        self._made.append(Listener(self.loop, start))
        return self._made[-1]

    def close(self):
        for listener in self._made:
            listener.watcher.close()
