"""An alarm of the X Synchronization Extension, which rings once at the next input. It tells nothing about the input."""

import struct
from typing import Any

from Xlib.protocol import rq

_COUNTER = struct.Struct("=I8xH")
_ALL_ATTRIBUTES, _ABSOLUTE, _AT_OR_BELOW = 0x3F, 0, 3
_ALARM_NOTIFY = 1


def _head(minor: int) -> tuple[Any, ...]:
    return rq.Card8("opcode"), rq.Opcode(minor), rq.RequestLength()


def _reply(*fields: Any) -> Any:
    return rq.Struct(rq.ReplyCode(), rq.Pad(1), rq.Card16("sequence_number"), rq.ReplyLength(), *fields)


class _Initialize(rq.ReplyRequest):  # type: ignore[misc]
    _request = rq.Struct(*_head(0), rq.Card8("major"), rq.Card8("minor"), rq.Pad(2))
    _reply = _reply(rq.Pad(24))


class _ListSystemCounters(rq.ReplyRequest):  # type: ignore[misc]
    _request = rq.Struct(*_head(1))
    _reply = _reply(rq.Card32("count"), rq.Pad(20), rq.Binary("counters"))


class _CreateAlarm(rq.Request):  # type: ignore[misc]
    _request = rq.Struct(*_head(8), rq.Card32("alarm"), rq.Card32("mask"), rq.List("values", rq.Card32Obj))


class _DestroyAlarm(rq.Request):  # type: ignore[misc]
    _request = rq.Struct(*_head(11), rq.Card32("alarm"))


class IdleAlarm:
    def __init__(self, display: Any) -> None:
        self._wire = display.display
        self._extension = display.query_extension("SYNC")
        self._counter = self._find_counter() if self._extension else None
        self._alarm: int | None = None

    @property
    def works(self) -> bool:
        return self._counter is not None

    def set(self, below_ms: int) -> None:
        """For when the idle time falls that low. If it has already, the alarm rings at once."""
        if self._alarm is None:
            self._alarm = self._wire.allocate_resource_id()
            # The two 64-bit numbers, a value and a step of nought, go high half first.
            values = [self._counter, _ABSOLUTE, 0, below_ms, _AT_OR_BELOW, 0, 0, True]
            self._request(_CreateAlarm, alarm=self._alarm, mask=_ALL_ATTRIBUTES, values=values)

    def clear(self) -> None:
        if self._alarm is not None:
            self._request(_DestroyAlarm, alarm=self._alarm)
            self._wire.free_resource_id(self._alarm)
            self._alarm = None

    def has_rung(self, event: Any) -> bool:
        if self._alarm is None or event.type != self._extension.first_event + _ALARM_NOTIFY:
            return False
        alarm, state = struct.unpack_from("=I20xB", event.data)
        destroyed = 2
        return bool(alarm == self._alarm and state != destroyed)

    def _find_counter(self) -> int | None:
        self._request(_Initialize, major=3, minor=1)
        reply, offset = self._request(_ListSystemCounters), 0
        for _ in range(reply.count):
            counter, length = _COUNTER.unpack_from(reply.counters, offset)
            if reply.counters[offset + _COUNTER.size :][:length] == b"IDLETIME":
                return int(counter)
            offset += (_COUNTER.size + length + 3) & ~3
        return None

    def _request(self, kind: Any, **fields: object) -> Any:
        return kind(display=self._wire, opcode=self._extension.major_opcode, **fields)
