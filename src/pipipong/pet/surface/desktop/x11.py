"""What Qt does not tell about an X11 desktop: the compositor, the stacking order, and the pointer elsewhere."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from Xlib import X, Xatom
from Xlib.ext import ge, xfixes, xinput

from pipipong.base.loop import Callback, Loop
from pipipong.pet.providers.linux import x11

_OWNER_CHANGES = (
    xfixes.XFixesSetSelectionOwnerNotifyMask
    | xfixes.XFixesSelectionWindowDestroyNotifyMask
    | xfixes.XFixesSelectionClientCloseNotifyMask
)


class X11Desktop:
    def __init__(self, loop: Loop, display: Any, on_compositor: Callback, on_restack: Callback) -> None:
        self._display, self._root = display, display.screen().root
        self._on_compositor, self._on_restack = on_compositor, on_restack
        self._on_motion: Callback | None = None
        self._compositor = x11.compositor_selection(display)
        self._stacking = display.intern_atom("_NET_CLIENT_LIST_STACKING")
        self._shadow = display.intern_atom("_COMPTON_SHADOW")
        self._root.change_attributes(event_mask=X.PropertyChangeMask)
        if display.has_extension("XFIXES"):
            display.xfixes_query_version()
            display.xfixes_select_selection_input(self._root, self._compositor, _OWNER_CHANGES)
        self.reports_motion = bool(display.has_extension(xinput.extname))
        if self.reports_motion:
            display.xinput_query_version()
        self.has_compositor = x11.has_compositor(self._display)
        self._watch = loop.watch(display.fileno(), self._read_events)
        self._later = loop.timer(self._read_events)

    def refuse_shadow(self, window_id: int) -> None:
        """picom would draw a rectangle's shadow around the pet."""
        window = self._display.create_resource_object("window", window_id)
        self._request(lambda: window.change_property(self._shadow, Xatom.CARDINAL, 32, [0]))

    def on_next_motion(self, callback: Callback | None) -> None:
        """Calls back once. A mouse reports up to a thousand times a second, so we do not stay subscribed."""
        self._on_motion = callback
        if self.reports_motion:
            # Raw events come from any window. The others are for a pointer that is set by software, as in remote use.
            mask = xinput.RawMotionMask | xinput.MotionMask if callback else 0
            self._request(lambda: self._root.xinput_select_events([(xinput.AllMasterDevices, mask)]))

    def left_button_is_down(self) -> bool:
        return bool(self._request(lambda: self._root.query_pointer().mask & X.Button1Mask))

    def close(self) -> None:
        self._watch.close()
        self._later.stop()
        x11.disconnect(self._display)

    def _request(self, request: Callable[[], object]) -> object:
        with suppress(*x11.failures()):
            result = request()
            self._display.flush()
            # Events read along with a reply wait in the library, and would not wake the loop.
            self._later.start(0)
            return result
        return None

    def _read_events(self) -> None:
        try:
            while self._display.pending_events():
                self._handle(self._display.next_event())
        except x11.failures():
            self._watch.close()

    def _handle(self, event: Any) -> None:
        if event.type == X.PropertyNotify:
            if event.atom == self._stacking:
                self._on_restack()
        elif event.type == ge.GenericEventCode:
            if callback := self._on_motion:
                self.on_next_motion(None)
                callback()
        elif getattr(event, "selection", None) == self._compositor:
            self.has_compositor = x11.has_compositor(self._display)
            self._on_compositor()
