"""The decorator that makes one function a verb, a method and a recorded call."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from tidyval.core.corrections import collect_corrections
from tidyval.core.errors import ArgumentError
from tidyval.core.frames import as_frame, is_frame
from tidyval.core.random.stream import current_stream
from tidyval.core.record import Call, Recorded, snapshot, with_record

Function = TypeVar("Function", bound=Callable[..., Any])

VERBS: list[Callable[..., Any]] = []
"""Every verb. A generic such as `fit` is here once for each class that has it."""


def verb(function: Function) -> Function:
    """Record each call on its result, and make the function a method of its first argument.

    The first argument's annotation names the classes, which the function's module must import at
    run time. Frame arguments arrive as polars frames that the caller can no longer change.
    """
    name = function.__name__
    parameters = function.__code__.co_varnames[: function.__code__.co_argcount]
    owners, only_owners = _owners(function, parameters)

    @wraps(function)
    def recording(*args: Any, **kwargs: Any) -> Any:
        if only_owners and args and not isinstance(args[0], owners):
            wanted = " or ".join(owner.__name__ for owner in owners)
            raise ArgumentError(
                f"{name}() needs a {wanted} as `{parameters[0]}`, not {type(args[0]).__name__}."
            )
        labels = parameters + ("data",) * (len(args) - len(parameters))
        args = tuple(map(_held, args, labels))
        kwargs = {key: _held(value, key) for key, value in kwargs.items()}
        stream = current_stream()
        uses, start = stream.uses, stream.position
        with collect_corrections() as corrections:
            result = function(*args, **kwargs)
        span = (start, stream.position) if stream.uses != uses else None
        call = Call(name, args, kwargs, span, function.__module__, tuple(corrections))
        return with_record(result, call)

    for owner in owners:
        setattr(owner, name, recording)
    VERBS.append(recording)
    return cast(Function, recording)


def _held(value: Any, name: str) -> Any:
    if is_frame(value):
        return snapshot(as_frame(value, name))
    return value.copy() if type(value) in (list, dict) else value


def _owners(
    function: Callable[..., Any], parameters: tuple[str, ...]
) -> tuple[tuple[type, ...], bool]:
    """The tidyval classes that the first argument may be, and whether it may be nothing else."""
    annotation = function.__annotations__.get(parameters[0]) if parameters else None
    members: list[Any]
    if isinstance(annotation, str):
        members = [function.__globals__.get(part.strip()) for part in annotation.split("|")]
    else:
        members = list(getattr(annotation, "__args__", [annotation]))
    owners = tuple(m for m in members if isinstance(m, type) and issubclass(m, Recorded))
    is_union = isinstance(annotation, str) or "Union" in type(annotation).__name__
    if not is_union and owners != (annotation,):
        return (), False
    return owners, len(owners) == len(members)
