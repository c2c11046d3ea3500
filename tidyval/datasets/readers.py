"""Reading files with R's defaults. Where a file does not fit the reader, the error says why."""

from collections.abc import Sequence

import polars as pl

from tidyval.core.arguments import check_choice, check_flag, check_strings
from tidyval.core.errors import ArgumentError, warn
from tidyval.core.factors import as_factor
from tidyval.core.names import make_name, make_unique, repaired
from tidyval.datasets.cells import read_cells
from tidyval.datasets.column_types import (
    FRACTION,
    NUMBER,
    Marks,
    plain_numbers,
    typed,
    whole_numbers,
    without,
)
from tidyval.datasets.plain_tables import Numbers
from tidyval.datasets.sources import File


def read_delim(
    file: File,
    delim: str,
    *,
    col_names: bool | Sequence[str] = True,
    na: str | Sequence[str] = ("", "NA"),
    skip: int = 0,
    decimal_mark: str = ".",
    grouping_mark: str | None = None,
    encoding: str = "utf8",
) -> pl.DataFrame:
    """Read delimited text as readr does: see `read_csv`.

    `grouping_mark` stands between thousands. With a decimal comma it is a point by default, if
    the file shows that 2.500 is not two and a half.
    """
    check_choice(decimal_mark, "decimal_mark", (".", ","))
    check_choice(grouping_mark, "grouping_mark", [None, *".,' ".replace(decimal_mark, "")])
    na = check_strings(na, "na")
    is_plain = Marks(decimal_mark, grouping_mark) == Marks() and "" in na
    numbers = Numbers(NUMBER, na) if is_plain else None
    titles, cells = read_cells(file, delim, col_names is True, skip, encoding, numbers)
    if titles is None:
        usual = [f"X{at + 1}" for at in range(len(cells))]
        titles = usual if col_names is False else list(check_strings(col_names, "col_names"))
        if len(titles) != len(cells):
            raise ArgumentError(f"`col_names` has {len(titles)} names for {len(cells)} columns.")
    elif len(titles) < len(cells):
        # The nameless column is R's row names, unless each line ends in a stray separator.
        titles = ["", *titles] if (cells[-1] != "").any() else [*titles, ""]
    marks = _marks(cells, decimal_mark, grouping_mark)
    columns = plain_numbers(cells, na) if marks == Marks() else {}
    names = repaired(titles)
    for at, name in enumerate(names):
        if at not in columns:
            columns[at] = typed(without(cells[at].str.strip_chars(), na), name, marks, readr=True)
        if not titles[at] and columns[at].null_count() == len(columns[at]):
            warn(f"Column {name!r} has no name and no values. Lines may end in a stray separator.")
    return _noting_empty_rows(pl.DataFrame([columns[at].alias(n) for at, n in enumerate(names)]))


def _marks(cells: Sequence[pl.Series], decimal: str, grouping: str | None) -> Marks:
    if decimal == "," and grouping is None:
        telling = r"^\s*[-+]?([\d.]*\d,\d+|[1-9]\d{0,2}(\.\d{3}){2,})\s*$"
        grouping = "." if any(column.str.contains(telling).any() for column in cells) else None
    return Marks(decimal, grouping)


def _noting_empty_rows(frame: pl.DataFrame) -> pl.DataFrame:
    """R keeps them too, and they count towards every split."""
    if frame.width > 1 and all(column.has_nulls() for column in frame):
        empty = frame.select(pl.all_horizontal(pl.all().is_null()).sum()).item()
        if empty:
            warn(f"{empty} of the rows have no values. As in R, they are kept.")
    return frame


def read_csv(
    file: File,
    col_names: bool | Sequence[str] = True,
    *,
    na: str | Sequence[str] = ("", "NA"),
    skip: int = 0,
    encoding: str = "utf8",
) -> pl.DataFrame:
    """Read comma-separated values as readr does.

    Empty cells and `NA` are missing. Each column's type comes from all its rows: logical, double,
    ISO date or time, or else string. `skip` passes over title lines, and `col_names` is False or
    a list of names if there is no header. Unlike readr, it never reads `1,5` as 15.
    A file whose name ends in .gz, .bz2 or .xz is unpacked.
    """
    return read_delim(file, ",", col_names=col_names, na=na, skip=skip, encoding=encoding)


def read_csv2(
    file: File,
    col_names: bool | Sequence[str] = True,
    *,
    na: str | Sequence[str] = ("", "NA"),
    skip: int = 0,
    encoding: str = "utf8",
) -> pl.DataFrame:
    """Read values separated by semicolons, with decimal commas: see `read_csv`."""
    return read_delim(
        file, ";", col_names=col_names, na=na, skip=skip, decimal_mark=",", encoding=encoding
    )


def read_tsv(
    file: File,
    col_names: bool | Sequence[str] = True,
    *,
    na: str | Sequence[str] = ("", "NA"),
    skip: int = 0,
    encoding: str = "utf8",
) -> pl.DataFrame:
    """Read values separated by tabs: see `read_csv`."""
    return read_delim(file, "\t", col_names=col_names, na=na, skip=skip, encoding=encoding)


def read_dot_csv(
    file: File,
    header: bool = True,
    sep: str = ",",
    *,
    dec: str = ".",
    na_strings: str | Sequence[str] = "NA",
    skip: int = 0,
    check_names: bool = True,
    stringsAsFactors: bool = False,
    fileEncoding: str = "utf8",
) -> pl.DataFrame:
    """Base R's `read.csv`.

    Unlike `read_csv`, it makes names syntactic, reads whole numbers as integers, leaves dates as
    strings, keeps a string's spaces and an empty string, and leaves out row names.
    """
    check_choice(dec, "dec", (".", ","))
    check_flag(check_names, "check_names")
    check_flag(stringsAsFactors, "stringsAsFactors")
    na_strings = check_strings(na_strings, "na_strings")
    numbers = Numbers(FRACTION, na_strings) if dec == "." else None
    titles, cells = read_cells(file, sep, check_flag(header, "header"), skip, fileEncoding, numbers)
    if titles is None:
        titles = [f"V{at + 1}" for at in range(len(cells))]
    elif len(titles) < len(cells):
        cells = cells[1:] if (cells[-1] != "").any() else cells[:-1]
    marks, columns = _marks(cells, dec, None), {}
    names = make_unique(map(make_name, titles) if check_names else titles)
    for name, text in zip(names, cells, strict=True):
        written = text if text.dtype.is_float() else without(text, na_strings)
        if (parsed := text if written is text else whole_numbers(written)) is not None:
            columns[name] = parsed
            continue
        columns[name] = typed(without(written.str.strip_chars(), [""]), name, marks, readr=False)
        if columns[name].dtype == pl.String:
            columns[name] = as_factor(written) if stringsAsFactors else written
    return _noting_empty_rows(pl.DataFrame(columns))
