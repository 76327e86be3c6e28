"""The fake Mac as a world for the providers' contract suite."""

import os
import time
from contextlib import ExitStack

from macos.fake_mac import Mac, battery, installed
from macos.fake_objc import ACCESSORY
from providers.world import SECRET

from pipipong.pet.model.notices import AppName
from pipipong.pet.providers.macos import sensors

_FULL_SCREEN_SPACE = 1 << 10 | 1 << 2 | 1


class World(ExitStack):
    sensors = sensors

    def __init__(self, tmp_path, monkeypatch):
        super().__init__()
        self._mac = self.enter_context(installed(Mac()))
        self._programs = {}

    def set_power(self, level, charging=False, low_power=False):
        self._mac.set_power_sources([battery(level, charging)])
        if low_power != self._mac.low_power:
            self._mac.set_low_power(low_power)

    def remove_battery(self):
        self._mac.set_power_sources([])

    def set_locked(self, locked):
        self._mac.set_locked(locked)

    def set_sleeping(self, sleeping):
        self._mac.set_sleeping(sleeping)

    def set_online(self, online):
        self._mac.set_network(*["IPv4"] * online)

    def connect_display(self):
        self._mac.set_displays(1, 2)

    def make_second_display_primary(self):
        self._mac.set_displays(2, 1)

    def disconnect_display(self):
        self._mac.set_displays(1)

    def give_input(self):
        self._mac.last_input = time.monotonic()

    def name_of(self, app):
        return AppName("bundle_ids", f"com.example.{app.title()}")

    def launch(self, app):
        self._programs[app] = self._mac.launch(self.name_of(app).name, app.title())

    def quit(self, app):
        self._mac.quit(self._programs.pop(app))

    def bring_to_front(self, app):
        self._mac.activate(self._programs[app])

    def bring_pet_to_front(self):
        self._mac.activate(self._mac.launch("org.python.python", "Python", ACCESSORY, os.getpid()))

    def set_full_screen(self, app, full_screen):
        self._mac.set_presentation(_FULL_SCREEN_SPACE if full_screen else 0)

    def set_playback(self, state):
        self._mac.broadcast("com.apple.Music.playerInfo", {"Player State": state.title(), "Name": SECRET})
