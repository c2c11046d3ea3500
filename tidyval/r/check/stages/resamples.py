"""Splits and sets of resamples: their rows, in order."""

from collections.abc import Iterator

import numpy as np

from tidyval.r.check.probes import Probe, probes_of
from tidyval.r.script.statement import Statement
from tidyval.rsample.nested import NestedRset
from tidyval.rsample.rset import Rset
from tidyval.rsample.split import Split, ThreeWaySplit

_ROWS = {"analysis": "s$in_id", "assessment": "rsample::complement(s)"}


@probes_of.register
def _split(split: Split, statement: Statement) -> Iterator[Probe]:
    ours = {"analysis": split.in_id, "assessment": split.out_id}
    code = "list(analysis = x$in_id - 1L, assessment = rsample::complement(x) - 1L)"
    yield Probe("split", "rows", ours, code)


@probes_of.register
def _three_ways(split: ThreeWaySplit, statement: Statement) -> Iterator[Probe]:
    ours = {"training": split.train_id, "validation": split.val_id}
    yield Probe(
        "split", "rows", ours, "list(training = x$train_id - 1L, validation = x$val_id - 1L)"
    )


@probes_of.register
def _set(resamples: Rset, statement: Statement) -> Iterator[Probe]:
    yield Probe("resamples", "ids", resamples.ids, 'x[grep("^id", names(x))]')
    for part, rows in _ROWS.items():
        if part == "assessment" and resamples.kind == "permutations":
            continue
        each = [s.in_id if part == "analysis" else s.out_id for s in resamples.members]
        ours = {"sizes": list(map(len, each)), "rows": np.concatenate(each)}
        code = (
            f"with(list(each = lapply(x$splits, function(s) {rows})), "
            "list(sizes = lengths(unname(each)), rows = unlist(each, use.names = FALSE) - 1L))"
        )
        yield Probe("resamples", f"{part} rows", ours, code)
    if isinstance(resamples, NestedRset):
        inner = [split.in_id for each in resamples.inner_resamples for split in each.members]
        code = "unlist(lapply(x$inner_resamples, function(r) lapply(r$splits, `[[`, 'in_id'))) - 1L"
        yield Probe("resamples", "inner analysis rows", np.concatenate(inner), f"unname({code})")
