"""Metrics of a fit itself, for models that have no outcome to compare predictions with."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tidyval.core.frozen import frozen
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import Arguments
from tidyval.parsnip.training import ModelFit
from tidyval.yardstick.metric import Score
from tidyval.yardstick.sets import MetricSet


@frozen
class FitMetricSet(MetricSet, ABC):
    """A search scores these on each fit's own training rows."""

    @abstractmethod
    def score_fit(
        self, model: ModelFit, x: Predictors, submodels: Sequence[Arguments]
    ) -> list[Score]:
        """Each metric's value for each submodel."""


def joined_scores(parts: Sequence[list[Score]]) -> list[Score]:
    """The scores of several fits, as those of all their candidates."""
    return [
        replace(
            alike[0],
            values=np.concatenate([score.values for score in alike]),
            rows=np.concatenate([score.rows for score in alike]),
        )
        for alike in zip(*parts, strict=True)
    ]
