"""Candidates, nested by what they can share: a preprocessor, then a fit, then its submodels."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import polars as pl

from tidyval.core.errors import ArgumentError, listing, warn
from tidyval.core.frames import is_missing, pick
from tidyval.core.names import numbered
from tidyval.verbs.placeholders import Tunable

Values = Mapping[str, Any]
_STAGES = {"pre": "recipe", "mod": "model_spec", "post": "tailor"}


class FitPlan(NamedTuple):
    """One fit, and the candidates that it predicts for. Each has its `submodels` and `posts`.

    The first are keyed by argument name, and the second, for a tuned tailor only, by id.
    """

    values: Values
    candidates: list[int]
    submodels: list[Values]
    posts: Sequence[Values] = ()


class PreprocessorPlan(NamedTuple):
    values: Values
    fits: list[FitPlan]

    @property
    def candidates(self) -> list[int]:
        return [number for fit in self.fits for number in fit.candidates]


def checked_grid(grid: pl.DataFrame, tunables: Sequence[Tunable]) -> pl.DataFrame:
    """The distinct rows of a user's grid, with its columns in the workflow's order."""
    ids = [tunable.id for tunable in tunables]
    given = [name for name in grid.columns if name != ".config"]
    if set(given) != set(ids):
        raise ArgumentError(
            f"`grid` has the columns {listing(given)}, but the workflow marks {listing(ids)} with "
            "tune(). Give the grid one column for each of those."
        )
    if grid.height == 0:
        raise ArgumentError("`grid` has no rows. Give at least one candidate.")
    grid = pick(grid, ids)
    if gaps := [column.name for column in grid if is_missing(column).any()]:
        raise ArgumentError(f"`grid` has missing values in {listing(gaps)}. Remove those rows.")
    distinct = grid.unique(maintain_order=True)
    if distinct.height < grid.height:
        warn(f"`grid` repeats {grid.height - distinct.height} of its rows, which are left out.")
    return distinct


def with_configs(grid: pl.DataFrame, tunables: Sequence[Tunable]) -> pl.DataFrame:
    """The grid with R's `.config` labels, which number each stage's sorted values."""
    labels = []
    for prefix, source in _STAGES.items():
        ids = [tunable.id for tunable in tunables if tunable.source == source]
        if ids:
            ranks = pick(grid, ids).to_struct().rank("dense").to_list()
            names = numbered(prefix, max(ranks))
            labels.append([names[rank - 1] for rank in ranks])
        else:
            labels.append([f"{prefix}0"] * max(grid.height, 1))
    configs = pl.Series(".config", ["_".join(parts) for parts in zip(*labels, strict=True)])
    return pl.DataFrame([*grid, configs])


def plan(
    candidates: Mapping[int, Values], tunables: Sequence[Tunable], submodels: Collection[str]
) -> list[PreprocessorPlan]:
    """Nest the numbered candidates. `submodels` are the arguments for which one fit serves all.

    Fits run in the order of the candidates, as in R, which matters to an engine that draws.
    """
    model = [tunable for tunable in tunables if tunable.source == "model_spec"]
    recipe_ids = [tunable.id for tunable in tunables if tunable.source == "recipe"]
    post_ids = [tunable.id for tunable in tunables if tunable.source == "tailor"]
    fit_ids = [tunable.id for tunable in model if tunable.name not in submodels]
    served = {tunable.name: tunable.id for tunable in model if tunable.name in submodels}

    def groups(numbers: Iterable[int], ids: list[str]) -> list[tuple[Values, list[int]]]:
        found: dict[str, tuple[Values, list[int]]] = {}
        for number in numbers:
            values = {id: candidates[number][id] for id in ids}
            found.setdefault(repr(values), (values, []))[1].append(number)
        return list(found.values())

    def fit_plan(values: Values, numbers: list[int]) -> FitPlan:
        asked = [{name: candidates[n][id] for name, id in served.items()} for n in numbers]
        posts = [{id: candidates[n][id] for id in post_ids} for n in numbers if post_ids]
        return FitPlan(values, numbers, list(asked), posts)

    return [
        PreprocessorPlan(values, [fit_plan(*group) for group in groups(numbers, fit_ids)])
        for values, numbers in groups(candidates, recipe_ids)
    ]


def shares(whole: list[PreprocessorPlan], count: int) -> list[list[PreprocessorPlan]]:
    """The plan dealt into at most `count` plans, with about as many fits in each."""
    total = sum(len(stage.fits) for stage in whole)
    dealt: list[list[PreprocessorPlan]] = [[] for _ in range(min(count, total))]
    position = 0
    for stage in whole:
        for offset in range(min(len(dealt), len(stage.fits))):
            share = PreprocessorPlan(stage.values, stage.fits[offset :: len(dealt)])
            dealt[(position + offset) % len(dealt)].append(share)
        position += len(stage.fits)
    return dealt
