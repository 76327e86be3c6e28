"""When a `time.schedule` trigger is due, in local time."""

from datetime import datetime
from typing import NamedTuple

from pipipong.pet.model.triggers import When

DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_DAY = 24 * 60


class Period(NamedTuple):
    """One stretch of time in which the schedule holds."""

    start: int
    """In minutes since the calendar began."""
    minutes_in: int


def period_at(when: When, local: datetime) -> Period | None:
    """A range that crosses midnight belongs to the day on which it starts. Its end is not part of it."""
    hours = when.local_time_range
    start, end = (_minute_of(hours.start), _minute_of(hours.end)) if hours else (0, 0)
    now = local.toordinal() * _DAY + local.hour * 60 + local.minute
    minutes_in = (now - start) % _DAY
    began = now - minutes_in
    on_the_day = not when.days_of_week or DAYS[(began // _DAY - 1) % 7] in when.days_of_week
    return Period(began, minutes_in) if on_the_day and minutes_in < ((end - start) % _DAY or _DAY) else None


def is_on_the_beat(when: When, period: Period) -> bool:
    """The beat follows the clock, so a restart does not shift it. It counts from the start of a time range."""
    assert when.interval_minutes
    return (period.minutes_in + (0 if when.local_time_range else period.start)) % when.interval_minutes == 0


def _minute_of(time: str) -> int:
    return int(time[:2]) * 60 + int(time[3:])
