"""The naivebayes package's model. It differs from klaR's in how it reads a kernel density."""

from dataclasses import replace
from types import MappingProxyType

import numpy as np

from tidyval.core.arrays import Floats
from tidyval.parsnip.engine import Arguments, Task
from tidyval.parsnip.engines.naive_bayes import Density, LevelChances, NaiveBayes, NaiveBayesFit

# Below this share of its peak, R's density is the rounding error of a Fourier transform.
_NOISE = 1e-15


class InterpolatedDensity(Density):
    """Its heights have straight lines between them, and level ones beyond."""

    def log_density(self, values: Floats) -> Floats:
        points = self.start + self.step * np.arange(len(self.heights))
        heights = np.interp(values, points, self.heights)
        return np.asarray(np.log(np.maximum(heights, _NOISE * self.heights.max())))


class PackagedNaiveBayes(NaiveBayes):
    name = "naivebayes"
    function = "naivebayes::naive_bayes"
    main_arguments = MappingProxyType({"smoothness": ("adjust", 1), "Laplace": ("laplace", 0)})

    def fit(self, task: Task, arguments: Arguments) -> NaiveBayesFit:
        fit = super().fit(task, arguments)
        tables: dict[int, list[LevelChances | Density]] = {
            at: [InterpolatedDensity(*one) if isinstance(one, Density) else one for one in table]
            for at, table in fit.tables.items()
        }
        return replace(fit, tables=tables)
