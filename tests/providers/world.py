"""What the contract suite asks of a back end: a world in which a test can make things happen.

A world is a context manager, made with `(tmp_path, monkeypatch)`. It starts with a battery at 80% that is discharging,
unlocked, online, with one display, nothing playing, and neither application running. Where a window has a title or a
track a name, that is `SECRET`. A method may return before the sensors have heard of its change.
"""

from typing import Literal, Protocol

from pipipong.pet.model.notices import AppName
from pipipong.pet.providers.interface import Playback, Sensors

SECRET = "xyzzy-private"
App = Literal["alpha", "beta"]


class World(Protocol):
    sensors: Sensors

    def set_power(self, level: float, charging: bool = False, low_power: bool = False) -> None:
        """Also puts a removed battery back."""

    def remove_battery(self) -> None: ...
    def set_locked(self, locked: bool) -> None: ...
    def set_sleeping(self, sleeping: bool) -> None: ...
    def set_online(self, online: bool) -> None: ...
    def connect_display(self) -> None:
        """A second one."""

    def make_second_display_primary(self) -> None: ...
    def disconnect_display(self) -> None:
        """The second one."""

    def give_input(self) -> None:
        """From now on, the idle time grows with the real clock."""

    def name_of(self, app: App) -> AppName: ...
    def launch(self, app: App) -> None: ...
    def quit(self, app: App) -> None: ...
    def bring_to_front(self, app: App) -> None:
        """One that has been launched."""

    def bring_pet_to_front(self) -> None: ...
    def set_full_screen(self, app: App, full_screen: bool) -> None:
        """Of the one in front."""

    def set_playback(self, state: Playback) -> None: ...
