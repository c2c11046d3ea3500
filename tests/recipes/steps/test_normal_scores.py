"""To record R's answers anew, R also needs bestNormalize."""

import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tests.recipes.contract import Example, contract
from tests.recipes.data import DATA
from tidyval.testing import assert_same_as_r

EXAMPLES = [
    Example(
        lambda r: r.step_orderNorm("x", "z", "n", "flag"),
        "bestNormalize::step_orderNorm(x, z, n, flag)",
        same_as_r=("clean",),
        tidy=False,
    )
]
TestContract = contract(EXAMPLES)

FAR = pl.DataFrame({"x": [-1e6, -20, 0, 0.5, 2, None, 7, 15, 40, 1e6]})


@pytest.mark.parametrize("points", [10_000, 17])
def test_the_tails_of_a_column_with_ties_and_missing_values(points):
    train = DATA["awkward"].train.select(pl.col("x").round(1))
    rec = tv.recipe("~ x", train).step_orderNorm("x", transform_options={"n_logit_fit": points})
    code = f"""known <- na.omit(train$x)
    fit <- bestNormalize::orderNorm(c(known), min({points}, length(known)), warn = FALSE)
    unname(predict(fit, new$x, warn = FALSE))"""
    assert_same_as_r(rec.prep().bake(FAR)["x"], code, train=train, new=FAR)


def test_a_normalised_outcome_goes_back_to_its_scale():
    train = pl.DataFrame({"y": np.exp(np.arange(20) / 5)})
    trained = tv.recipe("y ~ 1", train).step_orderNorm("y").prep()
    step, values = trained.state.progress.steps[0], np.array([-9, 0.5, 1, 3.3, 44, 90])
    scores = trained.bake(pl.DataFrame({"y": values}))["y"].to_numpy()
    assert step.step.invert(step.learned, "y", scores) == pytest.approx(values)


def test_an_infinite_value_is_refused():
    with pytest.raises(tv.DataError, match="'x' has infinite values"):
        tv.recipe("~ x", pl.DataFrame({"x": [1.0, 2, 3, 4, np.inf]})).step_orderNorm("x").prep()
