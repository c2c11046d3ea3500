"""Training steps one after another, sharing the leading ones among candidates."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import filterfalse
from typing import Any, TypeAlias, TypeVar

import polars as pl

from tidyval.core.corrections import note_correction, note_tie
from tidyval.core.errors import DataError, TidyvalError, listing
from tidyval.core.factors import as_factor
from tidyval.core.frames import check_not_numbers_as_text, check_rows, pick
from tidyval.core.frozen import frozen
from tidyval.outcomes.packed import Columns, PackedFrame
from tidyval.random.stream import current_stream
from tidyval.recipes.column_types import check_types
from tidyval.recipes.shapes import replace_columns
from tidyval.recipes.step import Step, Training, training_of
from tidyval.verbs.selectors import resolve

Roles: TypeAlias = Mapping[str, tuple[str, ...]]
Cache: TypeAlias = dict[Any, Any]
Result = TypeVar("Result")

_STRINGS = (pl.String, pl.Categorical)
NO_ROLE = "NA"
"""What stands for a column without a role in `update_role_requirements`."""


@frozen
class TrainedStep:
    """A step with what it learned.

    `outcomes` are the outcomes that it made or changed. `others` are the other columns that it
    made or changed, which are looked for only if it is skipped or reads an outcome.
    """

    step: Step[Any]
    selected: tuple[str, ...]
    learned: Any
    reads: frozenset[str]
    added: tuple[str, ...]
    removed: tuple[str, ...]
    outcomes: tuple[str, ...]
    others: tuple[str, ...]


@frozen
class Progress:
    """The steps trained so far, the columns that went in, and the rows that came out.

    `text` names the columns that hold numbers as text, and that no step has dealt with yet.
    """

    inputs: Mapping[str, pl.DataType]
    text: frozenset[str]
    steps: tuple[TrainedStep, ...]
    training: Training

    def check_no_text(self, names: Iterable[str]) -> None:
        for name in filter(self.text.__contains__, names):
            check_not_numbers_as_text(self.training.columns([name])[0])


@contextmanager
def naming(step: Step[Any]) -> Iterator[None]:
    """Put the step's name in front of tidyval's errors."""
    try:
        yield
    except TidyvalError as error:
        error.args = (f"{step.function}(): {error}",)
        raise


def shared(
    cache: Cache | None, sources: tuple[object, ...], key: object, make: Callable[[], Result]
) -> Result:
    """Make a result once for these very sources, and leave the random stream as making it did."""
    if cache is None:
        return make()
    stream, full_key = current_stream(), (*map(id, sources), key)
    if full_key not in cache:
        uses = stream.uses
        made = make()
        # Holding the sources keeps their ids from being reused.
        cache[full_key] = made, stream.copy() if stream.uses != uses else None, sources
    result: Result
    result, stream_after, _ = cache[full_key]
    if stream_after is not None:
        stream.restore(stream_after)
    return result


def is_modelled(roles: tuple[str, ...]) -> bool:
    return "predictor" in roles or "outcome" in roles


def start(
    frame: pl.DataFrame, roles: Roles, strings_as_factors: bool, documents: Collection[str] = ()
) -> Progress:
    """The recipe's columns of the training data, before any step."""
    check_rows(frame, "training")
    present = set(frame.columns)
    absent = [name for name in roles if name not in present]
    if absent:
        raise DataError(
            f"The training data lack {listing(absent)}, which the recipe was defined with. "
            "Add what is missing, or define the recipe on these data."
        )
    training, factors, text = Training(pick(frame, roles), roles), [], set()
    for name, dtype in training.dtypes.items():
        if isinstance(dtype, _STRINGS) and name not in documents:
            column, converts = (
                frame.get_column(name),
                strings_as_factors and is_modelled(roles[name]),
            )
            if _is_numbers_as_text(column):
                # They stay strings, so that a step can still convert or remove them.
                text.add(name)
                if converts:
                    note_correction("numbers as text are not made a factor")
            elif converts:
                factors.append(as_factor(column))
    if factors:
        training = Training(replace_columns(training.data, factors), roles)
    return Progress(training.dtypes, frozenset(text), (), training)


def _is_numbers_as_text(column: pl.Series) -> bool:
    try:
        check_not_numbers_as_text(column)
    except DataError:
        return True
    return False


def advance(progress: Progress, step: Step[Any], packs: bool = False) -> Progress:
    """Train one more step. With `packs`, sparse columns stay so where the step allows."""
    before = progress.training
    with naming(step), step.threads_for(before.rows):
        selected = tuple(resolve(step.terms, before))
        if weights := [name for name in before.with_role("case_weights") if name in selected]:
            raise DataError(f"Leave the case weights {listing(weights)} out of the selection.")
        if step.accepts:
            if not step.converts_text:
                progress.check_no_text(selected)
            check_types(before, selected, step.accepts)
        data: Columns
        if not step.may_pack:
            learned, data = step.train(before.columns(selected), before)
        elif packs:
            learned = step.learn_packed(selected, before)
            data = step.apply_packed(learned, before.rows, step.reads(learned, selected))
        else:
            learned = step.learn_packed(selected, before)
            data = step.apply(learned, before.data)
    if step.follows_signs and any(
        done.step.up_to_sign and not set(done.added).isdisjoint(selected) for done in progress.steps
    ):
        note_tie("it starts from components, whose signs are arbitrary")
    new_roles = () if step.role is None else (step.role,)
    roles, names = before.roles, data.columns
    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    if names != list(roles):
        roles = {name: before.roles.get(name, new_roles) for name in names}
        added = tuple(filterfalse(before.roles.__contains__, roles))
        removed = tuple(filterfalse(roles.__contains__, before.roles))
    after = training_of(data, roles)
    reads = frozenset(step.reads(learned, selected))

    def changed(name: str) -> bool:
        if not before.has(name):
            return True
        if isinstance(data, PackedFrame) and name in data.places:
            return name in reads
        return not before.columns([name])[0].equals(after.columns([name])[0], check_dtypes=True)

    outcomes: tuple[str, ...] = ()
    others: tuple[str, ...] = ()
    if step.rows == "kept":
        outcomes = tuple(filter(changed, after.with_role("outcome")))
        if step.skip or not reads.isdisjoint(before.with_role("outcome")):
            # In new rows, a step may change a selected column that it left alone here.
            exposed = set(() if step.skip else selected)
            rest = (name for name, roles in after.roles.items() if "outcome" not in roles)
            others = tuple(name for name in rest if name in exposed or changed(name))
    trained = TrainedStep(step, selected, learned, reads, added, removed, outcomes, others)
    text = progress.text.difference(removed, selected if step.converts_text else ())
    return Progress(progress.inputs, text, (*progress.steps, trained), after)
