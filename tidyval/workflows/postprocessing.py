"""Training a workflow's tailor on what its model predicts for the calibration rows."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from tidyval.core.arrays import Floats
from tidyval.core.errors import DataError
from tidyval.core.frames import get_column
from tidyval.core.weights import FREQUENCY, to_weights, weights_kind
from tidyval.outcomes.outcome import Outcome
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import Arguments
from tidyval.parsnip.training import ModelFit, predict_arrays
from tidyval.postprocess.columns import Layout, model_layout
from tidyval.postprocess.specification import Evidence
from tidyval.workflows.bundle import Workflow
from tidyval.workflows.molding import Cache, Mold


class NewRows(NamedTuple):
    """Rows that the model did not train on, as it reads them. Only frequency weights count."""

    x: Predictors
    truth: Outcome
    weights: Floats | None

    def evidence(self, model: ModelFit, submodels: Sequence[Arguments] = ({},)) -> list[Evidence]:
        made = predict_arrays(model, self.x, submodels)
        return [Evidence(self.truth, made.of(at), self.weights) for at in range(len(submodels))]


def new_rows(
    workflow: Workflow, mold: Mold, target: Outcome, data: pl.DataFrame, cache: Cache = None
) -> NewRows:
    processed = mold.processed(data, cache)
    column = mold.truth(processed)
    if column is None:
        raise DataError(
            f"The held-out rows lack the outcome {target.name!r}, or the recipe does not give it."
        )
    weights = scoring_weights(workflow, data)
    return NewRows(mold.encoder.encode(processed), target.read_alike(column), weights)


def scoring_weights(workflow: Workflow, data: pl.DataFrame) -> Floats | None:
    if workflow.case_weights is None:
        return None
    given = get_column(data, workflow.case_weights, "add_case_weights")
    return to_weights(given) if weights_kind(given.dtype) == FREQUENCY else None


def layout_of(workflow: Workflow, target: Outcome) -> Layout:
    has_probabilities = workflow.model.checked_engine().gives_probabilities
    return model_layout(target, has_probabilities)
