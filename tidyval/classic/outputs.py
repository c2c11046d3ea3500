"""Predictions in the shapes that caret and R's older packages give them."""

import polars as pl

from tidyval.core.arrays import Floats
from tidyval.core.errors import ArgumentError
from tidyval.core.factors import from_codes
from tidyval.core.frames import from_floats
from tidyval.outcomes.numeric import NumericOutcome
from tidyval.outcomes.outcome import Outcome
from tidyval.outcomes.predictions import Predictions
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.training import ModelFit, draw_for_ties, predict_arrays


def predicted_column(name: str, made: Predictions, outcome: Outcome) -> pl.Series:
    """The numbers or classes of one candidate after another."""
    if "numeric" in made:
        return from_floats(name, made["numeric"].ravel())
    assert "classes" in made
    return from_codes(name, made["classes"].ravel(), outcome.levels, outcome.ordered)


def probability_columns(chances: Floats, levels: tuple[str, ...]) -> list[pl.Series]:
    return [from_floats(level, chances[..., at].ravel()) for at, level in enumerate(levels)]


def predictions_of(model: ModelFit, x: Predictors, probabilities: bool) -> pl.Series | pl.DataFrame:
    made = predict_arrays(model, x)
    draw_for_ties(model, made, "prob" if probabilities else "class")
    if not probabilities:
        return predicted_column("pred", made, model.target)
    if isinstance(model.target, NumericOutcome):
        raise ArgumentError("A regression has no class probabilities. Use type='raw'.")
    if "probabilities" not in made:
        raise ArgumentError(
            "This model gives probabilities only with trainControl(classProbs=True)."
        )
    return pl.DataFrame(probability_columns(made["probabilities"], model.target.levels))
