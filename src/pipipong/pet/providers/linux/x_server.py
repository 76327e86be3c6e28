"""X11 for sensors. Those on one loop share a connection, and its events arrive through that loop."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import reduce
from operator import or_
from typing import Any, ClassVar

from pipipong.base.i18n import tr
from pipipong.base.loop import Callback, Loop
from pipipong.pet.providers.faults import discreet
from pipipong.pet.providers.interface import UnavailableError
from pipipong.pet.providers.linux import x11

_LONGEST_PROPERTY_WORDS = 4096


def on_wayland() -> bool:
    return bool(os.environ.get("WAYLAND_DISPLAY"))


class XServer:
    """One sensor's use of the server. The events that it selects end with `close`."""

    def __init__(self, loop: Loop, on_event: Callable[[Any], object], on_lost: Callback) -> None:
        self._connection = _Connection.of(loop)
        self._connection.users.append(self)
        self.on_event, self.on_lost = on_event, on_lost
        self.display = self._connection.display
        self.root = self.display.screen().root
        self.masks: dict[int, int] = {}

    @contextmanager
    def asking(self) -> Iterator[None]:
        """Goes around every request."""
        from Xlib.error import ConnectionClosedError

        try:
            if not self._connection.lost:
                yield
                self._connection.catch_up()
                return
        except (ConnectionClosedError, OSError):
            self._connection.lose()
        raise UnavailableError(tr("the connection to the X server was lost"))

    def select(self, window: int, mask: int) -> None:
        self.masks[window] = mask
        if not mask:
            del self.masks[window]
        wanted = reduce(or_, (user.masks.get(window, 0) for user in self._connection.users), 0)
        self.window(window).change_attributes(event_mask=wanted)

    def window(self, number: int) -> Any:
        return self.display.create_resource_object("window", number)

    def atom(self, name: str) -> int:
        return int(self.display.get_atom(name))

    def numbers(self, window: int, name: str) -> Sequence[int]:
        return self._property(window, name, 32) or ()

    def texts(self, window: int, name: str) -> list[str]:
        text = bytes(self._property(window, name, 8) or b"").decode(errors="replace")
        return list(filter(None, text.split("\0")))

    def close(self) -> None:
        with suppress(UnavailableError), self.asking():
            for window in list(self.masks):
                self.select(window, 0)
        self._connection.release(self)

    def _property(self, window: int, name: str, bits: int) -> Any | None:
        """None also if the window has gone, or its owner has stored something of another kind."""
        from Xlib import X
        from Xlib.error import XError

        try:
            found = self.window(window).get_property(self.atom(name), X.AnyPropertyType, 0, _LONGEST_PROPERTY_WORDS)
        except XError:
            return None
        return found.value if found and found.format == bits else None


class _Connection:
    _open: ClassVar[dict[tuple[Loop, str], "_Connection"]] = {}

    @classmethod
    def of(cls, loop: Loop) -> "_Connection":
        key = loop, os.environ.get("DISPLAY", "")
        if key not in cls._open:
            if (display := x11.connect(key[1])) is None:
                raise UnavailableError(tr("there is no X server to ask"))
            cls._open[key] = cls(key, display)
        return cls._open[key]

    def __init__(self, key: tuple[Loop, str], display: Any) -> None:
        self._key, self.display = key, display
        self.users: list[XServer] = []
        self.lost = False
        self._watch = key[0].watch(display.fileno(), self._deliver)
        self._later = key[0].timer(self._deliver)

    def catch_up(self) -> None:
        """Events that came along with an answer wait in the library, where the loop would not hear of them."""
        self.display.flush()
        if self.display.pending_events():
            self._later.start(0)

    def release(self, user: XServer) -> None:
        if user in self.users:
            self.users.remove(user)
        if not self.users:
            self.lose()
            self._later.stop()

    def lose(self) -> None:
        if not self.lost:
            self.lost = True
            del self._open[self._key]
            self._watch.close()
            x11.disconnect(self.display)
            self._later.start(0)

    def _deliver(self) -> None:
        with discreet():
            while (event := self._next_event()) is not None:
                for user in list(self.users):
                    user.on_event(event)
        if self.lost:
            self._later.stop()
            for user in list(self.users):
                user.on_lost()

    def _next_event(self) -> Any | None:
        try:
            return self.display.next_event() if not self.lost and self.display.pending_events() else None
        except x11.failures():
            self.lose()
            return None
