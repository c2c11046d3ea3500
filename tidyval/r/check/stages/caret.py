"""caret's objects. A `train` result is followed from its resamples to its final predictions."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from tidyval.caret import dummies, neighbors, preprocessing, result
from tidyval.caret.comparison import Differences, Resamples, ResamplesSummary
from tidyval.caret.confusion import ConfusionMatrix
from tidyval.caret.control import trainControl
from tidyval.caret.importance import VarImp
from tidyval.caret.resampling import Held, Result, Scorer
from tidyval.caret.result import Train
from tidyval.caret.tables import Rule, gathered
from tidyval.core.corrections import note_tie
from tidyval.core.factors import codes
from tidyval.core.frames import pick, to_floats, to_matrix
from tidyval.core.weights import to_weights
from tidyval.outcomes.outcome import to_outcome
from tidyval.outcomes.predictions import Predictions
from tidyval.r.check.probes import Probe, probes_of
from tidyval.r.check.rerun import aside, rerun
from tidyval.r.script.literals import literal
from tidyval.r.script.parity import STATISTICAL, UP_TO_SIGN
from tidyval.r.script.program import frame_given
from tidyval.r.script.statement import Statement
from tidyval.recipes.statistics import incomplete_rows
from tidyval.rlang.syntax.deparse import deparse

_HELD_OUT, _RESULTS = "held-out predictions", "results"
_ROWS = "as.data.frame(data)"


def _names(names: Any) -> str:
    return deparse(literal(list(names)))


def _plain(frame: pl.DataFrame, names: list[str]) -> pl.DataFrame:
    """R's grids hold text as factors or not, by how they were made."""
    return frame.cast(
        {name: pl.String for name in names if isinstance(frame.schema[name], pl.Enum)}
    )


def _sorted_in_r(frame: str, parameters: list[str], keys: list[str], columns: list[str]) -> str:
    return (
        f"local({{d <- {frame}; for (p in {_names(parameters)}) if (is.factor(d[[p]])) "
        f"d[[p]] <- as.character(d[[p]]); d <- d[do.call(order, unname(d[{_names(keys)}])), , "
        f"drop = FALSE]; tibble::as_tibble(d[{_names(columns)}])}})"
    )


@probes_of.register
def _train(fit: Train, statement: Statement) -> Iterator[Probe]:
    parameters, control = fit.bestTune.columns, fit.control
    is_random = STATISTICAL in statement.parities
    if control.index:
        # Sums of squares tell sets of rows apart, and keep large resamples from being sent whole.
        sums = {name: float(np.square(rows + 1.0).sum()) for name, rows in control.index.items()}
        code = "lapply(x$control$index, function(rows) sum(as.numeric(rows)^2))"
        yield Probe("resamples", "training rows", sums, code, parities=frozenset())
        follows = None
        if not is_random:
            yield from _held_out(fit, statement)
            follows = None if control.method == "boot632" else (_HELD_OUT, partial(_results, fit))
        results = _plain(fit.results, parameters).sort(parameters)
        code = _sorted_in_r("x$results", parameters, parameters, results.columns)
        yield Probe("metrics", _RESULTS, results, code, follows=follows)
        code = _sorted_in_r("x$bestTune", parameters, parameters, parameters)
        chosen = _plain(fit.bestTune, parameters)
        yield Probe(
            "selection", "bestTune", chosen, code, follows=(_RESULTS, partial(_choice, fit))
        )
    data = frame_given(statement)
    if data is not None:
        yield _predictions(fit, data)


def _as_pred_names(fit: Train) -> dict[str, str]:
    """Under tidymodels' names, classes that are equally probable are seen to be a tie."""
    levels = fit.levels if fit.levels and fit.control.classProbs else ()
    return {"pred": ".pred_class" if fit.levels else ".pred"} | {n: f".pred_{n}" for n in levels}


def _held_out(fit: Train, statement: Statement) -> Iterator[Probe]:
    table, in_r = fit.pred, "x$pred"
    if table is not None and fit.control.savePredictions == "final":
        yield _saved(fit, table, "saved predictions", "merge(x$pred, x$bestTune)")
        # R keeps every candidate's in a replay, but not where it runs a script as written.
        table, in_r = None, '(if (x$control$savePredictions == "all") x$pred else stop("unsaved"))'
    if table is None:
        given = statement.call.kwargs.get("trControl") or trainControl()
        table = rerun(statement.call, {}, trControl=replace(given, savePredictions="all")).pred
    yield _saved(fit, table, _HELD_OUT, in_r)


def _saved(fit: Train, table: pl.DataFrame, quantity: str, in_r: str) -> Probe:
    parameters = fit.bestTune.columns
    # Where a fit fails, R keeps rows without predictions.
    table = table.drop_nulls("pred")
    keys = [*parameters, *["Resample"] * ("Resample" in table), "rowIndex"]
    renamed = _as_pred_names(fit)
    columns = [*keys, "obs", *renamed]
    ours = pick(_plain(table, parameters).sort(keys), columns).rename(renamed)
    code = _sorted_in_r(
        f"within({in_r}[!is.na({in_r}$pred), ], rowIndex <- rowIndex - 1L)",
        parameters,
        keys,
        columns,
    )
    code = f"setNames({code}, {_names(ours.columns)})"
    return Probe("predictions", quantity, ours, code, chances=ours)


def _results(fit: Train, table: pl.DataFrame) -> pl.DataFrame:
    """The results that we compute from held-out predictions, ours or R's."""
    parameters, problem, control = fit.bestTune.columns, fit.problem, fit.control
    weights = None if problem.weights is None else to_weights(problem.data[problem.weights])
    scorer = Scorer(control.summaryFunction, fit.method, control.classProbs, weights)
    predicted, *probabilities = _as_pred_names(fit).values()
    candidates = table.partition_by(parameters)
    places, results = {name: at for at, name in enumerate(control.index or ())}, []
    is_pooled = "Resample" not in table
    for number, rows in enumerate(candidates):
        for part in [rows] if is_pooled else rows.partition_by("Resample"):
            chances = to_matrix([part[name] for name in probabilities], part.height)[None]
            made = (
                Predictions(
                    classes=codes(part[predicted])[None],
                    probabilities=chances if probabilities else None,
                )
                if fit.levels
                else Predictions(numeric=to_floats(part[predicted])[None])
            )
            held = Held(part["rowIndex"].to_numpy(), to_outcome(part["obs"]), made)
            place = 0 if is_pooled else places[part["Resample"][0]]
            results.append(Result(place, [number], scorer.scores(held), None))
    grid = pl.concat(pick(rows.head(1), parameters) for rows in candidates)
    scores = gathered(results, 1 if is_pooled else len(places), grid.height, False)
    return pick(scores.summary(grid, not is_pooled), fit.results.columns)


def _choice(fit: Train, results: pl.DataFrame) -> pl.DataFrame:
    rule = Rule(fit.modelInfo, fit.control, fit.metric, fit.maximize, len(fit.control.index or ()))
    return pick(results.slice(rule.choose(results), 1), fit.bestTune.columns)


def _predictions(fit: Train, data: pl.DataFrame) -> Probe:
    """R cannot predict the rows that its model leaves out, so these are the complete ones."""
    design = fit.problem.design
    used = fit.problem.predictors if design is None else design.predictor_columns
    rows = data.filter(~incomplete_rows(data, used))
    new = f"{_ROWS}[complete.cases(data[{_names(used)}]), , drop = FALSE]"
    renamed = _as_pred_names(fit)
    with aside() as corrections:
        ours = result.predict(fit, rows).to_frame()
        code = f"tibble::tibble(pred = unname(predict(x, {new})))"
        if len(renamed) > 1:
            ours = ours.hstack(result.predict(fit, rows, "prob"))
            code = f'cbind({code}, predict(x, {new}, type = "prob"))'
        # The grid holds a full tree's own thresholds, whose last digit follows the columns' order.
        if fit.method == "rpart" and fit.preProcess is not None and not fit.levels:
            note_tie("cp is the very complexity of a split")
    ours, code = ours.rename(renamed), f"setNames({code}, {_names(renamed.values())})"
    quantity = "predictions for the training rows"
    return Probe("fit", quantity, ours, code, corrections=tuple(corrections), chances=ours)


@probes_of.register
def _neighbors(model: neighbors.Knn, statement: Statement) -> Iterator[Probe]:
    if (data := frame_given(statement)) is not None:
        with aside() as corrections:
            made = neighbors.predict(model, data)
        quantity, code = "predictions for the training rows", f"predict(x, {_ROWS})"
        yield Probe("fit", quantity, made.to_numpy(), code, corrections=tuple(corrections))


@probes_of.register
def _preprocessing(learned: preprocessing.PreProcess, statement: Statement) -> Iterator[Probe]:
    if (data := frame_given(statement)) is not None:
        parities = statement.parities | ({UP_TO_SIGN} if "pca" in learned.methods else set())
        ours = preprocessing.predict(learned, data)
        yield Probe("recipe", "processed rows", ours, f"predict(x, {_ROWS})", parities=parities)


@probes_of.register
def _dummies(learned: dummies.DummyVars, statement: Statement) -> Iterator[Probe]:
    if (data := frame_given(statement)) is not None:
        code = f"as.data.frame(predict(x, {_ROWS}))"
        yield Probe("recipe", "dummy columns", dummies.predict(learned, data), code)


@probes_of.register
def _confusion(matrix: ConfusionMatrix, statement: Statement) -> Iterator[Probe]:
    yield Probe("metrics", "overall", matrix.overall, "as.list(x$overall)")
    if matrix.positive is None:
        yield Probe("metrics", "byClass", matrix.byClass.drop("Class"), "as.data.frame(x$byClass)")
    else:
        yield Probe("metrics", "byClass", matrix.byClass, "as.list(x$byClass)")


@probes_of.register
def _importance(found: VarImp, statement: Statement) -> Iterator[Probe]:
    variables = found.importance["Variable"]
    code = f"as.matrix(x$importance)[{_names(variables)}, , drop = FALSE]"
    yield Probe("fit", "importance", found.importance.drop("Variable").to_numpy(), code)


@probes_of.register
def _resamples(compared: Resamples, statement: Statement) -> Iterator[Probe]:
    code = f"x$values[{_names(compared.values.columns)}]"
    yield Probe("metrics", "scores in each resample", compared.values, code)


@probes_of.register
def _quartiles(described: ResamplesSummary, statement: Statement) -> Iterator[Probe]:
    ours = {name: table.drop("Model").to_numpy() for name, table in described.statistics.items()}
    yield Probe("metrics", "quartiles", ours, "x$statistics")


@probes_of.register
def _differences(tests: Differences, statement: Statement) -> Iterator[Probe]:
    if statement.call.name == "diff":
        ours = tests.statistics.select("estimate", "conf.low", "conf.high", "statistic", "p.value")
        code = (
            "do.call(rbind, lapply(x$statistics, function(tests) t(sapply(tests, function(t) c("
            "t$estimate, t$conf.int, t$statistic, p.adjust(t$p.value, x$adjustment, length(tests))"
            ")))))"
        )
        yield Probe("metrics", "paired t tests", ours.to_numpy(), code)
