"""Chooses among a pack's behaviour rules and `runtime.json` nodes."""

from collections.abc import Iterator

from msgspec.structs import replace

from pipipong.pet.activity.events import MEANINGS, Rank
from pipipong.pet.model.behavior import Behavior, Metric, Mode, Rule

_STRENGTH = {mode: strength for strength, mode in enumerate(Mode)}


class RuleBook:
    def __init__(self, behavior: Behavior) -> None:
        nodes = behavior.program.nodes
        self.default = next((node for node in nodes if node.default), None)
        self.rules = list(_merge([node for node in nodes if node.trigger], behavior.rules))
        self.counts_minutes = self.default is not None or bool(self._minute_marks())

    def strongest(self, metric: Metric, value: float | None) -> Rule | None:
        """Each metric has its own winner: minutes and quota cannot be compared."""
        metrics = {} if value is None else {metric: value}
        holding = (rule for rule in self.rules if rule.trigger and rule.trigger.holds(metrics))
        return max(holding, key=_severity, default=None)

    def next_minute_mark(self, minutes: float) -> float | None:
        return min((mark for mark in self._minute_marks() if mark >= minutes), default=None)

    def _minute_marks(self) -> list[float]:
        triggers = (rule.trigger for rule in self.rules if rule.trigger)
        timed = [trigger for trigger in triggers if trigger.metric is Metric.SESSION_MINUTES]
        return [t.value for t in timed] + [t.value + 1 for t in timed if t.operator == "=="]


def rank_of(rule: Rule) -> Rank:
    """A soft rule is said once. Others hold the pose: as a reminder, or, for a plain node, as the background."""
    if rule.mode is not None:
        return Rank.ANNOUNCEMENT if rule.mode is Mode.SOFT else Rank.REMINDER
    meaning = MEANINGS.get(rule.event)
    return Rank.REMINDER if meaning and meaning.rank is Rank.REMINDER else Rank.NODE


def _merge(nodes: list[Rule], rules: tuple[Rule, ...]) -> Iterator[Rule]:
    """`runtime.json` is the local setting, so a node replaces the rules for its event, and inherits their style."""
    for node in nodes:
        rule = next((rule for rule in rules if rule.event == node.event), node)
        yield replace(
            node,
            animation=node.animation or rule.animation,
            tone=node.tone or rule.tone,
            mode=node.mode or rule.mode,
            message=node.message or rule.message,
        )
    replaced = {node.event for node in nodes}
    yield from (replace(rule, mode=rule.mode or Mode.MEDIUM) for rule in rules if rule.event not in replaced)


def _severity(rule: Rule) -> tuple[int, float]:
    assert rule.trigger
    mode = rule.mode or (Mode.MEDIUM if rank_of(rule) is Rank.REMINDER else Mode.SOFT)
    return _STRENGTH[mode], -rule.trigger.value if rule.trigger.operator.startswith("<") else rule.trigger.value
