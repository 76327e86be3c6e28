"""Level 1: checks a document against its shipped schema, and puts each error into plain words."""

import json
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Any

import jsonschema_rs

from pipipong.base.i18n import tr, translatable
from pipipong.base.jsontext import JsonObject
from pipipong.base.text import closest, plain
from pipipong.pet.formats.ppas.reading import pointer, unknown
from pipipong.pet.formats.ppas.schemas import schema_path
from pipipong.pet.model.findings import Code, Finding
from pipipong.pet.model.triggers import FORBIDDEN_PROVIDERS

MOST_ERRORS = 500
_TYPE_NAMES = {
    "object": translatable("an object in curly brackets"),
    "array": translatable("a list in square brackets"),
    "string": translatable("text in quotes"),
    "integer": translatable("a whole number"),
    "number": translatable("a number"),
    "boolean": translatable("true or false"),
}


@cache
def _validator(name: str) -> tuple[jsonschema_rs.Draft202012Validator, JsonObject, set[str]]:
    """Every object is closed here, to find misspellings. Only those that were closed already fail for one."""
    schema = json.loads(schema_path(name).read_bytes())
    strict = {title for title, part in schema["$defs"].items() if part.get("additionalProperties") is False}
    for title, part in schema["$defs"].items():
        # A signature's other fields belong to whoever signed.
        part["additionalProperties"] = title == "Signature"
    return jsonschema_rs.Draft202012Validator(schema, offline=True), schema, strict


def check(name: str, file: str, document: Any) -> Iterator[Finding]:
    validator, schema, strict = _validator(name)
    code = Code.ACTION_GRAPH_INVALID if name == "action-graph" else Code.SCHEMA_INVALID
    for error in islice(validator.iter_errors(document), MOST_ERRORS):
        rule: Any = schema
        for step in error.schema_path[:-1]:
            rule = rule[step]
        where, kind = pointer(file, *error.instance_path), error.kind.name
        if kind == "additionalProperties":
            typos = {_typo_of(field, error.instance, rule) for field in rule.get("required", ())}
            for key in error.kind.as_dict()["unexpected"]:
                is_error = rule["title"] in strict or key in typos
                yield _unknown_field(where, key, rule, code if is_error else Code.UNKNOWN_FIELD)
        elif kind == "required" and _typo_of(error.kind.as_dict()["property"], error.instance, rule):
            # One mistake: it is reported as the unknown field.
            continue
        elif kind == "enum" and error.instance_path[-1] in ("provider", "capability"):
            yield _unsupported(where, str(error.instance), rule["enum"])
        elif not (kind == "enum" and "playClip" in rule["enum"] and isinstance(error.instance, str)):
            # Unknown nodes have been reported already, at any depth.
            yield Finding(code, where, *_explain(kind, error, rule))


def _typo_of(field: str, instance: Any, rule: JsonObject) -> str | None:
    """The unknown key that is probably meant for a missing field."""
    if field in instance or rule.get("additionalProperties") is not False:
        return None
    return closest(field, islice((key for key in instance if key not in rule["properties"] and len(key) < 80), 50))


def _unknown_field(where: str, key: str, rule: JsonObject, code: Code) -> Finding:
    known = [name for name in rule["properties"] if name != "$schema"]
    if code is Code.UNKNOWN_FIELD:
        message = tr("The field “{name}” is unknown, and is ignored.", name=plain(key, 80))
    else:
        message = tr("The field “{name}” is unknown. Nothing is guessed here.", name=plain(key, 80))
    return Finding(code, pointer(where, key), message, unknown(key, known))


def _unsupported(where: str, name: str, known: list[str]) -> Finding:
    name = plain(name, 80)
    if any(name == forbidden or name.startswith(f"{forbidden}.") for forbidden in FORBIDDEN_PROVIDERS):
        message = tr("“{name}” would spy on the user, and is forbidden.", name=name)
        return Finding(Code.CAPABILITY_UNSUPPORTED, where, message, tr("Remove it."), unsafe=True)
    message = tr("“{name}” is not something that a pet can notice.", name=name)
    return Finding(Code.CAPABILITY_UNSUPPORTED, where, message, unknown(name, known))


def _explain(kind: str, error: jsonschema_rs.ValidationError, rule: JsonObject) -> tuple[str, str]:
    if kind == "required":
        name = error.kind.as_dict()["property"]
        return tr("The field “{name}” is missing.", name=name), tr("Add it.")
    wrong = tr("{value} is not a valid value here.", value=plain(json.dumps(error.instance, ensure_ascii=False), 60))
    if kind == "type":
        kinds = [rule["type"]] if isinstance(rule["type"], str) else rule["type"]
        return wrong, tr("Write {kinds}.", kinds=tr(", or ").join(tr(_TYPE_NAMES[k]) for k in kinds if k != "null"))
    if kind == "enum":
        choices = [choice if isinstance(choice, str) else json.dumps(choice) for choice in rule["enum"]]
        if len(choices) == 1:
            return wrong, tr("It must be {value}.", value=json.dumps(rule["enum"][0]))
        return wrong, unknown(str(error.instance), choices)
    if kind == "pattern":
        return wrong, tr("Write it like {example}.", example=json.dumps(rule["examples"][0]))
    limit = error.kind.as_dict().get("limit")
    remedies = {
        "minimum": translatable("It must be at least {limit}."),
        "exclusiveMinimum": translatable("It must be more than {limit}."),
        "maximum": translatable("It must be at most {limit}."),
        "minLength": translatable("It must not be empty."),
        "minItems": translatable("It must not be empty."),
        "maxLength": translatable("It must have at most {limit} characters."),
        "maxItems": translatable("Write it as a JSON object."),
    }
    return wrong, tr(remedies[kind], limit=limit) if kind in remedies else tr("Remove it, or correct it.")
