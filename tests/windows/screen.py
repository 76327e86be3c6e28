"""Windows' desktop with a plain window over it, and the means to look at it and use it, at a scale of 100%."""

import ctypes
import os
import subprocess
import time
from ctypes import wintypes

from PIL import ImageGrab
from support.pet import start_python, wait_for

BACKDROP = (0, 200, 0)
TOPMOST, TOOL_WINDOW, LAYERED, NO_ACTIVATE = 0x8, 0x80, 0x80000, 0x8000000
DOWN, UP, ENTER, ESCAPE = 0x28, 0x26, 0x0D, 0x1B
user32 = ctypes.WinDLL("user32")

_WINDOW = """
import sys
from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QApplication, QWidget

class Window(QWidget):
    def event(self, event):
        if event.type() in (QEvent.MouseButtonPress, QEvent.WindowDeactivate):
            with open(sys.argv[1], "a") as record:
                print("click" if event.type() == QEvent.MouseButtonPress else "lost focus", file=record)
        return super().event(event)

application, window = QApplication(), Window()
window.setWindowFlags(Qt.FramelessWindowHint | Qt.WindowType(int(sys.argv[3])))
window.setStyleSheet(f"background: rgb{sys.argv[2]}")
window.setGeometry(application.primaryScreen().geometry().adjusted(0, 0, 0, -1))
window.show()
print(window.winId(), flush=True)
application.exec()
"""


class Window:
    """An ordinary window that fills the screen, takes the focus, and records its clicks and each loss of focus."""

    def __init__(self, record, colour=BACKDROP, *, topmost=False):
        self._record = record
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self._process = start_python("-c", _WINDOW, record, colour, topmost * 0x40000, env=dict(os.environ), **pipes)
        self.handle = int(self._process.stdout.readline())
        wait_for(lambda: colour_at(5, 5) == colour)
        move(5, 5)
        click()
        wait_for(lambda: "click" in self.take_events())
        wait_for(self.has_focus)

    def has_focus(self):
        return user32.GetForegroundWindow() == self.handle

    def take_events(self):
        with self._record.open("a+") as record:
            record.seek(0)
            if events := record.read().splitlines():
                record.truncate(0)
        return events

    def close(self):
        self._process.kill()
        self._process.communicate()


def move(x, y):
    """In two steps, as a hand would: Qt may take the first for the pointer's entering, not for its moving."""
    for step in (1, 0):
        place = (((at * 2 + 1) << 15) // user32.GetSystemMetrics(axis) for axis, at in enumerate((x + step, y)))
        user32.mouse_event(0x8001, *place, 0, None)
        time.sleep(0.05)


def press():
    user32.mouse_event(0x2, 0, 0, 0, None)


def release():
    user32.mouse_event(0x4, 0, 0, 0, None)


def click():
    press()
    release()


def right_click():
    user32.mouse_event(0x8, 0, 0, 0, None)
    user32.mouse_event(0x10, 0, 0, 0, None)


def type_keys(*keys):
    for key in keys:
        for flags in (0, 0x2):
            user32.keybd_event(key, 0, flags, None)


def screenshot(x, y, width, height):
    return ImageGrab.grab((x, y, x + width, y + height))


def colour_at(x, y):
    surface = wintypes.HDC(user32.GetDC(None))
    colour = ctypes.windll.gdi32.GetPixel(surface, x, y)
    user32.ReleaseDC(None, surface)
    return colour & 255, colour >> 8 & 255, colour >> 16 & 255


def windows_of(pid):
    """The visible ones from the top down, as title: handle."""
    found, owner, title = {}, wintypes.DWORD(), ctypes.create_unicode_buffer(99)

    @ctypes.WINFUNCTYPE(wintypes.BOOL, ctypes.c_ssize_t, wintypes.LPARAM)
    def note(handle, _):
        user32.GetWindowThreadProcessId(handle, ctypes.byref(owner))
        if owner.value == pid and user32.IsWindowVisible(handle):
            user32.InternalGetWindowText(handle, title, len(title))
            user32.GetClassNameW(handle, kind := ctypes.create_unicode_buffer(99), len(kind))
            found["menu" if "Popup" in kind.value else title.value] = handle
        return True

    user32.EnumWindows(note, 0)
    return found


def box_of(handle):
    user32.GetWindowRect(handle, ctypes.byref(area := wintypes.RECT()))
    return area.left, area.top, area.right - area.left, area.bottom - area.top


def extended_style(handle):
    return user32.GetWindowLongW(handle, -20)
