"""The running pet. It carries out what the user and the sources ask, and then shows what follows from it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec.structs import replace

from pipipong.base.errors import UserError
from pipipong.base.i18n import tr
from pipipong.base.log import Log
from pipipong.base.loop import Callback, Loop
from pipipong.base.memory import release_free_memory
from pipipong.pet import autostart
from pipipong.pet.activity.events import Event
from pipipong.pet.activity.tracker import Tracker
from pipipong.pet.activity.view import Speech
from pipipong.pet.app.options import Options
from pipipong.pet.app.presence import Presence
from pipipong.pet.app.stage import Stage, StageEvents
from pipipong.pet.app.state_watch import StateFileWatch
from pipipong.pet.formats.atlas.pack import Pack
from pipipong.pet.library import catalog, preferences
from pipipong.pet.library.catalog import Listing
from pipipong.pet.model.behavior import Behavior, Program, Tone
from pipipong.pet.model.findings import Finding
from pipipong.pet.model.preferences import Preferences
from pipipong.pet.providers.interface import Clock
from pipipong.pet.renderer.process import Process
from pipipong.pet.surface.interface import Gesture, PetChoice, Surface

_SETTLE_SECONDS = 0.05
"""Lets the first frame reach the screen before the rest of the start-up takes the thread."""


class Host:
    def __init__(
        self,
        loop: Loop,
        surface: Surface,
        home: Path,
        log: Log,
        options: Options,
        chosen: Preferences,
        listing: Listing,
        program: Program | None,
        warn: Callable[[str], None],
    ) -> None:
        self._loop, self.surface, self.home = loop, surface, home
        self._options, self._program, self._warn = options, program, warn
        self.preferences = replace(chosen, size=options.size or chosen.size)
        self.listing = listing
        self._proven: Listing | None = None
        """The last pet that played, to go back to if the next one does not."""
        self._remember_when_loaded = False
        self.hidden = False
        self.failure: UserError | None = None
        self._clock = Clock()
        now = self._clock.now()
        self.tracker = Tracker(self._behavior(), now, demo=options.demo, has_state_file=options.state_file is not None)
        self.view = self.tracker.update(now)
        self.presence = Presence(self.tracker, self._clock, self._apply_settings)
        self.stage = Stage(loop, surface, log, StageEvents(self._on_loaded, self._on_refused, self._on_visible))
        self.state_file = options.state_file and StateFileWatch(
            loop, options.state_file, lambda: self.listing.pack.behavior.events, self._on_state_file, warn
        )
        self._tick = loop.timer(self._on_tick)
        self._tick_due = 0.0
        self._settling = loop.timer(self._settle)
        self._on_started: Callback | None = None

    def start(self, child: Process, on_started: Callback) -> None:
        self._on_started = on_started
        self.surface.attach(self)
        self.stage.load(self.listing, child)
        if self.state_file:
            self.state_file.poll()
        self._apply_settings()

    def close(self) -> None:
        self.stage.close()
        self.presence.close()
        self.surface.close()

    def quit(self) -> None:
        self._loop.quit()

    def emit(self, event: Event) -> None:
        self.presence.notice_suspend()
        self.tracker.emit(event, self._clock.now(), can_see_input=self.presence.sees_input)
        self._refresh()

    def dismiss(self, session: str | None) -> None:
        self.tracker.dismiss_all(self._clock.now(), session)
        self._refresh()

    def gesture(self, gesture: Gesture) -> None:
        self.presence.touched()
        if gesture is Gesture.CLICKED:
            self.tracker.open_one(self._clock.now())
        elif gesture is Gesture.DOUBLE_CLICKED:
            self.tracker.dismiss_all(self._clock.now())
        self._refresh()
        self.stage.react(gesture, quiet=self.preferences.do_not_disturb)

    def look(self, direction: int | None) -> None:
        self.stage.look(direction)

    def close_bubble(self) -> None:
        self.tracker.close_bubble(self._clock.now())
        self._refresh()

    def pixels_outdated(self) -> None:
        self.stage.player.refit()

    def set_hidden(self, hidden: bool) -> None:
        self.hidden = hidden
        self._apply_settings()

    def adopt(self, **changes: object) -> None:
        """For this run only."""
        self.preferences = replace(self.preferences, **changes)
        self._apply_settings()

    def change(self, **preferences_to_change: object) -> None:
        self.adopt(**preferences_to_change)
        with self._saying_errors():
            preferences.save(self.home, **preferences_to_change)

    @property
    def starts_at_login(self) -> bool | None:
        return autostart.is_enabled() if autostart.SUPPORTED else None

    def set_starts_at_login(self, wanted: bool) -> None:
        with self._saying_errors():
            autostart.set_enabled(self.home, wanted)

    def pet_choices(self) -> list[PetChoice]:
        listings = [catalog.builtin()]
        with self._saying_errors():
            listings = list(catalog.listings(self.home))
        return [
            PetChoice(each.id, each.name, isinstance(each.content, Pack), each.path == self.listing.path)
            for each in listings
        ]

    def choose_pet(self, identity: str) -> None:
        with self._saying_errors():
            self.switch_to(catalog.find(self.home, identity), remember=True)

    def switch_to(self, listing: Listing, *, remember: bool = False) -> None:
        """Raises if the manifest is refused. If the picture is, the previous pet comes back and says why."""
        self.tracker.change_behavior(self._behavior(listing.pack))
        self.listing, self._remember_when_loaded = listing, remember
        self.stage.load(listing)
        self._refresh()

    def say_problem(self, text: str) -> None:
        self.tracker.say(Speech(text.partition("\n")[0], Tone.WARNING), self._clock.now())
        self._refresh()

    @contextmanager
    def _saying_errors(self) -> Iterator[None]:
        """What is done from the menu has no terminal to fail in."""
        try:
            yield
        except UserError as error:
            self.say_problem(str(error))

    def _behavior(self, pack: Pack | None = None) -> Behavior:
        behavior = (pack or self.listing.pack).behavior
        return replace(behavior, program=self._program) if self._program else behavior

    def _on_loaded(self, warnings: list[Finding]) -> None:
        if self._proven is None and self._options.pet:
            for warning in warnings:
                self._warn(str(warning))
        self._proven = self.listing
        if self._remember_when_loaded:
            self.change(pet=self.listing.id)
        self._refresh()

    def _on_refused(self, error: UserError) -> None:
        failed = self.listing
        if failed.trusted or (self._proven is None and self._options.pet):
            self.failure = UserError(tr("Cannot play {path}:\n{cause}", path=failed.path, cause=error))
            self.quit()
            return
        self.switch_to(self._proven if self._proven and self._proven is not failed else catalog.builtin())
        problem = tr("Cannot play “{name}”. {cause}", name=failed.name, cause=error)
        self._warn(problem)
        self.say_problem(problem)

    def _on_visible(self) -> None:
        if self._on_started:
            self._settling.start(_SETTLE_SECONDS)

    def _settle(self) -> None:
        started, self._on_started = self._on_started, None
        if started is None:
            return
        started()
        self.presence.start(self._loop)
        self.surface.settle()
        with suppress(OSError, UserError):
            autostart.refresh_launcher(self.home)
        self._on_tick()
        release_free_memory()

    def _on_state_file(self, event: Event | None) -> None:
        self.tracker.read_state_file(event, self._clock.now())
        self._refresh()

    def _on_tick(self) -> None:
        self._tick.stop()
        self.presence.sample()
        self._refresh()

    def _apply_settings(self) -> None:
        self.tracker.do_not_disturb = self.preferences.do_not_disturb
        self.surface.set_visibility(self.hidden, self.presence.locked)
        self.stage.configure(paused=self.hidden or self.presence.locked, reduced_motion=self.preferences.reduced_motion)
        self._refresh()

    def _refresh(self) -> None:
        now = self._clock.now()
        self.view = self.tracker.update(now)
        self.stage.set_pose(self.view.pose)
        if announcement := self.tracker.take_announcement():
            self.stage.announce(announcement)
        if self._proven is self.listing:
            self.surface.present(self.view)
        due = min(self.tracker.next_change(now), now + self.presence.seconds_to_next_sample(now))
        # Never put off: a stream of events must not keep the idle time from being read.
        if not self._tick.active or due < self._tick_due:
            self._tick_due = due
            self._tick.start(due - now)
