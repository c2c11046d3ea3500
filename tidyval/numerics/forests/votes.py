"""How ranger settles a tied vote: by one draw among the classes, in its hash table's order."""

import struct
from collections.abc import Iterable
from functools import cache

import numpy as np

from tidyval.core.arrays import Floats, Ints
from tidyval.numerics.forests.forest import Counts, Forest
from tidyval.numerics.forests.ranger import first_draw

_BUCKETS = (13, 29, 59, 127, 257, 541, 1109)
_MULTIPLIER, _WORD = 0xC6A4A7935BD1E995, 2**64


def winners(
    forest: Forest,
    values: Floats,
    shares: Floats,
    seed: int,
    libcxx: bool,
    in_bag: Counts | None = None,
) -> Ints:
    """The class of each row, given the `shares` of the votes that `forest.mean` gave."""
    classes: Ints = shares.argmax(axis=1)
    is_top = shares == shares.max(axis=1, keepdims=True)
    tied = np.flatnonzero(is_top.sum(axis=1) > 1)
    if not len(tied):
        return classes
    named = forest.values.argmax(axis=1)[forest.leaves(values[tied]).T + forest.starts[:-1]]
    for row, votes in zip(tied, named, strict=True):
        cast = votes if in_bag is None else votes[in_bag[:, row] == 0]
        order = [code for code in _table_order(dict.fromkeys(cast.tolist())) if is_top[row, code]]
        classes[row] = order[first_draw(seed, libcxx, len(order))]
    return classes


def _table_order(codes: Iterable[int]) -> list[int]:
    """The order in which libstdc++'s `unordered_map` lists these keys, put in one by one."""
    table: list[int] = []
    sizes = iter(_BUCKETS)
    buckets = next(sizes)
    for code in codes:
        if len(table) == buckets:
            buckets, earlier, table = next(sizes, buckets), table, []
            for each in earlier:
                _insert(table, each, buckets)
        _insert(table, code, buckets)
    return table


def _insert(table: list[int], code: int, buckets: int) -> None:
    """A key goes before the others of its bucket, or else before all."""
    own = _hashed(code) % buckets
    places = (at for at, other in enumerate(table) if _hashed(other) % buckets == own)
    table.insert(next(places, 0), code)


@cache
def _hashed(code: int) -> int:
    """MurmurHash64A of the number that stands for a class in R."""

    def mixed(word: int) -> int:
        return word ^ (word >> 47)

    word: int = struct.unpack("<Q", struct.pack("<d", code + 1))[0]
    state = 0xC70F6907 ^ (8 * _MULTIPLIER % _WORD)
    state ^= mixed(word * _MULTIPLIER % _WORD) * _MULTIPLIER % _WORD
    return mixed(mixed(state * _MULTIPLIER % _WORD) * _MULTIPLIER % _WORD)
