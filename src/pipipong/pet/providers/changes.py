"""From one reading to the next: the notices that follow, and when to read again. No I/O."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from pipipong.pet.model.conditions import Fields
from pipipong.pet.model.notices import AppName, Notice
from pipipong.pet.providers.interface import FULL_SCREEN, Displays, Playback, Power, Scope, Session

RETURN_SECONDS = 2.0
"""How often the idle time is read while the user is away."""
_MARGIN_SECONDS = 0.05
"""Timers and the clocks that they wait for do not agree to the millisecond."""
_PLAYBACK_EVENTS = {"playing": "started", "paused": "paused", "stopped": "stopped"}


class Rule(NamedTuple):
    sensor: str
    """A function of `Sensors`."""
    between: Callable[[Scope, Any, Any], Iterable[Notice]]
    first: Callable[[Any], Iterable[Notice]] = lambda _reading: ()
    pace: Callable[[Scope, Any], float | None] = lambda _scope, _reading: None
    """Seconds until the next reading, where the reading itself tells."""

    def notices(self, scope: Scope, before: object | None, now: object) -> list[Notice]:
        return list(self.first(now) if before is None else self.between(scope, before, now))


def is_among(wanted: Iterable[AppName], present: Iterable[AppName]) -> bool:
    known = {(kind, name.casefold()) for own_kind, name in present for kind in (own_kind, "any")}
    return any((kind, name.casefold()) in known for kind, name in wanted)


def _flip(before: bool, now: bool, on: str, off: str) -> list[Notice]:
    return [] if before == now else [Notice(on if now else off)]


def _battery(power: Power) -> Fields:
    # Whole percents, as the user sees them. Some batteries report every hundredth.
    return {"battery.levelPercent": float(round(power.level_percent)), "battery.charging": power.charging}


def _power(_scope: Scope, before: Power, now: Power) -> Iterator[Notice]:
    level = [Notice("batteryLevelChanged")] if round(before.level_percent) != round(now.level_percent) else []
    charging = _flip(before.charging, now.charging, "chargingStarted", "chargingStopped")
    saving = _flip(before.low_power, now.low_power, "lowPowerEntered", "lowPowerExited")
    return (Notice(each.event, _battery(now), _battery(before)) for each in (*charging, *level, *saving))


def _session(_scope: Scope, before: Session, now: Session) -> list[Notice]:
    lock = _flip(before.locked, now.locked, "locked", "unlocked")
    sleep = _flip(before.sleeping, now.sleeping, "sleeping", "woke")
    return lock + sleep if now.sleeping else sleep + lock


def _displays(_scope: Scope, before: Displays, now: Displays) -> Iterator[Notice]:
    yield from (Notice("displayDisconnected") for _ in before.connected - now.connected)
    yield from (Notice("displayConnected") for _ in now.connected - before.connected)
    if now.primary is not None and now.primary != before.primary:
        yield Notice("primaryDisplayChanged")


def _idle(scope: Scope, before: float, now: float) -> Iterator[Notice]:
    for threshold in sorted(set(scope.thresholds)):
        for notice in _flip(before >= threshold, now >= threshold, "thresholdReached", "activityResumed"):
            # On a return, the duration is that of the absence which it ends.
            duration = {"idle.durationSeconds": float(int(max(before, now)))}
            yield Notice(notice.event, duration, resource=str(threshold))


def _idle_pace(scope: Scope, idle: float) -> float | None:
    """No threshold can be reached sooner than by doing nothing, so an active user is hardly ever asked about."""
    waits = (
        threshold - idle + _MARGIN_SECONDS if idle < threshold else min(RETURN_SECONDS, threshold / 2)
        for threshold in scope.thresholds
    )
    return min(waits, default=None)


def _applications(on: str, off: str) -> Callable[[Scope, frozenset[AppName], frozenset[AppName]], list[Notice]]:
    def between(scope: Scope, before: frozenset[AppName], now: frozenset[AppName]) -> list[Notice]:
        if before == now:
            return []
        notices = (
            notice._replace(resource=key)
            for key, names in scope.applications
            for notice in _flip(is_among(names, before), is_among(names, now), on, off)
        )
        return sorted(notices, key=lambda notice: notice.event == on)

    return between


def _playback(_scope: Scope, before: Playback, now: Playback) -> list[Notice]:
    # A player that opens with a track cued up has paused nothing.
    return [] if before == now or (before, now) == ("stopped", "paused") else [Notice(_PLAYBACK_EVENTS[now])]


RULES = {
    "time.schedule": Rule(
        "wall_clock",
        lambda _scope, before, now: [Notice("matched")] if before // 60 != now // 60 else [],
        pace=lambda _scope, now: 60 - now % 60 + _MARGIN_SECONDS,
    ),
    "system.power": Rule("power", _power, first=lambda now: [Notice("batteryLevelChanged", _battery(now))]),
    "system.session": Rule("session", _session),
    "system.network": Rule("online", lambda _scope, before, now: _flip(before, now, "online", "offline")),
    "display.configuration": Rule("displays", _displays),
    "system.idle": Rule("idle_seconds", _idle, pace=_idle_pace),
    "application.lifecycle": Rule("running", _applications("launched", "terminated")),
    "application.foreground": Rule("foreground", _applications("entered", "left")),
    "media.playback": Rule("playback", _playback),
    FULL_SCREEN: Rule(
        "full_screen",
        lambda _scope, before, now: _flip(before, now, "entered", "left"),
        first=lambda now: _flip(False, now, "entered", "left"),
    ),
}
