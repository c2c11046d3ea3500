"""The cells of delimited text, as they are written. Where a file is no such table, it says why."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import polars as pl

from tidyval.core.arguments import check_string, check_whole
from tidyval.core.errors import ArgumentError, DataError, warn
from tidyval.datasets.plain_tables import Numbers, plain_columns
from tidyval.datasets.sources import File, content_of

_READERS = {",": "read_csv()", ";": "read_csv2()", "\t": "read_tsv()", "|": "read_delim(delim='|')"}
_ROWS_INSPECTED, _FEWEST_ROWS_INSPECTED, _CELLS_INSPECTED = 50, 10, 200


class Cells(NamedTuple):
    """`titles` are None with no header. R writes none above its row names, so one may lack."""

    titles: list[str] | None
    columns: list[pl.Series]


class _Text(NamedTuple):
    file: File
    text: str
    separator: str
    skipped: int

    def rows(self, separator: str | None = None) -> Iterator[tuple[int, list[str]]]:
        """The rows that are not blank lines, each after the number of the line that ends it."""
        lines = (line[0] for line in re.finditer(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", self.text))
        reader = csv.reader(lines, delimiter=separator or self.separator, skipinitialspace=True)
        try:
            for row in reader:
                if len(row) > 1 or "".join(row).strip():
                    yield self.skipped + reader.line_num, row
        except csv.Error as error:
            raise self.unclosed_quote() from error

    def unclosed_quote(self) -> DataError:
        return DataError(f"{self.file} has a quote that is not closed. It may have been cut off.")


def read_cells(
    file: File, separator: str, has_header: bool, skip: int, encoding: str, numbers: Numbers | None
) -> Cells:
    """Given `numbers`, some columns may come as doubles, and missing cells as null."""
    if not isinstance(separator, str) or len(separator.encode()) != 1 or separator in '"\r\n':
        raise ArgumentError(f"The separator must be one character, not {separator!r}.")
    skip = check_whole(skip, "skip", 0, 2**31)
    content = content_of(file)
    try:
        text = content.decode(check_string(encoding, "encoding")).removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise DataError(
            f"{file} is not {encoding} text. Name its encoding, such as 'cp1252' or 'utf-16'."
        ) from error
    source = _Text(file, _after_lines(text, skip), separator, skip)
    first = _first_rows(source)
    if not first:
        raise DataError(f"{file} has no rows" + (f" after line {skip}." if skip else "."))
    _check_separator(source, first[0][1])
    width = _width(source, first, has_header)
    header_ends, top = first[0]
    titles, above = ([title.strip() for title in top], header_ends) if has_header else (None, skip)
    columns = None
    if numbers is not None and len(top) == width:
        utf8 = content if encoding == "utf8" else text.encode()
        columns = plain_columns(utf8, above, separator, width, numbers)
    if columns is None:
        columns = _columns(_Text(file, _after_lines(text, above), separator, above), width)
    return Cells(titles, columns)


def _first_rows(source: _Text) -> list[tuple[int, list[str]]]:
    """Enough to reach past any title lines; wide rows show the table's shape sooner."""
    found, cells = [], 0
    for line, row in islice(source.rows(), _ROWS_INSPECTED):
        found.append((line, row))
        cells += len(row) - row.count("")
        if cells > _CELLS_INSPECTED and len(found) >= _FEWEST_ROWS_INSPECTED:
            break
    return found


def _after_lines(text: str, count: int) -> str:
    ends = [end.end() for end in islice(re.finditer(r"\r\n?|\n|\Z", text), count)]
    return text[ends[-1] :] if ends else text


def _check_separator(source: _Text, first: list[str]) -> None:
    for other, reader in _READERS.items() if len(first) == 1 else ():
        widths = {len(row) for _, row in islice(source.rows(other), _ROWS_INSPECTED)}
        if len(widths) == 1 and widths != {1}:
            raise DataError(
                f"{source.file} is separated by {other!r}, not {source.separator!r}. Use {reader}."
            )


def _width(source: _Text, first: list[tuple[int, list[str]]], has_header: bool) -> int:
    """The number of columns. A first line that is a title is refused."""
    top, *below = (row for _, row in first)
    filled = [len(row) - [*map(str.strip, row)].count("") for _, row in first]
    most = max(filled)
    # R writes its row names under no title, so only an empty first cell is usual.
    is_sparse = filled[0] < most - bool(len(top) < most or not top[0]) and filled[0] <= most / 2
    if (has_header and is_sparse) or (len(top) == 1 < most and min(map(len, below)) > 1):
        ends, header = next(
            row for row, count in zip(first, filled, strict=True) if count > most / 2
        )
        skip = ends - 1 - "".join(header).count("\n")
        raise DataError(
            f"{source.file} begins with {top[0][:40]!r}, which has fewer values than the lines "
            f"below. If it is a title, pass over it with skip={skip}."
        )
    has_row_names = has_header and below and all(len(row) == len(top) + 1 for row in below)
    return len(top) + bool(has_row_names)


def _columns(body: _Text, width: int) -> list[pl.Series]:
    import pyarrow as pa
    from pyarrow import csv as arrow_csv

    names = list(map(str, range(width)))

    def parsed(text: str) -> list[pl.Series]:
        if not text or text.isspace():
            return [pl.Series(name, [], pl.String) for name in names]
        content = text.encode()
        table = arrow_csv.read_csv(
            pa.BufferReader(content),
            arrow_csv.ReadOptions(column_names=names, block_size=min(len(content) + 1, 2**30)),
            arrow_csv.ParseOptions(delimiter=body.separator, newlines_in_values=True),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
        return pl.DataFrame(table).get_columns()

    # Arrow would take a quote after a space, or one that is never closed, for part of a value.
    has_quotes = '"' in body.text
    if not (
        has_quotes
        and (body.text.count('"') % 2 or f'{body.separator} "' in body.text or '  "' in body.text)
    ):
        with suppress(pa.ArrowInvalid):
            return parsed(body.text)
    return parsed(_regular(body, width))


def _regular(body: _Text, width: int) -> str:
    """The text again, with plain quotes and all its rows of one length, or else an error."""
    *rows, (_, end) = body._replace(text=body.text + "\nend").rows()
    if end != ["end"]:
        raise body.unclosed_quote()
    for line, row in rows:
        if any(cell.strip() for cell in row[width:]):
            raise DataError(
                f"Line {line} of {body.file} has more fields than the first line. Quote the values "
                "that hold the separator, or pass over title lines with `skip`."
            )
    if short := [line for line, row in rows if len(row) < width]:
        if short == [rows[-1][0]]:
            raise DataError(
                f"The last row of {body.file}, on line {short[0]}, has {len(rows[-1][1])} of "
                f"{width} fields. The file may have been cut off: get it again, or drop that line."
            )
        warn(
            f"{len(short)} rows lack their last fields, which are missing: first, line {short[0]}."
        )
    written = io.StringIO()
    csv.writer(written, delimiter=body.separator).writerows(
        (row + [""] * width)[:width] for _, row in rows
    )
    return written.getvalue()
