"""A private X server with a window manager, and the means to look at it and use it."""

import os
import subprocess
import tempfile

from PIL import Image
from Xlib import X, Xutil
from Xlib.protocol import event

from pipipong.pet.providers.linux import x11
from support.pet import wait_for

BACKDROP = (0, 200, 0)


class Desktop:
    def __init__(self, *, compositor, size=(1280, 800)):
        self.size = size
        self._home = tempfile.TemporaryDirectory()
        self._environment = {"PATH": os.environ["PATH"], "HOME": self._home.name}
        self._processes = []
        self._compositor = None
        reader, writer = os.pipe()
        screen = "{}x{}x24".format(*size)
        self.start(
            "Xvfb", "-displayfd", writer, "-screen", 0, screen, "-nolisten", "tcp", "-noreset", pass_fds=[writer]
        )
        os.close(writer)
        with os.fdopen(reader) as announcement:
            self.name = self._environment["DISPLAY"] = f":{announcement.readline().strip()}"
        self.display = x11.connect(self.name)
        self.root = self.display.screen().root
        ready = os.path.join(self._home.name, "ready")  # noqa: PTH118
        self.start("openbox", "--sm-disable", "--startup", f"touch {ready}")
        wait_for(lambda: os.path.exists(ready))  # noqa: PTH110
        # One pixel short, or Openbox would take it for a full-screen program and put it above the tray.
        self.backdrop = self.open_window(0, 0, size[0], size[1] - 1, BACKDROP)
        if compositor:
            self.start_compositor()
        self.xdotool("mousemove", 5, 5)

    def start(self, *command, **options):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self._processes.append(subprocess.Popen(list(map(str, command)), env=self._environment, **quiet, **options))
        return self._processes[-1]

    def start_compositor(self):
        self._compositor = self.start("picom", "--backend", "xrender", "--config", os.devnull)
        wait_for(lambda: x11.has_compositor(self.display) and self.colour_at(3, 3) == BACKDROP)

    def stop_compositor(self):
        self._compositor.terminate()
        self._compositor.wait()

    def open_window(self, x, y, width, height, colour):
        """An ordinary, undecorated window that takes the focus, and records its clicks and focus changes."""
        window = self.root.create_window(
            *(x, y, width, height, 0, X.CopyFromParent),
            background_pixel=int.from_bytes(bytes(colour), "big"),
            event_mask=X.ButtonPressMask | X.FocusChangeMask,
        )
        motif = self.display.get_atom("_MOTIF_WM_HINTS")
        window.change_property(motif, motif, 32, [2, 0, 0, 0, 0])
        window.set_wm_normal_hints(flags=Xutil.USPosition | Xutil.USSize)
        window.map()
        self.display.sync()
        wait_for(lambda: window.get_attributes().map_state == X.IsViewable)
        self.xdotool("windowactivate", "--sync", window.id)
        wait_for(lambda: self.focus() == window.id)
        return window

    def run(self, *command):
        result = subprocess.run(
            list(map(str, command)), env=self._environment, check=True, capture_output=True, timeout=20
        )
        return result.stdout.decode()

    def xdotool(self, *arguments):
        self.run("xdotool", *arguments)

    def focus(self):
        return getattr(self.display.get_input_focus().focus, "id", None)

    def managed_windows(self):
        return list(self.root.get_full_property(self.display.get_atom("_NET_CLIENT_LIST"), X.AnyPropertyType).value)

    def take_events(self):
        """The clicks on our windows, and how often they lost the focus, since the last call."""
        self.display.sync()
        events = [self.display.next_event() for _ in range(self.display.pending_events())]
        clicks = [(each.root_x, each.root_y) for each in events if isinstance(each, event.ButtonPress)]
        return clicks, sum(isinstance(each, event.FocusOut) and each.mode == X.NotifyNormal for each in events)

    def overlays(self):
        """The visible windows that bypass the manager, as title: (x, y, width, height). Menus share the app's."""
        found = []
        for window in self.root.query_tree().children:
            try:
                attributes = window.get_attributes()
                if attributes.override_redirect and attributes.map_state == X.IsViewable and window.get_wm_class():
                    box = window.get_geometry()
                    title = window.get_full_text_property(self.display.get_atom("_NET_WM_NAME"))
                    found.append((title, (box.x, box.y, box.width, box.height)))
            except x11.failures():
                continue
        return found

    def bubble(self):
        return dict(self.overlays()).get("PipiPong bubble")

    def pixels(self, x, y, width, height):
        return self.root.get_image(x, y, width, height, X.ZPixmap, 0xFFFFFF).data

    def screenshot(self, box=None):
        box = box or (0, 0, *self.size)
        return Image.frombytes("RGB", tuple(box[2:]), self.pixels(*box), "raw", "BGRX")

    def colour_at(self, x, y):
        return self.screenshot((x, y, 1, 1)).getpixel((0, 0))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        x11.disconnect(self.display)
        for process in reversed(self._processes):
            process.terminate()
            process.wait()
        self._home.cleanup()
