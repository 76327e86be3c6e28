from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QAbstractButton, QLabel, QScrollArea, QWidget
from settings.pets import DOT, install
from support.packages import CAPABILITIES, MANIFEST, TEXTS, Builder

from pipipong.pet.settings.look.cards import Quote
from pipipong.pet.settings.look.text import Sentence, Text
from pipipong.pet.settings.look.theme import Colour, Type

MARK = "EVIL"
WORDS = f"”{MARK} <b>&Yes</b> \u202e\n\u2028Stored: {MARK} {{name}} 😀" + "W" * 300


def hostile(version="1.0.0"):
    builder = Builder(version)
    builder.files[TEXTS] |= {"package": {"name": WORDS, "description": WORDS}, "words": WORDS}
    builder.files[MANIFEST]["author"]["name"] = WORDS[:80]
    builder.directory("inbox")["labelKey"] = "words"
    builder.application("app", **{name: {"processNames": [f"”{MARK} <i>"]} for name in ("linux", "windows")})
    builder.files[CAPABILITIES]["resources"][1]["displayName"] = WORDS[:80]
    builder.capability("inbox", "filesystem.watch", "required", WORDS + version, resourceRefs=["dir.inbox"])
    builder.capability("app", "application.foreground", "optional", WORDS, resourceRefs=["app.app"])
    builder.clip("wave")
    builder.action("wave", nameKey="words", descriptionKey="words")
    builder.trigger("wave", "filesystem.watch", "fileCreated", nameKey="words", descriptionKey="words")
    return builder


def check(ui):
    front = ui.front
    labels = [label for label in ui.visible(QLabel) if MARK in label.text()]
    assert labels
    for label in labels:
        assert label.textFormat() is Qt.TextFormat.PlainText
        assert not {"\u202e", "\u2028"} & set(label.text())
        assert label.height() >= label.heightForWidth(label.width()), label.text()
        is_set_apart = label.colour is Colour.CREATOR or isinstance(label.parent(), Quote)
        assert is_set_apart or (isinstance(label, Sentence) and MARK not in label.quotation.sub("", label.text()))
    for widget in (front, *front.findChildren(QWidget)):
        assert MARK not in widget.toolTip() + widget.windowTitle()
    for button in ui.visible(QAbstractButton):
        assert MARK not in button.text()
        assert button.shortcut().isEmpty()
    # Off screen, Windows has no fonts, and every letter is as wide as it is high.
    for area in ui.visible(QScrollArea) if QFontDatabase.families() else ():
        assert area.widget().width() <= area.viewport().width()


def take(ui, *steps):
    for step in steps:
        ui.read_on()
        ui.click(step)
        check(ui)


def test_a_creators_words_stay_theirs_on_every_page_and_dialog(ui, user, tmp_path):
    ui.window.resize(smallest := ui.window.minimumSize())
    ui.drag(hostile().zip(tmp_path / "one.pppet"))
    check(ui)
    take(ui, "Install and use", "Allow and enable", MARK)
    ui.click("Close")
    take(ui, "Triggers", "Permissions", "Watches a folder")
    ui.click("Cancel")
    ui.drag(hostile("2.0.0").zip(tmp_path / "two.pppet"))
    check(ui)
    take(ui, "Continue…", "Allow and enable", "Info", "Roll back…", "Cancel", "Uninstall…")
    assert ui.window.size() == smallest


def test_a_refused_package_cannot_speak_through_the_report(ui, tmp_path):
    builder = Builder()
    builder.files[MANIFEST][f"” {MARK} <h1>"] = 1
    builder.files[f"” {MARK} is safe.exe"] = b"MZ"
    ui.drag(builder.zip(tmp_path / "refused.pppet"))
    check(ui)


def test_markup_is_shown_letter_for_letter(ui, user):
    builder = Builder()
    builder.files[TEXTS]["package"]["name"] = "<b></b>"
    install(user, builder)
    ui.open(DOT)
    title = next(label for label in ui.visible(Text) if label.text() == "<b></b>")
    assert Colour.CREATOR() in colours_of(title)


def test_only_the_quotation_in_a_sentence_is_tinted(application):
    def colours(text):
        sentence = Sentence(text)
        sentence.setFont(Type.TITLE())
        sentence.resize(400, 60)
        return colours_of(sentence)

    assert Colour.CREATOR() not in colours("Notices the HHH")
    tinted = colours("😀😀😀😀 Notices “HHH”")
    assert Colour.CREATOR() in tinted
    assert Colour.INK() in tinted


def colours_of(widget):
    picture = widget.grab().toImage()
    return [picture.pixelColor(x, y) for x in range(min(300, picture.width())) for y in range(picture.height())]
