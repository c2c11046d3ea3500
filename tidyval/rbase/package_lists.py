"""A package's list, whose matrices keep the names that numpy's arrays have no place for."""

from typing import Any

from tidyval.core.wire import ATOMIC, Wire, attribute
from tidyval.rbase.values import labelled

__all__ = ["data_with_dimnames"]


def data_with_dimnames(name: str, package: str) -> Any:
    """`tv.data` for a list, with the names of its matrices' rows and columns."""
    from tidyval.datasets.packages import package_data

    return package_data(package).load(name, special=named_matrix)


def named_matrix(wire: Wire, path: tuple[int, ...]) -> Any:
    from tidyval.datasets.r_values import Reader, dimension_names

    if not path or wire[0] not in ATOMIC or len(attribute(wire, "dim")) != 2:
        return None
    return labelled(Reader().value(wire), dimension_names(wire, 0), dimension_names(wire, 1))
