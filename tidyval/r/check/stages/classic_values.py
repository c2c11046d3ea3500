"""The series, dicts, numbers and arrays that `tidyval.classic` returns, and its bootstraps."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from tidyval.classic.resampling import Boot, BootIntervals
from tidyval.r.check.probes import Probe, probes_of
from tidyval.r.check.stages.classic_tables import as_numbers, flattened, table_in_r
from tidyval.r.check.stages.frames import stage_of
from tidyval.r.script.literals import literal
from tidyval.r.script.statement import Statement
from tidyval.rlang.syntax.deparse import deparse
from tidyval.verbs.recent import PLAIN_RESULTS


def _by_name(values: dict[str, float]) -> str:
    """R's values in the order of ours. Any that only R has come last, and so are a difference."""
    places = f"match(names(x), {deparse(literal(list(values)))})"
    return f"{{if (is.array(x)) x <- setNames(c(x), rownames(x)); x[order({places})]}}"


def _plain_value(value: Any, statement: Statement) -> Iterator[Probe]:
    call, code = statement.call, "x"
    if not call.is_classic or call.name.endswith("_control"):
        return
    if isinstance(value, pl.Series) and (table := table_in_r(value.to_frame(), call)):
        yield Probe(stage_of(statement), f"{call.name}()", *table)
        return
    if isinstance(value, dict) and all(isinstance(each, float) for each in value.values()):
        code = _by_name(value)
    elif isinstance(value, list) and value and isinstance(value[0], dict):
        parts = (f"with(list(x = x[[{at}]]), {_by_name(one)})" for at, one in enumerate(value, 1))
        code = f"list({', '.join(parts)})"
    numbers = flattened(dict(enumerate(value)) if isinstance(value, list | tuple) else value)
    yield Probe(stage_of(statement), f"{call.name}()", np.atleast_1d(numbers), as_numbers(code))


for _kind in (pl.Series, *PLAIN_RESULTS):
    probes_of.register(_kind, _plain_value)


@probes_of.register
def _resamples(found: Boot, statement: Statement) -> Iterator[Probe]:
    yield Probe("resamples", "rows", flattened(found.rows + 1), as_numbers("x$rows"))


@probes_of.register
def _intervals(found: BootIntervals, statement: Statement) -> Iterator[Probe]:
    for name in ("normal", "basic", "percent", "bca"):
        if (bounds := getattr(found, name)) is not None:
            yield Probe("boot", f"{name} interval", list(bounds), f"tail(c(x${name}), 2)")
