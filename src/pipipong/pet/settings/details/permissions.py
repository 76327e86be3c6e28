"""What a package may notice, and the controls of PPAS §13.2."""

from collections import Counter
from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QLayout, QWidget

from pipipong.base.i18n import tr
from pipipong.base.i18n import translatable as _
from pipipong.pet.app.casting import Role
from pipipong.pet.formats.ppas.consent import Entry
from pipipong.pet.manager import permissions
from pipipong.pet.manager.details import Details
from pipipong.pet.settings import wording
from pipipong.pet.settings.look.cards import Notice, card, empty_state, section, setting
from pipipong.pet.settings.look.controls import Button, Switch
from pipipong.pet.settings.look.dialog import confirm
from pipipong.pet.settings.look.layout import column
from pipipong.pet.settings.look.text import Sentence, Text
from pipipong.pet.settings.look.theme import XL, Tone, Type
from pipipong.pet.settings.permission_card import PermissionCard, grouped
from pipipong.pet.settings.session import Session
from pipipong.pet.triggers.access import Standing

_WITHOUT_IT = {
    "basicMode": _("The pet goes into basic mode, and every other permission is taken back too."),
    "disableDependentTriggers": _("The triggers that need it stop. The rest go on."),
}
_DISABLED = _("The pet cannot do without it, so it cannot be your pet until you allow it again.")


def nothing_asked() -> QWidget:
    return card(
        empty_state(
            "shield", tr("This pet asks for no permissions."), tr("It only shows the states that PipiPong gives it.")
        )
    )


class PermissionsTab(QWidget):
    def __init__(self, session: Session, role: Role, details: Details, ask_consent: Callable[[], None]) -> None:
        super().__init__()
        self._session, self._role, self._details, self._ask_consent = session, role, details, ask_consent
        self._notice = Notice("", Tone.PLAIN, Button(tr("Review…"), ask_consent))
        title = tr("Let this pet notice the computer")
        self._observing = Switch(title, lambda on: self._change(permissions.set_observing, on))
        self.cards = [
            PermissionCard(each.entry, session.tasks, self._pick, partial(self._flip, each.entry))
            for each in details.permissions
        ]
        self._basic = Button(tr("Use basic mode"), self._enter_basic_mode)
        hint = tr("While this is off, nothing is watched. Your choices below are kept.")
        resets = card(
            setting("shield", tr("Basic mode"), tr("Takes back every permission at once."), self._basic),
            defaults_row(self, session, role),
        )
        self.setLayout(
            column(
                self._notice,
                card(setting("bolt", title, hint, self._observing)),
                *grouped(self.cards),
                section(tr("Start over"), resets),
                gap=XL,
            )
        )

    def show_details(self, details: Details) -> None:
        self._details, access = details, details.access
        if access.basic and not details.needs_consent:
            self._notice.say(tr("This pet is in basic mode."), Tone.PLAIN)
        else:
            self._notice.say(tr("Nothing is watched until you enable this pet.") * self._is_barred(), Tone.PLAIN)
        self._observing.setChecked(access.observing)
        self._basic.setEnabled(access.accepted and (not access.basic or bool(access.grants)))
        offered: Counter[str] = Counter()
        for shown, each in zip(self.cards, details.permissions, strict=True):
            tone = Tone.WARNING if each.standing is Standing.CHANGED else Tone.PLAIN
            shown.show_state(each.standing is Standing.ALLOWED, each.picks, each.standing_text, tone, offered)

    def _is_barred(self) -> bool:
        return self._details.needs_consent and self._session.current_id != self._role.listing.id

    def _change(self, work: Callable[..., object], *arguments: object) -> None:
        self._session.change(partial(work, self._session.home, self._role, *arguments))

    def _take_back(self, work: Callable[..., bool], *arguments: object) -> None:
        session, news = self._session, tr("{name} is not in use.", name=wording.name_of(self._role.listing))
        session.change(
            partial(work, session.home, self._role, *arguments),
            lambda disabled: session.announced.emit(news) if disabled else None,
        )

    def _flip(self, entry: Entry, on: bool) -> None:
        is_required = entry.group == "required"
        if on and (self._is_barred() or (is_required and self._details.access.basic)):
            # Until the dialog is answered, the switch shows what holds.
            self.show_details(self._details)
            self._ask_consent()
        elif on:
            self._change(permissions.allow, [entry.id])
        elif is_required:
            self.show_details(self._details)
            body = [Sentence(entry.notice, Type.STRONG), Text(tr(_WITHOUT_IT.get(entry.on_denied or "", _DISABLED)))]
            revoke = partial(self._take_back, permissions.revoke, entry.id)
            confirm(self, tr("Take back a required permission?"), [column(*body)], tr("Take it back"), revoke, True)
        else:
            self._take_back(permissions.revoke, entry.id)

    def _pick(self, subject: str, value: str) -> None:
        self._change(permissions.allow, (), {subject: value})

    def _enter_basic_mode(self) -> None:
        enter = partial(self._take_back, permissions.enter_basic_mode)
        if self._details.has_basic_mode:
            enter()
        else:
            text = tr("This pet has no basic mode. Without its permissions, it cannot be your pet.")
            confirm(self, tr("Take back every permission?"), [Text(text)], tr("Take them back"), enter, True)


def defaults_row(parent: QWidget, session: Session, role: Role) -> QLayout:
    hint = tr("Triggers go back to their defaults. Optional permissions are taken back, with their folders.")

    def restore() -> None:
        news = tr("The defaults are back.")
        session.change(partial(permissions.reset, session.home, role), lambda _: session.announced.emit(news))

    def ask() -> None:
        confirm(parent, tr("Restore the defaults?"), [Text(hint)], tr("Restore"), restore, False)

    return setting("undo", tr("Defaults"), hint, Button(tr("Restore…"), ask))
