"""Seeded random data and arguments for forests, and the R code that fits them."""

import numpy as np
import polars as pl

import tidyval as tv
from tidyval.random.stream import Stream

HELD_OUT = 8


class Dice:
    """R's stream, so that the cases are the same under any numpy."""

    def __init__(self, seed):
        self.uniforms = Stream.seeded(seed).uniforms

    def below(self, n, size):
        return (self.uniforms(size) * n).astype(int)

    def pick(self, *options):
        return options[self.below(len(options), 1)[0]]


def _factor(name, codes, count):
    levels = [f"l{code:02}" for code in range(count)]
    return pl.Series(name, [levels[code] for code in codes], pl.Enum(levels))


def random_data(dice, classes, most_levels, missing=0.0):
    """Training and held-out rows, with numbers, counts, flags and factors."""
    rows, columns = dice.pick(25, 49, 80, 147, 260) + HELD_OUT, dice.pick(1, 2, 4, 7, 12, 31)
    data, signal = [], dice.uniforms(rows)
    for at in range(columns):
        kind, name = dice.pick("number", "number", "count", "flag", "factor"), f"x{at}"
        count = {"count": 9, "flag": 2, "factor": dice.pick(2, 3, 5, most_levels)}.get(kind)
        values = dice.below(count, rows) if count else dice.uniforms(rows).round(4)
        signal += (values * 7 % 5) / 4 * dice.pick(0, 1)
        column = _factor(name, values, count) if kind == "factor" else pl.Series(name, values * 1.0)
        data.append(column.scatter(np.flatnonzero(dice.uniforms(rows) < missing), None))
    y = pl.Series("y", (signal * 10).round(dice.pick(0, 1, 6)))
    if classes:
        shares = signal.argsort(kind="stable").argsort() / rows
        y = _factor("y", (shares * shares * classes).astype(int), classes)
    frame = pl.DataFrame([*data, y])
    return frame[HELD_OUT:], frame[:HELD_OUT]


def in_r(value):
    if isinstance(value, bool):
        return str(value).upper()
    return f'"{value}"' if isinstance(value, str) else repr(value)


def specifications(engine, mode, main, extra):
    """The same specification here and in R."""

    def listed(arguments, dots):
        pairs = ((name.replace("_", dots), in_r(value)) for name, value in arguments.items())
        return "".join(f", {name} = {value}" for name, value in pairs)

    code = f'set_engine(rand_forest("{mode}"{listed(main, "_")}), "{engine}"{listed(extra, ".")})'
    return tv.rand_forest(mode, **main).set_engine(engine, **extra), code


def some(dice, **choices):
    """About a third of these arguments, each with one of its values."""
    return {name: dice.pick(*values) for name, values in choices.items() if dice.pick(1, 0, 0)}
