"""The rows on which every step is tried: clean, and with missing values and unseen levels."""

from datetime import date, datetime, timedelta
from typing import NamedTuple

import numpy as np
import polars as pl

from tidyval.core.factors import factor_dtype

TRAINING_ROWS, NEW_ROWS = 60, 8


class Rows(NamedTuple):
    train: pl.DataFrame
    new: pl.DataFrame


def table(size=TRAINING_ROWS + NEW_ROWS):
    rng = np.random.default_rng(4)
    x = rng.lognormal(1, 0.6, size).round(3)
    z = (rng.gamma(2, 2, size) - 3).round(3)

    def draw(levels, shares=None):
        return rng.choice(levels, size, p=shares).tolist()

    levels = ["ref", "New York", "café", "1st"]
    return pl.DataFrame(
        {
            "x": x,
            "z": z,
            "p": rng.uniform(0.02, 0.98, size).round(3),
            "^my café.x$": (x + rng.normal(5, 1, size)).round(3),
            "constant": np.full(size, 1000.1),
            "n": rng.integers(1, 6, size),
            "flag": rng.integers(0, 2, size),
            "g": pl.Series(draw(levels, [0.5, 0.3, 0.14, 0.06]), dtype=factor_dtype(levels)),
            "s": draw(["no", "Yes", "apple"]),
            "o": pl.Series(
                draw(["lo", "mid", "hi"]), dtype=factor_dtype(["lo", "mid", "hi"], True)
            ),
            "day": [date(2023, 12, 20) + timedelta(int(d)) for d in rng.integers(0, 400, size)],
            "time": pl.Series(
                [datetime(2024, 1, 1) + timedelta(0, int(s)) for s in rng.integers(0, 10**7, size)]
            ).dt.replace_time_zone("UTC"),
            "cls": pl.Series(draw(["a", "b"], [0.7, 0.3]), dtype=factor_dtype(["a", "b"])),
            "y": (10 + x + z / 2 + rng.normal(0, 1, size)).round(3),
        }
    )


def _split(rows):
    return Rows(rows[:TRAINING_ROWS], rows[TRAINING_ROWS:])


def _awkward():
    columns = []
    for position, column in enumerate(table()):
        holes = [position, 3 * position + 17, TRAINING_ROWS + position % NEW_ROWS]
        is_outcome = column.name in ("cls", "y")
        columns.append(column if is_outcome else column.clone().scatter(holes, None))
    train, new = _split(pl.DataFrame(columns))
    unseen = {name: new[name].cast(pl.String).scatter(5, "unseen") for name in ("g", "s")}
    reordered = pl.Enum(["unseen", "1st", "café", "New York", "ref"])
    columns = new.to_dict() | {"g": unseen["g"].cast(reordered), "s": unseen["s"]}
    return Rows(train, pl.DataFrame(columns))


DATA = {"clean": _split(table()), "awkward": _awkward()}
