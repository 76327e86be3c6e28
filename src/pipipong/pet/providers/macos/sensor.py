"""What every macOS sensor is: some subscriptions, and a function that reads."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from ctypes import POINTER, byref, c_char_p, c_int, c_uint32
from typing import Any, Generic, TypeVar

from pipipong.base import macos
from pipipong.base.i18n import tr
from pipipong.base.loop import Callback, Loop
from pipipong.pet.providers.interface import UnavailableError
from pipipong.pet.providers.macos import cocoa, run_loop
from pipipong.pet.providers.macos.cocoa import Handler, Observation

_Reading = TypeVar("_Reading")
_system = macos.Library(
    "System",
    notify_register_file_descriptor=(c_uint32, c_char_p, POINTER(c_int), c_int, POINTER(c_int)),
    notify_cancel=(c_uint32, c_int),
)


def require_login() -> macos.LoginSession:
    if (session := macos.login_session()) is None:
        raise UnavailableError(tr("this process is outside the Mac's graphical login, as it is over SSH"))
    return session


class Subscriptions:
    """Each calls its handler, if it has one, and then says that the reading may have changed."""

    def __init__(self, loop: Loop, changed: Callback) -> None:
        self._loop, self._changed = loop, changed
        self._held = ExitStack()
        self.uses_cocoa = False

    def to_system(self, name: str) -> None:
        """notify(3), which needs no run loop."""
        descriptor, token = c_int(), c_int()
        if status := _system.notify_register_file_descriptor(name.encode(), byref(descriptor), 0, byref(token)):
            raise UnavailableError(no_answer(f"notify {status}"))
        # Cancelling closes the descriptor.
        self._held.callback(_system.notify_cancel, token.value)

        def on_tokens() -> None:
            os.read(descriptor.value, 4096)
            self._changed()

        self._held.callback(self._loop.watch(descriptor.value, on_tokens).close)

    def to_workspace(self, symbol: str, handler: Handler | None = None) -> None:
        observation = self._observation(handler)
        observation.of_notification(cocoa.workspace().notificationCenter(), cocoa.constant("AppKit", symbol))

    def to_own(self, framework: str, symbol: str) -> None:
        self._observation(None).of_own_notification(framework, symbol)

    def to_broadcast(self, name: str, handler: Handler) -> None:
        self._observation(handler).of_broadcast(name)

    def to_property(self, owner: Callable[[], Any], key: str) -> None:
        self._observation(None).of_property(owner(), key)

    def close(self) -> None:
        self._held.close()

    def _observation(self, handler: Handler | None) -> Observation:
        if not self.uses_cocoa:
            self._held.enter_context(run_loop.kept_running(self._loop))
            self.uses_cocoa = True

        def on_notice(notification: Any) -> None:
            if handler:
                handler(notification)
            self._changed()

        observation = Observation(on_notice)
        self._held.callback(observation.close)
        return observation


class MacSensor(Generic[_Reading]):
    poll_seconds: float | None = None

    def __init__(
        self, source: str, subscribe: Callable[[Subscriptions], Callable[[], _Reading]], loop: Loop, changed: Callback
    ) -> None:
        self.source = source
        self._subscriptions = Subscriptions(loop, changed)
        with _explaining_failures(), ExitStack() as undo:
            undo.callback(self.close)
            self._read = subscribe(self._subscriptions)
            undo.pop_all()

    def read(self) -> _Reading:
        with _explaining_failures(), cocoa.pool() if self._subscriptions.uses_cocoa else nullcontext():
            return self._read()

    def close(self) -> None:
        self._subscriptions.close()


@contextmanager
def _explaining_failures() -> Iterator[None]:
    try:
        yield
    except UnavailableError:
        raise
    except ImportError:
        raise UnavailableError(tr("PyObjC is missing; reinstall PipiPong")) from None
    except Exception as error:
        # PyObjC picks a class for each Objective-C exception. The text could name an application.
        raise UnavailableError(no_answer(type(error).__name__)) from error


def no_answer(cause: str) -> str:
    return tr("macOS did not answer ({cause})", cause=cause)
