"""R's values as JSON, and the key of a request."""

import hashlib
import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from tidyval.r.wire import NA_DOUBLE_BITS, NA_INTEGER, Wire, to_series

_MOST_VALUES = 100


def key_of(code: str, inputs: Wire) -> str:
    digest = hashlib.sha256(code.encode())

    def feed(wire: Wire) -> None:
        kind, data, attributes = wire
        if kind == "double":
            bits = np.frombuffer(data, np.uint64)
            # Rounded to 32 bits of mantissa, as computed inputs vary in the last bits by machine.
            rounded = (bits + (1 << 19)) >> 20
            missing = np.uint64(2) - (bits == NA_DOUBLE_BITS)
            data = np.where(np.isnan(np.frombuffer(data)), missing, rounded).tobytes()
        digest.update(f"{kind} {len(data or ())} {list(attributes)}".encode())
        if kind != "list":
            digest.update(data if isinstance(data, bytes) else json.dumps(data).encode())
        for part in [*(data if kind == "list" else ()), *attributes.values()]:
            feed(part)

    feed(inputs)
    return digest.hexdigest()[:16]


def to_text(wire: Wire) -> list[Any]:
    kind, data, attributes = wire
    if kind == "list":
        data = [to_text(item) for item in data]
    elif isinstance(data, bytes):
        data = to_series((kind, data, {})).to_list()
    kept = {name: to_text(attribute) for name, attribute in attributes.items()}
    return [kind, data, kept] if kept else [kind, data]


def from_text(text: list[Any]) -> Wire:
    kind, data, attributes = text if len(text) == 3 else [*text, {}]
    if kind == "list":
        data = [from_text(item) for item in data]
    elif kind == "double":
        values = np.array(data, dtype=np.float64)
        values.view(np.uint64)[[value is None for value in data]] = NA_DOUBLE_BITS
        data = values.tobytes()
    elif kind in ("integer", "logical"):
        data = np.array([NA_INTEGER if v is None else v for v in data], dtype=np.int32).tobytes()
    return kind, data, {name: from_text(attribute) for name, attribute in attributes.items()}


def is_short_and_derived(answer: Wire, inputs: Wire) -> bool:
    """Whether an answer is a few values, none of which stands in the data that R was given."""
    found = list(
        islice((v for part in _vectors(answer) for v in part[: _MOST_VALUES + 1]), _MOST_VALUES + 1)
    )
    if len(found) > _MOST_VALUES:
        return False
    numbers = [value for value in found if isinstance(value, float)]
    labels = {value for value in found if isinstance(value, str)}
    return not any(
        not labels.isdisjoint(part) if isinstance(part, list) else np.isin(numbers, part).any()
        for part in _vectors(inputs, with_names=False)
    )


def _vectors(wire: Wire, with_names: bool = True) -> Iterator[Any]:
    """Strings as lists, and numbers as arrays. A factor is its levels."""
    kind, data, attributes = wire
    if kind == "list":
        for item in data:
            yield from _vectors(item, with_names)
    elif kind in ("double", "integer") and "levels" not in attributes:
        yield np.frombuffer(data, np.float64 if kind == "double" else np.int32).astype(np.float64)
    elif isinstance(data, bytes):
        yield np.full(len(data) // 4, np.nan)
    elif data is not None:
        yield list(data)
    for name, attribute in attributes.items():
        if name == "levels" or (with_names and name != "class"):
            yield from _vectors(attribute, with_names)
