"""The `tune()` marker, and how a specification reports where it holds one."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from tidyval.core.errors import ArgumentError, listing
from tidyval.core.frozen import frozen
from tidyval.verbs.decorator import verb
from tidyval.verbs.record import Recorded


@frozen
class Tune(Recorded):
    """An argument whose value a search will choose."""

    id: str = ""

    def __repr__(self) -> str:
        return f"tune({self.id!r})" if self.id else "tune()"


@verb("hardhat")
def tune(id: str = "") -> Tune:
    """Mark an argument of a step or a model for tuning; `id` names it in grids and results.

    >>> tv.tune("knots")
    tune('knots')
    """
    if not isinstance(id, str):
        raise ArgumentError(f"`id` must be a name, not {id!r}. Give the values to try in `grid`.")
    # Results have columns of the first two names, and polars reads the others as patterns.
    if id in (".config", ".iter", "*") or (id.startswith("^") and id.endswith("$")):
        raise ArgumentError(f"`id` cannot be {id!r}. Choose a plain name.")
    return Tune(id)


class Tunable(NamedTuple):
    """One argument that holds `tune()`, with the columns of R's `tune_args`."""

    id: str
    name: str
    source: Literal["model_spec", "recipe", "tailor"]
    component: str
    component_id: str


def is_bare_tune(value: object) -> bool:
    """Whether it is a `tune()` that takes its argument's name as its id."""
    return isinstance(value, Tune) and not value.id


def marked(arguments: Mapping[str, Any]) -> dict[str, str]:
    """The id of each argument that holds `tune()`, by argument name."""
    return {name: value.id or name for name, value in arguments.items() if isinstance(value, Tune)}


def chosen(arguments: Mapping[str, Any], values: Mapping[str, Any]) -> dict[str, Any]:
    """The value, looked up by id, for each marked argument that has one."""
    return {name: values[id] for name, id in marked(arguments).items() if id in values}


def check_tuned(tunables: list[Tunable], action: str) -> None:
    """Refuse to train while an argument still holds `tune()`."""
    if tunables:
        raise ArgumentError(
            f"Cannot {action} while {listing(t.id for t in tunables)} is marked with tune(). "
            "Give it a value, or search with tune_grid() and then call finalize_workflow()."
        )
