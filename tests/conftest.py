import os

import pytest
from hypothesis import settings
from support.pet import User, clean_environment

# Before anything is translated: assertions are written in English.
os.environ["PIPIPONG_LANG"] = "en"

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=150)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Code under test in this process sees none of the machine's own home, display or buses."""
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "CODEX_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_SESSION_ID"):
        monkeypatch.delenv(name, raising=False)
    for name, value in clean_environment(tmp_path).items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def user(tmp_path):
    user = User(tmp_path)
    yield user
    user.close()
    # The pet survives its own bugs by logging them, so a test would not notice one otherwise.
    assert "unexpected error" not in user.log(), user.log()
