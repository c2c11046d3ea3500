"""Made-up data with two classes."""

from typing import Literal

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_number, check_whole
from tidyval.core.arrays import Floats, check_cells
from tidyval.core.errors import ArgumentError
from tidyval.core.factors import from_codes
from tidyval.core.names import numbered
from tidyval.numerics.log_odds import logistic
from tidyval.random.draws import rnorm, runif
from tidyval.random.stream import current_stream
from tidyval.verbs.decorator import verb


def _normals(rows: int, count: int) -> Floats:
    """One row of the result for each column of the data."""
    return rnorm(rows * count).reshape(count, rows)


def _correlated(rows: int, covariance: Floats) -> Floats:
    from scipy.linalg import eigh

    # R's solver, so that the axes point the same way.
    sizes, axes = eigh(covariance, driver="evr")
    if sizes[0] < -1e-6:
        raise ArgumentError("So many columns cannot all have the correlation `corrValue`.")
    return np.asarray((axes * np.sqrt(sizes.clip(0)))[:, ::-1] @ _normals(rows, len(sizes)))


@verb("caret")
def twoClassSim(
    n: int = 100,
    intercept: float = -5,
    linearVars: int = 10,
    noiseVars: int = 0,
    corrVars: int = 0,
    corrType: Literal["AR1", "exch"] = "AR1",
    corrValue: float = 0,
    mislabel: float = 0,
) -> pl.DataFrame:
    """Simulate `Class` from two interacting, some linear and three nonlinear predictors.

    A lower `intercept` makes "Class2" rarer. The `noiseVars` and the `corrVars`, which are
    correlated among themselves, have no effect. The share `mislabel` has its chances reversed.

    There are `n` rows and `linearVars` linear predictors. `corrType` is "AR1" or "exch", with the
    correlation `corrValue`.

    >>> tv.caret.twoClassSim(50, linearVars=2).shape
    (50, 8)
    """
    rows, shift = check_whole(n, "n"), check_number(intercept, "intercept")
    counts = {"linearVars": linearVars, "noiseVars": noiseVars, "corrVars": corrVars}
    linear, noise, related = (check_whole(value, name, 0) for name, value in counts.items())
    check_cells(max(rows, related), linear + noise + related + 6, "The data", "Ask for less.")
    is_decaying = check_choice(corrType, "corrType", ("AR1", "exch")) == "AR1"
    correlation = check_number(corrValue, "corrValue", -1, 1)
    flipped = int(rows * check_number(mislabel, "mislabel", 0, 1 - 1e-12))
    first, second = pair = _correlated(rows, np.array([[2, 1.3], [1.3, 2]]))
    plain = _normals(rows, linear)
    u, v, w = curved = np.array([runif(rows, -1), runif(rows), runif(rows)])
    blocks = {
        "TwoFactor": pair,
        "Linear": plain,
        "Nonlinear": curved,
        "Noise": _normals(rows, noise),
    }
    if related:
        gaps = np.abs(np.subtract.outer(range(related), range(related)))
        blocks["Corr"] = _correlated(rows, correlation ** (gaps if is_decaying else np.sign(gaps)))
    odds = shift + 4 * (second - first) + 2 * first * second
    odds += u**3 + 2 * np.exp(-6 * (u - 0.3) ** 2) + 2 * np.sin(np.pi * v * w)
    # As in caret, the slopes start at the second linear column and end at the first nonlinear one.
    slopes = np.linspace(2.5, 0.25, linear) * (-1.0) ** np.arange(1, linear + 1)
    odds += slopes @ np.vstack([plain, u])[1:]
    chances = logistic(odds)
    wrong = current_stream().indices(rows, flipped)
    chances[wrong] = 1 - chances[wrong]
    columns = [
        pl.Series(name, values)
        for prefix, block in blocks.items()
        for name, values in zip(numbered(prefix, len(block)), block, strict=True)
    ]
    classes = (chances > runif(rows)).astype(np.int64)
    return pl.DataFrame([*columns, from_codes("Class", classes, ("Class1", "Class2"))])
