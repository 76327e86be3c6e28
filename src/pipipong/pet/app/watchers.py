"""Keeps exactly the watchers that some route needs."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from pipipong.base.loop import Loop
from pipipong.pet import providers
from pipipong.pet.model.notices import Notice
from pipipong.pet.model.triggers import PROVIDERS, Consent
from pipipong.pet.providers.interface import Availability, Scope, Watcher
from pipipong.pet.triggers.routes import Feed, Route


class Watchers:
    def __init__(self, loop: Loop, on_notice: Callable[[Feed, Notice], None]) -> None:
        self._loop, self._on_notice = loop, on_notice
        self._open: dict[Feed, tuple[Scope, Watcher]] = {}

    @property
    def availability(self) -> dict[Feed, Availability]:
        return {feed: watcher.availability for feed, (_, watcher) in self._open.items()}

    def serve(self, routes: list[Route], folders: Mapping[str, str]) -> None:
        """`folders` is by token. This is the only place where a token becomes a path."""
        feeds = {route.feed for route in routes if PROVIDERS[route.feed.provider].consent is not Consent.NONE}
        wanted = {feed: _scope(feed, [route for route in routes if route.feed == feed], folders) for feed in feeds}
        for feed in [feed for feed, (scope, _) in self._open.items() if wanted.get(feed) != scope]:
            self._open.pop(feed)[1].close()
        for feed, scope in wanted.items():
            if feed not in self._open:
                self._open[feed] = (
                    scope,
                    providers.watch(self._loop, scope, partial(self._on_notice, feed), lambda: None),
                )


def _scope(feed: Feed, routes: list[Route], folders: Mapping[str, str]) -> Scope:
    return Scope(
        feed.provider,
        applications=tuple(sorted({route.resource or "": route.names for route in routes if route.names}.items())),
        thresholds=tuple(sorted({route.threshold_seconds for route in routes if route.threshold_seconds})),
        folder=Path(folders[feed.token]) if feed.token else None,
        recursive=feed.recursive,
        settle_ms=feed.settle_ms,
    )
