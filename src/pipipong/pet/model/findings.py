"""What a validator has to say about a package, with the statuses and codes of PPAS §17."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Literal

from msgspec import Struct

from pipipong.base.errors import UserError
from pipipong.base.text import plain


class Status(StrEnum):
    VALID = "VALID"
    VALID_WITH_WARNINGS = "VALID_WITH_WARNINGS"
    INCOMPATIBLE = "INCOMPATIBLE"
    BLOCKED_UNSAFE = "BLOCKED_UNSAFE"


class Code(StrEnum):
    ARCHIVE_INVALID = "PPAS_E_ARCHIVE_INVALID"
    PATH_TRAVERSAL = "PPAS_E_PATH_TRAVERSAL"
    SIZE_LIMIT = "PPAS_E_SIZE_LIMIT"
    FORBIDDEN_FILE = "PPAS_E_FORBIDDEN_FILE"
    SCHEMA_INVALID = "PPAS_E_SCHEMA_INVALID"
    MISSING_CORE_ACTION = "PPAS_E_MISSING_CORE_ACTION"
    ASSET_MISSING = "PPAS_E_ASSET_MISSING"
    RENDERER_CRASH = "PPAS_E_RENDERER_CRASH"
    GRID_MISMATCH = "PPAS_E_GRID_MISMATCH"
    SECTION_IGNORED = "PPAS_W_SECTION_IGNORED"
    VERSION_MISMATCH = "PPAS_W_VERSION_MISMATCH"
    BLANK_FRAMES = "PPAS_W_BLANK_FRAMES"
    OPAQUE_SHEET = "PPAS_W_OPAQUE_SHEET"
    ACTION_FALLBACK = "PPAS_W_ACTION_FALLBACK"


_ALWAYS_UNSAFE = {Code.PATH_TRAVERSAL, Code.SIZE_LIMIT, Code.FORBIDDEN_FILE}


class Finding(Struct, frozen=True):
    code: Code
    path: str
    """A file of the package, and after `#` a JSON pointer into it."""
    message: str
    remedy: str
    unsafe: bool = False

    @property
    def severity(self) -> Literal["error", "warning"]:
        return "warning" if self.code.startswith("PPAS_W_") else "error"

    def __str__(self) -> str:
        return plain(f"{self.path}: {self.message} {self.remedy}", 1000)


def status_of(findings: Iterable[Finding]) -> Status:
    status = Status.VALID
    for finding in findings:
        if finding.unsafe or finding.code in _ALWAYS_UNSAFE:
            return Status.BLOCKED_UNSAFE
        if finding.severity == "error":
            status = Status.INCOMPATIBLE
        elif status is Status.VALID:
            status = Status.VALID_WITH_WARNINGS
    return status


class RefusedError(UserError):
    """A package cannot be played. At least one of the findings is an error."""

    def __init__(self, *findings: Finding) -> None:
        super().__init__("\n".join(str(finding) for finding in findings if finding.severity == "error"))
        self.findings = findings
