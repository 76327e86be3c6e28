"""The host's half of the sandbox on Windows, where a process cannot take its own rights away.

The renderer's own token opens nothing: each of its SIDs can only deny, and it is restricted to a SID that nobody has.
Python could not start with that, so the first thread borrows a token that reads what the user can, until `confine`.
"""

import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from ctypes import byref, sizeof
from functools import cache

from pipipong.base.child import Child
from pipipong.base.windows import security
from pipipong.base.windows.api import BOOL, DWORD, HANDLE, POINTER, TEXT, Handle, Library
from pipipong.base.windows.child import Confinement, WindowsChild
from pipipong.base.windows.security import SidAndAttributes
from pipipong.pet.renderer.sandbox.windows import LOW, set_integrity

if sys.platform != "win32":
    raise ImportError("for Windows only")

MEMORY_BYTES = 1536 * 2**20
DESKTOP = "PipiPong renderer"
_NOBODY = "S-1-0-0"
_TOKEN_ALL_ACCESS, _TOKEN_READ_AND_IMPERSONATE = 0xF01FF, 0x2001E
_TOKEN_GROUPS, _TOKEN_PRIVILEGES = 2, 3
_GROUP_INTEGRITY, _GROUP_LOGON_ID = 0x20, 0xC0000000
_DISABLE_MAX_PRIVILEGE, _SECURITY_IMPERSONATION, _IMPERSONATION_TOKEN = 0x1, 2, 2
_SEM_FAILCRITICALERRORS = 0x1
_OPEN_TO_LOW_INTEGRITY = "S:(ML;;NW;;;LW)"
_DESKTOP_READOBJECTS, _DESKTOP_CREATEWINDOW, _DESKTOP_WRITEOBJECTS = 0x1, 0x2, 0x80

_advapi32 = Library(
    "advapi32",
    CreateRestrictedToken=(BOOL, HANDLE, DWORD, DWORD, POINTER, DWORD, POINTER, DWORD, POINTER, POINTER),
    DuplicateTokenEx=(BOOL, HANDLE, DWORD, POINTER, DWORD, DWORD, POINTER),
)
_kernel32 = Library("kernel32", GetCurrentThreadId=(DWORD,), GetErrorMode=(DWORD,), SetErrorMode=(DWORD, DWORD))
_user32 = Library(
    "user32",
    CreateDesktopW=(HANDLE, TEXT, TEXT, POINTER, DWORD, DWORD, POINTER),
    GetThreadDesktop=(HANDLE, DWORD),
    SetThreadDesktop=(BOOL, HANDLE),
)


class _Renderer(WindowsChild):
    cannot_start = has_worked = False

    def end(self) -> None:
        super().end()
        _Renderer.has_worked |= self._pipe.has_received
        _Renderer.cannot_start = (_Renderer.cannot_start or self.failed_to_start) and not _Renderer.has_worked


def start(arguments: Sequence[str], environment: Mapping[str, str], folder: str) -> Child:
    """Where a confined Python cannot start, the renderer is an ordinary one. It says so, and is not trusted."""
    if not _Renderer.cannot_start:
        # The child inherits this. One that cannot load a library then exits, instead of waiting behind a message box.
        _kernel32.unchecked("SetErrorMode")(_kernel32.unchecked("GetErrorMode")() | _SEM_FAILCRITICALERRORS)
        try:
            with ExitStack() as tokens:
                return _Renderer(
                    arguments, environment, folder, Confinement(*_tokens(tokens), _desktop(), MEMORY_BYTES)
                )
        except OSError:
            pass
    return WindowsChild(arguments, environment, folder)


def _tokens(cleanup: ExitStack) -> tuple[Handle, Handle]:
    own = cleanup.enter_context(security.process_token(_TOKEN_ALL_ACCESS))
    user, nobody = (cleanup.enter_context(security.sid_of(text)).value for text in (security.this_user(), _NOBODY))
    listed = security.token_information(own, _TOKEN_GROUPS)
    everything = (SidAndAttributes * DWORD.from_buffer(listed).value).from_buffer(listed, sizeof(POINTER))
    groups = [group for group in everything if not group.attributes & _GROUP_INTEGRITY]

    privileges = security.token_information(own, _TOKEN_PRIVILEGES)
    every_privilege = DWORD.from_buffer(privileges).value, byref(privileges, sizeof(DWORD))
    denied = _sids(user, *(group.sid for group in groups if not group.attributes & _GROUP_LOGON_ID))
    locked = cleanup.enter_context(Handle())
    _advapi32.CreateRestrictedToken(own, 0, *denied, *every_privilege, *_sids(nobody), locked.out)

    # A restricted process may borrow only a restricted token, so this one is restricted to all that it has.
    same, borrowed = cleanup.enter_context(Handle()), cleanup.enter_context(Handle())
    kept = _sids(user, *(group.sid for group in groups))
    _advapi32.CreateRestrictedToken(own, _DISABLE_MAX_PRIVILEGE, 0, None, 0, None, *kept, same.out)
    # Nor may it borrow one of a higher integrity. Windows' own libraries do not load at a lower one than this.
    for token in (locked, same):
        set_integrity(token, LOW)
    # Windows' libraries open their thread's token in the process's name, so the locked token must be let in, by both of
    # its lists. Once no thread has the borrowed one, there is nothing to open it through.
    logon = (security.text_of(group.sid) for group in groups if group.attributes & _GROUP_LOGON_ID)
    readers = "".join(f"(A;;{_TOKEN_READ_AND_IMPERSONATE:#x};;;{sid})" for sid in (*logon, _NOBODY))
    with security.attributes_of(f"D:(A;;GA;;;SY)(A;;GA;;;{security.this_user()}){readers}") as attributes:
        _advapi32.DuplicateTokenEx(same, 0, attributes, _SECURITY_IMPERSONATION, _IMPERSONATION_TOKEN, borrowed.out)
    return locked, borrowed


def _sids(*sids: int | None) -> tuple[int, object]:
    return len(sids), (SidAndAttributes * len(sids))(*(SidAndAttributes(sid, 0) for sid in sids))


@cache
def _desktop() -> str:
    """One that is never shown, and has none of the user's windows. It lasts as long as this process."""
    ours = _user32.GetThreadDesktop(_kernel32.GetCurrentThreadId())
    access = _DESKTOP_READOBJECTS | _DESKTOP_CREATEWINDOW | _DESKTOP_WRITEOBJECTS
    with security.owner_only(_OPEN_TO_LOW_INTEGRITY) as attributes:
        _user32.CreateDesktopW(DESKTOP, None, None, 0, access, attributes)
    # The call is documented to move the calling thread to the new desktop.
    _user32.unchecked("SetThreadDesktop")(ours)
    return DESKTOP
