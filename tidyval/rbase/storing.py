"""Saving and loading objects, and the readers that tidyval itself does not have.

R's formats cannot hold tidyval's models. Such an object goes into a file of tidyval's own beside
the one that is named, so that a model which R saved under that name is not lost.
"""

import shlex
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import polars as pl

from tidyval import datasets, storage
from tidyval.core.arguments import check_whole
from tidyval.core.errors import DataError, import_extra
from tidyval.rbase.values import Matrix, Named, column, labelled, vector

__all__ = ["load_beside", "read_excel", "read_spaced", "save_beside"]


def _beside(file: str) -> Path:
    return Path(f"{file}.tidyval").expanduser()


def _packed(x: Any) -> Any:
    """The value in classes that `tv.save` knows. Tuples are free to tag the others."""
    if isinstance(x, Named):
        return ("named", dict(x))
    if isinstance(x, Matrix):
        return ("matrix", np.asarray(x), x.index, x.columns)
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


def read_spaced(
    file: str,
    header: bool = False,
    *,
    dec: str = ".",
    na_strings: Any = "NA",
    skip: int = 0,
    stringsAsFactors: bool = False,
) -> pl.DataFrame:
    """R's `read.table` for fields between any spaces, with comments after `#`."""
    lines = Path(file).expanduser().read_text("utf-8-sig").splitlines()
    try:
        rows = [row for line in lines[check_whole(skip, "skip", 0) :] if (row := _fields(line))]
    except ValueError as error:
        raise DataError(f"{file} has a quote that is not closed on its line.") from error
    quoted = (",".join('"' + cell.replace('"', '""') + '"' for cell in row) for row in rows)
    has_header = header or (len(rows) > 1 and len(rows[0]) == len(rows[1]) - 1)
    with TemporaryDirectory() as folder:
        copy = Path(folder, Path(file).stem + ".csv")
        copy.write_text("\n".join(quoted) + "\n", "utf-8")
        missing = vector(na_strings).to_list()
        return datasets.read_dot_csv(
            copy, has_header, dec=dec, na_strings=missing, stringsAsFactors=stringsAsFactors
        )


def _fields(line: str) -> list[str]:
    reader = shlex.shlex(line, posix=True)
    reader.whitespace_split, reader.escape = True, ""
    return list(reader)


def read_excel(path: str, sheet: int | str = 1, *, skip: int = 0) -> pl.DataFrame:
    """A sheet, by its name or its number from 1. As in readxl, all numbers are doubles."""
    import_extra("fastexcel", "data", "Reading a workbook")
    which: dict[str, Any] = {"sheet_name" if isinstance(sheet, str) else "sheet_id": sheet}
    frame: pl.DataFrame = pl.read_excel(
        Path(path).expanduser(),
        read_options={"header_row": check_whole(skip, "skip", 0)} if skip else None,
        infer_schema_length=None,
        drop_empty_rows=False,
        drop_empty_cols=False,
        **which,
    )
    return frame.cast({pl.selectors.integer(): pl.Float64})
