import sys
from contextlib import closing

import pytest
from providers.listening import Listeners


@pytest.fixture
def listen(monkeypatch):
    """A loop goes on after an exception, so a test would not notice one otherwise."""
    faults = []
    monkeypatch.setattr(sys, "excepthook", lambda _kind, error, _traceback: faults.append(error))
    with closing(Listeners()) as listeners:
        listeners.faults = faults
        yield listeners
    if faults:
        raise faults[0]


@pytest.fixture
def quick_retries(monkeypatch):
    monkeypatch.setattr("pipipong.pet.providers.monitor.FIRST_RETRY_SECONDS", 0.05)
    monkeypatch.setattr("pipipong.pet.providers.monitor.LIMIT_RETRY_SECONDS", 0.05)


@pytest.fixture
def no_retries(monkeypatch):
    """Whatever recovers now was told by the system."""
    monkeypatch.setattr("pipipong.pet.providers.monitor.FIRST_RETRY_SECONDS", 600)
