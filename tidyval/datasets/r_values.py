"""R's data as Python values: frames, vectors, matrices and lists."""

from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.names import repaired
from tidyval.core.wire import ATOMIC, Wire, attribute, to_series
from tidyval.rlang.syntax.nodes import Apply, Argument, Constant, Node, Symbol

Special = Callable[[Wire, tuple[int, ...]], Any]
"""Gives the value of a wire that has a form of its own, else None. It is told R's way to it."""


class NoPythonForm(DataError):
    """A value is, or holds, something that only R can use, such as a function or a formula."""


class Reader:
    """Turns wires into values. `rownames` names a first column for the row names of each table."""

    def __init__(self, rownames: str | None = None, special: Special | None = None) -> None:
        if not isinstance(rownames, str | None):
            raise ArgumentError(f'`rownames` must name a column, such as "id", not {rownames!r}.')
        self.rownames, self.special = rownames, special

    def value(self, wire: Wire, path: tuple[int, ...] = ()) -> Any:
        if self.special and (value := self.special(wire, path)) is not None:
            return value
        kind, data, _ = wire
        if kind in ("NULL", "raw"):
            return data
        if is_frame(wire):
            return self.frame(wire)
        if kind == "list":
            items = [self.value(item, (*path, at)) for at, item in enumerate(data, 1)]
            return dict(zip(_names(wire), items, strict=True)) if "names" in wire[2] else items
        vector, shape = vector_of(wire), attribute(wire, "dim")
        if len(shape) == 2 and self.rownames is not None:
            return self.matrix_as_frame(wire)
        if len(shape) > 1:
            return vector.to_numpy().reshape(shape, order="F").copy()
        names = attribute(wire, "names") or (dimension_names(wire, 0) if shape else [])
        if self.rownames is not None and names:
            return self._with_names(pl.DataFrame({"value": vector}), names)
        if isinstance(vector.dtype, pl.Enum):
            return vector
        if names and len(set(names)) == len(names):
            return dict(zip(names, vector, strict=True))
        return vector.item() if len(vector) == 1 else vector

    def frame(self, wire: Wire) -> pl.DataFrame:
        return self._with_names(_frame(wire), row_names(wire) if self.rownames else [])

    def matrix_as_frame(self, wire: Wire) -> pl.DataFrame:
        rows, width = attribute(wire, "dim")
        names = dimension_names(wire, 1) or [f"V{at}" for at in range(1, width + 1)]
        vector = vector_of(wire)
        columns = (vector.slice(at * rows, rows) for at in range(width))
        frame = pl.DataFrame(dict(zip(repaired(names), columns, strict=True)))
        return self._with_names(frame, dimension_names(wire, 0))

    def _with_names(self, frame: pl.DataFrame, names: list[str]) -> pl.DataFrame:
        return with_names_first(frame, self.rownames, names)


def with_names_first(frame: pl.DataFrame, column: str | None, names: list[str]) -> pl.DataFrame:
    """The frame with its row names as a first `column`. With no `names`, they count from 1."""
    if column is None:
        return frame
    if column in frame.columns:
        raise ArgumentError(f"The data have a column {column!r}. Give `rownames` another name.")
    labels = pl.Series(names) if names else pl.int_range(1, frame.height + 1, eager=True)
    return pl.DataFrame([labels.cast(pl.String).alias(column), *frame.get_columns()])


def is_frame(wire: Wire) -> bool:
    return wire[0] == "list" and "data.frame" in attribute(wire, "class")


def holds_only_data(wire: Wire) -> bool:
    if wire[0] != "list":
        return wire[0] in (*ATOMIC, "NULL")
    is_object = not {"rsplit", "POSIXlt"}.isdisjoint(attribute(wire, "class"))
    return not is_object and all(map(holds_only_data, wire[1]))


def classes_of(wire: Wire) -> tuple[str, ...]:
    return tuple(attribute(wire, "class") or [wire[0]])


def row_names(wire: Wire) -> list[str]:
    """A frame's own row names: none if they only count its rows."""
    names = attribute(wire, "row.names")
    # R stores the numbers from 1 to n as NA and n.
    if not names or names[0] is None or names == list(range(1, len(names) + 1)):
        return []
    return list(map(str, names))


def dimension_names(wire: Wire, dimension: int) -> list[str]:
    if "dimnames" not in wire[2]:
        return []
    return ["NA" if name is None else name for name in wire[2]["dimnames"][1][dimension][1] or ()]


def _names(wire: Wire) -> list[str]:
    return repaired([name or "" for name in attribute(wire, "names")])


def _frame(wire: Wire) -> pl.DataFrame:
    names = (name or "" for name in attribute(wire, "names"))
    columns = [one for pair in zip(names, wire[1], strict=True) for one in _columns(*pair)]
    if not columns:
        rows = attribute(wire, "row.names")
        return pl.DataFrame(height=abs(rows[1]) if rows and rows[0] is None else len(rows))
    if len({len(column) for column, _ in columns}) > 1:
        raise DataError("The columns of this data frame of R's differ in length.")
    labels = repaired([name for _, name in columns])
    return pl.DataFrame({label: pair[0] for label, pair in zip(labels, columns, strict=True)})


def _columns(name: str, wire: Wire) -> list[tuple[pl.Series, str]]:
    """One column, or those of a matrix or a frame, named as R prints them."""
    if is_frame(wire):
        return [(column, f"{name}.{column.name}") for column in _frame(wire)]
    column = vector_of(wire, name)
    rows, *others = attribute(wire, "dim") or [len(column)]
    width = int(np.prod(others))
    if width == 1:
        return [(column, name)]
    labels = dimension_names(wire, 1)
    labels = labels if len(labels) == width else list(map(str, range(1, width + 1)))
    return [(column.slice(at * rows, rows), f"{name}.{each}") for at, each in enumerate(labels)]


def vector_of(wire: Wire, name: str = "value") -> pl.Series:
    """A vector as a series. Unlike the bridge's own, it takes any time with no zone to be UTC."""
    kind, data, attributes = wire
    classes = attribute(wire, "class")
    if kind == "list" and "POSIXlt" not in classes:
        return _as_lists([_cell(item, name) for item in data])
    if kind not in ATOMIC:
        raise NoPythonForm(f"{name!r} is or holds R's {classes_of(wire)[0]}, which Python lacks.")
    if "integer64" in classes:
        whole = np.frombuffer(data, np.int64)
        return pl.Series(whole).scatter(np.flatnonzero(whole == np.iinfo(np.int64).min), None)
    if "factor" in classes and None in (levels := attribute(wire, "levels")):
        levels = ["NA" if level is None else level for level in levels]
        attributes = attributes | {"levels": ("character", levels, {})}
    if "POSIXct" in classes and not any(attribute(wire, "tzone")[:1]):
        attributes = attributes | {"tzone": ("character", ["UTC"], {})}
    if "hms" in classes:
        attributes = attributes | {"class": ("character", ["difftime"], {})}
    try:
        return to_series((kind, data, attributes), name)
    except pl.exceptions.ComputeError as error:
        raise DataError(
            f"Column {name!r} is in the unknown time zone {attribute(wire, 'tzone')[0]!r}. "
            "Give it a named one in R."
        ) from error


def _cell(wire: Wire, name: str) -> pl.Series | None:
    if wire[0] == "NULL":
        return None
    return _frame(wire).to_struct() if is_frame(wire) else vector_of(wire, name)


def _as_lists(items: list[pl.Series | None]) -> pl.Series:
    types = {item.dtype for item in items if item is not None and len(item)}
    if len(types) > 1 or pl.Object in types:
        return pl.Series(
            [None if item is None else item.to_list() for item in items], dtype=pl.Object
        )
    return pl.Series(items)


def as_constant(wire: Wire) -> Node:
    """A plain vector as the code for it."""
    kind, _, attributes = wire
    if kind == "NULL":
        return Constant(None, "NULL")
    if kind not in ATOMIC or attributes.keys() - {"names"}:
        raise NoPythonForm(f"it holds a {classes_of(wire)[0]}")
    cells = [Constant(cell, kind) for cell in to_series(wire)]  # type: ignore[arg-type]
    names = attribute(wire, "names") or [None] * len(cells)
    return cells[0] if names == [None] else Apply(Symbol("c"), tuple(map(Argument, names, cells)))
