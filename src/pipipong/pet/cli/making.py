"""Commands that make a package: `pack` and `convert`."""

import io
import os
import shutil
import zipfile
from collections.abc import Callable, Iterable
from pathlib import Path

import click

from pipipong.base.errors import UserError, explaining_writes
from pipipong.base.files import rename, replacing, write_atomically, write_durably
from pipipong.base.i18n import tr
from pipipong.base.text import plain
from pipipong.pet.app.casting import cannot_play
from pipipong.pet.cli import checking, shared
from pipipong.pet.formats.atlas.pack import Pack
from pipipong.pet.formats.container import MAX_ZIP_BYTES, too_large
from pipipong.pet.formats.ppas import reader, writer
from pipipong.pet.formats.ppas.documents import MANIFEST
from pipipong.pet.formats.ppas.package import Package
from pipipong.pet.model.findings import RefusedError
from pipipong.pet.renderer.job import Job
from pipipong.pet.tools import conversion, validation

_LEFT_OUT_SHOWN = 200


@click.command(
    help=tr("Build a .pppet from a folder, with only the files that the pet needs."),
    epilog=shared.example("pack ./my-pet -o my-pet.pppet"),
)
@click.argument("folder", type=Path)
@shared.output_option
def pack(folder: Path, output: Path) -> None:
    _require_package_name(output)
    if not (folder / MANIFEST).is_file():
        raise UserError(
            tr("{path} is not a folder with a manifest.json. For an atlas pack, use “convert”.", path=folder)
        )
    chosen, left_out = writer.choose_files(folder)
    # As for Linux, where a missing platform is only a warning: a package for any platform can be built on any.
    with checking.progress_bar() as progress:
        report = validation.validate_package(folder, "linux", progress, chosen)
    checking.say_findings(report.findings)
    if not isinstance(report.playable, Package):
        raise UserError(tr("{status}: nothing was written.", status=report.status))
    _write_package(output, report.playable.files, report.playable.read)
    if left_out:
        shared.say(("\n" if report.findings else "") + tr("Left out, because nothing refers to them:"))
        more = [f"… (+{len(left_out) - _LEFT_OUT_SHOWN})"] * (len(left_out) > _LEFT_OUT_SHOWN)
        shared.say("\n".join(f"  {plain(name)}" for name in left_out[:_LEFT_OUT_SHOWN] + more))
    shared.say(tr("Wrote {path}.", path=output))


@click.command(
    help=tr("Turn an atlas pack into a .pppet, or a .pppet into a folder or zip that Codex plays."),
    epilog=shared.example("convert ./my-pet -o my-pet.pppet", "convert my-pet.pppet -o ~/.codex/pets/my-pet"),
)
@click.argument("path")
@shared.output_option
def convert(path: str, output: Path) -> None:
    listing = checking.listing_named(path)
    playable, _ = checking.check(listing, quiet=True)
    if isinstance(playable, Pack):
        _require_package_name(output)
    elif output.suffix.lower() == ".pppet":
        raise click.UsageError(tr("It is a package already. Name a folder or a .zip, or use “pack”."))
    try:
        with Job() as job:
            pet, _ = job.open(playable, listing.trusted)
            files, lost = (
                conversion.to_package(job, playable, pet)
                if isinstance(playable, Pack)
                else conversion.to_atlas(job, playable)
            )
    except RefusedError as error:
        raise cannot_play(listing, error) from None
    if isinstance(playable, Pack):
        _write_package(output, files, files.__getitem__)
    else:
        _write_atlas(output, files)
    if lost:
        shared.say(tr("Not carried over: {things}.", things="; ".join(lost)))
    shared.say(tr("Wrote {path}.", path=output))


def _require_package_name(output: Path) -> None:
    if output.suffix.lower() != ".pppet":
        raise click.UsageError(tr("A package's name must end in .pppet."))


def _write_package(output: Path, names: Iterable[str], read: Callable[[str], bytes]) -> None:
    with explaining_writes(output), replacing(output) as staged:
        with staged.open("wb") as stream:
            writer.write_package(stream, names, read)
            stream.flush()
            os.fsync(stream.fileno())
        # What is published must pass as it is, with its hashes and within the limits of a zip.
        if staged.stat().st_size > MAX_ZIP_BYTES:
            raise too_large(output.name, MAX_ZIP_BYTES)
        if (draft := reader.read(staged, "linux", thorough=False)).package is None:
            raise RefusedError(*draft.reading.findings)


def _write_atlas(output: Path, files: conversion.Files) -> None:
    with explaining_writes(output):
        if output.suffix.lower() == ".zip":
            stream = io.BytesIO()
            with zipfile.ZipFile(stream, "w") as packed:
                for name, data in files.items():
                    writer.add_file(packed, name, data)
            write_atomically(output, stream.getvalue())
            return
        if output.exists() and not (output.is_dir() and not any(output.iterdir())):
            raise UserError(tr("{path} exists already. Remove it, or name a new folder.", path=output))
        output.absolute().parent.mkdir(parents=True, exist_ok=True)
        staged = output.absolute().with_name(f".{output.absolute().name}.{os.getpid()}.tmp")
        try:
            staged.mkdir()
            for name, data in files.items():
                write_durably(staged / name, data)
            rename(staged, output)
        finally:
            shutil.rmtree(staged, ignore_errors=True)


COMMANDS = (pack, convert)
