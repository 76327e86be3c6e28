"""The validator's report."""

import re
from collections.abc import Sequence

from PySide6.QtWidgets import QLayout, QWidget

from pipipong.base.i18n import tr
from pipipong.base.text import plain
from pipipong.pet.model.findings import Finding
from pipipong.pet.settings.look.cards import Icon, card
from pipipong.pet.settings.look.layout import at_top, column, row
from pipipong.pet.settings.look.text import Sentence, Text, note
from pipipong.pet.settings.look.theme import Colour, M, Tone, Type

MOST_FINDINGS = 30


class _Message(Sentence):
    # The validator quotes names as they are, so one may hold quotation marks of its own.
    quotation = re.compile("“.*(”|$)")


def findings_card(findings: Sequence[Finding]) -> QWidget | None:
    """Errors first."""
    rows = [_finding(each) for each in sorted(findings, key=lambda each: each.severity)[:MOST_FINDINGS]]
    if (more := len(findings) - MOST_FINDINGS) > 0:
        rows.append(row(note(tr("And {count} more. “pipipong validate” lists them all.", count=more)), margin=M))
    return card(*rows) if rows else None


def _finding(finding: Finding) -> QLayout:
    tone = Tone.BAD if finding.severity == "error" else Tone.WARNING
    message = _Message(plain(finding.message, 600), Type.LABEL)
    message.setAccessibleDescription(tr("error") if tone is Tone.BAD else tr("warning"))
    place = Text(plain(finding.path, 300), Type.CODE, Colour.CREATOR) if finding.path != "." else None
    words = column(message, note(plain(finding.remedy, 600)), place, Text(finding.code, Type.CODE, Colour.MUTED), gap=0)
    return row(at_top(Icon(tone.icon, tone, message.line_height)), words, margin=M, grow=words)
