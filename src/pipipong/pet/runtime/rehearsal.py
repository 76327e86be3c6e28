"""Runs every action on a virtual clock: to its end, into its time limit, and under a drag (PPAS §17.1, L5)."""

from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from pipipong.pet.model.graph import Branch, Random, walk
from pipipong.pet.model.pet import LASTING_ACTIONS, MAX_ACTION_MS, Core, Pet, Priority, Reaction
from pipipong.pet.runtime.cues import ActionEnded, ActionStarted, Cue, SafeIdle
from pipipong.pet.runtime.requests import Cause
from pipipong.pet.runtime.scheduler import MAX_FALLBACKS, Scheduler

Trouble = Literal["marker", "flood", "timeout", "idle", "stuck"]
_TAKES_WITH_CHANCE = 4
_WORK = 400_000
"""Node visits for the whole package. When an action's share runs out, its clock jumps to its limit."""


class Note(Struct, frozen=True):
    action: Annotated[str, Meta(max_length=300)]
    trouble: Trouble


def rehearse(pet: Pet, platform: str) -> list[Note]:
    notes: dict[Note, None] = {}
    for name, action in pet.actions.items():
        nodes = [node for _, node in walk(action.graph)]
        takes = _TAKES_WITH_CHANCE if any(isinstance(node, Branch | Random) for node in nodes) else 1
        steps = max(20, _WORK // (len(pet.actions) * (takes + 2) * (len(nodes) + 1)))
        # Once with no time to spare, so that the timeout and the fallback really run too.
        rushed = replace(pet, actions=pet.actions | {name: replace(action, max_ms=1)}) if name != Core.IDLE else pet
        trials = [_Take(pet, name, platform, seed, steps).to_the_end() for seed in range(takes)]
        trials += [_Take(pet, name, platform, 0, steps).under_a_drag()]
        trials += [trouble for trouble in [_Take(rushed, name, platform, 0, steps).to_the_end()] if trouble == "stuck"]
        for trouble in filter(None, trials):
            notes[Note(Core.IDLE.value if trouble == "idle" else name, trouble)] = None
    return list(notes)


class _Take:
    def __init__(self, pet: Pet, action: str, platform: str, seed: int, steps: int) -> None:
        self._action, self._steps = action, steps
        self._is_state = action in LASTING_ACTIONS
        # As one of its own triggers would start it, so that a branch on the trigger's id is tried too.
        own = [name for name, reaction in pet.reactions.items() if reaction.action == action] or ["trigger.test"]
        cause = Cause(own[seed % len(own)], "pet.interaction")
        reactions = {cause.trigger_id: Reaction(action, "enqueue", Priority.CUSTOM)}
        self._scheduler = Scheduler(replace(pet, reactions=reactions), seed)
        self._scheduler.set_context({"context.platform": platform})
        self._scheduler.set_state(0, Core.IDLE, Priority.IDLE)
        self._cues: list[Cue] = self._scheduler.take_cues()
        self._scheduler.react(0, cause)
        self._first_failure = self._scheduler.last_failure

    def to_the_end(self) -> Trouble | None:
        self._run_out(0)
        ended = (cue for cue in self._cues if isinstance(cue, ActionEnded) and cue.result != "preempted")
        result = next((cue.result for cue in ended if cue.action == self._action), None)
        if trouble := self._lasting_trouble():
            return trouble
        if result == "failed" and self._first_failure in ("marker", "flood"):
            return self._first_failure
        return "timeout" if result == "timeout" and not self._is_state else None

    def under_a_drag(self) -> Trouble | None:
        self._scheduler.advance(1)
        self._cues += self._scheduler.take_cues()
        self._scheduler.drag(1, "left")
        since = self._scheduler.take_cues()
        self._scheduler.drag(2, None)
        self._cues += since
        self._run_out(2)
        return self._lasting_trouble() or (None if ActionStarted(Core.DRAGGING.value) in since else "stuck")

    def _run_out(self, now_ms: float) -> None:
        scheduler = self._scheduler
        for step in range(self._steps + MAX_FALLBACKS + 2):
            if scheduler.at_rest or scheduler.deadline_ms is None:
                break
            now_ms = scheduler.deadline_ms if step < self._steps else now_ms + MAX_ACTION_MS
            scheduler.advance(now_ms)
            self._first_failure = self._first_failure or scheduler.last_failure
            self._cues += (cue for cue in scheduler.take_cues() if isinstance(cue, ActionEnded | SafeIdle))
        self._cues += scheduler.take_cues()

    def _lasting_trouble(self) -> Trouble | None:
        if SafeIdle() in self._cues:
            return "idle"
        return None if self._scheduler.at_rest else "stuck"
