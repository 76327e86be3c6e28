"""Opens a folder, a manifest or a zip, and reads it into a `Pack`."""

import os
import re
import unicodedata
import zlib
from collections.abc import Mapping
from pathlib import Path

from pipipong.base.i18n import tr
from pipipong.base.jsontext import JsonError, parse_object
from pipipong.base.text import plain
from pipipong.pet.formats import container
from pipipong.pet.formats.atlas import pethatch
from pipipong.pet.formats.atlas.animations import AnimationReader, warn_of_unknown_animation
from pipipong.pet.formats.atlas.bindings import bind
from pipipong.pet.formats.atlas.document import Node
from pipipong.pet.formats.atlas.grid import read_grid
from pipipong.pet.formats.atlas.pack import Pack
from pipipong.pet.formats.container import Container, Folder, Zip, inner_path
from pipipong.pet.formats.picture_header import picture_size
from pipipong.pet.model.behavior import Behavior, Program
from pipipong.pet.model.findings import Code, Finding, RefusedError
from pipipong.pet.model.pet import Core, Point
from pipipong.pet.model.sheet import MAX_SHEET_BYTES

MANIFEST_NAMES = ("pet.json", "avatar.json")
PROGRAM_NAME = "runtime.json"
MAX_JSON_BYTES = 2**20
NO_VERSION = "0.0.0"
_SHEET_NAMES = ("spritesheet.webp", "spritesheet.png")
_FINGERPRINT_BYTES = 64 * 1024
_DEFAULT_EYES = Point(0.5, 0.4)


def read_pack(path: Path, installed_as: str = "") -> Pack:
    """Raises `RefusedError` with every finding so far. Pixels are not looked at: see `Pack.finish`."""
    findings: list[Finding] = []
    try:
        return _read(Path(os.path.normpath(path.absolute())), findings, installed_as)
    except RefusedError as error:
        raise RefusedError(*findings, *error.findings) from None


def read_config(path: Path, animations: Mapping[str, str]) -> Program:
    """A `runtime.json` that the user named. Unlike a pack's own, it must be right."""
    findings: list[Finding] = []
    path = Path(os.path.realpath(path))
    document = _document(Folder(path.parent), path.name, findings)
    program = pethatch.read_program(document, animations.get)
    if document.value.keys() - {"schemaVersion"} and not document.value.keys() & set(Program.__struct_encode_fields__):
        document.warn(tr("This is not a runtime.json."), tr("Give a file with “nodes”, as in the manual."))
    if findings:
        ignored = f" {tr('This part is ignored.')}"
        raise RefusedError(
            *(Finding(Code.SCHEMA_INVALID, f.path, f.message.removesuffix(ignored), f.remedy) for f in findings)
        )
    return program


def pet_id(name: str) -> str:
    """A name as an id that is safe in a path and on a command line. Letters of any script stay."""
    return re.sub(r"[^\w.-]+", "-", unicodedata.normalize("NFKC", name).lower())[:64].strip(".-")


def _read(path: Path, findings: list[Finding], installed_as: str) -> Pack:
    files, manifest_name, folder_name = _open(path)
    manifest = _document(files, manifest_name, findings)
    sheet_name, sheet_length = _find_sheet(manifest, files)
    head = files.head(sheet_name, _FINGERPRINT_BYTES)
    grid = read_grid(manifest, sheet_name, picture_size(head, sheet_name))
    animations = AnimationReader(manifest, grid)
    animations.read()
    if any(finding.severity == "error" for finding in findings):
        raise RefusedError
    chosen = _chosen_actions(manifest, animations)
    if Core.IDLE not in bind(animations.clips, animations.aliases, chosen):
        raise manifest.refusal(
            tr("The pack has a grid of its own, but no animation called “idle”."),
            tr("Add one, like {example}.", example='"animations": {"idle": {"row": 0, "frames": 4}}'),
            Code.MISSING_CORE_ACTION,
        )
    for unused in filter(None, (manifest.get("wardrobe"), manifest.get("stages"))):
        unused.warn(tr("Outfits and stages do not change here; one sheet plays."), tr("Nothing needs to be done."))
    scale = _optional_number(manifest.get("displayScale"), 0.1, 64)
    names = [manifest.get(key).text(80) for key in ("id", "slug")] + [installed_as or folder_name]
    identity = next(filter(None, map(pet_id, names)), "pet")
    author, licence = manifest.get("author", "credit"), manifest.get("license")
    return Pack(
        id=identity,
        name=manifest.get("displayName").text(80) or manifest.get("name").text(80) or next(filter(None, names), "pet"),
        description=manifest.get("description").text(),
        version=pet_id(str(manifest.get("version").value or ""))[:32].removeprefix("v") or NO_VERSION,
        author=author.text(80) or author.get("name").text(80),
        license=licence.text(80) or licence.get("assets").text(80),
        path=path,
        files=files,
        manifest_name=manifest_name,
        sheet_name=sheet_name,
        fingerprint=(sheet_length, zlib.crc32(head)),
        grid=grid,
        clips=animations.clips,
        aliases=animations.aliases,
        chosen=chosen,
        listed=frozenset(animations.listed),
        open_ended=frozenset(animations.open_ended),
        eyes=Point(
            _optional_number(manifest.get("gazeAnchor").get("x"), 0, 1) or _DEFAULT_EYES.x,
            _optional_number(manifest.get("gazeAnchor").get("y"), 0, 1) or _DEFAULT_EYES.y,
        ),
        natural_width=round(grid.cell_width * scale) if scale else None,
        behavior=_behavior(manifest, files, animations),
        warnings=tuple(findings),
    )


def _open(path: Path) -> tuple[Container, str, str]:
    """The files, the manifest's name among them, and the name of the folder that they are in."""
    try:
        path.stat()
    except OSError as error:
        raise container.unreadable(str(path), error) from None
    if not path.is_dir() and path.suffix.lower() == ".json":
        return Folder(path.parent), path.name, plain(path.parent.name, 80)
    files: Container
    if path.is_dir():
        files, folder_name = Folder(path), path.name
    elif path.is_file() and path.suffix.lower() not in (".png", ".webp"):
        files = archive = Zip(path)
        archive.prefix = _pack_folder_in(archive, path.name)
        folder_name = archive.prefix.rstrip("/").rpartition("/")[2] or path.stem
    else:
        message, remedy = tr("This is not a pack."), tr("Give the pack's folder, its pet.json or its zip.")
        raise RefusedError(Finding(Code.ARCHIVE_INVALID, path.name, message, remedy))
    present = {name.lower(): name for name in files.names()}
    if manifest_name := next((present[name] for name in MANIFEST_NAMES if name in present), None):
        return files, manifest_name, plain(folder_name, 80)
    message = tr("There is no pet.json, avatar.json or manifest.json here.")
    remedy = tr("Give the folder or zip that holds one pet's pet.json and sprite sheet.")
    raise RefusedError(Finding(Code.ASSET_MISSING, path.name, message, remedy))


def _pack_folder_in(archive: Zip, zip_name: str) -> str:
    split = (name.rpartition("/") for name in archive.entries)
    folders = sorted({folder + slash for folder, slash, name in split if name.lower() in MANIFEST_NAMES})
    if len(folders) > 1 and folders[0]:
        message = tr("The zip holds several pets: {folders}.", folders=plain(", ".join(folders), 200))
        raise RefusedError(Finding(Code.ARCHIVE_INVALID, zip_name, message, tr("Unzip it, and give one folder.")))
    return next(iter(folders), "")


def _document(files: Container, name: str, findings: list[Finding]) -> Node:
    try:
        return Node(parse_object(container.read(files, name, MAX_JSON_BYTES)), name, findings)
    except JsonError as error:
        raise RefusedError(Finding(Code.SCHEMA_INVALID, name, error.cause, error.remedy)) from None


def _find_sheet(manifest: Node, files: Container) -> tuple[str, int]:
    sheet = manifest.get("spritesheet")
    stages = [stage.get("spritesheetPath") for _, stage in manifest.get("stages").children()]
    places = (manifest.get("spritesheetPath"), sheet.get("path") if isinstance(sheet.value, dict) else sheet, *stages)
    place = next((place for place in places if place and place.value != ""), None)
    if place is not None and not isinstance(place.value, str):
        raise place.refusal(tr("The sheet's path is not text."), tr("Write the file's name, in quotes."))
    wanted = (inner_path(place.value, place.path),) if place else _SHEET_NAMES
    # Packs made on Windows and macOS get away with the wrong letter case.
    present = {name.casefold(): name for name in files.names()}
    for name in (*wanted, *filter(None, (present.get(name.casefold()) for name in wanted))):
        if (length := files.size(name)) is not None:
            if length > MAX_SHEET_BYTES:
                raise container.too_large(name, MAX_SHEET_BYTES)
            return name, length
    if pictures := [name for name in present.values() if name.lower().endswith((".png", ".webp"))]:
        remedy = tr("Set “spritesheetPath” to the right file. The pack has: {names}.", names=", ".join(pictures[:8]))
    else:
        remedy = tr("Put the sprite sheet beside the manifest.")
    raise RefusedError(Finding(Code.ASSET_MISSING, wanted[0], tr("The sprite sheet is missing."), remedy))


def _chosen_actions(manifest: Node, animations: AnimationReader) -> dict[Core, str]:
    events, behavior = manifest.get("animation", "sequences").get("events"), manifest.get("behavior")
    places = {
        Core.HOVER: events.get("hover"),
        Core.DRAGGING: events.get("drag"),
        Core.CLICKED: behavior.get("clickState"),
        Core.DOUBLE_CLICKED: behavior.get("doubleClickState"),
    }
    chosen = {}
    for action, place in places.items():
        if clip := animations.find(place.text(80)):
            chosen[action] = clip
        elif place:
            warn_of_unknown_animation(place, place.text(80))
    return chosen


def _behavior(manifest: Node, files: Container, animations: AnimationReader) -> Behavior:
    program = Program()
    try:
        if files.size(PROGRAM_NAME) is not None:
            program = pethatch.read_program(_document(files, PROGRAM_NAME, manifest.findings), animations.find)
    except RefusedError as error:
        manifest.forgive(error)
    behavior = manifest.get("behavior")
    if behavior and not isinstance(behavior.value, dict):
        behavior.warn(tr("This section has the wrong shape, and is ignored."), tr("Write it as a JSON object."))
    return Behavior(
        pethatch.read_events(manifest.get("events"), animations.find),
        pethatch.read_rules(behavior.get("rules"), animations.find),
        program,
    )


def _optional_number(place: Node, low: float, high: float) -> float | None:
    try:
        return place.number(low, high)
    except RefusedError as error:
        place.forgive(error)
        return None
