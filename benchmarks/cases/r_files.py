"""Reading an `.rds` file of numbers, a factor and distinct strings."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import rdata

import tidyval as tv
from benchmarks.harness import Contest, RJob, with_growth


def _reading(folder: Path, rows: int) -> Contest:
    generator = np.random.default_rng(1)
    frame = pl.DataFrame(
        {
            "x": generator.normal(size=rows),
            "f": tv.factor(generator.integers(26, size=rows)),
            "s": pl.Series(generator.permutation(rows)).cast(pl.String),
        }
    )
    tv.write_rds(frame, path := folder / f"{rows}.rds")
    peers = {
        "R": RJob("readRDS(path)", data={"path": str(path)}),
        "rdata": partial(rdata.read_rds, path),
    }
    return Contest("read_rds", f"{rows:,} x 3", partial(tv.read_rds, path), peers)


def contests() -> Iterator[Contest]:
    with tempfile.TemporaryDirectory() as folder:
        yield with_growth(partial(_reading, Path(folder)), 100_000)
