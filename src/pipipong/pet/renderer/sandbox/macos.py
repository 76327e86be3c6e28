"""Resource limits and a Seatbelt profile that denies by default. Neither needs privileges or a signed program.

Seatbelt judges the opening of things, so the pipes, memory and clocks that the process already has go on working.
"""

import ctypes
import os
import resource
import struct
from contextlib import suppress
from ctypes import POINTER, byref, c_char_p, c_int, c_size_t, c_uint64, c_void_p

from pipipong.base.macos import Library
from pipipong.pet.renderer.protocol import Ready

MORE_ADDRESS_SPACE_BYTES = 4 * 2**30
"""A process starts with hundreds of GiB mapped, so the limit is on growth. malloc reserves far more than it uses."""

# The default leaves out the four below. With process-info, the environment of the user's other processes can be read.
# What is allowed is for libSystem and the decoders, which ask about their own process and the processor.
PROFILE = b"""(version 1)
(deny default)
(deny process-info*)
(deny nvram*)
(deny iokit-get-properties)
(deny file-map-executable)
(allow process-info-pidinfo (target self))
(allow sysctl-read (sysctl-name-prefix "hw."))
"""

_PROFILE_IS_TEXT = 0
_PROC_PIDTASKINFO = 4
_TASK_INFO = struct.Struct("6Q12i")
_DISPATCH_PROC_EXIT = 0x80000000

_system = Library(
    "System",
    sandbox_init=(c_int, c_char_p, c_uint64, POINTER(c_void_p)),
    sandbox_free_error=(None, c_void_p),
    proc_pidinfo=(c_int, c_int, c_int, c_uint64, c_void_p, c_int),
    dispatch_source_create=(c_void_p, c_void_p, c_size_t, c_size_t, c_void_p),
    dispatch_source_set_event_handler_f=(None, c_void_p, c_void_p),
    dispatch_activate=(None, c_void_p),
)


def die_with(host_pid: int) -> None:
    """The handler is C's `_exit` itself, so a decoder that hangs with the interpreter lock cannot hold it up."""
    of_a_process = _system.address_of("_dispatch_source_type_proc")
    if source := _system.dispatch_source_create(of_a_process, host_pid, _DISPATCH_PROC_EXIT, None):
        # Its argument is the source's context, NULL, which makes the status 0.
        _system.dispatch_source_set_event_handler_f(source, _system.address_of("_exit"))
        _system.dispatch_activate(source)
    if os.getppid() != host_pid:
        # The host died before the lines above took effect.
        os._exit(0)


def confine(host_pid: int) -> Ready:
    die_with(host_pid)
    mechanisms = ["resource limits"]
    for kind in (resource.RLIMIT_CORE, resource.RLIMIT_FSIZE, resource.RLIMIT_NPROC):
        resource.setrlimit(kind, (0, 0))
    if _limit_memory():
        mechanisms.append("memory limit")
    if _seatbelt() and not _can_open_a_file():
        mechanisms.append("Seatbelt")
    return Ready(mechanisms, confined="Seatbelt" in mechanisms)


def _limit_memory() -> bool:
    info = ctypes.create_string_buffer(_TASK_INFO.size)
    if _system.proc_pidinfo(os.getpid(), _PROC_PIDTASKINFO, 0, info, len(info)) != len(info):
        return False
    mapped = _TASK_INFO.unpack(info.raw)[0]
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_AS, (mapped + MORE_ADDRESS_SPACE_BYTES,) * 2)
        return True
    return False


def _seatbelt() -> bool:
    """It fails inside another sandbox, such as a coding agent's shell, and on a macOS that has dropped the call."""
    error = c_void_p()
    try:
        failed = _system.sandbox_init(PROFILE, _PROFILE_IS_TEXT, byref(error))
    except AttributeError:
        return False
    if error:
        _system.sandbox_free_error(error)
    return not failed


def _can_open_a_file() -> bool:
    """Apple has deprecated the call, so its word alone is not taken."""
    try:
        os.close(os.open("/", os.O_RDONLY))
    except PermissionError:
        return False
    return True
