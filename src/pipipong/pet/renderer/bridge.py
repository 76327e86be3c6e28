"""Keeps one pack playing: loads it into a renderer, checks the replies, and restarts the renderer with back-off."""

import time
from collections import deque
from typing import Protocol

from msgspec.structs import replace

from pipipong.base.errors import UserError
from pipipong.base.i18n import tr
from pipipong.base.loop import Loop
from pipipong.pet.formats.atlas.pack import Pack
from pipipong.pet.formats.ppas.package import Package
from pipipong.pet.model.findings import Finding, RefusedError
from pipipong.pet.model.pet import Pet
from pipipong.pet.renderer import link, process, protocol
from pipipong.pet.renderer.guard import Guard, check_pixels
from pipipong.pet.renderer.job import finish_pack
from pipipong.pet.renderer.protocol import Draw, Pixels, ProtocolError, Reply, Request, Surveyed, Undecodable
from pipipong.pet.runtime.cues import Cue

BACKOFF_SECONDS = (0.0, 0.1, 0.25, 0.5, 1.0, 4.0)
"""After the last of these a pack is given up. The built-in pet is tried for ever, at the pace below."""
LAST_RESORT_SECONDS = 30.0
HEALTHY_SECONDS = 20.0


class Listener(Protocol):
    def renderer_ready(self, pet: Pet, warnings: list[Finding]) -> None:
        """Also after a restart, when the renderer knows nothing of the state."""

    def renderer_lost(self, cause: str) -> None: ...
    def pack_refused(self, error: UserError) -> None: ...
    def cue(self, cue: Cue) -> None: ...
    def pixels(self, pixels: Pixels) -> None: ...
    def picture_lost(self, picture: int) -> None: ...


class Bridge:
    def __init__(self, loop: Loop, pack: Pack | Package, trusted: bool, listener: Listener) -> None:
        self._loop, self._pack, self._trusted, self._listener = loop, pack, trusted, listener
        self._link: link.Link | None = None
        self._guard: Guard | None = None
        self._asked: deque[Draw] = deque()
        self._restart = loop.timer(self.start)
        self._failures = 0
        self._ready_at = 0.0
        self._heartbeat, self._has_sheet = True, False
        self.sandbox: list[str] | None = None

    @property
    def pid(self) -> int | None:
        return self._link.pid if self._link else None

    def start(self, early: process.HeadStart | None = None) -> None:
        self.sandbox, self._has_sheet = None, early is not None and early.has_sheet
        try:
            self._link = link.Link(self._loop, early.take() if early else process.spawn(), self._receive, self._recover)
        except UserError as error:
            self._recover(str(error))

    def send(self, request: Request) -> None:
        """Dropped while no renderer is ready."""
        if self._link and self._guard:
            if isinstance(request, Draw):
                self._asked.append(request)
                request = replace(request, source=self._source(request.picture))
            self._guard.note_request()
            self._link.heartbeat = self._heartbeat
            self._link.send(request, slow=isinstance(request, Draw))

    def set_heartbeat(self, wanted: bool) -> None:
        self._heartbeat = wanted
        if self._link:
            self._link.heartbeat = wanted

    def close(self) -> None:
        self._restart.stop()
        if self._link:
            self._link.close()
        self._link = self._guard = None
        self._asked.clear()

    def _source(self, picture: int) -> bytes | None:
        """A file that has vanished or changed is sent as empty, and so fails in the same way as a damaged one."""
        try:
            return self._pack.picture_bytes(picture) if isinstance(self._pack, Package) else None
        except RefusedError:
            return b""

    def _recover(self, cause: str) -> None:
        was_healthy = self._guard is not None and time.monotonic() - self._ready_at > HEALTHY_SECONDS
        self._failures = 1 if was_healthy else self._failures + 1
        self.close()
        self._listener.renderer_lost(cause)
        if self._failures <= len(BACKOFF_SECONDS):
            self._restart.start(BACKOFF_SECONDS[self._failures - 1])
        elif self._trusted:
            self._restart.start(LAST_RESORT_SECONDS)
        else:
            self._listener.pack_refused(UserError(tr("The renderer keeps failing with this pet. Choose another.")))

    def _receive(self, reply: Reply) -> None:
        assert self._link
        if isinstance(reply, protocol.Pong):
            if self._guard:
                self._guard.settle(self._link.in_flight)
        elif self._guard is None:
            try:
                self._load(self._link, reply)
            except UserError as error:
                self.close()
                self._listener.pack_refused(error)
        elif isinstance(reply, Pixels) and self._asked:
            asked = self._asked.popleft()
            check_pixels(reply, asked.picture, asked.raster)
            self._listener.pixels(reply)
        elif isinstance(reply, Undecodable) and self._asked:
            self._listener.picture_lost(self._asked.popleft().picture)
        elif isinstance(reply, Cue):
            self._guard.check_cue(reply, time.monotonic())
            self._listener.cue(reply)
        else:
            raise ProtocolError("an unexpected reply")

    def _load(self, to_child: link.Link, reply: Reply) -> None:
        if isinstance(reply, protocol.Ready) and self.sandbox is None:
            self.sandbox = reply.mechanisms
            if not self._trusted:
                process.require_sandbox(reply)
            if isinstance(self._pack, Package):
                self._begin(to_child, self._pack.pet, list(self._pack.warnings))
            elif not self._has_sheet:
                to_child.send(protocol.Open(self._pack.sheet_bytes(), self._pack.grid))
        elif isinstance(reply, Surveyed | Undecodable) and self.sandbox is not None and isinstance(self._pack, Pack):
            self._begin(to_child, *finish_pack(self._pack, reply))
        else:
            raise ProtocolError("an unexpected reply")

    def _begin(self, to_child: link.Link, pet: Pet, warnings: list[Finding]) -> None:
        self._ready_at = time.monotonic()
        self._guard = Guard(pet)
        to_child.patience = link.ANSWER_SECONDS
        self.send(protocol.Start(pet))
        self._listener.renderer_ready(pet, warnings)
