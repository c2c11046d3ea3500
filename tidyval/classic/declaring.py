"""`@verb` for the functions of R's modelling packages."""

from collections.abc import Callable
from typing import Unpack

from tidyval.verbs import decorator
from tidyval.verbs.decorator import Function
from tidyval.verbs.r_form import Declared


def verb(package: str, /, **declared: Unpack[Declared]) -> Callable[[Function], Function]:
    declared["classic"] = True
    return decorator.verb(package, **declared)
