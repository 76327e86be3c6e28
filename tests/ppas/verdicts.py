"""Runs the validator, and gives what it found in a form that one `==` can judge."""

from ppas.samples import members, zip_bytes

from pipipong.pet.formats.ppas import reader
from pipipong.pet.model.findings import RefusedError, status_of
from pipipong.pet.tools.validation import validate_package

VALID = ("VALID", [])


def blocked(code, *places):
    return "BLOCKED_UNSAFE", sorted((f"PPAS_E_{code}", place) for place in places)


def incompatible(code, *places):
    return "INCOMPATIBLE", sorted((f"PPAS_E_{code}", place) for place in places)


def warned(code, *places):
    return "VALID_WITH_WARNINGS", sorted((f"PPAS_W_{code}", place) for place in places)


def save(folder, source):
    """`source` is a builder, a list of members, or the bytes of the file."""
    if not isinstance(source, bytes):
        source = zip_bytes(source if isinstance(source, list) else members(source))
    (path := folder / "pet.pppet").write_bytes(source)
    return path


def verdict(path, platform="linux", *, costly=False):
    """Levels 0 to 2. Unless a second reading is costly, the reader used for playing must come to the same end."""
    draft = reader.read(path, platform, thorough=True)
    findings = draft.reading.findings
    only_the_licence = [finding.path for finding in findings] == ["manifest.json#/license"]
    if platform == "linux" and not costly and not only_the_licence:
        assert can_be_played(path) == (draft.package is not None), f"the two readers disagree: {findings}"
    needs_permission = bool(draft.package and draft.package.capabilities.required)
    return _summary(status_of(findings, needs_permission=needs_permission), findings)


def can_be_played(path):
    try:
        reader.open_package(path)
    except RefusedError:
        return False
    return True


def whole_verdict(path):
    """All six levels."""
    report = validate_package(path, "linux", lambda done, total: None)
    assert (report.playable is None) == (report.status in ("INCOMPATIBLE", "BLOCKED_UNSAFE")), report.findings
    return _summary(report.status, report.findings)


def words(path):
    return "\n".join(map(str, reader.read(path, "linux", thorough=True).reading.findings))


def _summary(status, findings):
    assert all(finding.message and finding.remedy for finding in findings), findings
    return str(status), sorted((str(finding.code), finding.path) for finding in findings)
