"""One capability as a card: the same in the consent dialog and on a pet's page."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import groupby

from PySide6.QtWidgets import QLayout, QWidget

from pipipong.base.i18n import tr
from pipipong.base.i18n import translatable as _
from pipipong.base.text import plain
from pipipong.pet.formats.ppas.consent import GROUP_NAMES, Entry, Subject, quoted, vague_warning
from pipipong.pet.settings import pickers
from pipipong.pet.settings.look.cards import Icon, Notice, Panel, Quote, facts, section
from pipipong.pet.settings.look.controls import Button, Switch
from pipipong.pet.settings.look.layout import STRETCH, at_top, column, fill, row
from pipipong.pet.settings.look.text import Sentence, Text, note
from pipipong.pet.settings.look.theme import CONTROL_RADIUS, Colour, L, M, S, Tone, Type
from pipipong.pet.settings.tasks import Tasks
from pipipong.pet.settings.wording import PROVIDER_ICONS, capitalised

_GROUP_HINTS = {
    "required": _("The pet asks for these before it is enabled."),
    "optional": _("Off until you switch them on. The pet works without them."),
    "declarations": _("These say nothing about what you are doing."),
}
_MOST_REPEATS = 3
"""Of one subject's picker. A hundred capabilities may share a hundred subjects."""
OnPick = Callable[[str, str], object]
"""Takes a subject's id, and the folder or application that was picked for it."""


class PickRow(Panel):
    def __init__(self, subject: Subject, tasks: Tasks, on_pick: OnPick) -> None:
        self._subject, self._tasks, self._on_pick = subject, tasks, on_pick
        self._value = Text()
        self.button = Button(tr("Choose…"), self._ask)
        label = quoted(subject.label)
        caption = tr("Folder for {name}", name=label) if subject.is_folder else tr("Application for {name}", name=label)
        self.button.setAccessibleDescription(caption)
        words = column(Sentence(caption, Type.SMALL, Colour.MUTED), self._value, gap=0)
        box = row(words, self.button, gap=M, grow=words)
        box.setContentsMargins(M, S, S, S)
        super().__init__(box, Colour.WELL, None, CONTROL_RADIUS)

    def show_pick(self, value: str | None) -> None:
        if not self._subject.matches:
            text = plain(value, 1000) if value else tr("Not chosen yet, so nothing is watched.")
        elif value:
            text = tr("{name}, instead of the one that the pet names", name=plain(value, 1000))
        else:
            text = tr("The one that the pet names")
        is_settled = bool(value or self._subject.matches)
        self._value.colour = Colour.INK if is_settled else Colour.WARNING
        self._value.say(text)
        self.button.setText(tr("Change…") if is_settled else tr("Choose…"))

    def _ask(self) -> None:
        if self._subject.is_folder:
            pickers.pick_folder(self, lambda folder: self._on_pick(self._subject.id, str(folder)))
        else:
            pickers.ApplicationPicker(self, self._tasks, lambda name: self._on_pick(self._subject.id, name))


class PermissionCard(Panel):
    def __init__(self, entry: Entry, tasks: Tasks, on_pick: OnPick, flip: Callable[[bool], object] | None) -> None:
        self.entry, self._tasks, self._on_pick = entry, tasks, on_pick
        self.switch = Switch(entry.notice, flip) if flip else None
        self.pick_rows: dict[str, PickRow] = {}
        self._icon, self._standing = Icon(PROVIDER_ICONS[entry.provider]), note()
        matches = ", ".join(quoted(name) for subject in entry.subjects for name in subject.matches)
        data = {
            tr("Matches"): matches,
            tr("Data"): capitalised(entry.data),
            tr("Stored"): tr("Nothing is kept"),
            tr("Uploaded"): tr("Nothing leaves this computer"),
        }
        heading = column(STRETCH, Sentence(entry.notice, Type.STRONG), self._standing, STRETCH, gap=0)
        self._box = column(
            row(at_top(self._icon), heading, self.switch and at_top(self.switch), gap=M, grow=heading),
            Quote(entry.purpose, tr("Purpose, in the creator's words")),
            Notice(vague_warning(), Tone.WARNING) if entry.is_vague else None,
            facts(dict(data), Type.SMALL),
            gap=M,
            margin=L,
        )
        super().__init__(self._box)

    def show_state(self, on: bool, picks: Mapping[str, str], standing: str, tone: Tone, offered: Counter[str]) -> None:
        """`offered` counts the pickers on the cards above this one, by subject."""
        if self.switch:
            self.switch.setChecked(on)
            self.switch.setAccessibleDescription(standing)
        self._icon.tone = Tone.GOOD if on and tone is Tone.PLAIN else tone
        self._standing.colour = self._icon.tone.ink
        self._standing.say(standing)
        for subject in self.entry.subjects:
            is_picked = on and offered[subject.id] < _MOST_REPEATS
            offered[subject.id] += is_picked
            if is_picked and subject.id not in self.pick_rows:
                self.pick_rows[subject.id] = PickRow(subject, self._tasks, self._on_pick)
                fill(self._box, self.pick_rows[subject.id])
            if pick_row := self.pick_rows.get(subject.id):
                pick_row.setVisible(is_picked)
                pick_row.show_pick(picks.get(subject.id))
        self.update()


def grouped(cards: Sequence[PermissionCard]) -> list[QLayout | QWidget]:
    groups = {group: list(members) for group, members in groupby(cards, lambda card: card.entry.group)}
    return [
        section(f"{tr(GROUP_NAMES[group])} · {len(members)}", *members, hint=tr(_GROUP_HINTS[group]))
        for group, members in groups.items()
    ]
