"""What the user has chosen. Each value is a row, so that the pet and a command never overwrite each other."""

from contextlib import suppress
from pathlib import Path

import msgspec

from pipipong.pet.library import store
from pipipong.pet.model.preferences import Preferences


def load(home: Path) -> Preferences:
    with store.transaction(home) as connection:
        rows = connection.execute("SELECT name, json FROM preferences").fetchall()
    usable = {}
    for name, text in rows:
        # A value that this version cannot use stays in its row, and the default stands in for it.
        with suppress(msgspec.DecodeError):
            value = {name: msgspec.json.decode(text)}
            msgspec.convert(value, Preferences)
            usable.update(value)
    return msgspec.convert(usable, Preferences)


def save(home: Path, **changes: object) -> None:
    rows = [(name, msgspec.json.encode(value).decode()) for name, value in changes.items()]
    with store.transaction(home, write=True) as connection:
        connection.executemany("INSERT OR REPLACE INTO preferences VALUES (?, ?)", rows)
