"""The tests of ranks, spreads, shapes and counts, against R."""

import numpy as np
import pytest

import tidyval as tv
from tidyval import classic as c
from tidyval.core.errors import collect_warnings
from tidyval.testing import assert_same_as_r

RANDOM = np.random.default_rng(5)
INPUTS = {
    "a": RANDOM.normal(0.3, 1, 14).round(5),
    "b": RANDOM.normal(1, 2, 14).round(5),
    "tied": np.append(RANDOM.integers(-2, 5, 20), np.nan),
    "long": RANDOM.gamma(4, 0.25, 130).round(6),
    "g": RANDOM.integers(4, size=130),
    "t22": np.array([[12.0, 5], [3, 9]]),
    "t34": np.array([[3.0, 1, 4, 0], [1, 6, 2, 3], [5, 0, 1, 2]]),
}
a, b, tied, long, g, t22, t34 = INPUTS.values()
SIDED = {
    "wilcox.test(a, b[1:9], mu = 0.5": lambda **k: c.wilcox_test(a, b[:9], mu=0.5, **k),
    "wilcox.test(a, b, paired = TRUE": lambda **k: c.wilcox_test(a, b, paired=True, **k),
    "wilcox.test(tied": lambda **k: c.wilcox_test(tied, **k),
    "wilcox.test(long, tied, correct = FALSE": lambda **k: c.wilcox_test(
        long, tied, correct=False, **k
    ),
    "var.test(a, tied, 2, conf.level = 0.9": lambda **k: c.var_test(
        a, tied, 2, conf_level=0.9, **k
    ),
    "ks.test(a, b[1:9]": lambda **k: c.ks_test(a, b[:9], **k),
    "ks.test(tied, g[1:30]": lambda **k: c.ks_test(tied, g[:30], **k),
    "ks.test(long, g": lambda **k: c.ks_test(long, g, **k),
    "ks.test(a, 'pnorm', sd = 2": lambda **k: c.ks_test(a, "pnorm", sd=2, **k),
    "ks.test(long, 'pnorm', 1, 0.5": lambda **k: c.ks_test(long, "pnorm", mean=1, sd=0.5, **k),
    "ks.test(b, 'punif', -3, 4": lambda **k: c.ks_test(b, "punif", min=-3, max=4, **k),
    "ks.test(long[1:20], 'pexp', 2": lambda **k: c.ks_test(long[:20], "pexp", rate=2, **k),
    "binom.test(7, 40, 0.3": lambda **k: c.binom_test(7, 40, 0.3, **k),
    "binom.test(c(0, 9)": lambda **k: c.binom_test([0, 9], **k),
    "poisson.test(10, 2, 3": lambda **k: c.poisson_test(10, 2, 3, **k),
    "poisson.test(c(11, 23), c(8, 30)": lambda **k: c.poisson_test([11, 23], [8, 30], **k),
    "prop.test(14, 50, 0.4": lambda **k: c.prop_test(14, 50, 0.4, **k),
    "prop.test(0, 12": lambda **k: c.prop_test(0, 12, **k),
    "prop.test(t22": lambda **k: c.prop_test(t22, **k),
    "prop.test(t22, correct = FALSE": lambda **k: c.prop_test(t22, correct=False, **k),
    "fisher.test(t22": lambda **k: c.fisher_test(t22, **k),
    "fisher.test(t22[2:1, ], or = 0.5": lambda **k: c.fisher_test(t22[::-1], or_=0.5, **k),
    "fisher.test(diag(2) * 4": lambda **k: c.fisher_test(np.eye(2) * 4, **k),
}
OTHERS = {
    "kruskal.test(round(long, 1), g)": lambda: c.kruskal_test(long.round(1), g),
    "bartlett.test(long, g)": lambda: c.bartlett_test(long, g),
    "prop.test(c(5, 9, 20), c(20, 20, 30))": lambda: c.prop_test([5, 9, 20], [20, 20, 30]),
    "prop.test(c(5, 9), c(20, 20), 2:3 / 5)": lambda: c.prop_test([5, 9], [20, 20], [0.4, 0.6]),
    "fisher.test(t34)": lambda: c.fisher_test(t34),
    "fisher.test(g, long > 1)": lambda: c.fisher_test(g, long > 1),
    **{f"shapiro.test(long[1:{n}])": lambda n=n: c.shapiro_test(long[:n]) for n in (3, 5, 11, 130)},
}
FIGURES = """function(x) list(x$method, as.numeric(c(
    x$statistic, x$parameter, x$p.value, x$estimate, x$null.value, pmin(x$conf.int, 1e6))))"""


def figures(test):
    named = [*(test.estimate or {}).values(), *(test.null_value or {}).values()]
    parts = [
        test.statistic,
        test.parameter,
        test.p_value,
        named,
        np.minimum(test.conf_int or [], 1e6),
    ]
    assert test.method in repr(test)
    return [test.method, np.hstack([each for each in parts if each is not None])]


@pytest.fixture(autouse=True)
def _quiet():
    with collect_warnings():
        yield


@pytest.mark.parametrize("code", SIDED)
def test_each_alternative(code):
    sides = ["two.sided", "less", "greater"]
    assert_same_as_r(
        [figures(SIDED[code](alternative=side)) for side in sides],
        f"lapply(sides, function(s) ({FIGURES})(suppressWarnings({code}, alternative = s))))",
        sides=np.array(sides),
        **INPUTS,
    )


@pytest.mark.parametrize("code", OTHERS)
def test_those_of_one_alternative(code):
    assert_same_as_r(figures(OTHERS[code]()), f"({FIGURES})(suppressWarnings({code}))", **INPUTS)


def test_tidy_has_brooms_columns():
    tests = c.var_test(a, b), c.prop_test(t22), c.fisher_test(t22), c.shapiro_test(a)
    assert_same_as_r(
        [each.tidy() for each in tests],
        """tests <- list(var.test(a, b), prop.test(t22), fisher.test(t22), shapiro.test(a))
        lapply(tests, function(x) suppressMessages(broom::tidy(x)))""",
        **INPUTS,
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: c.wilcox_test([0, 0]), "all the same"),
        (lambda: c.wilcox_test(a, long, paired=True), "one length"),
        (lambda: c.wilcox_test(long, long + 1e-9, exact=True), "Leave it out"),
        (lambda: c.kruskal_test(a, np.ones(14)), "two groups"),
        (lambda: c.bartlett_test([1, 1, 2, 3], [1, 1, 2, 2]), "constant"),
        (lambda: c.shapiro_test(np.arange(5001)), "a sample"),
        (lambda: c.ks_test(a, "pnorm", rate=2), "'mean'"),
        (lambda: c.binom_test(5, 3), "successes"),
        (lambda: c.binom_test(1, 10**12), "prop_test"),
        (lambda: c.poisson_test(1.5), "whole"),
        (lambda: c.prop_test([1, 2, 3], [9, 9, 9], alternative="less"), "`alternative`"),
        (lambda: c.fisher_test(np.full((5, 5), 40)), "chisq_test"),
    ],
)
def test_mistakes_are_explained(call, message):
    with pytest.raises(tv.TidyvalError, match=message):
        call()
