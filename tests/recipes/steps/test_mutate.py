import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tests.recipes.contract import Example, assert_same, contract
from tests.recipes.data import DATA


def doubled(column):
    return column * 2


EXAMPLES = [
    Example(
        lambda r: r.step_mutate(
            a="x/z", x="log(a^2)", b='factor(ifelse(g == "ref", "in", "out"))', k=2
        ),
        'step_mutate(a = x/z, x = log(a^2), b = factor(ifelse(g == "ref", "in", "out")), k = 2)',
    ),
    Example(
        lambda r: r.step_mutate("n%%2", z=None, flag="factor(flag)", o="as.integer(o)"),
        "step_mutate(n%%2, z = NULL, flag = factor(flag), o = as.integer(o))",
    ),
    Example(
        lambda r: r.step_mutate(pl.col("x").log(), big=pl.col("z") > 1),
        "step_mutate(x = log(x), big = z > 1)",
        tidy=False,
    ),
    Example(
        lambda r: r.step_mutate(a="x - mean(x, na.rm = TRUE)", b=pl.col("z") / pl.col("z").std()),
        "step_mutate(a = x - mean(train$x, na.rm = TRUE), b = z / sd(train$z, na.rm = TRUE))",
        tidy=False,
    ),
    Example(lambda r: r.step_mutate(y="log10(y)", x="-x"), "step_mutate(y = log10(y), x = -x)"),
    Example(lambda r: r.step_mutate_at("x", "p", fn="sqrt"), "step_mutate_at(x, p, fn = sqrt)"),
    Example(
        lambda r: r.step_mutate_at("x", "p", fn={"inv": "~ 1 / .", "per": "~ .x / n"}),
        "step_mutate_at(x, p, fn = list(inv = ~ 1 / ., per = ~ .x / n))",
    ),
    Example(
        lambda r: r.step_mutate_at("z", fn={"twice": doubled}),
        "step_mutate_at(z, fn = list(twice = ~ . * 2))",
    ),
    Example(lambda r: r.step_mutate_at("x", "z", fn="scale"), None),
]
TestContract = contract(EXAMPLES)

TRAIN, NEW = DATA["clean"]
START = tv.recipe("y ~ x + z", TRAIN)


@pytest.mark.parametrize(
    "add",
    [
        lambda r: r.step_mutate(y="log(y)").step_mutate(y="y - mean(y)", x="x + 1"),
        lambda r: r.step_mutate_at("x", "y", fn="log1p"),
    ],
)
def test_a_change_to_the_outcome_is_undone(add):
    trained = add(START).prep()
    undone = trained.to_original_scale("y", trained.bake(NEW)["y"].to_numpy())
    np.testing.assert_allclose(undone, NEW["y"])
    assert_same(trained.bake(NEW.drop("y")), trained.bake(NEW).drop("y"))


def test_a_change_that_loses_information_is_not_undone():
    with pytest.raises(tv.ArgumentError, match="cannot be undone"):
        START.step_mutate(y="round(y)").prep().to_original_scale("y", np.ones(2))


def test_a_predictor_made_from_the_outcome_cannot_be_baked_without_it():
    with pytest.raises(tv.DataError, match=r"step_mutate\(\).*'y'"):
        START.step_mutate(leak="y * 2").prep().bake(NEW.drop("y"))


@pytest.mark.parametrize(
    ("add", "message"),
    [
        (lambda r: r.step_mutate(a="xx + 1"), r"step_mutate\(\): In `xx \+ 1`: There is no column"),
        (lambda r: r.step_mutate(a="x; z"), "one R expression"),
        (lambda r: r.step_mutate(a="rank(x)"), "depend on the rows"),
        (lambda r: r.step_mutate(a=pl.col("x").cum_sum()), "depend on the new rows"),
        (lambda r: r.step_mutate(pl.col("x", "z") * 2), "step_mutate_at"),
        (lambda r: r.step_mutate(a="poly(x, 2)"), "several columns"),
        (lambda r: r.step_mutate(a=[1, 2]), "string of R or a polars expression"),
        (lambda r: r.step_mutate_at("x", fn="x + 1"), "`fn` must be"),
    ],
)
def test_mistakes_are_explained(add, message):
    with pytest.raises(tv.TidyvalError, match=message):
        add(START).prep()
