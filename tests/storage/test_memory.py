"""Records keep no data alive for nothing."""

import gc
import weakref

import numpy as np
import polars as pl

import tidyval as tv
from tidyval.verbs.record import record_of


def rows(count, seed):
    return pl.DataFrame(np.random.default_rng(seed).normal(size=(count, 4)), list("yabc"))


def test_small_tables_let_go_of_their_fits():
    held = tv.lm("y ~ .", rows(25_000, 0))
    tables, fits = [held.tidy()], []
    for seed in range(60):
        fit = tv.lm("y ~ .", rows(25_000, seed))
        tables.append(fit.tidy())
        fits.append(weakref.ref(fit))
    del fit
    gc.collect()
    assert sum(each() is not None for each in fits) <= 20
    assert record_of(tables[0]).args == (held,)
    assert record_of(tables[1]) is None
    assert record_of(tables[-1]).name == "tidy"


def test_fitting_again_lets_go_of_the_earlier_fit():
    workflow = tv.workflow("y ~ .", tv.linear_reg()).fit(rows(50, 0))
    earlier = weakref.ref(workflow)
    for refitted in (workflow, workflow.update_formula("y ~ a")):
        workflow = refitted.fit(rows(50, 1))
    del refitted
    gc.collect()
    assert earlier() is None
    assert str(tv.to_r(workflow)).count("fit(") == 1
