import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tests.recipes.contract import Example, assert_same, contract
from tests.recipes.data import DATA

EXAMPLES = [
    Example(
        lambda r: r.step_filter("x > mean(x, na.rm = TRUE)", 's != "no"'),
        'step_filter(x > mean(x, na.rm = TRUE), s != "no")',
    ),
    Example(
        lambda r: r.step_filter(pl.col("z") > 0, skip=False),
        "step_filter(z > 0, skip = FALSE)",
        tidy=False,
    ),
    Example(lambda r: r.step_arrange("o", "desc(n)"), "step_arrange(o, desc(n))"),
    Example(
        lambda r: r.step_arrange(pl.col("flag") * -1, "^my café.x$"),
        "step_arrange(-flag, `^my café.x$`)",
        tidy=False,
    ),
    Example(lambda r: r.step_slice(range(2, 5), 0, [7, 99]), "step_slice(3:5, 1, c(8, 100))"),
    Example(
        lambda r: r.step_slice("-c(1, n())", skip=False), "step_slice(-c(1, n()), skip = FALSE)"
    ),
    # R's step fails on data with a column called n.
    Example(lambda r: r.step_rm("n").step_sample(), "step_rm(n) |> step_sample()"),
    Example(lambda r: r.step_sample(size=0.26), "step_sample(size = 0.26)"),
    Example(
        lambda r: r.step_rm("n").step_sample(size=20, replace=True, skip=False),
        "step_rm(n) |> step_sample(size = 20, replace = TRUE, skip = FALSE)",
        random=True,
    ),
]
TestContract = contract(EXAMPLES)

TRAIN, NEW = DATA["clean"]
START = tv.recipe("y ~ x + z", TRAIN)


def test_a_filter_takes_its_aggregates_from_the_training_rows():
    baked = START.step_filter("x > median(x)", skip=False).prep().bake(NEW)
    assert_same(baked["x"], NEW.filter(pl.col("x") > TRAIN["x"].median())["x"])


def test_only_a_filter_of_training_rows_may_look_across_them():
    lowest = pl.col("x").rank("ordinal") <= 3
    assert START.step_filter(lowest).prep().juice().height == 3
    with pytest.raises(tv.ArgumentError, match="depend on the new rows"):
        START.step_filter(lowest, skip=False).prep()


@pytest.mark.parametrize("replace", [True, False])
def test_frequency_weights_set_the_chance_of_being_drawn(replace):
    weights = np.tile([0, 1, 3], 20_000)
    data = pl.DataFrame({"kind": weights}).with_columns(w=tv.frequency_weights("kind"))
    tv.set_seed(1)
    drawn = tv.recipe("~ .", data).step_sample(size=2000, replace=replace).prep().juice()["kind"]
    assert drawn.min() == 1
    assert (drawn == 3).mean() == pytest.approx(0.75, abs=0.03)


@pytest.mark.parametrize(
    ("add", "message"),
    [
        (lambda r: r.step_filter("x + 1"), "must be true or false"),
        (lambda r: r.step_filter("x < 0"), "No training row meets"),
        (lambda r: r.step_arrange("xx"), "no column 'xx'"),
        (lambda r: r.step_slice(-1), "at least 0"),
        (lambda r: r.step_slice("c(-1, 2)"), "all positive or all negative"),
        (lambda r: r.step_sample(size=-1), "`size` must be"),
    ],
)
def test_mistakes_are_explained(add, message):
    with pytest.raises(tv.TidyvalError, match=message):
        add(START).prep()
