"""What there is to compare of each kind of object.

To cover a new class, register a function with `probes_of` in a module of `stages`.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import singledispatch
from typing import Any

import polars as pl

from tidyval.core.corrections import SWITCHED_OFF
from tidyval.core.frozen import frozen
from tidyval.r.script.statement import Statement


@frozen
class Probe:
    """One quantity: our value of it, and R code that reads it from the replayed object `x`.

    The code may also use `data`, the frame that the object's call was given, and runs after
    `set.seed(1)`. `parities` replaces the tolerances that the object inherits, and `corrections`
    are those made while computing `ours`. `chances` holds our class probabilities, which can show
    a class to be a tie. `follows` names the earlier probe that this one is computed from, with the
    function that does so. `obstacle` says why there is nothing to compare. What is not `compared`
    is only fetched, for `with_rs_numbers`. `doubt` says why a difference would be no sure fault.
    """

    stage: str
    quantity: str
    ours: Any = None
    code: str = ""
    parities: frozenset[str] | None = None
    corrections: tuple[str, ...] = ()
    chances: pl.DataFrame | None = None
    follows: tuple[str, Callable[[Any], Any]] | None = None
    obstacle: str | None = None
    compared: bool = True
    doubt: str | None = None

    @property
    def noted(self) -> list[str]:
        return [name for name in self.corrections if not name.startswith(SWITCHED_OFF)]


@singledispatch
def probes_of(value: object, statement: Statement) -> Iterable[Probe]:
    """The quantities of a statement's value, in the order in which they are computed."""
    return ()


@singledispatch
def engine_probes(fit: object, x: str) -> Iterable[Probe]:
    """The quantities of an engine's own object, which the R code `x` gives."""
    return ()


RESHAPES: list[Callable[[pl.DataFrame, str, Statement], tuple[pl.DataFrame, str]]] = []
"""Each gives a frame and R's code for it in one layout, where the two are known to have others."""


@singledispatch
def with_rs_numbers(value: object, answers: Mapping[str, Any]) -> Any:
    """Our object as it would be with R's answers, by quantity; None if that cannot be made.

    Later calls are repeated on it, to show that they differ only because their input does.
    """
    return None
