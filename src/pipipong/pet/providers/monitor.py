"""Holds a sensor open, reads it when there is cause, and opens it again after a failure."""

from collections.abc import Callable
from typing import Generic, TypeVar

from pipipong.base.loop import Loop
from pipipong.pet.providers.faults import discreet, reason_for
from pipipong.pet.providers.interface import Availability, LimitError, OpenSensor, Sensor

FIRST_RETRY_SECONDS, LAST_RETRY_SECONDS = 1.0, 120.0
LIMIT_RETRY_SECONDS = 600.0
_Reading = TypeVar("_Reading")


class Monitor(Generic[_Reading]):
    """`on_reading` gets None for a failure. It may answer with the seconds until it wants the next reading.

    A sensor whose `read` fails stays open until the next retry, so that it can say when the cause has gone.
    """

    def __init__(
        self, loop: Loop, open_sensor: OpenSensor[_Reading], on_reading: Callable[[_Reading | None], float | None]
    ) -> None:
        self._loop, self._open_sensor, self._on_reading = loop, open_sensor, on_reading
        self._sensor: Sensor[_Reading] | None = None
        self._poll, self._retry = loop.timer(self.read), loop.timer(self.open)
        self._retry_seconds = FIRST_RETRY_SECONDS
        self.availability = Availability(False, "")

    @property
    def announces_input(self) -> bool:
        return bool(getattr(self._sensor, "announces_input", False))

    def open(self) -> None:
        self.close()
        try:
            self._sensor = self._open_sensor(self._loop, self.read)
        except Exception as error:  # noqa: BLE001 - a watcher never raises
            self._fail(error)
        else:
            self.read()

    def read(self) -> None:
        if (sensor := self._sensor) is None:
            return
        try:
            reading = sensor.read()
        except Exception as error:  # noqa: BLE001 - a watcher never raises
            self._fail(error)
            return
        self._retry.stop()
        self._retry_seconds = FIRST_RETRY_SECONDS
        self.availability = Availability(True, sensor.source)
        waits = [wait for wait in (self._on_reading(reading), sensor.poll_seconds) if wait is not None]
        if waits and self._sensor:
            self._poll.start(min(waits))
        else:
            self._poll.stop()

    def close(self) -> None:
        self._poll.stop()
        self._retry.stop()
        sensor, self._sensor = self._sensor, None
        if sensor:
            with discreet():
                sensor.close()

    def _fail(self, error: Exception) -> None:
        self._poll.stop()
        self.availability = Availability(False, reason_for(error))
        if not self._retry.active:
            self._retry.start(LIMIT_RETRY_SECONDS if isinstance(error, LimitError) else self._retry_seconds)
            self._retry_seconds = min(self._retry_seconds * 2, LAST_RETRY_SECONDS)
        self._on_reading(None)
