"""Fitted models and workflows: what they predict for their training rows."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from tidyval.core.errors import ArgumentError, TidyvalError
from tidyval.core.tolerances import TOLERANCES
from tidyval.outcomes.absent import NoOutcome
from tidyval.outcomes.predictions import all_rows
from tidyval.parsnip.engines.kernlab import SvmFit
from tidyval.parsnip.spec import ModelSpec
from tidyval.parsnip.stats import LinearModel
from tidyval.parsnip.training import ModelFit, usable_rows
from tidyval.r.check.probes import Probe, engine_probes, probes_of
from tidyval.r.check.rerun import aside
from tidyval.r.script.outcomes import fitted_model
from tidyval.r.script.program import frame_given
from tidyval.r.script.statement import Statement
from tidyval.rsample.rset import Rset
from tidyval.verbs.generics import dispatch
from tidyval.workflows.bundle import Workflow


@probes_of.register
def _specification(spec: ModelSpec, statement: Statement) -> Iterator[Probe]:
    yield Probe("model", "mode and engine", [spec.mode, spec.engine], "c(x$mode, x$engine)")


@probes_of.register
def _linear_model(model: LinearModel, statement: Statement) -> Iterator[Probe]:
    yield Probe("fit", "coefficients", model.coefficients, "coef(x)")


@probes_of.register
def _fit(fitted: ModelFit | Workflow, statement: Statement) -> Iterator[Probe]:
    model, data, rows = fitted_model(fitted), frame_given(statement), "data"
    if statement.call.name == "fit_best":
        resamples = next(
            (s for s in statement.ancestors()[::-1] if isinstance(s.value, Rset)), None
        )
        if resamples is not None:
            data, rows = resamples.value.data, f"{resamples.name}$splits[[1]]$data"
    if model is None or data is None or statement.call.name not in ("fit", "fit_xy", "fit_best"):
        return
    yield from engine_probes(model.fit, "extract_fit_engine(x)")
    if isinstance(model.target, NoOutcome):
        return
    quantity, code = "predictions for the training rows", f"predict(x, {rows})"
    try:
        with aside() as corrections:
            ours: pl.DataFrame = dispatch("predict", fitted, data)
            chances = _probabilities(fitted, data) if model.lvl else None
    except TidyvalError as error:
        yield Probe("fit", quantity, obstacle=str(error))
        return
    if chances is not None:
        ours, code = ours.hstack(chances), f'cbind({code}, predict(x, {rows}, type = "prob"))'
        chances = with_boundary_ties(chances, fitted, data)
    yield Probe("fit", quantity, ours, code, corrections=tuple(corrections), chances=chances)


def with_boundary_ties(chances: pl.DataFrame, fitted: object, data: pl.DataFrame) -> pl.DataFrame:
    """Even odds for rows on an SVM's boundary: it picks a class by side, not by probability."""
    model = fitted_model(fitted)
    if model is None or not isinstance(model.fit, SvmFit):
        return chances
    with aside():
        x = (
            fitted.fitted.mold.predictors(data)
            if isinstance(fitted, Workflow)
            else model.encoder.encode(data)
        )
    usable, kept = usable_rows(model, x)
    if not len(usable.values):
        return chances
    distance = all_rows(np.abs(model.fit.decisions(usable)).min(axis=0), kept)
    clear = pl.Series(~(distance <= TOLERANCES["svm"]))
    return chances.select(pl.when(clear).then(pl.all()).otherwise(0.5))


def _probabilities(fitted: ModelFit | Workflow, data: pl.DataFrame) -> pl.DataFrame | None:
    try:
        chances: pl.DataFrame = dispatch("predict", fitted, data, type="prob")
    except ArgumentError:
        return None
    return chances
