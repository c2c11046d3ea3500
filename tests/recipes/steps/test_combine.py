import pytest

import tidyval as tv
from tests.recipes.contract import Example, contract
from tests.recipes.data import DATA

EXAMPLES = [
    Example(lambda r: r.step_interact("~ x:z"), "step_interact(~ x:z)"),
    Example(
        lambda r: r.step_interact("~ (x + z + n)^3", sep="*", keep_original_cols=False),
        'step_interact(~ (x + z + n)^3, sep = "*", keep_original_cols = FALSE)',
    ),
    Example(
        lambda r: r.step_dummy("g").step_interact("~ x:starts_with('g_') + z:all_of(c('p', 'n'))"),
        "step_dummy(g) |> step_interact(~ x:starts_with('g_') + z:all_of(c('p', 'n')))",
    ),
    Example(
        lambda r: r.step_interact("~ matches('^(n|flag)$'):matches('^(n|flag)$'):p"),
        "step_interact(~ matches('^(n|flag)$'):matches('^(n|flag)$'):p)",
    ),
    Example(
        lambda r: r.step_interact("~ `^my café.x$`:log(x)"),
        "step_interact(~ `^my café.x$`:log(x))",
        tidy=False,
    ),
    Example(
        lambda r: r.step_interact("~ g:o + x:s:cls"),
        "step_interact(~ g:o + x:s:cls)",
        same_as_r=("clean",),
    ),
    Example(
        lambda r: r.step_ratio("x", "z", denom=tv.denom_vars("flag", "p")),
        "step_ratio(x, z, denom = denom_vars(flag, p))",
    ),
    Example(
        lambda r: r.step_ratio(tv.contains("caf"), "n", denom="n", keep_original_cols=False),
        'step_ratio(contains("caf"), n, denom = n, keep_original_cols = FALSE)',
    ),
]
TestContract = contract(EXAMPLES)

START = tv.recipe("y ~ x + z + s", DATA["clean"].train)


def test_the_dot_never_brings_in_the_outcome():
    trained = START.step_rm("s").step_interact("~ .^2").prep()
    assert trained.juice().columns == ["x", "z", "y", "x_x_z"]


def test_a_formula_that_gives_no_interaction_is_pointed_out():
    with pytest.warns(tv.TidyvalWarning, match="gives no interaction"):
        START.step_interact("~ x:starts_with('none')").prep()


@pytest.mark.parametrize(
    ("add", "message"),
    [
        (lambda r: r.step_interact("~ x:zz"), r"step_interact\(\).*Did you mean 'z'"),
        (lambda r: r.step_interact("y ~ x:z"), "nothing to the left"),
        (lambda r: r.step_interact("~ x:starts_with()"), "wrong arguments"),
        (lambda r: r.step_interact("~ x:z").step_interact("~ x:z"), "Name collision"),
        (lambda r: r.step_ratio("x", denom="s"), r"step_ratio\(\).*'s' must be numeric"),
    ],
)
def test_mistakes_are_explained(add, message):
    with pytest.raises(tv.TidyvalError, match=message):
        add(START).prep()


def test_ratios_can_be_named():
    trained = START.step_ratio("x", denom="z", naming=lambda top, bottom: f"{top}/{bottom}").prep()
    assert trained.juice().columns[-1] == "x/z"
