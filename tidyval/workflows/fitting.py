"""Fitting a workflow, and using the fit."""

from dataclasses import replace
from functools import partial
from typing import Any, Literal, overload

import polars as pl

from tidyval.core.arguments import check_choice, check_flag
from tidyval.core.errors import ArgumentError, listing, warn
from tidyval.core.frames import frame_of, from_floats, to_floats
from tidyval.core.intake import Data, NewData, Vector, as_frame
from tidyval.outcomes.classes import ClassOutcome
from tidyval.outcomes.packed import Columns
from tidyval.outcomes.predictions import Predictions
from tidyval.parsnip.batches import scored
from tidyval.parsnip.prediction import augmented, predicted
from tidyval.parsnip.training import draw_for_types, fit_training, predict_arrays
from tidyval.verbs import generics
from tidyval.verbs.decorator import verb
from tidyval.verbs.placeholders import check_tuned
from tidyval.workflows.bundle import Fitted, Workflow
from tidyval.workflows.extractors import extract_recipe, extract_tailor
from tidyval.workflows.molding import check_weights_are_added, mold
from tidyval.workflows.postprocessing import draw_as_for_tailors, layout_of, new_rows
from tidyval.workflows.sparsity import is_sparse_in_r, sample_for_sparsity

_MATRIX_ENGINES = ("LiblineaR", "glmnet", "ranger", "randomForest", "xgboost")


@verb("workflows")
def fit(object: Workflow, data: Data, *, data_calibration: Data | None = None) -> Workflow:
    """Train the preprocessor and then the model on `data`.

    A tailor that calibrates learns from `data_calibration`, which must be other rows.

    >>> flow = tv.workflow("mpg ~ wt", tv.linear_reg())
    >>> fitted = flow.fit(tv.data("mtcars"))
    >>> fitted.predict(pl.DataFrame({"wt": [3.0]}))[".pred"].round(1).to_list()
    [21.3]
    """
    check_tuned(object.tunables(), "fit the workflow")
    frame = as_frame(data)
    check_weights_are_added(object, frame)
    held = _calibration_rows(object, frame, data_calibration)
    sampled = sample_for_sparsity(object)
    trained, training = mold(object, frame)
    if is_sparse_in_r(object, trained, sampled, frame.height):
        training = replace(training, task=replace(training.task, sparse_in_r=True))
    model, tailor = fit_training(object.model, training), object.postprocessor
    if tailor is not None:
        seen = None if held is None else new_rows(object, trained, model.target, held)
        evidence = None if seen is None else seen.evidence(model)[0]
        if seen is None:
            draw_as_for_tailors(model, partial(trained.predictors, frame))
        tailor = tailor.trained_on(layout_of(object, model.target), evidence)
    return replace(object, state=Fitted(trained, model, tailor))


def _calibration_rows(
    workflow: Workflow, data: pl.DataFrame, given: Data | None
) -> pl.DataFrame | None:
    if given is None:
        if workflow.needs_calibration:
            raise ArgumentError(
                "The tailor calibrates, so it needs rows that the model does not train on. Pass "
                "them to fit() as `data_calibration`, or let last_fit() set some aside."
            )
        return None
    if not workflow.needs_calibration:
        raise ArgumentError("The workflow does not calibrate. Leave `data_calibration` out.")
    held = as_frame(given, "data_calibration")
    if held.equals(data):
        warn("`data_calibration` is the training data, on which the model looks too reliable.")
    return held


def _predicted(fitted: Fitted, processed: Columns) -> Predictions:
    made = predict_arrays(fitted.model, fitted.mold.encoder.encode(processed))
    draw_for_types(fitted.model, made)
    return made if fitted.tailor is None else fitted.tailor.adjusted(made)


def _tailored(
    fitted: Fitted, processed: Columns, type: str | None, options: dict[str, Any]
) -> pl.DataFrame:
    if options:
        raise ArgumentError(f"A workflow with a tailor cannot predict with {listing(options)}.")
    types = tuple(fitted.model.target.scored_by)
    type = types[0] if type is None else check_choice(type, "type", types)
    return frame_of(fitted.model.target.columns(_predicted(fitted, processed), type))


@overload
def predict(
    object: Workflow,
    new_data: NewData,
    type: str | None = None,
    *,
    original_scale: bool = False,
    lazy: Literal[False] = False,
    **options: Any,
) -> pl.DataFrame: ...
@overload
def predict(
    object: Workflow,
    new_data: NewData,
    type: str | None = None,
    *,
    original_scale: bool = False,
    lazy: Literal[True],
    **options: Any,
) -> pl.LazyFrame: ...
@verb("workflows", options=True)
def predict(
    object: Workflow,
    new_data: NewData,
    type: str | None = None,
    *,
    original_scale: bool = False,
    lazy: bool = False,
    **options: Any,
) -> pl.DataFrame | pl.LazyFrame:
    """Predict one row for each row of `new_data`, which need not hold the outcome.

    `type` and the other options are those of a fitted model's `predict`. Predictions are on the
    scale that the model saw; `original_scale=True` undoes steps such as `step_log` on the outcome.

    `new_data` may also be a dict or a list of dicts. With `lazy=True` the result is a LazyFrame,
    which can stream from a scanned file to `sink_parquet`.

    >>> fit = tv.workflow("mpg ~ wt", tv.linear_reg()).fit(tv.data("mtcars"))
    >>> fit.predict([{"wt": 2}, {"wt": 3}])[".pred"].round(1).to_list()
    [26.6, 21.3]
    """
    fitted, is_restored = object.fitted, check_flag(original_scale, "original_scale")
    score = partial(_predictions, fitted, type, is_restored, options)
    return scored(score, new_data, fitted.model.encoder, lazy, fitted.mold.works_by_row)


def _predictions(
    fitted: Fitted,
    type: str | None,
    original_scale: bool,
    options: dict[str, Any],
    rows: pl.DataFrame,
) -> pl.DataFrame:
    processed = fitted.mold.processed(rows)
    if fitted.tailor is None:
        predictions = predicted(fitted.model, processed, type, **options)
    else:
        predictions = _tailored(fitted, processed, type, options)
    if not original_scale:
        return predictions
    if (
        isinstance(fitted.model.target, ClassOutcome)
        or type == "raw"
        or ".std_error" in predictions
    ):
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


@overload
def augment(
    x: Workflow,
    new_data: NewData,
    eval_time: float | Vector | None = None,
    *,
    lazy: Literal[False] = False,
) -> pl.DataFrame: ...
@overload
def augment(
    x: Workflow, new_data: NewData, eval_time: float | Vector | None = None, *, lazy: Literal[True]
) -> pl.LazyFrame: ...
@verb("workflows")
def augment(
    x: Workflow, new_data: NewData, eval_time: float | Vector | None = None, *, lazy: bool = False
) -> pl.DataFrame | pl.LazyFrame:
    """Put the predictions, and residuals if the outcome is there, in front of the data.

    As in R, glmnet, LiblineaR, ranger, randomForest and xgboost give no `.resid` here.
    `new_data` and `lazy` are as for `predict`. A survival model needs `eval_time`.

    >>> fitted = tv.workflow("mpg ~ wt", tv.linear_reg()).fit(tv.data("mtcars"))
    >>> fitted.augment(pl.DataFrame({"wt": [3.0], "mpg": [20.0]})).columns
    ['.pred', '.resid', 'wt', 'mpg']
    """
    fitted = replace(x.fitted, model=x.fitted.model.asking(eval_time=eval_time))

    def score(data: pl.DataFrame) -> pl.DataFrame:
        processed = fitted.mold.processed(data)
        truth = None if x.model.engine in _MATRIX_ENGINES else fitted.mold.truth(processed)
        return augmented(fitted.model, _predicted(fitted, processed), data, truth)

    return scored(score, new_data, fitted.model.encoder, lazy, fitted.mold.works_by_row)


@verb("workflows", dotted=("conf_int", "conf_level"), options=True)
def tidy(
    x: Workflow, what: Literal["model", "recipe", "tailor"] = "model", **options: Any
) -> pl.DataFrame:
    """Tidy the fitted model, the trained recipe or the trained tailor.

    >>> fitted = tv.workflow("mpg ~ wt", tv.linear_reg()).fit(tv.data("mtcars"))
    >>> fitted.tidy().select("term", pl.col("estimate").round(2)).rows()
    [('(Intercept)', 37.29), ('wt', -5.34)]
    """
    part: object = x.fitted.model
    if check_choice(what, "what", ("model", "recipe", "tailor")) != "model":
        part = extract_recipe(x) if what == "recipe" else extract_tailor(x)
    table: pl.DataFrame = generics.dispatch("tidy", part, **options)
    return table


@verb("workflows")
def glance(x: Workflow) -> pl.DataFrame:
    """Sum up the fitted model in one row.

    >>> fitted = tv.workflow("mpg ~ wt", tv.linear_reg()).fit(tv.data("mtcars"))
    >>> fitted.glance()["r.squared"].round(3).item()
    0.753
    """
    table: pl.DataFrame = generics.dispatch("glance", x.fitted.model)
    return table
