import threading
from pathlib import Path

import pytest

from pipipong.base.files import unlimited, write_atomically

pytestmark = pytest.mark.windows


def test_a_file_that_is_being_read_is_replaced_once_it_is_closed(tmp_path):
    (path := tmp_path / "file").write_text("old")
    with path.open() as reader:
        with pytest.raises(PermissionError):
            write_atomically(path, b"new")
        assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")
        threading.Timer(0.1, reader.close).start()
        write_atomically(path, b"new")
    assert path.read_text() == "new"


@pytest.mark.parametrize(
    ("path", "spelt"),
    [
        ("C:/a/../b", r"\\?\C:\b"),
        (r"\\server\share\a", r"\\?\UNC\server\share\a"),
        (r"\\?\C:\b", r"\\?\C:\b"),
    ],
)
def test_paths_without_a_limit(path, spelt):
    assert str(unlimited(Path(path))) == spelt
