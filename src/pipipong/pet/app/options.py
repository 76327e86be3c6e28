"""What `pipipong run` was asked for."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Options:
    pet: str | None = None
    size: int | None = None
    terminal: bool = False
    headless: bool = False
    state_file: Path | None = None
    config: Path | None = None
    demo: bool = False
    seconds: float | None = None
