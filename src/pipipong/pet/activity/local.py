"""The pack's own program: a focus timer, and the rules and nodes that read it."""

from msgspec.structs import replace

from pipipong.base.i18n import tr
from pipipong.pet.activity import rules
from pipipong.pet.activity.board import NEVER
from pipipong.pet.activity.events import MINUTE, Rank
from pipipong.pet.activity.focus import FocusTimer
from pipipong.pet.model.behavior import Behavior, Metric, Rule, Threshold

DEMO_MINUTE_SECONDS = 0.25
DEMO_ENCORE_MINUTES = 80
"""How long the demo stays on its last reminder before it starts again."""


class LocalActivity:
    def __init__(self, behavior: Behavior, now: float, *, demo: bool) -> None:
        self.demo = demo
        """Time runs fast, and the user counts as present."""
        self._minute_seconds = DEMO_MINUTE_SECONDS if demo else MINUTE
        self.timer = FocusTimer(behavior.program, now)
        self.change_behavior(behavior)

    def change_behavior(self, behavior: Behavior) -> None:
        self._book = rules.RuleBook(behavior)
        if self.demo and not self._book.counts_minutes:
            self._book = rules.RuleBook(replace(behavior, program=replace(behavior.program, nodes=_demo_nodes())))
        self.timer.program = behavior.program
        self.source = "keyboardMouse" if self.demo else behavior.program.activity_source

    @property
    def counts_minutes(self) -> bool:
        return self._book.counts_minutes

    @property
    def minutes(self) -> float:
        return self.timer.seconds / self._minute_seconds

    def note_input(self, at: float, now: float) -> None:
        if self.timer.paused(at) and not self.demo:
            # The pause ends here, so it must be counted as one before this input hides it.
            self.timer.advance(min(at, now), break_is_due=False)
        self.timer.note_input(at)

    def advance(self, now: float, break_is_due: bool) -> bool:
        """True if the user has rested enough to end the session."""
        if self.demo:
            self.timer.note_input(now)
        rested = self.timer.advance(now, break_is_due)
        if self.demo and self._book.next_minute_mark(self.minutes - DEMO_ENCORE_MINUTES) is None:
            self.timer.seconds = 0.0
        return rested

    def is_resting(self, now: float, break_is_due: bool) -> bool:
        rested = self.timer.rested(now) >= self.timer.reset_after(break_is_due)
        return self.counts_minutes and (rested or self.timer.paused(now))

    def background(self, now: float) -> Rule | None:
        return None if self.timer.paused(now) else self._book.default

    def message_for(self, event: str) -> str:
        """Where real events drive the pet, the default node lends its words to its event."""
        default = self._book.default
        return default.message if default and default.event == event and self.source == "runtimeEvent" else ""

    def rule(self, now: float, metric: Metric, quota_left: float | None) -> Rule | None:
        rule = self._book.strongest(metric, self.minutes if metric is Metric.SESSION_MINUTES else quota_left)
        return None if self.timer.paused(now) and self.rank_of(rule) is Rank.NODE else rule

    @staticmethod
    def rank_of(rule: Rule | None) -> Rank:
        return rules.rank_of(rule) if rule else Rank.NOTHING

    def minutes_badge(self) -> str:
        return f"{int(self.minutes + 1e-6)}m" if self.counts_minutes else ""

    def next_change(self, now: float, break_is_due: bool, shows_minutes: bool) -> float:
        if not self.counts_minutes and not break_is_due:
            return NEVER
        moment = self.timer.next_change(now, break_is_due)
        if self.timer.paused(now):
            return moment
        marks = [
            self._book.next_minute_mark(self.minutes),
            int(self.minutes) + 1 if shows_minutes or self.demo else None,
        ]
        # A little past the mark, so that a strict comparison holds on waking.
        waits = ((mark - self.minutes) * self._minute_seconds + 0.001 for mark in marks if mark is not None)
        return min(moment, now + min(waits, default=NEVER))


def _demo_nodes() -> tuple[Rule, ...]:
    """For a pack that brings no program of its own."""
    return (
        Rule("agent.running", default=True, message=tr("Keeping you company while you work.")),
        Rule("session.rest_suggested", Threshold(Metric.SESSION_MINUTES, ">=", 60)),
    )
