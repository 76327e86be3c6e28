"""The pet's database. Append to `MIGRATIONS`; never edit an entry that has been released."""

import sqlite3
from contextlib import AbstractContextManager
from pathlib import Path

from pipipong.base import database

MIGRATIONS: tuple[database.Migration, ...] = (
    (
        "CREATE TABLE preferences (name TEXT PRIMARY KEY, json TEXT NOT NULL)",
        """CREATE TABLE installs (
            id TEXT PRIMARY KEY, version TEXT NOT NULL, digest TEXT NOT NULL, source TEXT NOT NULL
        )""",
    ),
)


def transaction(home: Path, *, write: bool = False) -> AbstractContextManager[sqlite3.Connection]:
    return database.transaction(home / "pipipong.db", MIGRATIONS, write=write)
