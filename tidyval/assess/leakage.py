"""Looking for ways in which held-out rows, or the outcome, reach the training."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from tidyval.assess.single_column_fit import is_comparable, outcome_shares, value_codes
from tidyval.core.arguments import check_number
from tidyval.core.arrays import Ints
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.frames import get_column, is_missing
from tidyval.rsample.rset import Rset
from tidyval.rsample.split import Split, ThreeWaySplit, training
from tidyval.verbs.decorator import verb

# A row is a copy if unrelated rows would be expected to match it less often than this.
_CHANCE_MATCHES = 0.01
_SCHEMA = {
    "check": pl.String,
    "id": pl.String,
    "column": pl.String,
    "share": pl.Float64,
    "note": pl.String,
}


class _Keys(NamedTuple):
    """For each row, a code that it shares with its copies, one of its group, and its time's rank.

    A negative code matches nothing.
    """

    copies: Ints
    groups: Ints | None
    times: Ints | None


@verb("tidyval")
def check_leakage(
    x: Split | ThreeWaySplit | Rset,
    outcome: str | None = None,
    group: str | None = None,
    time: str | None = None,
    *,
    threshold: float = 0.95,
) -> pl.DataFrame:
    """List the leaks in a split or in resamples. The result has no rows if none is found.

    `check` is the kind of leak, and `share` its part of the held-out rows of resample `id`:

    - "duplicate": held-out rows that are also training rows, or copies of them. Identifiers are
      ignored, as are matches that chance explains in data with few distinct values.
    - "group": held-out rows whose `group` is also in the training rows.
    - "time": held-out rows whose `time` is before that of the latest training row.
    - "outcome": a column that alone accounts for a `share` of the variation in `outcome` of at
      least `threshold`, in any shape. Of a split, only the training rows are read for this. It
      needs about 20 rows. Only you can tell whether the column is known when predicting.

    >>> tv.set_seed(1)
    >>> cars = tv.data("mtcars").with_columns(litres=235.2 / pl.col("mpg"))
    >>> tv.check_leakage(tv.initial_split(cars), outcome="mpg").select("check", "column").rows()
    [('outcome', 'litres')]
    """
    check_number(threshold, "threshold", 0, 1)
    findings: list[tuple[object, ...]] = []
    keys: dict[int, _Keys] = {}
    for name, split in _divisions(x):
        if id(split.data) not in keys:
            keys[id(split.data)] = _keys(split.data, group, time)
        for check, count, note in _crossings(split, keys[id(split.data)]):
            if count:
                column, held = {"group": group, "time": time}.get(check), len(split.out_rows)
                text = f"{count:,} of {held:,} held-out rows {note}"
                findings.append((check, name, column, count / held, text))
    if outcome is not None:
        frame = x.data if isinstance(x, Rset) else training(x)
        truth = get_column(frame, outcome, "outcome")
        others = [column for column in frame if column.name not in (outcome, group, time)]
        note = f"It all but gives away {outcome!r}. Drop it, unless it is known when predicting."
        shares = outcome_shares(truth, others)
        findings += [("outcome", None, n, s, note) for n, s in shares.items() if s >= threshold]
    return pl.DataFrame(findings, _SCHEMA, orient="row")


def _divisions(x: Split | ThreeWaySplit | Rset) -> list[tuple[str | None, Split]]:
    if isinstance(x, ThreeWaySplit):
        return [
            ("validation", Split(x.data, x.train_id, x.val_id)),
            ("testing", Split(x.data, np.append(x.train_id, x.val_id), x.test_id)),
        ]
    if x.kind == "permutations":
        raise ArgumentError("Permutations hold out no rows, so nothing can leak. Use vfold_cv().")
    splits = [x] if isinstance(x, Split) else x.members
    counted = [split for split in splits if split.kind != "apparent"] or splits
    return [(" ".join(split.id.values()) or None, split) for split in counted]


def _crossings(split: Split, keys: _Keys) -> Iterator[tuple[str, int, str]]:
    inside, outside = split.in_id, split.out_id

    def on_both_sides(codes: Ints) -> int:
        seen = np.zeros(len(codes) + 1, np.bool_)
        seen[codes[inside]] = True
        seen[-1] = False
        return int(seen[codes[outside]].sum())

    remedy = "Remove the copies before splitting."
    yield "duplicate", on_both_sides(keys.copies), f"repeat a training row. {remedy}"
    if keys.groups is not None:
        remedy = "Split with group_initial_split() or group_vfold_cv()."
        yield "group", on_both_sides(keys.groups), f"share a group with training rows. {remedy}"
    if keys.times is not None:
        held, latest = keys.times[outside], keys.times[inside].max(initial=-1)
        remedy = "Sort by time, and split with initial_time_split() or sliding_period()."
        yield (
            "time",
            int(((held >= 0) & (held < latest)).sum()),
            f"precede a training row. {remedy}",
        )


def _keys(frame: pl.DataFrame, group: str | None, time: str | None) -> _Keys:
    groups = times = None
    if group is not None:
        groups = _known_codes(get_column(frame, group, "group"))
    if time is not None:
        column = get_column(frame, time, "time")
        if not (column.dtype.is_temporal() or column.dtype.is_numeric()):
            raise DataError(
                f"`time` must name dates or numbers, but {time!r} has type {column.dtype}. "
                "Convert it, as with str.to_date()."
            )
        times = _known_codes(column)
    return _Keys(_copies(frame), groups, times)


def _known_codes(column: pl.Series) -> Ints:
    if not is_comparable(column):
        raise DataError(
            f"Column {column.name!r} has type {column.dtype}, which cannot be compared."
        )
    return np.where(is_missing(column), -1, value_codes(column))


def _copies(frame: pl.DataFrame) -> Ints:
    """A code for each row, which is shared only by copies that chance does not explain."""
    count = frame.height
    own = np.arange(count)
    columns = [
        column
        for column in frame
        if is_comparable(column) and (column.dtype.is_float() or column.n_unique() < count)
    ]
    if len(columns) < 2:
        return own
    rows = pl.DataFrame([column.alias(str(at)) for at, column in enumerate(columns)])
    if rows.n_unique() == count:
        return own
    _, first, which, copies = np.unique(
        value_codes(rows.to_struct()), return_index=True, return_inverse=True, return_counts=True
    )
    matches = np.full(len(first), float(count))
    for column in columns:
        codes = value_codes(column)
        sizes = np.bincount(codes)[codes[first]]
        # A value's frequency among the other rows. One that fills the column tells nothing.
        matches *= np.where(sizes == count, 1, (sizes - copies) / np.maximum(count - copies, 1))
    return np.where(matches[which] < _CHANCE_MATCHES, first[which], own)
