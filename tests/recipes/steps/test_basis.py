from pathlib import Path

import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tests.recipes.contract import Example, assert_same, contract
from tests.recipes.data import DATA
from tidyval.core.errors import collect_warnings
from tidyval.testing import assert_same_as_r

# R cannot learn these bases from a column with missing values.
CLEAN = {"same_as_r": ("clean",)}
EXAMPLES = [
    Example(lambda r: r.step_poly("x", "n"), "step_poly(x, n)", **CLEAN),
    Example(
        lambda r: r.step_poly("z", degree=10, keep_original_cols=True),
        "step_poly(z, degree = 10, keep_original_cols = TRUE)",
        **CLEAN,
    ),
    Example(
        lambda r: r.step_poly("x", degree=3, options={"raw": True}),
        "step_poly(x, degree = 3, options = list(raw = TRUE))",
    ),
    Example(lambda r: r.step_ns("x", "time"), "step_ns(x, time)", **CLEAN),
    Example(lambda r: r.step_ns("z", deg_free=10), "step_ns(z, deg_free = 10)", **CLEAN),
    Example(lambda r: r.step_ns("z", deg_free=1), "step_ns(z, deg_free = 1)", **CLEAN),
    Example(
        lambda r: r.step_ns("x", deg_free=4, options={"Boundary.knots": [2, 5], "intercept": True}),
        "step_ns(x, deg_free = 4, options = list(Boundary.knots = c(2, 5), intercept = TRUE))",
    ),
    Example(lambda r: r.step_bs("x", "z"), "step_bs(x, z)", **CLEAN),
    Example(
        lambda r: r.step_bs("x", deg_free=5, degree=2),
        "step_bs(x, deg_free = 5, degree = 2)",
        **CLEAN,
    ),
    Example(
        lambda r: r.step_bs("x", options={"knots": [3, 4], "Boundary_knots": [2, 5]}),
        "step_bs(x, options = list(knots = c(3, 4), Boundary.knots = c(2, 5)))",
    ),
    Example(lambda r: r.step_spline_natural("x", "z", deg_free=4), None),
    Example(lambda r: r.step_spline_b("x", "z", deg_free=4), None),
]
TestContract = contract(EXAMPLES)

SPLINES2_CASES = {
    "natural": lambda r: r.step_spline_natural("smooth"),
    "natural_2": lambda r: r.step_spline_natural("smooth", deg_free=2),
    "natural_line": lambda r: r.step_spline_natural("smooth", deg_free=2, complete_set=True),
    "natural_tied": lambda r: r.step_spline_natural("tied", deg_free=4, complete_set=True),
    "natural_knots": lambda r: r.step_spline_natural(
        "smooth", options={"knots": [20, 50], "Boundary.knots": [5, 150]}
    ),
    "b": lambda r: r.step_spline_b("smooth"),
    "b_tied": lambda r: r.step_spline_b("tied", deg_free=6, degree=2, complete_set=True),
    "b_steps": lambda r: r.step_spline_b("smooth", deg_free=3, degree=0),
}


@pytest.mark.parametrize("case", SPLINES2_CASES)
def test_the_spline_steps_equal_those_of_splines2(case):
    """r/splines2_answers.R writes the answers."""
    rows = np.arange(1, 31)
    train = pl.DataFrame({"smooth": rows**1.5, "tied": np.maximum(rows, 14)})
    new = pl.DataFrame(
        {"smooth": [-5.0, 1, 40, None, 30**1.5, 170], "tied": [10.0, 14, 17.5, None, 30, 33]}
    )
    with collect_warnings() as warnings:
        baked = SPLINES2_CASES[case](tv.recipe("~ .", train)).prep().bake(new)
    answers = pl.read_csv(
        Path(__file__).parent / "recordings/splines2.csv", schema_overrides={"value": pl.Float64}
    )
    ours = baked.drop(pl.first()).unpivot(variable_name="column")
    assert_same(ours, answers.filter(case=case).drop("case"), 1e-8)
    assert len(warnings) == case.endswith("tied")


@pytest.mark.parametrize("step", ["step_ns", "step_bs"])
def test_knots_on_the_lower_boundary_are_kept_as_in_r(step):
    train = pl.DataFrame({"x": np.maximum(np.arange(30.0), 12)})
    new = pl.DataFrame({"x": [10, 12, 13.5, 29, 31]}, strict=False)
    assert_same_as_r(
        getattr(tv, step)(tv.recipe("~ x", train), "x", deg_free=6).prep().bake(new),
        f"library(recipes); recipe(~x, train) |> {step}(x, deg_free = 6) |> prep() |> bake(new)",
        train=train,
        new=new,
    )


@pytest.mark.parametrize("step", [tv.step_ns, tv.step_bs])
def test_knots_on_the_upper_boundary_leave_the_splines_continuous(step):
    train = pl.DataFrame({"x": np.minimum(np.arange(30.0), 17)})
    new = pl.DataFrame({"x": [17 - 1e-9, 17, 17 + 1e-9]})
    baked = step(tv.recipe("~ x", train), "x", deg_free=6).prep().bake(new).to_numpy()
    assert np.abs(baked).max() > 0.1
    np.testing.assert_allclose(baked[[0, 2]], baked[[1, 1]], atol=1e-7)


@pytest.mark.parametrize("step", [tv.step_poly, tv.step_ns, tv.step_bs, tv.step_spline_natural])
class TestEveryBasis:
    def baked(self, step, values):
        return step(tv.recipe("~ x", pl.DataFrame({"x": values})), "x").prep().juice()

    def test_missing_values_are_passed_over(self, step):
        x = DATA["awkward"].train["x"]
        assert_same(self.baked(step, x).drop_nulls(), self.baked(step, x.drop_nulls()))

    @pytest.mark.parametrize("scale", [1e-200, 1e200])
    def test_the_scale_does_not_matter(self, step, scale):
        x = DATA["clean"].train["x"]
        assert_same(self.baked(step, x * scale), self.baked(step, x))

    @pytest.mark.parametrize("values", [[2.0] * 20, [1.0, 2.0, 3.0, np.inf]])
    def test_constant_and_infinite_values_are_refused(self, step, values):
        with pytest.raises(tv.DataError, match="'x'"):
            self.baked(step, values)

    def test_an_unknown_option_is_refused(self, step):
        with pytest.raises(tv.ArgumentError, match="`options` must be a dict with keys among"):
            step(tv.recipe("y ~ x", DATA["clean"].train), "x", options={"df": 3})
