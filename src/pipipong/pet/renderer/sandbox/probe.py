"""Tries what the sandbox must forbid, on a file and listeners that the host made for the purpose."""

# The C module alone: the resident renderer need not carry `socket` and its enums for this.
import _socket
import os
import sys
from contextlib import suppress

from pipipong.pet.renderer.protocol import Probe, Probed

_LOOPBACK = b"127.0.0.1"  # As bytes, because text would need the IDNA codec, which cannot be imported by then.


def probe(targets: Probe) -> Probed:
    reached = []
    for name, flags in (("read a file", os.O_RDONLY), ("write a file", os.O_WRONLY)):
        with suppress(OSError):
            os.close(os.open(targets.file, flags))
            reached.append(name)
    listeners: list[tuple[str, int, int, str | tuple[bytes, int]]] = [
        ("TCP", _socket.AF_INET, _socket.SOCK_STREAM, (_LOOPBACK, targets.tcp_port)),
        ("UDP", _socket.AF_INET, _socket.SOCK_DGRAM, (_LOOPBACK, targets.udp_port)),
    ]
    if targets.unix_socket and sys.platform != "win32":
        listeners.append(("Unix socket", _socket.AF_UNIX, _socket.SOCK_STREAM, targets.unix_socket))
    for name, family, kind, address in listeners:
        with suppress(OSError):
            connection = _socket.socket(family, kind)
            try:
                connection.connect(address)
                connection.send(b"x")
                reached.append(name)
            finally:
                connection.close()
    return Probed(reached)
