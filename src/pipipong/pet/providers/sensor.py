"""A base for sensors. It releases what they hold, also when one fails half way through opening."""

from contextlib import ExitStack
from typing import Protocol, TypeVar

from pipipong.base.loop import Callback, Loop, Timer


class _Closable(Protocol):
    def close(self) -> None: ...


_Held = TypeVar("_Held", bound=_Closable | None)


class BaseSensor:
    source = ""
    poll_seconds: float | None = None

    def __init__(self, loop: Loop, changed: Callback) -> None:
        self._loop, self._changed = loop, changed
        self._resources = ExitStack()
        try:
            self._open()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._resources.close()

    def _open(self) -> None:
        raise NotImplementedError

    def _hold(self, resource: _Held) -> _Held:
        if resource is not None:
            self._resources.callback(resource.close)
        return resource

    def _timer(self, callback: Callback) -> Timer:
        timer = self._loop.timer(callback)
        self._resources.callback(timer.stop)
        return timer
