"""Turns the animation tables of every dialect into clips."""

from collections.abc import Iterator

from msgspec.structs import replace

from pipipong.base.i18n import tr
from pipipong.pet.formats.atlas import layout
from pipipong.pet.formats.atlas.document import Node
from pipipong.pet.model.findings import Code, RefusedError
from pipipong.pet.model.pet import GAZE_DIRECTIONS, MIN_FRAME_MS, Clip, Frame
from pipipong.pet.model.sheet import Grid

MAX_ANIMATIONS = 256
MAX_FRAMES = 1024
MAX_FRAME_MS = 60_000
DEFAULT_FPS = 8


class AnimationReader:
    def __init__(self, manifest: Node, grid: Grid) -> None:
        self._manifest = manifest
        self._grid = grid
        self._tuning = manifest.get("animation", "sequences")
        """The table of a popular Codex modification. Unlike the others, it adjusts rows instead of listing them."""
        self._detects_frames = self._tuning.get("autoDetectFrames").value is True
        self._idle_slowdown: float = layout.IDLE_SLOWDOWN
        self.clips: dict[str, Clip] = {}
        self.aliases: dict[str, str] = {}
        """Other names for clips, from a `states` table of names."""
        self.listed: set[str] = set()
        """Clips whose author chose each cell, so that an empty one is meant."""
        self.open_ended: set[str] = set()
        """Clips that ask for as many frames as their row has drawings."""

    def read(self) -> None:
        try:
            self._idle_slowdown = self._tuning.get("idleSlowdown").number(0.1, 100) or layout.IDLE_SLOWDOWN
        except RefusedError as error:
            self._manifest.forgive(error)
        entries = list(self._entries())
        if len(entries) > MAX_ANIMATIONS:
            message = tr("The pack has more than {limit} animations.", limit=MAX_ANIMATIONS)
            raise self._manifest.refusal(message, tr("Make it smaller."), Code.SIZE_LIMIT)
        self._add_standard_rows(entries)
        # Where Codex's rows stand behind the table, it is optional. PetHatch's list, and an own grid's, is not.
        optional = bool(self.clips) and not isinstance(self._manifest.get("animations").value, list)
        for name, entry in entries:
            try:
                self._add(name, entry)
            except RefusedError as error:
                if optional:
                    entry.forgive(error)
                else:
                    entry.findings.extend(error.findings)
        self._link_successors(entries)
        self._join_chains()

    def _entries(self) -> Iterator[tuple[str, Node]]:
        manifest = self._manifest
        tables = (manifest.get("animations"), manifest.get("states"), manifest.get("atlas").get("states"))
        for table in filter(None, (*tables, self._tuning.get("states"))):
            if not isinstance(table.value, dict | list):
                table.warn(tr("This is not a table of animations, and is ignored."), tr("Remove it, or correct it."))
            for name, entry in table.children():
                if isinstance(entry.value, str):
                    self.aliases[name] = entry.text(80)
                else:
                    yield name, entry

    def _add_standard_rows(self, entries: list[tuple[str, Node]]) -> None:
        grid = self._grid
        by_row = [(name, entry.get("row", "rowIndex").value) for name, entry in entries if entry.get("row", "rowIndex")]
        # Only a table that moves one of Codex's own names, or brings an idle of its own and other names for the
        # rest, describes another layout. Extra names just add to the rows.
        named = [(layout.ROWS.get(layout.ROW_ALIASES.get(name, name)), number) for name, number in by_row]
        own_order = (
            not self._tuning and "idle" in dict(by_row) and any(row and row.number != number for row, number in named)
        )
        own_states = any(isinstance(entry.value, dict) for _, entry in self._manifest.get("states").children())
        codex_shaped = layout.codex_grid(*grid.size) == grid
        # The Codex CLI lets a full-size sheet be cut another way, and keeps its rows as flat cell numbers.
        recut = grid.size == layout.SHEET_SIZE and grid.cells == layout.COLUMNS * len(layout.ROWS) and not by_row
        fits = layout.has_codex_rows(grid) or (recut and not own_states)
        if not fits or own_order or (own_states and not codex_shaped):
            return
        for name, row in layout.ROWS.items():
            self._add(name, Node({}, self._manifest.path, self._manifest.findings), row.number * layout.COLUMNS)
        if grid.rows == layout.ROWS_BY_VERSION[2]:
            first = layout.FIRST_GAZE_ROW * layout.COLUMNS
            frames = tuple(Frame(first + step, 200) for step in range(GAZE_DIRECTIONS))
            self.clips[layout.GAZE_CLIP] = Clip(frames, grid.cell_width, grid.cell_height)

    def _add(self, name: str, entry: Node, first_cell: int | None = None) -> None:
        if not name or not isinstance(entry.value, dict):
            raise entry.refusal(
                tr("An animation needs a name and its frames."),
                tr("Write it like {example}.", example='{"name": "idle", "row": 0, "frames": 6}'),
            )
        if layout.ROW_ALIASES.get(name) in self.clips:
            self.aliases[name] = layout.ROW_ALIASES[name]
            name = self.aliases[name]
        frames = entry.get("frames", "frameCount")
        listed = isinstance(frames.value, list)
        cells = self._listed_cells(entry, frames) if listed else self._row_cells(name, entry, frames, first_cell)
        durations = self._durations(name, entry, len(cells), by_row=not listed)
        timed = tuple(Frame(cell, max(MIN_FRAME_MS, round(ms))) for cell, ms in zip(cells, durations, strict=True))
        self.clips[name] = Clip(timed, self._grid.cell_width, self._grid.cell_height)
        if listed:
            self.listed.add(name)

    def _listed_cells(self, entry: Node, frames: Node) -> list[int]:
        if not 1 <= len(frames.value) <= MAX_FRAMES:
            remedy = tr("List from 1 to {limit} cell numbers.", limit=MAX_FRAMES)
            raise frames.refusal(tr("The list of frames is empty or too long."), remedy)
        row = entry.get("row", "rowIndex").integer(0, self._grid.rows - 1)
        # Beside a row, small numbers are that row's columns.
        in_row = row is not None and all(value in range(self._grid.columns) for value in frames.value)
        first = (row or 0) * self._grid.columns if in_row else 0
        cells = []
        for _, item in frames.children():
            if (cell := item.integer(0, self._grid.cells - 1)) is None:
                raise item.refusal(tr("A frame is missing."), tr("Write a whole number."))
            cells.append(first + cell)
        return cells

    def _row_cells(self, name: str, entry: Node, frames: Node, first: int | None) -> list[int]:
        grid, standard = self._grid, layout.ROWS.get(name)
        is_standard_row = first is not None or name in self.clips
        width = layout.COLUMNS if first is not None else grid.columns
        if (row := entry.get("row", "rowIndex").integer(0, grid.rows - 1)) is not None:
            first = row * grid.columns
        elif first is None and name in self.clips:
            first = self.clips[name].frames[0].picture
        elif first is None:
            raise entry.refusal(
                tr("The animation does not say where its frames are."),
                tr("Give it a “row”, or a list of cell numbers as “frames”."),
            )
        count = frames.integer(1, width)
        if count is None:
            # In an 11-row sheet the seventh cell of the first row is a neutral pose, not a frame.
            has_neutral_pose = first == 0 and grid.rows == layout.ROWS_BY_VERSION[2]
            if standard and is_standard_row and (has_neutral_pose or not self._detects_frames):
                count = len(standard.durations_ms)
            else:
                count = width
                self.open_ended.add(name)
        return list(range(first, first + count))

    def _durations(self, name: str, entry: Node, count: int, by_row: bool) -> list[float]:
        each_listed = entry.get("durationsMs", "durations")
        fps = entry.get("fps").number(0.02, 60)
        each = entry.get("durationMs", "frameDurationMs").number(1, MAX_FRAME_MS) or (1000 / fps if fps else None)
        standard = not each_listed and not each and by_row and name in layout.ROWS
        if each_listed:
            durations = [item.number(1, MAX_FRAME_MS) or 0 for _, item in each_listed.children()]
            if len(durations) != count or not all(durations):
                message = tr("There are {count} frames, but not as many durations.", count=count)
                raise each_listed.refusal(message, tr("List one duration in milliseconds for each frame."))
        else:
            durations = layout.row_timing(name, count) if standard else [each or 1000 / DEFAULT_FPS] * count
        durations[-1] = entry.get("lastFrameDurationMs").number(1, MAX_FRAME_MS) or durations[-1]
        slowed = name == "idle" and (standard or entry.path.startswith(self._tuning.path + "/"))
        slowdown = entry.get("slowdown").number(0.1, 100) or (self._idle_slowdown if slowed else 1)
        return [min(MAX_FRAME_MS, duration * slowdown) for duration in durations]

    def _link_successors(self, entries: list[tuple[str, Node]]) -> None:
        for written, entry in entries:
            name = self.find(written)
            if name is None or entry.get("loop").value is not False:
                continue
            fallback = entry.get("fallback")
            then = self.find(fallback.text(80))
            if fallback and then is None:
                warn_of_unknown_animation(fallback, fallback.text(80))
            self.clips[name] = replace(self.clips[name], then=then or self.find("idle"))

    def _join_chains(self) -> None:
        single = dict(self.clips)
        for name, chain in list(self._tuning.get("chains").children())[:MAX_ANIMATIONS]:
            sequence = chain if isinstance(chain.value, list) else chain.get("sequence")
            parts = [part.text(80) for _, part in sequence.children()][:MAX_ANIMATIONS]
            unknown = [part for part in (name, *parts) if part not in single]
            if unknown or not parts:
                warn_of_unknown_animation(chain, next(iter(unknown), ""))
                continue
            frames = tuple(frame for part in parts for frame in single[part].frames)[:MAX_FRAMES]
            once = name != "idle" and chain.get("mode").text() in ("once", "idleFallback")
            self.clips[name] = replace(single[name], frames=frames, then=self.find("idle") if once else None)
            if self.open_ended.intersection(parts):
                self.open_ended.add(name)

    def find(self, name: str) -> str | None:
        """The clip that goes by this name or alias."""
        candidates = (name, self.aliases.get(name), layout.ROW_ALIASES.get(name))
        return next((candidate for candidate in candidates if candidate in self.clips), None)


def warn_of_unknown_animation(place: Node, name: str) -> None:
    place.warn(
        tr("There is no animation called “{name}”, so this is ignored.", name=name),
        tr("Name one of the pack's animations."),
    )
