"""Windows.Media.Control, played by COM objects whose methods lie in the order of the SDK's header."""

import ctypes
from collections import Counter
from ctypes import POINTER, c_int32, c_int64, c_long, c_void_p
from uuid import UUID

_Method = ctypes.WINFUNCTYPE(c_long, c_void_p, c_void_p, c_void_p)
_INSPECTABLE = "QueryInterface AddRef Release GetIids GetRuntimeClassName GetTrustLevel"
_METHODS = {
    "statics": "RequestAsync",
    "operation": "put_Completed get_Completed GetResults",
    "progress": "get_Id get_Status get_ErrorCode Cancel Close",
    "manager": """GetCurrentSession GetSessions add_CurrentSessionChanged remove_CurrentSessionChanged
        add_SessionsChanged remove_SessionsChanged""",
    "session": """get_SourceAppUserModelId TryGetMediaPropertiesAsync GetTimelineProperties GetPlaybackInfo TryPlay
        TryPause TryStop TryRecord TryFastForward TryRewind TrySkipNext TrySkipPrevious TryChangeChannelUp
        TryChangeChannelDown TryTogglePlayPause TryChangeAutoRepeatMode TryChangePlaybackRate TryChangeShuffleActive
        TryChangePlaybackPosition add_TimelinePropertiesChanged remove_TimelinePropertiesChanged
        add_PlaybackInfoChanged remove_PlaybackInfoChanged add_MediaPropertiesChanged remove_MediaPropertiesChanged""",
    "info": "get_Controls get_PlaybackStatus",
}
_RESULTS = {
    "RequestAsync": "operation",
    "QueryInterface": "progress",
    "GetResults": "manager",
    "GetPlaybackInfo": "info",
}
_HANDLER_IDS = {
    "CurrentSessionChanged": UUID("228bd0ed-1fa2-5e9b-a6ec-42566173103b"),
    "PlaybackInfoChanged": UUID("2bdf1426-d41f-5896-897f-efc0b0fa7392"),
}
_FAILURE = c_long(0x8000_4005).value


class MediaControls:
    def __init__(self):
        self.status, self.references, self.handlers, self.failing = None, Counter(), {}, False
        self._objects, self._kept, self._tokens = {}, [], iter(range(2**40, 2**41))
        for kind, names in _METHODS.items():
            methods = [self._method(kind, name) for name in f"{_INSPECTABLE} {names}".split()]
            table = (c_void_p * len(methods))(*(ctypes.cast(each, c_void_p) for each in methods))
            self._objects[kind] = c_void_p(ctypes.addressof(table))
            self._kept += methods, table

    def activation_factory(self, _name, identity, result):
        assert ctypes.string_at(identity, 16) == UUID("2050c4ee-11a0-57de-aed7-c97c70338245").bytes_le
        result[0] = self._lend("statics")
        return 0

    def set_status(self, status):
        """None ends the session."""
        event = "CurrentSessionChanged" if None in (status, self.status) else "PlaybackInfoChanged"
        self.status = status
        for name, handler in list(self.handlers.values()):
            if name == event:
                query, _, _, invoke = ctypes.cast(handler, POINTER(POINTER(_Method)))[0][:4]
                assert query(handler, _HANDLER_IDS[event].bytes_le, ctypes.byref(c_void_p())) == 0
                assert query(handler, bytes(16), ctypes.byref(c_void_p())) < 0
                invoke(handler, None, None)

    def _lend(self, kind):
        self.references[kind] += 1
        return ctypes.addressof(self._objects[kind])

    def _method(self, kind, name):
        def method(_this, first, second):
            if name == "Release":
                self.references[kind] -= 1
            elif name.startswith("remove_"):
                assert self.handlers.pop(first)[0] == name.removeprefix("remove_")
            elif self.failing:
                return _FAILURE
            elif name.startswith("add_"):
                c_int64.from_address(second).value = token = next(self._tokens)
                self.handlers[token] = name.removeprefix("add_"), first
            elif name == "GetCurrentSession":
                c_void_p.from_address(first).value = None if self.status is None else self._lend("session")
            elif name in ("get_Status", "get_PlaybackStatus"):
                c_int32.from_address(first).value = 1 if name == "get_Status" else self.status or 0
            else:
                c_void_p.from_address(second if name == "QueryInterface" else first).value = self._lend(_RESULTS[name])
            return 0

        return _Method(method)
