"""Translating a long document, and reading files."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

import tidyval as tv
from benchmarks.harness import Contest, RJob

_SECTION = """
## Section {n}

We hold out a quarter of the cars, and tune a penalty on the rest.

```{{r}}
# Heavy cars only
cars_{n} <- mtcars |>
  filter(wt > 2, !is.na(hp)) |>
  mutate(ratio = hp / wt, am = factor(am))
split_{n} <- initial_split(cars_{n}, prop = 0.75, strata = am)
steps_{n} <- recipe(mpg ~ ., data = training(split_{n})) |>
  step_dummy(all_nominal_predictors()) |>
  step_normalize(all_numeric_predictors())
lasso_{n} <- linear_reg(penalty = tune(), mixture = 1) |> set_engine("glmnet")
tuned_{n} <- workflow(steps_{n}, lasso_{n}) |>
  tune_grid(vfold_cv(training(split_{n}), v = 5), grid = 10)
collect_metrics(tuned_{n}) |> group_by(.metric) |> summarise(best = min(mean))
ggplot(cars_{n}, aes(wt, mpg, colour = am)) + geom_point(alpha = 0.5) + theme_bw()
```
"""


def contests() -> Iterator[Contest]:
    document = "".join(_SECTION.format(n=n) for n in range(100))
    lines = document.count("\n")
    yield Contest("translate a document", f"{lines:,} lines", partial(tv.translate_r, document), {})

    for count in (1_200, 4_800):
        script = "".join(f"x{n} <- {n}\nif (x{n} > 3) y <- x{n}\n" for n in range(count))
        yield Contest("translate conditions", f"{count:,}", partial(tv.translate_r, script), {})

    draw = np.random.default_rng(1)
    with tempfile.TemporaryDirectory() as folder:
        for rows, columns in ((1_000, 10), (200_000, 10), (200, 1_000)):
            path = Path(folder, f"{rows}.csv")
            table = pl.DataFrame(draw.normal(size=(rows, columns - 1)).round(4))
            table.with_columns(group=draw.choice(["a", "b", "c"], rows)).write_csv(path)
            code = "readr::read_csv(path, show_col_types = FALSE, progress = FALSE)"
            peers = {
                "R": RJob(code, data={"path": str(path)}),
                "pandas": partial(pd.read_csv, path),
            }
            yield Contest("read_csv", f"{rows:,} x {columns:,}", partial(tv.read_csv, path), peers)
