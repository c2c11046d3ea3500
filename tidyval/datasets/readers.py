"""Reading files with R's defaults. Where a file does not fit the reader, the error says why."""

import csv
import re
import warnings
from collections import Counter
from collections.abc import Sequence
from io import TextIOWrapper
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from tidyval.core.arguments import (
    check_choice,
    check_flag,
    check_string,
    check_strings,
    check_whole,
    one_or_more,
)
from tidyval.core.errors import ArgumentError, DataError, import_extra, warn
from tidyval.core.factors import as_factor
from tidyval.core.frames import as_frame, is_frame
from tidyval.core.names import make_name

File: TypeAlias = str | Path

_SEPARATORS = {
    ",": "read_csv()",
    ";": "read_csv2()",
    "\t": "read_tsv()",
    "|": "read_delim(delim='|')",
}
_TRUE, _FALSE = ["T", "TRUE", "True", "true"], ["F", "FALSE", "False", "false"]
_NUMBER = r"^[-+]?((\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|Inf|NaN)$"
_COMMA_NUMBER = r"^[-+]?((\d+|\d{1,3}(\.\d{3})+)(,\d*)?|,\d+)([eE][-+]?\d+)?$"
_TIMES = (("%Y-%m-%d", pl.Date), ("%Y-%m-%dT%H:%M:%S%.f", pl.Datetime("us", "UTC")))
_LOOKS_LIKE = {
    r"^\d{1,2}[-/. ](\d{1,2}|\p{L}{3,9})[-/. ]\d{4}$": "dates that are not in ISO form",
    r"^(\p{Sc} ?[-+]?[\d.,]+|[-+]?[\d.,]+( ?[%\p{Sc}]| \p{L}{1,3}))$": "numbers with units",
}
_MOSTLY = 0.8


def read_delim(
    file: File,
    delim: str,
    *,
    col_names: bool | Sequence[str] = True,
    na: str | Sequence[str] = ("", "NA"),
    skip: int = 0,
    decimal_mark: str = ".",
    encoding: str = "utf8",
) -> pl.DataFrame:
    """Read delimited text as readr does: see `read_csv`."""
    check_choice(decimal_mark, "decimal_mark", (".", ","))
    na = check_strings(na, "na")
    text = _body(file, delim, col_names is True, skip, encoding)
    is_usual = delim in _SEPARATORS and decimal_mark == "." and {*na} == {"", "NA"}
    parsed = _with_doubles(text, delim) if is_usual and col_names is True else None
    titles, cells = parsed or _table(file, text, delim, col_names)
    counts = Counter(titles)
    columns = []
    for at, (title, values) in enumerate(zip(titles, cells, strict=True)):
        name = title if title and counts[title] == 1 else f"{title}...{at + 1}"
        if values.dtype == pl.String:
            values = _typed(_without(values.str.strip_chars(), na), name, decimal_mark, readr=True)
        if not title and values.null_count() == len(values):
            warn(f"Column {name!r} has no name and no values. Lines may end in a stray separator.")
        columns.append(values.alias(name))
    return _noting_empty_rows(pl.DataFrame(columns))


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
    strings, and keeps a string's spaces and an empty string.
    """
    check_choice(dec, "dec", (".", ","))
    check_flag(check_names, "check_names")
    check_flag(stringsAsFactors, "stringsAsFactors")
    na_strings = check_strings(na_strings, "na_strings")
    body = _body(file, sep, check_flag(header, "header"), skip, fileEncoding)
    titles, cells = _table(file, body, sep, header)
    names = [make_name(title) for title in titles] if check_names else titles
    seen: Counter[str] = Counter()
    columns = []
    for at, (name, text) in enumerate(zip(names, cells, strict=True), 1):
        seen[name] += 1
        unique = f"V{at}" if not header else name if seen[name] == 1 else f"{name}.{seen[name] - 1}"
        written = _without(text, na_strings)
        column = _typed(_without(written.str.strip_chars(), ""), unique, dec, readr=False)
        if column.dtype == pl.String:
            column = (as_factor(written) if stringsAsFactors else written).alias(unique)
        columns.append(column)
    return pl.DataFrame(columns)


def read_rds(file: File) -> pl.DataFrame:
    """Read a data frame that R saved with `saveRDS` or `write_rds`. Needs `tidyval[data]`."""
    rdata = import_extra("rdata", "data", "Reading an RDS file")
    path = _existing(file)
    try:
        parsed = rdata.parser.parse_file(path, extension=".rds")
        with warnings.catch_warnings():
            # rdata notes each class that it passes over, such as a tibble's, on the way to a frame.
            warnings.filterwarnings("ignore", "Missing constructor")
            value = rdata.conversion.convert(parsed, _converters(rdata), default_encoding="utf-8")
    except (NotImplementedError, ValueError, EOFError, OSError, AssertionError) as error:
        raise DataError(f"{path} is not an RDS file that can be read ({error}).") from error
    if not is_frame(value):
        raise DataError(f"{path} holds no data frame. Save one from R, or use tidyval.r.eval().")
    return as_frame(value)


def _converters(rdata: Any) -> dict[str, Any]:
    import pandas as pd

    def dates(days: Any, _: object) -> Any:
        series = pl.Series(np.ma.filled(days, np.nan), nan_to_null=True).cast(pl.Int32)
        return series.cast(pl.Date).to_pandas(use_pyarrow_extension_array=True).array

    def times(seconds: Any, _: object) -> Any:
        return pd.to_datetime(seconds, unit="s", utc=True).as_unit("us")

    known = dict(rdata.conversion.DEFAULT_CLASS_MAP)
    return known | {"Date": dates, "POSIXct": times}


def _existing(file: File) -> Path:
    if not isinstance(file, str | Path):
        raise ArgumentError(f"`file` must be a path, not {type(file).__name__}.")
    path = Path(file).expanduser()
    if not path.is_file():
        raise ArgumentError(f"There is no file {str(file)!r}. The working folder is {Path.cwd()}.")
    return path


def _body(file: File, separator: str, has_header: bool, skip: int, encoding: str) -> str:
    """The table's lines, without blank ones."""
    if not isinstance(separator, str) or len(separator.encode()) != 1:
        raise ArgumentError(f"The separator must be one character, not {separator!r}.")
    skip = check_whole(skip, "skip", 0, 2**31)
    text = "".join(_text(file, encoding).split("\n", skip)[skip:]).strip("\n")
    if not text:
        raise DataError(f"{file} has no rows" + (f" after line {skip}." if skip else "."))
    _check_layout(file, text.split("\n", 50)[:50], separator, skip, has_header)
    if re.search(r"\n[\n ]", text):
        return re.sub(r'("[^"]*")|\n *(?=\n|\Z)', r"\1", text)
    return text


def _may_hold_codes(body: bytes) -> bool:
    """Whether a zero comes before a digit anywhere but inside a number, a date or a time."""
    b = np.frombuffer(b"\n" + body, np.uint8)
    # Bytes wrap round, so each subtraction tests a range: the digits, and then "-" to ":".
    return bool(((b[1:-1] == ord("0")) & (b[2:] - ord("0") < 10) & (b[:-2] - ord("-") > 13)).any())


def _with_doubles(text: str, separator: str) -> tuple[list[str], list[pl.Series]] | None:
    """Like `_table`, but the columns that begin with a number are parsed as they are read.

    None if that might give other values: for codes such as 007, or text further down.
    """
    *lines, _ = text.split("\n", 2)
    if len(lines) < 2 or any(
        line.count('"') % 2 or len(line) > csv.field_size_limit() for line in lines
    ):
        return None
    titles, first = csv.reader(lines, delimiter=separator)
    body = text[len(lines[0]) + 1 :].encode()
    if len(titles) != len(first) or _may_hold_codes(body):
        return None
    schema = {
        str(at): pl.Float64() if re.match(_NUMBER, cell) else pl.String()
        for at, cell in enumerate(first)
    }
    try:
        cells = pl.read_csv(
            body, has_header=False, separator=separator, schema=schema, null_values="NA"
        )
    except pl.exceptions.ComputeError:
        return None
    # polars takes more spellings of infinity and NaN than R does.
    if not cells.select(
        pl.sum_horizontal(pl.lit(0.0), pl.col(pl.Float64)).is_finite().all()
    ).item():
        return None
    return [title.strip() for title in titles], cells.get_columns()


def _table(
    file: File, text: str, separator: str, col_names: bool | Sequence[str]
) -> tuple[list[str], list[pl.Series]]:
    """The titles, and the cells as they are written."""
    try:
        cells = pl.read_csv(
            text.encode(), has_header=False, separator=separator, infer_schema=False
        )
    except pl.exceptions.ComputeError as error:
        raise DataError(
            f"{file} has a row with more fields than its first line, or an unclosed quote. "
            "Quote the values that hold the separator, or pass over title lines with `skip`."
        ) from error
    cells = cells.fill_null("")
    if col_names is True:
        return [title.strip() for title in cells.row(0)], cells[1:].get_columns()
    usual = [f"X{at + 1}" for at in range(cells.width)]
    titles = usual if col_names is False else list(check_strings(col_names, "col_names"))
    if len(titles) != cells.width:
        raise ArgumentError(f"`col_names` has {len(titles)} names for {cells.width} columns.")
    return titles, cells.get_columns()


def _text(file: File, encoding: str) -> str:
    check_string(encoding, "encoding")
    try:
        if isinstance(file, str) and file.startswith(("http://", "https://")):
            from urllib.request import urlopen

            with urlopen(file, timeout=60) as response:
                return TextIOWrapper(response, encoding).read().removeprefix("\ufeff")
        return _existing(file).read_text(encoding).removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise DataError(
            f"{file} is not {encoding} text. Name its encoding, such as 'cp1252' or 'utf-16'."
        ) from error
    except OSError as error:
        raise DataError(f"{file} cannot be read: {error}.") from error


def _check_layout(
    file: File, lines: list[str], separator: str, skip: int, has_header: bool
) -> None:
    """Refuse a file whose first lines show another separator, or a title above the header."""
    unquoted = [re.sub(r'"[^"]*"', "x", line) for line in lines]
    for other, reader in _SEPARATORS.items():
        counts = {line.count(other) for line in unquoted if line}
        if separator not in unquoted[0] and len(counts) == 1 and counts != {0}:
            raise DataError(f"{file} is separated by {other!r}, not {separator!r}. Use {reader}.")
    filled = [sum(map(bool, map(str.strip, line.split(separator)))) for line in unquoted]
    usual = max(filled)
    # One empty title is usual: R writes its row names under none.
    is_sparse = has_header and filled[0] < usual - 1 and filled[0] <= usual / 2
    if is_sparse or (
        separator not in unquoted[0]
        and all(separator in u for u in unquoted[1:] if u)
        and usual > 1
    ):
        first = next(at for at, count in enumerate(filled) if count > usual / 2)
        raise DataError(
            f"{file} begins with {lines[0][:40]!r}, which has fewer values than the lines below. "
            f"If it is a title, pass over it with skip={skip + first}."
        )


def _without(text: pl.Series, missing: str | Sequence[str]) -> pl.Series:
    marks = one_or_more(missing)
    return pl.select(pl.when(~pl.lit(text).is_in(marks)).then(text)).to_series()


def _typed(text: pl.Series, name: str, decimal_mark: str, *, readr: bool) -> pl.Series:
    """The column in the first type that all its values fit."""
    present = text.drop_nulls()
    if (
        all(first in _TRUE + _FALSE for first in present[:1])
        and present.is_in(_TRUE + _FALSE).all()
    ):
        return text.is_in(_TRUE).alias(name)
    if not present.str.contains(r"\d|Inf|NaN").any():
        return text.alias(name)
    is_number = present.str.contains(_NUMBER if decimal_mark == "." else _COMMA_NUMBER)
    if is_number.all():
        # readr takes numbers with leading zeros for codes.
        if readr and present.str.contains(r"^0\d").any():
            return text.alias(name)
        if decimal_mark == ",":
            text = text.str.replace_all(".", "", literal=True).str.replace(",", ".", literal=True)
        whole = None if readr else text.cast(pl.Int32, strict=False)
        if whole is not None and whole.null_count() == text.null_count():
            return whole.cast(pl.Int64).alias(name)
        return text.cast(pl.Float64).fill_nan(None).alias(name)
    if readr and present.str.contains(r"^\d{4}[-/]\d\d[-/]\d\d").all():
        iso = text.str.replace_all("/", "-").str.replace(" ", "T").str.strip_suffix("Z")
        for form, dtype in _TIMES:
            times = iso.str.strptime(dtype, form, strict=False)
            if times.null_count() == text.null_count():
                return times.alias(name)
    _explain_text(present, is_number, name, decimal_mark)
    return text.alias(name)


def _explain_text(present: pl.Series, is_number: pl.Series, name: str, decimal_mark: str) -> None:
    """Say why a column of numbers is left as strings."""
    odd = present.filter(~is_number)
    if odd.str.contains(_COMMA_NUMBER if decimal_mark == "." else _NUMBER).all():
        other = "," if decimal_mark == "." else "."
        raise DataError(
            f"Column {name!r} holds numbers such as {odd[0]!r}, but the decimal mark is "
            f"{decimal_mark!r}. Use read_delim(..., decimal_mark={other!r}), or remove any marks "
            "between thousands from the file."
        )
    for pattern, what in _LOOKS_LIKE.items():
        if present.head(1).str.contains(pattern).all() and present.str.contains(pattern).all():
            warn(f"Column {name!r} is read as strings. It holds {what}, such as {odd[0]!r}.")
    if len(odd) <= (1 - _MOSTLY) * len(present):
        warn(
            f"Column {name!r} is read as strings, because it holds {odd[0]!r} among its numbers. "
            "If that means a missing value, list it among the missing strings."
        )
