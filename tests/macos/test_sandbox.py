"""Seatbelt itself cannot run here. These check what is asked of it, and that every failure leaves us unconfined."""

import ctypes
import os
import resource
import struct
import subprocess
import sys

import pytest
from macos.fake_c import Libraries, exported
from macos.fake_mac import Mac, installed

from pipipong.pet.renderer.sandbox import macos

pytestmark = pytest.mark.posix

MAPPED = 400 * 2**30


class Kernel(Libraries):
    def __init__(self, mac):
        super().__init__(mac)
        self.variables |= {("System", name): ctypes.c_void_p() for name in ("_dispatch_source_type_proc", "_exit")}
        self.refuses = self.pretends = self.hides_task_info = False
        self.profile, self.limits, self.source = None, {}, {}

    def address(self, symbol):
        return ctypes.addressof(self.variables["System", symbol])

    @property
    def confined(self):
        return self.profile is not None and not self.pretends

    def set_limit(self, kind, limits):
        if kind == resource.RLIMIT_AS and limits[0] < MAPPED:
            raise ValueError("current limit exceeds maximum limit")
        self.limits[kind] = limits

    @exported("System", "i^Q^")
    def sandbox_init(self, profile, flags, error):
        assert flags == 0, "the profile would be taken for a name"
        if self.refuses:
            ctypes.c_void_p.from_address(error).value = self._create("Operation not permitted")
            return -1
        self.profile = ctypes.string_at(profile).decode()
        return 0

    @exported("System", "v^")
    def sandbox_free_error(self, error):
        self.CFRelease(error)

    @exported("System", "iiiQ^i")
    def proc_pidinfo(self, pid, flavour, argument, target, size):
        assert (pid, flavour, size >= 96) == (os.getpid(), 4, True)
        ctypes.memmove(target, struct.pack("QQ80x", MAPPED, 2**24), 96)
        return 0 if self.hides_task_info else 96

    @exported("System", "^^QQ^")
    def dispatch_source_create(self, kind, handle, mask, queue):
        assert (kind, mask, queue) == (self.address("_dispatch_source_type_proc"), 0x80000000, None)
        self.source = {"on the exit of": handle}
        return self._lend(self.source, None)

    @exported("System", "v^^")
    def dispatch_source_set_event_handler_f(self, source, handler):
        self._get(source)["calls"] = handler

    @exported("System", "v^")
    def dispatch_activate(self, source):
        self._get(source)["active"] = "calls" in self.source


@pytest.fixture
def kernel(monkeypatch):
    with installed(Mac(Kernel)) as mac:
        monkeypatch.setattr(resource, "setrlimit", mac.libraries.set_limit)
        yield mac.libraries


def confine(kernel):
    real_open = os.open

    def sandboxed_open(*arguments):
        if kernel.confined:
            raise PermissionError
        return real_open(*arguments)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "open", sandboxed_open)
        return macos.confine(os.getppid())


def test_the_renderer_is_limited_and_may_only_ask_about_itself_and_the_processor(kernel):
    ready = confine(kernel)
    assert (ready.confined, ready.mechanisms) == (True, ["resource limits", "memory limit", "Seatbelt"])
    rules = kernel.profile.splitlines()
    assert rules[:3] == ["(version 1)", "(deny default)", "(deny process-info*)"]
    assert all(rule.count("(") == rule.count(")") for rule in rules)
    assert [rule.split()[1] for rule in rules if "allow" in rule] == ["process-info-pidinfo", "sysctl-read"]
    nothing = dict.fromkeys((resource.RLIMIT_CORE, resource.RLIMIT_FSIZE, resource.RLIMIT_NPROC), (0, 0))
    assert kernel.limits == nothing | {resource.RLIMIT_AS: (MAPPED + 4 * 2**30,) * 2}
    assert kernel.loaded == {"System"}


@pytest.mark.parametrize("trouble", ["refuses", "pretends", "is gone"])
def test_when_seatbelt_fails_the_renderer_says_that_it_is_not_confined(kernel, trouble):
    kernel.refuses, kernel.pretends = trouble == "refuses", trouble == "pretends"
    kernel.missing = {"sandbox_init"} if trouble == "is gone" else set()
    ready = confine(kernel)
    assert (ready.confined, "Seatbelt" in ready.mechanisms) == (False, False)


@pytest.mark.parametrize("trouble", ["size unknown", "limit refused"])
def test_a_memory_limit_is_claimed_only_if_it_was_set(kernel, monkeypatch, trouble):
    if trouble == "size unknown":
        kernel.hides_task_info = True
    else:
        monkeypatch.setattr(macos, "MORE_ADDRESS_SPACE_BYTES", -1)
    assert confine(kernel).mechanisms == ["resource limits", "Seatbelt"]


def test_the_hosts_exit_ends_the_renderer_without_python(kernel):
    confine(kernel)
    assert kernel.source == {"on the exit of": os.getppid(), "calls": kernel.address("_exit"), "active": True}


def test_a_renderer_whose_host_has_gone_already_ends_at_once(kernel, monkeypatch):
    monkeypatch.setattr(os, "_exit", sys.exit)
    with pytest.raises(SystemExit):
        macos.die_with(os.getppid() + 1)


def test_the_renderer_imports_no_pyobjc():
    script = "import sys; sys.modules['objc'] = None; import pipipong.pet.renderer.sandbox.macos; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert ".providers" not in modules
