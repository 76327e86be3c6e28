"""Inputs that break a property which the targets in fuzz/ assert."""

import pytest
from ppas.samples import full
from ppas.verdicts import incompatible, save, verdict
from support.packages import CAPABILITIES, CUSTOM_ACTIONS, MANIFEST, TRIGGERS


@pytest.mark.parametrize(
    ("place", "value"),
    [
        (f"{MANIFEST}#/packageId", "creator.tests.dot\n"),
        (f"{MANIFEST}#/packageVersion", "1.0.0\n"),
        (f"{CUSTOM_ACTIONS}#/actions/1/id", "custom.show\n"),
        (f"{CUSTOM_ACTIONS}#/actions/1/id", "custom.show\ufeff"),
        (f"{TRIGGERS}#/triggers/4/when/localTimeRange/end", "05:00\n"),
        (f"{CAPABILITIES}#/optional/1/filters/fileExtensions/0", "png\n"),
    ],
)
def test_both_readers_take_a_pattern_the_same_way(tmp_path, place, value):
    assert verdict(save(tmp_path, full({place: value}))) == incompatible("SCHEMA_INVALID", place)
