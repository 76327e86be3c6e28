"""Notices in, matched triggers out: conditions, debounce, limits and chance, in that order (PPAS §10)."""

from collections.abc import Callable, Iterable
from datetime import datetime
from random import Random
from typing import NamedTuple

from pipipong.pet.model.conditions import Fields
from pipipong.pet.model.notices import Notice
from pipipong.pet.model.triggers import Trigger
from pipipong.pet.runtime.allowance import Allowance
from pipipong.pet.runtime.timing import NEVER
from pipipong.pet.triggers import calendar
from pipipong.pet.triggers.limits import Ledger, Refusal
from pipipong.pet.triggers.routes import Feed, Route

LOCAL_TIME = "time.local"
"""A field of a `time.schedule` notice, in ISO form. One without it, from a script, matches every schedule."""
_EARLY = 1e-6


class Verdict(NamedTuple):
    trigger: Trigger
    refusal: Refusal | None


class Engine:
    """Times are seconds. Call `advance` at `deadline`."""

    def __init__(
        self,
        triggers: Iterable[Trigger],
        random: Random,
        context: Callable[[], Fields],
        hush: Callable[[Trigger], Refusal | None] = lambda trigger: None,
        flood_limit: Allowance | None = None,
    ) -> None:
        self._triggers = {trigger.id: trigger for trigger in triggers}
        self._random, self._context, self._hush, self._flood_limit = random, context, hush, flood_limit
        self.ledgers = {name: Ledger(trigger) for name, trigger in self._triggers.items()}
        self._routes: dict[str, list[Route]] = {}
        self._debouncing: dict[str, tuple[float, Route]] = {}
        self._seen: dict[str, Fields] = {}
        self._periods: dict[str, int] = {}

    @property
    def deadline(self) -> float:
        return min((due for due, _ in self._debouncing.values()), default=NEVER)

    def set_routes(self, routes: list[Route]) -> None:
        """What was noticed through a route that is gone never plays."""
        self._routes = {}
        for route in routes:
            self._routes.setdefault(route.feed.provider, []).append(route)
        self._debouncing = {name: waiting for name, waiting in self._debouncing.items() if waiting[1] in routes}

    def notice(self, source: Feed | str, notice: Notice, now: float) -> list[Verdict]:
        """From a watcher's feed, or from a provider by its name."""
        provider = source if isinstance(source, str) else source.provider
        routes = (route for route in self._routes.get(provider, ()) if source in (provider, route.feed))
        admitted = {route.trigger: route for route in routes if route.admits(notice)}
        verdicts = self.advance(now)
        context = {**self._context(), **notice.fields}
        earlier, self._seen[provider] = {**self._seen.get(provider, {}), **notice.before}, context
        for name, route in admitted.items():
            trigger = self._triggers[name]
            if not self._is_due(trigger, notice, now) or not self._holds(trigger, context, earlier):
                continue
            if trigger.debounce_ms:
                self._debouncing[name] = now + trigger.debounce_ms / 1000, route
            else:
                verdicts.append(self._judge(trigger, now))
        return verdicts

    def advance(self, now: float) -> list[Verdict]:
        due = sorted((at, name) for name, (at, _) in self._debouncing.items() if at <= now + _EARLY)
        for _, name in due:
            del self._debouncing[name]
        return [self._judge(self._triggers[name], now) for _, name in due]

    def _is_due(self, trigger: Trigger, notice: Notice, now: float) -> bool:
        if trigger.when.provider != "time.schedule" or LOCAL_TIME not in notice.fields:
            return True
        period = calendar.period_at(trigger.when, datetime.fromisoformat(str(notice.fields[LOCAL_TIME])))
        if period is None or trigger.when.interval_minutes:
            return period is not None and calendar.is_on_the_beat(trigger.when, period)
        # Once in each period, also for a pet that starts, or starts again, in the middle of it.
        if trigger.id in self._periods:
            is_new = self._periods[trigger.id] != period.start
        else:
            is_new = now - self.ledgers[trigger.id].last_run > (period.minutes_in + 1) * 60
        self._periods[trigger.id] = period.start
        return is_new

    def _holds(self, trigger: Trigger, context: Fields, earlier: Fields) -> bool:
        if trigger.conditions is None:
            return True
        own: Fields = {
            "context.triggerId": trigger.id,
            "context.triggerCategory": trigger.when.provider,
            "context.randomBucket": self._random.randrange(100),
        }
        return trigger.conditions.holds({**own, **context}, earlier)

    def _judge(self, trigger: Trigger, now: float) -> Verdict:
        ledger = self.ledgers[trigger.id]
        refusal = self._hush(trigger) or ledger.refusal(now)
        if refusal is None and self._random.random() >= trigger.probability:
            refusal = Refusal.CHANCE
        if refusal is None and self._flood_limit and not self._flood_limit.take(now * 1000):
            refusal = Refusal.FLOOD
        if refusal is None:
            ledger.add(now)
        return Verdict(trigger, refusal)
