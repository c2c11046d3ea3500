"""One division of a frame's rows, and the ways to get its parts."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import field
from typing import Any, NoReturn, TypeAlias

import numpy as np
import polars as pl

from tidyval.core.arrays import Ints
from tidyval.core.errors import ArgumentError, CallError
from tidyval.core.frames import pick
from tidyval.core.frozen import frozen
from tidyval.verbs.decorator import verb
from tidyval.verbs.methods import SplitVerbs, ThreeWaySplitVerbs

Rows: TypeAlias = Ints | range

_FEW_COLUMNS, _FEW_ROWS = 12, 10_000
"""Zero-based row numbers. A range takes no memory, and its rows are a slice of the frame."""


def as_array(rows: Rows) -> Ints:
    """The rows as an array through which the split cannot be changed."""
    if isinstance(rows, range):
        rows = np.arange(rows.start, rows.stop, rows.step, dtype=np.int64)
    view = rows.view()
    view.flags.writeable = False
    return view


def other_rows(rows: Rows, count: int) -> Ints:
    left = np.ones(count, dtype=np.bool_)
    left[slice(rows.start, rows.stop) if isinstance(rows, range) else rows] = False
    return left.nonzero()[0]


def both_sides(samples: Iterable[Ints], count: int) -> Iterator[Ints]:
    """Each sample, and the rows that it leaves out."""
    for rows in samples:
        yield from (rows, other_rows(rows, count))


def take(data: pl.DataFrame, rows: Rows) -> pl.DataFrame:
    if isinstance(rows, range):
        return data.slice(rows.start, len(rows))
    places = pl.Series(np.asarray(rows, np.uint32 if data.height < 2**32 else np.uint64))
    if 0 < data.width <= _FEW_COLUMNS and len(rows) <= _FEW_ROWS and "" not in data.columns:
        # Indexing a frame wakes polars' threads, which takes longer than so little work.
        return pl.DataFrame([column[places] for column in data.get_columns()])
    return data[places]


@frozen
class Split(SplitVerbs):
    """Which rows of `data` a model learns from (`in_id`), and which assess it (`out_id`).

    One of `inside` and `outside` may be None, for all the other rows: these are worked out on each
    use, so that leave-one-out resamples take linear memory. `kind` and `settings` tell how the
    split was made.
    """

    keeps_data = True

    data: pl.DataFrame
    inside: Rows | None
    outside: Rows | None = None
    id: Mapping[str, str] = field(default_factory=dict)
    kind: str = "make_splits"
    settings: Mapping[str, Any] = field(default_factory=dict)

    @property
    def in_rows(self) -> Rows:
        if self.inside is not None:
            return self.inside
        assert self.outside is not None
        return other_rows(self.outside, self.data.height)

    @property
    def out_rows(self) -> Rows:
        return other_rows(self.in_rows, self.data.height) if self.outside is None else self.outside

    @property
    def in_id(self) -> Ints:
        """The zero-based analysis rows, in R's order."""
        return as_array(self.in_rows)

    @property
    def out_id(self) -> Ints:
        """The zero-based assessment rows, in R's order."""
        return as_array(self.out_rows)

    @property
    def part_names(self) -> tuple[str, str]:
        if "validation" in self.kind:
            return "Training", "Validation"
        return ("Training", "Testing") if "initial" in self.kind else ("Analysis", "Assessment")

    def __getitem__(self, position: object) -> NoReturn:
        raise CallError("A split is one object. Take its parts with training() and testing().")

    def __repr__(self) -> str:
        parts = "/".join(self.part_names).removesuffix("ment")
        return f"<{parts}/Total>\n<{len(self.in_rows)}/{len(self.out_rows)}/{self.data.height}>"


@frozen
class ThreeWaySplit(ThreeWaySplitVerbs):
    """Training, validation and testing rows of `data`, all zero-based."""

    keeps_data = True

    data: pl.DataFrame
    train_id: Ints
    val_id: Ints
    test_id: Ints
    kind: str = "initial_validation_split"
    settings: Mapping[str, Any] = field(default_factory=dict)

    def __getitem__(self, position: object) -> NoReturn:
        raise CallError(
            "A split is one object. Take its parts with training(), validation() and testing()."
        )

    def __repr__(self) -> str:
        sizes = "/".join(str(len(rows)) for rows in (self.train_id, self.val_id, self.test_id))
        return f"<Training/Validation/Testing/Total>\n<{sizes}/{self.data.height}>"


@verb("rsample")
def analysis(x: Split) -> pl.DataFrame:
    """The rows of a resample that a model learns from.

    >>> fold = tv.vfold_cv(tv.data("mtcars"), v=4).splits[0]
    >>> fold.analysis().shape
    (24, 11)
    """
    if x.kind == "permutations":
        shuffled = pick(x.data, x.settings["permute"])[x.in_id]
        return x.data.with_columns(shuffled.get_columns())
    return take(x.data, x.in_rows)


@verb("rsample")
def assessment(x: Split) -> pl.DataFrame:
    """The rows of a resample that are held out to assess a model.

    >>> fold = tv.vfold_cv(tv.data("mtcars"), v=4).splits[0]
    >>> fold.assessment().shape
    (8, 11)
    """
    if x.kind == "permutations":
        raise ArgumentError("A permutation has no assessment rows. Use analysis().")
    return take(x.data, x.out_rows)


@verb("rsample", gives_rows=True)
def complement(x: Split) -> Ints:
    """The zero-based numbers of the assessment rows.

    >>> fold = tv.vfold_cv(tv.data("mtcars"), v=4).splits[0]
    >>> len(fold.complement())
    8
    """
    return x.out_id


@verb("rsample")
def training(x: Split | ThreeWaySplit) -> pl.DataFrame:
    """The training rows of a split.

    >>> split = tv.initial_split(tv.data("mtcars"), prop=0.75)
    >>> split.training().shape
    (24, 11)
    """
    return analysis(x) if isinstance(x, Split) else take(x.data, np.sort(x.train_id))


@verb("rsample")
def testing(x: Split | ThreeWaySplit) -> pl.DataFrame:
    """The testing rows of a split. Look at them once, at the end.

    >>> split = tv.initial_split(tv.data("mtcars"), prop=0.75)
    >>> split.testing().shape
    (8, 11)
    """
    if isinstance(x, ThreeWaySplit):
        return take(x.data, x.test_id)
    if "validation" in x.kind:
        raise ArgumentError(
            "This split holds validation rows, and no testing rows. Use validation(), "
            "or call testing() on the initial split."
        )
    return assessment(x)


@verb("rsample")
def validation(x: Split | ThreeWaySplit) -> pl.DataFrame:
    """The validation rows of a three-way split, or of the split in a validation set.

    >>> split = tv.initial_validation_split(tv.data("iris"), prop=(0.6, 0.2))
    >>> split.validation().shape
    (30, 5)
    """
    if isinstance(x, ThreeWaySplit):
        return take(x.data, np.sort(x.val_id))
    if "validation" not in x.kind:
        raise ArgumentError(
            "This split has no validation rows. Make one with initial_validation_split()."
        )
    return assessment(x)
