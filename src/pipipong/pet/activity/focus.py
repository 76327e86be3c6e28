"""Counts the minutes of a work session from the time of the user's last input."""

from pipipong.pet.activity.board import NEVER
from pipipong.pet.model.behavior import Program


class FocusTimer:
    """It need not be polled: `next_change` is the earliest moment at which a new reading could matter."""

    def __init__(self, program: Program, now: float) -> None:
        self.program = program
        self.seconds = 0.0
        self.last_input = now
        self._counted_until = now
        self._away_since = NEVER
        """Set by a lock or a suspend, which are rest from their first second."""

    def paused(self, now: float) -> bool:
        return self._away_since <= now or now - self.last_input >= self.program.idle_pause_seconds

    def rested(self, now: float) -> float:
        return now - self.last_input

    def reset_after(self, break_is_due: bool) -> float:
        program = self.program
        return min(program.idle_reset_seconds, program.rest_break_seconds if break_is_due else NEVER)

    def advance(self, now: float, break_is_due: bool) -> bool:
        """Counts up to `now`. True if the rest so far is long enough to end the session."""
        stops_at = min(now, self.last_input + self.program.idle_pause_seconds, self._away_since)
        self.seconds += max(0.0, stops_at - self._counted_until)
        self._counted_until = max(self._counted_until, now)
        if self.rested(now) < self.reset_after(break_is_due):
            return False
        self.seconds = 0.0
        return True

    def note_input(self, at: float) -> None:
        if at < self._away_since:
            self.last_input = max(self.last_input, at)

    def leave(self, at: float) -> None:
        self._away_since = min(self._away_since, at)

    def come_back(self, at: float) -> None:
        self._away_since = NEVER
        self.note_input(at)

    def next_change(self, now: float, break_is_due: bool) -> float:
        times = (self.last_input + self.program.idle_pause_seconds, self.last_input + self.reset_after(break_is_due))
        return min((moment for moment in times if moment > now), default=NEVER)
