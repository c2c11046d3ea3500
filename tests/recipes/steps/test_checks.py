from tests.recipes.contract import Example, contract

EXAMPLES = [
    Example(lambda r: r.check_cols("x", "g"), "check_cols(x, g)"),
    Example(lambda r: r.check_missing("x", "g"), "check_missing(x, g)", data=("clean",)),
    Example(lambda r: r.check_new_values("n", "o"), "check_new_values(n, o)"),
    Example(
        lambda r: r.check_range("x", "n", slack_prop=[0.5, 1]),
        "check_range(x, n, slack_prop = c(0.5, 1))",
        same_as_r=("clean",),
    ),
    Example(
        lambda r: r.check_class("x", "n", "o", "day", "time"), "check_class(x, n, o, day, time)"
    ),
]
TestContract = contract(EXAMPLES)
