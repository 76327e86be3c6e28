"""Conditions, filters and limits, through `simulate`."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.packages import Builder
from support.simulating import Record, happens, notice

from pipipong.pet.manager.wording import EVENTS
from pipipong.pet.model.triggers import PROVIDERS, Consent, Then, Trigger, When
from pipipong.pet.triggers.limits import DAY, HOUR, Ledger, Refusal

POWER, FILES = "system.power", "filesystem.watch"
LEVELS = (10, 20, 20, 30)


def level_is(operator, value):
    return {"field": "battery.levelPercent", "operator": operator, "value": value}


def battery(at, level=10, **fields):
    return notice(at, POWER, "batteryLevelChanged", {"battery.levelPercent": float(level), **fields})


def on_battery(**fields):
    builder = Builder()
    builder.capability("power", POWER, "declarations")
    builder.trigger("x", POWER, "batteryLevelChanged", **fields)
    return builder


def times(builder, *script, **options):
    return [at for at, _ in Record(builder, *script, **options).matches]


@pytest.mark.parametrize(
    ("condition", "matching"),
    [
        (level_is("eq", 20), [1, 2]),
        (level_is("neq", 20), [0, 3]),
        (level_is("lt", 20), [0]),
        (level_is("lte", 20), [0, 1, 2]),
        (level_is("gt", 20), [3]),
        (level_is("gte", 20), [1, 2, 3]),
        (level_is("in", [10, 30]), [0, 3]),
        (level_is("notIn", [10, 30]), [1, 2]),
        (level_is("between", [20, 30]), [1, 2, 3]),
        (level_is("changedTo", 20), [1]),
        ({"all": [level_is("gt", 10), level_is("lt", 30)]}, [1, 2]),
        ({"any": [level_is("eq", 10), level_is("eq", 30)]}, [0, 3]),
        ({"not": {"any": [level_is("eq", 10), {"not": level_is("lt", 30)}]}}, [1, 2]),
        ({"all": []}, [0, 1, 2, 3]),
        ({"field": "context.platform", "operator": "eq", "value": "macos"}, []),
        ({"field": "battery.charging", "operator": "eq", "value": False}, [0, 1, 2, 3]),
    ],
)
def test_operators_and_combinators(condition, matching):
    assert times(on_battery(conditions=condition), *(battery(*each) for each in enumerate(LEVELS))) == matching


@pytest.mark.parametrize("provider", PROVIDERS)
def test_every_event_of_every_provider_can_be_simulated_and_put_into_words(provider):
    builder, spec = Builder(), PROVIDERS[provider]
    events, scope = spec.events.split(), {"thresholdSeconds": 60} if provider == "system.idle" else {}
    if spec.resource_type:
        resource = builder.application("a") if spec.resource_type == "application" else builder.directory("a")
        scope = {"resourceRefs": [resource["id"]], "allowedEvents": events}
    if spec.consent is not Consent.NONE:
        builder.capability("c", provider, **scope)
    for event in events:
        builder.trigger(
            f"on-{event}", provider, event, when={"intervalMinutes": 5} if provider == "time.schedule" else None
        )
    script = [notice(index * 2000, provider, event) for index, event in enumerate(events)]
    assert Record(builder, *script).matches == [(line.at, f"on-{line.event}") for line in script]
    assert list(EVENTS[provider]) == events
    if spec.consent is not Consent.NONE:
        assert Record(builder, *script, deny=["cap.c"]).matches == []


def test_debounce_runs_once_when_events_have_been_quiet():
    assert times(on_battery(debounceMs=500), *map(battery, (0, 400, 800, 2000))) == [1300, 2500]


def test_an_event_that_fails_the_condition_does_not_put_off_the_debounce():
    builder = on_battery(debounceMs=500, conditions=level_is("lt", 20))
    assert times(builder, battery(0), battery(400, 90)) == [500]


def test_cooldown_counts_from_the_last_run():
    record = Record(on_battery(cooldownMs=3000), *map(battery, (100, 1000, 3099, 3100, 6000)))
    assert [at for at, _ in record.matches] == [100, 3100]
    assert {reason for _, reason in record.skips} == {"cooldown"}


def test_the_hourly_cap_is_sixty_by_default_and_slides():
    assert len(times(on_battery(), *(battery(second * 1000) for second in range(100)))) == 60
    minutes = (0, 50, 55, 60, 61, 110)
    assert times(on_battery(maxRunsPerHour=2), *(battery(m * 60_000) for m in minutes)) == [
        m * 60_000 for m in (0, 50, 60, 110)
    ]


def test_the_daily_cap():
    record = Record(on_battery(maxRunsPerDay=2), *(battery(hour * 3_600_000) for hour in (0, 5, 10, 23, 24)))
    assert [at // 3_600_000 for at, _ in record.matches] == [0, 5, 24]
    assert {reason for _, reason in record.skips} == {"dailyCap"}


def test_probability_follows_the_seed_and_a_miss_starts_no_cooldown():
    script = [battery(second * 1000) for second in range(400)]
    builder = on_battery(probability=0.25, maxRunsPerHour=1000)
    assert 70 < len(times(builder, *script)) < 130
    assert times(builder, *script, seed=1) == times(builder, *script, seed=1) != times(builder, *script, seed=2)
    assert times(on_battery(probability=0), *script) == []
    assert len(times(on_battery(probability=0.05, cooldownMs=3_600_000), *script)) == 1


@given(
    st.lists(st.tuples(st.integers(1, 3 * HOUR), st.booleans(), st.integers(-DAY, 0)), max_size=80),
    st.integers(1, 4),
    st.integers(1, 9),
)
def test_no_restart_and_no_clock_set_back_lets_a_trigger_exceed_its_limits(steps, hourly, daily):
    trigger = Trigger(
        "t", When(POWER, "x"), Then("a"), cooldown_ms=600_000, max_runs_per_hour=hourly, max_runs_per_day=daily
    )
    ledger, now, date, runs, tally = Ledger(trigger), 0, 1e9, [], None
    for seconds, restarts, set_back in steps:
        now, date = now + seconds, date + seconds + set_back
        if restarts and tally:
            ledger = Ledger(trigger)
            ledger.restore(tally, now, date)
        if ledger.refusal(now) is None:
            ledger.add(now)
            runs.append(now)
            tally = ledger.tally(now, date)
    assert all(later - earlier >= 600 for earlier, later in pairwise(runs))
    assert all(later - earlier >= HOUR for earlier, later in zip(runs, runs[hourly:], strict=False))
    assert all(later - earlier >= DAY for earlier, later in zip(runs, runs[daily:], strict=False))


def test_a_clock_set_back_by_a_year_costs_one_cooldown():
    trigger = Trigger("t", When(POWER, "x"), Then("a"), cooldown_ms=60_000)
    before, after = Ledger(trigger), Ledger(trigger)
    before.add(0)
    after.restore(before.tally(0, 1e9), 0, 1e9 - 365 * DAY)
    assert (after.refusal(59), after.refusal(60)) == (Refusal.COOLDOWN, None)


def test_platforms_and_the_default_switch():
    assert times(on_battery(platforms=["windows"]), battery(0)) == []
    assert times(on_battery(platforms=["windows"]), battery(0), platform="windows") == [0]
    assert times(on_battery(enabledByDefault=False), battery(0)) == []


def test_clicks_in_a_row_are_counted():
    builder = Builder()
    builder.trigger(
        "x", "pet.interaction", "clicked", conditions={"field": "click.count", "operator": "eq", "value": 3}
    )
    assert times(builder, *(happens(at, "pet.clicked") for at in (0, 200, 400, 600, 5000, 5200))) == [400]


@pytest.mark.parametrize(
    ("event", "name", "former", "matched"),
    [
        ("fileCreated", "a.pdf", None, ["any", "created"]),
        ("fileCreated", "报告.PDF", None, ["any", "created"]),
        ("fileCreated", "Report-1.pdf", None, ["any", "created", "report"]),
        ("fileCreated", "a.pdf.crdownload", None, []),
        ("fileCreated", "apdf", None, []),
        ("fileCreated", "a.txt", None, []),
        ("fileCreated", "a.odt", None, ["any"]),
        ("fileCreated", "sub/a.pdf", None, []),
        ("fileRenamed", "a.pdf", "a.crdownload", ["any", "created", "renamed"]),
        ("fileRenamed", "b.pdf", "a.pdf", ["renamed"]),
        ("fileRenamed", "b.txt", "a.txt", []),
        ("fileModified", "a.pdf", None, []),
    ],
)
def test_the_host_filters_file_names(event, name, former, matched):
    builder = Builder()
    builder.directory("in")
    filters = {"fileExtensions": ["pdf", ".ODT"]}
    builder.capability(
        "in", FILES, resourceRefs=["dir.in"], allowedEvents=["fileCreated", "fileRenamed"], filters=filters
    )
    builder.trigger("any", FILES, "fileCreated")
    builder.trigger("created", FILES, "fileCreated", match={"fileExtensions": ["pdf"]})
    builder.trigger("renamed", FILES, "fileRenamed")
    builder.trigger("report", FILES, "fileCreated", match={"filters": {"restrictedGlob": "report-*"}})
    record = Record(builder, notice(0, FILES, event, resource="dir.in", name=name, former_name=former))
    assert [name for _, name in record.matches] == matched
    assert name not in str(record.lines)


def test_a_trigger_hears_only_of_its_own_resources_and_only_through_what_is_allowed():
    builder, front = Builder(), "application.foreground"
    for name in "ab":
        builder.application(name)
        builder.capability(name, front, resourceRefs=[f"app.{name}"])
    builder.trigger("a", front, "entered", match={"resourceRefs": ["app.a"]})
    builder.trigger("both", front, "entered")
    script = notice(0, front, "entered", resource="app.a"), notice(1000, front, "entered", resource="app.b")
    assert Record(builder, *script).matches == [(0, "a"), (0, "both"), (1000, "both")]
    assert Record(builder, *script, deny=["cap.a"]).matches == [(1000, "both")]


def test_idle_triggers_have_their_capabilitys_threshold():
    builder, idle = Builder(), "system.idle"
    for name, seconds in (("short", 60), ("long", 600)):
        builder.capability(name, idle, thresholdSeconds=seconds)
        builder.trigger(name, idle, "thresholdReached", capabilityRefs=[f"cap.{name}"])
    assert Record(builder, notice(0, idle, "thresholdReached", {"idle.durationSeconds": 90.0})).matches == [
        (0, "short")
    ]


@pytest.mark.parametrize(
    ("when", "moments"),
    [
        # 2026-01-02 is a Friday.
        ({"daysOfWeek": ["fri"]}, {"01T23:59": 0, "02T00:00": 1, "02T09:00": 0, "03T09:00": 0, "09T12:00": 1}),
        (
            {"daysOfWeek": ["fri"], "localTimeRange": {"start": "22:00", "end": "06:00"}},
            {"02T03:00": 0, "02T21:59": 0, "03T05:58": 1, "03T05:59": 0, "03T06:00": 0, "03T22:00": 0},
        ),
        ({"intervalMinutes": 30}, {"02T09:00": 1, "02T09:01": 0, "02T09:30": 1}),
        (
            {"intervalMinutes": 45, "localTimeRange": {"start": "09:10", "end": "11:00"}},
            {"02T09:00": 0, "02T09:10": 1, "02T09:55": 1, "02T10:10": 0, "02T11:25": 0},
        ),
    ],
)
def test_schedules(when, moments):
    builder = Builder()
    builder.capability("time", "time.schedule", "declarations")
    builder.trigger("x", "time.schedule", "matched", when=when)
    script = [
        notice(at, "time.schedule", "matched", {"time.local": f"2026-01-{moment}"}) for at, moment in enumerate(moments)
    ]
    assert times(builder, *script) == [at for at, matches in enumerate(moments.values()) if matches]
