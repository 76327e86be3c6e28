"""Who we are, and objects that are ours alone. A SID is passed around as its text, such as S-1-5-21-…."""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from ctypes import Structure, byref
from functools import cache

from pipipong.base.windows.api import BOOL, DWORD, HANDLE, POINTER, TEXT, THIS_PROCESS, Handle, Library, kernel32

if sys.platform != "win32":
    raise ImportError("for Windows only")

TOKEN_QUERY = 0x8
_TOKEN_USER = 1
_SDDL_REVISION = 1
_OWNER_SECURITY_INFORMATION = 1
_MOST_OWNER_BYTES = 256

_advapi32 = Library(
    "advapi32",
    ConvertSidToStringSidW=(BOOL, POINTER, POINTER),
    ConvertStringSecurityDescriptorToSecurityDescriptorW=(BOOL, TEXT, DWORD, POINTER, POINTER),
    ConvertStringSidToSidW=(BOOL, TEXT, POINTER),
    GetKernelObjectSecurity=(BOOL, HANDLE, DWORD, POINTER, DWORD, POINTER),
    GetSecurityDescriptorOwner=(BOOL, POINTER, POINTER, POINTER),
    GetTokenInformation=(BOOL, HANDLE, DWORD, POINTER, DWORD, POINTER),
    OpenProcessToken=(BOOL, HANDLE, DWORD, POINTER),
)


class SidAndAttributes(Structure):
    _fields_ = (("sid", POINTER), ("attributes", DWORD))


class _SecurityAttributes(Structure):
    _fields_ = (("size", DWORD), ("descriptor", POINTER), ("inherited", BOOL))


def process_token(access: int, process: int = THIS_PROCESS) -> Handle:
    _advapi32.OpenProcessToken(process, access, (token := Handle()).out)
    return token


def token_information(token: Handle, kind: int) -> "ctypes.Array[ctypes.c_char]":
    """Any pointers in it are into the buffer itself, which must therefore be kept."""
    size = DWORD()
    _advapi32.unchecked("GetTokenInformation")(token, kind, None, 0, byref(size))
    _advapi32.GetTokenInformation(token, kind, buffer := ctypes.create_string_buffer(size.value), size, byref(size))
    return buffer


@cache
def this_user() -> str:
    with process_token(TOKEN_QUERY) as token:
        user = token_information(token, _TOKEN_USER)
    return text_of(SidAndAttributes.from_buffer(user).sid)


def owner_of(handle: Handle) -> str | None:
    descriptor, owner = ctypes.create_string_buffer(_MOST_OWNER_BYTES), POINTER()
    _advapi32.GetKernelObjectSecurity(handle, _OWNER_SECURITY_INFORMATION, descriptor, len(descriptor), byref(DWORD()))
    _advapi32.GetSecurityDescriptorOwner(descriptor, byref(owner), byref(BOOL()))
    return text_of(owner.value) if owner.value else None


def text_of(sid: int) -> str:
    with _allocated() as text:
        _advapi32.ConvertSidToStringSidW(sid, byref(text))
        return ctypes.wstring_at(text)


@contextmanager
def sid_of(text: str) -> Iterator[POINTER]:
    with _allocated() as sid:
        _advapi32.ConvertStringSidToSidW(text, byref(sid))
        yield sid


def owner_only(label: str = "") -> AbstractContextManager[object]:
    """The owner is named, because an elevated process's objects are the administrators'."""
    return attributes_of(f"O:{this_user()}D:P(A;;GA;;;{this_user()}){label}")


@contextmanager
def attributes_of(text: str) -> Iterator[object]:
    """SECURITY_ATTRIBUTES, from a descriptor in SDDL."""
    with _allocated() as descriptor:
        _advapi32.ConvertStringSecurityDescriptorToSecurityDescriptorW(text, _SDDL_REVISION, byref(descriptor), None)
        yield byref(_SecurityAttributes(ctypes.sizeof(_SecurityAttributes), descriptor, False))


@contextmanager
def _allocated() -> Iterator[POINTER]:
    pointer = POINTER()
    try:
        yield pointer
    finally:
        kernel32.unchecked("LocalFree")(pointer)
