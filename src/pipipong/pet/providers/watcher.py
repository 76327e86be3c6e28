"""The watcher of every provider that has readings: all but the folder watch."""

from collections import deque
from collections.abc import Callable

from pipipong.base.loop import Callback, Loop
from pipipong.pet.model.notices import Notice
from pipipong.pet.providers.changes import RULES, Step
from pipipong.pet.providers.faults import discreet
from pipipong.pet.providers.interface import Availability, Clock, OpenSensor, Scope
from pipipong.pet.providers.monitor import Monitor


class SensorWatcher:
    def __init__(
        self,
        loop: Loop,
        scope: Scope,
        open_sensor: OpenSensor[object],
        on_notice: Callable[[Notice], None],
        on_availability: Callback,
    ) -> None:
        self._scope, self._rule = scope, RULES[scope.provider]
        self._on_notice, self._on_availability = on_notice, on_availability
        self._last: object | None = None
        self._clock, self._read_at = Clock(), 0.0
        self._told: Availability | None = None
        # Callbacks wait for a turn of their own, so that one may close this watcher, or any other.
        self._outbox: deque[Notice | Availability] = deque()
        self._delivery = loop.timer(self._deliver)
        self._monitor = Monitor(loop, open_sensor, self._on_reading)
        self._monitor.open()

    @property
    def availability(self) -> Availability:
        return self._monitor.availability

    def close(self) -> None:
        self._monitor.close()
        self._delivery.stop()
        self._outbox.clear()
        self._last = None

    def _on_reading(self, reading: object | None) -> float | None:
        if self._told not in (None, self.availability):
            self._outbox.append(self.availability)
        self._told = self.availability
        before, self._last = self._last, reading
        then, self._read_at = self._read_at, self._clock.now()
        if reading is not None and before is None:
            self._outbox += self._rule.first(reading)
        elif reading is not None:
            self._outbox += self._rule.between(Step(self._scope, before, reading, self._read_at - then))
        if self._outbox:
            self._delivery.start(0)
        return None if reading is None else self._rule.pace(self._scope, reading, self._monitor.announces_input)

    def _deliver(self) -> None:
        while self._outbox:
            news = self._outbox.popleft()
            with discreet():
                if isinstance(news, Notice):
                    self._on_notice(news)
                else:
                    self._on_availability()
