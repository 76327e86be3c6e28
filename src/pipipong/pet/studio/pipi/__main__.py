"""Regenerate Pipi's files."""

from pathlib import Path

import click

from .pack import draw_cells, write_pack
from .showcase import write_showcase

FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.option("--pack", type=FOLDER, help="Folder for pet.json, the sprite sheet, the fallback portrait and the icon.")
@click.option("--docs", type=FOLDER, help="Folder for pipi.gif and pipi-states.png.")
def main(pack: Path | None, docs: Path | None) -> None:
    """Draw Pipi and write its files, replacing earlier ones."""
    if pack is None and docs is None:
        raise click.UsageError("There is nowhere to write. Give --pack, --docs or both.")
    cells = draw_cells()
    for folder, write in ((pack, write_pack), (docs, write_showcase)):
        if folder is None:
            continue
        try:
            write(folder, cells)
        except OSError as error:
            raise click.ClickException(
                f"Cannot write {error.filename or folder}: {error.strerror or error}. Choose a folder you can write to."
            ) from error


if __name__ == "__main__":
    main()
