import pytest
from support.watchful import Library


@pytest.fixture
def library(user):
    return Library(user)


@pytest.fixture
def inbox(tmp_path):
    (tmp_path / "in tray 收件").mkdir()
    return (tmp_path / "in tray 收件").resolve()
