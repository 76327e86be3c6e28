"""What lies over the window for a moment: news of what was done, and the target for a drop."""

from PySide6.QtCore import QPointF, QRect, Qt, QTimer
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent, QPaintEvent
from PySide6.QtWidgets import QWidget

from pipipong.base.i18n import tr
from pipipong.base.text import plain
from pipipong.pet.settings.look import drawing
from pipipong.pet.settings.look.theme import CARD_RADIUS, XL, XXL, Colour, L, M, S, Type, scaled

_SHOWN_MS = 4000


class _Overlay(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._under = parent
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    def appear(self, box: QRect) -> None:
        self.setGeometry(box)
        self.show()
        self.raise_()


class Toast(_Overlay):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._timer = QTimer(self, singleShot=True, interval=_SHOWN_MS)
        self._timer.timeout.connect(self.hide)

    def say(self, text: str) -> None:
        self.setAccessibleName(plain(text))
        room, height = self._under.rect(), scaled(38)
        width = min(drawing.width_of(self.accessibleName(), Type.LABEL) + XXL + XL, room.width() - 2 * XXL)
        self.appear(QRect((room.width() - width) // 2, room.height() - height - XL, width, height))
        self.update()
        self._timer.start()
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, self.accessibleName()))

    def paintEvent(self, event: QPaintEvent) -> None:
        with drawing.painting(self) as painter:
            drawing.panel(painter, self.rect(), self.height() / 2, Colour.INK)
            drawing.icon(painter, "check", QPointF(XL, self.height() / 2), Colour.PAGE, L)
            drawing.line(
                painter, self.rect().adjusted(XXL + S, 0, -L, 0), self.accessibleName(), Type.LABEL, Colour.PAGE
            )


class DropTarget(_Overlay):
    def paintEvent(self, event: QPaintEvent) -> None:
        middle = self.rect().center()
        with drawing.painting(self) as painter:
            painter.fillRect(self.rect(), Colour.PAGE())
            drawing.panel(
                painter, self.rect().adjusted(M, M, -M, -M), CARD_RADIUS, Colour.ACCENT_WASH, Colour.ACCENT, 2
            )
            drawing.icon(painter, "tray", QPointF(middle.x(), middle.y() - XXL), Colour.ACCENT, XXL + L)
            words = QRect(0, middle.y(), self.width(), scaled(XXL))
            drawing.line(painter, words, tr("Drop to import"), Type.HEADING, Colour.ACCENT, drawing.CENTRE)
            hint = tr("Each pack is checked first. Nothing is installed until you say so.")
            drawing.line(painter, words.translated(0, words.height()), hint, Type.BODY, Colour.MUTED, drawing.CENTRE)
