"""One run of one action: the graph interpreter (PPAS §9).

Each node is a generator. It yields the time at which it next has something to do, is resumed no later than that, and
returns whether it succeeded. Closing it cuts it short.
"""

from collections.abc import Generator
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from random import Random
from typing import Literal, assert_never

from msgspec.structs import replace

from pipipong.pet.model import graph
from pipipong.pet.model.conditions import Fields, Scalar
from pipipong.pet.model.pet import MAX_ACTION_MS, MIN_FRAME_MS, Action, Pet
from pipipong.pet.runtime import cues
from pipipong.pet.runtime.allowance import Allowance
from pipipong.pet.runtime.timing import NEVER, Timeline

CUES_PER_SECOND, CUE_BURST = 200, 300
"""Room for three cues in each 16 ms turn of a loop. An action that asks for more has failed."""
EFFECT_MS = 1500

Steps = Generator[float, None, bool]
Failure = Literal["finish", "marker", "flood", "asset"]


@dataclass
class Setting:
    """What one performance after another has in common."""

    pet: Pet
    random: Random
    context: dict[str, Scalar] = field(default_factory=lambda: {"context.pet.facing": "right"})
    earlier_context: dict[str, Scalar] = field(default_factory=dict)
    """As it was when a graph last ended, for `changedTo`."""
    broken_clips: set[str] = field(default_factory=set)
    allowance: Allowance = field(default_factory=lambda: Allowance(CUES_PER_SECOND, CUE_BURST))
    outbox: list[cues.Cue] = field(default_factory=list)


class _Ended(Exception):
    """Ends the whole graph, from any depth."""

    def __init__(self, failure: Failure | None) -> None:
        self.failure = failure


class Performance:
    def __init__(
        self, setting: Setting, action: Action, now_ms: float, *, lasting: bool, quiet: bool, known: Fields
    ) -> None:
        """`lasting` is for a state, whose plain clip repeats. What is `known` adds to the context."""
        self._setting, self._quiet, self._known = setting, quiet, known
        self._now = self.started_ms = self.wakes_ms = now_ms
        self._clip: tuple[str, float, Timeline] | None = None
        self._busy_until_ms = {"clip": now_ms, "sound": now_ms}
        self._completed: set[str] = set()
        self._pose = cues.Transform()
        self._last_reached: object = None
        self._look_again = False
        self._bucket = setting.random.randrange(100)
        self._is_graph = action.graph is not None
        self.failure: Failure | None = None
        self._steps = self._graph(action.graph) if action.graph else self._plain(action, lasting)

    @property
    def clip(self) -> str | None:
        return self._clip[0] if self._clip else None

    def step(self, now_ms: float) -> bool | None:
        """Does what is due. True or False when the action has ended well or badly."""
        self._now = now_ms
        try:
            if self.clip in self._setting.broken_clips:
                raise _Ended("asset")
            while True:
                self._look_again = False
                self.wakes_ms = next(self._steps)
                if self.wakes_ms > now_ms and not self._look_again:
                    return None
        except StopIteration as stop:
            return bool(stop.value)
        except _Ended as ended:
            self.failure = ended.failure
            return False

    def end(self) -> None:
        self._steps.close()
        if self._is_graph:
            self._setting.earlier_context = self._context()
        if replace(self._pose, duration_ms=0, easing="linear") != cues.Transform():
            self._setting.outbox.append(cues.Transform())

    def next_marker(self, markers: tuple[str, ...], now_ms: float) -> float:
        if self._clip is None:
            return NEVER
        _, started, timeline = self._clip
        return started + min((timeline.next_marker(marker, now_ms - started) for marker in markers), default=NEVER)

    def next_round_end(self, now_ms: float) -> float:
        """NEVER while no clip is playing."""
        if self._clip is None:
            return NEVER
        _, started, timeline = self._clip
        return started + timeline.next_round_end(now_ms - started) if now_ms <= started + timeline.total_ms else NEVER

    def _plain(self, action: Action, lasting: bool) -> Steps:
        clips = self._setting.pet.clips
        name = (action.clip_facing_left if self._context()["context.pet.facing"] == "left" else None) or action.clip
        if not lasting:
            return (yield from self._until(self._show(name, clips[name].plays or 1, action.slowdown)))
        while (successor := clips[name].then) not in (None, name):
            yield from self._until(self._show(name, 1, action.slowdown))
            name = successor or name
        return (yield from self._until(self._show(name, None, action.slowdown)))

    def _graph(self, root: graph.Node) -> Steps:
        try:
            if not (yield from self._run(root)):
                return False
        except _Ended as ended:
            if ended.failure:
                raise
        # A clip that has an end, and any sound, reach it before the action does.
        return (yield from self._until(max(self._busy_until_ms.values())))

    def _run(self, node: graph.Node | None) -> Steps:
        if node is None:
            return True
        if node.id is None:
            return (yield from self._dispatch(node))
        signal = f"{node.id}.completed"
        self._completed.discard(signal)
        try:
            return (yield from self._dispatch(node))
        finally:
            self._completed.add(signal)
            self._look_again = True

    def _dispatch(self, node: graph.Node) -> Steps:
        match node:
            case graph.Sequence():
                for child in node.children:
                    if not (yield from self._run(child)):
                        return False
            case graph.Parallel():
                return (yield from self._parallel(node))
            case graph.PlayClip():
                return (yield from self._play_clip(node))
            case graph.Wait():
                yield from self._until(self._now + node.duration_ms)
            case graph.WaitMarker():
                return (yield from self._wait_for_marker(node.marker))
            case graph.MovePet():
                self._emit(cues.Move(node.target, min(node.duration_ms, MAX_ACTION_MS), node.easing))
                yield from self._halting("move", node.duration_ms)
            case graph.TransformPet():
                self._transform(node)
                yield from self._halting("transform", node.duration_ms)
            case graph.PlaySound():
                self._play_sound(node)
            case graph.SpawnEffect():
                self._spawn_effect(node)
            case graph.Branch():
                context, earlier = self._context(), self._setting.earlier_context
                holding = (case.node for case in node.cases if case.when.holds(context, earlier))
                return (yield from self._run(next(holding, node.default)))
            case graph.Random():
                (choice,) = self._setting.random.choices(node.choices, [each.weight for each in node.choices])
                return (yield from self._run(choice.node))
            case graph.Loop():
                return (yield from self._loop(node))
            case graph.Finish():
                raise _Ended("finish" if node.result == "failure" else None)
            case _:
                assert_never(node)
        return True

    def _parallel(self, node: graph.Parallel) -> Steps:
        with ExitStack() as cut_short:
            running = [cut_short.enter_context(closing(self._run(child))) for child in node.children]
            results: list[bool] = []
            while True:
                wakes = NEVER
                for child in list(running):
                    try:
                        wakes = min(wakes, next(child))
                    except StopIteration as stop:
                        running.remove(child)
                        results.append(stop.value)
                failed_early = node.completion == "firstFailure" and not all(results)
                if not running or failed_early or (results and node.completion == "any"):
                    return all(results)
                yield wakes

    def _loop(self, node: graph.Loop) -> Steps:
        ends = self._now + (node.max_duration_ms or NEVER)
        with closing(self._rounds(node)) as rounds:
            while self._now < ends:
                try:
                    wakes = next(rounds)
                except StopIteration as stop:
                    return bool(stop.value)
                yield min(wakes, ends)
        return True

    def _rounds(self, node: graph.Loop) -> Steps:
        done = 0
        while done != node.max_iterations:
            began = self._now
            if not (yield from self._run(node.child)):
                return False
            yield from self._until(began + MIN_FRAME_MS)
            done += 1
        return True

    def _play_clip(self, node: graph.PlayClip) -> Steps:
        ends = self._show(node.clip, None if node.loop_until else self._setting.pet.clips[node.clip].plays)
        mine = self._clip
        if node.await_marker:
            return (yield from self._reach(node.await_marker, self._now))
        if node.loop_until:
            # First let any sibling start: inside a loop, its completion in the last round must not count.
            yield self._now
            while node.loop_until not in self._completed:
                yield NEVER
        elif node.awaits != "none":
            # A clip without an end is over when another takes its place.
            while self._now < ends and (ends < NEVER or self._clip is mine):
                yield ends
        return True

    def _wait_for_marker(self, marker: str) -> Steps:
        # The marker that the last node has just gone on at is not reached a second time.
        earliest = self._now + (self._last_reached == (self._clip, marker, self._now))
        # First let any sibling start its clip.
        yield self._now
        return (yield from self._reach(marker, earliest))

    def _reach(self, marker: str, earliest: float) -> Steps:
        while (moment := self.next_marker((marker,), max(earliest, self._now))) < NEVER:
            watched = self._clip
            while self._now < moment and self._clip is watched:
                yield moment
            if self._now >= moment:
                self._last_reached = watched, marker, self._now
                return True
        self.failure = "marker"
        return False

    def _until(self, moment: float) -> Steps:
        while self._now < moment:
            yield moment
        return True

    def _halting(self, what: Literal["move", "transform"], duration_ms: float) -> Steps:
        ends = self._now + duration_ms
        try:
            return (yield from self._until(ends))
        finally:
            if self._now < ends:
                self._setting.outbox.append(cues.Halt(what))

    def _show(self, name: str, plays: int | None, slowdown: float = 1.0) -> float:
        """Returns when the clip will end."""
        if name in self._setting.broken_clips:
            raise _Ended("asset")
        self._emit(cues.PlayClip(name, plays, slowdown))
        timeline = Timeline(self._setting.pet.clips[name], plays, slowdown)
        self._clip, self._look_again = (name, self._now, timeline), True
        self._busy_until_ms["clip"] = self._now + (timeline.total_ms if plays else 0)
        return self._now + timeline.total_ms

    def _transform(self, node: graph.TransformPet) -> None:
        changes = {name: getattr(node, name) for name in cues.Transform.__struct_fields__}
        changes["duration_ms"] = min(node.duration_ms, MAX_ACTION_MS)
        self._pose = replace(self._pose, **{name: value for name, value in changes.items() if value is not None})
        self._emit(self._pose)

    def _play_sound(self, node: graph.PlaySound) -> None:
        if not self._quiet:
            self._emit(cues.PlaySound(node.asset, node.volume))
            ends = self._now + self._setting.pet.sounds[node.asset]
            self._busy_until_ms["sound"] = max(self._busy_until_ms["sound"], ends)

    def _spawn_effect(self, node: graph.SpawnEffect) -> None:
        clip, offset = self._setting.pet.clips.get(node.effect), node.offset
        natural = clip.duration_ms * (clip.plays or 1) if clip else EFFECT_MS
        duration = min(MAX_ACTION_MS, natural if node.duration_ms is None else node.duration_ms)
        self._emit(cues.SpawnEffect(node.effect, offset.x + offset.dx, offset.y + offset.dy, duration))

    def _emit(self, cue: cues.Cue) -> None:
        if isinstance(cue, cues.PlayClip) and self._clip is None:
            # An action's first clip is free, so that the fallback of one that flooded can still be seen.
            self._setting.outbox.append(cue)
        elif self._setting.allowance.take(self._now):
            self._setting.outbox.append(cue)
        else:
            raise _Ended("flood")

    def _context(self) -> dict[str, Scalar]:
        context = {**self._setting.context, **self._known}
        context |= {"context.pet.scale": self._pose.scale, "context.randomBucket": self._bucket}
        if self._pose.flip_x:
            context["context.pet.facing"] = "left" if context["context.pet.facing"] == "right" else "right"
        return context
