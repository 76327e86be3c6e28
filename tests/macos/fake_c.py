"""Apple's C libraries as their headers declare them. Calls really pass through ctypes, both ways."""

import ctypes
import os
import socket
import struct
from ctypes import CFUNCTYPE, c_void_p
from itertools import count

# Objective-C's type encodings, as in PyObjC's metadata, with ^ for any pointer.
_TYPES = {
    "v": None,
    "Z": ctypes.c_bool,
    "i": ctypes.c_int32,
    "I": ctypes.c_uint32,
    "q": ctypes.c_int64,
    "Q": ctypes.c_uint64,
    "d": ctypes.c_double,
    "^": c_void_p,
}
_TYPE_IDS = {bool: 21, int: 22, float: 22, str: 7, list: 19, dict: 18}
_UTF8, _NO_SUCH_KEY, _NO_STORE_SERVER = 134217984, 1004, 2002

CONSTANTS = {
    "CoreFoundation": ["kCFRunLoopDefaultMode"],
    "Foundation": ["NSDefaultRunLoopMode", "NSProcessInfoPowerStateDidChangeNotification"],
    "AppKit": [
        "NSApplicationDidChangeScreenParametersNotification",
        "NSApplicationDidFinishLaunchingNotification",
        "NSWindowDidChangeOcclusionStateNotification",
        "NSWorkspaceActiveSpaceDidChangeNotification",
        "NSWorkspaceApplicationKey",
        "NSWorkspaceDidTerminateApplicationNotification",
        "NSWorkspaceDidWakeNotification",
        "NSWorkspaceSessionDidBecomeActiveNotification",
        "NSWorkspaceSessionDidResignActiveNotification",
        "NSWorkspaceWillSleepNotification",
    ],
}
DEFAULT_MODE = "kCFRunLoopDefaultMode"
NOTIFY_NAMES = ("com.apple.system.powersources.timeremaining", "com.apple.system.config.network_change")


def exported(library, signature):
    def mark(function):
        function.library, function.signature = library, signature
        return function

    return mark


def _encoding(kind):
    if kind in (ctypes.c_char_p, c_void_p) or hasattr(kind, "contents"):
        return "^"
    return next(code for code, known in _TYPES.items() if known is kind)


class _Function:
    """Like ctypes' own, it takes everything for an int until it is told otherwise."""

    def __init__(self, mac, body):
        self._mac, self._body = mac, body
        self.restype, self.argtypes = ctypes.c_int, ()

    def __call__(self, *arguments):
        declared = "".join(map(_encoding, (self.restype, *self.argtypes)))
        self._mac.require(declared == self._body.signature, f"{self._body.__name__} is not {declared}")
        self._mac.require(
            len(arguments) == len(self.argtypes), f"{self._body.__name__} with {len(arguments)} arguments"
        )
        raised = []

        def body(*received):
            try:
                return self._body(*received)
            except Exception as error:  # noqa: BLE001 - ctypes would swallow it
                raised.append(error)
                return 0

        callee = CFUNCTYPE(*(_TYPES[code] for code in self._body.signature))(body)
        result = ctypes.cast(callee, CFUNCTYPE(self.restype, *self.argtypes))(*arguments)
        self._mac.require(not raised, f"{self._body.__name__}: {raised}")
        return result


class _Library:
    def __init__(self, libraries, name):
        self._libraries, self._name = libraries, name

    def __getitem__(self, symbol):
        return self._libraries.look_up(self._name, symbol)


class Libraries:
    def __init__(self, mac):
        self.mac = mac
        self.loaded = set()
        self.missing = set()
        self.owned = set()
        self.registrations = {}
        self._heap, self._addresses, self._tokens = {}, count(0x600000000000, 16), count(1)
        self._last_status = 0
        self.variables = {("AppKit", "NSApp"): c_void_p()}
        for library, symbols in CONSTANTS.items():
            for symbol in symbols:
                text = DEFAULT_MODE if symbol == "NSDefaultRunLoopMode" else symbol
                self.variables[library, symbol] = c_void_p(self._lend(text, None))

    def open(self, path):
        names = ("AppKit", "CoreFoundation", "CoreGraphics", "Foundation", "IOKit", "SystemConfiguration")
        paths = {f"/System/Library/Frameworks/{name}.framework/{name}": name for name in names}
        name = {**paths, "/usr/lib/libSystem.B.dylib": "System"}.get(path)
        self.mac.require(name, f"no library at {path}")
        self.loaded.add(name)
        return _Library(self, name)

    def look_up(self, library, symbol):
        if symbol in self.missing:
            raise AttributeError(symbol)
        if (library, symbol) in self.variables:
            return ctypes.pointer(self.variables[library, symbol])
        body = getattr(self, symbol, None)
        self.mac.require(getattr(body, "library", None) == library, f"no {symbol} in {library}")
        return _Function(self.mac, body)

    def post(self, name):
        assert name in NOTIFY_NAMES
        for token, (wanted, _, writer) in self.registrations.items():
            if wanted == name:
                os.write(writer, struct.pack("!i", token))

    def _lend(self, value, owner):
        """The Get rule: it lives as long as its owner does."""
        self._heap[address := next(self._addresses)] = value, owner
        return address

    def _create(self, value):
        if value is None:
            return None
        self.owned.add(address := self._lend(value, None))
        return address

    def _get(self, address, *kinds):
        value, owner = self._heap[address]
        if owner:
            self._get(owner)
        assert not kinds or type(value) in kinds, f"{value!r} is of another type"
        return value

    @exported("CoreFoundation", "v^")
    def CFRelease(self, reference):
        self.owned.remove(reference)
        del self._heap[reference]

    @exported("CoreFoundation", "Q^")
    def CFGetTypeID(self, reference):
        return _TYPE_IDS[type(self._get(reference))]

    @exported("CoreFoundation", "Q")
    def CFBooleanGetTypeID(self):
        return _TYPE_IDS[bool]

    @exported("CoreFoundation", "Q")
    def CFNumberGetTypeID(self):
        return _TYPE_IDS[int]

    @exported("CoreFoundation", "Q")
    def CFStringGetTypeID(self):
        return _TYPE_IDS[str]

    @exported("CoreFoundation", "Z^")
    def CFBooleanGetValue(self, reference):
        return self._get(reference, bool)

    @exported("CoreFoundation", "Z^q^")
    def CFNumberGetValue(self, reference, kind, target):
        {6: ctypes.c_double, 13: ctypes.c_double}[kind].from_address(target).value = self._get(reference, int, float)
        return True

    @exported("CoreFoundation", "Z^^qI")
    def CFStringGetCString(self, reference, target, size, encoding):
        data = self._get(reference, str).encode({_UTF8: "utf-8"}[encoding]) + b"\0"
        ctypes.memmove(target, data, min(size, len(data)))
        return len(data) <= size

    @exported("CoreFoundation", "^^^I")
    def CFStringCreateWithCString(self, allocator, text, encoding):
        assert allocator is None
        return self._create(ctypes.string_at(text).decode({_UTF8: "utf-8"}[encoding]))

    @exported("CoreFoundation", "q^")
    def CFArrayGetCount(self, array):
        return len(self._get(array, list))

    @exported("CoreFoundation", "^^q")
    def CFArrayGetValueAtIndex(self, array, index):
        return self._lend(self._get(array, list)[index], array)

    @exported("CoreFoundation", "^^^")
    def CFDictionaryGetValue(self, dictionary, key):
        value = self._get(dictionary, dict).get(self._get(key, str))
        return None if value is None else self._lend(value, dictionary)

    @exported("CoreFoundation", "^")
    def CFLocaleCopyPreferredLanguages(self):
        return self._create(self.mac.languages)

    @exported("CoreFoundation", "i^dZ")
    def CFRunLoopRunInMode(self, mode, seconds, return_after_a_source):
        assert (self._get(mode, str), seconds, return_after_a_source) == (DEFAULT_MODE, 0, True), "it would block"
        timed_out, handled_a_source = 3, 4
        return handled_a_source if self.mac.handle_a_source() else timed_out

    @exported("CoreGraphics", "^")
    def CGSessionCopyCurrentDictionary(self):
        return self._create(self.mac.login)

    @exported("CoreGraphics", "diI")
    def CGEventSourceSecondsSinceLastEventType(self, state, kind):
        assert self.mac.login
        assert (state in (0, 1), kind) == (True, 2**32 - 1)
        return self.mac.idle_seconds()

    @exported("CoreGraphics", "iI^^")
    def CGGetOnlineDisplayList(self, room, target, found):
        if self.mac.login is None:
            return 1001
        displays = self.mac.displays[:room]
        (ctypes.c_uint32 * len(displays)).from_address(target)[:] = displays
        ctypes.c_uint32.from_address(found).value = len(displays)
        return 0

    @exported("CoreGraphics", "I")
    def CGMainDisplayID(self):
        return self.mac.displays[0]

    @exported("IOKit", "^")
    def IOPSCopyPowerSourcesInfo(self):
        return self._create(None if self.mac.power_sources is None else tuple(self.mac.power_sources))

    @exported("IOKit", "^^")
    def IOPSCopyPowerSourcesList(self, info):
        return self._create(list(range(len(self._get(info, tuple)))))

    @exported("IOKit", "^^^")
    def IOPSGetPowerSourceDescription(self, info, source):
        description = self._get(info, tuple)[self._get(source, int)]
        return None if description is None else self._lend(description, info)

    @exported("SystemConfiguration", "^^^^^")
    def SCDynamicStoreCreate(self, allocator, name, callout, context):
        assert (bool(self._get(name, str)), allocator, callout, context) == (True, None, None, None)
        return self._create(b"store")

    @exported("SystemConfiguration", "^^^")
    def SCDynamicStoreCopyValue(self, store, key):
        self._get(store, bytes)
        self._last_status = _NO_STORE_SERVER if self.mac.network is None else _NO_SUCH_KEY
        return self._create((self.mac.network or {}).get(self._get(key, str)))

    @exported("SystemConfiguration", "i")
    def SCError(self):
        return self._last_status

    @exported("System", "I^^i^")
    def notify_register_file_descriptor(self, name, descriptor, flags, token):
        assert (ctypes.string_at(name).decode() in NOTIFY_NAMES, flags) == (True, 0)
        if not self.mac.has_notifyd:
            return 1000000
        (reader, writer), number = os.pipe(), next(self._tokens)
        self.registrations[number] = ctypes.string_at(name).decode(), reader, writer
        ctypes.c_int.from_address(descriptor).value, ctypes.c_int.from_address(token).value = reader, number
        return 0

    @exported("System", "Ii")
    def notify_cancel(self, token):
        for descriptor in self.registrations.pop(token)[1:]:
            os.close(descriptor)
        return 0

    @exported("System", "ii^^")
    def getpeereid(self, descriptor, user, group):
        with socket.socket(fileno=os.dup(descriptor)) as connection:
            try:
                connection.getpeername()
            except OSError:
                return -1
        ctypes.c_uint32.from_address(user).value, ctypes.c_uint32.from_address(group).value = os.geteuid(), os.getegid()
        return 0
