"""The classes and functions that a file may refer to, by names that outlast their modules.

`names.txt` has a line for each: the stored name, where it is now, and a class's fields.
`tools/write_stored_names.py` keeps it. A name, once released, keeps its meaning.
"""

from functools import cache, reduce
from importlib import import_module
from pathlib import Path
from typing import Any

TABLE = Path(__file__).with_suffix(".txt")


class UnknownNameError(LookupError):
    """A file has a name or a field that this version does not."""


@cache
def _places() -> dict[str, str]:
    lines = (line.split() for line in TABLE.read_text(encoding="utf-8").splitlines())
    return {name: place for name, place, *_ in lines}


@cache
def _names() -> dict[str, str]:
    return {place: name for name, place in _places().items()}


def place_of(value: object) -> str:
    return f"{getattr(value, '__module__', '')}:{getattr(value, '__qualname__', '')}"


def stored_name(value: object) -> str | None:
    name = _names().get(place_of(value))
    return name if name is not None and named(name) is value else None


def named(name: str) -> Any:
    if name not in _places():
        raise UnknownNameError(name)
    module, path = _places()[name].split(":")
    return reduce(getattr, path.split("."), import_module(module))
