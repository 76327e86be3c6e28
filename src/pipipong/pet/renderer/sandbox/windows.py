"""The renderer's half of the sandbox on Windows: it gives up the token that `windows_start` lent it to start with."""

import _socket
import os
import sys
from contextlib import suppress
from ctypes import byref, sizeof

from pipipong.base.windows import security
from pipipong.base.windows.api import BOOL, DWORD, HANDLE, POINTER, SIZE, THIS_THREAD, Handle, Library, is_wine
from pipipong.base.windows.security import TOKEN_QUERY, SidAndAttributes
from pipipong.pet.renderer.protocol import Ready

if sys.platform != "win32":
    raise ImportError("for Windows only")

LOW, _UNTRUSTED = "S-1-16-4096", "S-1-16-0"
_TOKEN_ADJUST_DEFAULT, _TOKEN_INTEGRITY_LEVEL, _GROUP_INTEGRITY = 0x80, 25, 0x20
_ONE_PART_SID_BYTES = 12
# PROCESS_MITIGATION_POLICY: its flags.
_MITIGATIONS = {
    6: 0b1,  # No hooks, input methods or other extension points.
    8: 0b1,  # No more libraries but Microsoft's,
    10: 0b11,  # and none from the network or of low integrity.
    13: 0b1,  # No child processes.
}

_advapi32 = Library(
    "advapi32",
    OpenThreadToken=(BOOL, HANDLE, DWORD, BOOL, POINTER),
    RevertToSelf=(BOOL,),
    SetTokenInformation=(BOOL, HANDLE, DWORD, POINTER, DWORD),
)
_kernel32 = Library("kernel32", SetProcessMitigationPolicy=(BOOL, DWORD, POINTER, SIZE))


def confine(host_pid: int) -> Ready:
    """The job, not the renderer, sees to its ending with the host."""
    mechanisms, under_wine = [], is_wine()  # Now, because it loads a library.
    with suppress(OSError):
        # Fails in a renderer that was started as an ordinary process.
        with Handle() as borrowed:
            _advapi32.OpenThreadToken(THIS_THREAD, TOKEN_QUERY, False, borrowed.out)
        mechanisms += ["job object", "private desktop"]
        if all([_mitigate(policy, flags) for policy, flags in _MITIGATIONS.items()]):  # noqa: C419 - each is tried
            mechanisms.append("mitigation policies")
        with security.process_token(_TOKEN_ADJUST_DEFAULT) as token:
            set_integrity(token, _UNTRUSTED)
        _advapi32.RevertToSelf()
        mechanisms += ["untrusted integrity", "restricted token"]
        if under_wine:
            return Ready([*mechanisms, "which Wine accepts but does not enforce"], confined=True)
        return Ready(mechanisms, confined=not _reaches_anything())
    return Ready(mechanisms, confined=False)


def set_integrity(token: Handle, level: str) -> None:
    with security.sid_of(level) as sid:
        label = SidAndAttributes(sid, _GROUP_INTEGRITY)
        _advapi32.SetTokenInformation(token, _TOKEN_INTEGRITY_LEVEL, byref(label), sizeof(label) + _ONE_PART_SID_BYTES)


def _mitigate(policy: int, flags: int) -> bool:
    return bool(_kernel32.unchecked("SetProcessMitigationPolicy")(policy, byref(DWORD(flags)), sizeof(DWORD)))


def _reaches_anything() -> bool:
    """Tries a file that every user may read, and a socket. Nothing is sent."""
    with suppress(OSError):
        os.close(os.open(os.environ.get("SYSTEMROOT", r"C:\Windows") + r"\System32\kernel32.dll", os.O_RDONLY))
        return True
    with suppress(OSError):
        _socket.socket(_socket.AF_INET, _socket.SOCK_DGRAM).close()
        return True
    return False
