"""infer's data sets and distributions, and the held-out errors of conformal intervals."""

from collections.abc import Iterator

import polars as pl
import polars.selectors as cs

from tidyval.assess.conformal import Conformal
from tidyval.assess.conformal_quantiles import ConformalQuantiles
from tidyval.core.frames import pick
from tidyval.inference.hypotheses import Inference
from tidyval.inference.theory import NullDistribution
from tidyval.r.check.probes import RESHAPES, Probe, probes_of
from tidyval.r.script.statement import Statement


@probes_of.register
def _data_sets(x: Inference, statement: Statement) -> Iterator[Probe]:
    # R sorts the levels of drawn classes anew.
    columns = x.rows.cast({cs.enum(): pl.String}).to_dict()
    code = "lapply(x[names(x) != 'replicate'], \\(v) if (is.factor(v)) as.character(v) else v)"
    yield Probe("infer", "replicates" if x.reps else "observed rows", columns, code)


@probes_of.register
def _distribution(x: NullDistribution, statement: Statement) -> Iterator[Probe]:
    name = "norm" if x.distribution == "z" else x.distribution
    yield Probe("infer", "distribution", name, 'attr(x, "distribution")')
    if x.df:
        yield Probe("infer", "degrees of freedom", list(x.df), 'unname(attr(x, "df"))')


def _statistics_alone(
    frame: pl.DataFrame, code: str, statement: Statement
) -> tuple[pl.DataFrame, str]:
    """R numbers the replicates of some statistics only."""
    if statement.call.name != "calculate":
        return frame, code
    return pick(frame, ["stat"]), f"tibble::tibble(stat = unname({code}$stat))"


RESHAPES.append(_statistics_alone)


@probes_of.register
def _errors(x: Conformal | ConformalQuantiles, statement: Statement) -> Iterator[Probe]:
    is_crossed = isinstance(x, Conformal) and not x.is_split
    code = f"sort(unname(x${'abs_resid' if is_crossed else 'resid'}))"
    yield Probe("intervals", "held-out errors", x.errors, code)
