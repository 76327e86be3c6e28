"""`pipipong settings`."""

import click

from pipipong.base.i18n import tr
from pipipong.pet.cli import shared


@click.command(
    help=tr("Open the Settings window, or one pet's page in it."),
    epilog=shared.example("settings", "settings my-pet --enable"),
)
@click.argument("identity", metavar="[ID]", required=False)
@click.option("--enable", is_flag=True, help=tr("Also ask whether to use that pet, and what to allow it."))
def settings(identity: str | None, enable: bool) -> None:
    from pipipong.pet.library import catalog
    from pipipong.pet.settings import launch

    if enable and identity is None:
        raise click.UsageError(tr("--enable needs the id of a pet."))
    pet = None if identity is None else catalog.find(shared.home(), identity).id
    launch.run(shared.home(), shared.log(), launch.Visit(pet, enable))


COMMANDS = (settings,)
