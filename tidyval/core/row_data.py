"""Leaving the training rows out of a model that is to leave the process.

A class lists the fields that hold a value for each row in `row_data`, as names or dotted paths.
Its cached properties are dropped too, but for those in `row_summaries`, which are computed first.
A class that needs more than that defines `_without_own_rows`.
"""

from copy import copy
from dataclasses import is_dataclass
from functools import cached_property
from typing import Any, NoReturn, TypeVar

from tidyval.core.errors import DataError

Value = TypeVar("Value")


class LeftOut:
    """What stands in the place of the rows. Any use of it says how to get them back."""

    def refuse(self, *args: object, **kwargs: object) -> NoReturn:
        raise DataError(
            "This needs the training rows, which a pickled or saved model does not hold. Fit it "
            "again on them, or store it with tv.save(model, path, keep_data=True)."
        )

    __array__ = __len__ = __iter__ = __getitem__ = __bool__ = __neg__ = __invert__ = refuse
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __pow__ = refuse
    __truediv__ = __rtruediv__ = __matmul__ = __rmatmul__ = refuse
    __lt__ = __le__ = __gt__ = __ge__ = refuse

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):
            raise AttributeError(name)
        self.refuse()

    def __reduce__(self) -> str:
        return "LEFT_OUT"

    def __repr__(self) -> str:
        return "<training rows, left out when the model was stored>"


LEFT_OUT: Any = LeftOut()


def required(rows: Value) -> Value:
    """The rows, or the error that says why they are not there."""
    if isinstance(rows, LeftOut):
        rows.refuse()
    return rows


def is_named_tuple(value: object) -> bool:
    return isinstance(value, tuple) and hasattr(value, "_fields")


def with_fields(value: Value, **changes: Any) -> Value:
    """A copy with other fields. Unlike `dataclasses.replace`, it keeps what is cached."""
    original: Any = value
    if is_named_tuple(value):
        changed: Value = original._replace(**changes)
    else:
        changed = copy(value)
        vars(changed).update(changes)
    return changed


def stale_caches(value: object) -> list[str]:
    """The cached properties that can be computed again."""
    kind = type(value)
    kept = getattr(kind, "row_summaries", ())
    names = getattr(value, "__dict__", ())
    return [
        n for n in names if isinstance(getattr(kind, n, None), cached_property) and n not in kept
    ]


def _emptied(value: Any, path: str) -> Any:
    name, _, rest = path.partition(".")
    part = getattr(value, name)
    if part is None or part is LEFT_OUT:
        return value
    emptied = _emptied(part, rest) if rest else LEFT_OUT
    return value if emptied is part else with_fields(value, **{name: emptied})


def _stripped(value: Any) -> Any:
    kind = type(value)
    for name in getattr(kind, "row_summaries", ()):
        getattr(value, name)
    if hasattr(kind, "_without_own_rows"):
        value = value._without_own_rows()
    for path in getattr(kind, "row_data", ()):
        value = _emptied(value, path)
    if stale := stale_caches(value):
        value = copy(value)
        for name in stale:
            del vars(value)[name]
    return value


def without_rows(value: Value) -> Value:
    """The object with no training rows anywhere in it: itself, if it had none."""
    done: dict[int, tuple[object, Any]] = {}

    def changes(parts: Any) -> dict[Any, Any]:
        return {key: new for key, part in parts if (new := visit(part)) is not part}

    def rebuilt(part: Any) -> Any:
        if is_named_tuple(part):
            part = _stripped(part)
            found = changes(part._asdict().items())
        elif isinstance(part, tuple | list):
            found = changes(enumerate(part))
            return type(part)(found.get(*each) for each in enumerate(part)) if found else part
        elif isinstance(part, dict):
            return part | found if (found := changes(part.items())) else part
        elif hasattr(type(part), "_without_own_rows") or is_dataclass(type(part)):
            part = _stripped(part)
            found = changes(getattr(part, "__dict__", {}).items())
        else:
            return part
        return with_fields(part, **found) if found else part

    def visit(part: Any) -> Any:
        if part is None or isinstance(part, str | int | float):
            return part
        if id(part) not in done:
            # Entered first, so that an object which holds itself is not followed for ever.
            done[id(part)] = (part, part)
            done[id(part)] = (part, rebuilt(part))
        return done[id(part)][1]

    result: Value = visit(value)
    return result
