"""Survival models: their coefficients and curves, and the tables of their metrics."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from tidyval.core.frames import pick
from tidyval.outcomes.censored import CensoredOutcome
from tidyval.parsnip.engines.survival import CoxFit, ParametricFit
from tidyval.r.check.probes import RESHAPES, Probe, engine_probes
from tidyval.r.script.literals import literal
from tidyval.r.script.outcomes import fitted_model
from tidyval.r.script.statement import Statement
from tidyval.rlang.syntax.deparse import deparse


@engine_probes.register
def _likelihood(fit: CoxFit | ParametricFit, x: str) -> Iterator[Probe]:
    yield Probe("fit", "log likelihood", fit.found.log_likelihood, f"tail({x}$loglik, 1)")
    if not len(fit.kept):
        return
    logs = f"if (NCOL({x}$var) > length(coef({x}))) log({x}$scale)"
    yield Probe("fit", "coefficients", fit.coefficients, f"unname(c(coef({x}), {logs}))")
    variances = f"diag(as.matrix(if (is.null({x}$naive.var)) {x}$var else {x}$naive.var))"
    errors = np.sqrt(fit.found.covariance.diagonal())
    yield Probe("fit", "standard errors", errors, f"unname(sqrt(Filter(\\(v) v > 0, {variances})))")


def _in_our_columns(
    frame: pl.DataFrame, code: str, statement: Statement
) -> tuple[pl.DataFrame, str]:
    """The tables of which R has more columns, or the same ones in another order."""
    call = statement.call
    model = fitted_model(call.args[0]) if call.args else None
    is_glance = call.name == "glance" and model and isinstance(model.target, CensoredOutcome)
    if call.name == "roc_curve_survival":
        frame = pick(frame, (name for name in frame.columns if name != ".threshold"))
    elif not (is_glance or (call.name == "(" and ".eval_time" in frame.columns)):
        return frame, code
    return frame, f"{code}[{deparse(literal(frame.columns))}]"


RESHAPES.append(_in_our_columns)
