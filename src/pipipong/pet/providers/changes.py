"""From one reading to the next: the notices that follow, and when to read again. No I/O."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Generic, NamedTuple, TypeVar

from pipipong.pet.model.conditions import Fields
from pipipong.pet.model.notices import AppName, Notice
from pipipong.pet.providers.interface import FULL_SCREEN, Displays, Playback, Power, Scope, Session

RETURN_SECONDS = 2.0
"""How often the idle time is read while the user is away."""
_MARGIN_SECONDS = 0.05
"""Timers and the clocks that they wait for do not agree to the millisecond."""
_Reading = TypeVar("_Reading")
_PLAYBACK_EVENTS = {"playing": "started", "paused": "paused", "stopped": "stopped"}


class Step(NamedTuple, Generic[_Reading]):
    scope: Scope
    before: _Reading
    now: _Reading
    seconds: float
    """Between the two readings."""


class Rule(NamedTuple):
    sensor: str
    """A function of `Sensors`."""
    between: Callable[[Step[Any]], Iterable[Notice]]
    first: Callable[[Any], Iterable[Notice]] = lambda _reading: ()
    pace: Callable[[Scope, Any, bool], float | None] = lambda _scope, _reading, _announces_input: None
    """Seconds until the next reading, where the reading itself tells."""


def is_among(wanted: Iterable[AppName], present: Iterable[AppName]) -> bool:
    names = {(kind, name.casefold()) for kind, name in wanted}
    return any((kind, name.casefold()) in names or ("any", name.casefold()) in names for kind, name in present)


def _flip(before: bool, now: bool, on: str, off: str) -> list[Notice]:
    return [] if before == now else [Notice(on if now else off)]


def _battery(power: Power) -> Fields:
    # Whole percents, as the user sees them. Some batteries report every hundredth.
    return {"battery.levelPercent": float(round(power.level_percent)), "battery.charging": power.charging}


def _power(step: Step[Power]) -> Iterator[Notice]:
    _, before, now, _ = step
    level = [Notice("batteryLevelChanged")] if round(before.level_percent) != round(now.level_percent) else []
    charging = _flip(before.charging, now.charging, "chargingStarted", "chargingStopped")
    saving = _flip(before.low_power, now.low_power, "lowPowerEntered", "lowPowerExited")
    return (Notice(each.event, _battery(now), _battery(before)) for each in (*charging, *level, *saving))


def _session(step: Step[Session]) -> list[Notice]:
    _, before, now, _ = step
    lock = _flip(before.locked, now.locked, "locked", "unlocked")
    sleep = _flip(before.sleeping, now.sleeping, "sleeping", "woke")
    return lock + sleep if now.sleeping else sleep + lock


def _displays(step: Step[Displays]) -> Iterator[Notice]:
    _, before, now, _ = step
    yield from (Notice("displayDisconnected") for _ in before.connected - now.connected)
    yield from (Notice("displayConnected") for _ in now.connected - before.connected)
    if now.primary is not None and now.primary != before.primary:
        yield Notice("primaryDisplayChanged")


def _idle(step: Step[float]) -> Iterator[Notice]:
    scope, before, now, seconds = step
    # On a return, the duration is that of the absence which it ends.
    duration = {"idle.durationSeconds": float(int(now if now > before else max(before, before + seconds - now)))}
    for threshold in sorted(set(scope.thresholds)):
        for notice in _flip(before >= threshold, now >= threshold, "thresholdReached", "activityResumed"):
            yield Notice(notice.event, duration, resource=str(threshold))


def _idle_pace(scope: Scope, idle: float, announces_input: bool) -> float | None:
    """No threshold can be reached sooner than by doing nothing, so an active user is hardly ever asked about."""
    waits = [threshold - idle + _MARGIN_SECONDS for threshold in scope.thresholds if idle < threshold]
    if not announces_input:
        waits += [min(RETURN_SECONDS, threshold / 2) for threshold in scope.thresholds if idle >= threshold]
    return min(waits, default=None)


def _applications(on: str, off: str) -> Callable[[Step[frozenset[AppName]]], list[Notice]]:
    def between(step: Step[frozenset[AppName]]) -> list[Notice]:
        scope, before, now, _ = step
        if before is now or before == now:
            return []
        notices = (
            notice._replace(resource=key)
            for key, names in scope.applications
            for notice in _flip(is_among(names, before), is_among(names, now), on, off)
        )
        return sorted(notices, key=lambda notice: notice.event == on)

    return between


def _playback(step: Step[Playback]) -> list[Notice]:
    _, before, now, _ = step
    # A player that opens with a track cued up has paused nothing.
    return [] if before == now or (before, now) == ("stopped", "paused") else [Notice(_PLAYBACK_EVENTS[now])]


RULES = {
    "time.schedule": Rule(
        "wall_clock",
        lambda step: [Notice("matched")] if step.before // 60 != step.now // 60 else [],
        pace=lambda _scope, now, _announces_input: 60 - now % 60 + _MARGIN_SECONDS,
    ),
    "system.power": Rule("power", _power, first=lambda now: [Notice("batteryLevelChanged", _battery(now))]),
    "system.session": Rule("session", _session),
    "system.network": Rule("online", lambda step: _flip(step.before, step.now, "online", "offline")),
    "display.configuration": Rule("displays", _displays),
    "system.idle": Rule("idle_seconds", _idle, pace=_idle_pace),
    "application.lifecycle": Rule("running", _applications("launched", "terminated")),
    "application.foreground": Rule("foreground", _applications("entered", "left")),
    "media.playback": Rule("playback", _playback),
    FULL_SCREEN: Rule(
        "full_screen",
        lambda step: _flip(step.before, step.now, "entered", "left"),
        first=lambda now: _flip(False, now, "entered", "left"),
    ),
}
