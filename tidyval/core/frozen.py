"""The decorator of tidyval's immutable classes."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar, dataclass_transform

Value = TypeVar("Value")

WHEN_WRITTEN: list[Callable[[Any], None]] = []
"""What higher layers do to each `__init__`, once there is one."""


class _Init:
    """A class's `__init__`, which is written on first use: compiling them all slows the import."""

    def __init__(self, owner: Any) -> None:
        self._owner = owner

    def __get__(self, instance: object, kind: type | None = None) -> Any:
        owner = self._owner
        inherited = ("__dataclass_fields__", "__dataclass_params__", "__post_init__")
        known = {name: getattr(owner, name) for name in inherited if hasattr(owner, name)}
        own = {"__module__": owner.__module__, "__qualname__": owner.__qualname__, "__doc__": "."}
        twin: Any = type(owner.__name__, (type("Fields", (), known),), own)
        init = owner.__init__ = dataclass(frozen=True, eq=False, repr=False)(twin).__init__
        for adjust in WHEN_WRITTEN:
            adjust(init)
        return init.__get__(instance, kind)


@dataclass_transform(frozen_default=True, eq_default=False, field_specifiers=(field,))
def frozen(cls: type[Value]) -> type[Value]:
    """An immutable dataclass, compared by identity, that keeps its own `__repr__`."""
    # Without a docstring, `dataclass` makes one from the signature, which slows the import.
    cls.__doc__ = cls.__doc__ or cls.__name__
    if "__init__" not in vars(cls):
        type.__setattr__(cls, "__init__", _Init(cls))
    return dataclass(init=False, frozen=True, eq=False, repr=False)(cls)


def on_demand(compute: Callable[[Any], Any]) -> Any:
    """For a field of the base class, which a subclass works out only once it is read."""
    return field(init=False, default=cached_property(compute))
