"""The eight JSON Schemas of PPAS §17.1. Running this package as a module writes them from `documents.py`."""

import json
from pathlib import Path
from typing import Any

import msgspec

from pipipong.base.jsontext import JsonObject
from pipipong.pet.formats.ppas.documents import PPAS_VERSION, SCHEMA_TYPES


def schema_path(name: str) -> Path:
    return Path(__file__).with_name(f"{name}.schema.json")


def generate(name: str) -> str:
    schema = msgspec.json.schema(SCHEMA_TYPES[name])
    definitions = schema.pop("$defs")
    for reference in (part["$ref"] for part in schema.get("anyOf", [schema]) if "$ref" in part):
        definitions[reference.rpartition("/")[2]]["properties"]["$schema"] = {"type": "string"}
    header = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": f"PPAS {PPAS_VERSION} {name}"}
    return json.dumps(_decided({**header, **schema, "$defs": definitions}), indent=2) + "\n"


def _decided(schema: Any) -> Any:
    """Rewrites each `anyOf` as if-then, by tag or by JSON type.

    A validator or an editor can then say what is wrong inside the intended alternative, not that none of them fits.
    """
    if isinstance(schema, list):
        return [_decided(part) for part in schema]
    if not isinstance(schema, dict):
        return schema
    rest = {key: _decided(value) for key, value in schema.items() if key not in ("anyOf", "discriminator")}
    if isinstance(rest.get("enum"), list):
        rest["enum"] = sorted(rest["enum"], key=str)
    if "discriminator" in schema:
        tags = schema["discriminator"]["mapping"]
        cases = [
            {
                "if": {"type": "object", "required": ["type"], "properties": {"type": {"const": tag}}},
                "then": {"$ref": ref},
            }
            for tag, ref in tags.items()
        ]
        nullable = {"type": "null"} in schema["anyOf"]
        shape = {"type": ["object", "null"] if nullable else "object", "required": ["type"]}
        return {**rest, **shape, "properties": {"type": {"enum": list(tags)}}, "allOf": cases}
    if "anyOf" not in schema:
        return rest
    alternatives = {_json_type(part): _decided(part) for part in _flattened(schema["anyOf"])}
    cases = [{"if": {"type": kind}, "then": part} for kind, part in alternatives.items() if part != {"type": kind}]
    return {**rest, "type": list(alternatives), **({"allOf": cases} if cases else {})}


def _flattened(parts: list[JsonObject]) -> list[JsonObject]:
    nested = (
        _flattened(part["anyOf"]) if "anyOf" in part and "discriminator" not in part else [part] for part in parts
    )
    return [inner for group in nested for inner in group]


def _json_type(part: JsonObject) -> str:
    return str(part.get("type") or ("string" if "enum" in part else "object"))
