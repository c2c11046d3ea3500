import tidyval as tv
from tests.recipes.contract import Example, contract

EXAMPLES = [
    Example(lambda r: r.step_center("x", "n"), "step_center(x, n)"),
    Example(lambda r: r.step_scale("x", "n", factor=2), "step_scale(x, n, factor = 2)"),
    Example(
        lambda r: r.step_normalize(tv.all_numeric_predictors()),
        "step_normalize(all_numeric_predictors())",
    ),
    Example(lambda r: r.step_normalize("x", "y"), "step_normalize(x, y)"),
    Example(lambda r: r.step_range("x", "z", "n"), "step_range(x, z, n)"),
    Example(
        lambda r: r.step_range("z", min=-1, max=3, clipping=False),
        "step_range(z, min = -1, max = 3, clipping = FALSE)",
    ),
]
TestContract = contract(EXAMPLES)
