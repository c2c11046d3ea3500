"""Random training rows and new rows, with the quirks of real data."""

from typing import NamedTuple

import numpy as np
import polars as pl

import tidyval as tv
from tidyval.core.factors import factor_dtype, is_ordered, levels_of

NEW_ROWS = 10
NUMERIC = {
    "normal": lambda rng, n: rng.normal(0, 1, n).round(6),
    "skewed": lambda rng, n: rng.lognormal(1, 0.7, n).round(6),
    "large": lambda rng, n: rng.normal(5e4, 8e3, n).round(2),
    "share": lambda rng, n: rng.uniform(0.01, 0.99, n).round(6),
    "tied": lambda rng, n: rng.integers(1, 9, n) / 2,
    "count": lambda rng, n: rng.poisson(3, n),
    "binary": lambda rng, n: rng.binomial(1, 0.35, n),
    "constant": lambda rng, n: np.full(n, 2.5),
}
# Levels, their shares, and whether they are ordered; None for a column of strings.
NOMINAL = {
    "factor": (["mid", "a", "Z"], [0.4, 0.35, 0.25], False),
    "rare": (["p", "q", "r", "s", "t"], [0.5, 0.36, 0.06, 0.04, 0.04], False),
    "unused": (["u", "never", "v"], [0.5, 0, 0.5], False),
    "ordered": (["lo", "mid", "hi"], [0.3, 0.4, 0.3], True),
    "string": (["no", "Yes", "New York", "1st", "café"], [0.3, 0.25, 0.2, 0.15, 0.1], None),
}
CLASSES = {"two": ["yes", "no"], "three": ["b", "a", "c c"]}
# Each with its chance.
QUIRKS = {"missing": 0.25, "unseen": 0.25, "odd names": 0.25, "weights": 0.15}
_ODD_NAMES = ("my {}", "{}-é", "1{}", "^{}$", "{} (%)")


class Shape(NamedTuple):
    """`columns` are keys of NUMERIC and NOMINAL; `outcome` is "numeric" or a key of CLASSES."""

    seed: int
    rows: int
    columns: tuple[str, ...]
    outcome: str
    quirks: tuple[str, ...] = ()

    def name(self, kind):
        if "odd names" not in self.quirks:
            return kind
        return _ODD_NAMES[self.columns.index(kind) % len(_ODD_NAMES)].format(kind)

    def names(self, kinds):
        return [self.name(kind) for kind in self.columns if kind in kinds]


def random_shape(rng, outcomes=("numeric", *CLASSES), quirks=QUIRKS):
    return Shape(
        rng.randrange(10**6),
        rng.choice([25, 41, 60, 97]),
        (*rng.sample([*NUMERIC], rng.randint(2, 4)), *rng.sample([*NOMINAL], rng.randint(0, 2))),
        rng.choice(outcomes),
        tuple(quirk for quirk in quirks if rng.random() < QUIRKS[quirk]),
    )


def _column(shape, kind, rng, size):
    """The column, and its effect on the outcome."""
    if kind in NUMERIC:
        values = NUMERIC[kind](rng, size)
        return pl.Series(shape.name(kind), values), (values - values.mean()) / (values.std() or 1)
    levels, shares, ordered = NOMINAL[kind]
    codes = rng.choice(len(levels), size, p=shares)
    dtype = pl.String if ordered is None else factor_dtype(levels, ordered)
    return pl.Series(shape.name(kind), [levels[code] for code in codes], dtype), codes % 2


def _outcome(kind, signal):
    if kind == "numeric":
        return pl.Series("y", (12 + signal).round(6))
    levels = CLASSES[kind]
    cuts = np.quantile(signal, np.linspace(0, 1, len(levels) + 1)[1:-1] ** 1.3)
    return pl.Series("y", [levels[at] for at in np.digitize(signal, cuts)], factor_dtype(levels))


def _with_unseen(column):
    dtype = column.dtype
    if dtype.is_numeric() or is_ordered(dtype):
        return column
    wider = dtype if dtype == pl.String else factor_dtype([*levels_of(dtype), "unseen"])
    return pl.Series(column.name, ["unseen", *column[1:]], wider)


def frames(shape):
    """The training rows and the new rows, each with the outcome `y`."""
    rng, size = np.random.default_rng(shape.seed), shape.rows + NEW_ROWS
    columns, signal = [], rng.normal(0, 1.2, size)
    for kind in shape.columns:
        column, effect = _column(shape, kind, rng, size)
        signal += rng.choice([-1, 0.5, 1]) * effect
        if "missing" in shape.quirks and rng.random() < 0.6:
            column.scatter(np.flatnonzero(rng.random(size) < 0.08), None)
        columns.append(column)
    table = pl.DataFrame([*columns, _outcome(shape.outcome, signal)])
    train, new = table[: shape.rows], table[shape.rows :]
    if "unseen" in shape.quirks:
        new = pl.DataFrame([*map(_with_unseen, new.get_columns()[:-1]), new["y"]])
    if "weights" in shape.quirks:
        marked = tv.frequency_weights if shape.seed % 2 else tv.importance_weights
        train = train.with_columns(w=marked(with_weights(train, shape.seed)["w"]))
    return train, new


def with_dates(frame):
    """The frame with a `day` and a `time` for each row."""
    seconds = np.random.default_rng(frame.height).integers(0, 2**31, frame.height)
    time = pl.from_epoch(pl.Series("time", seconds)).dt.replace_time_zone("UTC")
    return frame.with_columns(time, day=time.dt.date())


def with_weights(frame, seed):
    return frame.with_columns(w=np.random.default_rng(seed).integers(1, 5, frame.height))


def with_groups(frame, seed):
    return frame.with_columns(group=np.random.default_rng(seed).integers(0, 9, frame.height))


def predictions(shape):
    """A truth `y` with estimates of it, tied if the shape has a tied column, and weights `w`."""
    train, _ = frames(shape)
    rng, truth = np.random.default_rng(shape.seed), train["y"]
    digits = 0 if "tied" in shape.columns else 6
    if shape.outcome == "numeric":
        spread = 0 if "constant" in shape.columns else 1
        guess = 12 + spread * (truth.to_numpy() - 12 + rng.normal(0, 1, len(truth)))
        columns = [pl.Series(".pred", guess.round(digits))]
    else:
        levels = CLASSES[shape.outcome]
        scores = rng.normal(0, 1, (len(truth), len(levels)))
        scores[np.arange(len(truth)), truth.to_physical().to_numpy()] += 1
        scores[:, -1] -= 9 * ("constant" in shape.columns)
        odds = np.exp(scores.round(digits))
        columns = [pl.Series(".pred_class", [levels[at] for at in odds.argmax(1)], truth.dtype)]
        chances = (odds / odds.sum(1, keepdims=True)).round(12).T
        columns += [pl.Series(f".pred_{k}", p) for k, p in zip(levels, chances, strict=True)]
    if "missing" in shape.quirks:
        for at, column in enumerate(columns):
            column.scatter(at, None)
    return with_groups(with_weights(pl.DataFrame([truth, *columns]), shape.seed), shape.seed)
