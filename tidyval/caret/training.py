"""`train`. It uses the random stream as caret does, so that the same seed gives the same rows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from tidyval.caret import out_of_bag, tables
from tidyval.caret.candidates import default_grid, fits_of, given_grid, in_run_order
from tidyval.caret.control import TrainControl, draw_splits, trainControl, with_rows
from tidyval.caret.inputs import NaAction, read_rows
from tidyval.caret.methods import Method, Setting, method_named
from tidyval.caret.preprocessing import Options, PreProcess, checked_methods
from tidyval.caret.resampling import APPARENT, Result, Scorer, pooled, run_fits
from tidyval.caret.result import Train
from tidyval.caret.summaries import defaultSummary, metrics_of, prSummary, twoClassSummary
from tidyval.caret.train_input import TrainInput, check_outcome, from_recipe, from_rows
from tidyval.core.arguments import check_choice, check_flag, check_string
from tidyval.core.arrays import Ints
from tidyval.core.corrections import note_correction
from tidyval.core.errors import ArgumentError, warn
from tidyval.core.frames import pick
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, Vector, as_frame
from tidyval.core.names import make_name
from tidyval.core.weights import to_weights
from tidyval.parsnip.training import fit_training
from tidyval.random.stream import (
    LARGEST_SEED,
    Stream,
    current_stream,
    seed_or_drawn,
    use_stream,
)
from tidyval.recipes.specification import Recipe
from tidyval.rsample.split import Split
from tidyval.verbs.decorator import verb
from tidyval.workflows.bundle import Fitted, Workflow
from tidyval.workflows.molding import mold

_SEED_CHOICES = 10**6
_MINIMIZED = ("RMSE", "MAE", "logLoss")
_TRIAL_ROWS = 10


@verb("caret", formulas=("x", "form", "data"), options=True)
def train(
    x: str | Recipe | Data | Vector | None = None,
    y: Data | Vector | None = None,
    method: str = "rf",
    preProcess: str | Sequence[str] | None = None,
    *,
    form: str | None = None,
    data: Data | None = None,
    weights: Vector | None = None,
    metric: str | None = None,
    maximize: bool | None = None,
    trControl: TrainControl | None = None,
    tuneGrid: Data | Mapping[str, Any] | None = None,
    tuneLength: int | None = None,
    na_action: NaAction | None = None,
    preProc: str | Sequence[str] | None = None,
    **dots: Any,
) -> Train:
    """Tune a model by resampling, and fit the chosen candidate to all the rows.

    Give a formula and `data`, whose factors become dummy columns; a recipe and `data`; or
    predictors `x` and an outcome `y`.

    - `method` is one of those in `modelLookup()`; any other of caret's is fitted in R. Further
      arguments go to its model, such as `ntree` or `family`, with underscores for R's dots.
    - `preProcess`, or `preProc`, names methods of `preProcess`, learned within each resample.
    - `metric` is the summary's first by default. RMSE, MAE and logLoss are minimised and any
      other is maximised, unless `maximize` says otherwise.
    - `tuneGrid` is a frame or a dict of candidates. Otherwise each parameter gets `tuneLength`
      values, 3 by default.
    - `na_action` says what a formula does with incomplete rows: "na.fail", "na.omit", "na.pass".

    A candidate whose metric is missing in a resample that scored its rivals is not chosen.

    `form` is another name for the formula, `weights` has a number for each row, and `trControl`
    comes from `trainControl`.

    >>> tv.set_seed(1)
    >>> control = tv.caret.trainControl("cv", 5)
    >>> fit = tv.caret.train("Species ~ .", tv.data("iris"), "knn", trControl=control)
    >>> fit.results["k"].to_list()
    [5, 7, 9]
    """
    info, control = method_named(method), trainControl() if trControl is None else trControl
    if not isinstance(control, TrainControl):
        raise ArgumentError("`trControl` must come from trainControl().")
    if preProcess is not None and preProc is not None:
        raise ArgumentError("`preProc` is short for `preProcess`. Give one of them.")
    named = preProc if preProcess is None else preProcess
    methods = () if named is None else checked_methods(named, "preProcess")
    options = Options(**control.preProcOptions)
    if isinstance(x, Recipe):
        if any(each is not None for each in (form, named, weights, na_action)):
            raise ArgumentError(
                "A recipe takes the place of `form`, `preProcess`, `weights` and `na_action`."
            )
        problem = from_recipe(x, as_frame(y if data is None else data))
    else:
        problem = from_rows(read_rows(x, y, form, data, weights, na_action), methods, options)
        if na_action is not None and problem.design is None:
            raise ArgumentError("`na_action` goes with a formula. Drop or impute the rows of `x`.")
    if "YeoJohnson" in methods and problem.design is not None:
        note_correction("Yeo-Johnson is applied to a formula's columns too")
    if problem.is_boolean and control.summaryFunction in (twoClassSummary, prSummary):
        note_correction("the event of booleans is True")
    check_outcome(problem, control)
    control = _suited(control, problem, info, metric)
    setting = Setting(len(problem.levels or ()), control.classProbs, info.further(dots, method))
    maximize = None if maximize is None else check_flag(maximize, "maximize")

    resampling_seed = seed_or_drawn(None, LARGEST_SEED)
    with use_stream(Stream.seeded(resampling_seed)):
        splits = draw_splits(control, problem.y, problem.data)
    if tuneGrid is None:
        grid = default_grid(problem, info, control, tuneLength)
    else:
        grid = given_grid(tuneGrid, info)
        if tuneLength is not None:
            warn("`tuneLength` has no effect, since `tuneGrid` names the candidates.")
    search = _GridRun(problem, method, info, setting, with_rows(control, splits), splits)
    fit = search.run(in_run_order(grid, method, info), metric, maximize)
    recipe = fit.workflow.fitted.mold.recipe
    return (
        replace(fit, preProcess=PreProcess(recipe, methods, options)) if methods and recipe else fit
    )


def _suited(
    control: TrainControl, problem: TrainInput, method: Method, metric: str | None
) -> TrainControl:
    """The control, once the method, the summary and the metric are sure to suit the outcome."""
    levels = problem.levels
    kind = "Regression" if levels is None else "Classification"
    if kind not in method.type:
        remedy = "For classes, use tv.factor()." if levels is None else "Choose another `method`."
        raise ArgumentError(f"{method.label} does no {kind.lower()}. {remedy}")
    unsuited = ("Accuracy", "Kappa", "ROC") if levels is None else ("RMSE", "Rsquared")
    if metric is not None and check_string(metric, "metric") in unsuited:
        raise ArgumentError(f"`metric` cannot be {metric!r} in {kind.lower()}.")
    own = metrics_of(control.summaryFunction, levels or ()) or {}
    needs_probabilities = metric == "ROC" or any(each.kind == "prob" for each in own.values())
    if needs_probabilities and not control.classProbs:
        raise ArgumentError(
            "The metrics need class probabilities. Use trainControl(classProbs=True)."
        )
    if control.selectionFunction == "oneSE" and control.method == "LOOCV":
        raise ArgumentError("LOOCV gives no standard error for 'oneSE'. Use 'cv' or 'tolerance'.")
    if control.classProbs and levels is None:
        warn("`classProbs` has no effect, since the outcome is numeric.")
        return replace(control, classProbs=False)
    if control.classProbs and not method.gives_probabilities:
        raise ArgumentError(f"{method.label} gives no class probabilities. Leave `classProbs` out.")
    if control.classProbs and levels is not None:
        tables.check_level_names(levels, list(method.parameters))
        if any(make_name(level) != level for level in levels):
            note_correction("class probabilities for any level name")
    return control


@frozen
class _GridRun:
    problem: TrainInput
    name: str
    method: Method
    setting: Setting
    control: TrainControl
    splits: Mapping[str, Split]

    def run(self, grid: pl.DataFrame, metric: str | None, maximize: bool | None) -> Train:
        if self.name == "xgbTree":
            note_correction("caret cannot run xgboost 3")
        if self.control.method == "oob":
            return self._out_of_bag(grid, metric, maximize)
        if not self.splits:
            return self._without_resampling(grid, metric, maximize)
        control, names = self.control, list(self.splits)
        is_pooled, has_apparent = control.method == "LOOCV", control.method == "boot632"
        results, final_seed = self._resampled(grid, has_apparent)
        ran = np.zeros((len(names) + has_apparent, grid.height), np.bool_)
        for result in results:
            ran[result.resample, result.candidates] = result.held is not None
        if is_pooled:
            grid = grid.select(list(self.method.parameters))
            scores = tables.gathered(pooled(results, self._scorer), 1, grid.height, False)
        else:
            scores = tables.gathered(results, len(ran), grid.height, has_apparent)
        summary = scores.summary(grid, spreads=not is_pooled)
        metric = tables.metric_among(metric, list(scores.values))
        finished = {result.resample for result in results if result.resample >= has_apparent}
        rule = tables.Rule(
            self.method, control, metric, _is_maximized(metric, maximize), len(finished)
        )
        choice = tables.chosen(rule, grid, scores, summary, ran)
        bestTune = grid.slice(choice, 1).select(list(self.method.parameters))
        which = "none" if is_pooled else control.returnResamp
        held_out = [r._replace(resample=r.resample - has_apparent) for r in results]
        restored = [r._replace(scores=r.original) for r in results if r.original is not None]
        original = tables.gathered(restored, len(ran), grid.height, has_apparent)
        current_stream().reseed(final_seed)
        return Train(
            method=self.name,
            metric=metric,
            maximize=rule.maximize,
            perfNames=tuple(scores.values),
            results=summary.sort(bestTune.columns),
            bestTune=bestTune,
            resample=tables.resample_table(scores, grid, names, choice, which),
            pred=self._saved([r for r in held_out if r.resample >= 0], grid, bestTune),
            control=control,
            preProcess=None,
            workflow=self._fitted(bestTune),
            problem=self.problem,
            held_out_counts=tables.confusion_counts(held_out, choice),
            original_resample=tables.resample_table(
                original, grid, names, choice, which if restored else "none"
            ),
        )

    @property
    def _scorer(self) -> Scorer:
        name = self.problem.weights
        weights = None if name is None else to_weights(self.problem.data.get_column(name))
        return Scorer(
            self.control.summaryFunction,
            self.name,
            self.control.classProbs,
            weights,
            self.problem.is_boolean,
        )

    def _workflow(self, values: Mapping[str, Any]) -> Workflow:
        return self.problem.workflow(self.method.spec(values, self.setting), self.control.sampling)

    def _resampled(self, grid: pl.DataFrame, has_apparent: bool) -> tuple[list[Result], int]:
        fits, splits = fits_of(grid, self.method), self.splits
        if has_apparent:
            every = range(self.problem.data.height)
            splits = {APPARENT: Split(self.problem.data, every, every), **splits}
        *seeds, last = _seeds(self.control.seeds, len(splits), len(fits))
        # One search for neighbours serves every k, unless each k draws its own training rows.
        shares_a_fit = self.name == "knn" and self.control.sampling is None
        workflows = [self._workflow(fit.values) for fit in (fits[:1] if shares_a_fit else fits)]
        design = self.problem.design
        results = run_fits(workflows, fits, splits, seeds, self._scorer, self.control, design)
        return results, int(last[0])

    def _saved(
        self, results: Sequence[Result], grid: pl.DataFrame, bestTune: pl.DataFrame
    ) -> pl.DataFrame | None:
        which, is_pooled = self.control.savePredictions, self.control.method == "LOOCV"
        if which == "none" and not is_pooled:
            return None
        names = None if is_pooled else list(self.splits)
        table = tables.prediction_table(results, self._scorer, grid, names)
        if self.method.submodel is not None and grid.height > 1 and not is_pooled:
            leading = table.columns[: 2 + (self.problem.weights is not None)]
            table = pick(table, dict.fromkeys([*leading, "rowIndex", *table.columns]))
        if which != "final":
            return table
        return bestTune.join(table, on=bestTune.columns, maintain_order="right")

    def _fitted(self, bestTune: pl.DataFrame) -> Workflow:
        workflow = self._workflow(bestTune.row(0, named=True))
        trained, training = mold(workflow, self.problem.data)
        trained = replace(trained, upstream=self.problem.design)
        return replace(workflow, state=Fitted(trained, fit_training(workflow.model, training)))

    def _out_of_bag(self, grid: pl.DataFrame, metric: str | None, maximize: bool | None) -> Train:
        control, rows = self.control, []
        check_choice(self.name, "method", out_of_bag.METHODS)
        if control.summaryFunction is not defaultSummary or (
            control.classProbs and self.name == "ranger"
        ):
            raise ArgumentError("'oob' scores predicted classes or numbers only. Use 'cv'.")
        seeds, last = _seeds(control.seeds, 1, grid.height)
        for seed, candidate in zip(seeds, grid.iter_slices(1), strict=False):
            current_stream().reseed(int(seed))
            rows.append(out_of_bag.out_of_bag_scores(self._fitted(candidate), self.problem.y))
        names = tuple(rows[0])
        results, metric = pl.DataFrame(rows).hstack(grid), tables.metric_among(metric, names)
        rule = tables.Rule(self.method, control, metric, _is_maximized(metric, maximize), 1)
        bestTune = grid.slice(rule.choose(results), 1).select(list(self.method.parameters))
        current_stream().reseed(int(last[0]))
        results = results.sort(bestTune.columns)
        return Train(
            self.name, metric, rule.maximize, names, results, bestTune, None, None, control, None,
            self._fitted(bestTune), self.problem,
        )  # fmt: skip

    def _without_resampling(
        self, grid: pl.DataFrame, metric: str | None, maximize: bool | None
    ) -> Train:
        if grid.height > 1:
            raise ArgumentError(f"With no resampling, `tuneGrid` needs one row, not {grid.height}.")
        control, problem = self.control, self.problem
        _draw_trial_rows(problem, control.classProbs)
        if control.seeds:
            current_stream().reseed(int(control.seeds[-1][0]))
        names = tuple(metrics_of(control.summaryFunction, problem.levels or ()) or ())
        metric = metric or next(iter(names), "")
        results = pl.DataFrame(schema=dict.fromkeys(names, pl.Float64) | grid.schema)
        return Train(
            self.name, metric, _is_maximized(metric, maximize), names, results, grid, None, None,
            control, None, self._fitted(grid), problem,
        )  # fmt: skip


def _is_maximized(metric: str, maximize: bool | None) -> bool:
    return metric not in _MINIMIZED if maximize is None else maximize


def _seeds(given: Sequence[Ints] | None, resamples: int, fits: int) -> Sequence[Ints]:
    """For each resample a seed for each fit, and then the final fit's."""
    if given is None:
        if resamples * fits >= _SEED_CHOICES:
            raise ArgumentError(f"train() makes under {_SEED_CHOICES:,} fits. Use a smaller grid.")
        drawn = current_stream().indices(_SEED_CHOICES, resamples * fits + 1) + 1
        return [*drawn[:-1].reshape(resamples, fits), drawn[-1:]]
    if len(given) <= resamples or min(map(len, given[:resamples])) < fits:
        raise ArgumentError(
            f"`seeds` needs {resamples} vectors of {fits} seeds, and then one for the final fit."
        )
    return [*given[:resamples], given[-1]]


def _draw_trial_rows(problem: TrainInput, probabilities: bool) -> None:
    """caret tries its summary on made-up rows. Only a fit with no seed of its own feels that."""
    stream, rows = current_stream(), problem.data.height
    size = min(_TRIAL_ROWS, rows)
    for _ in range(2):
        stream.indices(rows if problem.levels is None else size, size)
    stream.uniforms(size * len(problem.levels or ()) * probabilities)
    for _ in range(1 + (problem.weights is not None)):
        stream.indices(rows, size)
