"""The readers, and the options of readers, that tidyval itself does not have."""

import csv
import io
import itertools
import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from tidyval import datasets
from tidyval.core.arguments import check_choice, check_whole
from tidyval.core.errors import (
    ArgumentError,
    DataError,
    collect_warnings,
    import_extra,
)
from tidyval.core.factors import as_factor, factor_dtype
from tidyval.core.names import repaired
from tidyval.datasets.cells import read_cells
from tidyval.datasets.column_types import without
from tidyval.datasets.sources import content_of
from tidyval.rbase.columns import strings
from tidyval.rbase.files import readLines, textConnection
from tidyval.rbase.formatting import parse_number
from tidyval.rbase.frames import strings_as_factors
from tidyval.rbase.row_names import carrying
from tidyval.rbase.times import as_Date, as_POSIXct
from tidyval.rbase.values import cycled, elements, vector

__all__ = [
    "fread", "parse_double", "parse_factor", "parse_integer", "parse_logical", "read_dot_table",
    "read_excel", "read_spaced", "read_typed", "scan", "separator_of",
]  # fmt: skip


_CLASSES = {
    "numeric": "double",
    "NULL": "skip",
    "Date": "date",
    "POSIXct": "datetime",
    "factor": "sorted factor",
}


def _rows(
    file: str, sep: str, quote: str, comment: str, skip: int, encoding: str
) -> list[list[str]]:
    try:
        lines = content_of(file).decode(encoding).removeprefix("\ufeff").splitlines()
    except (UnicodeError, LookupError) as error:
        raise DataError(f"{file} is not {encoding} text. Name its encoding.") from error
    lines = lines[check_whole(skip, "skip", 0) :]
    if not sep:
        try:
            return [row for line in lines if (row := _fields(line, quote, comment))]
        except ValueError as error:
            raise DataError(f"{file} has a quote that is not closed on its line.") from error
    if comment:
        kept = re.compile(f'(?:"[^"]*"|[^{re.escape(comment)}])*')
        lines = [found[0] for line in lines if (found := kept.match(line))]
    quoting: dict[str, Any] = {"quotechar": quote[0]} if quote else {"quoting": csv.QUOTE_NONE}
    return [
        row for row in csv.reader((f"{line}\n" for line in lines), delimiter=sep, **quoting) if row
    ]


def _fields(line: str, quote: str, comment: str) -> list[str]:
    if not any(mark in line for mark in quote + comment):
        return line.split()
    reader = shlex.shlex(line, posix=True)
    reader.whitespace_split, reader.escape = True, ""
    reader.quotes, reader.commenters = quote, comment
    return list(reader)


def _as_csv(rows: list[list[str]]) -> str:
    """The path of a plain file that holds the rows."""
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL, lineterminator="\n").writerows(rows)
    return textConnection(text.getvalue().removesuffix("\n"))


def read_dot_table(
    file: str,
    header: bool = False,
    sep: str = "",
    *,
    quote: str = "\"'",
    dec: str = ".",
    na_strings: Any = "NA",
    colClasses: Any = None,
    skip: int = 0,
    check_names: bool = True,
    comment_char: str = "#",
    stringsAsFactors: bool = False,
    fileEncoding: str = "utf-8",
) -> pl.DataFrame:
    """R's `read.table`. With no `sep`, fields stand between any spaces."""
    rows = _rows(file, sep, quote, comment_char, skip, fileEncoding)
    has_row_names = len(rows) > 1 and len(rows[0]) == len(rows[1]) - 1
    has_header, copy = header or has_row_names, _as_csv(rows)
    try:
        frame = datasets.read_dot_csv(
            copy, has_header, dec=dec, na_strings=vector(na_strings).cast(pl.String).to_list(),
            check_names=check_names, stringsAsFactors=stringsAsFactors,
        )  # fmt: skip
    finally:
        Path(copy).unlink()
    if colClasses is not None:
        names = list(colClasses) if isinstance(colClasses, Mapping) else frame.columns
        classes = cycled(vector(colClasses), len(names))
        types = {
            n: _CLASSES.get(c, c) for n, c in zip(names, classes, strict=True) if isinstance(c, str)
        }
        cells = itertools.zip_longest(
            *(row[has_row_names:] for row in rows[has_header:]), fillvalue=""
        )
        texts = [without(pl.Series(each), elements(na_strings)) for each in cells]
        frame = _retyped(frame, texts, types, dec)
    return carrying(frame, [row[0] for row in rows[1:]]) if has_row_names else frame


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
    return read_dot_table(
        file, header, dec=dec, na_strings=na_strings, skip=skip, stringsAsFactors=stringsAsFactors
    )


def _retyped(
    frame: pl.DataFrame, texts: Sequence[pl.Series], types: Mapping[str, Any], dec: str
) -> pl.DataFrame:
    """The frame with some columns made anew from their text."""
    written = dict(zip(frame.columns, texts, strict=False))
    changed = {
        n: _parsed(written[n], kind, dec)
        for n, kind in types.items()
        if n in written and kind not in ("guess", "skip")
    }
    skipped = [name for name, kind in types.items() if kind == "skip"]
    return frame.with_columns(**changed).drop(skipped, strict=False)


def _parsed(text: pl.Series, kind: Any, dec: str) -> pl.Series:
    """`kind` is a type's name, or that and its one option: a factor's levels, a date's format."""
    name, option = kind if isinstance(kind, tuple) else (kind, None)
    parsers: dict[str, Callable[[], Any]] = {
        "character": lambda: text,
        "double": lambda: parse_double(text.str.replace(dec, ".", literal=True)),
        "integer": lambda: parse_integer(text),
        "number": lambda: parse_number(text),
        "logical": lambda: parse_logical(text),
        "factor": lambda: parse_factor(text, option),
        "sorted factor": lambda: as_factor(text),
        "date": lambda: as_Date(text, option or "%Y-%m-%d"),
        "datetime": lambda: as_POSIXct(text.str.replace("T", " "), "UTC", option or None),
    }
    return vector(parsers[check_choice(name, "The column's type", parsers)]())


def read_typed(
    file: str,
    delim: str,
    types: Any,
    default: Any = "guess",
    *,
    col_names: Any = True,
    na: Any = ("", "NA"),
    skip: int = 0,
    decimal_mark: str = ".",
    encoding: str = "utf8",
) -> pl.DataFrame:
    """readr's reading with columns' `types`, by name or in order, and a `default` for the rest."""
    missing, titles = (
        elements(na),
        col_names if isinstance(col_names, bool) else elements(col_names),
    )
    with collect_warnings():
        # What is said of guessed types does not hold for those that are given.
        frame = datasets.read_delim(
            file,
            delim,
            col_names=titles,
            na=missing,
            skip=skip,
            decimal_mark=decimal_mark,
            encoding=encoding,
        )
    cells = read_cells(file, delim, col_names is True, skip, encoding, None).columns
    named = types if isinstance(types, Mapping) else dict(zip(frame.columns, types, strict=False))
    texts = [without(each.str.strip_chars(), missing) for each in cells]
    return _retyped(frame, texts, dict.fromkeys(frame.columns, default) | dict(named), decimal_mark)


def parse_double(x: Any) -> pl.Series:
    """The number that each string is, or missing."""
    return strings(vector(x)).str.strip_chars().cast(pl.Float64, strict=False).fill_nan(None)


def parse_integer(x: Any) -> pl.Series:
    """The whole number that each string is, or missing."""
    return strings(vector(x)).str.strip_chars().cast(pl.Int64, strict=False)


def parse_logical(x: Any) -> pl.Series:
    """The truth value that each string is, or missing."""
    words = dict.fromkeys(("t", "true", "1"), True) | dict.fromkeys(("f", "false", "0"), False)
    text = strings(vector(x)).str.strip_chars().str.to_lowercase()
    return text.replace_strict(words, default=None, return_dtype=pl.Boolean)


def parse_factor(x: Any, levels: Any = None, ordered: bool = False) -> pl.Series:
    """A factor with these levels, or with its own in order of appearance."""
    text = strings(vector(x))
    kept = (
        text.drop_nulls().unique(maintain_order=True) if levels is None else strings(vector(levels))
    )
    return text.cast(factor_dtype(kept.to_list(), ordered), strict=False)


def separator_of(file: str) -> str:
    """The commonest of the usual separators in a file's first line."""
    line = re.sub(rb'"[^"]*"', b"", content_of(file).partition(b"\n")[0])
    found = max(",\t;|", key=lambda mark: line.count(mark.encode()))
    return found if found.encode() in line or b" " not in line.strip() else " "


def fread(
    input: str,
    sep: str = "auto",
    *,
    header: Any = "auto",
    dec: str = ".",
    na_strings: Any = "NA",
    skip: int = 0,
    stringsAsFactors: bool = False,
    check_names: bool = False,
    encoding: str = "utf-8",
) -> pl.DataFrame:
    """data.table's reader, which finds the separator, and a header unless it holds a number."""
    file = textConnection(input) if "\n" in input else input
    sep = separator_of(file) if sep == "auto" else sep
    encoding = "utf-8" if encoding == "unknown" else encoding
    top, *rows = (
        [cell.strip() for cell in row]
        for row in _rows(file, sep.strip(" "), '"', "", skip, encoding)
    )
    has_header = parse_double(top).null_count() == len(top) if header == "auto" else header
    top = [name or f"V{at}" for at, name in enumerate(top, 1)] if has_header else top
    copy = _as_csv([top, *rows])
    try:
        frame = datasets.read_dot_csv(
            copy, has_header, dec=dec, na_strings=elements(na_strings), check_names=check_names
        )
    finally:
        Path(copy).unlink()
    is_dated = (
        c
        for c in frame
        if c.dtype == pl.String
        and c.str.contains(r"^(\d{4}-\d\d-\d\d)?$").all()
        and (c != "").any()
    )
    frame = frame.with_columns(c.str.to_date("%Y-%m-%d", strict=False) for c in is_dated)
    return strings_as_factors(frame) if stringsAsFactors else frame


def scan(file: str, what: Any = 0.0, *, sep: str = "", skip: int = 0) -> pl.Series:
    """All the fields of a file, as numbers, or as strings if `what` is one."""
    rows = (
        [readLines(file).to_list()[skip:]]
        if sep == "\n"
        else _rows(file, sep, "\"'", "", skip, "utf-8")
    )
    fields = without(pl.Series([field for row in rows for field in row], dtype=pl.String), ["NA"])
    return fields if vector(what).dtype == pl.String else fields.str.strip_chars().cast(pl.Float64)


def read_excel(
    path: str,
    sheet: int | str | None = 1,
    range: str | None = None,
    col_names: Any = True,
    *,
    na: Any = "",
    skip: int = 0,
) -> pl.DataFrame:
    """A sheet, by its name or its number from 1. As in readxl, all numbers are doubles.

    `range` is a block of cells, such as "B2:D10".
    """
    import_extra("fastexcel", "data", "Reading a workbook")
    options: dict[str, Any] = {}
    if range is not None:
        block = re.fullmatch(r"(?:(.+)!)?([A-Z]+)(\d+):([A-Z]+)(\d+)", range)
        if block is None:
            raise ArgumentError(f"`range` must be a block such as 'B2:D10', not {range!r}.")
        sheet, skip = block[1] or sheet, int(block[3]) - 1
        options = {
            "use_columns": f"{block[2]}:{block[4]}",
            "n_rows": int(block[5]) - skip - (col_names is True),
        }
    if skip or range is not None:
        options["header_row" if col_names is True else "skip_rows"] = check_whole(skip, "skip", 0)
    which: dict[str, Any] = {"sheet_name" if isinstance(sheet, str) else "sheet_id": sheet or 1}
    frame: pl.DataFrame = pl.read_excel(
        Path(path).expanduser(),
        read_options=options or None,
        has_header=col_names is True,
        infer_schema_length=None,
        drop_empty_rows=False,
        drop_empty_cols=False,
        **which,
    )
    given = (
        frame.columns
        if col_names is True
        else [""] * frame.width
        if col_names is False
        else elements(col_names)
    )
    titles = repaired(["" if name.startswith("__UNNAMED__") else name for name in given])
    frame = frame.rename(dict(zip(frame.columns, titles, strict=True)))
    if missing := [word for word in elements(na) if word]:
        frame = frame.with_columns(
            _without_marks(c, missing) for c in frame if c.dtype == pl.String
        )
    return frame.cast({pl.selectors.integer(): pl.Float64})


def _without_marks(text: pl.Series, missing: list[str]) -> pl.Series:
    """Numbers, if only the marks for missing values made the column text."""
    kept = without(text, missing)
    numbers = parse_double(kept)
    is_numeric = text.null_count() < kept.null_count() == numbers.null_count()
    return (numbers if is_numeric else kept).alias(text.name)
