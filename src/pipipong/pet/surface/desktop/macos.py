"""Keeps the pet out of the Dock and off the keyboard focus, and on every Space.

Qt makes each of the pet's windows an NSPanel. Clicks pass through its clear pixels as long as nobody sets
`ignoresMouseEvents`, even to NO, so nothing here does.
"""

import os
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtGui import QGuiApplication, QWindow

from pipipong.pet.providers.macos import cocoa
from pipipong.pet.providers.macos.cocoa import Observation
from pipipong.pet.surface.desktop.native import Native

_STAY_IN_THE_BACKGROUND = "QT_MAC_DISABLE_FOREGROUND_APPLICATION_TRANSFORM"
_ACCESSORY_POLICY = 1
_RESIZABLE, _NON_ACTIVATING = 1 << 3, 1 << 7
_ON_ALL_SPACES, _STILL_IN_MISSION_CONTROL, _NOT_IN_THE_WINDOW_CYCLE = 1 << 0, 1 << 4, 1 << 6
_OVER_FULL_SCREEN, _NOT_OVER_FULL_SCREEN = 1 << 8, 1 << 9
_NO_ANIMATION = 2
_LEFT_BUTTON = 1


def before_qt() -> None:
    """Qt would give the process a Dock icon when it starts, and activate it when its loop does."""
    os.environ[_STAY_IN_THE_BACKGROUND] = "1"
    cocoa.stay_out_of_the_dock()


class PlatformNative(Native):
    def __init__(self) -> None:
        self._over_full_screen = True
        # A program without a bundle starts with a policy that allows no windows at all.
        cocoa.application().setActivationPolicy_(_ACCESSORY_POLICY)
        self._observations = (
            Observation(_on_launched).of_own_notification("AppKit", "NSApplicationDidFinishLaunchingNotification"),
            # Menus are panels too, and Qt makes one anew each time that it opens.
            Observation(_on_shown).of_own_notification("AppKit", "NSWindowDidChangeOcclusionStateNotification"),
        )

    def adopt(self, window: QWindow) -> None:
        if QGuiApplication.platformName() != "cocoa":
            # Only there is a window's id the address of a view.
            return
        panel = cocoa.object_at(window.winId()).window()
        # Qt's panels hide while their application is inactive, fade in and out, and can be resized by their edges.
        panel.setHidesOnDeactivate_(False)
        panel.setAnimationBehavior_(_NO_ANIMATION)
        panel.setStyleMask_(panel.styleMask() & ~_RESIZABLE)
        # Or “Hide Others” would take the pet away, and it has no Dock icon to bring it back.
        panel.setCanHide_(False)
        _never_activate(panel)
        self._assign_spaces(panel)

    def set_over_full_screen(self, wanted: bool) -> None:
        if wanted != self._over_full_screen:
            self._over_full_screen = wanted
            for window in cocoa.application().windows():
                if _is_qt_panel(window) and window.collectionBehavior() & _ON_ALL_SPACES:
                    self._assign_spaces(window)

    def left_button_is_down(self) -> bool:
        return bool(cocoa.find_class("AppKit", "NSEvent").pressedMouseButtons() & _LEFT_BUTTON)

    def _assign_spaces(self, panel: Any) -> None:
        # Replaced, not added to: Qt has set “move to the active Space”, and AppKit throws if it gets both.
        everywhere = _ON_ALL_SPACES | _STILL_IN_MISSION_CONTROL | _NOT_IN_THE_WINDOW_CYCLE
        full_screen = _OVER_FULL_SCREEN if self._over_full_screen else _NOT_OVER_FULL_SCREEN
        panel.setCollectionBehavior_(everywhere | full_screen)


def _is_qt_panel(window: Any) -> bool:
    return bool(window.isKindOfClass_(cocoa.find_class("AppKit", "QNSPanel")))


def _never_activate(panel: Any) -> None:
    panel.setStyleMask_(panel.styleMask() | _NON_ACTIVATING)
    # AppKit tells the window server of this style only when it makes a panel. The private call tells it afterwards.
    if panel.respondsToSelector_("_setPreventsActivation:"):
        panel._setPreventsActivation_(True)


def _on_shown(notification: Any) -> None:
    window = notification.object()
    if _is_qt_panel(window) and not window.styleMask() & _NON_ACTIVATING:
        _never_activate(window)


def _on_launched(_notification: object) -> None:
    # Settings would inherit the variable, and open behind everything. Qt has read it by the loop's next turn.
    QTimer.singleShot(0, lambda: os.environ.pop(_STAY_IN_THE_BACKGROUND, None))
