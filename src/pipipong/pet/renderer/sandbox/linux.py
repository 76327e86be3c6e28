"""Resource limits, Landlock and a seccomp allow-list. None needs privileges.

The filter is a dozen instructions, so it is written out here: libseccomp would be one more system library to
install, and a tenth of the start-up time.
"""

import ctypes
import os
import resource
import signal
import struct

from pipipong.pet.renderer.protocol import Ready

ADDRESS_SPACE_BYTES = 1536 * 2**20
"""Decoding the largest sheet that we accept needs about half of this."""

_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS = 1, 22, 38
_SECCOMP_MODE_FILTER = 2
_LANDLOCK_CREATE_RULESET, _LANDLOCK_RESTRICT_SELF = 444, 446  # The same on every architecture below.

# machine: (AUDIT_ARCH_*, column in the table below)
_ARCHITECTURES = {"x86_64": (0xC000003E, 0), "aarch64": (0xC00000B7, 1)}
_ALLOWED_CALLS: dict[str, tuple[int, int | None]] = {
    "read": (0, 63),
    "write": (1, 64),
    "close": (3, 57),
    "select": (23, None),
    "pselect6": (270, 72),
    "mmap": (9, 222),
    "mprotect": (10, 226),
    "munmap": (11, 215),
    "mremap": (25, 216),
    "madvise": (28, 233),
    "brk": (12, 214),
    "futex": (202, 98),
    "clock_gettime": (228, 113),
    "rt_sigaction": (13, 134),
    "rt_sigprocmask": (14, 135),
    "rt_sigreturn": (15, 139),
    "restart_syscall": (219, 128),
    "exit": (60, 93),
    "exit_group": (231, 94),
}
_LOAD_WORD, _JUMP_IF_EQUAL, _RETURN = 0x20, 0x15, 0x06
_CALL_NUMBER_OFFSET, _ARCHITECTURE_OFFSET = 0, 4
_KILL_PROCESS, _FAIL_WITH_EPERM, _ALLOW = 0x80000000, 0x00050001, 0x7FFF0000

_libc = ctypes.CDLL(None, use_errno=True)


def die_with(host_pid: int) -> None:
    _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != host_pid:
        # The host died before the line above took effect.
        os._exit(0)


def confine(host_pid: int) -> Ready:
    die_with(host_pid)
    _limit_resources()
    mechanisms = ["resource limits"]
    if _prctl(_PR_SET_NO_NEW_PRIVS, 1):
        if _landlock():
            mechanisms.append("Landlock")
        if _seccomp():
            mechanisms.append("seccomp")
    # Landlock alone leaves UDP and Unix sockets open on most kernels.
    return Ready(mechanisms, confined="seccomp" in mechanisms)


def _prctl(option: int, *arguments: int) -> bool:
    padded = (*arguments, 0, 0, 0, 0)[:4]
    return bool(_libc.prctl(option, *map(ctypes.c_ulong, padded)) == 0)


def _limit_resources() -> None:
    limits = {resource.RLIMIT_AS: ADDRESS_SPACE_BYTES, resource.RLIMIT_CORE: 0, resource.RLIMIT_FSIZE: 0}
    for kind, limit in limits.items():
        inherited = resource.getrlimit(kind)[1]
        lowest = limit if inherited == resource.RLIM_INFINITY else min(limit, inherited)
        resource.setrlimit(kind, (lowest, lowest))


def _landlock() -> bool:
    """A rule set that handles every right this kernel knows, and grants none."""
    rights = [0, 0, 0]  # Files, network, scopes. Unknown bits are refused, so each is tried in turn.
    for field in range(len(rights)):
        while rights[field] < 2**32:
            trial = [*rights[:field], rights[field] << 1 | 1, *rights[field + 1 :]]
            if (ruleset := _create_ruleset(trial)) < 0:
                break
            os.close(ruleset)
            rights = trial
    if (ruleset := _create_ruleset(rights)) < 0:
        return False
    result = _libc.syscall(*map(ctypes.c_long, (_LANDLOCK_RESTRICT_SELF, ruleset, 0)))
    os.close(ruleset)
    return bool(result == 0)


def _create_ruleset(rights: list[int]) -> int:
    attributes = struct.pack("QQQ", *rights)
    size, flags = ctypes.c_size_t(len(attributes)), ctypes.c_long(0)
    return int(_libc.syscall(ctypes.c_long(_LANDLOCK_CREATE_RULESET), attributes, size, flags))


def _seccomp() -> bool:
    if os.uname().machine not in _ARCHITECTURES or struct.calcsize("P") != 8:
        return False
    architecture, column = _ARCHITECTURES[os.uname().machine]
    program = [
        (_LOAD_WORD, 0, 0, _ARCHITECTURE_OFFSET),
        (_JUMP_IF_EQUAL, 1, 0, architecture),
        (_RETURN, 0, 0, _KILL_PROCESS),
        (_LOAD_WORD, 0, 0, _CALL_NUMBER_OFFSET),
    ]
    for numbers in _ALLOWED_CALLS.values():
        if (number := numbers[column]) is not None:
            program += [(_JUMP_IF_EQUAL, 0, 1, number), (_RETURN, 0, 0, _ALLOW)]
    program.append((_RETURN, 0, 0, _FAIL_WITH_EPERM))
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *instruction) for instruction in program))
    header = ctypes.create_string_buffer(struct.pack("HP", len(program), ctypes.addressof(code)))
    return _prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.addressof(header))
