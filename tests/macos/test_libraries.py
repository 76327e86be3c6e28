import ctypes
import os
import socket

import pytest

from pipipong.base import macos
from pipipong.pet.providers.macos import cocoa

pytestmark = pytest.mark.posix


def test_the_binding_works_on_a_real_c_library(monkeypatch):
    monkeypatch.setattr(macos, "load", lambda _name: ctypes.CDLL(None))
    libc = macos.Library("System", getenv=(ctypes.c_void_p, ctypes.c_char_p))
    assert ctypes.string_at(libc.getenv(b"HOME")) == os.environb[b"HOME"]
    assert libc.getenv(b"NO SUCH VARIABLE") is None
    assert libc.variable("environ") == ctypes.c_void_p.in_dll(ctypes.CDLL(None), "environ").value
    assert ctypes.CFUNCTYPE(ctypes.c_int)(libc.address_of("getpid"))() == os.getpid()


def test_languages_come_in_the_users_order(mac):
    mac.languages = ["ja-JP", "zh-Hans-CN", "en"]
    assert macos.preferred_languages() == mac.languages


def test_the_window_server_is_asked_for_without_appkit(mac):
    assert macos.has_window_server()
    mac.login = None
    assert not macos.has_window_server()
    assert "AppKit" not in mac.libraries.loaded


def test_a_peer_that_cannot_be_named_is_nobody(mac):
    near, far = socket.socketpair()
    with near, far, socket.socket(socket.AF_UNIX) as unconnected:
        assert (macos.peer_user(near.fileno()), macos.peer_user(unconnected.fileno())) == (os.geteuid(), None)


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: macos.Library("IOKit", IOPSCopyPowerSourcesInfo=(ctypes.c_int,)).IOPSCopyPowerSourcesInfo(),
        lambda: macos.Library("IOKit", CGMainDisplayID=(ctypes.c_uint32,)).CGMainDisplayID(),
        lambda: macos.scalar(1234),
        lambda: cocoa.constant("AppKit", "NSWorkspaceWillNapNotification"),
        lambda: cocoa.find_class("Foundation", "NSWorkspace"),
        lambda: cocoa.workspace().activeApplications(),
        lambda: cocoa.application().setActivationPolicy_("accessory"),
        lambda: cocoa.Observation(print).of_property(cocoa.workspace(), "windowTitle"),
        lambda: cocoa.Observation(print).of_own_notification("AppKit", "NSWorkspaceDidWakeNotification"),
    ],
    ids=["signature", "library", "pointer", "constant", "class", "selector", "argument", "property", "centre"],
)
def test_the_fakes_refuse_a_wrong(mac, mistake):
    with pytest.raises(AssertionError):
        mistake()
    assert len(mac.faults) == 1
    mac.faults.clear()
