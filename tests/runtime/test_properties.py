"""Whatever the graphs and the order of events, the scheduler keeps its four promises."""

from hypothesis import given, settings
from hypothesis import strategies as st

from pipipong.pet.model import graph
from pipipong.pet.model.conditions import Condition
from pipipong.pet.model.pet import Action, Clip, Frame, Pet, Priority
from pipipong.pet.renderer.guard import Guard
from pipipong.pet.renderer.protocol import Drag, Play, SetState, direct, encode, reply_reader
from pipipong.pet.runtime.cues import ActionEnded, ActionStarted
from pipipong.pet.runtime.scheduler import Scheduler

STATES = {"core.idle": 10, "core.working": 70, "core.confused": 75, "core.listening": 80}
CUSTOM = [f"custom.{number}" for number in range(4)]
CLIPS = {
    f"clip.{plays}": Clip((Frame(0, 16), Frame(1, 130)), 8, 8, plays=plays, markers={"land": 1})
    for plays in (1, 3, None)
}
TIMES = st.sampled_from([0, 1, 16, 90, 700, 5000, 10**9])
IDS = st.sampled_from([None, "a", "b"])
MARKERS = st.sampled_from(["land", "grip"])
CLIP = st.sampled_from(list(CLIPS))
LEAVES = st.one_of(
    st.builds(graph.PlayClip, CLIP, awaits=st.sampled_from([None, "none"]), id=IDS),
    st.builds(graph.PlayClip, CLIP, await_marker=MARKERS),
    st.builds(graph.PlayClip, CLIP, loop_until=st.just("a.completed")),
    st.builds(graph.Wait, TIMES, id=IDS),
    st.builds(graph.WaitMarker, MARKERS),
    st.builds(graph.MovePet, st.just(graph.Relative(5, 5)), TIMES, id=IDS),
    st.builds(graph.TransformPet, scale=st.just(2.0), duration_ms=TIMES),
    st.just(graph.PlaySound("beep")),
    st.builds(graph.SpawnEffect, st.just("zzz"), duration_ms=TIMES),
    st.builds(graph.Finish, st.sampled_from(["success", "failure"])),
)


def containers(inner):
    children = st.lists(inner, max_size=4).map(tuple)
    lucky = st.just(Condition("context.randomBucket", "lt", 50))
    return st.one_of(
        st.builds(graph.Sequence, children, id=IDS),
        st.builds(graph.Parallel, children, st.sampled_from(["all", "any", "firstFailure"])),
        st.builds(graph.Loop, inner, st.sampled_from([1, 3, 10**9]), st.sampled_from([None, 400])),
        st.builds(graph.Branch, st.tuples(st.builds(graph.Case, lucky, inner)), st.none() | inner),
        st.builds(graph.Random, st.lists(st.builds(graph.Choice, inner), min_size=1, max_size=2).map(tuple)),
    )


GRAPHS = st.recursive(LEAVES, containers, max_leaves=8)


@st.composite
def pets(draw):
    actions = {name: Action("clip.None") for name in STATES} | {
        "core.error": Action("clip.1"),
        "core.clicked": Action("clip.3"),
    }
    actions["core.dragging"] = Action("clip.None")
    for number, name in enumerate(CUSTOM):
        actions[name] = Action(
            "clip.1",
            graph=draw(GRAPHS),
            priority=draw(st.sampled_from([10, 40, 60])),
            interrupt=draw(st.sampled_from(["immediate", "atMarker", "afterIteration"])),
            safe_markers=(draw(MARKERS),),
            max_ms=draw(st.sampled_from([100, 800, 3000])),
            fallback=draw(st.sampled_from(["core.idle", "core.error", *CUSTOM[:number]])),
        )
    # A state whose graph can fail is replaced by its fallback, so this one only repeats.
    rounds = graph.Sequence((graph.PlayClip("clip.1"), graph.Wait(draw(TIMES))))
    actions["core.working"] = Action("clip.1", graph=draw(st.none() | st.just(rounds)))
    return Pet(CLIPS, actions, sounds={"beep": 450})


EVENTS = st.one_of(
    st.sampled_from([SetState(name, priority) for name, priority in STATES.items()]),
    st.sampled_from(CUSTOM),
    st.sampled_from(CUSTOM),
    st.sampled_from([Play("core.clicked", Priority.USER, "interrupt"), Play("core.error", Priority.TASK, "follow")]),
    st.sampled_from([Drag("left"), Drag("right"), Drag(None), Drag(None)]),
)


class Observer:
    def __init__(self, pet, seed):
        self.pet, self.scheduler, self.guard, self.wire = pet, Scheduler(pet, seed), Guard(pet), reply_reader()
        self.now, self.playing, self.since, self.dragging, self.steps = 0, None, 0, False, 0

    def look(self):
        for cue in self.scheduler.take_cues():
            # The host must accept everything that an honest scheduler says.
            self.guard.check_cue(next(self.wire.feed(encode(cue))), self.now / 1000)
            if isinstance(cue, ActionStarted):
                assert self.playing is None, "one main action at a time"
                self.playing, self.since = cue.action, self.now
            elif isinstance(cue, ActionEnded):
                assert cue.action == self.playing
                self.playing = None
        assert self.playing is not None
        assert (self.playing == "core.dragging") == self.dragging, "a drag always wins"

    def run_until(self, moment):
        while (due := self.scheduler.deadline_ms) is not None and due <= moment:
            assert due > self.now, "time always moves on"
            self.check_limit(due)
            self.now = due
            self.scheduler.advance(due)
            self.look()
        self.check_limit(moment)
        self.now = moment

    def check_limit(self, moment):
        if self.playing not in (*STATES, "core.dragging"):
            assert moment - self.since <= self.pet.actions[self.playing].max_ms, "every action ends by its limit"

    def tell(self, direction):
        if isinstance(direction, str):
            direction = Play(direction, self.pet.actions[direction].priority, "queue")
        if isinstance(direction, Drag):
            self.dragging = direction.facing is not None
        self.guard.note_request()
        direct(self.scheduler, direction, self.now)
        self.look()


@settings(max_examples=400)
@given(
    pets(),
    st.lists(st.tuples(st.sampled_from([0, 0, 7, 146, 900]), EVENTS), min_size=3, max_size=14),
    st.integers(0, 9),
)
def test_the_four_promises(pet, script, seed):
    observer, state = Observer(pet, seed), SetState("core.idle", Priority.IDLE)
    observer.tell(state)
    for pause, direction in [*script, (0, Drag(None))]:
        observer.run_until(observer.now + pause)
        observer.tell(direction)
        state = direction if isinstance(direction, SetState) else state
    # Long enough for the queue's patience, and for the last action with all its fallbacks.
    observer.run_until(observer.now + 80_000)
    assert (observer.playing, observer.scheduler.at_rest) == (state.action, True), "the pet returns to its state"
