"""Kernels run in the interpreter until they are compiled, with the same bits."""

import os
import subprocess
import sys
import time
from copy import deepcopy
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tidyval.core import compiling
from tidyval.core.errors import collect_warnings
from tidyval.core.interpreting import TooSlowError, interpreted
from tidyval.numerics.sparse import level_indicators
from tidyval.random import kernels
from tidyval.random.stream import Stream
from tidyval.rlang.formula import design


def assert_same_bits(first, second):
    if isinstance(first, tuple):
        for pair in zip(first, second, strict=True):
            assert_same_bits(*pair)
    elif isinstance(first, np.ndarray) and first.dtype.names:
        for name in first.dtype.names:
            assert_same_bits(first[name], second[name])
    else:
        np.testing.assert_array_equal(first, second)


@pytest.fixture
def compared(monkeypatch):
    """Each call runs both ways, and must give and leave the same. These are the kernels called."""
    called = set()

    def both(kernel, *args):
        copies = deepcopy(args)
        slowly, result = interpreted(kernel, copies, 60, 10**7), kernel.dispatcher(*args)
        assert_same_bits((slowly, copies), (result, args))
        called.add(kernel.__name__)
        return result

    monkeypatch.setattr(compiling.InstantKernel, "__call__", both)
    with collect_warnings():
        yield called


def rows(count):
    """With ties, gaps and weights."""
    random = np.random.default_rng(count)
    x, level = random.normal(size=count), random.integers(6, size=count)
    signal = x + level % 3 + random.normal(size=count)
    return pl.DataFrame(
        {
            "x": x,
            "coarse": pl.Series((x + random.normal(size=count)).round()).scatter([3, 7], None),
            "level": tv.factor(level),
            "amount": signal.round(1),
            "count": random.poisson(np.exp(signal / 3)),
            "pair": tv.factor(signal > 1),
            "kind": tv.factor(np.digitize(signal, [0, 1.5])),
            "w": random.integers(1, 4, size=count) / 3,
        }
    )


@pytest.mark.parametrize("outcome", ["amount", "pair", "kind"])
def test_trees(compared, outcome):
    data, formula = rows(300), f"{outcome} ~ x + coarse + level"
    options = {"parms": {"split": "information"}} if outcome == "pair" else {}
    mode = "regression" if outcome == "amount" else "classification"
    spec = tv.decision_tree(mode, cost_complexity=0.001, min_n=6).set_engine("rpart", **options)
    fit = spec.fit(formula, data, "w")
    fit.predict(data.with_columns(pl.col("x").shift(9)))
    tv.pruning_path(spec.set_engine("rpart", xval=2, **options).fit(formula, data[:120], "w"))
    assert compared >= {"_rank", "grow", "complexities", "descend_plainly"}
    assert compared >= {"find_surrogates", "resume", "leaves_under", "fold_losses"}


@pytest.mark.parametrize("power", [2, 1, 1.5])
def test_neighbours(compared, power):
    data = rows(200).drop_nulls()
    spec = tv.nearest_neighbor("classification", dist_power=power)
    spec.fit("pair ~ coarse + amount + level", data).predict(data[:20])
    assert compared >= {"build_tree", "search_tree", "precise_variances", "settle_ties"}
    assert "count_votes" in compared


@pytest.mark.parametrize("is_sparse", [False, True])
@pytest.mark.parametrize(
    ("model", "outcome"),
    [
        (tv.linear_reg, "amount"),
        (tv.logistic_reg, "pair"),
        (tv.poisson_reg, "count"),
        (tv.multinom_reg, "kind"),
    ],
)
def test_elastic_nets(compared, monkeypatch, model, outcome, is_sparse):
    if is_sparse:
        monkeypatch.setattr(design, "FEWEST_COLUMNS", 0)
        monkeypatch.setattr(design, "_FEWEST_SPARSE_CELLS", 0)
    spec = model(penalty=0.01, mixture=0.5).set_engine("glmnet", nlambda=6, lambda_min_ratio=0.01)
    spec.fit(f"{outcome} ~ x + level", rows(61), "w")
    assert "follow_path" in compared


@pytest.mark.parametrize("skipped", [0, 1])
def test_indicators_and_their_common_values(compared, skipped):
    codes = np.random.default_rng(1).choice(4, (3, 50), p=[0.1, 0.1, 0.7, 0.1])
    codes[1, 7], codes[2] = -1, 3
    dense = np.where(codes[..., None] < 0, np.nan, codes[..., None] == np.arange(skipped, 4))
    made = level_indicators(codes, 50, [4 - skipped] * 3, skipped)
    thin = made.thinned()
    for columns in (made, thin):
        np.testing.assert_array_equal(columns.toarray(), np.hstack(dense))
    assert thin.fills.sum() == 2 and thin.entries.nnz < made.entries.nnz
    assert compared == {"_by_column", "_turn_over"}


@pytest.mark.parametrize("outcome", ["amount", "pair", "kind"])
def test_networks(compared, outcome):
    mode = "regression" if outcome == "amount" else "classification"
    tv.mlp(mode, hidden_units=2, epochs=4).fit(f"{outcome} ~ x + count", rows(270), "w")
    tv.multinom_reg().set_args(maxit=4).fit("kind ~ x", rows(40))
    assert "_descend" in compared


def test_draws(compared):
    for stream in (Stream.seeded(1), Stream.seeded(1).side_streams(1)[0]):
        stream.indices(700), stream.indices(2**45, 50, replace=True), stream.uniforms(700)
        stream.permutations(33, 40)
    tv.rnorm(400)
    drawing = {"with_replacement", "without_replacement", "short_permutations"}
    assert compared == drawing | {"uniforms", "normals"}


@pytest.mark.parametrize(("seconds", "size"), [(0, 90_000), (60, 10**9)])
def test_a_call_that_is_given_up_leaves_its_arguments_as_they_were(seconds, size):
    state = Stream.seeded(1).state
    with pytest.raises(TooSlowError):
        interpreted(kernels.uniforms, (state, size), seconds, 100_000)
    assert (state == Stream.seeded(1).state).all()


def output_of(script, folder):
    environment = {
        **os.environ,
        "TIDYVAL_COMPILE": "",
        "NUMBA_CACHE_DIR": "cache",
        "PYTHONPATH": str(Path(tv.__file__).parent.parent),
    }
    command = [sys.executable, "-W", "error", "-c", script]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, timeout=120)
    assert done.stderr == b""
    return done.stdout.decode().split()


def test_a_small_script_never_loads_numba(tmp_path):
    script = """import sys, tidyval as tv
tv.set_seed(1)
print(tv.vfold_cv(tv.data("mtcars"), v=4).members[0].out_rows[0], "numba" in sys.modules)"""
    tv.set_seed(1)
    first = tv.vfold_cv(tv.data("mtcars"), v=4).members[0].out_rows[0]
    assert output_of(script, tmp_path) == [str(first), "False"]


def test_a_script_ends_while_its_kernel_compiles_for_the_next(tmp_path):
    (tmp_path / "slow.py").write_text(
        "import os, time\n"
        "from tidyval.core.compiling import instant_kernel\n"
        "@instant_kernel\n"
        "def twice(x):\n"
        "    return 2 * x\n"
        # The compiler is held up here, until the script is known to have ended.
        f"for _ in range(1200 * (os.getcwd() != {str(tmp_path)!r})):\n"
        f"    time.sleep(0.1 * (not os.path.exists({str(tmp_path / 'ended')!r})))\n"
    )
    script = """import time, numba, slow
print(slow.twice(4), len(slow.twice.dispatcher.signatures)); time.sleep(0.5)"""
    assert output_of(script, tmp_path) == ["8", "0"]
    (tmp_path / "ended").touch()
    deadline = time.monotonic() + 120
    while not any(tmp_path.rglob("*.nbc")) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert output_of(script, tmp_path) == ["8", "1"]
