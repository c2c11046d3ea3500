"""What workflows and the tuner use: encode once, fit many candidates, predict arrays.

    training = prepare_xy(spec, predictors, outcome)   # once for each preprocessor and resample
    x = training.encoder.encode(held_out)              # likewise
    fit = fit_training(spec.with_values(candidate), training, submodels)
    predictions = predict_arrays(fit, x, submodels)

`submodels` holds values of the engine's `submodels` arguments by argument name, not by `tune()`
id, as in `[{"penalty": 0.1}, {"penalty": 1.0}]`; `[{}]` is the model as specified.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arrays import Bools, Floats, check_cells
from tidyval.core.corrections import note_correction
from tidyval.core.errors import ArgumentError, DataError, listing, warn
from tidyval.core.frames import check_rows, is_missing
from tidyval.core.frozen import frozen
from tidyval.core.names import quote_name
from tidyval.core.weights import to_weights
from tidyval.numerics.sparse import SparseMatrix
from tidyval.outcomes.absent import NoOutcome
from tidyval.outcomes.outcome import Outcome, to_outcome
from tidyval.outcomes.packed import Columns, loose_part
from tidyval.outcomes.predictions import Predictions, all_rows
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.encoder import Encoder
from tidyval.parsnip.engine import Arguments, Engine, EngineFit, Route, Takes, Task
from tidyval.parsnip.inference import Inference
from tidyval.parsnip.spec import ModelSpec
from tidyval.random.ties import greatest_by_lot
from tidyval.rlang.formula import Design, learn_predictors, parse_formula
from tidyval.rlang.formula.formula import Formula
from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.walk import symbols
from tidyval.verbs.methods import ModelFitVerbs


@frozen
class Training:
    """Encoded training rows, for any values of one specification's arguments.

    `kept` marks the given rows that the task has, and is None when it has them all.
    """

    task: Task
    encoder: Encoder
    target: Outcome
    kept: Bools | None = None


@frozen
class ModelFit(ModelFitVerbs, Inference):
    """A fitted model. `fit` is the engine's own object, and `lvl` the outcome's levels."""

    spec: ModelSpec
    fit: EngineFit
    encoder: Encoder
    target: Outcome

    @property
    def lvl(self) -> tuple[str, ...] | None:
        return self.target.levels or None

    def asking(self, wanted: Collection[str] = (), **options: Any) -> "ModelFit":
        """The same fit, set to predict under options of its outcome, such as `eval_time`."""
        return replace(self, target=self.target.asking(wanted, **options))

    def __repr__(self) -> str:
        return f"parsnip model object\n\n{self.fit!r}"


def prepare_xy(
    spec: ModelSpec, predictors: Columns, outcome: pl.Series, weights: pl.Series | None = None
) -> Training:
    """Encode a frame in which every column is a predictor, as a recipe leaves them."""
    engine = spec.checked_engine()
    design = None
    if engine.encoding.by != "frame":
        design = learn_predictors(
            predictors,
            engine.indicators_for("xy"),
            drop_unused_levels=engine.encoding.like_lm,
            sparse=engine.encoding.sparse,
        )
        if not engine.encoding.like_lm and any("`" in name for name in design.names):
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
    if engine.encoding.by == "frame" and (route == "formula" or Takes.TEXT in engine.takes):
        return _with_raw_terms(spec, engine, parse_formula(formula), data, weights)
    own = engine.own_encoder(parse_formula(formula), data) if route == "formula" else None
    if own is not None and own.design is not None:
        training = _training(spec, engine, own, data, observed(own.design, data), weights, route)
        terms = deparse(parse_formula(formula).right)
        return replace(training, task=replace(training.task, terms=terms))
    if route == "formula":
        design = _model_design(engine, parse_formula(formula), data)
    else:
        indicators = engine.encoding.indicators
        with_intercept = indicators == "traditional"
        design = parse_formula(formula).learn(
            data, indicators, mold_intercept=with_intercept, sparse=engine.encoding.sparse
        )
        if engine.encoding.like_lm:
            design = replace(design, names=tuple(map(quote_name, design.names)))
    encoder = Encoder(design.predictor_columns, design, engine.encoding.by == "frame")
    training = _training(spec, engine, encoder, data, observed(design, data), weights, route)
    if route == "xy" and engine.encoding.by != "blocks":
        return replace(training, task=replace(training.task, blocks=()))
    return training


def observed(design: Design, data: pl.DataFrame) -> pl.Series:
    return NoOutcome.stand_in(data.height) if design.response is None else design.outcome(data)


def _model_design(engine: Engine, formula: Formula, data: pl.DataFrame) -> Design:
    design = formula.learn(
        data,
        engine.indicators_for("formula"),
        drop_unused_levels=engine.encoding.like_lm,
        crossed=engine.encoding.by != "variables",
        sparse=engine.encoding.sparse,
    )
    omits = engine.missing != "taken"
    removed = formula.removed(data.columns)
    if omits and any(is_missing(data.get_column(name)).any() for name in removed):
        note_correction("a column taken out of the formula costs no rows")
    if removed:
        note_correction("a column taken out of the formula is no predictor", engine.name)
    not_plain = (name for name in design.predictor_columns if name not in design.plain)
    if any(data.get_column(name).dtype == pl.String for name in not_plain):
        note_correction("strings are factors to the model", engine.name)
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
    with engine.threads_for(task.x):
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
    width = len(submodels) * max(len(fit.target.levels), 1)
    check_cells(x.height, width, "The predictions", "Use fewer rows or candidates at a time.")
    if usable.height:
        with fit.spec.implementation().threads_for(usable):
            made = fit.fit.predict(usable, [{**fit.target.asked, **each} for each in submodels])
    else:
        made = fit.target.no_predictions(len(submodels))
        if "classes" in made and not fit.spec.implementation().gives_probabilities:
            made = Predictions(classes=made["classes"])
    made = fit.target.completed(made)
    return made if keep is None else made.each(partial(all_rows, keep=keep, axis=1))


def draw_for_ties(fit: ModelFit, made: Predictions, type: str) -> None:
    """Move the stream as R does in making these predictions. The classes stay as they are."""
    if "probabilities" in made and fit.fit.draws_lots(type):
        chances = made["probabilities"][0]
        greatest_by_lot(chances[:, list(getattr(fit.target, "seen", ())) or slice(None)])


def draw_for_types(
    fit: ModelFit, made: Predictions, types: Collection[str] = ("class", "prob")
) -> None:
    """Likewise where one prediction stands for several, since R predicts each type apart."""
    if "probabilities" not in made:
        return
    if "class" in types and "prob" in types:
        fit.fit.draw_as_for_prediction()
    for type in ("class", "prob"):
        if type in types:
            draw_for_ties(fit, made, type)


def usable_rows(
    fit: ModelFit, x: Predictors, submodels: Sequence[Arguments] = ({},)
) -> tuple[Predictors, Bools | None]:
    """The rows that the engine can predict, and which those are unless they are all."""
    incomplete = x.incomplete_rows()
    if incomplete is None or (engine := fit.spec.implementation()).takes_missing:
        return x, None
    note_correction("an incomplete row keeps its place among the predictions", engine.name)
    if unused := list(fit.fit.unused(submodels)):
        x = x.with_zeros_for_missing(np.array(unused))
        if (incomplete := x.incomplete_rows()) is None:
            return x, None
    return x.rows(~incomplete), ~incomplete


def _training(
    spec: ModelSpec,
    engine: Engine,
    encoder: Encoder,
    frame: Columns,
    outcome: pl.Series,
    case_weights: pl.Series | None,
    route: Route,
) -> Training:
    if not (encoder.columns or Takes.NO_PREDICTORS in engine.takes):
        raise DataError(f"The {engine.name} engine needs at least one predictor, but has none.")
    check_rows(loose_part(frame))
    x, y = encoder.encode(frame), _outcome(spec, outcome, frame.height)
    if x.offset is not None and Takes.OFFSET not in engine.takes:
        raise ArgumentError(f"The {engine.name} engine cannot use an offset. Remove it.")
    weights = None if case_weights is None else _weights(engine, case_weights, frame.height)
    keep = _complete_rows(engine, x, y, weights, route)
    target, y = y.for_fitting(keep, weights)
    if len(y.levels) > engine.most_classes:
        raise DataError(
            f"This model tells two classes apart, but {y.name!r} has {len(y.levels)}: "
            f"{listing(y.levels)}. Use multinom_reg()."
        )
    keep &= ~y.missing
    kept = None if keep.all() else keep
    if kept is not None:
        x, y = x.rows(kept), y.rows(kept)
        weights = None if weights is None else weights[kept]
    intercept = route == "xy" or encoder.design is None or encoder.design.intercept
    blocks = () if encoder.design is None else encoder.design.blocks
    task = Task(x, y, weights, intercept, route=route, blocks=blocks, all_levels=target.levels)
    if isinstance(x.matrix, SparseMatrix):
        encoder = replace(encoder, stored_per_row=x.matrix.stored // x.height + 1)
    return Training(task, encoder, target, kept)


def _outcome(spec: ModelSpec, column: pl.Series, rows: int) -> Outcome:
    if len(column) != rows:
        raise DataError(f"The outcome has {len(column)} values, but the predictors {rows} rows.")
    y, kind = to_outcome(column), spec.outcome_kind
    if isinstance(y, NoOutcome) and kind is not NoOutcome:
        raise ArgumentError("The formula has no outcome. Name one to the left of the ~.")
    if not isinstance(y, kind):
        wanted = kind.requirement.format(name=y.name, dtype=column.dtype.base_type())
        raise DataError(f"For {spec.mode} the outcome must be {wanted}")
    y.check_learnable()
    return y


def _weights(engine: Engine, column: pl.Series, rows: int) -> Floats:
    if Takes.WEIGHTS not in engine.takes:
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
    incomplete = x.incomplete_rows()
    is_omitted = route == "formula" and engine.missing == "omitted by formula"
    if incomplete is not None and (is_omitted or not engine.takes_missing):
        columns = listing(x.columns_with(np.isnan))
        if route == "xy" and engine.missing != "omitted":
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
