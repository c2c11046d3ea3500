"""A set of resamples."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import field
from functools import cached_property
from typing import Any

import polars as pl

from tidyval.core.arguments import check_whole
from tidyval.core.arrays import Ints
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.names import numbered
from tidyval.core.record import Call, Recorded, frozen, with_record
from tidyval.core.verbs import verb
from tidyval.rsample.split import Rows, Split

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
    "nested_cv": "Nested resampling",
    "permutations": "Permutation sampling",
    "rolling_origin": "Rolling origin forecast resampling",
    "sliding_index": "Sliding index resampling",
    "sliding_period": "Sliding period resampling",
    "sliding_window": "Sliding window resampling",
    "validation_set": "Validation set ({prop:.2g}/{rest:.2g})",
    "validation_split": "Validation set split ({prop:.2g}/{rest:.2g})",
    "validation_time_split": "Validation set split ({prop:.2g}/{rest:.2g})",
    "vfold_cv": "{v}-fold cross-validation",
}
_ROWS_SHOWN = 10
_MOST_BYTES = 2**35
_BYTES_PER_SPLIT = 500


@frozen
class Rset(Recorded):
    """Resamples of a frame: `splits`, with their `ids`. It also serves as scikit-learn's `cv=`.

    `kind` is the function that made it and `settings` its arguments, defaults included.
    `correction` names any deliberate difference from R's rows. `members` are the splits without
    a record, which would tie each to the whole set when it is sent to another process.
    """

    members: tuple[Split, ...]
    kind: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    correction: str | None = None

    @cached_property
    def splits(self) -> tuple[Split, ...]:
        return tuple(
            with_record(split, Call("get_rsplit", (self, index)))
            for index, split in enumerate(self.members)
        )

    @property
    def data(self) -> pl.DataFrame:
        """The frame that was resampled. In a `manual_rset`, each split may have its own."""
        return self.members[0].data

    @property
    def ids(self) -> pl.DataFrame:
        """One row for each split: `id`, and `id2` for repeated cross-validation."""
        names = self.members[0].id
        return pl.DataFrame({name: [split.id[name] for split in self.members] for name in names})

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
        return title + " with apparent sample" * settings.get("apparent", False)

    def __len__(self) -> int:
        return len(self.members)

    def __iter__(self) -> Iterator[Split]:
        return iter(self.splits)

    def __repr__(self) -> str:
        shown = self.members[:_ROWS_SHOWN]
        sizes = [f"<split [{len(split.in_rows)}/{len(split.out_rows)}]>" for split in shown]
        columns = [["splits", *sizes]]
        columns += [[name, *(split.id[name] for split in shown)] for name in shown[0].id]
        padded = [[cell.ljust(max(map(len, cells))) for cell in cells] for cells in columns]
        lines = [f"# {self.title}", *(" ".join(row).rstrip() for row in zip(*padded, strict=True))]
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
    correction: str | None = None,
) -> Rset:
    """A set from the analysis and assessment rows of each resample."""
    members = tuple(
        Split(data, inside, outside, id, kind, settings, correction)
        for (inside, outside), id in zip(parts, ids, strict=True)
    )
    return Rset(members, kind, settings, correction)


def numbered_ids(prefix: str, count: int) -> list[dict[str, str]]:
    return [{"id": name} for name in numbered(prefix, count)]


def check_size(splits: int, rows_each: float, name: str) -> None:
    """Refuse, before drawing, a set whose row numbers no ordinary machine could hold."""
    needed = splits * (8 * rows_each + _BYTES_PER_SPLIT)
    if needed > _MOST_BYTES:
        raise ArgumentError(
            f"{splits:,} resamples would take {needed / 2**30:,.0f} GB, and the limit is "
            f"{_MOST_BYTES >> 30} GB. Lower `{name}`."
        )


@verb
def get_rsplit(x: Rset, index: int) -> Split:
    """One split of a set, by its zero-based position: the same as `x.splits[index]`."""
    return x.members[check_whole(index, "index", 0, len(x) - 1)]
