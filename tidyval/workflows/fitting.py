"""Fitting a workflow, and using the fit."""

from dataclasses import replace
from typing import Any, Literal

import polars as pl

from tidyval.core import generics
from tidyval.core.arguments import check_choice, check_flag
from tidyval.core.errors import ArgumentError
from tidyval.core.frames import Data, as_frame, from_floats, to_floats
from tidyval.core.placeholders import check_tuned
from tidyval.core.random.stream import current_stream
from tidyval.core.verbs import verb
from tidyval.parsnip.prediction import augmented
from tidyval.parsnip.training import fit_training
from tidyval.recipes.specification import Recipe
from tidyval.workflows.bundle import Fitted, Workflow
from tidyval.workflows.extractors import extract_recipe
from tidyval.workflows.molding import mold

_MATRIX_ENGINES = ("glmnet", "ranger", "randomForest", "xgboost")


@verb
def fit(object: Workflow, data: Data) -> Workflow:
    """Train the preprocessor and then the model on `data`."""
    check_tuned(object.tunables(), "fit the workflow")
    if isinstance(object.preprocessor, Recipe) and object.model.implementation().allows_sparse:
        # R samples rows to decide whether to go sparse; later draws must start from the same place.
        rows = object.preprocessor.template.height
        current_stream().indices(rows, min(rows, 1000))
    trained, training = mold(object, as_frame(data))
    return replace(object, state=Fitted(trained, fit_training(object.model, training)))


@verb
def predict(
    object: Workflow,
    new_data: Data,
    type: str | None = None,
    *,
    original_scale: bool = False,
    **options: Any,
) -> pl.DataFrame:
    """Predict one row for each row of `new_data`, which need not hold the outcome.

    `type` and the other options are those of a fitted model's `predict`. Predictions are on the
    scale that the model saw; `original_scale=True` undoes steps such as `step_log` on the outcome.
    """
    fitted = object.fitted
    processed = fitted.mold.processed(as_frame(new_data, "new_data"))
    predictions: pl.DataFrame = generics.dispatch(
        "predict", fitted.model, processed, type, **options
    )
    if not check_flag(original_scale, "original_scale"):
        return predictions
    if fitted.model.lvl is not None or type == "raw" or ".std_error" in predictions:
        raise ArgumentError(
            "`original_scale` applies only to numeric predictions and their bounds."
        )
    restored = predictions.with_columns(
        from_floats(column.name, fitted.mold.to_original_scale(to_floats(column)))
        for column in predictions
    )
    if ".pred_lower" not in restored:
        return restored
    # Undoing a decreasing transformation swaps the bounds.
    lower, upper = pl.min_horizontal(pl.all()), pl.max_horizontal(pl.all())
    return restored.select(lower.alias(".pred_lower"), upper.alias(".pred_upper"))


@verb
def augment(x: Workflow, new_data: Data) -> pl.DataFrame:
    """Put the predictions, and residuals if the outcome is there, in front of the data.

    As in R, the glmnet, ranger, randomForest and xgboost engines give no `.resid` here.
    """
    data, fitted = as_frame(new_data, "new_data"), x.fitted
    processed = fitted.mold.processed(data)
    encoded = fitted.mold.encoder.encode(processed)
    truth = None if x.model.engine in _MATRIX_ENGINES else fitted.mold.truth(processed)
    return augmented(fitted.model, encoded, data, truth)


@verb
def tidy(x: Workflow, what: Literal["model", "recipe"] = "model", **options: Any) -> pl.DataFrame:
    """Tidy the fitted model, or the trained recipe."""
    is_model = check_choice(what, "what", ("model", "recipe")) == "model"
    part = x.fitted.model if is_model else extract_recipe(x)
    table: pl.DataFrame = generics.dispatch("tidy", part, **options)
    return table


@verb
def glance(x: Workflow) -> pl.DataFrame:
    """Sum up the fitted model in one row."""
    table: pl.DataFrame = generics.dispatch("glance", x.fitted.model)
    return table
