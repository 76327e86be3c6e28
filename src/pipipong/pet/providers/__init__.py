"""What the system can tell us (PPAS §11): one interface, and a folder for each platform."""

import sys
from collections.abc import Callable

from pipipong.base.i18n import tr
from pipipong.base.loop import Loop
from pipipong.pet.providers.interface import IdleProvider, Provider, SessionEvent, Unsupported


def open_idle() -> IdleProvider:
    if sys.platform == "linux":
        from pipipong.pet.providers.linux.idle import LinuxIdle

        return LinuxIdle()
    return Unsupported("system.idle", tr("not supported on this platform"))


def open_session(loop: Loop, on_event: Callable[[SessionEvent], None]) -> Provider:
    if sys.platform == "linux":
        from pipipong.pet.providers.linux.session import LinuxSession

        return LinuxSession(loop, on_event)
    return Unsupported("system.session", tr("not supported on this platform"))
