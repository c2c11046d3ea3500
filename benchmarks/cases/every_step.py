"""Every step and check, as its first example in the contract tests uses it."""

import pkgutil
from collections.abc import Iterator
from functools import cache, partial
from importlib import import_module

import numpy as np
import polars as pl

from benchmarks.harness import Contest, RJob, with_growth
from tests.recipes import steps
from tests.recipes.contract import Example
from tests.recipes.data import table

ROWS = 5_000
# This one compares every two rows.
FEWER_ROWS = {"step_kpca_rbf": 250}


@cache
def _rows(count: int, with_gaps: bool) -> pl.DataFrame:
    """With gaps, each predictor lacks one value in fifty."""
    random, columns = np.random.default_rng(1), table(count).get_columns()
    for column in columns:
        if with_gaps and column.name not in ("cls", "y"):
            column.scatter(np.flatnonzero(random.random(count) < 0.02), None)
    return pl.DataFrame(columns)


def _contest(name: str, example: Example, rows: int) -> Contest:
    data = _rows(rows, "impute" in name)
    recipe = example.add(example.start(data))
    setup = f"library(recipes); rec <- recipe({example.outcome} ~ ., data) |> {example.r}"
    # The managed R lacks the add-on packages, whose steps the examples name with `::`.
    is_in_r = example.r and "::" not in example.r
    peers = {"R": RJob("bake(prep(rec), data)", setup, {"data": data})} if is_in_r else {}
    size = f"{rows:,} x {data.width}"
    return Contest(f"prep and bake: {name}", size, lambda: recipe.prep().bake(data), peers)


def contests() -> Iterator[Contest]:
    examples: dict[str, Example] = {}
    for module in pkgutil.iter_modules(steps.__path__, f"{steps.__name__}."):
        for example in getattr(import_module(module.name), "EXAMPLES", ()):
            examples.setdefault(example.step.function, example)
    for name, example in sorted(examples.items()):
        yield with_growth(partial(_contest, name, example), FEWER_ROWS.get(name, ROWS))
