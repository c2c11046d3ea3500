import numpy as np
import polars as pl
import pytest

ROWS = 60


def classified(levels, seed):
    """Classes, with tied probabilities, weights (some zero) and two columns of groups."""
    random = np.random.default_rng(seed)
    truth = random.integers(len(levels), size=ROWS)
    votes = random.integers(1, 4, (ROWS, len(levels))) + np.eye(len(levels))[truth]
    shares = votes / votes.sum(axis=1, keepdims=True)
    names = pl.Series(levels, dtype=pl.Enum(levels))
    return pl.DataFrame(
        {
            "truth": names.gather(truth),
            "guess": names.gather(shares.argmax(axis=1)),
            **{f".pred_{level}": shares[:, code] for code, level in enumerate(levels)},
            **extras(random),
        }
    )


def extras(random):
    return {
        "w": random.integers(0, 8, ROWS) / 2,
        "site": np.resize(["west", "East"], ROWS),
        "year": np.repeat([2002, 2001], ROWS // 2),
    }


@pytest.fixture(scope="session")
def two():
    return classified(["yes", "no"], seed=1)


@pytest.fixture(scope="session")
def four():
    return classified(["low", "mid", "high", "top"], seed=2)


@pytest.fixture(scope="session")
def numbers():
    random = np.random.default_rng(3)
    truth = random.integers(1, 12, ROWS)
    guess = np.round(truth * random.uniform(0.6, 1.5, ROWS), 1)
    return pl.DataFrame({"truth": truth, "guess": guess, **extras(random)})
