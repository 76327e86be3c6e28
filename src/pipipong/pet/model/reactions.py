"""What each trigger makes the pet do (PPAS §10.3). This is all that the renderer knows of a trigger."""

from pipipong.pet.model.pet import LEADING_MODES, Core, Pet, Priority, Reaction
from pipipong.pet.model.triggers import Trigger

_CAUSED = {
    ("pet.interaction", "clicked"): Core.CLICKED,
    ("pet.interaction", "doubleClicked"): Core.DOUBLE_CLICKED,
    ("pet.interaction", "longPressed"): Core.LONG_PRESSED,
    ("pet.interaction", "hoverStarted"): Core.HOVER,
    ("pet.interaction", "dragStarted"): Core.DRAGGING,
    ("pet.interaction", "dragEnded"): Core.DROPPED,
    ("pet.interaction", "dropped"): Core.DROPPED,
    ("pipipong.task", "started"): Core.THINKING,
    ("pipipong.task", "thinkingStarted"): Core.THINKING,
    ("pipipong.task", "executionStarted"): Core.WORKING,
    ("pipipong.task", "progressChanged"): Core.WORKING,
    ("pipipong.task", "completed"): Core.SUCCESS,
    ("pipipong.task", "failed"): Core.ERROR,
    ("pipipong.task", "cancelled"): Core.CANCELLED,
    ("pipipong.voice", "listeningStarted"): Core.LISTENING,
}
PROTECTED = (
    *(Core.CLICKED, Core.DOUBLE_CLICKED, Core.LONG_PRESSED, Core.DRAGGING, Core.DROPPED),
    *(Core.ERROR, Core.CONFUSED, Core.LISTENING),
)
"""No trigger replaces or delays the answer to the user's hand, a failure, a call for the user or an open microphone."""


def core_of(trigger: Trigger) -> str | None:
    return trigger.then.core_action or _caused_by(trigger)


def reaction_of(trigger: Trigger, pet: Pet) -> Reaction:
    then, core, caused = trigger.then, core_of(trigger), _caused_by(trigger)
    mode = then.mode or ("afterCore" if core else "enqueue")
    asked = then.priority if then.priority is not None else pet.actions[pet.resolve(then.action)].priority
    priority = min(max(Priority.DEFAULT if asked is None else asked, Priority.IDLE), Priority.CUSTOM)
    if mode not in (*LEADING_MODES, "afterCore"):
        core = None
    elif core is None or (pet.resolve(core) == Core.IDLE != core):
        mode, core = "enqueue", None
    elif core == caused and (mode == "afterCore" or core in PROTECTED or trigger.debounce_ms):
        # The core action has been asked for by the time that this is.
        mode, core = "afterCore", None
    elif core in PROTECTED:
        mode = "afterCore"
    return Reaction(pet.resolve(then.action), mode, int(priority), core and pet.resolve(core), core == caused)


def _caused_by(trigger: Trigger) -> str | None:
    return _CAUSED.get((trigger.when.provider, trigger.when.event))
