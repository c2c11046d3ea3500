"""Resamples of resamples, for assessing a procedure that itself tunes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import overload

import polars as pl

from tidyval.core.errors import ArgumentError, warn
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data
from tidyval.rsample.checks import check_size, rows_to_resample
from tidyval.rsample.manual import same_frame
from tidyval.rsample.rset import Rset
from tidyval.rsample.split import Split, analysis
from tidyval.verbs.decorator import verb


def _with_data(resamples: Rset, data: pl.DataFrame) -> Rset:
    members = tuple(replace(split, data=data) for split in resamples.members)
    return replace(resamples, members=members)


@frozen
class InnerResamples(Sequence[Rset]):
    """The inner set of each outer split. Only row numbers are kept: its frame is made on use."""

    outer: tuple[Split, ...]
    without_data: tuple[Rset, ...]

    def __len__(self) -> int:
        return len(self.outer)

    @overload
    def __getitem__(self, index: int) -> Rset: ...
    @overload
    def __getitem__(self, index: slice) -> "InnerResamples": ...
    def __getitem__(self, index: int | slice) -> "Rset | InnerResamples":
        if isinstance(index, slice):
            return InnerResamples(self.outer[index], self.without_data[index])
        return _with_data(self.without_data[index], analysis(self.outer[index]))

    def __repr__(self) -> str:
        return f"<{len(self)} inner resample sets>"


@frozen
class NestedRset(Rset):
    """Outer `splits`, and for each the `inner_resamples` of its analysis rows."""

    inner_resamples: Sequence[Rset] = ()
    inside: Callable[[pl.DataFrame], Rset] | None = None


@verb("rsample")
def nested_cv(
    data: Data,
    outside: Rset | Callable[[pl.DataFrame], Rset],
    inside: Rset | Callable[[pl.DataFrame], Rset],
) -> NestedRset:
    """Resample the data with `outside`, and each of those analysis sets again with `inside`.

    Give each as a resampler called without its data, or as a function from a frame to resamples.
    `outside` may also be resamples that you have already made of `data`.

    >>> cars = tv.data("mtcars")
    >>> nested = tv.nested_cv(cars, outside=tv.vfold_cv(v=4), inside=tv.bootstraps(times=5))
    >>> len(nested), len(nested.inner_resamples[0]), nested.inner_resamples[0].data.height
    (4, 5, 24)
    """
    frame = rows_to_resample(data)
    if not callable(inside):
        raise ArgumentError(
            "`inside` must be a resampler called without its data, such as tv.vfold_cv(v=5)."
        )
    outer = _checked(outside(frame) if callable(outside) else outside, frame, "outside")
    if "bootstraps" in outer.kind:
        warn(
            "Outer bootstraps repeat rows, so an inner resample can assess on a row that it "
            "learned from. Prefer vfold_cv() for `outside`."
        )
    inner = []
    for split in outer.members:
        rows = analysis(split)
        inner.append(_with_data(_checked(inside(rows), rows, "inside"), frame.clear()))
        if len(inner) == 1:
            check_size(len(outer) * len(inner[0]), rows.height, "inside")
    settings = {"outside": outer.title, "inside": inner[0].title}
    members = _with_data(outer, frame).members
    resamples = InnerResamples(members, tuple(inner))
    return NestedRset(members, "nested_cv", settings, resamples, inside)


def _checked(resamples: object, frame: pl.DataFrame, name: str) -> Rset:
    if not isinstance(resamples, Rset) or not same_frame(resamples.data, frame):
        raise ArgumentError(
            f"`{name}` must give resamples of the rows that it is to divide, "
            "as tv.vfold_cv(v=5) does."
        )
    return resamples
