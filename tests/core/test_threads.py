"""How many threads linear algebra gets."""

import polars as pl
import pytest
import scipy.linalg  # noqa: F401
from sklearn.preprocessing import FunctionTransformer
from threadpoolctl import ThreadpoolController

import tidyval as tv
from tidyval.core.threads import blas_for
from tidyval.numerics.least_squares import LeastSquares
from tidyval.recipes.projections import Projection

BLAS = ThreadpoolController().select(user_api="blas")
CARS = tv.data("mtcars")
pytestmark = pytest.mark.skipif(not BLAS.lib_controllers, reason="Accelerate has no such setting")


def threads():
    return {library.num_threads for library in BLAS.lib_controllers}


@pytest.fixture(autouse=True)
def two_threads():
    with BLAS.limit(limits=2):
        yield
        assert threads() == {2}


@pytest.mark.parametrize(
    ("owner", "method", "job"),
    [
        (LeastSquares, "solve", lambda: tv.linear_reg().fit("mpg ~ .", CARS)),
        (Projection, "scores", lambda: tv.recipe("~ .", CARS).step_pca("wt", "hp").prep()),
    ],
)
def test_a_small_job_runs_on_one_thread(monkeypatch, owner, method, job):
    seen, real = set(), getattr(owner, method)
    monkeypatch.setattr(owner, method, lambda *args: seen.update(threads()) or real(*args))
    job()
    assert seen == {1}


def test_a_large_job_keeps_its_threads():
    with blas_for(1_000_000, 100):
        assert threads() == {2}


def test_the_threads_come_back_after_an_error():
    with pytest.raises(tv.DataError):
        tv.recipe("~ .", pl.DataFrame({"x": ["a", "b"]})).step_pca("x").prep()


def test_a_transformer_of_scikit_learn_keeps_its_threads():
    seen = set()
    transformer = FunctionTransformer(lambda x: seen.update(threads()) or x)
    tv.recipe("~ .", CARS).step_sklearn("wt", transformer=transformer).prep()
    assert seen == {2}
