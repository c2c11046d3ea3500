"""A short cut for the usual file, whose numbers polars can parse as it splits the lines.

It gives up on anything that the general way might read otherwise, or would have to explain.
"""

import io
import math
import re
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
import polars as pl

_BYTES_AT_ONCE = 2**17
_SIMPLY_QUOTED = r'^("[^"]*"|[^"]*)$'


class Numbers(NamedTuple):
    """A column is tried as doubles if its `first` cell matches. Empty cells are missing too."""

    first: re.Pattern[str]
    missing: Sequence[str]


def plain_columns(
    content: bytes, skip: int, separator: str, width: int, numbers: Numbers
) -> list[pl.Series] | None:
    """The columns of UTF-8 text after some lines, as finite doubles or else as the cells' text."""
    marks = [mark for mark in numbers.missing if mark]
    if width == 1 or separator not in ",;\t|" or any(re.search(r'[\d"]', mark) for mark in marks):
        return None
    if b"\r" in content and content.count(b"\r") != content.count(b"\r\n"):
        return None
    lines = io.BytesIO(content)
    start = sum(map(len, islice(lines, skip)))
    first = lines.readline().decode().rstrip("\r\n").split(separator)
    if len(first) != width or re.match(r"0\d|\s|\ufeff", first[0]):
        return None
    separators = _separators_unless_padded(content, start, ord(separator))
    if separators is None:
        return None
    kinds = [pl.Float64() if numbers.first.match(cell) else pl.String() for cell in first]
    try:
        columns = pl.read_csv(
            content,
            has_header=False,
            separator=separator,
            quote_char=None,
            skip_lines=skip,
            schema={str(at): kind for at, kind in enumerate(kinds)},
            null_values=marks or None,
            empty_string_is_null=False,
        ).get_columns()
    except (pl.exceptions.PolarsError, OSError):
        return None
    # polars fills up short rows in silence.
    if separators != len(columns[0]) * (width - 1):
        return None
    doubles = (one for one, kind in zip(columns, kinds, strict=True) if kind.is_float())
    if not all(math.isfinite(column.sum()) for column in doubles):
        return None
    return _unquoted(columns) if content.find(b'"', start) >= 0 else columns


def _separators_unless_padded(content: bytes, start: int, separator: int) -> int | None:
    """Their number, or None if a cell starts with a blank, or with a zero and another digit."""
    every, count = np.frombuffer(content, np.uint8), 0
    blanks = [each for each in b" \t" if each != separator and content.find(each, start) >= 0]
    for at in range(start, len(every), _BYTES_AT_ONCE):
        part = every[at : at + _BYTES_AT_ONCE + 2]
        ends = part == separator
        count += int(np.count_nonzero(ends[:_BYTES_AT_ONCE]))
        ends |= part == ord("\n")
        is_code = ends[:-2] & (part[1:-1] == ord("0")) & (part[2:] - ord("0") < 10)
        if is_code.any() or any((ends[:-1] & (part[1:] == each)).any() for each in blanks):
            return None
    return count


def _unquoted(columns: list[pl.Series]) -> list[pl.Series] | None:
    """None if a quote stands within a cell."""
    found = []
    for column in columns:
        is_text = column.dtype == pl.String
        if is_text and not column.str.contains(_SIMPLY_QUOTED).all():
            return None
        found.append(column.str.strip_chars('"') if is_text else column)
    return found
