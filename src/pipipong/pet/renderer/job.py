"""A renderer for one command: validation, a preview or the doctor's probe. Calls block, under a time limit."""

import threading
from collections.abc import Iterator
from types import TracebackType
from typing import Self, TypeVar

from pipipong.base.errors import UserError
from pipipong.base.i18n import tr
from pipipong.pet.formats.atlas.pack import Pack
from pipipong.pet.model.findings import Code, Finding, RefusedError
from pipipong.pet.model.pet import Pet
from pipipong.pet.renderer import process, protocol
from pipipong.pet.renderer.guard import check_pixels
from pipipong.pet.renderer.protocol import Pixels, Probe, Probed, ProtocolError, Raster, Reply, Surveyed, Undecodable

ANSWER_SECONDS = 30
_Expected = TypeVar("_Expected")


def finish_pack(pack: Pack, reply: Surveyed | Undecodable) -> tuple[Pet, list[Finding]]:
    if isinstance(reply, Surveyed):
        return pack.finish(reply.survey)
    message = tr("The picture is damaged or cut short ({detail}).", detail=reply.detail)
    remedy = tr("Download or export the sheet again.")
    raise RefusedError(*pack.warnings, Finding(Code.ASSET_MISSING, pack.sheet_name, message, remedy))


class Job:
    def __init__(self) -> None:
        self._process = process.spawn()
        self._replies = self._read()
        try:
            self.ready = _expect(self._ask(None), protocol.Ready)
        except ProtocolError:
            process.end(self._process)
            raise UserError(tr("The renderer did not start. Reinstall PipiPong, with Pillow and msgspec.")) from None

    def open(self, pack: Pack, trusted: bool) -> tuple[Pet, list[Finding]]:
        if not trusted:
            process.require_sandbox(self.ready)
        reply = self._ask(protocol.Open(pack.sheet_bytes(), pack.grid))
        return finish_pack(pack, reply if isinstance(reply, Undecodable) else _expect(reply, Surveyed))

    def draw(self, picture: int, raster: Raster) -> Pixels:
        pixels = _expect(self._ask(protocol.Draw(picture, raster)), Pixels)
        check_pixels(pixels, picture, raster)
        return pixels

    def probe(self, targets: Probe) -> list[str]:
        return _expect(self._ask(targets), Probed).reached

    def _read(self) -> Iterator[Reply]:
        assert self._process.stdout
        reader = protocol.reply_reader()
        while data := self._process.stdout.read(256 * 1024):
            yield from reader.feed(data)

    def _ask(self, request: protocol.Request | None) -> Reply:
        assert self._process.stdin
        watchdog = threading.Timer(ANSWER_SECONDS, self._process.kill)
        watchdog.start()
        try:
            data = memoryview(protocol.encode(request) if request else b"")
            while data:
                data = data[self._process.stdin.write(data) :]
            return next(self._replies)
        except (StopIteration, OSError):
            raise ProtocolError("no answer") from None
        finally:
            watchdog.cancel()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        process.end(self._process)
        if isinstance(error, ProtocolError):
            message = tr("The renderer crashed or hung while reading the picture.")
            raise RefusedError(Finding(Code.RENDERER_CRASH, ".", message, tr("Download or export the sheet again.")))


def _expect(reply: Reply, kind: type[_Expected]) -> _Expected:
    if not isinstance(reply, kind):
        raise ProtocolError("an unexpected reply")
    return reply
