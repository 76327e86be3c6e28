"""What all platforms share: from readings and raw changes to notices, and what follows a failure."""

import traceback
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from providers.world import SECRET

from pipipong.pet import providers
from pipipong.pet.model.notices import Notice
from pipipong.pet.providers.changes import RULES, Step
from pipipong.pet.providers.clocks import WallClock
from pipipong.pet.providers.folder import settling
from pipipong.pet.providers.folder.settling import Change, Settling
from pipipong.pet.providers.interface import Power, Scope, Session, UnavailableError
from pipipong.pet.providers.monitor import Monitor

IDLE = Scope("system.idle", thresholds=(300, 60))


def settle(script):
    """Steps are `+new`, `~modified`, `-deleted`, `old>new`, and `.` for a pause longer than the settle time."""
    files, now, notices = Settling(1), 0, []
    for step in f"{script} .".split():
        now += 2 if step == "." else 0.6
        if ">" in step:
            files.add(Change("moved", *reversed(step.split(">"))), now)
        elif step != ".":
            files.add(Change({"+": "created", "~": "modified", "-": "deleted"}[step[0]], step[1:]), now)
        if step == ".":
            notices += files.settled(now)
    return [" ".join(filter(None, (each.event[4:], each.name, each.former_name))) for each in notices]


@pytest.mark.parametrize(
    ("script", "notices"),
    [
        ("+d/a ~d/a ~d/a", ["Created a"]),
        ("+a . ~a . a>b . -b", ["Created a", "Modified a", "Renamed b a", "Deleted b"]),
        ("+a ~a -a", []),
        ("+tmp ~tmp tmp>a.pdf", ["Created a.pdf"]),
        ("+a.crdownload . ~a.crdownload a.crdownload>a.pdf", ["Created a.crdownload", "Renamed a.pdf a.crdownload"]),
        ("a>b b>c", ["Renamed c a"]),
        ("a>b -b", ["Deleted a"]),
        ("a>a~ +a ~a -a~", ["Modified a"]),
        ("+a.pdf +a.pdf.part ~a.pdf.part a.pdf.part>a.pdf", ["Created a.pdf"]),
        ("+a.pdf +a.Xy.pdf.part . . a.Xy.pdf.part>a.pdf", ["Created a.Xy.pdf.part", "Created a.pdf"]),
        ("+a.pdf +a.pdf.part . -a.pdf a.pdf.part>a.pdf", ["Created a.pdf.part", "Renamed a.pdf a.pdf.part"]),
        ("+a.pdf +a.pdf.part . -a.pdf.part -a.pdf", ["Created a.pdf.part", "Deleted a.pdf.part"]),
        ("~a.pdf.part +ab.pdf +a.txt", ["Modified a.pdf.part", "Created ab.pdf", "Created a.txt"]),
        ("+.DS_Store +._a.pdf +cafe\u0301", ["Created caf\u00e9"]),
    ],
)
def test_settling(script, notices):
    assert settle(script) == notices


def test_a_file_waits_until_it_is_left_alone():
    files = Settling(1.5)
    for now, change in enumerate([Change("created", "slow"), Change("created", "quick"), Change("modified", "slow")]):
        files.add(change, now / 2)
    assert [[each.name for each in files.settled(now)] for now in (1.9, 2, 2.4, 2.5)] == [[], ["quick"], [], ["slow"]]


@given(st.lists(st.tuples(st.sampled_from("+~->"), st.sampled_from("abc"), st.sampled_from("abc")), max_size=12))
def test_only_files_that_are_there_are_announced_and_each_new_one_is(steps):
    present, script = {"a"}, []
    for kind, name, other in steps:
        if (name in present) == (kind != "+") and (kind != ">" or name != other):
            script.append(f"{name}>{other}" if kind == ">" else kind + name)
            present = present - {name} if kind in "->" else present | {name}
            present |= {other} if kind == ">" else set()
    notices = [notice.split() for notice in settle(" ".join(script))]
    announced = [name for event, name, *_ in notices if event != "Deleted"]
    assert present - {"a"} <= set(announced) <= present
    assert len(announced) == len(set(announced))
    assert present.isdisjoint(name for event, name, *_ in notices if event == "Deleted")


def test_unsettled_files_are_bounded(monkeypatch):
    monkeypatch.setattr(settling, "MAX_UNSETTLED", 3)
    files = Settling(1)
    for name in "abcde":
        files.add(Change("created", name), 0)
    assert ([each.name for each in files.settled(1)], files.overflowed) == (["a", "b", "c"], True)


@pytest.mark.parametrize(
    ("provider", "before", "now", "events"),
    [
        ("system.power", Power(50.4, False, False), Power(49.6, False, False), []),
        ("system.session", Session(False, False), Session(True, True), ["locked", "sleeping"]),
        ("system.session", Session(True, True), Session(False, False), ["woke", "unlocked"]),
        ("media.playback", "stopped", "paused", []),
        ("time.schedule", 60.05, 119.99, []),
        ("time.schedule", 119.99, 120.05, ["matched"]),
    ],
)
def test_between_two_readings(provider, before, now, events):
    assert [each.event for each in RULES[provider].between(Step(Scope(provider), before, now, 1))] == events


def test_each_idle_threshold_has_its_notice_and_a_return_tells_the_whole_absence():
    def between(*readings):
        return [
            (each.event, each.resource, *each.fields.values())
            for each in RULES["system.idle"].between(Step(IDLE, *readings))
        ]

    assert between(10, 60.05, 50) == [("thresholdReached", "60", 60)]
    assert between(60.05, 300.05, 240) == [("thresholdReached", "300", 300)]
    assert between(300, 1, 601) == [("activityResumed", "60", 900), ("activityResumed", "300", 900)]


@pytest.mark.parametrize(
    ("idle", "announces_input", "wait"), [(10, False, 50.05), (100, False, 2), (100, True, 200.05), (400, True, None)]
)
def test_the_idle_time_is_read_no_more_often_than_needed(idle, announces_input, wait):
    assert RULES["system.idle"].pace(IDLE, idle, announces_input) == pytest.approx(wait)


def test_the_schedule_speaks_just_after_the_minute(listen, monkeypatch):
    readings = iter([59.9, 59.99, 60.04])
    monkeypatch.setattr(WallClock, "read", lambda _self: next(readings))
    assert listen("time.schedule").take() == [Notice("matched")]
    assert next(readings, None) is None


def test_retries_slow_down():
    def refuse(_loop, _changed):
        raise UnavailableError("no")

    waits = []
    loop = SimpleNamespace(timer=lambda _: SimpleNamespace(active=False, start=waits.append, stop=lambda: None))
    monitor = Monitor(loop, refuse, lambda _reading: None)
    for _ in range(9):
        monitor.open()
    assert (waits, monitor.availability) == ([1, 2, 4, 8, 16, 32, 64, 120, 120], (False, "no"))


def test_a_bug_is_reported_without_the_name_that_it_tripped_over(listen):
    def trip(*_):
        try:
            raise KeyError(SECRET)
        except KeyError as error:
            raise ValueError(SECRET) from error

    broken = SimpleNamespace(running=trip, applications=trip)
    available, detail = listen("application.lifecycle", broken).watcher.availability
    assert (available, providers.applications(broken)) == (False, [])
    report = "".join(line for fault in listen.faults for line in traceback.format_exception(fault))
    listen.faults.clear()
    assert (report.count("ValueError in a provider"), "in trip" in report) == (2, True)
    assert SECRET not in report + detail
