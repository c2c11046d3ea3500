"""Stacks: the candidates' predictions, the blend of them, and the fitted members."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import polars as pl

from tidyval.core.frames import pick, to_floats
from tidyval.r.check.probes import Probe, probes_of, with_rs_numbers
from tidyval.r.check.rerun import aside
from tidyval.r.script.literals import literal
from tidyval.r.script.statement import Statement
from tidyval.rlang.syntax.deparse import deparse, quote_string
from tidyval.stacking.blend import ModelStack
from tidyval.stacking.candidates import DataStack

_CANDIDATES = "candidates' predictions"


@probes_of.register
def _candidates(stack: DataStack, statement: Statement) -> Iterator[Probe]:
    if stack.truth is not None:
        yield Probe("stack", _CANDIDATES, stack.data, "tibble::as_tibble(x)")


@with_rs_numbers.register
def _rs_candidates(stack: DataStack, answers: Mapping[str, Any]) -> DataStack | None:
    theirs = answers.get(_CANDIDATES)
    if theirs is None or (theirs.columns, theirs.height) != (stack.data.columns, stack.data.height):
        return None
    return replace(stack, values={name: to_floats(theirs[name]) for name in stack.values})


@probes_of.register
def _ensemble(stack: ModelStack, statement: Statement) -> Iterator[Probe]:
    if stack.member_fits is not None:
        yield from _members(stack)
        return
    scores = pick(stack.metrics, ["penalty", "mixture", ".metric", "mean"])
    yield Probe("blend", "mean metrics", scores, f"x$metrics[{deparse(literal(scores.columns))}]")
    yield Probe("blend", "chosen penalty", dict(stack.penalty), "x$penalty", frozenset())
    weights = stack.coefs.tidy().drop("penalty")
    yield Probe("blend", "weights", weights, "dplyr::select(tidy(x$coefs), -penalty)")


def _members(stack: ModelStack) -> Iterator[Probe]:
    fits = stack.member_fits or {}
    yield Probe("fit", "members", pl.Series(list(fits), dtype=pl.String), "names(x$member_fits)")
    type = "prob" if stack.coefs.target.levels else "numeric"
    for name, fit in fits.items():
        results = stack.data_stack.searches[stack.data_stack.members[name].search]
        with aside() as corrections:
            ours = fit.predict(results.resamples.data, type)
        code = f'predict(x$member_fits[[{quote_string(name)}]], x$train, type = "{type}")'
        quantity = f"{name}: predictions for the training rows"
        yield Probe("fit", quantity, ours, code, corrections=tuple(corrections))
