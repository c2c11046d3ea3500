"""R's `t.test`, `cor.test` and `chisq.test`."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from tidyval.classic.declaring import verb
from tidyval.classic.fitting import Table
from tidyval.classic.inputs import finite_numbers, numbers, numeric_matrix, one_column
from tidyval.classic.text import format_p_values, named_lines, short
from tidyval.core.arguments import check_choice, check_flag, check_number
from tidyval.core.arrays import Floats, Ints, check_cells
from tidyval.core.errors import ArgumentError, DataError, listing, warn
from tidyval.core.factors import as_factor, codes, is_nominal, levels_of
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, Vector, as_frame, is_frame
from tidyval.core.printing import format_numbers
from tidyval.numerics.sums import inner
from tidyval.rlang.formula import parse_formula
from tidyval.rlang.formula.terms import expand_terms
from tidyval.rlang.syntax.deparse import deparse
from tidyval.verbs.methods import HypothesisTestVerbs

ALTERNATIVES = {"two.sided": "not equal to", "less": "less than", "greater": "greater than"}


@frozen
class HypothesisTest(HypothesisTestVerbs):
    """R's "htest". `symbol` names the `statistic`, and `parameter_name` the `parameter`."""

    method: str
    symbol: str
    statistic: float | None
    parameter: float | tuple[float, float] | None
    p_value: float
    estimate: dict[str, float] | None = None
    null_value: dict[str, float] | None = None
    alternative: str | None = None
    conf_int: tuple[float, float] | None = None
    conf_level: float | None = None
    stderr: float | None = None
    observed: Floats | None = None
    expected: Floats | None = None
    parameter_name: str = "df"

    @property
    def residuals(self) -> Floats | None:
        """Pearson's residuals of a table."""
        if self.observed is None or self.expected is None:
            return None
        return np.asarray((self.observed - self.expected) / np.sqrt(self.expected))

    def _parameters(self, name: str, joint: str) -> dict[str, float | None]:
        if not isinstance(self.parameter, tuple):
            return {name: self.parameter}
        return {f"num{joint}df": self.parameter[0], f"den{joint}df": self.parameter[1]}

    def __repr__(self) -> str:
        p = format_p_values([self.p_value])[0]
        figures = {self.symbol: self.statistic, **self._parameters(self.parameter_name, " ")}
        parts = [f"{name} = {short(one, 5)}" for name, one in figures.items() if one is not None]
        parts.append(f"p-value {p}" if p.startswith("<") else f"p-value = {p}")
        lines = [f"\t{self.method}", "", ", ".join(parts)]
        for name, value in (self.null_value or {}).items():
            relation = ALTERNATIVES[str(self.alternative)]
            lines.append(f"alternative hypothesis: true {name} is {relation} {short(value)}")
        if self.alternative and not self.null_value:
            lines.append(f"alternative hypothesis: {self.alternative}")
        if self.conf_int is not None and self.conf_level is not None:
            lines.append(f"{short(100 * self.conf_level)} percent confidence interval:")
            lines.append(" " + " ".join(format_numbers(self.conf_int)))
        if self.estimate is not None:
            lines += ["sample estimates:", *named_lines(self.estimate)]
        return "\n".join(lines)


@verb("broom")
def tidy(x: HypothesisTest) -> pl.DataFrame:
    """The test in one row."""
    estimates = list((x.estimate or {}).values())
    row: dict[str, Any] = {"estimate": estimates[0]} if len(estimates) == 1 else {}
    if len(estimates) > 1:
        row = {"estimate": estimates[0] - estimates[1]} if x.symbol == "t" else {}
        row |= {f"estimate{at}": each for at, each in enumerate(estimates, 1)}
    if isinstance(x.parameter, tuple):
        row |= x._parameters("", ".")
    row |= {"statistic": x.statistic, "p.value": x.p_value} | x._parameters("parameter", ".")
    row |= dict(zip(("conf.low", "conf.high"), x.conf_int or (), strict=False))
    row |= {"method": x.method, "alternative": x.alternative}
    return pl.DataFrame({name: [value] for name, value in row.items() if value is not None})


def p_value_of(below: float, above: float, alternative: str) -> float:
    tails = {"two.sided": min(2 * below, 2 * above, 1), "less": below, "greater": above}
    return float(tails[alternative])


def _t_p_value(statistic: float, df: float, alternative: str) -> float:
    from scipy.special import stdtr

    return p_value_of(float(stdtr(df, statistic)), float(stdtr(df, -statistic)), alternative)


def tails_of(level: float, alternative: str) -> Floats:
    """The probabilities at which a confidence interval ends."""
    ends = {"less": (0, level), "greater": (1 - level, 1)}
    return np.array(ends.get(alternative, ((1 - level) / 2, (1 + level) / 2)), np.float64)


def formula_columns(formula: str, data: Any, count: int) -> list[pl.Series]:
    """The variables of a formula, from left to right, of which there must be `count`."""
    parsed, frame = parse_formula(formula), as_frame(data)
    labels = [] if parsed.left is None else [deparse(parsed.left)]
    labels += (each.label for each in expand_terms(parsed.right, lambda _: None).variables)
    if len(labels) != count:
        raise ArgumentError(f"The formula must have {count} variables, not {listing(labels)}.")
    return [parse_formula(f"{label} ~ 1").learn(frame).outcome(frame) for label in labels]


def known_values(values: Floats, name: str, least: int) -> Floats:
    known = values[~np.isnan(values)]
    if len(known) < least or np.isinf(known).any():
        raise DataError(f"`{name}` needs {least} or more values, and none that is infinite.")
    return known


def two_groups(formula: str, data: Any) -> tuple[list[Floats], list[str]]:
    outcome, group = formula_columns(formula, data, 2)
    values, factor = numbers(outcome, outcome.name), as_factor(group)
    which, levels = codes(factor), levels_of(factor.dtype)
    seen = np.unique(which[(which >= 0) & ~np.isnan(values)])
    if len(seen) != 2:
        raise DataError(f"{group.name!r} must have two groups, but has {len(seen)}. Use aov().")
    return [values[which == at] for at in seen], [f"group {levels[at]}" for at in seen]


@verb("stats", name="t.test", formulas=("x", "formula"), dotted=("var_equal", "conf_level"))
def t_test(
    x: str | Vector | None = None,
    y: Vector | Data | None = None,
    alternative: str = "two.sided",
    mu: float = 0,
    paired: bool = False,
    var_equal: bool = False,
    conf_level: float = 0.95,
    *,
    formula: str | None = None,
    data: Data | None = None,
) -> HypothesisTest:
    """Test whether a mean, or a difference of two, is `mu`. Missing values are left out.

    Give `x`, or `x` and `y`, or a formula such as "outcome ~ group" and `data`. Two samples get
    Welch's test, unless `var_equal` or `paired`. `alternative` may be "less" or "greater".

    >>> round(tv.classic.t_test("mpg ~ am", tv.data("mtcars")).p_value, 6)
    0.001374
    """
    from scipy.special import stdtrit

    alternative, mu = (
        check_choice(alternative, "alternative", ALTERNATIVES),
        check_number(mu, "mu"),
    )
    level = check_number(conf_level, "conf_level", 0, 1, exclusive=True)
    paired, var_equal = check_flag(paired, "paired"), check_flag(var_equal, "var_equal")
    formula, subject = x if isinstance(x, str) else formula, "difference in means"
    if formula is not None:
        if paired:
            raise ArgumentError("A formula does not say which rows are pairs. Give `x` and `y`.")
        samples, groups = two_groups(formula, y if data is None else data)
        names, subject = (
            [f"mean in {g}" for g in groups],
            f"{subject} between {' and '.join(groups)}",
        )
    elif data is not None:
        raise ArgumentError("`data` goes with a formula.")
    else:
        samples = [numbers(x, "x"), *([] if y is None else [numbers(y, "y")])]
        names = ["mean of x", "mean of y"][: len(samples)]
    method = "Two Sample t-test" if var_equal else "Welch Two Sample t-test"
    if paired:
        if len(samples) != 2 or len(samples[0]) != len(samples[1]):
            raise DataError("A paired test needs `x` and `y` of one length.")
        samples, names, method = [samples[0] - samples[1]], ["mean difference"], "Paired t-test"
        subject = names[0]
    elif len(samples) == 1:
        subject, method = "mean", "One Sample t-test"
    pools = var_equal and len(samples) == 2 and sum(map(len, samples)) > 2
    samples = [known_values(one, name, 2 - pools) for one, name in zip(samples, "xy", strict=False)]
    sizes, means = [len(one) for one in samples], [float(one.mean()) for one in samples]
    squares = [inner(rest := one - m, rest) for one, m in zip(samples, means, strict=True)]
    df: float = sum(sizes) - len(sizes)
    if pools:
        parts = [sum(squares) / max(df, 1) / size for size in sizes]
    else:
        parts = [each / (size - 1) / size for each, size in zip(squares, sizes, strict=True)]
    stderr, estimate = math.sqrt(sum(parts)), means[0] - sum(means[1:])
    if stderr <= 10 * np.finfo(float).eps * max(map(abs, means)):
        raise DataError("The values are constant, so there is nothing to test.")
    if not pools and len(sizes) == 2:
        df = 1 / sum((v / stderr**2) ** 2 / (n - 1) for v, n in zip(parts, sizes, strict=True))
    statistic, tails = (estimate - mu) / stderr, tails_of(level, alternative)
    low, high = estimate + stderr * np.copysign(stdtrit(df, tails), tails - 0.5)
    return HypothesisTest(
        method, "t", statistic, float(df), _t_p_value(statistic, df, alternative),
        dict(zip(names, means, strict=True)), {subject: mu}, alternative,
        (float(low), float(high)), level, stderr,
    )  # fmt: skip


def _pearson(x: Floats, y: Floats) -> tuple[float, float]:
    """The correlation, and its t statistic."""
    x, y = x - x.mean(), y - y.mean()
    r = np.clip(inner(x, y) / np.sqrt(inner(x, x)) / np.sqrt(inner(y, y)), -1, 1)
    with np.errstate(divide="ignore"):
        return float(r), float(r * np.sqrt((len(x) - 2) / (1 - r**2)))


@verb("stats", name="cor.test", formulas="x", dotted="conf_level")
def cor_test(
    x: str | Vector,
    y: Vector | Data | None = None,
    alternative: str = "two.sided",
    method: str = "pearson",
    exact: bool | None = None,
    conf_level: float = 0.95,
    *,
    data: Data | None = None,
) -> HypothesisTest:
    """Test whether `x` and `y`, or the two variables of "~ a + b" in `data`, are uncorrelated.

    `method` is "pearson", "spearman" or "kendall". Kendall's p-value is `exact` by default for
    under 50 pairs with no ties. Spearman's comes from the t distribution, which R uses when there
    are ties; without any, say `exact=False`.

    >>> round(tv.classic.cor_test("~ mpg + wt", tv.data("mtcars")).estimate["cor"], 3)
    -0.868
    """
    from scipy.special import ndtri

    alternative = check_choice(alternative, "alternative", ALTERNATIVES)
    level = check_number(conf_level, "conf_level", 0, 1, exclusive=True)
    check_choice(method, "method", ("pearson", "spearman", "kendall"))
    exact = None if exact is None else check_flag(exact, "exact")
    given = formula_columns(x, y if data is None else data, 2) if isinstance(x, str) else [x, y]
    a, b = numbers(given[0], "x"), numbers(given[1], "y")
    if len(a) != len(b):
        raise DataError(f"`x` has {len(a)} values, but `y` has {len(b)}.")
    gaps = np.isnan(a) | np.isnan(b)
    a, b = known_values(a[~gaps], "x", 3), known_values(b[~gaps], "y", 3)
    if not (np.ptp(a) and np.ptp(b)):
        raise DataError("`x` or `y` is constant, so there is no correlation.")
    if method != "pearson":
        return _rank_test(a, b, alternative, method, exact)
    (r, t), df, bounds = _pearson(a, b), len(a) - 2.0, None
    if df > 1:
        centre = np.arctanh(np.clip(r, -1 + 1e-16, 1 - 1e-16))
        low, high = np.tanh(centre + ndtri(tails_of(level, alternative)) / np.sqrt(df - 1))
        bounds = float(low), float(high)
    return HypothesisTest(
        "Pearson's product-moment correlation", "t", t, df, _t_p_value(t, df, alternative),
        {"cor": r}, {"correlation": 0}, alternative, bounds, level,
    )  # fmt: skip


def _rank_test(
    a: Floats, b: Floats, alternative: str, method: str, exact: bool | None
) -> HypothesisTest:
    from scipy import special, stats

    n = len(a)
    has_ties = min(len(np.unique(a)), len(np.unique(b))) < n
    if exact and has_ties:
        raise ArgumentError("With ties there is no exact p-value. Leave `exact` out.")
    if method == "spearman":
        if exact is not False and not has_ties and n < 1290:
            raise ArgumentError("Spearman's exact p-value is not available. Give exact=False.")
        rho, t = _pearson(*(pl.Series(each).rank().to_numpy() for each in (a, b)))
        return HypothesisTest(
            "Spearman's rank correlation rho", "S", (n**3 - n) * (1 - rho) / 6, None,
            _t_p_value(t, n - 2, alternative), {"rho": rho}, {"rho": 0}, alternative,
        )  # fmt: skip
    is_exact = (n < 50 and not has_ties) if exact is None else exact
    how: Any = "exact" if is_exact else "asymptotic"
    tau, above = map(float, stats.kendalltau(a, b, method=how, alternative="greater"))
    below = float(stats.kendalltau(a, b, method=how, alternative="less")[1])
    z = special.ndtri(below) if below < above else -special.ndtri(above)
    symbol, statistic = ("T", round((tau + 1) * n * (n - 1) / 4)) if is_exact else ("z", z)
    return HypothesisTest(
        "Kendall's rank correlation tau", symbol, float(statistic), None,
        p_value_of(below, above, alternative), {"tau": tau}, {"tau": 0}, alternative,
    )  # fmt: skip


def _categories(column: pl.Series) -> Ints:
    """Numbers in the order of the levels, and negative for missing. No label is written."""
    if column.dtype == pl.Boolean and not column.has_nulls():
        return column.to_numpy().astype(np.int64)
    return codes(as_factor(column))


def cross_table(x: Any, y: Any) -> Floats:
    rows, columns = _categories(one_column(x, "x")), _categories(one_column(y, "y"))
    if len(rows) != len(columns):
        raise DataError(f"`x` has {len(rows)} values, but `y` has {len(columns)}.")
    known = (rows >= 0) & (columns >= 0)
    height, width = rows.max(initial=0) + 1, columns.max(initial=0) + 1
    check_cells(height, width, "The table", "Are `x` and `y` categories?")
    counts = np.bincount((rows * width + columns)[known], minlength=height * width)
    table = counts.reshape(height, width).astype(np.float64)
    table = table[table.any(axis=1)][:, table.any(axis=0)]
    if min(table.shape) < 2:
        raise DataError("`x` and `y` each need two levels or more.")
    return table


def table_of_counts(x: Any) -> Floats:
    if isinstance(x, Mapping):
        x = list(x.values())
    elif is_frame(x) and (frame := as_frame(x, "x")).width and is_nominal(frame.dtypes[0]):
        x = frame[:, 1:]
    counts = numeric_matrix(x, "x").values
    if counts.min() < 0 or not counts.any():
        raise DataError("`x` must hold counts: none negative, and some above zero.")
    return counts if min(counts.shape) > 1 else counts.ravel()


@verb("stats", name="chisq.test", dotted="rescale_p")
def chisq_test(
    x: Table | Mapping[str, float],
    y: Vector | None = None,
    correct: bool = True,
    p: Vector | None = None,
    rescale_p: bool = False,
) -> HypothesisTest:
    """Pearson's test of independence in a table, or of counts against the probabilities `p`.

    `x` is a table of counts, whose first column may hold labels, or a vector of counts, or a
    factor to cross with `y`. `correct` applies Yates's correction to a two-by-two table.

    >>> cars = tv.data("mtcars")
    >>> round(tv.classic.chisq_test(cars["am"], cars["vs"]).p_value, 4)
    0.5555
    """
    from scipy.special import chdtrc

    observed = table_of_counts(x) if y is None else cross_table(x, y)
    corrects, shift = check_flag(correct, "correct") and observed.shape == (2, 2), 0.0
    if observed.ndim == 1:
        shares = np.ones(len(observed)) if p is None else finite_numbers(p, "p", len(observed))
        if check_flag(rescale_p, "rescale_p") or p is None:
            shares = shares / (shares.sum() or 1)
        if len(shares) < 2 or shares.min() <= 0 or abs(shares.sum() - 1) > 1.5e-8:
            raise ArgumentError("`p` needs two or more positive shares that sum to 1.")
        expected, method = observed.sum() * shares, "Chi-squared test for given probabilities"
    elif p is not None:
        raise ArgumentError("`p` goes with a vector of counts, not with a table.")
    else:
        expected = np.outer(observed.sum(axis=1), observed.sum(axis=0)) / observed.sum()
        method = "Pearson's Chi-squared test"
        if not expected.all():
            raise DataError("A row or a column of the table is all zero. Drop it.")
        if corrects and (shift := min(0.5, abs(observed - expected).min())):
            method += " with Yates' continuity correction"
    if expected.min() < 5:
        warn("Some expected counts are under 5, so the p-value is only a rough one.")
    statistic = float(((abs(observed - expected) - shift) ** 2 / expected).sum())
    df = float(math.prod(size - 1 for size in observed.shape))
    p_value = float(chdtrc(df, statistic))
    return HypothesisTest(
        method, "X-squared", statistic, df, p_value, observed=observed, expected=expected
    )
