"""Ordered quantile normalisation (Peterson and Cavanaugh 2020): ranks as normal scores."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np
import polars as pl

from tidyval.core.arguments import check_options, check_whole
from tidyval.core.arrays import Floats
from tidyval.core.corrections import note_correction
from tidyval.core.frames import to_floats
from tidyval.core.frozen import frozen
from tidyval.numerics.log_odds import logistic
from tidyval.recipes.define import add_step
from tidyval.recipes.shapes import NumericStep
from tidyval.recipes.specification import Recipe
from tidyval.recipes.statistics import finite
from tidyval.recipes.step import Row, Training
from tidyval.verbs.decorator import verb
from tidyval.verbs.selectors import Selection

# Past these log odds, R's logistic curve jumps to the machine's precision.
_LARGEST_LOG_ODDS = 30
_LOG_ODDS_BEYOND = -float(np.log(np.finfo(float).eps))


def _normal_scores(log_odds: Floats) -> Floats:
    from scipy.special import ndtri

    sizes = np.where(abs(log_odds) > _LARGEST_LOG_ODDS, _LOG_ODDS_BEYOND, abs(log_odds))
    return np.copysign(ndtri(logistic(-sizes)), log_odds)


class NormalScores(NamedTuple):
    """The distinct training `values` and their `scores`.

    Beyond either end, the scores go on by a logistic curve of the ranks, whose log odds are
    `lowest` at the first value and rise by `slope`.
    """

    values: Floats
    scores: Floats
    lowest: float
    slope: float

    def _log_odds(self, x: Floats) -> Floats:
        return self.lowest + self.slope * (x - float(self.values[0]))

    def forward(self, x: Floats) -> Floats:
        scores: Floats = np.interp(x, self.values, self.scores)
        beyond = np.flatnonzero((x < self.values[0]) | (x > self.values[-1]))
        ends = x[beyond].clip(self.values[0], self.values[-1])
        scores[beyond] += _normal_scores(self._log_odds(x[beyond])) - _normal_scores(
            self._log_odds(ends)
        )
        return scores

    def backward(self, scores: Floats) -> Floats:
        from scipy.special import log_ndtr

        x: Floats = np.interp(scores, self.scores, self.values)
        excess = scores - scores.clip(self.scores[0], self.scores[-1])
        beyond = np.flatnonzero(excess)
        on_curve = _normal_scores(self._log_odds(x[beyond])) + excess[beyond]
        x[beyond] = (
            self.values[0] + (log_ndtr(on_curve) - log_ndtr(-on_curve) - self.lowest) / self.slope
        )
        return x


def _shares(ordered: Floats) -> tuple[Floats, Floats, Floats]:
    """The distinct values, how often each comes, and the share of the rows below its middle."""
    starts = np.flatnonzero(np.append(True, ordered[1:] > ordered[:-1]))
    counts = np.diff(starts, append=len(ordered)).astype(np.float64)
    return ordered[starts], counts, (starts + counts / 2) / len(ordered)


def _learned(ordered: Floats, most_points: int) -> NormalScores:
    from scipy.special import ndtri

    from tidyval.numerics.additive.penalised import PenalisedRegression

    values, counts, shares = _shares(ordered)
    scores, points = ndtri(shares), values
    if len(ordered) > most_points:
        places = np.linspace(1, len(ordered), most_points).round().astype(np.int64) - 1
        points, counts, shares = _shares(ordered[places])
    span, middle = values[-1] - values[0], points[len(points) // 2]
    line = np.column_stack([np.ones(len(points)), (points - middle) / span])
    curve = PenalisedRegression(
        line, shares, counts * counts.sum(), np.zeros(len(line)), "binomial"
    )
    level, slope = curve.solve(np.zeros(2)).coefficients
    return NormalScores(values, scores, float(level + slope * line[0, 1]), float(slope / span))


@frozen
class OrderNorm(NumericStep[NormalScores | None]):
    name = "orderNorm"
    title = "orderNorm transformation on"
    tidy_columns: ClassVar = {"terms": pl.String, "value": pl.Int64}

    transform_options: Mapping[str, Any] | None
    num_unique: int

    def check(self) -> None:
        check_whole(self.num_unique, "num_unique")
        self._most_points()

    def _most_points(self) -> int:
        options = check_options(self.transform_options, {"n_logit_fit": 10_000})
        return check_whole(options["n_logit_fit"], "n_logit_fit", 2)

    def learn_column(self, column: pl.Series, training: Training) -> NormalScores | None:
        values = np.sort(to_floats(column))
        known = values[: np.count_nonzero(~np.isnan(values))]
        distinct, has_missing = (
            1 + np.count_nonzero(known[1:] > known[:-1]),
            len(known) < len(values),
        )
        # As in R, a missing value counts as one more distinct value.
        if distinct < 2 or distinct + has_missing < self.num_unique:
            return None
        finite(float(known[-1]) - float(known[0]), column)
        if has_missing:
            note_correction("the tails of orderNorm come from the known values")
        return _learned(known, self._most_points())

    def compute(self, values: Floats, learned: NormalScores | None) -> Floats:
        return values if learned is None else learned.forward(values)

    def invert_column(self, values: Floats, learned: NormalScores | None) -> Floats:
        return values if learned is None else learned.backward(values)

    def tidy_column(self, learned: NormalScores | None) -> Iterable[Row]:
        return [(None if learned is None else len(learned.values),)]


@verb("bestNormalize")
def step_orderNorm(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    transform_options: Mapping[str, Any] | None = None,
    num_unique: int = 5,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Replace each number by the normal quantile of its rank among the training values.

    This is bestNormalize's step. New values are interpolated, and beyond the training range they
    follow a logistic curve of the ranks, fitted at up to `transform_options={"n_logit_fit": 10000}`
    points. A column with fewer than `num_unique` distinct values is left alone. The trained step
    holds each column's distinct values, and `tidy` counts them.

    For `terms`, `role`, `skip` and `id`, see `recipe`.

    >>> rec = tv.recipe("~ x", pl.DataFrame({"x": [1, 2, 4, 8, 1000]})).step_orderNorm("x")
    >>> rec.prep().bake(None)["x"].round(2).to_list()
    [-1.28, -0.52, 0.0, 0.52, 1.28]
    """
    step = OrderNorm(transform_options, num_unique, terms=terms, role=role, skip=skip, id=id)
    return add_step(recipe, step)
