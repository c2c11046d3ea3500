"""klaR's naive Bayes: a table for each factor, and a density for each number, in each class."""

from collections.abc import Sequence
from types import MappingProxyType
from typing import NamedTuple

import numpy as np
import polars as pl

from tidyval.core.arguments import check_flag, check_number
from tidyval.core.arrays import Floats, Predictions, Predictors
from tidyval.core.corrections import note_correction
from tidyval.core.errors import DataError
from tidyval.core.quantiles import quantiles
from tidyval.core.record import frozen
from tidyval.parsnip.engine import Arguments, Engine, EngineFit, Task
from tidyval.parsnip.engines.classes import class_priors, class_rows, most_probable, softmax
from tidyval.parsnip.engines.columns import term_spans, variances

_POINTS = 512
_UNSEEN_CHANCE = 0.001
_LOG_OF_SMALLEST = -745
# Below this share of its peak, R's density is the rounding error of a Fourier transform.
_NOISE = 1e-15


class Table(NamedTuple):
    chances: Floats

    def log_density(self, values: Floats) -> Floats:
        return np.log(np.where(self.chances > 0, self.chances, _UNSEEN_CHANCE))[values.astype(int)]


class Normal(NamedTuple):
    mean: float
    sd: float

    def log_density(self, values: Floats) -> Floats:
        logs: Floats = -0.5 * ((values - self.mean) / self.sd) ** 2
        logs -= np.log(self.sd * np.sqrt(2 * np.pi))
        if (logs < _LOG_OF_SMALLEST).any():
            note_correction("densities near zero")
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
    smooth = np.convolve(mass[:_POINTS], np.exp(-0.5 * gaps**2), "valid")
    smooth /= len(values) * bandwidth * np.sqrt(2 * np.pi)
    start, points = least - 3 * bandwidth, np.arange(_POINTS)
    step = (most + 3 * bandwidth - start) / (_POINTS - 1)
    return Density(start, step, np.interp(4 * bandwidth + step * points, width * points, smooth))


@frozen
class NaiveBayesFit(EngineFit):
    """`tables` holds each predictor's distribution in each class."""

    prior: Floats
    tables: dict[str, list[Table | Normal | Density]]

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        with np.errstate(divide="ignore", over="ignore"):
            scores = np.repeat(np.log(self.prior)[:, None], len(x.values), axis=1)
            for values, distributions in zip(x.values.T, self.tables.values(), strict=True):
                missing = np.isnan(values)
                known = ~missing if missing.any() else slice(None)
                for score, distribution in zip(scores, distributions, strict=True):
                    score[known] += distribution.log_density(values[known])
        return most_probable(softmax(scores.T))

    def __repr__(self) -> str:
        kinds = [type(each[0]).__name__.lower() for each in self.tables.values()]
        table = pl.DataFrame({"predictor": list(self.tables), "distribution": kinds})
        return f"Naive Bayes\n\nA-priori probabilities: {self.prior.round(4)}\n\n{table}"


class NaiveBayes(Engine):
    model = "naive_Bayes"
    name = "klaR"
    function = "klaR::NaiveBayes"
    modes = ("classification",)
    main_arguments = MappingProxyType({"smoothness": ("adjust", 1), "Laplace": ("fL", 0)})
    engine_arguments = MappingProxyType({"usekernel": True, "prior": None})
    indicators = "none"
    takes_missing = True

    def fit(self, task: Task, arguments: Arguments) -> NaiveBayesFit:
        adjust = check_number(arguments["smoothness"], "smoothness", 1e-6, 1e6)
        laplace = check_number(arguments["Laplace"], "Laplace", 0, 1e12)
        smooth = check_flag(arguments["usekernel"], "usekernel")
        sizes = {at: len(levels) for at, levels in task.x.levels.items()}
        for block, span in term_spans(task):
            if [part.reader.dtype for part in block.parts] == [pl.Boolean]:
                sizes[span.start] = 2

        def distribution(at: int, level: str, values: Floats) -> Table | Normal | Density:
            name, values = task.x.names[at], values[~np.isnan(values)]
            if len(values) < (1 if at in sizes else 2):
                raise DataError(f"The class {level!r} has too few values of {name!r}. Drop it.")
            if at in sizes:
                counts = np.bincount(values.astype(int), minlength=sizes[at]) + laplace
                return Table(counts / counts.sum())
            sd = float(variances(values[:, None], [name])[0] ** 0.5)
            if smooth:
                return _density(values, sd, adjust)
            if not sd:
                raise DataError(
                    f"In the class {level!r}, {name!r} is constant. Drop it, or make it a factor."
                )
            return Normal(float(values.mean()), sd)

        classes = list(zip(task.y.levels or (), class_rows(task.y), strict=True))
        tables = {
            name: [distribution(at, level, task.x.values[rows, at]) for level, rows in classes]
            for at, name in enumerate(task.x.names)
        }
        return NaiveBayesFit(class_priors(task.y, arguments["prior"]), tables)
