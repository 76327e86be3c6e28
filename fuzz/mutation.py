"""Changes a JSON value in ways that keep it JSON, so that the fuzzer gets past the parser."""

import copy

_ODD_VALUES = (
    *(None, True, False, [], {}, [[]], [None], [{}], "", " ", "\0", "\ud800", "é", "x" * 300, "../x", "a#/b", "{0}"),
    *(0, -1, 1, 0.5, 15, 16, 2001, 60_000, 2**31, 2**53, 2**64, 1e-320, 1e15, 1e308, float("inf"), float("nan")),
)
_ODD_ENDINGS = ("\n", "\r", " ", ".", "/", "\x85", "\ufeff", "\u2028", "\u0661", ".completed")


def places(value):
    """Every (container, key) below the value."""
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def words_of(schema):
    """The field names and the fixed values that a schema knows."""
    groups = (holder[key] for holder, key in places(schema) if key in ("properties", "enum"))
    return sorted({word for group in groups for word in group if isinstance(word, str)})


def mutate(source, document, words):
    root = [document]
    everywhere = list(places(root))
    holder, key = source.PickValueInList(everywhere)
    donor, donated = source.PickValueInList(everywhere)
    old = holder[key]
    new = source.PickValueInList(
        [
            lambda: source.PickValueInList([*_ODD_VALUES]),
            lambda: source.PickValueInList(words),
            lambda: donor[donated],
            lambda: source.ConsumeUnicode(12),
            lambda: source.ConsumeIntInRange(-10, 70_000),
            lambda: old + source.PickValueInList([*_ODD_ENDINGS]) if isinstance(old, str) else [old],
        ]
    )()
    new, how = copy.deepcopy(new), source.ConsumeIntInRange(0, 3)
    if how == 0 and holder is not root:
        del holder[key]
    elif how == 1 and isinstance(holder, dict):
        holder[source.PickValueInList(words)] = new
    elif how == 1 and holder is not root:
        holder.insert(key, new)
    else:
        holder[key] = new
    return root[0]
