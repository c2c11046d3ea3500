"""Applying trained steps to new rows."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from tidyval.core.arrays import Ints
from tidyval.core.corrections import note_correction
from tidyval.core.errors import DataError, listing, warn
from tidyval.core.factors import is_nominal, with_levels
from tidyval.core.frames import check_not_numbers_as_text, dtypes_of, is_missing, like_dates, pick
from tidyval.core.frozen import frozen
from tidyval.outcomes.packed import Columns, PackedFrame, loose_part, unpacked
from tidyval.recipes.column_types import types_of
from tidyval.recipes.levels import keeping_unseen, unseen_values
from tidyval.recipes.shapes import drop_columns, replace_columns
from tidyval.recipes.step import Unseen
from tidyval.recipes.training import NO_ROLE, Progress, Roles, TrainedStep, is_modelled, naming

_POSITION = "\0position"


@frozen
class Batch:
    """New rows on their way through the steps.

    `absent` are the outcomes that the rows lack, and what is made of them. `positions` says where
    each row stood at first, once a step has sorted rows that are to be predicted. `widened` are the
    factors that came in with unseen levels.
    """

    rows: Columns
    absent: frozenset[str]
    positions: Ints | None = None
    widened: tuple[str, ...] = ()

    @property
    def frame(self) -> pl.DataFrame:
        return unpacked(self.rows)


def first_reader(steps: Sequence[TrainedStep], names: Collection[str]) -> str:
    """The start of a message about these columns: the first step that needs one of them."""
    readers = (t.step for t in steps if not t.reads.isdisjoint(names))
    return next((f"{step.function}(): " for step in readers), "")


def admit(
    frame: pl.DataFrame, progress: Progress, roles: Roles, optional: Collection[str]
) -> Batch:
    """The recipe's columns of new data, in the training data's order and types."""
    present = set(frame.columns)
    absent = [name for name in roles if name not in present]
    needed = [name for name in absent if not set(roles[name] or [NO_ROLE]) <= set(optional)]
    if needed:
        remedy = "Add what is missing"
        if not any("predictor" in roles[name] for name in needed):
            role = next(role for role in roles[needed[0]] or [NO_ROLE] if role not in optional)
            remedy += f", or use update_role_requirements({role!r}, bake=False)"
        raise DataError(
            f"{first_reader(progress.steps, needed)}The new data lack {listing(needed)}, "
            f"which the recipe was trained with. {remedy}."
        )
    data = pick(frame, (name for name in roles if name in present))
    retyped = [
        _like_training(data.get_column(name), progress.inputs[name], progress.steps, roles[name])
        for name, dtype in dtypes_of(data).items()
        if dtype is not progress.inputs[name] and dtype != progress.inputs[name]
    ]
    widened = tuple(
        column.name
        for column in retyped
        if isinstance(column.dtype, pl.Enum)
        and column.dtype != progress.inputs[column.name]
        and isinstance(progress.inputs[column.name], pl.Enum)
    )
    outcomes = frozenset(name for name in absent if "outcome" in roles[name])
    return Batch(replace_columns(data, retyped), outcomes, widened=widened)


def _like_training(
    column: pl.Series, dtype: pl.DataType, steps: Sequence[TrainedStep], roles: tuple[str, ...]
) -> pl.Series:
    if is_missing(column).all():
        return pl.Series(dtype=dtype).extend_constant(None, len(column)).alias(column.name)
    column = like_dates(column, dtype)
    found, wanted = types_of(column.dtype), types_of(dtype)
    if found[-1] != wanted[-1]:
        reader = first_reader(steps, [column.name])
        if not (reader or is_modelled(roles)):
            return column
        if "numeric" in wanted:
            check_not_numbers_as_text(column)
        raise DataError(
            f"{reader}Column {column.name!r} was {wanted[-1]} in the training data, but is "
            f"{found[0]} in the new data. Convert it to the type that it had."
        )
    if not isinstance(dtype, pl.Enum):
        return column.cast(dtype) if is_nominal(dtype) else column
    if column.dtype == pl.String and any(
        trained.step.misreads_strings and column.name in trained.reads for trained in steps
    ):
        note_correction("strings in new rows are factors to every step")
    return keeping_unseen(column, dtype)


def _fates_of_unseen(name: str, steps: Sequence[TrainedStep]) -> set[Unseen]:
    readers = (t for t in steps if not t.step.skip and name in t.reads)
    return {t.step.unseen_levels(t.learned, name) for t in readers}


def note_workflow_corrections(
    given: pl.DataFrame, batch: Batch, steps: Sequence[TrainedStep], roles: Roles
) -> None:
    """To predict, R's workflows drop the outcome and unseen levels before any step sees them."""
    for name in batch.widened:
        if given.get_column(name).dtype != pl.String and "used" in _fates_of_unseen(name, steps):
            note_correction("unseen levels of a factor reach a workflow's steps")
    outcomes = [name for name, held in roles.items() if "outcome" in held]
    running = (t for t in steps if not t.step.skip)
    if given.height and any(n in t.reads or n in t.selected for t in running for n in outcomes):
        note_correction("a step passes over an absent outcome")


def to_be_filled(batch: Batch, steps: Sequence[TrainedStep]) -> tuple[str, ...]:
    """The factors whose unseen levels no step can use, but whose missing values one fills."""
    return tuple(n for n in batch.widened if _fates_of_unseen(n, steps) - {"lost"} == {"filled"})


def without_unseen(batch: Batch, names: Sequence[str], progress: Progress) -> Batch:
    """Make the unseen levels of these factors missing."""
    known = [with_levels(batch.frame.get_column(name), progress.inputs[name]) for name in names]
    note_correction("unseen levels are filled in like missing values")
    for column in known:
        unseen = unseen_values(batch.frame.get_column(column.name), column)
        warn(
            f"Column {column.name!r} has levels that the training data lack, which are filled in "
            f"like missing values: {listing(unseen)}. Add step_novel() to keep them apart."
        )
    return replace(batch, rows=replace_columns(batch.frame, known))


def pass_through(batch: Batch, trained: TrainedStep, for_prediction: bool, packs: bool) -> Batch:
    """Apply one step, or as much of it as concerns new rows."""
    step, learned, rows = trained.step, trained.learned, batch.rows
    if step.skip and not trained.outcomes:
        return batch
    if for_prediction and step.rows == "changed":
        note_correction("no row to be predicted is filtered out")
        return batch
    lacking = trained.reads.difference(rows.columns)
    absent = batch.absent
    with naming(step), step.threads_for(rows):
        if lacking:
            only_outcomes = lacking <= absent
            if rows.height and not step.skip:
                note_correction("a step passes over an absent outcome")
            absent = absent.union(trained.outcomes, trained.added)
            learned = step.without(learned, lacking) if only_outcomes else None
            if learned is None and only_outcomes and (step.skip or not trained.others):
                return Batch(rows, absent, batch.positions)
            if learned is None and only_outcomes:
                raise DataError(
                    f"It computes {listing(trained.others)} from the outcome "
                    f"{listing(sorted(lacking))}, which new rows do not have. Leave the outcome "
                    "out of this step, as all_numeric_predictors() does."
                )
            if learned is None:
                raise DataError(
                    f"The new data lack {listing(sorted(lacking))}. Add what is missing, or "
                    "leave it out of this step."
                )
        if packs and step.may_pack:
            packed = step.apply_packed(learned, rows, trained.reads - lacking)
            return Batch(packed, absent, batch.positions)
        frame = batch.frame
        if for_prediction and step.rows == "sorted":
            positions = np.arange(frame.height) if batch.positions is None else batch.positions
            moved = step.apply(learned, replace_columns(frame, [pl.Series(_POSITION, positions)]))
            return Batch(drop_columns(moved, [_POSITION]), absent, moved[_POSITION].to_numpy())
        result = step.apply(learned, frame)
    if step.skip:
        note_correction("a skipped step runs on the outcome")
        result = replace_columns(frame, (c for c in result if c.name in trained.outcomes))
    return Batch(result, absent, batch.positions)


def finish(batch: Batch, factors: Mapping[str, pl.DataType], roles: Roles) -> Columns:
    """Give factors the levels that they have in the processed training rows, and undo sorts."""
    rows, changed = batch.rows, []
    for name, dtype in factors.items():
        column = loose_part(rows).get_column(name, default=None)
        if column is None or column.dtype == dtype or not is_nominal(column.dtype):
            continue
        changed.append(with_levels(column, dtype))
        if unseen := unseen_values(column, changed[-1]):
            remedy = " Add step_novel() to keep such rows." * ("predictor" in roles[name])
            warn(
                f"Column {name!r} has levels that the training data lack, which become missing: "
                f"{listing(unseen)}.{remedy}"
            )
    if changed:
        frame = replace_columns(loose_part(rows), changed)
        rows = replace(rows, loose=frame) if isinstance(rows, PackedFrame) else frame
    if batch.positions is None or (np.diff(batch.positions) > 0).all():
        return rows
    note_correction("predictions keep the order of the rows")
    return unpacked(rows)[np.argsort(batch.positions)]
