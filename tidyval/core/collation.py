"""The order in which R, under ICU's root locale, sorts strings."""

import unicodedata
from collections.abc import Iterable
from functools import cache

# Spaces, punctuation and symbols come before digits and letters, in this order.
_SYMBOLS = (
    "\t\n\v\f\r _-\u2010\u2013\u2014,;:!¡?¿.·'\u2018\u2019"
    '"“”«»()[]{}§¶@*/\\&#%•`^°©®+±÷\u00d7<=>¬|¦~¤¢$£¥€'
)
_ACCENTS = (
    "\u0301\u0300\u0306\u0302\u030c\u030a\u0308\u030b\u0303\u0307\u0338\u0327\u0328\u0304\u0335"
)
# Letters that Unicode does not decompose, though ICU sorts them as variants of others.
_VARIANTS = {
    "æ": "a\u036fe",
    "œ": "o\u036fe",
    "ß": "s\u036fs",
    "ø": "o\u0338",
    "đ": "d\u0335",
    "ð": "d\u036f",
    "ł": "l\u0335",
}


@cache
def _primary(character: str) -> tuple[int, int]:
    if character in _SYMBOLS:
        return 0, _SYMBOLS.index(character)
    return (2 if character.isalnum() else 1), ord(character)


def collation_key(text: str) -> tuple[object, ...]:
    """Compare base characters first, then accents, then case with lower case first."""
    if text.isascii():
        return [*map(_primary, text.lower())], [0] * len(text), [*map(str.isupper, text)], text
    bases: list[tuple[int, int]] = []
    accents: list[int] = []
    cases: list[bool] = []
    for character in unicodedata.normalize("NFKD", text):
        lower = character.lower()
        for part in _VARIANTS.get(lower, lower):
            if unicodedata.combining(part):
                accents.append(_ACCENTS.index(part) + 1 if part in _ACCENTS else ord(part))
            else:
                bases.append(_primary(part))
                accents.append(0)
                cases.append(lower != character)
    return bases, accents, cases, text


def sort_strings(strings: Iterable[str]) -> list[str]:
    """Sort as R's `sort` and `factor` do: apple, Apple, éa, no, Yes."""
    return sorted(strings, key=collation_key)
