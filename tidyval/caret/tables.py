"""From the scores of each resample to caret's tables and its choice of a candidate."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from tidyval.caret.control import TrainControl
from tidyval.caret.methods import Method
from tidyval.caret.resampling import Result, Scorer
from tidyval.caret.selection import best, oneSE, tolerance
from tidyval.core.arguments import check_whole
from tidyval.core.arrays import Bools, Floats, Ints
from tidyval.core.corrections import note_correction
from tidyval.core.errors import ArgumentError, FitError, listing, warn
from tidyval.core.frames import check_distinct, from_floats
from tidyval.numerics.sums import precise_mean

_WEIGHT_632 = 1 - math.exp(-1)
_NUMBER = ".candidate"


class Scores(NamedTuple):
    """Each measure by resample and candidate. `apparent` has those of the fit to all the rows."""

    values: dict[str, Floats]
    apparent: dict[str, Floats] | None = None

    def summary(
        self, grid: pl.DataFrame, spreads: bool, resamples: Bools | None = None
    ) -> pl.DataFrame:
        """The grid with each measure's mean and, with `spreads`, its standard deviation."""
        means, others = {}, {}
        for name, every in self.values.items():
            values = every if resamples is None else every[resamples]
            known = ~np.isnan(values)
            counts = known.sum(axis=0)
            with np.errstate(invalid="ignore", divide="ignore"):
                means[name] = precise_mean(np.where(known, values, 0), counts)
                squares = ((values - means[name]) ** 2).sum(axis=0, where=known)
                if spreads:
                    others[f"{name}SD"] = np.sqrt(squares / np.maximum(counts - 1, 0))
        for name, values in (self.apparent or {}).items():
            means[name] = _WEIGHT_632 * means[name] + (1 - _WEIGHT_632) * values
            others[f"{name}Apparent"] = values
        check_distinct([*grid.columns, *means, *others], "With `summaryFunction`, the results")
        return grid.hstack([from_floats(name, each) for name, each in (means | others).items()])


def gathered(results: Sequence[Result], resamples: int, candidates: int, apparent: bool) -> Scores:
    """With `apparent`, the first of the resamples is the fit to all the rows."""
    names = dict.fromkeys(name for result in results for name in result.scores)
    values = {name: np.full((resamples, candidates), np.nan) for name in names}
    for result in results:
        for name, scores in result.scores.items():
            values[name][result.resample, result.candidates] = scores
    if not apparent:
        return Scores(values)
    return Scores({k: v[1:] for k, v in values.items()}, {k: v[0] for k, v in values.items()})


class Rule(NamedTuple):
    """How a candidate is chosen. `resamples` is how many there are."""

    method: Method
    control: TrainControl
    metric: str
    maximize: bool
    resamples: int

    def choose(self, results: pl.DataFrame, eligible: Bools | None = None) -> int:
        """The number of the chosen row."""
        ranked = results.with_row_index(_NUMBER)
        ranked = ranked if eligible is None else ranked.filter(eligible)
        ranked = self.method.simplest_first(ranked)
        x, rule = ranked.drop(_NUMBER), self.control.selectionFunction
        if rule == "oneSE":
            place = oneSE(x, self.metric, self.resamples, self.maximize)
        else:
            function = rule if callable(rule) else best if rule == "best" else tolerance
            place = function(x=x, metric=self.metric, maximize=self.maximize)
        place = check_whole(place, "selectionFunction()", 0, x.height - 1)
        return int(ranked.get_column(_NUMBER)[place])


def metric_among(metric: str | None, names: Sequence[str]) -> str:
    if metric is not None and metric not in names:
        warn(f"`metric` is {metric!r}, but the summary gives {listing(names)}. The first is used.")
    return metric if metric is not None and metric in names else names[0]


def chosen(
    rule: Rule, grid: pl.DataFrame, scores: Scores, results: pl.DataFrame, ran: Bools
) -> int:
    """The choice among the candidates that were scored wherever any was.

    `ran` says which candidates made predictions in each resample, for scores that are pooled.
    """
    is_pooled = rule.control.method == "LOOCV"
    scored = ~np.isnan(scores.values[rule.metric])
    if not scored.any():
        raise FitError(f"{rule.metric} is missing in every resample. Choose another `metric`.")
    scored = ran & scored if is_pooled else scored
    complete = np.asarray(scored[scored.any(axis=1)].all(axis=0))
    if complete.all():
        return rule.choose(results)
    if complete.any():
        choice = rule.choose(results, complete)
    else:
        eligible = np.asarray(scored.any(axis=0))
        shared = np.asarray(scored[:, eligible].all(axis=1))
        if is_pooled or not shared.any():
            raise FitError("The candidates share no resample to compare them on. See the warnings.")
        choice = rule.choose(scores.summary(grid, True, shared), eligible)
    if choice != rule.choose(results):
        note_correction("candidates are compared on the same resamples")
        warn(
            f"A candidate was passed over, because its {rule.metric} is missing in some resamples."
        )
    return choice


def resample_table(
    scores: Scores, grid: pl.DataFrame, names: Sequence[str], choice: int, which: str
) -> pl.DataFrame | None:
    """The scores in each resample: of the chosen candidate if `which` is "final", or of "all"."""
    if which == "none":
        return None
    numbers = [choice] if which == "final" else list(range(grid.height))
    measures = [from_floats(name, v[:, numbers].ravel()) for name, v in scores.values.items()]
    labels = pl.Series("Resample", names).gather(np.arange(len(names)).repeat(len(numbers)))
    parameters = [] if which == "final" else grid[numbers * len(names)].get_columns()
    return pl.DataFrame([*measures, *parameters, labels])


def prediction_table(
    results: Sequence[Result], scorer: Scorer, grid: pl.DataFrame, names: Sequence[str] | None
) -> pl.DataFrame:
    """The held-out predictions with each one's candidate, and its resample if there are `names`."""
    parts = [(result, result.held) for result in results if result.held is not None]
    table = pl.concat([scorer.frame(held) for _, held in parts])
    numbers = np.concatenate([np.repeat(each.candidates, len(held.rows)) for each, held in parts])
    table = table.hstack(grid[numbers])
    if names is None:
        return table
    sizes = [len(each.candidates) * len(held.rows) for each, held in parts]
    places = np.repeat([each.resample for each, _ in parts], sizes)
    return table.hstack([pl.Series("Resample", names).gather(places)])


def check_level_names(levels: Sequence[str], parameters: Sequence[str]) -> None:
    """Columns of probabilities are named for the levels, beside the other columns."""
    taken = {"pred", "obs", "weights", "rowIndex", "Resample", *parameters}
    if clashes := [level for level in levels if level in taken]:
        raise ArgumentError(
            f"With `classProbs`, no class can be called {listing(clashes)}. Rename it."
        )


def confusion_counts(results: Sequence[Result], choice: int) -> Ints | None:
    """The chosen candidate's held-out rows in all resamples, by predicted and by true class."""
    parts = [
        each.counts[each.candidates.index(choice)]
        for each in results
        if each.counts is not None and each.resample >= 0 and choice in each.candidates
    ]
    return np.sum(parts, axis=0) if parts else None
