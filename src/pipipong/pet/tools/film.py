"""Plays one action on the virtual clock, and notes what would be on the screen at each moment."""

from typing import NamedTuple

from pipipong.base.system import THIS_PLATFORM
from pipipong.pet.model.graph import OnScreen
from pipipong.pet.model.pet import LASTING_ACTIONS, Clip, Core, Pet, Priority
from pipipong.pet.runtime import cues
from pipipong.pet.runtime.motion import Effect, Motion, Pair, Stance
from pipipong.pet.runtime.scheduler import Scheduler
from pipipong.pet.runtime.timing import NEVER, Timeline

SCREEN = (640, 400)
"""The screen that `screenNormalized` refers to, in pixels at the default size. The pet starts in its middle."""
STEP_MS = 40
LONGEST_STATE_MS = 4000


class Shot(NamedTuple):
    clip: Clip
    picture: int
    position: Pair
    """Of the anchor, from where it began."""
    stance: Stance
    effects: list[Effect]
    duration_ms: float


def film(pet: Pet, name: str) -> list[Shot]:
    """A plain clip plays once. A graph plays to its end, without its fallback, and with the same luck each time."""
    action = pet.actions[name]
    if action.graph is None:
        clip = pet.clips[action.clip]
        return [Shot(clip, f.picture, (0, 0), Stance(), [], f.duration_ms * action.slowdown) for f in clip.frames]
    timed, ends_ms = _cues_of(pet, name)
    motion, position, now = Motion(), (0.0, 0.0), 0.0
    clip, timeline, began = pet.portrait, Timeline(pet.portrait, None), 0.0
    shots: list[Shot] = []
    while now < ends_ms or not shots:
        position = motion.path.at(now) if motion.path else position
        while timed and timed[0][0] <= now:
            _, cue = timed.pop(0)
            if isinstance(cue, cues.PlayClip):
                clip, began = pet.clips[cue.clip], now
                timeline = Timeline(clip, cue.plays, cue.slowdown)
            elif isinstance(cue, cues.Move):
                motion.move(cue, position, _destination(motion.path.end if motion.path else position, cue), now)
            else:
                motion.apply(cue, now)
        if motion.path and motion.path.is_over(now):
            position, motion.path = motion.path.end, None
        index, wait_ms = timeline.at(now - began + 1e-6)
        changes = (
            wait_ms or NEVER,
            timed[0][0] - now if timed else NEVER,
            STEP_MS if motion.is_changing(now) else NEVER,
        )
        duration = max(20.0, min(*changes, ends_ms - now))
        shots.append(
            Shot(clip, clip.frames[index].picture, position, motion.stance(now), motion.effects(now), duration)
        )
        now += duration
    return shots


def _cues_of(pet: Pet, name: str) -> tuple[list[tuple[float, cues.Cue]], float]:
    scheduler = Scheduler(pet, seed=0)
    scheduler.set_context({"context.platform": THIS_PLATFORM, "context.pet.screenEdge": "none"})
    scheduler.set_state(0, Core.IDLE, Priority.IDLE)
    scheduler.take_cues()
    scheduler.play(0, name, Priority.CUSTOM, "interrupt")
    timed: list[tuple[float, cues.Cue]] = []
    now, started = 0.0, False
    while name not in LASTING_ACTIONS or now < LONGEST_STATE_MS:
        for cue in scheduler.take_cues():
            if started and isinstance(cue, cues.ActionEnded):
                # Not the cue that undoes a transform: a looping picture would end on a jolt.
                return [(at, each) for at, each in timed if at < now or now == 0], now
            started = started or isinstance(cue, cues.ActionStarted)
            timed.append((now, cue))
        if scheduler.deadline_ms is None:
            break
        scheduler.advance(now := scheduler.deadline_ms)
    last_clip = next(
        (pet.clips[cue.clip] for _, cue in reversed(timed) if isinstance(cue, cues.PlayClip)), pet.portrait
    )
    return timed, min(now, max(LONGEST_STATE_MS // last_clip.duration_ms, 1) * last_clip.duration_ms)


def _destination(position: Pair, cue: cues.Move) -> Pair:
    (width, height), target = SCREEN, cue.target
    if isinstance(target, OnScreen):
        return (target.x - 0.5) * width, (target.y - 0.5) * height
    x, y = position[0] + target.dx, position[1] + target.dy
    return min(max(x, -width / 2), width / 2), min(max(y, -height / 2), height / 2)
