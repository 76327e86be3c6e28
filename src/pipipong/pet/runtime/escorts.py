"""Triggers that wait for a core action, to go before it, after it or in its place (PPAS §10.3)."""

from collections.abc import Collection
from dataclasses import replace

from pipipong.pet.model.pet import Mode, Reaction
from pipipong.pet.runtime.requests import Request
from pipipong.pet.runtime.timing import NEVER

PATIENCE_MS = 60_000
CAUSED_PATIENCE_MS = 6000
"""For a core action that the same event asked for. It can be held up by the answer to a click, and no longer."""


class Escorts:
    def __init__(self) -> None:
        self._waiting: list[tuple[Reaction, Request, float]] = []

    @property
    def deadline_ms(self) -> float:
        return min((until for _, _, until in self._waiting), default=NEVER)

    def add(self, reaction: Reaction, request: Request) -> bool:
        """False if this trigger is waiting already."""
        if any(other.cause == request.cause for _, other, _ in self._waiting):
            return False
        patience = CAUSED_PATIENCE_MS if reaction.is_caused else PATIENCE_MS
        self._waiting.append((reaction, request, request.asked_ms + patience))
        return True

    def expire(self, now_ms: float) -> list[Request]:
        return self._remove([each for each in self._waiting if each[2] <= now_ms])

    def withdraw(self, triggers: Collection[str]) -> list[Request]:
        return self._remove([each for each in self._waiting if each[1].cause and each[1].cause.trigger_id in triggers])

    def take(self, mode: Mode, core: Request, now_ms: float) -> Request | None:
        """The first that waits for `core` in this mode."""
        if core.cause or core.fallbacks or (core.is_protected and mode != "afterCore"):
            return None
        for index, (reaction, request, _) in enumerate(self._waiting):
            if (reaction.mode, reaction.core) == (mode, core.action):
                del self._waiting[index]
                return replace(request, asked_ms=now_ms, stands_for=0 if mode == "afterCore" else core.priority)
        return None

    def _remove(self, gone: list[tuple[Reaction, Request, float]]) -> list[Request]:
        self._waiting = [each for each in self._waiting if each not in gone]
        return [request for _, request, _ in gone]
