"""Bootstrap intervals for the coefficients of linear and generalised linear models."""

from collections.abc import Callable

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_flag, check_number
from tidyval.core.errors import ArgumentError, collect_warnings, warn
from tidyval.core.frames import from_floats
from tidyval.core.intake import Data, as_frame
from tidyval.parsnip.engines.linear_fit import LinearFit
from tidyval.parsnip.families import Family, as_family
from tidyval.parsnip.models import linear_reg, logistic_reg
from tidyval.parsnip.spec import ModelSpec, set_engine
from tidyval.parsnip.training import fit_training, prepare_formula
from tidyval.rlang.expressions import learn_expression
from tidyval.rlang.formula import parse_formula
from tidyval.rsample.intervals import percentile_intervals, student_intervals
from tidyval.rsample.random_rows import bootstraps
from tidyval.rsample.rset import Rset
from tidyval.rsample.split import take
from tidyval.verbs.decorator import verb

_DEFAULT_TIMES = {"student-t": 1001, "percentile": 2001}


@verb("rsample", formulas="formula", expressions="filter")
def reg_intervals(
    formula: str,
    data: Data,
    model_fn: str = "lm",
    type: str = "student-t",
    times: int | None = None,
    alpha: float = 0.05,
    filter: str | pl.Expr | None = 'term != "(Intercept)"',
    keep_reps: bool = False,
    *,
    family: Family | str | Callable[[], Family] | None = None,
) -> pl.DataFrame:
    """Bootstrap confidence intervals for the coefficients of an "lm" or a "glm" of some `family`.

    `type` is "student-t" (1,001 bootstraps unless you set `times`) or "percentile" (2,001).
    `filter` is a condition on `term`, as a string of R or a polars expression; None keeps all.
    `keep_reps` adds each term's bootstrap estimates as `.replicates`.

    `model_fn` says which, for the model that `formula` and `data` describe. The level is `1 -
    alpha`.

    >>> tv.reg_intervals("mpg ~ wt + hp", tv.data("mtcars"), times=500)["term"].to_list()
    ['hp', 'wt']
    """
    frame = as_frame(data)
    student = check_choice(type, "type", _DEFAULT_TIMES) == "student-t"
    check_number(alpha, "alpha", 0, 1, exclusive=True)
    check_flag(keep_reps, "keep_reps")
    if not isinstance(filter, str | pl.Expr | None):
        raise ArgumentError("`filter` must be a string of R, a polars expression or None.")
    design = parse_formula(formula).learn(frame, "traditional")
    spec = _specification(model_fn, family, design.outcome(frame))

    def fit(rows: pl.DataFrame) -> LinearFit:
        fitted = fit_training(spec, prepare_formula(spec, formula, rows)).fit
        assert isinstance(fitted, LinearFit)
        return fitted

    whole = fit(frame)
    boots = bootstraps(frame, _DEFAULT_TIMES[type] if times is None else times, apparent=student)
    table = _chosen(_refitted(fit, boots, whole), filter)
    intervals = (student_intervals if student else percentile_intervals)(table, alpha)
    if not keep_reps:
        return intervals
    replicates = (
        table.filter(pl.col("id") != "Apparent")
        .group_by("term")
        .agg(pl.struct("estimate", "std.error").alias(".replicates"))
    )
    return intervals.join(replicates, on="term", how="left", maintain_order="left")


def _specification(
    model_fn: str, family: Family | str | Callable[[], Family] | None, outcome: pl.Series
) -> ModelSpec:
    if check_choice(model_fn, "model_fn", ("lm", "glm")) == "lm":
        if family is not None:
            raise ArgumentError('`family` needs model_fn="glm".')
        return linear_reg()
    model = linear_reg() if outcome.dtype.is_numeric() else logistic_reg()
    return set_engine(model, "glm", family=as_family("gaussian" if family is None else family))


def _refitted(
    fit: Callable[[pl.DataFrame], LinearFit], boots: Rset, whole: LinearFit
) -> pl.DataFrame:
    """The coefficients of every bootstrap, with one warning for all the fits that gave any."""
    terms, values, messages = [], [], []
    for split in boots.members:
        with collect_warnings() as raised:
            fitted = fit(take(split.data, split.in_rows))
        if fitted.terms != whole.terms:
            raised.insert(0, "A level is absent; if it is the reference, the next takes its place.")
        messages += raised[:1]
        terms.append(fitted.terms)
        values.append([fitted.coefficients, fitted.std_errors])
    if messages:
        warn(f"{len(messages)} of the {len(boots)} fits gave a warning. The first: {messages[0]}")
    estimates, errors = np.concatenate(values, axis=1)
    return pl.DataFrame(
        [
            pl.Series("id", boots.id).gather(np.arange(len(boots)).repeat(list(map(len, terms)))),
            pl.Series("term", [term for names in terms for term in names], pl.String),
            from_floats("estimate", estimates),
            from_floats("std.error", errors),
        ]
    )


def _chosen(table: pl.DataFrame, filter: str | pl.Expr | None) -> pl.DataFrame:
    if filter is None:
        return table
    _, keep = learn_expression(filter, table.to_dict(), table.height)
    if keep.dtype != pl.Boolean or not keep.any():
        raise ArgumentError(
            "`filter` must be a condition that some `term` meets. Use None to keep them all."
        )
    return table.filter(keep)
