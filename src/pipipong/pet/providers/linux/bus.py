"""A D-Bus connection whose failures are `None`, and whose signals arrive through the event loop."""

import os
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from pipipong.base.loop import Loop, Watch

CALL_SECONDS = 0.5
LOGIND, LOGIND_PATH = "org.freedesktop.login1", "/org/freedesktop/login1"
LOGIND_MANAGER, LOGIND_SESSION = f"{LOGIND}.Manager", f"{LOGIND}.Session"
PROPERTIES = "org.freedesktop.DBus.Properties"

Signal = Callable[[str, tuple[Any, ...]], None]


class Bus:
    def __init__(self, connection: Any) -> None:
        self._connection = connection
        self._signals: deque[Any] = deque(maxlen=64)
        self._watch: Watch | None = None
        self.open = True

    @classmethod
    def connect(cls, kind: Literal["SYSTEM", "SESSION"]) -> "Bus | None":
        variable = f"DBUS_{kind}_BUS_ADDRESS"
        if not os.environ.get(variable) and not (kind == "SYSTEM" and Path("/var/run/dbus/system_bus_socket").exists()):
            return None
        from jeepney.io.blocking import open_dbus_connection

        try:
            return cls(open_dbus_connection(kind, auth_timeout=CALL_SECONDS))
        except (OSError, ValueError, RuntimeError, KeyError):
            return None

    def call(self, name: str, path: str, method: str, signature: str | None = None, *arguments: object) -> Any:
        """The first value that `method`, given with its interface, returns."""
        from jeepney import DBusAddress, MessageFlag, MessageType, new_method_call

        interface, _, member = method.rpartition(".")
        message = new_method_call(DBusAddress(path, name, interface), member, signature, arguments)
        message.header.flags |= MessageFlag.no_auto_start
        try:
            reply = self._connection.send_and_get_reply(message, timeout=CALL_SECONDS)
        except OSError:
            return None
        return reply.body[0] if reply.header.message_type is MessageType.method_return and reply.body else None

    def property(self, name: str, path: str, interface: str, key: str) -> Any:
        variant = self.call(name, path, f"{PROPERTIES}.Get", "ss", interface, key)
        return variant[1] if variant else None

    def has_owner(self, name: str) -> bool:
        return self._ask_bus("NameHasOwner", name) is True

    def subscribe(self, **rule: str) -> None:
        from jeepney import MatchRule

        match = MatchRule(type="signal", **rule)
        # Signals carry their sender's unique name, so the well-known one is for the bus to match, not for us.
        local = MatchRule(type="signal", **{key: value for key, value in rule.items() if key != "sender"})
        self._connection.filter(local, queue=self._signals)
        self._ask_bus("AddMatch", match.serialise())

    def listen(self, loop: Loop, on_signal: Signal) -> None:
        self._watch = loop.watch(self._connection.sock.fileno(), lambda: self._deliver(on_signal))
        self._deliver(on_signal)

    def close(self) -> None:
        if self._watch:
            self._watch.close()
        if self.open:
            self.open = False
            with suppress(OSError):
                self._connection.close()

    def _ask_bus(self, method: str, argument: str) -> Any:
        return self.call(
            "org.freedesktop.DBus", "/org/freedesktop/DBus", f"org.freedesktop.DBus.{method}", "s", argument
        )

    def _deliver(self, on_signal: Signal) -> None:
        from jeepney import HeaderFields

        try:
            while True:
                self._connection.recv_messages(timeout=0)
        except TimeoutError:
            pass
        except OSError:
            self.close()
        while self._signals:
            message = self._signals.popleft()
            # One addressed to us alone has bypassed the bus's check of the sender.
            if HeaderFields.destination not in message.header.fields:
                on_signal(message.header.fields[HeaderFields.member], message.body)


def own_login_session(system: Bus) -> str | None:
    """The object path of the logind session that we run in. `auto` also serves a process started by systemd."""
    for session in filter(None, (os.environ.get("XDG_SESSION_ID"), "auto")):
        if path := system.call(LOGIND, LOGIND_PATH, f"{LOGIND_MANAGER}.GetSession", "s", session):
            return str(path)
    sessions = system.call(LOGIND, LOGIND_PATH, f"{LOGIND_MANAGER}.ListSessions") or ()
    return next((str(path) for _, user, _, seat, path in sessions if user == os.getuid() and seat), None)
