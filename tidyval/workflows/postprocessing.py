"""Training a workflow's tailor on what its model predicts for the calibration rows."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

import polars as pl

from tidyval.core.arrays import Floats
from tidyval.core.context import changed_context
from tidyval.core.errors import DataError
from tidyval.core.frames import get_column
from tidyval.core.weights import FREQUENCY, to_weights, weights_kind
from tidyval.outcomes.outcome import Outcome
from tidyval.outcomes.predictions import Predictions
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import Arguments
from tidyval.parsnip.training import ModelFit, draw_for_ties, draw_for_types, predict_arrays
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
        draw_for_types(model, made)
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


def draw_as_for_tailors(model: ModelFit, rows: Callable[[], Predictors], count: int = 1) -> None:
    """Move the stream as R does, which predicts these rows for each tailor that it trains.

    It does so even if the tailor learns nothing. Here they are predicted only if ties draw.
    """
    types, made = model.target.scored_by, Predictions()
    if count and any(map(model.fit.draws_lots, types)):
        # The user has not asked for these predictions, so they must not disturb the fit.
        with suppress(DataError), changed_context(warnings=[], corrections=[]):
            made = predict_arrays(model, rows())
    for type in count * [*types]:
        model.fit.draw_as_for_prediction()
        draw_for_ties(model, made, type)


def scoring_weights(workflow: Workflow, data: pl.DataFrame) -> Floats | None:
    if workflow.case_weights is None:
        return None
    given = get_column(data, workflow.case_weights, "add_case_weights")
    return to_weights(given) if weights_kind(given.dtype) == FREQUENCY else None


def layout_of(workflow: Workflow, target: Outcome) -> Layout:
    has_probabilities = workflow.model.checked_engine().gives_probabilities
    return model_layout(target, has_probabilities)
