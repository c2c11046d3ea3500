"""The decorator that makes one function a verb, a method and a recorded call."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, Unpack, overload

from tidyval.core.corrections import collect_corrections
from tidyval.core.errors import ArgumentError
from tidyval.random.stream import current_stream
from tidyval.verbs.calling import call_checker, held
from tidyval.verbs.foreign import InR
from tidyval.verbs.r_form import Declared, RForm, declared_form
from tidyval.verbs.record import Call, Recorded, with_record

Function = TypeVar("Function", bound=Callable[..., Any])

VERBS: dict[Callable[..., Any], RForm] = {}
"""Every verb, with its form in R. A generic such as `fit` is here once for each class."""


@overload
def verb(function: Function, /) -> Function: ...
@overload
def verb(package: str, /, **declared: Unpack[Declared]) -> Callable[[Function], Function]: ...
def verb(given: Any, /, **declared: Unpack[Declared]) -> Any:
    """Record each call on its result, and make the function a method of its first argument.

    The first argument's annotation names the classes, which the function's module must import at
    run time. Frame arguments arrive as polars frames that the caller can no longer change.

    Write `@verb` above a function of your own. One that mirrors an R function names its package,
    and what else differs there, as in `@verb("rsample", columns="strata")`.
    """
    if isinstance(given, str):
        return lambda function: _recorded(
            function, declared_form(given, function.__name__, declared)
        )
    return _recorded(given, RForm(None, given.__name__))


def _recorded(function: Callable[..., Any], form: RForm) -> Callable[..., Any]:
    name = function.__name__
    parameters = function.__code__.co_varnames[: function.__code__.co_argcount]
    owners, only_owners = _owners(function, parameters)

    check_call = call_checker(function)

    @wraps(function)
    def recording(*args: Any, **kwargs: Any) -> Any:
        if args and isinstance(args[0], InR):
            return args[0].call(name, *args[1:], **kwargs)
        if only_owners and not args and not isinstance(kwargs.get(parameters[0]), owners):
            args = (kwargs.pop(parameters[0]),) if parameters[0] in kwargs else ()
        if only_owners and args and not isinstance(args[0], owners):
            if isinstance(args[0], Recorded) and callable(
                own := getattr(type(args[0]), name, None)
            ):
                return own(*args, **kwargs)
            wanted = " or ".join(owner.__name__ for owner in owners)
            raise ArgumentError(
                f"{name}() needs a {wanted} as `{parameters[0]}`, not {type(args[0]).__name__}."
            )
        labels = parameters + ("data",) * (len(args) - len(parameters))
        check_call(args, kwargs)
        if kwargs.get("lazy") is True and "lazy" in (function.__kwdefaults__ or ()):
            # The result is a query, which has no record, and its input must not be collected.
            return function(*args, **kwargs)
        args = tuple(map(held, args, labels))
        kwargs = {key: held(value, key) for key, value in kwargs.items()}
        stream = current_stream()
        uses, start = stream.uses, stream.position
        with collect_corrections() as corrections:
            result = function(*args, **kwargs)
        span = (start, stream.position) if stream.uses != uses else None
        call = Call(name, args, kwargs, span, form, function.__module__, tuple(corrections))
        return with_record(result, call)

    for owner in owners:
        _check_name_is_free(owner, name, function)
    for owner in owners:
        setattr(owner, name, recording)
    VERBS[recording] = form
    return recording


def _check_name_is_free(owner: type, name: str, function: Callable[..., Any]) -> None:
    """A verb may replace only an earlier definition of itself, as when a cell is run again."""
    if function.__module__.startswith("tidyval."):
        return
    earlier = getattr(owner, name, None)
    is_taken = hasattr(owner, name) or name in getattr(owner, "__dataclass_fields__", ())
    if is_taken and getattr(earlier, "__module__", None) != function.__module__:
        raise ArgumentError(
            f"{owner.__name__} already has `{name}`, which this verb would replace. "
            "Give the verb another name."
        )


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
