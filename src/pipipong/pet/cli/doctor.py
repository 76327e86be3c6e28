"""`pipipong doctor`."""

import sys

import click

from pipipong.base.i18n import tr
from pipipong.pet.cli import shared


@click.command(help=tr("Check this computer, and say how to mend what is wrong."), epilog=shared.example("doctor"))
@shared.json_option
def doctor(as_json: bool) -> None:
    from pipipong.pet.surface.halfblocks import text_width
    from pipipong.pet.tools.checkup import Verdict, examine

    checks = list(examine(shared.home()))
    if as_json:
        shared.say_json([check._asdict() for check in checks])
    else:
        marks = {Verdict.OK: "ok", Verdict.NOTE: "--", Verdict.PROBLEM: "!!"}
        width = max(text_width(tr(check.subject)) for check in checks)
        for check in checks:
            subject = tr(check.subject)
            detail = check.detail.replace("\n\n", "\n").replace("\n", "\n" + " " * (width + 6))
            shared.say(f"{marks[check.verdict]}  {subject}{' ' * (width - text_width(subject))}  {detail}")
    if any(check.verdict is Verdict.PROBLEM for check in checks):
        sys.exit(1)


COMMANDS = (doctor,)
