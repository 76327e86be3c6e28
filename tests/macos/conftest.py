import pytest
from macos.fake_mac import Mac, installed


@pytest.fixture
def mac():
    with installed(Mac()) as mac:
        yield mac
