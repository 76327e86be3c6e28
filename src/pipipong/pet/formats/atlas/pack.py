"""An atlas pack after its manifest has been read, and the last step, which needs the renderer's survey."""

from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from pipipong.base.i18n import tr
from pipipong.pet.formats import container
from pipipong.pet.formats.atlas import layout
from pipipong.pet.formats.atlas.bindings import bind
from pipipong.pet.formats.atlas.grid import DECLARE_GRID
from pipipong.pet.model.behavior import Behavior
from pipipong.pet.model.findings import Code, Finding, RefusedError
from pipipong.pet.model.pet import GAZE_DIRECTIONS, Clip, Core, Gaze, Pet, Point
from pipipong.pet.model.sheet import MAX_SHEET_BYTES, Grid, Survey

_TELLING_ACTIONS = (Core.WORKING, Core.CONFUSED, Core.SUCCESS, Core.ERROR)


@dataclass(frozen=True)
class Pack:
    id: str
    name: str
    description: str
    version: str
    author: str
    license: str
    path: Path
    files: container.Container
    manifest_name: str
    sheet_name: str
    fingerprint: tuple[int, int]
    """The sheet's length and a checksum of its start: enough to tell a copy from another pet."""
    grid: Grid
    clips: dict[str, Clip]
    aliases: dict[str, str]
    chosen: dict[Core, str]
    listed: frozenset[str]
    open_ended: frozenset[str]
    eyes: Point
    natural_width: int | None
    behavior: Behavior
    warnings: tuple[Finding, ...]

    @property
    def animation_names(self) -> dict[str, str]:
        """Each clip, under its own name and its aliases."""
        names = layout.ROW_ALIASES | self.aliases | {name: name for name in self.clips}
        return {name: clip for name, clip in names.items() if clip in self.clips}

    def sheet_bytes(self) -> bytes:
        return container.read(self.files, self.sheet_name, MAX_SHEET_BYTES)

    def finish(self, survey: Survey) -> tuple[Pet, list[Finding]]:
        """The pet that really plays, and every warning about it."""
        self._check_grid(survey)
        warnings = list(self.warnings)
        if survey.opaque:
            message = tr("The sheet has no transparent pixels, so the pet shows as a rectangle.")
            remedy = tr("Save it as PNG or WebP, with a transparent background.")
            warnings.append(Finding(Code.OPAQUE_SHEET, self.sheet_name, message, remedy))
        clips = self._without_blanks(survey.blank_cells, warnings)
        actions = bind(clips, self.aliases, self.chosen)
        if Core.IDLE not in actions:
            message, remedy = tr("The idle frames are empty."), tr("Draw the pet in them, or correct the grid.")
            raise RefusedError(*self.warnings, Finding(Code.MISSING_CORE_ACTION, self.sheet_name, message, remedy))
        if missing := [action for action in _TELLING_ACTIONS if action not in actions]:
            message = tr("No animation suits {actions}; the pet looks idle then.", actions=", ".join(missing))
            remedy = tr("Name animations “running”, “waiting”, “review” and “failed”.")
            warnings.append(Finding(Code.ACTION_FALLBACK, self.manifest_name, message, remedy))
        looks = clips.get(layout.GAZE_CLIP)
        gaze = Gaze(layout.GAZE_CLIP, self.eyes) if looks and len(looks.frames) == GAZE_DIRECTIONS else None
        return Pet(clips, actions, gaze, survey.pixel_art, self.natural_width), warnings

    def _check_grid(self, survey: Survey) -> None:
        if survey.drawn_columns or survey.drawn_rows:
            message = tr(
                "Wrong grid: {columns} columns by {rows} rows would cut through the drawings, "
                "which look like {drawn_columns} columns by {drawn_rows} rows.",
                columns=self.grid.columns,
                rows=self.grid.rows,
                drawn_columns=survey.drawn_columns or self.grid.columns,
                drawn_rows=survey.drawn_rows or self.grid.rows,
            )
            remedy = tr("Declare the sheet's own grid and its animations: {example}.", example=DECLARE_GRID)
            raise RefusedError(Finding(Code.GRID_MISMATCH, self.sheet_name, message, remedy))
        if survey.shifted:
            message = tr("Wrong grid: the drawings lie across the lines between the cells.")
            remedy = tr("Move them so that each is inside its cell, counting from the top left corner.")
            raise RefusedError(Finding(Code.GRID_MISMATCH, self.sheet_name, message, remedy))

    def _without_blanks(self, blank: frozenset[int], warnings: list[Finding]) -> dict[str, Clip]:
        """An empty cell would make the pet blink out of existence once in every loop."""
        clips = {}
        for name, clip in self.clips.items():
            drawn = tuple(frame for frame in clip.frames if frame.picture not in blank)
            if len(drawn) == len(clip.frames) or (drawn and name in self.listed):
                clips[name] = clip
                continue
            if drawn:
                hold = replace(drawn[-1], duration_ms=clip.frames[-1].duration_ms)
                clips[name] = replace(clip, frames=(*drawn[:-1], hold))
            if not (drawn and name in self.open_ended):
                message = tr(
                    "{blank} of the {count} frames of “{name}” are empty, and are skipped.",
                    blank=len(clip.frames) - len(drawn),
                    count=len(clip.frames),
                    name=name,
                )
                remedy = tr("Draw them, or declare how many frames the row has.")
                warnings.append(Finding(Code.BLANK_FRAMES, self.sheet_name, message, remedy))
        return {name: clip if clip.then in clips else replace(clip, then=None) for name, clip in clips.items()}
