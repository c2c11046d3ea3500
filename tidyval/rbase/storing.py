"""Saving and loading objects.

R's formats cannot hold tidyval's models. Such an object goes into a file of tidyval's own beside
the one that is named, so that a model which R saved under that name is not lost.
"""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from tidyval import storage
from tidyval.rbase.columns import column
from tidyval.rbase.row_names import RowNamed, carrying
from tidyval.rbase.values import Matrix, Named, labelled

__all__ = ["load_beside", "save_beside"]


def _beside(file: str) -> Path:
    return Path(f"{file}.tidyval").expanduser()


def _packed(x: Any) -> Any:
    """The value in classes that `tv.save` knows. Tuples are free to tag the others."""
    if isinstance(x, Named):
        return ("named", dict(x))
    if isinstance(x, Matrix):
        return ("matrix", np.asarray(x), x.index, x.columns)
    if isinstance(x, RowNamed):
        return ("row names", _packed(x.bare()), x.row_names)
    if isinstance(x, pl.DataFrame) and pl.Object in x.dtypes:
        return ("frame", {c.name: _packed(c) for c in x})
    if isinstance(x, pl.Series) and x.dtype == pl.Object:
        return ("objects", _packed(x.to_list()))
    if type(x) is dict:
        return {name: _packed(item) for name, item in x.items()}
    return list(map(_packed, x)) if type(x) in (list, tuple) else x


def _unpacked(x: Any) -> Any:
    if type(x) is tuple:
        match x:
            case ("named", values):
                return Named(values)
            case ("matrix", cells, rows, columns):
                return labelled(cells, rows, columns)
            case ("frame", columns):
                return pl.DataFrame(_unpacked(columns))
            case ("row names", frame, names):
                return carrying(_unpacked(frame), names)
            case ("objects", items):
                return column(_unpacked(items))
    if type(x) is dict:
        return {name: _unpacked(item) for name, item in x.items()}
    return list(map(_unpacked, x)) if type(x) is list else x


def save_beside(object: Any, file: str) -> None:
    """Write any value of a translated script to `file` + ".tidyval"."""
    storage.save(_packed(object), _beside(file))


def load_beside(file: str) -> Any:
    """Read what `save_beside` wrote."""
    return _unpacked(storage.load(_beside(file)))
