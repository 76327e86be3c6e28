"""What is particular to the named pipe. `base/test_local_socket.py` has the rest."""

import ctypes
from contextlib import closing

import pytest

from pipipong.base.local_socket import Client, NoServerError, Server
from pipipong.base.windows import channel, security

pytestmark = pytest.mark.windows


def permissions_of(handle):
    """The owner and the access list, in the security descriptor language."""
    advapi32, owner_and_list = ctypes.WinDLL("advapi32"), 0x1 | 0x4
    descriptor, text = ctypes.create_string_buffer(1024), ctypes.c_wchar_p()
    assert advapi32.GetKernelObjectSecurity(handle, owner_and_list, descriptor, 1024, ctypes.byref(ctypes.c_ulong()))
    convert = advapi32.ConvertSecurityDescriptorToStringSecurityDescriptorW
    assert convert(descriptor, 1, owner_and_list, ctypes.byref(text), None)
    return text.value


def test_only_the_user_is_let_in(tmp_path):
    with closing(Server(tmp_path / "a.sock")):
        name, user = (tmp_path / "a.sock").read_text(), security.this_user()
        with channel.open_pipe(name) as pipe:
            assert permissions_of(pipe).replace("D:P", "D:").replace(";GA;", ";FA;") == f"O:{user}D:(A;;FA;;;{user})"


def test_a_client_says_nothing_to_another_users_pipe(tmp_path, monkeypatch):
    with closing(Server(tmp_path / "a.sock")):
        monkeypatch.setattr(security, "this_user", lambda: "S-1-5-21-1-2-3-4")
        with pytest.raises(NoServerError):
            Client(tmp_path / "a.sock", 5)


def test_nor_to_a_file_that_is_named_in_the_pipes_place(tmp_path):
    (tmp_path / "notes").write_text("mine")
    (tmp_path / "a.sock").write_text(str(tmp_path / "notes"), "utf-8")
    with pytest.raises(NoServerError):
        Client(tmp_path / "a.sock", 5)
