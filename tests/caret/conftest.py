import numpy as np
import polars as pl
import pytest

import tidyval as tv


@pytest.fixture(scope="session")
def rows():
    """Predictors with no ties, a number `y`, and outcomes of `two` and of `three` classes."""
    random = np.random.default_rng(3)
    x = random.normal(size=(72, 3))
    signal = x[:, 0] - x[:, 1] + random.normal(size=72)
    return pl.DataFrame(x, schema=["a", "b", "c"]).with_columns(
        group=tv.factor(random.choice(["u", "v", "w"], 72)),
        y=signal,
        two=tv.factor(np.where(signal > 0.4, "yes", "no"), levels=["yes", "no"]),
        three=tv.factor(np.array(["low", "mid", "top"])[np.digitize(signal, [-0.7, 0.7])]),
    )
