"""What is playing: one pack in a renderer, its cues on a player, and the way back when either fails."""

from collections.abc import Callable
from dataclasses import dataclass

from pipipong.base.errors import UserError
from pipipong.base.log import Log
from pipipong.base.loop import Callback, Loop
from pipipong.pet.activity.events import State
from pipipong.pet.activity.view import Pose
from pipipong.pet.library.catalog import Listing
from pipipong.pet.model.findings import Finding
from pipipong.pet.model.pet import Core, Pet, Priority
from pipipong.pet.renderer import protocol
from pipipong.pet.renderer.bridge import Bridge
from pipipong.pet.renderer.process import Process
from pipipong.pet.runtime.cues import ActionStarted, Cue, PlayClip
from pipipong.pet.runtime.scheduler import Facing, WhenBusy
from pipipong.pet.surface.interface import Gesture, Surface
from pipipong.pet.surface.player import Player

_REACTIONS: dict[Gesture, tuple[Core, Priority, WhenBusy]] = {
    Gesture.CLICKED: (Core.CLICKED, Priority.USER, "interrupt"),
    Gesture.DOUBLE_CLICKED: (Core.DOUBLE_CLICKED, Priority.USER, "interrupt"),
    Gesture.LONG_PRESSED: (Core.LONG_PRESSED, Priority.USER, "interrupt"),
    Gesture.HOVER_STARTED: (Core.HOVER, Priority.AMBIENT, "skip"),
}
_FACINGS: dict[Gesture, Facing | None] = {
    Gesture.DRAGGED_LEFT: "left",
    Gesture.DRAGGED_RIGHT: "right",
    Gesture.DROPPED: None,
}


@dataclass(frozen=True)
class StageEvents:
    loaded: Callable[[list[Finding]], None]
    """A newly chosen pack plays. Not called after a mere restart."""
    refused: Callable[[UserError], None]
    visible: Callback
    """There is something to see: the first frame of a pack, or the fallback."""


class Stage:
    def __init__(self, loop: Loop, surface: Surface, log: Log, events: StageEvents) -> None:
        self._loop, self._surface, self._log, self._events = loop, surface, log, events
        self.player = Player(loop, surface, self._send)
        self.bridge: Bridge | None = None
        self._name = ""
        self._pet: Pet | None = None
        """The chosen pack's model. It outlives a crashed renderer."""
        self._pose = Pose(State.IDLE)
        self._sent_state: protocol.SetState | None = None
        self._postponed: protocol.Play | None = None
        self._facing: Facing | None = None
        self._paused = self._reduced_motion = self._announced_visible = False
        self.action: str | None = None

    def load(self, listing: Listing, child: Process | None = None) -> None:
        """Each pack gets a renderer of its own, so that one cannot leave anything behind for the next."""
        self.close()
        self._name, self._pet, self._postponed, self._announced_visible = listing.name, None, None, False
        self.bridge = Bridge(self._loop, listing.pack, listing.trusted, self)
        self.bridge.set_heartbeat(not self._paused)
        self.bridge.start(child)

    def close(self) -> None:
        if self.bridge:
            self.bridge.close()
        self._go_dark()

    def configure(self, *, paused: bool, reduced_motion: bool) -> None:
        self._paused, self._reduced_motion = paused, reduced_motion
        self.player.configure(paused=paused, reduced_motion=reduced_motion)
        self.player.refit()
        if self.bridge:
            self.bridge.set_heartbeat(not paused)
        self._update_gaze()

    def set_pose(self, pose: Pose) -> None:
        wakes = self._pose.state is State.ASLEEP and pose.state is not State.ASLEEP
        self._pose = pose
        self._send_state()
        if wakes:
            self._play(Core.WAKE, Priority.AMBIENT, "skip")

    def announce(self, pose: Pose) -> None:
        if self._pet:
            self._play(pose.action(self._pet), Priority.TASK, "queue")

    def play_by_name(self, name: str) -> None:
        if self._pet:
            self._pet.require_action(name)
        self._play(name, Priority.CUSTOM, "interrupt")

    def react(self, gesture: Gesture, *, quiet: bool) -> None:
        if gesture in _FACINGS:
            self._facing = _FACINGS[gesture]
            self._send(protocol.Drag(self._facing))
        elif gesture is not Gesture.HOVER_STARTED or not (quiet or self._reduced_motion):
            self._play(*_REACTIONS[gesture])

    def look(self, direction: int | None) -> None:
        self._send(protocol.Look(direction))

    def renderer_ready(self, pet: Pet, warnings: list[Finding]) -> None:
        is_new, self._pet = self._pet is None, pet
        self._surface.set_pet(pet, self._name)
        self.player.set_pet(pet)
        self._sent_state = None
        self._send_state()
        if is_new:
            self._play(Core.WAKE, Priority.AMBIENT, "skip")
            self._events.loaded(warnings)
        if self._postponed:
            self._send(self._postponed)
            self._postponed = None
        if self._facing:
            self._send(protocol.Drag(self._facing))

    def renderer_lost(self, cause: str) -> None:
        self._log.write(f"PPAS_E_RENDERER_CRASH: the renderer was restarted, because {cause}")
        self._go_dark()
        self._surface.draw_fallback()
        self._note_visible()

    def pack_refused(self, error: UserError) -> None:
        self._events.refused(error)

    def cue(self, cue: Cue) -> None:
        if isinstance(cue, ActionStarted):
            self.action = cue.action
        elif isinstance(cue, PlayClip):
            self.player.play(cue)
            if not self._announced_visible and (self._paused or self._surface.raster() is None):
                self._note_visible()

    def pixels(self, pixels: protocol.Pixels) -> None:
        self.player.receive(pixels)
        self._note_visible()

    def _note_visible(self) -> None:
        if not self._announced_visible:
            self._announced_visible = True
            self._events.visible()

    def _go_dark(self) -> None:
        self.action = None
        self.player.set_pet(None)
        self._surface.follow_pointer(False)

    def _send_state(self) -> None:
        if self._pet:
            state = protocol.SetState(self._pose.action(self._pet), self._pose.priority)
            if state != self._sent_state:
                self._sent_state = state
                self._send(state)
                self._update_gaze()

    def _update_gaze(self) -> None:
        can_look = self._pet is not None and self._pet.gaze is not None and self._pose.state is State.IDLE
        self._surface.follow_pointer(can_look and not self._paused and not self._reduced_motion)

    def _play(self, action: str, priority: Priority, when_busy: WhenBusy) -> None:
        request = protocol.Play(str(action), priority, when_busy)
        if self.bridge and self.bridge.ready:
            self._send(request)
        elif when_busy != "skip":
            self._postponed = request

    def _send(self, request: protocol.Request) -> None:
        if self.bridge:
            self.bridge.send(request)
