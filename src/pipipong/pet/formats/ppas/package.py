"""A package that has passed levels 0 to 2."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from pipipong.base.text import plain
from pipipong.pet.model.behavior import Behavior
from pipipong.pet.model.findings import Finding
from pipipong.pet.model.pet import Pet

if TYPE_CHECKING:
    # A process that plays an atlas pack needs this class's name, but none of the machinery behind it.
    from pipipong.pet.formats.ppas.archive import File
    from pipipong.pet.model.triggers import Capabilities, Resource, Trigger


@dataclass(frozen=True)
class Package:
    id: str
    name: str
    description: str
    version: str
    author: str
    license: str
    path: Path
    profile: str
    pet: Pet
    capabilities: Capabilities
    triggers: tuple[Trigger, ...]
    texts: dict[str, str]
    """In the user's language where the package has it."""
    purposes: dict[str, dict[str, str]]
    """By `purposeKey`, and then by language file."""
    action_keys: dict[str, tuple[str | None, str | None]]
    """The keys of each custom action's name and description."""
    files: dict[str, File]
    pictures: tuple[str, ...]
    """Their files, by number."""
    warnings: tuple[Finding, ...]
    behavior: Behavior = field(default_factory=Behavior)

    def read(self, name: str) -> bytes:
        return self.files[name].read(name)

    def label_of(self, resource: Resource) -> str:
        """The creator's name for a folder or an application."""
        label: str = getattr(resource, "display_name", None) or self.texts.get(
            getattr(resource, "label_key", ""), resource.id
        )
        return plain(label, 80)

    def picture_bytes(self, picture: int) -> bytes:
        return self.read(self.pictures[picture])
