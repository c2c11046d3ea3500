"""Predictions in the shapes that caret gives them."""

import polars as pl

from tidyval.core.arrays import Floats, Outcome, Predictions, Predictors
from tidyval.core.errors import ArgumentError
from tidyval.core.factors import from_codes
from tidyval.core.frames import from_floats
from tidyval.parsnip.training import ModelFit, Target, predict_arrays


def predicted_column(name: str, made: Predictions, outcome: Outcome | Target) -> pl.Series:
    """The numbers or classes of one candidate after another."""
    if made.numeric is not None:
        return from_floats(name, made.numeric.ravel())
    assert made.classes is not None
    return from_codes(name, made.classes.ravel(), outcome.levels or (), outcome.ordered)


def probability_columns(chances: Floats, levels: tuple[str, ...]) -> list[pl.Series]:
    return [from_floats(level, chances[..., at].ravel()) for at, level in enumerate(levels)]


def predictions_of(model: ModelFit, x: Predictors, probabilities: bool) -> pl.Series | pl.DataFrame:
    made = predict_arrays(model, x)
    if not probabilities:
        return predicted_column("pred", made, model.target)
    if model.lvl is None:
        raise ArgumentError("A regression has no class probabilities. Use type='raw'.")
    if made.probabilities is None:
        raise ArgumentError(
            "This model gives probabilities only with trainControl(classProbs=True)."
        )
    return pl.DataFrame(probability_columns(made.probabilities, model.lvl))
