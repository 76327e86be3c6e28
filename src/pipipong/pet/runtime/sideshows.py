"""Actions in `parallelVisual` mode. They keep their own time, and only their effects are shown (PPAS §15.3)."""

from msgspec.structs import replace

from pipipong.pet.model import graph
from pipipong.pet.runtime import cues
from pipipong.pet.runtime.performance import Performance, Setting
from pipipong.pet.runtime.requests import Cause
from pipipong.pet.runtime.timing import NEVER

MAX_SIDESHOWS = 4


class Sideshows:
    def __init__(self, main: Setting) -> None:
        self._main = main
        # Its own outbox and allowance, so that one which floods cannot make the main action fail.
        self._setting = Setting(main.pet, main.random, main.context, broken_clips=main.broken_clips)
        self._running: dict[str, tuple[Performance, float]] = {}

    @property
    def deadline_ms(self) -> float:
        return min((min(run.wakes_ms, limit) for run, limit in self._running.values()), default=NEVER)

    def start(self, now_ms: float, name: str, cause: Cause) -> bool:
        if name in self._running or len(self._running) >= MAX_SIDESHOWS:
            return False
        action = self._main.pet.actions[name]
        if action.graph is None or isinstance(action.graph, graph.PlayClip):
            clip = self._main.pet.clips[action.clip]
            lasts = min(action.max_ms, clip.duration_ms * (clip.plays or 1))
            shown = graph.SpawnEffect(action.clip, duration_ms=lasts), graph.Wait(lasts)
            action = replace(action, graph=graph.Sequence(shown))
        run = Performance(self._setting, action, now_ms, lasting=False, quiet=True, known=cause.context)
        self._running[name] = run, now_ms + action.max_ms
        self._main.outbox.append(cues.ActionStarted(name, cause.trigger_id, parallel=True))
        return True

    def step(self, now_ms: float) -> None:
        for name, (run, limit) in list(self._running.items()):
            outcome = run.step(now_ms) if run.wakes_ms <= now_ms else None
            if outcome is not None or now_ms >= limit:
                run.end()
                del self._running[name]
            effects = (cue for cue in self._setting.outbox if isinstance(cue, cues.SpawnEffect))
            self._main.outbox += (replace(cue, parallel=True) for cue in effects)
            self._setting.outbox.clear()
            if name not in self._running:
                result: cues.Result = "timeout" if outcome is None else "completed" if outcome else "failed"
                self._main.outbox.append(cues.ActionEnded(name, result, parallel=True))
