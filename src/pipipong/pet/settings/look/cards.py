"""The surfaces that pages are built from."""

from PySide6.QtCore import QRectF, Qt, QVariantAnimation
from PySide6.QtGui import QHideEvent, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QGridLayout, QLayout, QProgressBar, QWidget

from pipipong.base.i18n import tr
from pipipong.base.text import plain
from pipipong.pet.settings.look import drawing, theme
from pipipong.pet.settings.look.layout import STRETCH, Part, at_top, column, row
from pipipong.pet.settings.look.text import Sentence, Text, note
from pipipong.pet.settings.look.theme import CARD_RADIUS, CONTROL_RADIUS, XL, XS, XXL, Colour, L, M, S, Tone, Type


class Icon(QWidget):
    """On a tile, unless it is as small as the text beside it."""

    def __init__(self, name: str, tone: Tone = Tone.PLAIN, side: int = XXL) -> None:
        super().__init__()
        self.name, self.tone = name, tone
        self.setFixedSize(side, side)

    def paintEvent(self, event: QPaintEvent) -> None:
        side = self.width()
        with drawing.painting(self) as painter:
            if side >= XXL:
                drawing.panel(painter, self.rect(), side * 0.28, self.tone.wash)
            drawing.icon(painter, self.name, QRectF(self.rect()).center(), self.tone.ink, max(drawing.ICON, side // 2))


class Panel(QWidget):
    def __init__(
        self, layout: QLayout, fill: Colour = Colour.CARD, edge: Colour | None = Colour.LINE, radius: int = CARD_RADIUS
    ) -> None:
        super().__init__()
        self.fill, self.edge, self._radius = fill, edge, radius
        self.setLayout(layout)

    def paintEvent(self, event: QPaintEvent) -> None:
        with drawing.painting(self) as painter:
            drawing.panel(painter, self.rect(), self._radius, self.fill, self.edge)


class Rule(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(1)

    def paintEvent(self, event: QPaintEvent) -> None:
        with drawing.painting(self) as painter:
            painter.fillRect(self.rect(), Colour.LINE())


def card(*rows: QWidget | QLayout | None) -> Panel:
    """With a line between each two rows."""
    parts = [part for each in rows if each is not None for part in (Rule(), each)]
    return Panel(column(*parts[1:], gap=0))


def section(heading: str, *parts: Part, hint: str = "") -> QLayout:
    return column(column(Text(heading, Type.STRONG), note(hint), gap=0), *parts)


def setting(icon: str, title: str | Text, hint: str | Text, *controls: QWidget) -> QLayout:
    explanation = note(hint) if isinstance(hint, str) else hint
    words = column(STRETCH, Text(title, Type.LABEL) if isinstance(title, str) else title, explanation, STRETCH, gap=0)
    for control in controls:
        control.setAccessibleDescription(explanation.text())
    box = row(Icon(icon), words, *controls, gap=M, grow=words)
    box.setContentsMargins(L, M, L, M)
    return box


def facts(entries: dict[str, str | QWidget], kind: Type = Type.BODY) -> QLayout:
    """Names on the left and values on the right. An empty value is left out."""
    grid = QGridLayout()
    grid.setContentsMargins(0, 0, 0, 0)
    grid.setHorizontalSpacing(L)
    grid.setVerticalSpacing(S if kind is Type.BODY else 2)
    grid.setColumnStretch(1, 1)
    for index, (name, value) in enumerate(entry for entry in entries.items() if entry[1] != ""):
        label = Text(name, kind, Colour.MUTED)
        label.setFixedWidth(label.sizeHint().width())
        grid.addWidget(label, index, 0)
        grid.addWidget(Sentence(value, kind) if isinstance(value, str) else value, index, 1)
    return grid


class Quote(Panel):
    """A creator's words, in a frame that they cannot leave, under a caption that they cannot change."""

    def __init__(self, words: str, caption: str = "", *, lines: int = 0) -> None:
        self.words = Text(plain(words, 1000), lines=lines)
        box = column(Text(caption or tr("In the creator's words"), Type.BADGE, Colour.CREATOR), self.words, gap=0)
        box.setContentsMargins(M + 2, S, M, S)
        super().__init__(box, Colour.CREATOR_WASH, None, CONTROL_RADIUS)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with drawing.painting(self) as painter:
            painter.setClipRect(0, 0, 3, self.height())
            drawing.panel(painter, self.rect(), CONTROL_RADIUS, Colour.CREATOR)


class Notice(Panel):
    """Something that the user should know, and perhaps a button that deals with it."""

    def __init__(self, text: str, tone: Tone = Tone.PLAIN, *controls: QWidget, lines: int = 0) -> None:
        self.words = Text(text, lines=lines)
        self._icon = Icon(tone.icon, tone, self.words.line_height)
        words = column(STRETCH, row(at_top(self._icon), self.words, grow=self.words), STRETCH, gap=0)
        box = row(words, *controls, grow=words)
        box.setContentsMargins(M, S, S, S)
        super().__init__(box, tone.wash, None, CONTROL_RADIUS)
        if not text:
            self.hide()

    def say(self, text: str, tone: Tone) -> None:
        self.fill, self._icon.name, self._icon.tone = tone.wash, tone.icon, tone
        self.words.say(text)
        self.setVisible(bool(text))
        self.update()


def empty_state(icon: str, title: str, hint: str, *controls: QWidget) -> QLayout:
    return column(
        STRETCH,
        row(STRETCH, Icon(icon, side=XXL + L), STRETCH),
        S,
        Text(title, Type.STRONG, centred=True),
        note(hint, centred=True),
        row(STRETCH, *controls, STRETCH, margin=S) if controls else None,
        STRETCH,
        gap=XS,
        margin=XL,
    )


class Progress(QProgressBar):
    """Until it is given a maximum, it only shows that work is going on."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setRange(0, 0)
        self.setFixedHeight(6)
        self.setAttribute(Qt.WidgetAttribute.WA_LayoutUsesWidgetRect)
        self._sweep = QVariantAnimation(self)
        self._sweep.setKeyValues([(0.0, 0.0), (0.5, 0.7), (1.0, 0.0)])
        self._sweep.setDuration(2000)
        self._sweep.setLoopCount(-1)
        self._sweep.valueChanged.connect(lambda _: self.update())

    def showEvent(self, event: QShowEvent) -> None:
        if not theme.current().still:
            self._sweep.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._sweep.stop()

    def paintEvent(self, event: QPaintEvent) -> None:
        start, share = (0, self.value() / self.maximum()) if self.maximum() else (self._sweep.currentValue() or 0, 0.3)
        with drawing.painting(self) as painter:
            drawing.panel(painter, self.rect(), 3, Colour.HOVER)
            drawing.panel(painter, QRectF(start * self.width(), 0, share * self.width(), 6), 3, Colour.ACCENT)
