"""Where a signature departs from R's formals."""

import inspect
import math
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from tools.parity.surface import CLASSES, Function, RFunction

_VARIADIC = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)


class Deviation(NamedTuple):
    """`kind` is "left out", "added", "moved" or "default"."""

    function: str
    kind: str
    argument: str


def deviations(function: Function) -> set[Deviation]:
    """Those from the R method that each of our methods mirrors, or else from the nearest one."""
    found: set[tuple[str, str]] = set()
    for method in function.methods or [function.value]:
        twins = _of_class(function, method) if function.methods else function.twins
        # R's generic, and a default method that only refuses, hide the arguments behind dots.
        twins = [t for t in twins if list(t.arguments)[1:] != ["..."]] or twins
        twins = twins[1:] if len(twins) > 1 and twins[0] is function.twins[0] else twins
        found.update(min((list(_compare(method, twin)) for twin in twins), key=len, default=[]))
    return {Deviation(function.name, kind, argument) for kind, argument in found}


def _of_class(function: Function, method: Callable[..., Any]) -> list[RFunction]:
    owners = re.findall(r"\w+", str(next(iter(method.__annotations__.values()))))
    names = [f"{function.name}.{CLASSES[owner]}" for owner in owners if owner in CLASSES]
    return [twin for twin in function.twins if twin.name in names][:1]


def _key(name: str) -> str:
    return name.strip("._").replace(".", "_")


def _compare(ours: Callable[..., Any], theirs: RFunction) -> Iterator[tuple[str, str]]:
    every = list(inspect.signature(ours).parameters.values())
    mine = {_key(p.name): p for p in every if p.kind not in _VARIADIC}
    r = {_key(name): default for name, default in theirs.arguments.items() if name != "..."}
    yield from (("left out", name) for name in r if name not in mine)
    yield from (("added", name) for name in mine if name not in r)
    # Only an argument that can go by position has a place. It must be R's place exactly.
    places = list(map(_key, theirs.arguments))
    for place, parameter in enumerate(every):
        name = _key(parameter.name)
        has_place = parameter.kind is parameter.POSITIONAL_OR_KEYWORD and name in r
        # After R's dots, whose key is empty, arguments go by name alone.
        if has_place and places.index(name) != place and "" not in places[: places.index(name)]:
            yield "moved", name
            break
    for name in mine.keys() & r.keys():
        if not _is_same_default(mine[name].default, r[name]):
            yield "default", name


def _is_same_default(ours: Any, theirs: Any) -> bool:
    """None stands for an argument that R may find missing, and for NULL and NA."""
    if theirs == "computed":
        return ours is not inspect.Parameter.empty
    if not theirs:
        return ours is inspect.Parameter.empty or ours is None
    values = theirs[0]
    if ours is None:
        return values in ([], [None], ["NA"])
    if isinstance(ours, str):
        # Several strings are the choices, of which R takes the first.
        return values[:1] == [ours]
    given = list(ours) if isinstance(ours, tuple | list) else [ours]
    return len(given) == len(values) and all(map(_is_same_value, given, values))


def _is_same_value(ours: Any, theirs: Any) -> bool:
    if isinstance(ours, float) and (isinstance(theirs, int | float) or theirs in ("Inf", "-Inf")):
        return math.isclose(ours, float(theirs), rel_tol=1e-12)
    return bool(ours == theirs)
