"""The calls behind the latest numbers, dicts and arrays, which cannot carry a record themselves."""

import threading
from copy import copy
from typing import Any, NamedTuple

import numpy as np

PLAIN_RESULTS = (float, int, dict, tuple, list, np.ndarray)
_MOST_RESULTS, _MOST_CELLS = 16, 2_000_000


class _Entry(NamedTuple):
    """Holding the `value` keeps its id from being given to another."""

    value: object
    as_made: Any
    call: Any
    cells: int


_entries: dict[int, _Entry] = {}
_lock = threading.Lock()


def remember(value: object, call: Any) -> None:
    entry = _Entry(value, copy(value), call, max(call.cells, getattr(value, "size", 0)))
    with _lock:
        _entries.pop(id(value), None)
        room = _MOST_CELLS - entry.cells
        while _entries and (
            len(_entries) >= _MOST_RESULTS or sum(each.cells for each in _entries.values()) > room
        ):
            del _entries[next(iter(_entries))]
        if room >= 0:
            _entries[id(value)] = entry


def recalled(value: object) -> Any:
    """The call that returned this very object, if that was lately and it is still as it was."""
    if (entry := _entries.get(id(value))) is None:
        return None
    made = entry.as_made
    if isinstance(value, np.ndarray):
        return entry.call if np.array_equal(value, made, equal_nan=True) else None
    if isinstance(value, dict | list):
        now, then = ([*v, *v.values()] if isinstance(v, dict) else v for v in (value, made))
        return entry.call if list(map(id, now)) == list(map(id, then)) else None
    return entry.call
