"""The contract between a step and the recipe that runs it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import KW_ONLY, field, fields
from functools import cache, cached_property
from typing import Any, ClassVar, Generic, Literal, TypeVar

import numpy as np
import polars as pl

from tidyval.core.arrays import Floats
from tidyval.core.errors import ArgumentError, DataError, listing, warn
from tidyval.core.frozen import frozen, on_demand
from tidyval.core.names import quote_name
from tidyval.core.threads import blas_for
from tidyval.core.weights import FREQUENCY, to_weights, weights_kind
from tidyval.outcomes.packed import Columns, PackedFrame, all_dtypes, loose_part, unpacked
from tidyval.verbs.placeholders import marked
from tidyval.verbs.selectors import Selectable, Selection, resolve

Learned = TypeVar("Learned")
Row = tuple[Any, ...]
Unseen = Literal["used", "filled", "lost"]


@frozen
class Training(Selectable):
    """The training rows as the earlier steps left them (`data`), with each column's `roles`."""

    def with_role(self, role: str) -> tuple[str, ...]:
        if role not in self._by_role:
            self._by_role[role] = tuple([name for name, held in self.roles.items() if role in held])
        return self._by_role[role]

    @cached_property
    def _by_role(self) -> dict[str, tuple[str, ...]]:
        return {}

    @property
    def rows(self) -> Columns:
        """`data`, with any sparse columns still packed."""
        return self.data

    def columns(self, names: Sequence[str]) -> list[pl.Series]:
        return list(map(self.data.get_column, names))

    def loose(self, names: Sequence[str]) -> pl.DataFrame:
        """A frame that has these columns among others. Unlike `data`, it unpacks no more."""
        rows = self.rows
        return loose_part(rows.loosened(names)) if isinstance(rows, PackedFrame) else rows

    def select(self, selection: Selection) -> list[pl.Series]:
        """The columns that an argument such as `impute_with` picks."""
        return self.columns(resolve(selection, self))

    def outcome(self, selection: Selection | None = None) -> pl.Series:
        """The one column that a supervised step learns from: the recipe's outcome by default."""
        found = self.select(self.with_role("outcome") if selection is None else selection)
        if len(found) != 1:
            raise DataError(
                f"The step needs one outcome, but has {listing(c.name for c in found)}. "
                "Name a single column as `outcome`."
            )
        return found[0]

    @cached_property
    def case_weights(self) -> Floats | None:
        """Case weights of either kind, for a supervised step. A missing weight counts as 0."""
        names = self.with_role("case_weights")
        return np.nan_to_num(to_weights(self.columns(names)[0])) if names else None

    @cached_property
    def weights(self) -> Floats | None:
        """Frequency weights, the only kind that an unsupervised step uses."""
        kinds = [
            weights_kind(column.dtype) for column in self.select(self.with_role("case_weights"))
        ]
        return self.case_weights if FREQUENCY in kinds else None


@frozen
class PackedTraining(Training):
    """Training rows with packed columns, which are written out only if `data` is read."""

    data: pl.DataFrame = on_demand(lambda self: unpacked(self.packed))
    _: KW_ONLY
    packed: PackedFrame

    @property
    def rows(self) -> PackedFrame:
        return self.packed

    @cached_property
    def dtypes(self) -> Mapping[str, pl.DataType]:
        return all_dtypes(self.packed)

    @cached_property
    def names(self) -> list[str]:
        return self.packed.columns

    def has(self, name: str) -> bool:
        return name in self.packed

    def columns(self, names: Sequence[str]) -> list[pl.Series]:
        return self.packed.get_columns(names)


def training_of(rows: Columns, roles: Mapping[str, tuple[str, ...]]) -> Training:
    if isinstance(rows, PackedFrame):
        return PackedTraining(roles=roles, packed=rows)
    return Training(rows, roles)


@frozen
class Step(Generic[Learned]):
    """A step's arguments, with what it learns from the training rows and how it applies that.

    Subclass this for a step that maps a whole frame to another. `ColumnStep`, `ExpandStep`,
    `DeriveStep` and `FilterStep` cover the usual shapes with less code. The recipe resolves
    `terms`, checks types, gives new columns `role`, and puts the step's name in its errors.
    """

    name: ClassVar[str]
    """R's name without its prefix, such as "center"."""
    id_prefix: ClassVar[str | None] = None
    """What a drawn id starts with, if not the name."""
    title: ClassVar[str]
    """What is printed before the columns, such as "Centering for"."""
    operation: ClassVar[Literal["step", "check"]] = "step"
    accepts: ClassVar[tuple[str, ...]] = ()
    """The type names, as in `has_type`, of which a selected column needs one. Empty means any."""
    converts_text: ClassVar[bool] = False
    """Whether the step is meant for strings even if they look like numbers."""
    reads_documents: ClassVar[bool] = False
    """Whether the strings that it names are texts, of which it is a waste to make a factor."""
    misreads_strings: ClassVar[bool] = False
    """Whether R's step loses, refuses or misorders strings in new rows that were a factor."""
    rows: ClassVar[Literal["kept", "sorted", "changed"]] = "kept"
    """For a prediction, a sort is undone at the end, and a step that changes rows is not run."""
    tidy_columns: ClassVar[Mapping[str, Any]] = {"terms": pl.String}
    """The names and dtypes of `tidy`'s columns, without `id`."""
    tidy_options: ClassVar[tuple[str, ...]] = ()
    """The keyword arguments of an overridden `tidy`."""
    parity: ClassVar[str] = "equal"
    """How near to R's the results are: a name in `TOLERANCES`, or "statistical"."""
    follows_signs: ClassVar[bool] = False
    """Whether its search takes another path when a column changes its sign."""
    up_to_sign: ClassVar[bool] = False
    """Whether each new column is defined only up to its sign, as a principal component is."""

    _: KW_ONLY
    terms: tuple[Selection, ...] = ()
    role: str | None = None
    skip: bool = False
    id: str | None = None
    # Equal for steps that `with_values` made from one step with the same values.
    _lineage: tuple[object, ...] = field(default_factory=lambda: (object(),))

    def __post_init__(self) -> None:
        if not marked(self.arguments):
            self.check()

    @property
    def arguments(self) -> dict[str, Any]:
        """The step's own arguments, any of which may hold `tune()`."""
        kind: type = type(self)
        return {name: getattr(self, name) for name in _own_fields(kind)}

    @property
    def works_by_row(self) -> bool:
        """Whether new rows may come in batches. By default a step of your own gets them all."""
        return type(self).__module__.startswith("tidyval.")

    @property
    def function(self) -> str:
        return f"{self.operation}_{self.name}"

    def warn(self, message: str) -> None:
        warn(f"{self.function}(): {message}")

    def threads_for(self, rows: Columns) -> AbstractContextManager[None]:
        """The limit on linear algebra's threads while it works on these rows."""
        return blas_for(rows.height, rows.width)

    def check(self) -> None:
        """Refuse bad arguments. This runs as soon as none of them holds `tune()`."""

    def learn(self, columns: list[pl.Series], training: Training) -> Learned:
        """Everything that `apply` needs to know about the selected columns, in picklable form."""
        raise NotImplementedError

    def apply(self, learned: Learned, frame: pl.DataFrame) -> pl.DataFrame:
        """The frame after this step. A factor in new rows may have extra, unseen levels."""
        raise NotImplementedError

    def train(self, columns: list[pl.Series], training: Training) -> tuple[Learned, pl.DataFrame]:
        """Learn, and process the training rows. Override it to treat them unlike new rows."""
        learned = self.learn(columns, training)
        return learned, self.apply(learned, training.data)

    def learn_packed(self, selected: Sequence[str], training: Training) -> Learned:
        """`learn` by name. Override it to leave sparse columns packed, or to make no series."""
        return self.learn(training.columns(selected), training)

    def apply_packed(self, learned: Learned, rows: Columns, reads: Collection[str]) -> Columns:
        """`apply`, likewise. It may also pack the columns that it makes."""
        return self.apply(learned, unpacked(rows))

    @property
    def may_pack(self) -> bool:
        """Whether the two methods above can stand in. A step of your own gets plain frames."""
        kind = type(self)
        is_plain = kind.train is Step.train and self.rows == "kept" and not self.skip
        return is_plain and kind.__module__.startswith("tidyval.")

    def reads(self, learned: Learned, selected: Sequence[str]) -> Collection[str]:
        """The columns that `apply` cannot do without."""
        return selected

    def without(self, learned: Learned, absent: Collection[str]) -> Learned | None:
        """What is left to apply when these outcomes are absent, or None if they are needed.

        On None, a step that changes nothing but outcomes is passed over; any other is an error.
        """
        return None

    def unseen_levels(self, learned: Learned, name: str) -> Unseen:
        """Whether the step has a use for a factor's unseen levels, or fills its missing values.

        If no step uses them and one fills, they are made missing, so that the row is not lost.
        """
        return "used"

    def invert(self, learned: Learned, name: str, values: Floats) -> Floats:
        """Take values of an outcome that this step changed back to their earlier scale."""
        raise ArgumentError(
            f"Its change to {name!r} cannot be undone. Predict without `original_scale`."
        )

    def labels(self) -> list[str]:
        """What the untrained step works on, as R's `tidy` writes it."""
        return [label for term in self.terms for label in _labels(term)]

    def affected(self, learned: Learned, selected: Sequence[str]) -> Sequence[str]:
        """What is printed after the title of the trained step."""
        return selected

    def tidy_rows(self, learned: Learned, selected: Sequence[str]) -> Iterable[Row]:
        """The rows of `tidy` for the trained step, in the order of `tidy_columns`."""
        return [(name,) for name in self.affected(learned, selected)]

    def tidy(self, learned: Learned, selected: Sequence[str], **options: Any) -> pl.DataFrame:
        """The trained step as a frame, without `id`. Override it if its columns can vary."""
        rows = list(self.tidy_rows(learned, selected))
        return pl.DataFrame(rows, schema=dict(self.tidy_columns), orient="row")

    def untrained_rows(self) -> Iterable[Row]:
        """The rows of `tidy` before training. Short rows are filled up with nulls."""
        return [(label,) for label in self.labels()]

    def __repr__(self) -> str:
        return f"{self.title}: {', '.join(self.labels()) or '<none>'}"


@cache
def _own_fields(kind: type[Step[Any]]) -> tuple[str, ...]:
    return tuple(f.name for f in fields(kind) if f.name not in Step.__dataclass_fields__)


def _labels(term: Selection) -> list[str]:
    if isinstance(term, str):
        return [quote_name(term)]
    if isinstance(term, Sequence):
        return [label for part in term for label in _labels(part)]
    return [str(term).replace("'", '"')]
