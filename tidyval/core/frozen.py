"""The decorator of tidyval's immutable classes."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar, dataclass_transform

Value = TypeVar("Value")


@dataclass_transform(frozen_default=True, eq_default=False, field_specifiers=(field,))
def frozen(cls: type[Value]) -> type[Value]:
    """An immutable dataclass, compared by identity, that keeps its own `__repr__`."""
    # Without a docstring, `dataclass` makes one from the signature, which slows the import.
    cls.__doc__ = cls.__doc__ or cls.__name__
    return dataclass(frozen=True, eq=False, repr=False)(cls)


def on_demand(compute: Callable[[Any], Any]) -> Any:
    """For a field of the base class, which a subclass works out only once it is read."""
    return field(init=False, default=cached_property(compute))
