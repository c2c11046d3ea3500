"""What workflows and the tuner use: encode once, fit many candidates, predict arrays.

    training = prepare_xy(spec, predictors, outcome)   # once for each preprocessor and resample
    x = training.encoder.encode(held_out)              # likewise
    fit = fit_training(spec.with_values(candidate), training, submodels)
    predictions = predict_arrays(fit, x, submodels)

`submodels` holds values of the engine's `submodels` arguments by argument name, not by `tune()`
id, as in `[{"penalty": 0.1}, {"penalty": 1.0}]`; `[{}]` is the model as specified.
"""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tidyval.core.arrays import (
    MISSING_CODE,
    Bools,
    Floats,
    Outcome,
    Predictions,
    Predictors,
    check_cells,
    check_learnable,
)
from tidyval.core.corrections import note_correction
from tidyval.core.errors import ArgumentError, DataError, listing, warn
from tidyval.core.frames import check_rows, is_missing, pick, to_outcome
from tidyval.core.frozen import frozen
from tidyval.core.names import quote_name
from tidyval.core.threads import limit_blas
from tidyval.core.weights import to_weights
from tidyval.parsnip.encoder import Encoder, incomplete_rows, named
from tidyval.parsnip.engine import Arguments, Engine, EngineFit, Route, Task
from tidyval.parsnip.spec import ModelSpec
from tidyval.rlang.formula import Design, learn_predictors, parse_formula
from tidyval.rlang.formula.formula import Formula
from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.walk import symbols
from tidyval.verbs.methods import ModelFitVerbs

_FEWER_CLASSES = "Pool the outcome's levels, and check that it is not an identifier."

# Rows times columns squared. numpy and scipy each start their own threads for such work, and the
# two pools lose more by waiting on each other than they gain.
_BETTER_ON_ONE_THREAD = range(10**6, 10**9)


@frozen
class Target:
    """The outcome's name and all its levels. `seen` numbers the levels that had training rows."""

    name: str
    levels: tuple[str, ...] | None = None
    ordered: bool = False
    seen: tuple[int, ...] = ()
    is_boolean: bool = False


@frozen
class Training:
    """Encoded training rows, for any values of one specification's arguments.

    `kept` marks the given rows that the task has, and is None when it has them all.
    """

    task: Task
    encoder: Encoder
    target: Target
    kept: Bools | None = None


@frozen
class ModelFit(ModelFitVerbs):
    """A fitted model. `fit` is the engine's own object, and `lvl` the outcome's levels."""

    spec: ModelSpec
    fit: EngineFit
    encoder: Encoder
    target: Target

    @property
    def lvl(self) -> tuple[str, ...] | None:
        return self.target.levels

    def __repr__(self) -> str:
        return f"parsnip model object\n\n{self.fit!r}"


def prepare_xy(
    spec: ModelSpec, predictors: pl.DataFrame, outcome: pl.Series, weights: pl.Series | None = None
) -> Training:
    """Encode a frame in which every column is a predictor, as a recipe leaves them."""
    engine = spec.checked_engine()
    design = None
    if not engine.wants_frame:
        design = learn_predictors(
            predictors, engine.indicators_for("xy"), drop_unused_levels=engine.drops_unused_levels
        )
        if not engine.quotes_names and any("`" in name for name in design.names):
            plain = {quote_name(name): name for name in predictors.columns}
            design = replace(design, names=tuple(plain.get(name, name) for name in design.names))
    encoder = Encoder(tuple(predictors.columns), design)
    return _training(spec, engine, encoder, predictors, outcome, weights, "xy")


def prepare_formula(
    spec: ModelSpec,
    formula: str,
    data: pl.DataFrame,
    weights: pl.Series | None = None,
    route: Route = "formula",
) -> Training:
    """Encode by a formula: the model's own, or with `route="xy"` a workflow's `add_formula`.

    `data` must not hold the weights, or a dot would make them a predictor.
    """
    engine = spec.checked_engine()
    check_rows(data)
    if route == "formula" and engine.wants_formula:
        return _with_raw_terms(spec, engine, parse_formula(formula), data, weights)
    if route == "formula":
        design = _model_design(engine, parse_formula(formula), data)
    else:
        indicators = engine.indicators
        with_intercept = indicators == "traditional"
        design = parse_formula(formula).learn(data, indicators, mold_intercept=with_intercept)
        if engine.quotes_names:
            design = replace(design, names=tuple(map(quote_name, design.names)))
    encoder = Encoder(design.predictor_columns, design, engine.wants_frame)
    training = _training(spec, engine, encoder, data, design.outcome(data), weights, route)
    if route == "xy" and not engine.expands_factors:
        return replace(training, task=replace(training.task, blocks=()))
    return training


def _model_design(engine: Engine, formula: Formula, data: pl.DataFrame) -> Design:
    design = formula.learn(
        data,
        engine.indicators_for("formula"),
        drop_unused_levels=engine.drops_unused_levels,
        crossed=not engine.takes_variables,
    )
    omits = engine.formula_omits_missing or not engine.takes_missing
    removed = formula.removed(data.columns)
    if omits and any(is_missing(data.get_column(name)).any() for name in removed):
        note_correction("a column taken out of the formula costs no rows")
    if removed and engine.takes_variables and not engine.takes_no_predictors:
        note_correction("a column taken out of the formula is no predictor")
    if engine.misreads_strings and pl.String in pick(data, design.predictor_columns).dtypes:
        note_correction("strings are factors to the model")
    return design


def _with_raw_terms(
    spec: ModelSpec, engine: Engine, formula: Formula, data: pl.DataFrame, weights: pl.Series | None
) -> Training:
    left = "" if formula.left is None else deparse(formula.left)
    design = parse_formula(f"{left} ~ 1").learn(data)
    used = set(symbols(formula.right))
    if "." in used:
        used |= set(data.columns) - set(design.outcome_columns)
    encoder = Encoder(tuple(name for name in data.columns if name in used), design, raw=True)
    training = _training(spec, engine, encoder, data, design.outcome(data), weights, "formula")
    return replace(training, task=replace(training.task, terms=deparse(formula.right)))


def fit_training(
    spec: ModelSpec,
    training: Training,
    submodels: Sequence[Arguments] | None = None,
    *,
    whole: bool = False,
) -> ModelFit:
    """Fit one candidate. Given `submodels`, the fit need serve no others, and may be cheaper.

    The specification may still hold `tune()` for the arguments that the submodels set. A
    `whole` fit is one that the user will see, so it takes no short cut.
    """
    engine, task = spec.implementation(), training.task
    if submodels is not None:
        covering = engine.covering(submodels)
        main = {name: value for name, value in covering.items() if name in spec.args}
        others = {name: value for name, value in covering.items() if name not in main}
        spec = replace(spec, args={**spec.args, **main}, eng_args={**spec.eng_args, **others})
    rows, columns = task.x.values.shape
    with limit_blas(1) if rows * columns**2 in _BETTER_ON_ONE_THREAD else nullcontext():
        if submodels is None or whole:
            fitted = engine.fit(task, spec.arguments(engine))
        else:
            fitted = engine.fit_for(task, spec.arguments(engine), submodels)
    return ModelFit(spec, fitted, training.encoder, training.target)


def predict_arrays(
    fit: ModelFit, x: Predictors, submodels: Sequence[Arguments] = ({},)
) -> Predictions:
    """Predict every row for every submodel, in the numbering of all the outcome's levels.

    A row that the engine cannot take gets a missing prediction. A level with no training rows
    has probability zero.
    """
    usable, keep = usable_rows(fit, x, submodels)
    target = fit.target
    width = len(submodels) * len(target.levels or [None])
    check_cells(len(x.values), width, "The predictions", "Use fewer rows or candidates at a time.")
    if len(usable.values):
        made = fit.fit.predict(usable, submodels)
    elif target.levels is None:
        made = Predictions(numeric=np.empty((len(submodels), 0)))
    else:
        shape = (len(submodels), 0)
        made = Predictions(None, np.empty(shape, np.int64), np.empty((*shape, len(target.seen))))
    numeric, classes, probabilities = made.numeric, made.classes, made.probabilities
    if target.levels is not None and len(target.seen) < len(target.levels):
        if classes is not None:
            classes = np.array([*target.seen, MISSING_CODE])[classes]
        if probabilities is not None:
            probabilities = all_levels(probabilities, target)
    return Predictions(
        None if numeric is None else all_rows(numeric, keep, axis=1),
        None if classes is None else all_rows(classes, keep, axis=1),
        None if probabilities is None else all_rows(probabilities, keep, axis=1),
    )


def usable_rows(
    fit: ModelFit, x: Predictors, submodels: Sequence[Arguments] = ({},)
) -> tuple[Predictors, Bools | None]:
    """The rows that the engine can predict, and which those are unless they are all."""
    incomplete = incomplete_rows(x)
    if incomplete is None or (engine := fit.spec.implementation()).takes_missing:
        return x, None
    if engine.loses_new_rows:
        note_correction("an incomplete row keeps its place among the predictions")
    if unused := list(fit.fit.unused(submodels)):
        values = x.values.copy("K")
        values[:, unused] = np.nan_to_num(values[:, unused])
        x = replace(x, values=values)
        if (incomplete := incomplete_rows(x)) is None:
            return x, None
    return x.rows(~incomplete), ~incomplete


def all_rows(values: NDArray[Any], keep: Bools | None, axis: int = 0) -> NDArray[Any]:
    """Put missing values in the place of the rows that `usable_rows` left out."""
    if keep is None:
        return values
    shape = (*values.shape[:axis], len(keep), *values.shape[axis + 1 :])
    full = np.full(shape, np.nan if values.dtype.kind == "f" else MISSING_CODE)
    full[(slice(None),) * axis + (keep,)] = values
    return full


def all_levels(probabilities: Floats, target: Target) -> Floats:
    full = np.zeros((*probabilities.shape[:-1], len(target.levels or ())))
    full[..., list(target.seen)] = probabilities
    return full


def _training(
    spec: ModelSpec,
    engine: Engine,
    encoder: Encoder,
    frame: pl.DataFrame,
    outcome: pl.Series,
    case_weights: pl.Series | None,
    route: Route,
) -> Training:
    if not (encoder.columns or engine.takes_no_predictors):
        raise DataError(f"The {engine.name} engine needs at least one predictor, but has none.")
    check_rows(frame)
    x, y = encoder.encode(frame), _outcome(spec, outcome, frame.height)
    if x.offset is not None and not engine.takes_offset:
        raise ArgumentError(f"The {engine.name} engine cannot use an offset. Remove it.")
    weights = None if case_weights is None else _weights(engine, case_weights, frame.height)
    keep = _complete_rows(engine, x, y, weights, route)
    target = Target(y.name)
    if y.levels is not None:
        target = Target(
            y.name, y.levels, y.ordered, _seen(engine, y, y.levels, keep, weights), y.is_boolean
        )
        check_cells(len(keep), len(target.seen), "The class probabilities", _FEWER_CLASSES)
        if len(target.seen) < len(y.levels):
            renumbered = np.full(len(y.levels) + 1, MISSING_CODE)
            renumbered[list(target.seen)] = range(len(target.seen))
            levels = tuple(y.levels[at] for at in target.seen)
            y = replace(y, values=renumbered[y.values], levels=levels)
            keep &= ~y.missing
    kept = None if keep.all() else keep
    if kept is not None:
        x, y = x.rows(kept), replace(y, values=y.values[kept])
        weights = None if weights is None else weights[kept]
    intercept = route == "xy" or encoder.design is None or encoder.design.intercept
    blocks = () if encoder.design is None else encoder.design.blocks
    task = Task(
        x, y, weights, intercept, route=route, blocks=blocks, all_levels=target.levels or ()
    )
    return Training(task, encoder, target, kept)


def _outcome(spec: ModelSpec, column: pl.Series, rows: int) -> Outcome:
    if len(column) != rows:
        raise DataError(f"The outcome has {len(column)} values, but the predictors {rows} rows.")
    y = to_outcome(column)
    if spec.mode == "classification" and y.levels is None:
        raise DataError(
            f"For classification the outcome must be a factor, but {y.name!r} is numeric. "
            "Convert it with tv.factor(), or use a model for regression."
        )
    if spec.mode == "regression" and y.levels is not None:
        raise DataError(
            f"For regression the outcome must be numeric, but {y.name!r} has type "
            f"{column.dtype.base_type()}. Use a model for classification, or convert it."
        )
    check_learnable(y)
    return y


def _weights(engine: Engine, column: pl.Series, rows: int) -> Floats:
    if not engine.takes_weights:
        raise ArgumentError(f"The {engine.name} engine cannot use case weights.")
    if len(column) != rows:
        raise DataError(f"There are {len(column)} case weights for {rows} rows.")
    return to_weights(column)


def _complete_rows(
    engine: Engine, x: Predictors, y: Outcome, weights: Floats | None, route: Route
) -> Bools:
    """Which rows to fit on, with a warning that counts the others."""
    gaps = {repr(y.name): y.missing}
    if weights is not None:
        gaps["the case weights"] = np.isnan(weights)
    incomplete = incomplete_rows(x)
    is_omitted = route == "formula" and engine.formula_omits_missing
    if incomplete is not None and (is_omitted or not engine.takes_missing):
        columns = named(x, np.isnan(x.values))
        if route == "xy" and not engine.omits_missing:
            raise DataError(
                f"The {engine.name} engine cannot take the missing values in {columns}. Fill them "
                "with a step such as step_impute_median(), or drop those rows."
            )
        gaps["the offset" if columns == "none" else columns] = incomplete
    lost: Bools = np.logical_or.reduce(list(gaps.values()))
    if lost.any():
        where = ", ".join(name for name, gap in gaps.items() if gap.any())
        if lost.all():
            raise DataError(f"Every row has a missing value in {where}. Impute or drop the column.")
        warn(f"{lost.sum()} of {len(lost)} rows are left out of the fit for missing {where}.")
    if weights is not None and not weights[~lost].any():
        raise DataError("The case weights are all zero, so there is nothing to fit.")
    return ~lost


def _seen(
    engine: Engine, y: Outcome, levels: tuple[str, ...], keep: Bools, weights: Floats | None
) -> tuple[int, ...]:
    """The numbers of the levels that have rows to learn from."""
    counts = np.bincount(y.values[keep], None if weights is None else weights[keep], len(levels))
    seen = tuple(np.flatnonzero(counts).tolist())
    if len(seen) == 1:
        raise DataError(
            f"The outcome {y.name!r} has only one class, {levels[seen[0]]!r}, in the training "
            f"rows. Use data with both classes, and split them with strata={y.name!r}."
        )
    if len(seen) > 2 and engine.two_classes_only:
        raise DataError(
            f"This model tells two classes apart, but {y.name!r} has {len(seen)}: "
            f"{listing(levels[at] for at in seen)}. Use multinom_reg()."
        )
    if len(seen) < len(levels):
        absent = [level for level, count in zip(levels, counts, strict=True) if not count]
        note_correction("outcome level with no rows")
        warn(f"The outcome {y.name!r} has no training rows of {listing(absent)}: never predicted.")
    return seen
