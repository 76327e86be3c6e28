"""Keeps other people's text harmless in labels and terminals."""

import re
import unicodedata
from collections.abc import Iterable

# These reorder the text around them, so a name could pass for part of our own sentence.
_BIDI_CONTROLS = frozenset(map(chr, (*range(0x202A, 0x202F), *range(0x2066, 0x206A))))
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")


def printable(text: str) -> str:
    """Without control characters other than the newline, direction overrides and lone surrogates."""
    if text.isprintable():
        return text
    return "".join(
        c for c in text if c == "\n" or (c not in _BIDI_CONTROLS and unicodedata.category(c) not in ("Cc", "Cs"))
    )


def plain(text: str, limit: int = 500) -> str:
    """One printable line of at most `limit` characters."""
    text = printable(" ".join(_COLOUR_CODE.sub("", text[: limit * 4]).split()))
    return text if len(text) <= limit else text[: limit - 1] + "…"


def closest(word: str, choices: Iterable[str], likeness: float = 0.7) -> str | None:
    """The choice that `word` is probably a misspelling of."""
    from difflib import get_close_matches

    return next(iter(get_close_matches(word, list(choices), n=1, cutoff=likeness)), None)
