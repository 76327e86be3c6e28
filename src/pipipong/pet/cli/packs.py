"""Commands that look at one pack: `validate` and `preview`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pipipong.base.errors import UserError, explaining_writes
from pipipong.base.i18n import tr
from pipipong.pet.cli import shared
from pipipong.pet.model.findings import Finding, RefusedError, Status, status_of

if TYPE_CHECKING:
    from pipipong.pet.library.catalog import Listing
    from pipipong.pet.model.pet import Pet


def inspect(listing: "Listing") -> tuple["Pet | None", list[Finding]]:
    """Reads the pack to its last pixel, in the sandbox. There is no pet if it is refused."""
    from pipipong.pet.renderer.job import Job

    try:
        pack = listing.pack
        with Job() as job:
            return job.open(pack, listing.trusted)
    except RefusedError as error:
        return None, list(error.findings)


def check(listing: "Listing") -> None:
    """Prints a pack's warnings, and raises if it cannot be played."""
    pet, findings = inspect(listing)
    if pet is None:
        raise _refusal(listing, RefusedError(*findings))
    for finding in findings:
        shared.warn(str(finding))


def _refusal(listing: "Listing", error: RefusedError) -> UserError:
    return UserError(tr("Cannot play {path}:\n{cause}", path=listing.path, cause=error))


def _open(path: str) -> "Listing":
    """Unlike `run`, these commands are about files, so a path comes before an id."""
    from pipipong.pet.library import catalog

    if Path(path).name != path or Path(path).exists():
        return catalog.listing_at(Path(path))
    try:
        return catalog.find(shared.home(), path)
    except UserError:
        return catalog.listing_at(Path(path))


def finding_json(finding: Finding) -> dict[str, str]:
    fields = ("code", "severity", "message", "path", "remedy")
    return {name: getattr(finding, name) for name in fields}


@click.command(help=tr("Check a pack, and say what is wrong with it."), epilog=shared.example("validate ./my-pet"))
@click.argument("path")
@shared.json_option
@click.option(
    "--platform",
    type=click.Choice(["linux", "windows", "macos"]),
    expose_value=False,
    help=tr("The platform to check for. Atlas packs are the same on all three."),
)
def validate(path: str, as_json: bool) -> None:
    listing = _open(path)
    pet, findings = inspect(listing)
    status = status_of(findings)
    clips = pet.clips if pet else {}
    if as_json:
        shared.say_json(
            {
                "status": status,
                "id": listing.id if pet else None,
                "name": listing.name if pet else None,
                "findings": [finding_json(finding) for finding in findings],
                "clips": {
                    name: {
                        "frames": len(clip.frames),
                        "width": clip.width,
                        "height": clip.height,
                        "durationsMs": [frame.duration_ms for frame in clip.frames],
                    }
                    for name, clip in clips.items()
                },
                "actions": {name: action.clip for name, action in pet.actions.items()} if pet else {},
            }
        )
    else:
        shared.say(f"{listing.path}: {status}")
        if pet:
            size = f"{pet.portrait.width}×{pet.portrait.height}"
            shared.say(
                "  " + tr("{name}, with {size} frames: {clips}", name=listing.name, size=size, clips=", ".join(clips))
            )
        for finding in findings:
            severity = tr("error") if finding.severity == "error" else tr("warning")
            shared.say(f"\n  {severity} {finding.code}  {finding.path}\n    {finding.message}\n    {finding.remedy}")
    if status in (Status.INCOMPATIBLE, Status.BLOCKED_UNSAFE):
        sys.exit(1)


@click.command(
    help=tr("Save one action as an animated GIF or WebP, or all of them as a PNG contact sheet."),
    epilog=shared.example("preview ./my-pet waving -o waving.gif", "preview ./my-pet -o sheet.png"),
)
@click.argument("path")
@click.argument("action", required=False)
@click.option("-o", "--output", type=Path, required=True, metavar="FILE", help=tr("The file to write."))
def preview(path: str, action: str | None, output: Path) -> None:
    from pipipong.base.files import write_atomically
    from pipipong.pet import previews
    from pipipong.pet.renderer.job import Job

    suffix = output.suffix.lower()
    if suffix not in ((".gif", ".webp") if action else (".png",)):
        raise click.UsageError(tr("An action is saved as .gif or .webp. Without an action, name a .png file."))
    listing = _open(path)
    try:
        pack = listing.pack
        folder = pack.path if pack.path.is_dir() else pack.path.parent
        if output.resolve() == (folder / pack.sheet_name).resolve():
            raise UserError(tr("{path} is the pack's own sheet. Choose another file.", path=output))
        with Job() as job:
            pet, _ = job.open(pack, listing.trusted)
            data = previews.animation(job, pet, action, suffix) if action else previews.contact_sheet(job, pet)
    except RefusedError as error:
        raise _refusal(listing, error) from None
    with explaining_writes(output):
        write_atomically(output, data)
    shared.say(tr("Wrote {path}.", path=output))


COMMANDS = (validate, preview)
