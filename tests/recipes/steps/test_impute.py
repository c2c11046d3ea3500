import numpy as np

from tests.recipes.contract import Example, contract

CLEAN = ("clean",)
EXAMPLES = [
    Example(lambda r: r.step_impute_mean("x", "n"), "step_impute_mean(x, n)"),
    Example(lambda r: r.step_impute_mean("z", trim=0.2), "step_impute_mean(z, trim = 0.2)"),
    Example(lambda r: r.step_impute_median("x", "n", "y"), "step_impute_median(x, n, y)"),
    Example(lambda r: r.step_impute_mode("o"), "step_impute_mode(o)"),
    Example(lambda r: r.step_impute_mode("g", "s"), "step_impute_mode(g, s)", same_as_r=CLEAN),
    Example(lambda r: r.step_impute_lower("x", "n"), "step_impute_lower(x, n)", random=True),
    Example(lambda r: r.step_impute_roll("x", "z"), "step_impute_roll(x, z)", along_rows=True),
    Example(
        lambda r: r.step_impute_roll("x", statistic=np.mean, window=3),
        "step_impute_roll(x, statistic = mean, window = 3)",
        along_rows=True,
    ),
    Example(
        lambda r: r.step_impute_knn(
            "x", "n", "cls", neighbors=3, impute_with=["p", "flag", "o", "z", "day"]
        ),
        "step_impute_knn(x, n, cls, neighbors = 3, impute_with = c(p, flag, o, z, day))",
    ),
    Example(lambda r: r.step_impute_knn("z", "g"), "step_impute_knn(z, g)", same_as_r=CLEAN),
    Example(
        lambda r: r.step_impute_linear("x", "n", impute_with=["z", "p", "o", "cls"]),
        "step_impute_linear(x, n, impute_with = c(z, p, o, cls))",
        tidy=False,
    ),
    Example(lambda r: r.step_indicate_na("x", "g"), "step_indicate_na(x, g)"),
    Example(
        lambda r: r.step_indicate_na("n", prefix="no", keep_original_cols=False),
        'step_indicate_na(n, prefix = "no", keep_original_cols = FALSE)',
    ),
    Example(lambda r: r.step_naomit("x", "o"), "step_naomit(x, o)"),
    Example(lambda r: r.step_naomit("z", "y", skip=False), "step_naomit(z, y, skip = FALSE)"),
    Example(
        lambda r: r.step_filter_missing("x", "g", "cls", threshold=0.02),
        "step_filter_missing(x, g, cls, threshold = 0.02)",
    ),
]
TestContract = contract(EXAMPLES)
