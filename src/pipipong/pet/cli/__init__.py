"""The `pipipong` command. Each subcommand imports what it needs when it runs, to keep the resident process small."""

import errno
import io
import os
import sys

import click

from pipipong import __version__
from pipipong.base.errors import UserError
from pipipong.base.i18n import tr
from pipipong.pet.cli import doctor, live, packs, pets, run, shared


class _RunByDefault(click.Group):
    """`pipipong` and `pipipong bandit --demo` mean `pipipong run …`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or not (args[0] in ("-h", "--help", "--version", *self.commands) or self._is_a_typo(args[0])):
            args = ["run", *args]
        return super().parse_args(ctx, args)

    def _is_a_typo(self, word: str) -> bool:
        from pipipong.base.text import closest
        from pipipong.pet.library import catalog

        if word.startswith("-") or os.path.lexists(word) or not closest(word, self.commands):
            return False
        return all(listing.id != word for listing in catalog.listings(shared.home()))


@click.group(
    cls=_RunByDefault,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    help=tr("A desktop pet that shows what your work is doing. Without a command, it runs the pet."),
)
@click.version_option(__version__, prog_name="pipipong")
def pipipong() -> None:
    pass


for _module in (run, live, packs, pets, doctor):
    for _command in _module.COMMANDS:
        pipipong.add_command(_command)


def main() -> None:
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115, PTH123 - for the process's life
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        pipipong(prog_name="pipipong")
    except UserError as error:
        shared.warn(str(error))
        sys.exit(1)
    except Exception as error:  # noqa: BLE001 - no traceback reaches a user
        if isinstance(error, OSError) and error.errno == errno.ENOSPC:
            shared.warn(tr("The disk is full. Free some space, and try again."))
        else:
            shared.log().write("unexpected error", error)
            message = tr(
                "This is a bug in PipiPong ({error}). The details are in {path}.",
                error=repr(error),
                path=shared.log().path,
            )
            shared.warn(message)
        sys.exit(1)
