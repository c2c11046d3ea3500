"""klaR's naive Bayes: a table for each factor, and a density for each number, in each class."""

from collections.abc import Sequence
from itertools import compress
from types import MappingProxyType
from typing import NamedTuple

import numpy as np
import polars as pl

from tidyval.core.arguments import check_flag, check_number
from tidyval.core.arrays import Floats
from tidyval.core.corrections import note_correction
from tidyval.core.errors import ArgumentError, DataError, listing
from tidyval.core.frozen import frozen
from tidyval.core.printing import format_numbers, table_lines
from tidyval.core.quantiles import quantiles
from tidyval.outcomes.predictions import Predictions
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import Arguments, Encoding, Engine, EngineFit, Task
from tidyval.parsnip.engines.classes import class_priors, class_rows, most_probable, softmax
from tidyval.parsnip.engines.columns import variances

_POINTS = 512
_UNSEEN_CHANCE = 0.001
_LOG_OF_SMALLEST = -745
# Below this share of its peak, R's density is the rounding error of a Fourier transform.
_NOISE = 1e-15


class LevelChances(NamedTuple):
    chances: Floats

    def log_density(self, values: Floats) -> Floats:
        logs = np.log(np.where(self.chances > 0, self.chances, _UNSEEN_CHANCE))
        return logs.take(values.astype(np.int64))


class Normals(NamedTuple):
    """One class's distributions of several columns."""

    means: Floats
    sds: Floats

    def log_density(self, values: Floats) -> Floats:
        squares = values - self.means
        squares /= self.sds
        squares *= squares
        heights = -np.log(self.sds * np.sqrt(2 * np.pi))
        falls, limits = squares.sum(axis=1) / 2, heights - _LOG_OF_SMALLEST
        if not falls.max() <= limits.min() and (np.fmax.reduce(squares) / 2 > limits).any():
            note_correction("densities near zero")
        logs: Floats = heights.sum() - falls
        gaps = np.isnan(logs)
        logs[gaps] = np.nansum(heights - squares[gaps] / 2, axis=1)
        return logs


class Density(NamedTuple):
    """Heights at evenly spaced points. A value gets that of the nearest point."""

    start: float
    step: float
    heights: Floats

    def log_density(self, values: Floats) -> Floats:
        below = ((values - self.start) / self.step).clip(0, _POINTS - 2).astype(int)
        left, right = self.start + below * self.step, self.start + (below + 1) * self.step
        heights = self.heights[below + (right - values < values - left)]
        floor = _NOISE * self.heights.max()
        if (heights < floor).any():
            note_correction("densities near zero")
        return np.asarray(np.log(np.maximum(heights, floor)))


def _density(values: Floats, sd: float, adjust: float) -> Density:
    """R's `density`: linear binning, then a normal kernel with Silverman's bandwidth."""
    least, lower, upper, most = quantiles(np.sort(values), np.array([0, 0.25, 0.75, 1]))
    spread = min(sd, (upper - lower) / 1.34) or sd or abs(least) or 1
    bandwidth = adjust * 0.9 * spread * len(values) ** -0.2
    width = (most - least + 14 * bandwidth) / (_POINTS - 1)
    bins, shares = np.divmod((values - least + 7 * bandwidth) / width, 1)
    mass = np.bincount(bins.astype(int), 1 - shares, _POINTS + 1)
    mass += np.bincount(bins.astype(int) + 1, shares, _POINTS + 1)
    gaps = np.minimum(abs(np.arange(1 - _POINTS, _POINTS)) * (width / bandwidth), 30)
    bell = np.exp(-0.5 * gaps**2) / (len(values) * bandwidth * np.sqrt(2 * np.pi))
    smooth = np.convolve(mass[:_POINTS], bell, "valid")
    start, points = least - 3 * bandwidth, np.arange(_POINTS)
    step = (most + 3 * bandwidth - start) / (_POINTS - 1)
    return Density(start, step, np.interp(4 * bandwidth + step * points, width * points, smooth))


@frozen
class NaiveBayesFit(EngineFit):
    """`tables` holds a predictor's distribution in each class, by the predictor's position.

    The other predictors are normal, and `normals` has their distributions in each class.
    """

    prior: Floats
    tables: dict[int, list[LevelChances | Density]]
    normals: list[Normals]
    levels: tuple[str, ...] = ()
    moments: pl.DataFrame | None = None
    """Each numeric predictor's mean and standard deviation in each class."""

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        with np.errstate(divide="ignore", over="ignore"):
            scores = np.repeat(np.log(self.prior)[:, None], len(x.values), axis=1)
            for at, distributions in self.tables.items():
                missing = np.isnan(x.values[:, at])
                known = ~missing if missing.any() else slice(None)
                for score, distribution in zip(scores, distributions, strict=True):
                    score[known] += distribution.log_density(x.values[known, at])
            if self.normals:
                numbers = (
                    np.delete(x.values, list(self.tables), axis=1) if self.tables else x.values
                )
                scores += [normals.log_density(numbers) for normals in self.normals]
        return most_probable(softmax(scores.T))

    def __repr__(self) -> str:
        factors = sum(isinstance(each[0], LevelChances) for each in self.tables.values())
        count = len(self.normals[0].means) if self.normals else len(self.tables) - factors
        shares = format_numbers(self.prior.tolist(), 4)
        lines = [
            f"Naive Bayes with {factors} table{'s' * (factors != 1)} and {count} "
            f"{'normal' if self.normals else 'kernel'} densit{'y' if count == 1 else 'ies'} "
            "for each class",
            "",
        ]
        if not self.levels:
            return "\n".join([*lines, f"A-priori probabilities: {self.prior.round(4)}"])
        lines += ["A-priori probabilities:", *table_lines([self.levels, shares], gap=2)]
        if self.moments is not None and self.moments.height:
            columns = [
                [
                    each.name,
                    *(each if each.dtype == pl.String else format_numbers(each.to_list(), 4)),
                ]
                for each in self.moments
            ]
            lines += ["", *table_lines(columns, left=2, gap=2)]
        return "\n".join(lines)


def _moments(names: Sequence[str], levels: Sequence[str], normals: list[Normals]) -> pl.DataFrame:
    means, sds = np.array(normals).transpose(1, 2, 0).reshape(2, -1)
    predictors = [name for name in names for _ in levels]
    return pl.DataFrame(
        {"predictor": predictors, "class": [*levels] * len(names), "mean": means, "sd": sds}
    )


def _table(values: Floats, size: int, laplace: float) -> LevelChances:
    counts = np.bincount(values[~np.isnan(values)].astype(int), minlength=size) + laplace
    return LevelChances(counts / max(counts.sum(), np.finfo(float).tiny))


def _normals(values: Floats, names: Sequence[str], level: str) -> Normals:
    """The moments of the values that are known."""
    missing = np.isnan(values)
    has_gaps = missing.any()
    counts = np.full(len(names), len(values)) - (missing.sum(axis=0) if has_gaps else 0)
    if scarce := list(compress(names, counts < 2)):
        raise DataError(f"The class {level!r} needs two values of {listing(scarce)}, or more rows.")
    with np.errstate(over="ignore"):
        means = np.nanmean(values, axis=0) if has_gaps else values.mean(axis=0)
    filled = np.where(missing, means, values) if has_gaps else values
    return Normals(means, np.sqrt(variances(filled, names) * (len(values) - 1) / (counts - 1)))


class NaiveBayes(Engine):
    model = "naive_Bayes"
    name = "klaR"
    function = "klaR::NaiveBayes"
    modes = ("classification",)
    main_arguments = MappingProxyType({"smoothness": ("adjust", 1), "Laplace": ("fL", 0)})
    engine_arguments = MappingProxyType({"usekernel": True, "prior": None})
    encoding = Encoding("none")
    missing = "taken"

    def fit(self, task: Task, arguments: Arguments) -> NaiveBayesFit:
        adjust = check_number(arguments["smoothness"], "smoothness", 1e-6, 1e6)
        laplace = check_number(arguments["Laplace"], "Laplace", 0, 1e12)
        smooth = check_flag(arguments["usekernel"], "usekernel")
        if adjust != 1 and not smooth:
            raise ArgumentError("`smoothness` applies only with usekernel=True. Remove it.")
        sizes = {at: len(levels) for at, levels in task.x.levels.items()}
        for block in task.blocks:
            if [part.reader.dtype for part in block.parts] == [pl.Boolean]:
                sizes[block.start] = 2

        numbers = [at for at in range(len(task.x.names)) if at not in sizes]
        names, levels = [task.x.names[at] for at in numbers], task.y.levels
        groups = [np.take(task.x.values.T, rows, axis=1) for rows in class_rows(task.y)]
        tables: dict[int, list[LevelChances | Density]] = {
            at: [_table(group[at], size, laplace) for group in groups] for at, size in sizes.items()
        }
        normals = [
            _normals((group[numbers] if sizes else group).T, names, level)
            for level, group in zip(levels, groups, strict=True)
        ]
        prior = class_priors(task.y, arguments["prior"])
        if smooth or not numbers:
            for place, at in enumerate(numbers):
                tables[at] = [
                    _density(group[at][~np.isnan(group[at])], moments.sds[place], adjust)
                    for group, moments in zip(groups, normals, strict=True)
                ]
            return NaiveBayesFit(prior, tables, [], levels, _moments(names, levels, normals))
        for level, moments in zip(levels, normals, strict=True):
            if constant := [names[at] for at in np.flatnonzero(moments.sds == 0)]:
                raise DataError(
                    f"In the class {level!r}, {listing(constant)} is constant. Drop it, or make it "
                    "a factor."
                )
        return NaiveBayesFit(prior, tables, normals, levels, _moments(names, levels, normals))
