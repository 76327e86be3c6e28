"""What a provider tells the host. None of it goes further than the host's filter."""

from types import MappingProxyType
from typing import Literal, NamedTuple

from pipipong.pet.model.conditions import Fields

_NO_FIELDS: Fields = MappingProxyType({})


class AppName(NamedTuple):
    """Names are compared without regard to case."""

    kind: Literal["process_names", "wm_classes", "desktop_ids", "app_user_model_ids", "bundle_ids", "any"]
    """A kind of matcher. What the user picked is of kind "any", and matches a name of any kind."""
    name: str


class Notice(NamedTuple):
    event: str
    fields: Fields = _NO_FIELDS
    """Those of `PROVIDERS`."""
    before: Fields = _NO_FIELDS
    """The same fields at the last reading, for `changedTo`."""
    resource: str | None = None
    name: str = ""
    """A file's name, without its folder."""
    former_name: str = ""
    """For `fileRenamed`."""
