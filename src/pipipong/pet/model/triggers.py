"""Triggers and capabilities (PPAS §10 to §12), and the catalogue of what they may refer to."""

from enum import Enum, auto
from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple

from msgspec import Meta

from pipipong.pet.model.conditions import Condition, FieldType
from pipipong.pet.model.graph import Fraction, Name, Strict
from pipipong.pet.model.notices import AppName
from pipipong.pet.model.pet import Mode

MAX_TRIGGERS = 128
Platform = Literal["macos", "windows", "linux"]
Group = Literal["required", "optional", "declarations"]
GROUPS: tuple[Group, ...] = ("required", "optional", "declarations")


class Consent(Enum):
    NONE = auto()
    SHOWN = auto()
    ASKED = auto()


class ProviderSpec(NamedTuple):
    consent: Consent
    events: str
    fields: tuple[tuple[str, FieldType], ...] = ()
    resource_type: str | None = None


PROVIDERS = {
    "pet.interaction": ProviderSpec(
        Consent.NONE,
        "clicked doubleClicked longPressed hoverStarted hoverEnded dragStarted dragEnded dropped",
        (("click.count", float),),
    ),
    "pipipong.task": ProviderSpec(
        Consent.NONE,
        "started thinkingStarted executionStarted progressChanged completed failed cancelled",
        (("task.status", str), ("task.progress", float)),
    ),
    "pipipong.voice": ProviderSpec(Consent.NONE, "listeningStarted listeningEnded transcriptReady"),
    "time.schedule": ProviderSpec(Consent.SHOWN, "matched"),
    "system.power": ProviderSpec(
        Consent.SHOWN,
        "batteryLevelChanged chargingStarted chargingStopped lowPowerEntered lowPowerExited",
        (("battery.levelPercent", float), ("battery.charging", bool)),
    ),
    "system.session": ProviderSpec(Consent.SHOWN, "locked unlocked sleeping woke"),
    "system.network": ProviderSpec(Consent.SHOWN, "online offline"),
    "display.configuration": ProviderSpec(Consent.SHOWN, "displayConnected displayDisconnected primaryDisplayChanged"),
    "system.idle": ProviderSpec(Consent.ASKED, "thresholdReached activityResumed", (("idle.durationSeconds", float),)),
    "application.lifecycle": ProviderSpec(Consent.ASKED, "launched terminated", (), "application"),
    "application.foreground": ProviderSpec(Consent.ASKED, "entered left", (), "application"),
    "filesystem.watch": ProviderSpec(
        Consent.ASKED, "fileCreated fileRenamed fileDeleted fileModified", (), "userSelectedDirectory"
    ),
    "media.playback": ProviderSpec(Consent.ASKED, "started paused stopped"),
}
FORBIDDEN_PROVIDERS = (
    *("keyboard.global", "clipboard.content", "screen.content", "camera", "microphone.background", "window.content"),
    *("window.title.raw", "browser.history", "browser.cookies", "file.content", "shell", "process.inject"),
    "network.traffic",
)
PROVIDER_OF_CAPABILITY = {
    "filesystem.directoryChanges.observe" if name == "filesystem.watch" else f"{name}.observe": name
    for name, spec in PROVIDERS.items()
    if spec.consent is not Consent.NONE
}

if TYPE_CHECKING:
    _ProviderName = str
    _CapabilityName = str
else:
    _ProviderName, _CapabilityName = Literal[tuple(PROVIDERS)], Literal[tuple(PROVIDER_OF_CAPABILITY)]

END = r"$(?!\n)"
"""Ends a pattern. Python's `$` alone also matches before a last line break, and that of JSON Schema does not."""

_Milliseconds = Annotated[int, Meta(ge=0, le=366 * 86_400_000)]
_Count = Annotated[int, Meta(ge=1, le=1_000_000)]
_Time = Annotated[str, Meta(pattern=r"^([01][0-9]|2[0-3]):[0-5][0-9]" + END, examples=["22:00"])]
_ProgramName = Annotated[str, Meta(pattern=r"^[^/\\*?\x00-\x1f]{1,255}" + END, examples=["Code.exe"])]
_BundleId = Annotated[str, Meta(pattern=r"^[A-Za-z0-9-]+(\.[A-Za-z0-9_-]+)+" + END, examples=["com.example.Editor"])]
_Extension = Annotated[str, Meta(pattern=r"^\.?[A-Za-z0-9][A-Za-z0-9._+-]{0,15}" + END, examples=["pdf"])]
_Glob = Annotated[str, Meta(pattern=r"^[^/\\^$|(){}+:\x00-\x1f]{1,128}" + END, examples=["report-*.pdf"])]


class MacMatchers(Strict, frozen=True):
    bundle_ids: tuple[_BundleId, ...] = ()


class WindowsMatchers(Strict, frozen=True):
    process_names: tuple[_ProgramName, ...] = ()
    app_user_model_ids: tuple[_ProgramName, ...] = ()


class LinuxMatchers(Strict, frozen=True):
    process_names: tuple[_ProgramName, ...] = ()
    wm_classes: tuple[_ProgramName, ...] = ()
    desktop_ids: tuple[_ProgramName, ...] = ()


class Matchers(Strict, frozen=True):
    macos: MacMatchers = MacMatchers()
    windows: WindowsMatchers = WindowsMatchers()
    linux: LinuxMatchers = LinuxMatchers()

    def kinds_on(self, platform: str) -> list[AppName]:
        matchers = getattr(self, platform)
        return [AppName(kind, name) for kind in matchers.__struct_fields__ for name in getattr(matchers, kind)]


class Application(Strict, frozen=True, tag="application"):
    """An application, named for each platform. Where it is not, the user picks it."""

    id: Name
    display_name: Name
    matchers: Matchers = Matchers()


class Directory(Strict, frozen=True, tag="userSelectedDirectory"):
    """A folder that the user picks. A package can never name one."""

    id: Name
    label_key: Name | None = None


Resource = Application | Directory


class Filters(Strict, frozen=True):
    file_extensions: tuple[_Extension, ...] | None = None
    restricted_glob: _Glob | None = None
    recursive: bool | None = None
    settle_ms: _Milliseconds | None = None


class Capability(Strict, frozen=True):
    """Something that the package wants to notice, and why."""

    id: Name
    capability: _CapabilityName
    purpose_key: Name
    data_level: Literal["statusOnly", "hostFilteredMatchOnly"]
    retention: Literal["none"]
    network_transmission: Literal["none"]
    resource_refs: tuple[Name, ...] = ()
    allowed_events: tuple[Name, ...] | None = None
    filters: Filters | None = None
    threshold_seconds: _Count | None = None
    on_denied: Literal["disablePackage", "disableDependentTriggers", "basicMode"] | None = None

    @property
    def provider(self) -> str:
        return PROVIDER_OF_CAPABILITY[self.capability]

    @property
    def events(self) -> tuple[str, ...]:
        if self.allowed_events is not None:
            return self.allowed_events
        return ("fileCreated",) if self.provider == "filesystem.watch" else (*PROVIDERS[self.provider].events.split(),)


class Capabilities(Strict, frozen=True):
    resources: tuple[Resource, ...] = ()
    declarations: tuple[Capability, ...] = ()
    required: tuple[Capability, ...] = ()
    optional: tuple[Capability, ...] = ()

    @property
    def everything(self) -> tuple[Capability, ...]:
        return *self.required, *self.optional, *self.declarations

    def named(self, capability_id: str) -> Capability:
        return next(each for each in self.everything if each.id == capability_id)

    def group_of(self, capability_id: str) -> Group:
        return next(group for group in GROUPS if any(each.id == capability_id for each in getattr(self, group)))

    def resources_of(self, capability: Capability) -> list[Resource]:
        return [resource for resource in self.resources if resource.id in capability.resource_refs]


class TimeRange(Strict, frozen=True):
    """It may cross midnight."""

    start: _Time
    end: _Time


class When(Strict, frozen=True):
    """The event. The last three fields are for time.schedule."""

    provider: _ProviderName
    event: Name
    days_of_week: tuple[Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"], ...] | None = None
    local_time_range: TimeRange | None = None
    interval_minutes: _Count | None = None


class Match(Filters, frozen=True):
    """Narrows the capability's scope. Filters may stand here, or under `filters` as in the capability."""

    resource_refs: tuple[Name, ...] = ()
    filters: Filters | None = None


class Then(Strict, frozen=True):
    action: Name
    mode: Mode | None = None
    priority: Annotated[int, Meta(description="From 10 to 60.")] | None = None
    core_action: Name | None = None


class Trigger(Strict, frozen=True):
    """When this happens, and the conditions hold, play that action."""

    id: Name
    when: When
    then: Then
    name_key: Name | None = None
    description_key: Name | None = None
    enabled_by_default: bool = True
    capability_refs: tuple[Name, ...] = ()
    match: Match = Match()
    conditions: Condition | None = None
    debounce_ms: _Milliseconds = 0
    cooldown_ms: _Milliseconds = 0
    probability: Fraction = 1
    max_runs_per_hour: _Count = 60
    max_runs_per_day: _Count | None = None
    on_unavailable: Literal["disableTrigger"] = "disableTrigger"
    platforms: tuple[Platform, ...] | None = None
