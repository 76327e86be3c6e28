"""Messages on the pipe between host and renderer: a four-byte length, then MessagePack.

Both ends are always the same installation, so the format has no version.
"""

from collections.abc import Iterator
from typing import Annotated, Generic, TypeVar

import msgspec
from msgspec import Meta, Struct

from pipipong.pet.model.pet import Pet
from pipipong.pet.model.sheet import MAX_SHEET_BYTES, Grid, Survey
from pipipong.pet.runtime.cues import Cue
from pipipong.pet.runtime.scheduler import Facing, WhenBusy

MAX_REQUEST_BYTES = MAX_SHEET_BYTES + 2**20
MAX_REPLY_BYTES = 32 * 2**20
_Short = Annotated[str, Meta(max_length=300)]


class Raster(Struct, frozen=True):
    """The pixels that a surface wants for one canvas."""

    width: int
    height: int
    mask_width: int = 0
    """The mask is in the window system's units, which on HiDPI are coarser than pixels. 0 asks for none."""
    mask_height: int = 0
    nearest: bool = False
    hard_edges: bool = False
    """Every pixel fully clear or fully opaque, for surfaces that cannot blend."""

    @property
    def mask_length(self) -> int:
        return (self.mask_width + 7) // 8 * self.mask_height


class Open(Struct, tag=True):
    sheet: bytes
    grid: Grid


class Start(Struct, tag=True):
    pet: Pet


class Draw(Struct, tag=True):
    picture: int
    raster: Raster


class SetState(Struct, tag=True):
    action: str
    priority: int


class Play(Struct, tag=True):
    action: str
    priority: int
    when_busy: WhenBusy


class Drag(Struct, tag=True):
    facing: Facing | None


class Look(Struct, tag=True):
    direction: int | None


class Ping(Struct, tag=True):
    pass


class Probe(Struct, tag=True):
    """Asks the renderer to try a file and listeners that the caller has made, to prove the sandbox."""

    file: str
    tcp_port: int
    udp_port: int
    unix_socket: str | None


class Ready(Struct, tag=True):
    mechanisms: list[_Short]
    confined: bool
    """Files and the network are both out of reach."""


class Surveyed(Struct, tag=True):
    survey: Survey


class Undecodable(Struct, tag=True):
    detail: _Short


class Pixels(Struct, tag=True):
    picture: int
    raster: Raster
    rgba: bytes
    """Premultiplied."""
    mask: bytes
    """One bit a point, first point in the high bit, rows padded to whole bytes."""


class Pong(Struct, tag=True):
    pass


class Probed(Struct, tag=True):
    reached: list[_Short]


Request = Open | Start | Draw | SetState | Play | Drag | Look | Ping | Probe
Reply = Ready | Surveyed | Undecodable | Pixels | Pong | Probed | Cue
_Message = TypeVar("_Message")


class ProtocolError(Exception):
    """The other end sent something that the protocol does not allow."""


def encode(message: Request | Reply) -> bytes:
    body = msgspec.msgpack.encode(message)
    return len(body).to_bytes(4, "big") + body


class Reader(Generic[_Message]):
    """Turns bytes, in pieces of any size, into typed messages."""

    def __init__(self, decoder: "msgspec.msgpack.Decoder[_Message]", limit: int) -> None:
        self._decoder = decoder
        self._limit = limit
        self._buffer = bytearray()

    def feed(self, data: bytes) -> Iterator[_Message]:
        buffer = self._buffer
        buffer += data
        while len(buffer) >= 4:
            length = int.from_bytes(buffer[:4], "big")
            if length > self._limit:
                raise ProtocolError(f"a message of {length} bytes")
            if len(buffer) < 4 + length:
                return
            body = buffer[4 : 4 + length]
            del buffer[: 4 + length]
            try:
                message = self._decoder.decode(body)
            except (msgspec.DecodeError, UnicodeError, RecursionError):
                raise ProtocolError("a malformed message") from None
            del body
            yield message


def request_reader() -> Reader[Request]:
    return Reader(msgspec.msgpack.Decoder(Request), MAX_REQUEST_BYTES)


def reply_reader() -> Reader[Reply]:
    return Reader(msgspec.msgpack.Decoder(Reply), MAX_REPLY_BYTES)
