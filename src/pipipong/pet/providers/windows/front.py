"""The window in front: whose it is, and whether it fills the screen."""

from ctypes import byref, sizeof
from ctypes.wintypes import RECT

from pipipong.pet.model.notices import AppName
from pipipong.pet.providers.sensor import BaseSensor
from pipipong.pet.providers.windows import api, programs
from pipipong.pet.providers.windows.api import win32
from pipipong.pet.providers.windows.mailbox import FRONT_CHANGED, Mailbox

APP_BAR_MESSAGE = 0x8001
_GAP_SECONDS = 0.15
"""No window is in front between two, and the event may come before the change."""
_ADD_BAR, _REMOVE_BAR = 0, 1
_STYLE, _CAPTION = -16, 0xC0_0000
_NEAREST_MONITOR = 2


class ForegroundSensor(BaseSensor):
    source = "Windows"

    def _open(self) -> None:
        self._names: frozenset[AppName] = frozenset()
        self._gap = self._timer(self._changed)
        self._hold(Mailbox(self._loop, {FRONT_CHANGED}, self._on_message))

    def read(self) -> frozenset[AppName]:
        window = win32.GetForegroundWindow()
        if not (window and programs.is_ours(window)):
            names = programs.of_window(window).names if window else frozenset()
            self._names = names if names or not self._gap.active else self._names
        return self._names

    def _on_message(self, _message: int, _value: int) -> None:
        self._gap.start(_GAP_SECONDS)
        self._changed()


class FullScreenSensor(BaseSensor):
    """The shell tells toolbars when an application goes full screen, so the mailbox signs up as one of no size."""

    source = "Windows"

    def _open(self) -> None:
        self._settling = self._timer(self._changed)
        self._shell_restarted = win32.RegisterWindowMessageW("TaskbarCreated")
        wanted = {FRONT_CHANGED, APP_BAR_MESSAGE, self._shell_restarted}
        window = self._hold(Mailbox(self._loop, wanted, self._on_message)).window
        self._bar = api.AppBar(sizeof(api.AppBar), window, APP_BAR_MESSAGE)
        win32.SHAppBarMessage(_ADD_BAR, byref(self._bar))
        self._resources.callback(win32.SHAppBarMessage, _REMOVE_BAR, byref(self._bar))

    def read(self) -> bool:
        window = win32.GetForegroundWindow()
        # The desktop and the task switcher cover the screen too, and so does a maximized window if the taskbar hides.
        if not window or programs.is_ours(window) or programs.pid_of(window) == programs.pid_of(win32.GetShellWindow()):
            return False
        if win32.GetWindowLongW(window, _STYLE) & _CAPTION == _CAPTION:
            return False
        box, monitor = RECT(), api.MonitorInfo(sizeof(api.MonitorInfo))
        handle = win32.MonitorFromWindow(window, _NEAREST_MONITOR)
        if not (win32.GetWindowRect(window, byref(box)) and win32.GetMonitorInfoW(handle, byref(monitor))):
            return False
        screen = monitor.whole
        return all(
            (box.left <= screen.left, box.top <= screen.top, box.right >= screen.right, box.bottom >= screen.bottom)
        )

    def _on_message(self, message: int, _value: int) -> None:
        if message == self._shell_restarted:
            win32.SHAppBarMessage(_ADD_BAR, byref(self._bar))
        self._settling.start(_GAP_SECONDS)
