"""Linux for real: Xvfb, Openbox, processes, and a D-Bus daemon. The services on that bus are played."""

import subprocess
import sys
from contextlib import ExitStack
from functools import cached_property

from providers.world import SECRET
from support.bus import Logind, NetworkManager, Player, PrivateBus, UPower
from support.desktop import Desktop
from support.pet import wait_for
from Xlib import X
from Xlib.protocol.event import ClientMessage

from pipipong.pet.model.notices import AppName
from pipipong.pet.providers.linux import running, sensors

_SHOW_A_WINDOW = """
import sys
from Xlib import display
server = display.Display()
window = server.screen().root.create_window(0, 0, 200, 100, 0, 0)
window.set_wm_class(sys.argv[1].lower(), sys.argv[1])
window.set_wm_name(sys.argv[2])
window.map()
server.sync()
print(window.id, flush=True)
sys.stdin.read()
"""


class _OnDemand:
    """Starts the X server or the bus only for a sensor that needs it."""

    def __init__(self, world):
        self._world = world

    def __getattr__(self, name):
        service = {"power": "upower", "session": "logind", "online": "network", "playback": "player"}
        getattr(self._world, service.get(name, "desktop"))
        return getattr(sensors, name)


class World(ExitStack):
    def __init__(self, tmp_path, monkeypatch):
        super().__init__()
        self._folder, self._monkeypatch = tmp_path, monkeypatch
        self.sensors, self.windows, self._programs = _OnDemand(self), {}, {}
        monkeypatch.setattr(running, "POLL_SECONDS", 0.1)
        monkeypatch.setenv("XDG_DATA_DIRS", str(tmp_path / "share"))

    @cached_property
    def bus(self):
        bus = self.enter_context(PrivateBus())
        for name, value in bus.environment.items():
            self._monkeypatch.setenv(name, value)
        return bus

    @cached_property
    def desktop(self):
        desktop = self.enter_context(Desktop(compositor=False))
        self._monkeypatch.setenv("DISPLAY", desktop.name)
        desktop.run("xrandr", "--output", "screen", "--primary")
        return desktop

    upower = cached_property(lambda self: self.bus.add(UPower()))
    logind = cached_property(lambda self: self.bus.add(Logind()))
    network = cached_property(lambda self: self.bus.add(NetworkManager()))
    player = cached_property(lambda self: self.bus.add(Player()))

    def set_power(self, level, charging=False, low_power=False):
        self.upower.set_battery(level, charging, low_power)

    def remove_battery(self):
        self.upower.set_battery(None)

    def set_locked(self, locked):
        self.logind.set_locked(locked)

    def set_sleeping(self, sleeping):
        self.logind.set_sleeping(sleeping)

    def set_online(self, online):
        self.network.set_online(online)

    def set_playback(self, state):
        self.player.set_status(state.title(), SECRET)

    def connect_display(self, name="second"):
        self.desktop.run("xrandr", "--setmonitor", name, "640/170x400/100+640+0", "none")

    def make_second_display_primary(self):
        self.disconnect_display()
        self.connect_display("*second")

    def disconnect_display(self):
        self.desktop.run("xrandr", "--delmonitor", "second")

    def give_input(self):
        self.desktop.xdotool("key", "shift")

    def name_of(self, app):
        """Longer than the 15 characters that the kernel keeps, and unlike that of any other test's process."""
        return AppName("process_names", f"{app}-program-on-display-{self.desktop.name[1:]}")

    def launch(self, app, window_class=None):
        program = self._folder / self.name_of(app).name
        if not program.exists():
            program.symlink_to(sys.executable)
        command = [program, "-c", f"import sys; sys.path[:] = {sys.path!r}{_SHOW_A_WINDOW}"]
        self._programs[app] = process = self.enter_context(
            subprocess.Popen(
                [*command, window_class or app.title(), SECRET], stdin=subprocess.PIPE, stdout=subprocess.PIPE
            )
        )
        self.windows[app] = int(process.stdout.readline())
        wait_for(lambda: self.windows[app] in self.desktop.managed_windows())

    def quit(self, app):
        self._programs.pop(app).communicate()

    def bring_to_front(self, app):
        self.desktop.xdotool("windowactivate", "--sync", self.windows[app])

    def bring_pet_to_front(self):
        self.launch("pet", "PipiPong")
        self.bring_to_front("pet")

    def set_full_screen(self, app, full_screen):
        display = self.desktop.display
        data = 32, [int(full_screen), display.get_atom("_NET_WM_STATE_FULLSCREEN"), 0, 1, 0]
        request = ClientMessage(window=self.windows[app], client_type=display.get_atom("_NET_WM_STATE"), data=data)
        self.desktop.root.send_event(request, X.SubstructureRedirectMask | X.SubstructureNotifyMask)
        display.sync()
