"""Whether something plays, from the system's media controls. What it is that plays is never asked."""

import ctypes
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from ctypes import byref
from ctypes.wintypes import HANDLE

from pipipong.base.i18n import tr
from pipipong.base.waker import Waker
from pipipong.pet.providers.interface import Playback, UnavailableError
from pipipong.pet.providers.sensor import BaseSensor
from pipipong.pet.providers.windows.api import guid, win32
from pipipong.pet.providers.windows.com import Handler, Interface

_MANAGER = "Windows.Media.Control.GlobalSystemMediaTransportControlsSessionManager"
_MANAGER_STATICS = guid("2050c4ee-11a0-57de-aed7-c97c70338245")
_ASYNC_INFO = guid("00000036-0000-0000-c000-000000000046")
_MULTITHREADED = 1
# Slots, in the order of windows.media.control.h. An event's remover follows its adder.
_REQUEST, _ASYNC_STATUS, _ASYNC_RESULT = 6, 7, 8
_CURRENT_SESSION, _ON_SESSION_CHANGED = 6, 8
_PLAYBACK_INFO, _ON_PLAYBACK_CHANGED, _PLAYBACK_STATUS = 9, 27, 7
_STILL_WORKING, _CHANGING_TRACK = 0, 2
_STATES: dict[int, Playback] = {4: "playing", 5: "paused"}
_PATIENCE_SECONDS = 0.5

_stirs: set[threading.Event] = set()


def _stir_all() -> None:
    for stir in list(_stirs):
        stir.set()


_SESSION_HANDLER = Handler(guid("228bd0ed-1fa2-5e9b-a6ec-42566173103b"), _stir_all)
_PLAYBACK_HANDLER = Handler(guid("2bdf1426-d41f-5896-897f-efc0b0fa7392"), _stir_all)


class PlaybackSensor(BaseSensor):
    """Each call goes to another process and may take its time, so a thread makes them."""

    def _open(self) -> None:
        self.source = tr("the system's media controls")
        self._state: Playback | None = None
        self._stir, self._answered, self._closing = threading.Event(), threading.Event(), threading.Event()
        self._waker = self._hold(Waker(self._loop, self._changed))
        self._thread = threading.Thread(target=self._work, name="playback", daemon=True)
        self._thread.start()
        self._resources.callback(self._stop)
        self._answered.wait(_PATIENCE_SECONDS)

    def read(self) -> Playback:
        if self._state is None:
            raise UnavailableError(tr("the system's media controls do not answer"))
        return self._state

    def _stop(self) -> None:
        self._closing.set()
        self._stir.set()
        self._thread.join(_PATIENCE_SECONDS)

    def _work(self) -> None:
        _stirs.add(self._stir)
        try:
            with suppress(OSError), ExitStack() as held:
                win32.RoInitialize(_MULTITHREADED)
                held.callback(win32.RoUninitialize)
                if manager := held.enter_context(self._request_manager()):
                    held.enter_context(_subscription(manager, _ON_SESSION_CHANGED, _SESSION_HANDLER))
                    while not self._closing.is_set():
                        self._follow_current_session(manager)
        finally:
            _stirs.discard(self._stir)
            self._tell(None)

    def _request_manager(self) -> Interface:
        name = HANDLE()
        with ExitStack() as held:
            win32.WindowsCreateString(_MANAGER, len(_MANAGER), byref(name))
            held.callback(win32.WindowsDeleteString, name)
            statics = held.enter_context(Interface())
            win32.RoGetActivationFactory(name, _MANAGER_STATICS, byref(statics.pointer))
            request = held.enter_context(statics.get(_REQUEST))
            progress = held.enter_context(request.as_interface(_ASYNC_INFO))
            while progress.number(_ASYNC_STATUS) == _STILL_WORKING:
                if self._closing.wait(0.02):
                    return Interface()
            return request.get(_ASYNC_RESULT)

    def _follow_current_session(self, manager: Interface) -> None:
        """Until anything changes."""
        self._stir.clear()
        with manager.get(_CURRENT_SESSION) as session, ExitStack() as held:
            status = None
            # A player may end while it is being asked.
            with suppress(OSError):
                if session:
                    held.enter_context(_subscription(session, _ON_PLAYBACK_CHANGED, _PLAYBACK_HANDLER))
                    with session.get(_PLAYBACK_INFO) as playback:
                        status = playback.number(_PLAYBACK_STATUS) if playback else None
            self._tell((self._state or "stopped") if status == _CHANGING_TRACK else _STATES.get(status or 0, "stopped"))
            if not self._closing.is_set():
                self._stir.wait()

    def _tell(self, state: Playback | None) -> None:
        self._state = state
        self._answered.set()
        self._waker.wake()


@contextmanager
def _subscription(source: Interface, slot: int, handler: Handler) -> Iterator[None]:
    token = ctypes.c_int64()
    source.call(slot, handler.pointer, byref(token))
    try:
        yield
    finally:
        with suppress(OSError):
            source.call(slot + 1, token)
