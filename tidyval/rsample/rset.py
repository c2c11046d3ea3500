"""A set of resamples."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import field, replace
from functools import cached_property
from typing import Any

import polars as pl

from tidyval.core.arguments import check_whole
from tidyval.core.arrays import Ints
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.frozen import frozen
from tidyval.core.names import numbered
from tidyval.core.printing import table_lines
from tidyval.rsample.split import Rows, Split
from tidyval.verbs.decorator import VERBS, verb
from tidyval.verbs.methods import RsetVerbs
from tidyval.verbs.record import Call, with_record

_TITLES = {
    "apparent": "Apparent sampling",
    "bootstraps": "Bootstrap sampling",
    "clustering_cv": "{v}-cluster cross-validation",
    "group_bootstraps": "Group bootstrap sampling",
    "group_mc_cv": "Group Monte Carlo cross-validation ({prop:.2g}/{rest:.2g})",
    "group_validation_split": "Group validation set split ({prop:.2g}/{rest:.2g})",
    "group_vfold_cv": "Group {v}-fold cross-validation",
    "loo_cv": "Leave-one-out cross-validation",
    "manual_rset": "Manual resampling",
    "mc_cv": "Monte Carlo cross-validation ({prop:.2g}/{rest:.2g}) with {times} resamples",
    "nested_cv": "Nested resampling\n#  outer: {outside}\n#  inner: {inside}",
    "permutations": "Permutation sampling",
    "rolling_origin": "Rolling origin forecast resampling",
    "sklearn_cv": "Resampling by {cv}",
    "sliding_index": "Sliding index resampling",
    "sliding_period": "Sliding period resampling",
    "sliding_window": "Sliding window resampling",
    "validation_set": "Validation set ({prop:.2g}/{rest:.2g})",
    "validation_split": "Validation set split ({prop:.2g}/{rest:.2g})",
    "validation_time_split": "Validation set split ({prop:.2g}/{rest:.2g})",
    "vfold_cv": "{v}-fold cross-validation",
}
_ROWS_SHOWN = 10


@frozen
class Rset(RsetVerbs):
    """Resamples of a frame: `splits`, with their `ids`. It also serves as scikit-learn's `cv=`.

    `kind` is the function that made it and `settings` its arguments, defaults included.
    `members` are the splits without their record, which would tie each to the whole set when it
    is sent to another process.
    """

    keeps_data = True

    members: tuple[Split, ...]
    kind: str
    settings: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def splits(self) -> tuple[Split, ...]:
        return tuple(
            with_record(
                split, Call("get_rsplit", (self, index), form=VERBS[get_rsplit], module=__name__)
            )
            for index, split in enumerate(self.members)
        )

    @property
    def data(self) -> pl.DataFrame:
        """The frame that was resampled. In a `manual_rset`, each split may have its own."""
        return self.members[0].data

    @property
    def ids(self) -> pl.DataFrame:
        """One row for each split: `id`, and `id2` for repeated cross-validation."""
        first, *others = (
            pl.Series(name, [split.id[name] for split in self.members])
            for name in self.members[0].id
        )
        return first.to_frame().hstack(others) if others else first.to_frame()

    @property
    def id(self) -> list[str]:
        return [split.id["id"] for split in self.members]

    @property
    def title(self) -> str:
        """The kind of resampling, in words."""
        settings = self.settings
        title = _TITLES.get(self.kind, self.kind).format(
            **settings, rest=1 - settings.get("prop", 0)
        )
        if settings.get("repeats", 1) > 1:
            title += f" repeated {settings['repeats']} times"
        if settings.get("strata"):
            title += " using stratification"
        return f"{title} with apparent sample" if settings.get("apparent") else title

    def has_rows_of(self, other: "Rset") -> bool:
        """Whether both sets divide the same number of rows in the same ways, in any order."""

        def divisions(resamples: Rset) -> list[tuple[int, int, int]]:
            return sorted(
                (split.data.height, hash(split.in_id.tobytes()), hash(split.out_id.tobytes()))
                for split in resamples.members
            )

        return self.members is other.members or divisions(self) == divisions(other)

    def __len__(self) -> int:
        return len(self.members)

    def __iter__(self) -> Iterator[Split]:
        return iter(self.splits)

    def __repr__(self) -> str:
        shown = self.members[:_ROWS_SHOWN]
        sizes = [f"<split [{len(split.in_rows)}/{len(split.out_rows)}]>" for split in shown]
        columns = [["splits", *sizes]]
        columns += [[name, *(split.id[name] for split in shown)] for name in shown[0].id]
        lines = [f"# {self.title}", *table_lines(columns, left=len(columns))]
        if len(self) > len(shown):
            lines.append(f"# and {len(self) - len(shown)} more")
        return "\n".join(lines)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """The number of resamples, for scikit-learn, whose protocol sets the arguments."""
        return len(self)

    def split(
        self, X: Any = None, y: Any = None, groups: Any = None
    ) -> Iterator[tuple[Ints, Ints]]:
        """Training and test rows for scikit-learn. `X` must have the resampled rows, in order."""
        if self.kind == "permutations":
            raise ArgumentError("Permutations hold out no rows, so they cannot serve as `cv`.")
        if any(split.data is not self.data for split in self.members):
            raise ArgumentError("These splits divide different frames, so cannot serve as `cv`.")
        for name, given in (("X", X), ("y", y), ("groups", groups)):
            if given is not None and (rows := _height(given)) != self.data.height:
                raise DataError(
                    f"`{name}` has {rows} rows, but the resamples were made from "
                    f"{self.data.height}. Take it from the resamples' `data`."
                )
        return ((split.in_id, split.out_id) for split in self.members)


def _height(table: Any) -> int:
    return int(table.shape[0]) if hasattr(table, "shape") else len(table)


def new_rset(
    data: pl.DataFrame,
    parts: Iterable[tuple[Rows | None, Rows | None]],
    ids: Sequence[Mapping[str, str]],
    kind: str,
    settings: Mapping[str, Any],
) -> Rset:
    """A set from the analysis and assessment rows of each resample."""
    members = tuple(
        Split(data, inside, outside, id, kind, settings)
        for (inside, outside), id in zip(parts, ids, strict=True)
    )
    return Rset(members, kind, settings)


def numbered_ids(prefix: str, count: int) -> list[dict[str, str]]:
    return [{"id": name} for name in numbered(prefix, count)]


def fold_ids(prefix: str, v: int, repeats: int) -> list[dict[str, str]]:
    if repeats == 1:
        return numbered_ids(prefix, v)
    folds = numbered(prefix, v)
    return [{"id": repeat, "id2": fold} for repeat in numbered("Repeat", repeats) for fold in folds]


def only_split(resamples: Rset, kind: str) -> Split:
    """The split of a set of one, as an initial split."""
    settings = {name: value for name, value in resamples.settings.items() if name != "times"}
    return replace(resamples.members[0], kind=kind, settings=settings)


def as_validation(split: Split, kind: str) -> Rset:
    """The set whose only resample is this split of training and validation rows."""
    return Rset((replace(split, id={"id": "validation"}, kind=kind),), kind, split.settings)


def apparent_split(frame: pl.DataFrame) -> Split:
    every_row = range(frame.height)
    return Split(frame, every_row, every_row, {"id": "Apparent"}, "apparent")


def with_apparent(resamples: Rset) -> Rset:
    """The set, followed by the whole data if its settings ask for that."""
    if not resamples.settings["apparent"]:
        return resamples
    return replace(resamples, members=(*resamples.members, apparent_split(resamples.data)))


@verb("rsample")
def get_rsplit(x: Rset, index: int) -> Split:
    """One split of a set, by its zero-based position: the same as `x.splits[index]`.

    >>> tv.vfold_cv(tv.data("mtcars"), v=4).get_rsplit(0)
    <Analysis/Assess/Total>
    <24/8/32>
    """
    return x.members[check_whole(index, "index", 0, len(x) - 1)]
