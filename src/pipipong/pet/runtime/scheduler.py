"""One main action at a time, by the priorities, interrupt policies and fallbacks of PPAS §15.

A *state* repeats, and returns after whatever interrupted it. An *action* plays once, and is cancelled for good.
A *drag* repeats too, and beats both.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace
from random import Random
from typing import Literal

from pipipong.pet.model.conditions import Scalar
from pipipong.pet.model.pet import MIN_FRAME_MS, QUIET_STATES, Core, Pet, Priority
from pipipong.pet.runtime.cues import ActionEnded, ActionStarted, Cue, PlayClip, Result, SafeIdle, Skip, TriggerSkipped
from pipipong.pet.runtime.escorts import Escorts
from pipipong.pet.runtime.performance import Failure, Performance, Setting
from pipipong.pet.runtime.requests import WHEN_BUSY_OF, Cause, Kind, Move, Request, WhenBusy
from pipipong.pet.runtime.sideshows import Sideshows
from pipipong.pet.runtime.timing import NEVER

QUEUE_LENGTH = 8
QUEUE_PATIENCE_MS = 60_000
INTERRUPT_PATIENCE_MS = 1000
FEEDBACK_MS = {Priority.NEEDS_YOU: 2000, Priority.TASK: 5000}
"""The longest that a package's answer to a click may hold up something of this priority."""
MAX_FALLBACKS, MAX_CHAIN_MS = 8, 120_000
"""In a row, and since the action was asked for. After either, the next fallback is idle."""
_CATCH_UP_MS = 200
"""A step that is less late than this happens at its own time, so that real time and virtual time agree."""

Facing = Literal["left", "right"]


class Scheduler:
    """Each method takes the time in milliseconds. `take_cues` hands over what they produced."""

    def __init__(self, pet: Pet, seed: int | None = None) -> None:
        self._pet = pet
        self._setting = Setting(pet, Random(seed))
        self._state = Request(Kind.STATE, Core.IDLE.value, Priority.IDLE)
        self._playing: Request | None = None
        self._run: Performance | None = None
        """None while a lasting graph pauses between two rounds, and after even idle has failed."""
        self._repeats_ms = NEVER
        self._queue: list[Request] = []
        self._challenger: Request | None = None
        """It outranks what is playing, and waits for the moment that the interrupt policy allows."""
        self._switches_ms = NEVER
        self._escorts, self._sideshows = Escorts(), Sideshows(self._setting)
        self._gaze: int | None = None
        self._clip_repeats = False
        self.last_failure: Failure | None = None

    @property
    def deadline_ms(self) -> float | None:
        """When `advance` must be called next. None while nothing will change by itself."""
        moment = min(self._main_deadline_ms(), self._escorts.deadline_ms, self._sideshows.deadline_ms)
        return None if moment == NEVER else moment

    @property
    def at_rest(self) -> bool:
        """Nothing but the state is playing, or could play."""
        is_still = self._playing is None or (self._playing.kind is not Kind.ACTION and self._switches_ms == NEVER)
        return is_still and self._sideshows.deadline_ms == NEVER

    def take_cues(self) -> list[Cue]:
        cues, self._setting.outbox = self._setting.outbox, []
        return cues

    def set_context(self, fields: Mapping[str, Scalar]) -> None:
        self._setting.context.update(fields)

    def set_state(self, now_ms: float, action: str, priority: int) -> None:
        self.advance(now_ms)
        playing, challenger = self._playing, self._challenger
        self._state = Request(Kind.STATE, self._pet.resolve(action), priority, asked_ms=now_ms)
        if challenger and challenger.kind is Kind.STATE:
            self._challenger = None
        if playing and playing.kind is Kind.STATE and playing.action == self._state.action:
            self._playing = self._state
        elif playing is None or playing.kind is Kind.STATE:
            self._begin(now_ms, self._next(now_ms))
        elif playing.kind is Kind.ACTION and priority > max(playing.priority, playing.stands_for):
            self._challenge(replace(self._state, asked_ms=challenger.asked_ms if challenger else now_ms))
        self._settle(now_ms)

    def play(self, now_ms: float, action: str, priority: int, when_busy: WhenBusy) -> None:
        self.advance(now_ms)
        request = Request(Kind.ACTION, self._pet.resolve(action), priority, when_busy, now_ms)
        # Idle standing in for a reaction that the pet lacks would only hide the state.
        if request.action != Core.IDLE or action == Core.IDLE:
            if when_busy == "announce":
                self._queue = [each for each in self._queue if not each.is_held]
            self._submit(request)
            self._settle(now_ms)

    def react(self, now_ms: float, cause: Cause) -> None:
        """A trigger has matched. Either its action starts, or a cue says why not."""
        self.advance(now_ms)
        reaction = self._pet.reactions[cause.trigger_id]
        when_busy = WHEN_BUSY_OF[reaction.mode]
        request = Request(Kind.ACTION, reaction.action, reaction.priority, when_busy, now_ms, cause=cause)
        is_playing = self._playing is not None and reaction.core == self._playing.action
        if reaction.mode == "parallelVisual":
            if not self._sideshows.start(now_ms, reaction.action, cause):
                self._skip(request, "busy")
        elif reaction.core in (None, self._state.action) or (is_playing and reaction.mode == "afterCore"):
            self._submit(request)
        elif not self._escorts.add(reaction, request):
            self._skip(request, "busy")
        self._settle(now_ms)

    def withdraw(self, now_ms: float, triggers: Collection[str]) -> None:
        """What these triggers have asked for, and has not begun, never does."""
        self.advance(now_ms)
        gone = [
            each
            for each in (self._challenger, *self._queue)
            if each and each.cause and each.cause.trigger_id in triggers
        ]
        self._queue = [each for each in self._queue if each not in gone]
        self._challenger = None if self._challenger in gone else self._challenger
        for request in (*gone, *self._escorts.withdraw(triggers)):
            self._skip(request, "withdrawn")
        self._settle(now_ms)

    def drag(self, now_ms: float, facing: Facing | None) -> None:
        """Begins or turns a drag; None ends it."""
        self.advance(now_ms)
        dragging = self._playing is not None and self._playing.kind is Kind.DRAG
        if facing is not None:
            turned = facing != self._setting.context["context.pet.facing"]
            self.set_context({"context.pet.facing": facing})
            if not dragging:
                self._begin(now_ms, Request(Kind.DRAG, self._pet.resolve(Core.DRAGGING), Priority.USER))
            elif turned:
                self._perform(now_ms, first=False)
        elif dragging:
            landing = Request(Kind.ACTION, self._pet.resolve(Core.DROPPED), Priority.USER, asked_ms=now_ms)
            self._begin(now_ms, landing if landing.action != Core.IDLE else self._next(now_ms), "completed")
        self._settle(now_ms)

    def look(self, now_ms: float, direction: int | None) -> None:
        """Turns the idle pet's head; None returns it to its loop."""
        self.advance(now_ms)
        turned, self._gaze = direction != self._gaze, direction
        if turned and self._can_look():
            self._perform(now_ms, first=False)
            self._settle(now_ms)

    def lose_picture(self, now_ms: float, picture: int) -> None:
        """It cannot be drawn, so whatever plays a clip with it fails from now on."""
        self.advance(now_ms)
        for name, clip in self._pet.clips.items():
            if any(frame.picture == picture for frame in clip.frames):
                self._setting.broken_clips.add(name)
        if self._run:
            self._run.wakes_ms = now_ms
        self._settle(now_ms)

    def advance(self, now_ms: float) -> None:
        while (due := self.deadline_ms) is not None and due <= now_ms:
            moment = due if now_ms - due < _CATCH_UP_MS else now_ms
            if self._main_deadline_ms() == due:
                self._step(moment)
                self._plan_switch(moment)
            else:
                self._sideshows.step(moment)
                for request in self._escorts.expire(moment):
                    self._skip(request, "noCore")

    def _main_deadline_ms(self) -> float:
        return min(self._run.wakes_ms if self._run else self._repeats_ms, self._limit_ms(), self._switches_ms)

    def _submit(self, request: Request) -> None:
        move = request.move_against(self._playing) if self._playing else Move.DROP
        if move is Move.START:
            self._challenge(request)
        elif move is Move.WAIT:
            self._enqueue(request)
        else:
            self._skip(request, "busy")

    def _skip(self, request: Request, reason: Skip) -> None:
        if request.cause:
            self._setting.outbox.append(TriggerSkipped(request.cause.trigger_id, reason))

    def _settle(self, now_ms: float) -> None:
        self._plan_switch(now_ms)
        self.advance(now_ms)

    def _step(self, now_ms: float) -> None:
        run, playing, cues = self._run, self._playing, self._setting.outbox
        assert playing
        said, outcome = len(cues), None
        if run and run.wakes_ms <= now_ms:
            outcome = run.step(now_ms)
        is_over = now_ms >= self._limit_ms()
        if outcome is None and (is_over or now_ms >= self._switches_ms):
            # It does not get to do what it has just begun.
            del cues[said:]
        if run and outcome is False:
            self.last_failure = run.failure
            self._fall_back(now_ms, playing, "failed")
        elif playing.kind is Kind.ACTION and outcome:
            self._begin(now_ms, self._next(now_ms), "completed")
        elif playing.kind is Kind.ACTION and is_over:
            self._fall_back(now_ms, playing, "timeout")
        elif now_ms >= self._switches_ms or (outcome and self._waits_for_a_round_end(now_ms)):
            self._begin(now_ms, self._challenger or self._next(now_ms, between_rounds=playing.kind is Kind.STATE))
        elif run and (outcome or is_over):
            run.end()
            self._run, self._repeats_ms = None, max(now_ms, run.started_ms + MIN_FRAME_MS)
        elif run is None:
            self._perform(now_ms, first=False)
        else:
            self._keep_moving(cues[said:])

    def _keep_moving(self, new_cues: list[Cue]) -> None:
        """A graph that begins without a clip must not leave the pet frozen on the last one's end."""
        for cue in new_cues:
            if isinstance(cue, PlayClip):
                self._clip_repeats = cue.plays is None
        if self._run and self._run.clip is None and not self._clip_repeats:
            self._clip_repeats = True
            self._setting.outbox.append(PlayClip(self._pet.actions[Core.IDLE].clip, None))

    def _limit_ms(self) -> float:
        if self._run is None or self._playing is None:
            return NEVER
        action = self._pet.actions[self._playing.action]
        lasts = self._playing.kind is not Kind.ACTION and action.graph is None
        return NEVER if lasts else self._run.started_ms + action.max_ms

    def _plan_switch(self, now_ms: float) -> None:
        playing, run, challenger = self._playing, self._run, self._challenger
        if playing and challenger:
            action = self._pet.actions[playing.action]
            is_urgent = playing.cause is not None and challenger.is_protected
            forced = playing.kind is Kind.STATE or challenger.priority >= Priority.USER or is_urgent
            if run is None or forced or action.interrupt == "immediate":
                safe = now_ms
            elif action.interrupt == "atMarker":
                safe = run.next_marker(action.safe_markers, now_ms)
            else:
                safe = run.next_round_end(now_ms)
            self._switches_ms = max(now_ms, min(safe, challenger.asked_ms + INTERRUPT_PATIENCE_MS))
        elif playing and playing.kind is Kind.ACTION and playing.priority >= Priority.USER:
            held_up = max([self._state.priority, *(request.priority for request in self._queue)])
            patience = next((ms for priority, ms in FEEDBACK_MS.items() if held_up >= priority), NEVER)
            self._switches_ms = max(now_ms, playing.asked_ms + patience)
        elif self._waits_for_a_round_end(now_ms):
            self._switches_ms = max(now_ms, run.next_round_end(now_ms)) if run else now_ms
        else:
            self._switches_ms = NEVER

    def _waits_for_a_round_end(self, now_ms: float) -> bool:
        """Long work must not silence a pet, so a queued action plays between two loops of it."""
        self._drop_overdue(now_ms)
        in_state = self._playing is not None and self._playing.kind is Kind.STATE
        return in_state and bool(self._queue) and self._state.priority <= Priority.TASK

    def _challenge(self, request: Request) -> None:
        rival = self._challenger
        if rival and rival.priority > request.priority:
            request, rival = rival, request
        self._challenger = replace(request, asked_ms=min(request.asked_ms, rival.asked_ms)) if rival else request
        if rival and rival.kind is Kind.ACTION:
            self._enqueue(rival)

    def _enqueue(self, request: Request) -> None:
        is_repeated_news = request.is_news and any(r.action == request.action for r in self._queue)
        if not request.can_wait:
            self._skip(request, "busy")
        elif not is_repeated_news:
            self._queue = sorted((*self._queue, request), key=lambda each: -each.priority)
            if len(self._queue) > QUEUE_LENGTH:
                self._skip(self._queue.pop(), "queueFull")

    def _drop_overdue(self, now_ms: float) -> None:
        for request in [each for each in self._queue if now_ms - each.asked_ms >= QUEUE_PATIENCE_MS]:
            self._queue.remove(request)
            self._skip(request, "expired")

    def _next(self, now_ms: float, between_rounds: bool = False) -> Request:
        if self._challenger:
            return self._challenger
        self._drop_overdue(now_ms)
        state = self._state
        self._queue = [each for each in self._queue if not each.is_news or each.priority >= state.priority]
        if not self._queue:
            return state
        follows_at_once = self._queue[0].when_busy == "next" and state.priority <= Priority.TASK
        is_due = between_rounds or follows_at_once or self._queue[0].priority >= state.priority
        return self._queue.pop(0) if is_due else state

    def _fall_back(self, now_ms: float, failed: Request, result: Result) -> None:
        if failed.action == Core.IDLE and result == "failed":
            self._end(result)
            self._playing, self._challenger, self._repeats_ms = None, None, NEVER
            self._setting.outbox.append(SafeIdle())
            return
        is_overlong = failed.fallbacks >= MAX_FALLBACKS or (
            failed.fallbacks and now_ms - failed.asked_ms >= MAX_CHAIN_MS
        )
        wanted = Core.IDLE if is_overlong else self._pet.actions[failed.action].fallback
        fallback = replace(failed, action=self._pet.resolve(wanted), fallbacks=failed.fallbacks + 1)
        if failed.kind is Kind.STATE:
            # Until the next change of state, or it would fail again at once, for ever.
            self._state = fallback
        is_needless = failed.kind is Kind.ACTION and fallback.action in (self._state.action, failed.action)
        self._begin(now_ms, self._next(now_ms) if is_needless or self._challenger else fallback, result)

    def _end(self, result: Result) -> None:
        if self._run:
            self._run.end()
        if self._playing:
            self._setting.outbox.append(ActionEnded(self._playing.action, result))
        self._run = None

    def _begin(self, now_ms: float, request: Request, previous_result: Result = "preempted") -> None:
        self._end(previous_result)
        if self._challenger and self._challenger is not request and self._challenger.kind is Kind.ACTION:
            self._enqueue(self._challenger)
        request = self._escorted(now_ms, request)
        self._playing, self._challenger, self._switches_ms = request, None, NEVER
        trigger = request.cause.trigger_id if request.cause and not request.fallbacks else None
        self._setting.outbox.append(ActionStarted(request.action, trigger))
        self._perform(now_ms, first=True)

    def _escorted(self, now_ms: float, core: Request) -> Request:
        """What begins, now that it is the turn of `core`."""
        if prelude := self._escorts.take("beforeCore", core, now_ms):
            if core.kind is Kind.ACTION:
                self._queue.insert(0, replace(core, asked_ms=now_ms, is_held=True))
            return prelude
        while follower := self._escorts.take("afterCore", core, now_ms):
            self._enqueue(follower)
        return self._escorts.take("randomAlternative", core, now_ms) or core

    def _can_look(self) -> bool:
        in_state = self._playing is not None and self._playing.kind is Kind.STATE
        return self._pet.gaze is not None and in_state and self._state.action == Core.IDLE

    def _perform(self, now_ms: float, first: bool) -> None:
        """Sets the playing request's action going. Its first step is due at once."""
        assert self._playing
        if self._run:
            self._run.end()
        self._run, self._repeats_ms = None, NEVER
        if self._pet.gaze and self._gaze is not None and self._can_look():
            self._setting.outbox.append(PlayClip(self._pet.gaze.clip, 1, still=self._gaze))
            return
        lasting = self._playing.kind is not Kind.ACTION
        quiet = not first or self._playing.action in QUIET_STATES
        action, known = (
            self._pet.actions[self._playing.action],
            self._playing.cause.context if self._playing.cause else {},
        )
        self._run = Performance(self._setting, action, now_ms, lasting=lasting, quiet=quiet, known=known)
