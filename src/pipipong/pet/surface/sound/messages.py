"""What the host says to the sound process."""

from msgspec import Struct


class Load(Struct, tag=True):
    asset: str
    source: bytes


class Sound(Struct, tag=True):
    asset: str
    volume: float


class Hush(Struct, tag=True):
    pass
