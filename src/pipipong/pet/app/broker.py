"""The permission broker (PPAS §12.5): the playing package's grants, its watchers, and the host's filter."""

import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from random import Random

from pipipong.base.errors import UserError
from pipipong.base.jsontext import JsonObject
from pipipong.base.loop import Loop
from pipipong.base.system import THIS_PLATFORM
from pipipong.pet.app.casting import Role
from pipipong.pet.app.director import Director
from pipipong.pet.app.watchers import Watchers
from pipipong.pet.formats.ppas.package import Package
from pipipong.pet.library import grants
from pipipong.pet.library.catalog import Source
from pipipong.pet.model.conditions import Fields
from pipipong.pet.model.notices import Notice
from pipipong.pet.model.triggers import Trigger
from pipipong.pet.providers.interface import Clock
from pipipong.pet.runtime.allowance import Allowance
from pipipong.pet.runtime.timing import NEVER
from pipipong.pet.triggers.access import Access
from pipipong.pet.triggers.engine import LOCAL_TIME, Engine, Verdict
from pipipong.pet.triggers.history import History
from pipipong.pet.triggers.limits import Refusal
from pipipong.pet.triggers.routes import Feed, Route, open_routes

RUNS_PER_SECOND, RUN_BURST = 10, 130
"""Of all triggers together, whatever caps a package declares."""
_SAVING_SECONDS = 2.0
"""A run is stored at once, and those that follow it within this time together."""


class Broker:
    def __init__(
        self,
        loop: Loop,
        home: Path,
        director: Director,
        context: Callable[[], Fields],
        hush: Callable[[Trigger], Refusal | None],
    ) -> None:
        self._home, self._director, self._context, self._hush = home, director, context, hush
        self._clock = Clock()
        self._watchers = Watchers(loop, self._on_notice)
        self._history = History()
        self._role: Role | None = None
        self._engine = Engine((), Random(), context)
        self._routes: list[Route] = []
        self._debounce, self._saving = loop.timer(self._on_debounce), loop.timer(self._save)
        self._debounce_due = NEVER
        self._unsaved: set[str] = set()
        self._saved_at = -NEVER

    def serve(self, role: Role | None) -> None:
        """The last pet's watchers end here. Raises `UserError` if the store cannot be read, and watches nothing."""
        self._save()
        self._role = None
        self._route([], Access())
        if role is None or not isinstance(role.playable, Package) or not role.playable.triggers:
            return
        flood_limit = Allowance(RUNS_PER_SECOND, RUN_BURST)
        self._role, self._engine = (
            role,
            Engine(role.playable.triggers, Random(), self._context, self._hush, flood_limit),
        )
        if role.listing.source is not Source.PATH:
            now, date = self._clock.now(), time.time()
            for name, tally in grants.tallies(self._home, role.listing.id).items():
                if ledger := self._engine.ledgers.get(name):
                    ledger.restore(tally, now, date)
                    if tally.last_run > date:
                        # Or each start would begin the cooldown again, until the clock has caught up.
                        self._note_unsaved(name)
        self.reload()

    def reload(self) -> None:
        """Reads the grants again. What they no longer cover has stopped when this returns, or raises."""
        if self._role is None:
            return
        assert isinstance(self._role.playable, Package)
        try:
            access = grants.load(self._home, self._role.listing)
        except UserError:
            self._route([], Access())
            raise
        self._route(open_routes(self._role.playable, access, THIS_PLATFORM), access)

    def matches(self, source: Feed | str, notices: list[Notice]) -> list[Trigger]:
        """The triggers to run now."""
        now = self._clock.now()
        return self._record([verdict for each in notices for verdict in self._engine.notice(source, each, now)])

    def note_outcome(self, trigger: str, outcome: str) -> None:
        if self._role:
            self._history.settle(self._role.listing.id, trigger, outcome, time.time())

    def status(self) -> JsonObject:
        availability, troubles = self._watchers.availability, {}
        for trigger in dict.fromkeys(route.trigger for route in self._routes):
            feeds = [availability[r.feed] for r in self._routes if r.trigger == trigger and r.feed in availability]
            if failed := [each.detail for each in feeds if not each.available]:
                troubles[trigger] = {"reason": failed[0], "listening": len(failed) < len(feeds)}
        return {
            "watchers": sorted({feed.provider for feed, each in availability.items() if each.available}),
            "recentTriggers": self._history.runs(time.time()),
            "skippedTriggers": self._history.refusals(),
            "triggerTroubles": troubles,
        }

    def _route(self, routes: list[Route], access: Access) -> None:
        self._director.withdraw(frozenset(route.trigger for route in set(self._routes) - set(routes)))
        self._routes = routes
        self._engine.set_routes(routes)
        self._watchers.serve(routes, {pick.token: pick.value for pick in access.picks.values()})

    def _on_notice(self, feed: Feed, notice: Notice) -> None:
        if feed.provider == "time.schedule":
            notice = notice._replace(fields={LOCAL_TIME: datetime.now().isoformat()})
        elif feed.provider == "system.power" and not notice.before:
            # The first reading is news, but nothing has changed to it.
            notice = notice._replace(before=notice.fields)
        self._director.match(self.matches(feed, [notice]), time.monotonic())

    def _on_debounce(self) -> None:
        self._debounce_due = NEVER
        self._director.match(self._record(self._engine.advance(self._clock.now())), time.monotonic())

    def _record(self, verdicts: list[Verdict]) -> list[Trigger]:
        # Only ever brought forward: waking early costs less than setting a timer for each of 10,000 files.
        if (due := self._engine.deadline) < self._debounce_due:
            self._debounce_due = due
            self._debounce.start(due - self._clock.now())
        for trigger, refusal in verdicts:
            assert self._role
            if refusal:
                self._history.refused(self._role.listing.id, trigger.id, refusal, time.time())
            else:
                self._history.passed_on(self._role.listing.id, trigger.id, time.time())
                self._note_unsaved(trigger.id)
        return [trigger for trigger, refusal in verdicts if refusal is None]

    def _note_unsaved(self, trigger: str) -> None:
        self._unsaved.add(trigger)
        if not self._saving.active:
            self._saving.start(max(0.0, self._saved_at + _SAVING_SECONDS - self._clock.now()))

    def _save(self) -> None:
        self._saving.stop()
        unsaved, self._unsaved = self._unsaved, set()
        if unsaved and self._role and self._role.listing.source is not Source.PATH:
            self._saved_at, date = self._clock.now(), time.time()
            tallies = {name: self._engine.ledgers[name].tally(self._saved_at, date) for name in unsaved}
            # On a full disk the limits still hold until the pet quits.
            with suppress(UserError):
                grants.save_tallies(self._home, self._role.listing.id, tallies)
