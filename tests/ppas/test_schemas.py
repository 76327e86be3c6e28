import json

import jsonschema_rs
import pytest
from ppas.samples import GRAPH, INTEGRITY, full, integrity_of
from ppas.verdicts import VALID, save, verdict
from support.packages import ANIMATIONS, CAPABILITIES, CORE_ACTIONS, CUSTOM_ACTIONS, MANIFEST, TRIGGERS

from pipipong.pet.formats.ppas import schemas

DOCUMENTS = {
    "manifest": MANIFEST,
    "animations": ANIMATIONS,
    "core-actions": CORE_ACTIONS,
    "custom-actions": CUSTOM_ACTIONS,
    "action-graph": GRAPH,
    "triggers": TRIGGERS,
    "capabilities": CAPABILITIES,
    "integrity": INTEGRITY,
}


def as_an_editor_saves_it():
    package = full({f"{file}#/$schema": f"{name}.schema.json" for name, file in DOCUMENTS.items() if file != INTEGRITY})
    package.files[INTEGRITY] = json.loads(integrity_of(package.data())) | {"$schema": "integrity.schema.json"}
    return package


def test_exactly_eight_are_shipped():
    shipped = {path.name for path in schemas.schema_path("manifest").parent.glob("*.json")}
    assert shipped == {f"{name}.schema.json" for name in DOCUMENTS}


@pytest.mark.parametrize("name", DOCUMENTS)
def test_the_shipped_schema_is_the_generated_one(name):
    shipped = schemas.schema_path(name).read_text(encoding="utf-8")
    assert shipped == schemas.generate(name), "Run python -m pipipong.pet.formats.ppas.schemas"


@pytest.mark.parametrize("name", DOCUMENTS)
def test_an_editor_can_use_it(name):
    schema = json.loads(schemas.schema_path(name).read_bytes())
    assert schema["$schema"] == "https://json-schema.org/draft/2020-12/schema"
    assert jsonschema_rs.meta.is_valid(schema)
    validator, document = jsonschema_rs.Draft202012Validator(schema), as_an_editor_saves_it().files[DOCUMENTS[name]]
    assert validator.is_valid(document)
    assert not validator.is_valid(dict.fromkeys(document, "wrong"))


def test_the_validator_says_nothing_of_a_schema_field(tmp_path):
    assert verdict(save(tmp_path, as_an_editor_saves_it())) == VALID
