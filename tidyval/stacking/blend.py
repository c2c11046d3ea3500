"""Weighing the candidates, fitting those that count, and predicting with them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_flag, check_numbers
from tidyval.core.arrays import Floats
from tidyval.core.errors import ArgumentError, DataError, warn
from tidyval.core.frames import frame_of, from_floats, pick, to_floats
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, as_frame
from tidyval.core.row_data import required
from tidyval.outcomes.predictions import Predictions
from tidyval.parsnip.engines.glmnet.fitted import GlmnetFit
from tidyval.parsnip.models import linear_reg, logistic_reg, multinom_reg
from tidyval.parsnip.training import ModelFit, predict_arrays
from tidyval.random.stream import current_stream, use_stream
from tidyval.rsample.random_rows import bootstraps
from tidyval.stacking.candidates import DataStack, Source
from tidyval.tuning.averages import summarize
from tidyval.tuning.control import Control, as_control
from tidyval.tuning.final_fit import fit_best
from tidyval.tuning.results import TuneResults
from tidyval.verbs.decorator import verb
from tidyval.verbs.methods import ModelStackVerbs
from tidyval.verbs.placeholders import tune
from tidyval.workflows.bundle import Workflow
from tidyval.yardstick.sets import MetricSet

_PENALTIES = (1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1)
_MOST_SHOWN = 10


@frozen
class ModelStack(ModelStackVerbs):
    """An ensemble. `coefs` is the model that blends the members, at the chosen `penalty`.

    `metrics` has each penalty's performance, and `member_fits` the members once they are fitted.
    """

    row_data = ("data_stack",)
    parity = "glmnet"

    coefs: ModelFit
    penalty: Mapping[str, Any]
    metrics: pl.DataFrame
    sources: Mapping[str, Source]
    parameters: Mapping[str, pl.DataFrame]
    models: Mapping[str, str]
    data_stack: DataStack
    member_fits: Mapping[str, Workflow] | None = None

    @property
    def weights(self) -> pl.DataFrame:
        """The blend's coefficients but its intercepts, each with its `member` and `type`."""
        table = self.coefs.tidy().filter(pl.col.term.is_in(list(self.sources))).drop("penalty")
        sources = [self.sources[term] for term in table["term"]]
        return table.with_columns(
            member=pl.Series([source.member for source in sources]),
            type=pl.Series([self.models[source.search] for source in sources]),
        )

    def __repr__(self) -> str:
        table, members = tidy(self), self.weights["member"].n_unique()
        kept = self.weights.filter(pl.col.estimate != 0)["member"].n_unique()
        lines = [
            "── A stacked ensemble model ──",
            f"Out of {members} possible candidate members, the ensemble retained {kept}.",
            f"Penalty: {self.penalty['penalty']:g}. Mixture: {self.penalty['mixture']:g}.",
            f"The highest weighted members are:\n{table.head(_MOST_SHOWN)}",
        ]
        if self.member_fits is None:
            lines.append("Members have not yet been fitted with fit_members().")
        return "\n".join(lines)


def _member_counts(penalties: Sequence[float], fitted: Workflow) -> Floats:
    engine = fitted.fitted.model.fit
    assert isinstance(engine, GlmnetFit)
    return np.asarray(np.count_nonzero(engine.coefficients(penalties)[..., 1:], axis=(1, 2)))


def _performance(results: TuneResults, penalties: list[float]) -> pl.DataFrame:
    """The search's metrics, and how many coefficients each candidate keeps."""
    counts = np.full((len(results.resamples), results.candidates.height), np.nan)
    places = [penalties.index(penalty) for penalty in results.candidates["penalty"]]
    for (resample, candidate), kept in results.extracts.items():
        counts[resample, candidate] = kept[places[candidate]]
    mean, n, _ = summarize(counts)
    figures = {"mean": mean, "n": n, "std_err": np.sqrt(mean / n)}
    labels = {".metric": pl.lit("num_members"), ".estimator": pl.lit("Poisson")}
    scores = results.collect_metrics()
    sizes = results.candidates.with_columns(**figures, **labels).select(scores.columns)
    return pl.concat([scores, sizes], how="vertical_relaxed").sort(".config", maintain_order=True)


@verb("stacks")
def blend_predictions(
    data_stack: DataStack,
    penalty: float | Sequence[float] = _PENALTIES,
    mixture: float | Sequence[float] = 1,
    non_negative: bool = True,
    metric: MetricSet | None = None,
    control: Control | None = None,
    times: int = 25,
) -> ModelStack:
    """Weigh the candidates by a lasso of the outcome on their held-out predictions.

    Each pair of a `penalty` and a `mixture` is scored by the first of `metric` on `times`
    bootstraps, and the best is kept. `non_negative` forbids weights below zero.

    `control` comes from `control_grid`.

    >>> cars = tv.data("mtcars")
    >>> tv.set_seed(1)
    >>> folds, keep = tv.vfold_cv(cars, v=4), tv.control_stack_resamples()
    >>> wt = tv.linear_reg().fit_resamples("mpg ~ wt", folds, control=keep)
    >>> hp = tv.linear_reg().fit_resamples("mpg ~ hp", folds, control=keep)
    >>> stack = tv.stacks().add_candidates(wt, name="wt").add_candidates(hp, name="hp")
    >>> stack.blend_predictions(penalty=0.01, times=2).tidy()["weight"].round(2).to_list()
    [0.72, 0.4]
    """
    penalties = list(dict.fromkeys(check_numbers(penalty, "penalty", 0)))
    mixtures = list(dict.fromkeys(check_numbers(mixture, "mixture", 0, 1)))
    truth, options = data_stack.truth, as_control(control, Control())
    if truth is None or len(data_stack.members) < 2:
        raise ArgumentError("A blend needs at least two candidates. Call add_candidates().")
    if options.extract is not None:
        raise ArgumentError("A blend keeps no extracts. Leave `extract` out of `control`.")
    # The first level's probability follows from the others.
    sources = {name: source for name, source in data_stack.sources.items() if source.level != 0}
    whole = data_stack.data
    data = pick(whole.drop_nulls(), [truth.name, *sources])
    if data.is_empty():
        raise DataError("No row has every candidate's prediction. See collect_notes().")
    if lost := whole.height - data.height:
        warn(f"{lost} of {whole.height} rows lack a prediction, and are left out of the blend.")
    model = {0: linear_reg, 2: logistic_reg}.get(len(truth.levels), multinom_reg)
    lowest = 0 if check_flag(non_negative, "non_negative") else -np.inf
    spec = model(penalty=tune(), mixture=tune()).set_engine(
        "glmnet", lower_limits=lowest, lambda_min_ratio=0
    )
    results = (
        Workflow(spec=spec)
        .add_variables(truth.name, list(sources))
        .tune_grid(
            bootstraps(data, times=times),
            grid=pl.DataFrame([{"penalty": p, "mixture": m} for p in penalties for m in mixtures]),
            metrics=metric,
            control=replace(options, extract=partial(_member_counts, penalties)),
        )
    )
    chosen_by = results.search.main_metric.name
    best = results.select_best(metric=chosen_by).drop(".config").row(0, named=True)
    return ModelStack(
        spec.with_values(best).fit_xy(pick(data, sources), data.to_series()),
        {**best, "metric": chosen_by},
        _performance(results, penalties),
        sources,
        data_stack.parameters(),
        {name: each.search.workflow.model.model for name, each in data_stack.searches.items()},
        data_stack,
    )


@verb("stacks")
def fit_members(model_stack: ModelStack) -> ModelStack:
    """Fit each candidate that has some weight on all the resampled rows.

    >>> cars = tv.data("mtcars")
    >>> tv.set_seed(1)
    >>> folds, keep = tv.vfold_cv(cars, v=4), tv.control_stack_resamples()
    >>> wt = tv.linear_reg().fit_resamples("mpg ~ wt", folds, control=keep)
    >>> hp = tv.linear_reg().fit_resamples("mpg ~ hp", folds, control=keep)
    >>> stack = tv.stacks().add_candidates(wt, name="wt").add_candidates(hp, name="hp")
    >>> stack.blend_predictions(penalty=0.01, times=2).fit_members().predict(cars).columns
    ['.pred']
    """
    stack, fits = required(model_stack.data_stack), {}
    members = stack.members
    kept = model_stack.weights.filter(pl.col.estimate != 0)["member"].unique(maintain_order=True)
    # R's future gives each member a stream of its own, and then moves the session's by two draws.
    streams = current_stream().side_streams(len(kept))
    current_stream().uniforms(2)
    for member, stream in zip(kept, streams, strict=True):
        results = stack.searches[members[member].search]
        with use_stream(stream):
            fits[member] = fit_best(
                results,
                parameters=results.candidates.slice(members[member].candidate, 1),
                add_validation_set=results.resamples.kind == "validation_set" or None,
            )
    return replace(model_stack, member_fits=fits)


@verb("stacks")
def collect_parameters(stack: DataStack | ModelStack, candidates: str) -> pl.DataFrame:
    """The parameters of the members that were added under the name `candidates`.

    Once they are blended, `coef` is each one's weight; for classes, there is one for each term.

    >>> cars = tv.data("mtcars")
    >>> tv.set_seed(1)
    >>> folds, keep = tv.vfold_cv(cars, v=4), tv.control_stack_resamples()
    >>> wt = tv.linear_reg().fit_resamples("mpg ~ wt", folds, control=keep)
    >>> hp = tv.linear_reg().fit_resamples("mpg ~ hp", folds, control=keep)
    >>> stack = tv.stacks().add_candidates(wt, name="wt").add_candidates(hp, name="hp")
    >>> stack.blend_predictions(penalty=0.01, times=2).collect_parameters("wt").columns
    ['member', 'coef']
    """
    tables = stack.parameters() if isinstance(stack, DataStack) else stack.parameters
    table = tables[check_choice(candidates, "candidates", tables)]
    if isinstance(stack, DataStack):
        return table
    weights = stack.weights.drop("type").rename({"term": "terms", "estimate": "coef"})
    if stack.coefs.target.levels:
        return table.join(weights, "member", maintain_order="left_right")
    return table.join(weights.drop("terms"), "member", "left", maintain_order="left")


@verb("tidyval")
def tidy(x: ModelStack) -> pl.DataFrame:
    """The terms that have some `weight`, from the heaviest, with the `type` of their model."""
    kept = x.weights.filter(pl.col.estimate != 0).sort(-pl.col.estimate.abs(), maintain_order=True)
    return kept.select(
        pl.col.term.alias("member"), "type", pl.col.estimate.alias("weight"), pl.col("^class$")
    )


def _by_members(stack: ModelStack, data: pl.DataFrame) -> dict[str, pl.DataFrame]:
    if stack.member_fits is None:
        raise ArgumentError("The stack's members are not fitted yet. Call fit_members() first.")
    type = "prob" if stack.coefs.target.levels else "numeric"
    return {name: fit.predict(data, type) for name, fit in stack.member_fits.items()}


def _blended(stack: ModelStack, made: Mapping[str, pl.DataFrame], rows: int) -> Predictions:
    columns = [
        made[source.member].to_series(source.level or 0).alias(name)
        if source.member in made
        else pl.Series(name, np.zeros(rows))
        for name, source in stack.sources.items()
    ]
    return predict_arrays(stack.coefs, stack.coefs.encoder.encode(frame_of(columns)))


@verb("stacks")
def predict(
    object: ModelStack, new_data: Data, type: str | None = None, members: bool = False
) -> pl.DataFrame:
    """Blend the members' predictions: of `type` "numeric", "class" or "prob".

    `members=True` adds each member's own.
    """
    data, target = as_frame(new_data, "new_data"), object.coefs.target
    type = target.types[0] if type is None else check_choice(type, "type", target.scored_by)
    made = _by_members(object, data)
    columns = target.columns(_blended(object, made, data.height), type)
    if not check_flag(members, "members"):
        return frame_of(columns)
    if type == "numeric":
        return frame_of([*columns, *(own.to_series().alias(name) for name, own in made.items())])
    if type == "class":
        made = {name: fit.predict(data) for name, fit in (object.member_fits or {}).items()}
    own = [
        table.to_series(at).alias(f"{column.name}_{name}")
        for at, column in enumerate(columns)
        for name, table in made.items()
    ]
    return frame_of([*columns, *own])


@verb("stacks")
def augment(
    x: ModelStack, new_data: Data, *, type: str | None = None, members: bool = False
) -> pl.DataFrame:
    """The data, followed by what `predict` gives, and by residuals if they hold the outcome."""
    data = as_frame(new_data, "new_data")
    columns = predict(x, data, type, members).get_columns()
    if not x.coefs.target.levels:
        columns[1:] = [column.alias(f".pred_{column.name}") for column in columns[1:]]
        molds = [fit.fitted.mold for fit in (x.member_fits or {}).values()]
        if molds and (truth := molds[0].truth(molds[0].processed(data))) is not None:
            columns += [
                from_floats(".resid" + each.name[5:], to_floats(truth) - to_floats(each))
                for each in columns
            ]
    added = {column.name for column in columns}
    return frame_of([*(column for column in data if column.name not in added), *columns])
