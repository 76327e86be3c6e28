"""The names that a package's files may have (PPAS §4.1, §16.2), in its zip and in its JSON."""

import re
import unicodedata

from pipipong.base.i18n import tr
from pipipong.base.text import plain
from pipipong.pet.model.findings import Code, Finding

MAX_NAME_BYTES, MAX_PATH_BYTES = 200, 600
_FORBIDDEN_ENDING = re.compile(
    r"\.(exe|dll|dylib|so|node|app|bat|cmd|ps1|sh|js|mjs|cjs|ts|py|lua|wasm|svgz?|vbs|docm|xlsm|pptm)(/|$)",
    re.IGNORECASE,
)
_DEVICE_NAME = re.compile(r"(^|/)(con|prn|aux|nul|com[0-9¹²³]|lpt[0-9¹²³]|conin\$|conout\$) *(\.|/|$)", re.IGNORECASE)
_URL = re.compile(r"[a-z][a-z0-9+.-]+://|(data|blob|javascript|file|https?):", re.IGNORECASE)
_SVG = re.compile(rb"(\xef\xbb\xbf)?\s*((<\?xml|<!--).*)?<(!doctype\s+)?svg", re.IGNORECASE | re.DOTALL)
_PROGRAM_SIGNATURES = (
    *(b"#!", b"\xef\xbb\xbf#!", b"\x7fELF", b"\0asm"),
    *(
        b"\xfe\xed\xfa\xce",
        b"\xfe\xed\xfa\xcf",
        b"\xce\xfa\xed\xfe",
        b"\xcf\xfa\xed\xfe",
        b"\xca\xfe\xba\xbe",
    ),  # Mach-O
)


def normal(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def leads_outside(name: str) -> bool:
    return re.search(r"^[/\\]|^[A-Za-z]:|(^|[/\\])\.\.([/\\]|$)", name) is not None


def path_fault(name: str, where: str) -> Finding | None:
    """For a path that a document wrote."""
    if _URL.match(name):
        message = tr("“{path}” is a URL, and packs may not load anything from outside.", path=plain(name, 200))
        return Finding(Code.FORBIDDEN_FILE, where, message, tr("Put the file in the package, and name it by its path."))
    return _name_fault(name, where)


def entry_fault(name: str) -> Finding | None:
    """For an entry of a zip or folder. Where a folder's name is at fault, the finding is the folder's."""
    fault = _name_fault(name, plain(name, 200) or "/")
    if fault is None or fault.code is Code.SIZE_LIMIT or leads_outside(name):
        return fault
    folders = (name[: slash.start()] for slash in re.finditer("/", name[:MAX_PATH_BYTES]))
    found = (_name_fault(folder, plain(folder, 200) or "/") for folder in folders)
    return next((each for each in found if each and each.code is fault.code), fault)


def _name_fault(name: str, where: str) -> Finding | None:
    shown = plain(name, 200)
    if cause := _unsafe_because(name):
        remedy = tr("Use a relative path with /, such as {example}.", example="animations/core/idle/0001.webp")
        if "\\" in name:
            remedy = tr("Write / instead. Some Windows tools zip with backslashes; “pipipong pack” does not.")
        return Finding(Code.PATH_TRAVERSAL, where, tr("The path “{path}” {cause}.", path=shown, cause=cause), remedy)
    if ending := _FORBIDDEN_ENDING.search(name):
        message = tr("A package is data only, and may not hold anything named *.{ending}.", ending=ending[1])
        return Finding(Code.FORBIDDEN_FILE, where, message, _remove_it())
    if len(name.encode()) > MAX_PATH_BYTES or max(map(len, name.encode().split(b"/"))) > MAX_NAME_BYTES:
        message = tr(
            "The limits are {name} bytes for a name and {path} for a path.", name=MAX_NAME_BYTES, path=MAX_PATH_BYTES
        )
        return Finding(Code.SIZE_LIMIT, where, message, tr("Make it smaller."))
    return None


def content_fault(name: str, head: bytes) -> Finding | None:
    # A text file may begin with the letters MZ too, but has no zero bytes.
    if head.startswith(_PROGRAM_SIGNATURES) or (head.startswith(b"MZ") and b"\0" in head):
        return Finding(Code.FORBIDDEN_FILE, name, tr("This is a program or script under another name."), _remove_it())
    if _SVG.match(head):
        return Finding(Code.FORBIDDEN_FILE, name, tr("This is an SVG, which can carry scripts."), _remove_it())
    return None


def _remove_it() -> str:
    return tr("Remove it. “pipipong pack” takes only what the pet needs.")


def _unsafe_because(name: str) -> str | None:
    parts = name.split("/")
    if "\\" in name:
        return tr("has a backslash")
    if name.startswith("/") or re.match(r"[A-Za-z]:", name):
        return tr("is absolute")
    if ".." in parts:
        return tr("leads outside the package")
    if re.search(r"[\0-\x1f:\ud800-\udfff]", name):
        return tr("has a colon or a control character")
    if any(not part or part.endswith((".", " ")) for part in parts):
        return tr("has a part that is empty, or ends in a dot or a space")
    return tr("is the name of a device on Windows") if _DEVICE_NAME.search(name) else None
