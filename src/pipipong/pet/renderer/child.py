"""The renderer process: it confines itself, then answers requests on its standard input until that closes."""

import os
import select
import time
from typing import assert_never

from pipipong.base.memory import release_free_memory
from pipipong.pet.renderer import pictures, protocol, sandbox
from pipipong.pet.renderer.protocol import Drag, Draw, Look, Open, Ping, Play, Probe, Reply, Request, SetState, Start
from pipipong.pet.renderer.sandbox.probe import probe
from pipipong.pet.renderer.survey import survey
from pipipong.pet.runtime.scheduler import Scheduler

_INPUT, _OUTPUT = 0, 1


class Renderer:
    def __init__(self) -> None:
        self._cells: pictures.Cells | None = None
        self._scheduler: Scheduler | None = None

    def answer(self, request: Request, now_ms: float) -> list[Reply]:
        if isinstance(request, Ping):
            return [protocol.Pong()]
        if isinstance(request, Probe):
            return [probe(request)]
        if isinstance(request, Open):
            return [self._open(request)]
        if isinstance(request, Start):
            self._scheduler = Scheduler(request.pet)
            return []
        if isinstance(request, Draw):
            assert self._cells
            return [
                protocol.Pixels(request.picture, request.raster, *self._cells.draw(request.picture, request.raster))
            ]
        assert self._scheduler
        match request:
            case SetState():
                self._scheduler.set_state(now_ms, request.action, request.priority)
            case Play():
                self._scheduler.play(now_ms, request.action, request.priority, request.when_busy)
            case Drag():
                self._scheduler.drag(now_ms, request.facing)
            case Look():
                self._scheduler.look(now_ms, request.direction)
            case _:
                assert_never(request)
        return list(self._scheduler.take_cues())

    def seconds_to_sleep(self, now_ms: float) -> float | None:
        if self._scheduler and self._cells and self._cells.packing:
            return 0
        if self._scheduler is None or self._scheduler.deadline_ms is None:
            return None
        return max(0, self._scheduler.deadline_ms - now_ms) / 1000

    def use_pause(self) -> None:
        if self._cells and self._cells.packing:
            self._cells.pack_one()
            if not self._cells.packing:
                release_free_memory()

    def advance(self, now_ms: float) -> list[Reply]:
        if self._scheduler is None:
            return []
        self._scheduler.advance(now_ms)
        return list(self._scheduler.take_cues())

    def _open(self, request: Open) -> Reply:
        try:
            sheet = pictures.decode(request.sheet, request.grid.size)
        except Exception as error:  # noqa: BLE001 - Pillow raises many kinds for a damaged file
            return protocol.Undecodable(str(error).partition(" <")[0][:200] or type(error).__name__)
        found = survey(sheet, request.grid)
        self._cells = pictures.Cells(sheet, request.grid, found.blank_cells)
        return protocol.Surveyed(found)


def _send(replies: list[Reply]) -> None:
    data = memoryview(b"".join(map(protocol.encode, replies)))
    while data:
        data = data[os.write(_OUTPUT, data) :]


def _now_ms() -> float:
    return time.monotonic() * 1000


def _serve(renderer: Renderer, reader: protocol.Reader[Request]) -> bool:
    """Answers what has arrived. A function of its own, so that a sheet's bytes do not linger in a local."""
    data = os.read(_INPUT, 64 * 1024)
    for request in reader.feed(data):
        _send(renderer.answer(request, _now_ms()))
    return bool(data)


def main(host_pid: int) -> None:
    pictures.load_decoders()
    renderer, reader = Renderer(), protocol.request_reader()
    _send([sandbox.confine(host_pid)])
    while True:
        timeout = renderer.seconds_to_sleep(_now_ms())
        if timeout is None or select.select([_INPUT], [], [], timeout)[0]:
            if not _serve(renderer, reader):
                return
        else:
            renderer.use_pause()
        _send(renderer.advance(_now_ms()))
