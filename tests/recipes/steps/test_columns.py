import pytest

import tidyval as tv
from tests.recipes.contract import Example, contract
from tests.recipes.data import DATA

EXAMPLES = [
    Example(lambda r: r.step_rm("x", "g"), "step_rm(x, g)"),
    Example(lambda r: r.step_rm(tv.all_nominal()), "step_rm(all_nominal())"),
    Example(
        lambda r: r.step_select("y", tv.all_integer(), "x"), "step_select(y, all_integer(), x)"
    ),
    Example(
        lambda r: r.step_rename(plain="^my café.x$", x="z", z="x"),
        "step_rename(plain = `^my café.x$`, x = z, z = x)",
    ),
]
TestContract = contract(EXAMPLES)

TRAIN, NEW = DATA["clean"]
START = tv.recipe("y ~ x + z", TRAIN)


def test_renaming_never_makes_the_outcome_a_predictor():
    with pytest.raises(tv.ArgumentError, match="would make it a predictor"):
        START.step_rename(price="y").prep()
    trained = START.step_rename(price="y", role="outcome").prep()
    assert trained.outcomes == ("price",)
    assert trained.bake(NEW.drop("y")).columns == ["x", "z"]


@pytest.mark.parametrize(
    ("names", "message"),
    [({"z": "x"}, "Name collision"), ({"a": "xx"}, "'xx'"), ({"a": "x", "b": "x"}, "one new name")],
)
def test_mistakes_are_explained(names, message):
    with pytest.raises(tv.TidyvalError, match=message):
        START.step_rename(**names).prep()
