"""What Qt's window flags leave out on Windows. Clear pixels of a layered window let clicks through by themselves."""

import atexit
import ctypes
import sys
import weakref

from PySide6.QtCore import QTimer
from PySide6.QtGui import QWindow
from PySide6.QtWidgets import QApplication, QMenu

from pipipong.base.windows.api import BOOL, DWORD, HANDLE, Library
from pipipong.pet.surface.desktop.native import Native

if sys.platform != "win32":
    raise ImportError("for Windows only")

_INT = ctypes.c_int
_EXTENDED_STYLE = -20
_WS_EX_TOOLWINDOW, _WS_EX_NOACTIVATE = 0x80, 0x08000000
_TOPMOST = _ANY_PROCESS = -1
_ONLY_RESTACK = 0x1 | 0x2 | 0x10 | 0x200  # SWP_NOSIZE, NOMOVE, NOACTIVATE, NOOWNERZORDER
_EVENT_SYSTEM_FOREGROUND, _WINEVENT_SKIPOWNPROCESS = 0x3, 0x2
_SM_SWAPBUTTON, _VK_LBUTTON, _VK_RBUTTON = 23, 0x1, 0x2
_RESTACKING_MS = 500
"""A window can be raised a moment after it was announced as the one in front."""

_EventHook = ctypes.WINFUNCTYPE(None, HANDLE, DWORD, HANDLE, _INT, _INT, DWORD, DWORD)
_user32 = Library(
    "user32",
    AllowSetForegroundWindow=(BOOL, _INT),
    GetAsyncKeyState=(ctypes.c_short, _INT),
    GetForegroundWindow=(HANDLE,),
    GetSystemMetrics=(_INT, _INT),
    GetWindowLongW=(_INT, HANDLE, _INT),
    SetForegroundWindow=(BOOL, HANDLE),
    SetWindowLongW=(_INT, HANDLE, _INT, _INT),
    SetWindowPos=(BOOL, HANDLE, HANDLE, _INT, _INT, _INT, _INT, DWORD),
    SetWinEventHook=(HANDLE, DWORD, DWORD, HANDLE, _EventHook, DWORD, DWORD, DWORD),
    UnhookWinEvent=(BOOL, HANDLE),
)
_call = _user32.unchecked


class PlatformNative(Native):
    def __init__(self) -> None:
        self._windows: list[weakref.ref[QWindow]] = []
        self._pet_window: int | None = None
        self._lent_by: int | None = None
        # Another window that stays on top covers the pet when it comes to the front. Which one it was is not read.
        self._on_foreground = _EventHook(lambda *_: self._follow_foreground())
        self._second_look = QTimer(singleShot=True, interval=_RESTACKING_MS)
        self._second_look.timeout.connect(self._stay_on_top)
        events = _EVENT_SYSTEM_FOREGROUND, _EVENT_SYSTEM_FOREGROUND
        hook = _call("SetWinEventHook")(*events, None, self._on_foreground, 0, 0, _WINEVENT_SKIPOWNPROCESS)
        atexit.register(self._unhook, hook)

    def adopt(self, window: QWindow) -> None:
        style = _call("GetWindowLongW")(handle := window.winId(), _EXTENDED_STYLE)
        _call("SetWindowLongW")(handle, _EXTENDED_STYLE, style | _WS_EX_TOOLWINDOW | _WS_EX_NOACTIVATE)
        self._windows = [*(each for each in self._windows if each()), weakref.ref(window)]
        self._pet_window = self._pet_window or handle

    def adopt_menu(self, menu: QMenu) -> None:
        """A menu gets keys, and hears of a click elsewhere, only while its program is in front."""
        menu.aboutToShow.connect(self._borrow_focus)
        menu.aboutToHide.connect(self._return_focus)

    def left_button_is_down(self) -> bool:
        # This call goes by the physical buttons.
        button = _VK_RBUTTON if _call("GetSystemMetrics")(_SM_SWAPBUTTON) else _VK_LBUTTON
        return bool(_call("GetAsyncKeyState")(button) < 0)

    def _unhook(self, hook: int | None) -> None:
        _call("UnhookWinEvent")(hook)

    def _follow_foreground(self) -> None:
        self._stay_on_top()
        self._second_look.start()

    def _stay_on_top(self) -> None:
        if QApplication.activePopupWidget() is None:
            for reference in self._windows:
                if (window := reference()) is not None and window.isVisible():
                    _call("SetWindowPos")(window.winId(), _TOPMOST, 0, 0, 0, 0, _ONLY_RESTACK)

    def _borrow_focus(self) -> None:
        self._lent_by = _call("GetForegroundWindow")()
        _call("SetForegroundWindow")(self._pet_window)

    def _return_focus(self) -> None:
        if self._lent_by and _call("GetForegroundWindow")() == self._pet_window:
            _call("SetForegroundWindow")(self._lent_by)
            # Until the next key or click, so that Settings can open in front.
            _call("AllowSetForegroundWindow")(_ANY_PROCESS)
