"""Conditions may read only the fields that their place allows, and compare them only in ways that make sense."""

from collections.abc import Mapping

from pipipong.base.i18n import tr
from pipipong.pet.formats.ppas.reading import Reading, pointer
from pipipong.pet.model.conditions import MAX_DEPTH, Condition, FieldType, full_name
from pipipong.pet.model.findings import Code

_ORDERING = ("lt", "lte", "gt", "gte", "between")
_TAKE_A_LIST = ("in", "notIn", "between")


def check_condition(
    reading: Reading, condition: Condition, fields: Mapping[str, FieldType], where: str, code: Code, depth: int = 1
) -> None:
    groups = {"all": condition.all_of, "any": condition.any_of, "not": condition.negated}
    given = {key: group for key, group in groups.items() if group is not None}
    comparison = (condition.subject, condition.operator, condition.value)
    if len(given) + any(part is not None for part in comparison) != 1 or (not given and None in comparison):
        message = tr("A condition is either one comparison, or one of all, any and not.")
        example = '{"field": "…", "operator": "eq", "value": 1}'
        reading.report(code, where, message, tr("Write it like {example}.", example=example))
    elif not given:
        _check_comparison(reading, condition, fields, where, code)
    elif depth > MAX_DEPTH:
        message = tr("Conditions are nested more than {limit} levels deep.", limit=MAX_DEPTH)
        reading.report(code, where, message, tr("Make it smaller."))
    elif condition.negated:
        check_condition(reading, condition.negated, fields, pointer(where, "not"), code, depth + 1)
    else:
        for index, part in enumerate(condition.all_of or condition.any_of or ()):
            check_condition(reading, part, fields, pointer(where, *given, index), code, depth + 1)


def _check_comparison(
    reading: Reading, condition: Condition, fields: Mapping[str, FieldType], where: str, code: Code
) -> None:
    written, operator, value = condition.subject or "", condition.operator, condition.value
    if (kind := fields.get(full_name(written, fields))) is None:
        message = tr("“{name}” is not a field that can be read here.", name=written)
        reading.report(code, pointer(where, "field"), message, reading.suggest(written, fields))
        return
    values = value if isinstance(value, list) else [value]
    if operator in _ORDERING and kind is not float:
        remedy = tr("Use one of: {choices}.", choices="eq, neq, in, notIn, changedTo")
    elif isinstance(value, list) != (operator in _TAKE_A_LIST) or (operator == "between" and len(values) != 2):
        remedy = tr("“between” takes a list of two numbers, “in” and “notIn” a list, and the others one value.")
    elif isinstance(kind, tuple) and not all(each in kind for each in values):
        remedy = tr("Use one of: {choices}.", choices=", ".join(kind))
    elif isinstance(kind, type) and not all(isinstance(each, kind) for each in values):
        wanted = {float: tr("a number"), bool: tr("true or false"), str: tr("text in quotes")}[kind]
        remedy = tr("Write {kinds}.", kinds=wanted)
    else:
        return
    reading.report(code, where, tr("“{name}” cannot be compared in this way.", name=written), remedy)
