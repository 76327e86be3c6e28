"""The pet's own window: it turns mouse events into gestures, and follows the pointer in a drag."""

import time
from collections.abc import Callable
from typing import Protocol

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QGuiApplication, QMouseEvent

from pipipong.base.loop import Loop
from pipipong.pet.surface.desktop.overlay import Overlay
from pipipong.pet.surface.gestures import GestureReader
from pipipong.pet.surface.interface import Gesture

_BUTTON_CHECK_SECONDS = 0.1
_DRAG_DISTANCE = 5


class Owner(Protocol):
    def on_gesture(self, gesture: Gesture) -> None: ...
    def on_pointed_at(self) -> None: ...
    def on_pressed(self) -> None: ...
    def on_dragged(self, dx: int, dy: int) -> None:
        """From where the button went down."""

    def on_menu(self, position: QPoint) -> None: ...


class PetWindow(Overlay):
    def __init__(self, loop: Loop, owner: Owner, button_is_down: Callable[[], bool]) -> None:
        super().__init__("PipiPong")
        self._owner, self._button_is_down = owner, button_is_down
        double_click_seconds = QGuiApplication.styleHints().mouseDoubleClickInterval() / 1000
        self.gestures = GestureReader(_DRAG_DISTANCE, double_click_seconds)
        self._grip = QPoint()
        self._seen_up = False
        self._while_down = loop.timer(self._check_button)

    def let_go(self) -> None:
        self._report(self.gestures.cancel(time.monotonic()))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Installed only during a hover, because it makes each of the window's events a call into Python."""
        if event.type() is QEvent.Type.Leave:
            self._report(self.gestures.leave())
        return False

    def mousePressEvent(self, event: QMouseEvent) -> None:
        position = event.globalPosition().toPoint()
        if event.button() is Qt.MouseButton.RightButton:
            self.let_go()
            self._owner.on_menu(position)
        elif event.button() is Qt.MouseButton.LeftButton:
            self._report(self.gestures.press(position.x(), position.y(), time.monotonic()))
            self._grip, self._seen_up = position, False
            self._owner.on_pressed()
            self._while_down.start(_BUTTON_CHECK_SECONDS)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not event.buttons() & Qt.MouseButton.LeftButton:
            if self.gestures.button_down:
                self.let_go()
            self._owner.on_pointed_at()
            self._report(self.gestures.hover(time.monotonic()))
            return
        position = event.globalPosition().toPoint()
        self._report(self.gestures.move(position.x(), position.y()))
        if self.gestures.dragging:
            self._owner.on_dragged(position.x() - self._grip.x(), position.y() - self._grip.y())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() is Qt.MouseButton.LeftButton:
            self._report(self.gestures.release(time.monotonic()))

    def _check_button(self) -> None:
        """A release can be lost to a screen lock or another program's grab. Twice up means that none is coming."""
        if not self.gestures.button_down:
            return
        seen_up_before, self._seen_up = self._seen_up, not self._button_is_down()
        if self._seen_up and seen_up_before:
            self.let_go()
            return
        if not self._seen_up:
            self._report(self.gestures.wait(time.monotonic()))
        self._while_down.start(_BUTTON_CHECK_SECONDS)

    def _report(self, gesture: Gesture | None) -> None:
        if gesture is Gesture.HOVER_STARTED:
            self.installEventFilter(self)
        elif gesture is Gesture.HOVER_ENDED:
            self.removeEventFilter(self)
        if gesture:
            self._owner.on_gesture(gesture)
