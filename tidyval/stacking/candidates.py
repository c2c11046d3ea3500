"""Gathering the held-out predictions of candidates."""

import re
from collections.abc import Mapping
from dataclasses import field
from typing import NamedTuple

import numpy as np
import polars as pl

from tidyval.core.arguments import check_string
from tidyval.core.arrays import Floats, Ints
from tidyval.core.errors import ArgumentError, DataError, listing, warn
from tidyval.core.frames import check_distinct, frame_of, from_floats, pick
from tidyval.core.frozen import frozen
from tidyval.core.names import make_name
from tidyval.outcomes.outcome import Outcome
from tidyval.rsample.rset import Rset
from tidyval.tuning.bayes import control_bayes
from tidyval.tuning.control import Control, control_grid
from tidyval.tuning.predictions import averaged_predictions
from tidyval.tuning.results import LastFit, TuneResults
from tidyval.tuning.sets import WorkflowSet
from tidyval.verbs.decorator import verb
from tidyval.verbs.methods import DataStackVerbs


class Source(NamedTuple):
    """Where a column comes from: a row of a search's candidates, and for classes the level."""

    search: str
    candidate: int
    member: str
    level: int | None


@frozen
class DataStack(DataStackVerbs):
    """Candidates for an ensemble. `data` has the outcome, and their held-out predictions of it."""

    keeps_data = True

    searches: Mapping[str, TuneResults] = field(default_factory=dict)
    sources: Mapping[str, Source] = field(default_factory=dict)
    values: Mapping[str, Floats] = field(default_factory=dict)
    truth: Outcome | None = None
    rows: Ints | None = None

    @property
    def data(self) -> pl.DataFrame:
        outcome = [] if self.truth is None else [self.truth.to_column()]
        return frame_of([*outcome, *map(from_floats, self.values, self.values.values())])

    @property
    def members(self) -> dict[str, Source]:
        return {source.member: source for source in self.sources.values()}

    def parameters(self) -> dict[str, pl.DataFrame]:
        """For each search, its candidates' names as members, and their parameters."""
        tables = {}
        for name, results in self.searches.items():
            members = pl.Series("member", member_names(name, results))
            values = pick(results.candidates, results.parameter_ids).get_columns()
            tables[name] = frame_of([members, *values]).filter(results.listed)
        return tables

    def __repr__(self) -> str:
        searches = [source.search for source in self.members.values()]
        lines = [
            f"# A data stack with {len(self.searches)} model definitions and {len(searches)} "
            "candidate members",
            *(f"#   {name}: {searches.count(name)} model configurations" for name in self.searches),
        ]
        return "\n".join(lines if self.truth is None else [*lines, f"# Outcome: {self.truth.name}"])


def member_names(name: str, results: TuneResults) -> list[str]:
    configs = results.candidates[".config"]
    return [make_name(name) + re.sub("mod|post", "", each).replace("pre", "_") for each in configs]


@verb("stacks")
def stacks() -> DataStack:
    """Start an ensemble: then `add_candidates`, `blend_predictions` and `fit_members`.

    >>> cars = tv.data("mtcars")
    >>> folds, keep = tv.vfold_cv(cars, v=4), tv.control_stack_resamples()
    >>> by_weight = tv.linear_reg().fit_resamples("mpg ~ wt", folds, control=keep)
    >>> by_power = tv.linear_reg().fit_resamples("mpg ~ hp", folds, control=keep)
    >>> stack = tv.stacks().add_candidates(by_weight, "wt").add_candidates(by_power, "hp")
    >>> stack.blend_predictions(times=5).fit_members().predict(cars).shape
    (32, 1)
    """
    return DataStack()


@verb("stacks")
def add_candidates(
    data_stack: DataStack, candidates: TuneResults | WorkflowSet, name: str | None = None
) -> DataStack:
    """Add the candidates of a search, or of a workflow set, which saved their predictions.

    All searches must use the same resamples. `name` begins the members' names; by default it is
    the model's, such as "linear_reg". A candidate that predicts just as an earlier one is left out.

    `candidates` is that result.

    >>> cars = tv.data("mtcars")
    >>> tv.set_seed(1)
    >>> folds, keep = tv.vfold_cv(cars, v=4), tv.control_stack_resamples()
    >>> wt = tv.linear_reg().fit_resamples("mpg ~ wt", folds, control=keep)
    >>> hp = tv.linear_reg().fit_resamples("mpg ~ hp", folds, control=keep)
    >>> stack = tv.stacks().add_candidates(wt, name="wt").add_candidates(hp, name="hp")
    >>> stack.data.shape
    (32, 3)
    """
    if isinstance(candidates, WorkflowSet):
        if name is not None:
            raise ArgumentError("A workflow set's ids name its candidates. Leave `name` out.")
        for id, results in candidates.results().items():
            data_stack = _with_search(data_stack, results, id)
        return data_stack
    if not isinstance(candidates, TuneResults) or isinstance(candidates, LastFit):
        raise ArgumentError("`candidates` must come from a search on resamples, as tune_grid()'s.")
    if name is None:
        name = model = candidates.search.workflow.model.model
        while name in data_stack.searches:
            name = f"{model}{len(data_stack.searches) + 1}" if name == model else f"{name}_"
    return _with_search(data_stack, candidates, check_string(name, "name"))


def _are_same(first: Rset, second: Rset) -> bool:
    """In any order, since a race shuffles them."""

    def held_out(resamples: Rset) -> list[bytes]:
        return sorted(split.out_id.tobytes() for split in resamples.members)

    is_same_data = first.data is second.data or first.data.equals(second.data)
    return is_same_data and held_out(first) == held_out(second)


def _with_search(stack: DataStack, results: TuneResults, name: str) -> DataStack:
    if make_name(name) in map(make_name, stack.searches):
        raise ArgumentError(f"The stack already has candidates called {name!r}. Change `name`.")
    if not all(_are_same(each.resamples, results.resamples) for each in stack.searches.values()):
        raise ArgumentError(f"{name!r} used other resamples than the stack. Search on the same.")
    candidates, rows, truth, made = averaged_predictions(results, results.listed)
    estimates = made.get("probabilities", made.get("numeric"))
    if estimates is None:
        raise ArgumentError(f"{name!r} predicts neither numbers nor probabilities to blend.")
    held, observed = stack.rows, stack.truth
    if held is None or observed is None:
        first = np.sort(np.unique(rows, return_index=True)[1])
        held, observed = rows[first], truth.rows(first)
    places = np.full(results.resamples.data.height, -1)
    places[held] = np.arange(len(held))
    shared, at = places[rows] >= 0, places[rows][places[rows] >= 0]
    if truth.levels != observed.levels or not np.allclose(
        truth.values[shared], observed.values[at], 1e-9, 0, equal_nan=True
    ):
        raise DataError(
            f"{name!r} predicts another outcome than the stack, or on another scale. "
            "Treat the outcome alike in every workflow."
        )
    table = np.full((results.candidates.height, len(held), len(truth.levels) or 1), np.nan)
    table[candidates[shared], at] = estimates[0].reshape(len(rows), -1)[shared]
    sources, values, members = dict(stack.sources), dict(stack.values), member_names(name, results)
    seen, repeated = {each.tobytes() for each in values.values()}, []
    for level, label in enumerate(truth.levels or [None]):
        for number in dict.fromkeys(candidates.tolist()):
            member, column = members[number], table[number, :, level].copy()
            if column.tobytes() in seen:
                repeated.append(member)
                continue
            seen.add(column.tobytes())
            key = member if label is None else make_name(f".pred_{label}_{member}")
            check_distinct([observed.name, *values, key], "The stack", "Change `name`.")
            sources[key] = Source(name, number, member, None if label is None else level)
            values[key] = column
    if repeated:
        warn(f"{listing(dict.fromkeys(repeated))} predict just as others do, and are left out.")
    return DataStack({**stack.searches, name: results}, sources, values, observed, held)


@verb("stacks")
def control_stack_grid() -> Control:
    """The control under which `tune_grid` keeps what a stack needs."""
    return control_grid(save_pred=True)


@verb("stacks")
def control_stack_resamples() -> Control:
    """The control under which `fit_resamples` keeps what a stack needs."""
    return control_grid(save_pred=True)


@verb("stacks")
def control_stack_bayes() -> Control:
    """The control under which `tune_bayes` keeps what a stack needs."""
    return control_bayes(save_pred=True)
