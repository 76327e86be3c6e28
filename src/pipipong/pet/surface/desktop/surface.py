"""The desktop as a `Surface`: the pet's window, its bubble, its menu and its tray icon."""

import sys
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QBitmap, QGuiApplication, QIcon, QImage, QRegion, QScreen
from PySide6.QtWidgets import QApplication, QSystemTrayIcon

from pipipong.base.i18n import tr
from pipipong.base.loop import Loop
from pipipong.pet.activity.view import Speech, View
from pipipong.pet.model.pet import DEFAULT_ANCHOR, Pet, Point
from pipipong.pet.renderer.protocol import Pixels, Raster
from pipipong.pet.surface import placement
from pipipong.pet.surface.desktop.bubble import Bubble
from pipipong.pet.surface.desktop.gaze import GazeFollower
from pipipong.pet.surface.desktop.menu import PetMenu
from pipipong.pet.surface.desktop.pet_window import PetWindow
from pipipong.pet.surface.gestures import gaze_direction
from pipipong.pet.surface.interface import Controls, Gesture, Surface
from pipipong.pet.surface.labels import FALLBACK_PICTURE, ICON, STATE_NAMES
from pipipong.pet.surface.placement import Box, Screen
from pipipong.pet.surface.sizing import window_raster

if TYPE_CHECKING:
    from pipipong.pet.surface.desktop.x11 import X11Desktop

_BUBBLE_SECONDS = 0.03
"""A flood of events repaints the bubble no more often than this."""
_FAREWELL_SECONDS = 5


class _Frame(NamedTuple):
    image: QImage
    shape: QRegion
    size: tuple[int, int]
    anchor: Point
    top: int
    """Of what is drawn. The bubble sits here, not above the clear part of the canvas."""


class DesktopSurface(Surface):
    kind = "window"

    def __init__(self, loop: Loop) -> None:
        self._loop = loop
        self._pet: Pet | None = None
        self._frame: _Frame | None = None
        self._top = 0
        self._view: View | None = None
        self._hidden = self._locked = False
        self._bubble: Bubble | None = None
        self._menu: PetMenu | None = None
        self._tray: QSystemTrayIcon | None = None
        self._x11: X11Desktop | None = None
        self._bubble_timer = loop.timer(self._update_bubble)
        self._farewell = loop.timer(self._update_bubble)
        self._screens_settled = loop.timer(self._fit_screens)

    def attach(self, controls: Controls) -> None:
        self._controls = controls
        self._window = PetWindow(self._loop, self, self._button_is_down)
        self._window.screenChanged.connect(self._note_screens)
        self._connect_x11()
        if self._x11:
            self._x11.refuse_shadow(self._window.winId())
        on_next_motion = self._x11.on_next_motion if self._x11 and self._x11.reports_motion else None
        self._gaze = GazeFollower(self._loop, on_next_motion, self._direction_to, controls.look)
        application = QGuiApplication.instance()
        assert isinstance(application, QGuiApplication)
        application.screenAdded.connect(self._watch_screen)
        application.screenRemoved.connect(self._note_screens)
        application.primaryScreenChanged.connect(self._note_screens)
        for screen in application.screens():
            self._watch_screen(screen)

    def settle(self) -> None:
        # Made even if there is no tray yet: at login it may come a moment later, and Qt then adds the icon.
        self._tray = QSystemTrayIcon(QIcon(str(ICON)))
        self._tray.setContextMenu(self._the_menu())
        self._tray.activated.connect(self._on_tray)
        self._update_tooltip()
        self._tray.show()

    def set_pet(self, pet: Pet, name: str) -> None:
        self._pet = pet
        self._top = sys.maxsize

    def raster(self) -> Raster | None:
        size, ratio = self._controls.preferences.size, self._window.devicePixelRatio()
        return window_raster(self._pet, size, ratio, self._hard_edges) if self._pet else None

    def prepare(self, pixels: Pixels) -> _Frame:
        assert self._pet
        raster = pixels.raster
        image = QImage(pixels.rgba, raster.width, raster.height, QImage.Format.Format_RGBA8888_Premultiplied)
        mask = QBitmap.fromData(QSize(raster.mask_width, raster.mask_height), pixels.mask, QImage.Format.Format_Mono)
        return self._frame_of(image, mask, self._pet.portrait.anchor)

    def draw(self, frame: _Frame) -> None:
        previous, self._frame = self._frame, frame
        self._window.composited = not self._hard_edges
        self._window.set_picture(frame.image, frame.shape)
        if previous is None or (previous.size, previous.anchor) != (frame.size, frame.anchor):
            self._top = frame.top
            self._place()
            self._window.setVisible(not self._hidden)
        elif frame.top < self._top:
            # It only ever rises, so that the bubble does not bob with the pet.
            self._top = frame.top
            self._update_bubble()

    def draw_fallback(self) -> None:
        size, ratio = self._controls.preferences.size, self._window.devicePixelRatio()
        image = QImage(str(FALLBACK_PICTURE)).scaledToWidth(
            round(size * ratio), Qt.TransformationMode.SmoothTransformation
        )
        mask = QBitmap.fromImage(image.scaledToWidth(size).createAlphaMask())
        self.draw(self._frame_of(image, mask, DEFAULT_ANCHOR))

    def present(self, view: View) -> None:
        previous, self._view = self._view, view
        if previous is None or previous.state is not view.state:
            self._update_tooltip()
        if (previous is None or previous.speech != view.speech) and not self._bubble_timer.active:
            self._bubble_timer.start(_BUBBLE_SECONDS)

    def set_visibility(self, hidden: bool, locked: bool) -> None:
        if hidden and not self._hidden:
            self._window.let_go()
            if not QSystemTrayIcon.isSystemTrayAvailable():
                self._farewell.start(_FAREWELL_SECONDS)
        self._hidden, self._locked = hidden, locked
        self._window.setVisible(self._frame is not None and not hidden)
        self._update_bubble()

    def follow_pointer(self, wanted: bool) -> None:
        self._gaze.set_enabled(wanted)

    def geometry(self) -> dict[str, int] | None:
        return self._window.box._asdict() if self._frame else None

    def close(self) -> None:
        if self._tray:
            self._tray.hide()
        for window in filter(None, (self._bubble, self._window)):
            window.dispose()
        if self._x11:
            self._x11.close()

    def on_gesture(self, gesture: Gesture) -> None:
        if gesture is Gesture.DROPPED and self._frame and (screens := _screens()):
            self._controls.change(spot=placement.spot_of(screens, self._window.box, self._frame.anchor))
            self._place()
        self._controls.gesture(gesture)

    def on_dragged(self) -> None:
        self._update_bubble()

    def on_menu(self, position: QPoint) -> None:
        self._the_menu().popup(position)

    @property
    def _hard_edges(self) -> bool:
        """Without a compositor nothing blends, and a half-clear pixel would be half black."""
        return sys.platform == "linux" and not (self._x11 and self._x11.has_compositor)

    def _connect_x11(self) -> None:
        if sys.platform == "linux":
            from pipipong.pet.providers.linux import x11
            from pipipong.pet.surface.desktop.x11 import X11Desktop

            if display := x11.connect():
                self._x11 = X11Desktop(self._loop, display, self._note_screens, self._stay_on_top)

    def _frame_of(self, image: QImage, mask: QBitmap, anchor: Point) -> _Frame:
        # The conversion also copies the pixels out of the message that they came in.
        image = image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
        image.setDevicePixelRatio(self._window.devicePixelRatio())
        shape = QRegion(mask)
        top = mask.height() // 2 if shape.isEmpty() else shape.boundingRect().top()
        return _Frame(image, shape, (mask.width(), mask.height()), anchor, top)

    def _the_menu(self) -> PetMenu:
        self._menu = self._menu or PetMenu(self._controls)
        return self._menu

    def _button_is_down(self) -> bool:
        if self._x11:
            return self._x11.left_button_is_down()
        return bool(QGuiApplication.mouseButtons() & Qt.MouseButton.LeftButton)

    def _direction_to(self, x: int, y: int) -> int | None:
        if not (self._pet and self._pet.gaze):
            return None
        box, eyes = self._window.box, self._pet.gaze.eyes
        return gaze_direction(x - box.x - eyes.x * box.width, y - box.y - eyes.y * box.height, box.width / 4)

    def _watch_screen(self, screen: QScreen) -> None:
        for signal in (screen.geometryChanged, screen.availableGeometryChanged, screen.logicalDotsPerInchChanged):
            signal.connect(self._note_screens)
        self._note_screens()

    def _note_screens(self, *_: object) -> None:
        # Changes come in bursts, and in the middle of one the list of screens is not to be trusted.
        self._screens_settled.start(0.05)

    def _fit_screens(self) -> None:
        self._controls.pixels_outdated()
        self._place()

    def _place(self) -> None:
        if self._frame is None or not (screens := _screens()):
            return
        if self._window.gestures.dragging:
            self._window.resize(*self._frame.size)
        else:
            box = placement.place(screens, self._controls.preferences.spot, self._frame.size, self._frame.anchor)
            self._window.setGeometry(*box)
        self._update_bubble()

    def _stay_on_top(self) -> None:
        if not self._locked and QApplication.activePopupWidget() is None:
            for window in (self._window, self._bubble):
                if window is not None and window.isVisible():
                    window.raise_()

    def _update_bubble(self) -> None:
        speech = self._view.speech if self._view else Speech()
        if self._hidden:
            # Without a tray nothing on the screen would say how to get the pet back.
            speech = Speech(tr("Run “pipipong” to bring me back.")) if self._farewell.active else Speech()
        if not (speech.text or speech.chips) or self._locked or self._frame is None or not (screens := _screens()):
            if self._bubble:
                self._bubble.hide()
            return
        if self._bubble is None:
            self._bubble = Bubble(self._controls.close_bubble)
            if self._x11:
                self._x11.refuse_shadow(self._bubble.winId())
        box, top = self._window.box, min(self._top, self._frame.top)
        drawn = Box(box.x, box.y + top, box.width, box.height - top)
        self._bubble.say(speech, drawn, screens, self._window.devicePixelRatio(), self._hard_edges)

    def _update_tooltip(self) -> None:
        # Our own words only: a tooltip is rich text.
        if self._tray and self._view:
            self._tray.setToolTip(f"PipiPong · {tr(STATE_NAMES[self._view.state])}")

    def _on_tray(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        if reason is QSystemTrayIcon.ActivationReason.Trigger:
            self._controls.set_hidden(not self._hidden)


def _screens() -> list[Screen]:
    """The primary one first."""

    def box(area: QRect) -> Box:
        return Box(area.x(), area.y(), area.width(), area.height())

    return [
        Screen(screen.name(), box(screen.geometry()), box(screen.availableGeometry()))
        for screen in QGuiApplication.screens()
        if not screen.geometry().isEmpty()
    ]
