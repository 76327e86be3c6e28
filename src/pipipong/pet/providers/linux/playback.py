"""Whether something plays, from the MPRIS players on the session bus. What it is that plays is never asked."""

from contextlib import suppress
from functools import partial
from typing import Any

from pipipong.pet.providers.interface import Playback, UnavailableError
from pipipong.pet.providers.linux.bus import DAEMON, DAEMON_PATH, PROPERTIES, Bus
from pipipong.pet.providers.sensor import BaseSensor

_PLAYERS, _PATH = "org.mpris.MediaPlayer2", "/org/mpris/MediaPlayer2"
_STATUS = _PATH, f"{_PLAYERS}.Player", "PlaybackStatus"
_STATES: dict[str, Playback] = {"Playing": "playing", "Paused": "paused"}


class PlaybackSensor(BaseSensor):
    source = "MPRIS"

    def _open(self) -> None:
        self._players: dict[str, Playback] = {}
        """By unique name."""
        self._latest: Playback = "stopped"
        """While nothing plays, the player that played last speaks for all."""
        self._bus = self._hold(Bus(self._loop, "SESSION", self._changed))
        self._bus.follow_owner(_PLAYERS, self._on_signal)
        self._bus.subscribe(self._on_signal, about=_STATUS[1], path=_PATH, interface=PROPERTIES)
        for name in self._bus.call(DAEMON, DAEMON_PATH, f"{DAEMON}.ListNames") or ():
            if name.startswith(f"{_PLAYERS}.") and (owner := self._bus.owner(name)):
                self._players[owner] = "stopped"
                with suppress(UnavailableError):
                    self._players[owner] = _STATES.get(str(self._bus.property(owner, *_STATUS)), "stopped")
        if "paused" in self._players.values():
            self._latest = "paused"

    def read(self) -> Playback:
        self._bus.require_connection()
        return "playing" if "playing" in self._players.values() else self._latest

    def _on_signal(self, sender: str, member: str, body: tuple[Any, ...]) -> None:
        match member, body:
            case "NameOwnerChanged", (_, former, owner):
                self._note(former, "Stopped")
                self._players.pop(former, None)
                if owner:
                    self._players.setdefault(owner, "stopped")
                    self._bus.ask(partial(self._note, owner), owner, *_STATUS)
            case "PropertiesChanged", (_, {"PlaybackStatus": (_, status)}, _):
                self._note(sender, status)
            case "PropertiesChanged", (_, _, list(outdated)) if "PlaybackStatus" in outdated:
                self._bus.ask(partial(self._note, sender), sender, *_STATUS)

    def _note(self, player: str, status: object) -> None:
        state = _STATES.get(str(status), "stopped")
        if status is None or self._players.get(player, state) == state:
            return
        was, self._players[player] = self._players[player], state
        if was == "playing" or "paused" not in self._players.values():
            self._latest = state
        self._changed()
