"""Each trigger with its switch and its state, and what the triggers did lately."""

import time
from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QLayout, QWidget

from pipipong.base.i18n import tr
from pipipong.pet.app.casting import Role
from pipipong.pet.formats.ppas.consent import quoted
from pipipong.pet.manager import permissions
from pipipong.pet.manager.details import Details, Occurrence, TriggerRow
from pipipong.pet.manager.wording import OBSTACLES
from pipipong.pet.settings.details.permissions import defaults_row
from pipipong.pet.settings.look.cards import Icon, Quote, card, empty_state, facts
from pipipong.pet.settings.look.controls import Switch
from pipipong.pet.settings.look.layout import STRETCH, at_top, column, refill, row
from pipipong.pet.settings.look.text import Badge, Sentence, Text, note
from pipipong.pet.settings.look.theme import XL, Colour, L, M, Tone, Type
from pipipong.pet.settings.session import Session
from pipipong.pet.settings.wording import capitalised
from pipipong.pet.triggers.routes import Obstacle

_MOST_OCCURRENCES = 50
_OUTCOME_SIGNS = {"played": ("check", Tone.GOOD), "matched": ("check", Tone.GOOD), "waiting": ("clock", Tone.PLAIN)}


class TriggerCard(QWidget):
    def __init__(self, trigger: TriggerRow, flip: Callable[[bool], object]) -> None:
        super().__init__()
        self.switch = Switch(trigger.occasion, flip)
        self.badge, self.reason = Badge(), note()
        reason = column(STRETCH, self.reason, STRETCH, gap=0)
        heading = column(Sentence(trigger.occasion, Type.STRONG), row(at_top(self.badge), reason, grow=reason))
        about: dict[str, str | QWidget] = {
            tr("Name"): quoted(trigger.name),
            tr("Plays"): quoted(trigger.action_name),
            tr("Limits"): capitalised(trigger.limits),
        }
        self.setLayout(
            column(
                row(heading, at_top(self.switch), gap=M, grow=heading),
                facts(about, Type.SMALL),
                Quote(trigger.description) if trigger.description else None,
                gap=M,
                margin=L,
            )
        )

    def show_state(self, trigger: TriggerRow, pause: str) -> None:
        """`pause` is what keeps all of this pet's triggers from playing, if anything does."""
        self.switch.setChecked(trigger.is_on)
        if trigger.obstacle is Obstacle.SWITCHED_OFF:
            self.badge.mark(tr("Off"), Tone.PLAIN)
        elif trigger.obstacle:
            self.badge.mark(tr("Unavailable"), Tone.WARNING)
        else:
            self.badge.mark(*((tr("Ready"), Tone.PLAIN) if pause else (tr("Active"), Tone.GOOD)))
        # The badge has said that much.
        prefix = tr(OBSTACLES[Obstacle.UNAVAILABLE], reason="") if trigger.obstacle else ""
        self.reason.say(capitalised(trigger.reason.removeprefix(prefix)) or pause or tr("It plays when this happens."))
        self.switch.setAccessibleDescription(self.reason.text())


class TriggersTab(QWidget):
    def __init__(self, session: Session, role: Role, details: Details) -> None:
        super().__init__()
        self._session, self._role = session, role
        self.cards = [TriggerCard(each, partial(self._flip, each.id)) for each in details.triggers]
        if self.cards:
            self.setLayout(column(column(*map(card, self.cards)), card(defaults_row(self, session, role)), gap=XL))
        else:
            hint = tr("It shows what your work is doing, and has no reactions of its own.")
            self.setLayout(column(card(empty_state("bolt", tr("This pet has no triggers."), hint))))

    def show_details(self, details: Details) -> None:
        state = self._session.state
        pauses = (
            self._session.current_id != self._role.listing.id and tr("It plays once this pet is in use."),
            not state.playing and tr("It plays once the pet is running."),
            state.preferences.do_not_disturb and tr("It does not play while do not disturb is on."),
        )
        for shown, trigger in zip(self.cards, details.triggers, strict=True):
            shown.show_state(trigger, next((pause for pause in pauses if pause), ""))

    def _flip(self, trigger: str, on: bool) -> None:
        self._session.change(partial(permissions.switch, self._session.home, self._role, trigger, on))


class ActivityTab(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._box = column()
        self._shown: list[Occurrence] | None = None
        self.setLayout(self._box)

    def show_details(self, details: Details) -> None:
        if (recent := details.recent[:_MOST_OCCURRENCES]) == self._shown:
            return
        self._shown = recent
        hint = tr("When a trigger matches, you see here whether it played, and if not, why.")
        # A trigger without a name has only its id, which says less than our own sentence.
        names = {each.id: each.occasion if each.name == each.id else quoted(each.name) for each in details.triggers}
        refill(
            self._box,
            card(*(_occurrence(each, names[each.trigger_id]) for each in recent))
            if recent
            else card(empty_state("clock", tr("Nothing has happened yet."), hint)),
            note(tr("Only the trigger and the time are recorded: never a file's name, a path or a window's title.")),
        )


def _occurrence(occurrence: Occurrence, name: str) -> QLayout:
    icon, tone = _OUTCOME_SIGNS.get(occurrence.outcome, ("pause", Tone.WARNING))
    outcome = occurrence.outcome_text
    if occurrence.times > 1:
        outcome = tr("{outcome} ({count} times)", outcome=outcome, count=occurrence.times)
    moment = time.localtime(max(0, occurrence.at))
    when = note(time.strftime("%H:%M:%S" if moment[:3] == time.localtime()[:3] else "%Y-%m-%d %H:%M", moment))
    when.setFixedSize(when.sizeHint())
    words = column(Text(outcome, Type.LABEL), Sentence(name, Type.SMALL, Colour.MUTED), gap=0)
    box = row(Icon(icon, tone), words, when, gap=M, grow=words)
    box.setContentsMargins(L, M, L, M)
    return box
