"""The folder watch, on real files. On Linux, watchdog stands in for the platforms that use it."""

import errno
import os
import shutil
import sys
import threading

import pytest
from providers.world import SECRET

from pipipong.pet.providers.folder.observer import WatchdogSource
from pipipong.pet.providers.folder.watcher import FolderWatcher
from pipipong.pet.providers.interface import Scope

SOURCES = {"watchdog": WatchdogSource}
if sys.platform == "linux":
    from pipipong.pet.providers.linux import folder as linux_folder
    from pipipong.pet.providers.linux.inotify import Inotify

    SOURCES["inotify"] = linux_folder.InotifySource


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "above" / SECRET).mkdir(parents=True)
    return folder


@pytest.fixture(params=SOURCES)
def watch(request, listen, folder, monkeypatch):
    monkeypatch.setattr(WatchdogSource, "poll_seconds", 0.1)

    def start(**options):
        scope = Scope("filesystem.watch", folder=folder, **options)
        files = listen.around(lambda *callbacks: FolderWatcher(listen.loop, scope, *callbacks, SOURCES[request.param]))
        files.run(0.05)
        return files

    return start


def seen(files, count):
    """Those notices, and any that follow them closely."""
    files.until(lambda: len(files.notices) >= count)
    files.run(0.25)
    return sorted(" ".join(filter(None, (each.event, each.name, each.former_name))) for each in files.take(count))


def test_the_four_events_of_files_alone(folder, watch):
    for name in ("old name", "doomed", "edited", "leaving", "read", "../arriving 文件.pdf"):
        (folder / name).write_text("x")
    for name in ("inner", "empty"):
        (folder / name).mkdir()
    files = watch()
    (folder / "leaving").rename(folder.parent / "gone")
    (folder / "new").write_text("x")
    (folder / "old name").rename(folder / "new name")
    (folder / "doomed").unlink()
    (folder / "edited").write_text("more")
    (folder.parent / "arriving 文件.pdf").rename(folder / "arriving 文件.pdf")
    (folder / "read").read_text()
    (folder / "inner" / "too deep").touch()
    (folder / "a folder").mkdir()
    (folder / "empty").rmdir()
    assert seen(files, 6) == [
        *("fileCreated arriving 文件.pdf", "fileCreated new", "fileDeleted doomed", "fileDeleted leaving"),
        *("fileModified edited", "fileRenamed new name old name"),
    ]


def test_a_download_is_one_new_file(folder, watch):
    files = watch(settle_ms=500)
    (folder / "a.crdownload").write_text("x")
    (folder / "fleeting").touch()
    files.run(0.05)
    (folder / "a.crdownload").rename(folder / "a.pdf")
    (folder / "fleeting").unlink()
    assert seen(files, 1) == ["fileCreated a.pdf"]


def test_subfolders_that_were_there_are_made_and_are_renamed(folder, watch):
    (folder / "a" / "b").mkdir(parents=True)
    (folder / "a" / "b" / "old").touch()
    files = watch(recursive=True)
    (folder / "a" / "b" / "deep").touch()
    (folder / "c" / "d").mkdir(parents=True)
    (folder / "c" / "d" / "quick").touch()
    assert seen(files, 2) == ["fileCreated deep", "fileCreated quick"]
    (folder / "a").rename(folder / "z")
    files.run(0.25)
    (folder / "z" / "b" / "later").touch()
    assert seen(files, 1) == ["fileCreated later"]


# Under Wine, a deleted folder stays in plain sight for as long as it is watched.
@pytest.mark.parametrize("how", [pytest.param("deleted", marks=pytest.mark.posix), "renamed"])
def test_a_folder_that_goes_and_comes_back(folder, watch, quick_retries, how):
    files = watch()
    shutil.rmtree(folder) if how == "deleted" else folder.rename(folder.with_name("elsewhere"))
    assert files.becomes(False) == "the folder has been deleted, renamed or unmounted"
    folder.mkdir()
    files.becomes(True)
    files.run(0.05)
    (folder / "back").touch()
    assert seen(files, 1) == ["fileCreated back"]


def test_closing_from_inside_a_notice_ends_everything(folder, listen):
    threads = set(threading.enumerate())
    files = listen("filesystem.watch", folder=folder)
    files.watcher._on_notice = lambda notice: (files.notices.append(notice), files.watcher.close())
    files.run(0.05)
    for name in "abc":
        (folder / name).touch()
    assert len(seen(files, 1)) == 1
    assert (listen.loop.due, dict(listen.loop.selector.get_map()), set(threading.enumerate())) == ({}, {}, threads)


@pytest.mark.linux
class TestInotify:
    def test_the_system_says_when_a_folder_above_comes_and_goes(self, folder, listen, no_retries):
        files = listen("filesystem.watch", folder=folder)
        moved = folder.parent.rename(folder.parent.with_name("moved"))
        files.becomes(False)
        (moved / SECRET / "outside").touch()
        folder.mkdir(parents=True)
        files.becomes(True)
        (folder / "inside").touch()
        assert seen(files, 1) == ["fileCreated inside"]

    def test_neither_a_link_nor_a_folder_that_has_left_is_followed(self, folder, listen):
        (outside := folder.parent / "outside").mkdir()
        (folder / "leaving").mkdir()
        (folder / "link").symlink_to(outside)
        files = listen("filesystem.watch", folder=folder, recursive=True)
        (folder / "leaving").rename(outside / "left")
        for path in (outside / "unseen", outside / "left" / "unseen", folder / os.fsdecode(b"caf\xe9")):
            path.touch()
        assert seen(files, 1) == ["fileCreated caf\udce9"]

    def test_a_flood_comes_in_slices_and_whole(self, folder, listen):
        files, turns = listen("filesystem.watch", folder=folder), []
        for number in range(10_000):
            os.close(os.open(folder / str(number), os.O_CREAT))
        other = listen.loop.timer(lambda: (turns.append(len(files.notices)), other.start(0)))
        other.start(0)
        assert len({notice.name for notice in files.take(10_000)}) == 10_000
        assert any(0 < delivered < 10_000 for delivered in turns)
        assert files.watcher.availability == (True, "inotify")

    def test_when_the_kernels_queue_overflows_it_says_so_and_goes_on(self, folder, listen):
        with open("/proc/sys/fs/inotify/max_queued_events") as limit:  # noqa: PTH123
            count = int(limit.read())
        with (folder / "a").open("wb", 0) as first, (folder / "b").open("wb", 0) as second:
            files = listen("filesystem.watch", folder=folder, recursive=True)
            for _ in range(count // 2 + 1):
                first.write(b"x"), second.write(b"x")
        (folder / "unannounced").mkdir()
        assert files.becomes(True) == "inotify; too many files changed at once, and some were missed"
        assert seen(files, 2) == ["fileModified a", "fileModified b"]
        (folder / "unannounced" / "new").touch()
        assert seen(files, 1) == ["fileCreated new"]

    def test_too_many_folders(self, folder, listen, monkeypatch, quick_retries):
        monkeypatch.setattr(linux_folder, "MAX_FOLDERS", 3)
        files = listen("filesystem.watch", folder=folder, recursive=True)
        for name in "abc":
            (folder / name).mkdir()
        assert files.becomes(False) == "the folder holds over 3 folders; choose a smaller one"
        (folder / "c").rmdir()
        files.becomes(True)

    @pytest.mark.parametrize(
        ("call", "code", "reason"),
        [
            ("add", errno.ENOSPC, "fs.inotify.max_user_watches"),
            ("__init__", errno.EMFILE, "fs.inotify.max_user_instances"),
            ("add", errno.EACCES, "no permission"),
            ("add", errno.EIO, "Input/output error"),
        ],
    )
    def test_a_refusal_names_its_cause_and_not_the_folder(self, folder, listen, monkeypatch, call, code, reason):
        def refuse(*_):
            raise OSError(code, "refused", str(folder))

        monkeypatch.setattr(Inotify, call, refuse)
        available, detail = listen("filesystem.watch", folder=folder).watcher.availability
        assert (available, reason in detail, SECRET in detail) == (False, True, False)
