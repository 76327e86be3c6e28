"""Finds our own session in logind."""

import os

from pipipong.pet.providers.linux.bus import Bus

NAME, PATH = "org.freedesktop.login1", "/org/freedesktop/login1"
MANAGER, SESSION = f"{NAME}.Manager", f"{NAME}.Session"


def own_session(system: Bus) -> str | None:
    """Its object path. `auto` also serves a process started by systemd."""
    for session in filter(None, (os.environ.get("XDG_SESSION_ID"), "auto")):
        path = system.call(NAME, PATH, f"{MANAGER}.GetSession", "s", session)
        if path and system.property(NAME, path, SESSION, "Id"):
            return str(path)
    sessions = system.call(NAME, PATH, f"{MANAGER}.ListSessions") or ()
    return next((str(path) for _, user, _, seat, path in sessions if user == os.getuid() and seat), None)
