"""Tells the tracker whether the user is there: input, locks and suspends."""

from pipipong.base.loop import Callback, Loop
from pipipong.pet import providers
from pipipong.pet.activity.tracker import Tracker
from pipipong.pet.providers.interface import Clock, IdleProvider, Provider, SessionEvent

SAMPLE_SECONDS = 60.0
RETURN_SECONDS = 2.0
"""While the user is away. No system says "input has resumed" to a program that may not see the input."""
_SHORTEST_SUSPEND = 2.0


class Presence:
    def __init__(self, tracker: Tracker, clock: Clock, on_change: Callback) -> None:
        self._tracker, self._clock, self._on_change = tracker, clock, on_change
        self._idle: IdleProvider | None = None
        self._slept = clock.slept()
        self.providers: list[Provider] = []
        self.locked = False

    def start(self, loop: Loop) -> None:
        self._idle = providers.open_idle()
        self.providers = [self._idle, providers.open_session(loop, self.on_session_event)]

    @property
    def sees_input(self) -> bool:
        return self._idle is not None and self._idle.availability.available

    def notice_suspend(self) -> None:
        """Works without logind: one clock runs during a suspend, and the other does not."""
        slept = self._clock.slept()
        gap, self._slept = slept - self._slept, slept
        if gap >= _SHORTEST_SUSPEND:
            now = self._clock.now()
            self._tracker.leave(now - gap)
            if not self.locked:
                self._tracker.come_back(now)

    def sample(self) -> None:
        self.notice_suspend()
        if self._idle and not self.locked and (seconds := self._idle.idle_seconds()) is not None:
            now = self._clock.now()
            self._tracker.note_input(now - seconds, now)

    def seconds_to_next_sample(self, now: float) -> float:
        timer = self._tracker.local.timer
        # Twice within the shortest pause that matters, or steady typing could be mistaken for one.
        seconds = min(SAMPLE_SECONDS, timer.program.idle_pause_seconds / 2, timer.reset_after(True) / 2)
        if self.sees_input and not self.locked and self._tracker.awaits_input(now):
            seconds = min(seconds, RETURN_SECONDS)
        return max(0.1, seconds)

    def touched(self) -> None:
        """The user has reached the pet, so the screen is open, even if the locker never said so."""
        if self.locked:
            self.on_session_event("unlocked")
        self.notice_suspend()
        now = self._clock.now()
        self._tracker.note_input(now, now)

    def on_session_event(self, event: SessionEvent) -> None:
        self.sample()
        now = self._clock.now()
        if event == "locked" and not self.locked:
            self.locked = True
            self._tracker.leave(now)
        elif event == "unlocked" and self.locked:
            self.locked = False
            self._tracker.come_back(now)
        self._on_change()

    def close(self) -> None:
        for provider in self.providers:
            provider.close()
