import re
from importlib.util import find_spec
from pathlib import Path

import pytest

from pipipong.pet.surface import system_libraries

# Every Linux with Python has these.
ALWAYS_THERE = re.compile(r"(libc|libm|libdl|librt|libpthread|libstdc\+\+|libgcc_s|libz|ld-linux[\w-]*)\.so")

pytestmark = pytest.mark.linux


def test_the_table_has_every_library_that_qt_links_to():
    qt = Path(find_spec("PySide6").origin).parent / "Qt"
    needed = set()
    for name in ("Core", "Gui", "Widgets", "DBus", "XcbQpa"):
        # The dynamic string table is near the start; names further on are optional, and loaded by hand.
        binary = (qt / "lib" / f"libQt6{name}.so.6").read_bytes()
        table = re.search(rb"(?:\0lib[\w+.-]+\.so[.\d]*){3,}", binary).group()
        needed |= {library.decode() for library in table.split(b"\0") if library}
    foreign = {name for name in needed if not (qt / "lib" / name).exists() and not ALWAYS_THERE.match(name)}
    assert "libxcb-cursor.so.0" in foreign
    assert foreign <= set(system_libraries.LIBRARIES)


@pytest.mark.parametrize(
    ("release", "expected"),
    [
        ({"ID": "ubuntu", "ID_LIKE": "debian"}, "sudo apt-get install -y libxcb-cursor0"),
        ({"ID": "fedora"}, "sudo dnf install -y xcb-util-cursor"),
        ({"ID": "manjaro", "ID_LIKE": "arch"}, "sudo pacman -S --needed --noconfirm xcb-util-cursor"),
    ],
)
def test_the_line_suits_the_distribution(monkeypatch, release, expected):
    monkeypatch.setattr("platform.freedesktop_os_release", lambda: release)
    monkeypatch.setattr("os.geteuid", lambda: 1000)
    assert system_libraries.install_command([system_libraries.LIBRARIES["libxcb-cursor.so.0"]]) == expected
