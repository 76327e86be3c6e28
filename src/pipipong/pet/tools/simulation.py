"""Test mode: a script of events on a virtual clock, through the real pet's tracker, director and scheduler."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from pipipong.base import jsontext
from pipipong.base.errors import UserError, cause_of
from pipipong.base.files import read_at_most
from pipipong.base.i18n import tr
from pipipong.base.text import plain
from pipipong.pet.activity.events import Event
from pipipong.pet.activity.tracker import Tracker
from pipipong.pet.app.director import Director
from pipipong.pet.formats.ppas.reading import unknown
from pipipong.pet.model.behavior import Behavior
from pipipong.pet.model.conditions import CONTEXT_FIELDS, Scalar, full_name
from pipipong.pet.model.pet import Pet
from pipipong.pet.model.triggers import PROVIDERS, Consent
from pipipong.pet.renderer.protocol import direct
from pipipong.pet.runtime.cues import Cue
from pipipong.pet.runtime.scheduler import Scheduler
from pipipong.pet.runtime.timing import NEVER
from pipipong.pet.surface.interface import Gesture

MAX_SCRIPT_BYTES = 16 * 2**20
LATEST_MS = 7 * 86_400_000
_GESTURES = {
    "clicked": Gesture.CLICKED,
    "doubleClicked": Gesture.DOUBLE_CLICKED,
    "longPressed": Gesture.LONG_PRESSED,
    "hoverStarted": Gesture.HOVER_STARTED,
    "dragStarted": Gesture.DRAGGED_RIGHT,
    "dragEnded": Gesture.DROPPED,
    "dropped": Gesture.DROPPED,
}


class Line(Struct, frozen=True, forbid_unknown_fields=True):
    at: Annotated[float, Meta(ge=0, le=LATEST_MS)]
    play: str | None = None
    provider: str | None = None
    event: str | None = None
    fields: dict[str, Scalar] = msgspec.field(default_factory=dict)
    resource: str | None = None
    name: str | None = None

    @property
    def needs_triggers(self) -> bool:
        return self.provider is not None and PROVIDERS[self.provider].consent is not Consent.NONE


def read_script(path: Path, pet: Pet) -> list[Line]:
    try:
        data = read_at_most(path, MAX_SCRIPT_BYTES + 1)
        if len(data) > MAX_SCRIPT_BYTES:
            raise UserError(tr("The file is larger than the limit of {limit} MiB.", limit=MAX_SCRIPT_BYTES // 2**20))
        text = jsontext.decode_text(data)
    except OSError as error:
        raise UserError(f"{path}: {tr('Cannot read it: {cause}.', cause=cause_of(error))}") from None
    except (jsontext.JsonError, UserError) as error:
        raise UserError(f"{path}: {error}") from None
    lines = []
    for number, written in enumerate(text.split("\n"), 1):
        try:
            if written.strip():
                lines.append(_read_line(written, pet))
        except UserError as error:
            raise UserError(tr("{path}, line {line}: {cause}", path=path, line=number, cause=error)) from None
    return sorted(lines, key=lambda line: line.at)


def _read_line(written: str, pet: Pet) -> Line:
    shapes = '{"at": 0, "play": "custom.x"}', '{"at": 500, "provider": "pipipong.task", "event": "completed"}'
    remedy = tr("Write one object a line, like {example}.", example=tr(", or ").join(shapes))
    try:
        line = msgspec.json.decode(written, type=Line)
    except (msgspec.DecodeError, RecursionError) as error:
        raise UserError(f"{tr('This is not valid ({detail}).', detail=plain(str(error), 200))} {remedy}") from None
    if (line.play is None) == (line.provider is None) or (line.provider is None) != (line.event is None):
        raise UserError(remedy)
    if line.play is not None:
        pet.require_action(line.play)
    elif line.provider not in PROVIDERS:
        name = plain(line.provider or "", 80)
        raise UserError(
            f"{tr('“{name}” is not something that a pet can notice.', name=name)} {unknown(name, PROVIDERS)}"
        )
    elif line.event not in (events := PROVIDERS[line.provider].events.split()):
        name = plain(line.event or "", 80)
        message = tr("“{provider}” has no event called “{name}”.", provider=line.provider, name=name)
        raise UserError(f"{message} {unknown(name, events)}")
    for name, value in line.fields.items():
        kind = CONTEXT_FIELDS.get(full_name(name, CONTEXT_FIELDS))
        if (isinstance(kind, type) and not isinstance(value, kind)) or (isinstance(kind, tuple) and value not in kind):
            wrong = tr("{value} is not a valid value here.", value=plain(repr(value), 40))
            raise UserError(
                f"{plain(name, 80)}: {wrong} {unknown(str(value), kind) if isinstance(kind, tuple) else ''}"
            )
    return line


def simulate(
    pet: Pet, behavior: Behavior, script: list[Line], *, platform: str, seed: int, until_ms: float | None
) -> Iterator[tuple[float, Cue]]:
    """Without `until_ms`, it ends when the script has, and nothing but a state is playing."""
    now, pending = 0.0, script[::-1]
    scheduler = Scheduler(pet, seed)
    director = Director(lambda direction: direct(scheduler, direction, now))
    # The pack's own focus timer stays out of it: it begins in idle.
    tracker = Tracker(Behavior(events=behavior.events), now)
    director.set_context({"context.platform": platform, "context.pet.screenEdge": "none", **tracker.task_context})
    director.begin(pet, now, wakes=False)
    while True:
        yield from ((now, cue) for cue in scheduler.take_cues())
        if until_ms is None and not pending and scheduler.at_rest:
            return
        tracker_due = tracker.next_change(now / 1000) * 1000 + 1e-6
        due = NEVER if scheduler.deadline_ms is None else scheduler.deadline_ms
        now = min(pending[-1].at if pending else NEVER, due, tracker_due)
        if now == NEVER or (until_ms is not None and now > until_ms):
            return
        scheduler.advance(now)
        line = pending.pop() if pending and pending[-1].at <= now else None
        if line:
            _tell_tracker(tracker, line, now / 1000)
            written = {full_name(name, CONTEXT_FIELDS): value for name, value in line.fields.items()}
            tracker.task_context |= {name: value for name, value in written.items() if name in CONTEXT_FIELDS}
            director.set_context(tracker.task_context)
        if line or now >= tracker_due:
            director.show(tracker.update(now / 1000).pose, tracker.take_announcement(), now / 1000)
        if line and line.play:
            director.play(line.play, now / 1000)
        elif line and line.provider == "pet.interaction" and line.event in _GESTURES:
            director.react(_GESTURES[line.event])


def _tell_tracker(tracker: Tracker, line: Line, now: float) -> None:
    if line.provider in ("pipipong.task", "pipipong.voice"):
        tracker.emit(Event(f"{line.provider}.{line.event}"), now)
    elif not line.needs_triggers:
        tracker.note_input(now, now)


def as_json(at_ms: float, cue: Cue) -> dict[str, Any]:
    at = round(at_ms, 3)
    return {"at": int(at) if at == int(at) else at, **msgspec.to_builtins(cue)}
