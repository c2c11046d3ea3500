import tidyval as tv
from tests.recipes.contract import Example, contract

EXAMPLES = [
    Example(lambda r: r.step_log("x", "z", "n"), "step_log(x, z, n)"),
    Example(lambda r: r.step_log("y", base=10, offset=1), "step_log(y, base = 10, offset = 1)"),
    Example(lambda r: r.step_log("z", base=3, signed=True), "step_log(z, base = 3, signed = TRUE)"),
    Example(lambda r: r.step_sqrt("z", "n"), "step_sqrt(z, n)"),
    Example(lambda r: r.step_inverse("z", "flag"), "step_inverse(z, flag)"),
    Example(lambda r: r.step_inverse("n", offset=0.5), "step_inverse(n, offset = 0.5)"),
    Example(lambda r: r.step_logit("p", "flag", offset=0.01), "step_logit(p, flag, offset = 0.01)"),
    Example(lambda r: r.step_invlogit("z", "constant"), "step_invlogit(z, constant)"),
    Example(lambda r: r.step_relu("z", "n", shift=2), "step_relu(z, n, shift = 2)"),
    Example(
        lambda r: r.step_relu("z", "^my café.x$", reverse=True, smooth=True),
        "step_relu(z, `^my café.x$`, reverse = TRUE, smooth = TRUE)",
    ),
    Example(lambda r: r.step_spatialsign("x", "z", "n"), "step_spatialsign(x, z, n)"),
    Example(
        lambda r: r.step_spatialsign("x", "z", na_rm=False), "step_spatialsign(x, z, na_rm = FALSE)"
    ),
    Example(
        lambda r: r.step_BoxCox("x", "z", "n", "constant", "y"),
        "step_BoxCox(x, z, n, constant, y)",
        same_as_r=("clean",),
    ),
    Example(
        lambda r: r.step_YeoJohnson(tv.all_numeric_predictors()),
        "step_YeoJohnson(all_numeric_predictors())",
    ),
    Example(
        lambda r: r.step_YeoJohnson("x", "z", "n", limits=(0, 2), num_unique=6),
        "step_YeoJohnson(x, z, n, limits = c(0, 2), num_unique = 6)",
    ),
    Example(lambda r: r.step_percentile("x", "n"), "step_percentile(x, n)", same_as_r=("clean",)),
    Example(
        lambda r: r.step_percentile("z", options={"probs": [0.2, 0.5, 0.7]}, outside="lower"),
        'step_percentile(z, options = list(probs = c(.2, .5, .7), na.rm = T), outside = "lower")',
    ),
]
TestContract = contract(EXAMPLES)
