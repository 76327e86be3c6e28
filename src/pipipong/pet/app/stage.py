"""What is playing: one pet in a renderer, its cues on the player, the surface and the speaker."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pipipong.base.errors import UserError
from pipipong.base.i18n import tr
from pipipong.base.log import Log
from pipipong.base.loop import Callback, Loop
from pipipong.base.system import THIS_PLATFORM
from pipipong.pet.activity.events import State
from pipipong.pet.activity.view import Announcement, Pose
from pipipong.pet.app.director import Director
from pipipong.pet.formats.ppas.package import Package
from pipipong.pet.library.catalog import Playable
from pipipong.pet.model import graph
from pipipong.pet.model.findings import Code, Finding
from pipipong.pet.model.pet import LASTING_ACTIONS, Pet
from pipipong.pet.renderer import protocol
from pipipong.pet.renderer.bridge import Bridge
from pipipong.pet.renderer.process import HeadStart
from pipipong.pet.runtime import cues
from pipipong.pet.surface.interface import Surface
from pipipong.pet.surface.player import Player

if TYPE_CHECKING:
    from pipipong.pet.surface.sound.speaker import Speaker


@dataclass(frozen=True)
class StageEvents:
    loaded: Callable[[list[Finding]], None]
    """A newly chosen pet plays. Not called after a mere restart."""
    refused: Callable[[UserError], None]
    visible: Callback
    """There is something to see: the first frame of a pet, or the fallback."""
    trigger_settled: Callable[[str, str], None]
    """Its id, and "played" or why it was not."""


class Stage:
    def __init__(self, loop: Loop, surface: Surface, log: Log, events: StageEvents) -> None:
        self._loop, self._surface, self._log, self._events = loop, surface, log, events
        self.director = Director(self._send)
        self.director.set_context({"context.platform": THIS_PLATFORM})
        self.player = Player(loop, surface, self._send)
        self.bridge: Bridge | None = None
        self.speaker: Speaker | None = None
        self._name = ""
        self._pet: Pet | None = None
        """The chosen pet's model. It outlives a crashed renderer."""
        self._has_graphs = False
        self._paused = self._reduced_motion = self._muted = self._announced_visible = False
        self.action: str | None = None
        self._answers: set[str] = set()
        """The triggers that answer the user's hand."""
        self._is_triggered = False

    def load(self, playable: Playable, trusted: bool, early: HeadStart | None = None) -> None:
        """Each pet gets a renderer of its own, so that one cannot leave anything behind for the next."""
        self.close()
        self._name, self._pet, self._announced_visible, self.speaker = playable.name, None, False, None
        self.director.forget_matches()
        self._has_graphs = isinstance(playable, Package)
        triggers = playable.triggers if isinstance(playable, Package) else ()
        self._answers = {trigger.id for trigger in triggers if trigger.when.provider == "pet.interaction"}
        if isinstance(playable, Package) and playable.pet.sounds:
            from pipipong.pet.surface.sound.speaker import Speaker

            self.speaker = Speaker(self._loop, playable.read)
            self.speaker.set_muted(self._muted)
        self.bridge = Bridge(self._loop, playable, trusted, self)
        self.bridge.set_heartbeat(not self._paused)
        self.bridge.start(early)

    def close(self) -> None:
        if self.bridge:
            self.bridge.close()
        self._go_dark()

    def configure(self, *, paused: bool, reduced_motion: bool, muted: bool) -> None:
        self._paused, self._reduced_motion, self._muted = paused, reduced_motion, muted or paused
        self.player.configure(paused=paused, reduced_motion=reduced_motion)
        self.player.refit()
        if self.bridge:
            self.bridge.set_heartbeat(not paused)
        if self.speaker:
            self.speaker.set_muted(self._muted)
        self._update_gaze()

    def show(self, pose: Pose, news: Announcement | None) -> None:
        if news or pose != self.director.pose:
            self.note_place()
            self.director.show(pose, news, time.monotonic())
            self._update_gaze()

    def play_by_name(self, name: str) -> None:
        if self._pet:
            self._pet.require_action(name)
        self.note_place()
        self.director.play(name, time.monotonic())

    def note_place(self) -> None:
        if self._has_graphs:
            self.director.set_context({"context.pet.screenEdge": self._surface.screen_edge()})

    def look(self, direction: int | None) -> None:
        self._send(protocol.Look(direction))

    def renderer_ready(self, pet: Pet, warnings: list[Finding]) -> None:
        is_new, self._pet = self._pet is None, pet
        self._surface.set_pet(pet, self._name)
        self.player.set_pet(pet)
        self.director.begin(pet, time.monotonic(), wakes=is_new)
        self._update_gaze()
        if is_new:
            self._events.loaded(warnings)

    def renderer_lost(self, cause: str) -> None:
        self._log.write(f"{Code.RENDERER_CRASH}: the renderer was restarted, because {cause}")
        self._go_dark()
        self._surface.draw_fallback()
        self._note_visible()

    def pack_refused(self, error: UserError) -> None:
        self._events.refused(error)

    def cue(self, cue: cues.Cue) -> None:
        assert self._pet
        match cue:
            case cues.ActionStarted():
                self._on_started(self._pet, cue)
            case cues.ActionEnded():
                if not cue.parallel:
                    self._on_ended(cue)
            case cues.TriggerSkipped():
                self._events.trigger_settled(cue.trigger_id, cue.reason)
            case cues.PlayClip():
                self.player.play(cue)
                if not self.player.draws:
                    self._note_visible()
            case cues.PlaySound():
                if self.speaker:
                    self.speaker.play(cue, self._pet.sounds[cue.asset])
            case cues.SafeIdle():
                self._events.refused(UserError(tr("Even its idle action fails. Run “pipipong validate” on it.")))
            case _:
                is_asked_for = self.director.user_asked and not self._is_triggered
                self._surface.perform(cue, unasked=self.action in LASTING_ACTIONS or not is_asked_for)
                self.note_place()

    def pixels(self, pixels: protocol.Pixels) -> None:
        self.player.receive(pixels)
        self._note_visible()

    def picture_lost(self, picture: int) -> None:
        self._log.write(f"{Code.ASSET_MISSING}: picture {picture} could not be drawn")
        self.player.receive(None)

    def _on_started(self, pet: Pet, cue: cues.ActionStarted) -> None:
        if cue.trigger_id:
            self._events.trigger_settled(cue.trigger_id, "played")
        if cue.parallel:
            return
        self.action = action = cue.action
        self._is_triggered = cue.trigger_id is not None and cue.trigger_id not in self._answers
        self.director.note_started(action)
        if self.speaker and action not in LASTING_ACTIONS:
            nodes = (node for _, node in graph.walk(pet.actions[action].graph))
            self.speaker.prepare(node.asset for node in nodes if isinstance(node, graph.PlaySound))

    def _on_ended(self, cue: cues.ActionEnded) -> None:
        if self._has_graphs:
            self._surface.perform(cue, unasked=False)
            self.note_place()
        if self.speaker:
            self.speaker.finish(cut_short=cue.result != "completed")

    def _note_visible(self) -> None:
        if not self._announced_visible:
            self._announced_visible = True
            self._events.visible()

    def _go_dark(self) -> None:
        self.action = None
        self.director.end()
        self.player.set_pet(None)
        self._surface.follow_pointer(False)
        if self.speaker:
            self.speaker.close()

    def _update_gaze(self) -> None:
        can_look = self._pet is not None and self._pet.gaze is not None and self.director.pose.state is State.IDLE
        self._surface.follow_pointer(can_look and not self._paused and not self._reduced_motion)

    def _send(self, request: protocol.Request) -> None:
        if self.bridge:
            self.bridge.send(request)
