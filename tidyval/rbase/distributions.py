"""Densities, probabilities and quantiles, special functions, and draws that follow from others."""

import functools
import inspect
from collections.abc import Callable, Iterator
from importlib import import_module
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_whole
from tidyval.core.arrays import check_cells
from tidyval.random.draws import rbinom, rchisq, rexp, rnorm, rpois, runif
from tidyval.rbase.lifting import elementwise
from tidyval.rbase.values import axes_of, cycled, labelled, vector

__all__ = [
    "beta", "choose", "dbeta", "dbinom", "dcauchy", "dchisq", "dexp", "df", "dgamma", "dgeom",
    "dhyper", "digamma", "dlnorm", "dlogis", "dnbinom", "dnorm", "dpois", "dt", "dunif", "dweibull",
    "gamma", "lbeta", "lchoose", "lfactorial", "lgamma", "pbeta", "pbinom", "pcauchy", "pchisq",
    "pexp", "pf", "pgamma", "pgeom", "phyper", "plnorm", "pnbinom", "pnorm", "ppois", "pt", "punif",
    "pweibull", "qbeta", "qbinom", "qcauchy", "qchisq", "qexp", "qf", "qgamma", "qgeom", "qhyper",
    "qlnorm", "qnbinom", "qnorm", "qpois", "qt", "qunif", "qweibull", "rcauchy", "rf", "rgeom",
    "rlnorm", "rlogis", "rmultinom", "rweibull",
]  # fmt: skip


def _of_numbers(function: Callable[..., Any], *operands: pl.Expr) -> pl.Expr:
    def run(columns: Any) -> pl.Series:
        with np.errstate(all="ignore"):
            values = function(*(c.cast(pl.Float64).to_numpy() for c in columns))
        return pl.Series(np.atleast_1d(values), dtype=pl.Float64, nan_to_null=True)

    return pl.map_batches(operands, run, pl.Float64, is_elementwise=True)


def _special(name: str, operands: str, doc: str, compute: Callable[..., Any]) -> Callable[..., Any]:
    """A function of each value. `compute` is given scipy.special and then the operands."""

    def run(**given: pl.Expr) -> pl.Expr:
        values = (given[operand] for operand in operands.split())
        return _of_numbers(functools.partial(compute, import_module("scipy.special")), *values)

    return _described(run, name, doc, dict.fromkeys(operands.split(), _NEEDED))


_NEEDED = inspect.Parameter.empty


def _described(
    run: Callable[..., pl.Expr], name: str, doc: str, numbers: dict[str, Any], **flags: bool
) -> Callable[..., Any]:
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    parameters = [
        inspect.Parameter(key, kind, default=default, annotation=bool if key in flags else pl.Expr)
        for key, default in (numbers | flags).items()
    ]
    run.__name__ = run.__qualname__ = name
    run.__doc__ = doc
    vars(run)["__signature__"] = inspect.Signature(parameters, return_annotation=pl.Expr)
    return elementwise(run)


def _family(name: str, frozen: Callable[..., Any], **defaults: Any) -> Iterator[Callable[..., Any]]:
    """R's d, p and q functions. `frozen` is given scipy.stats and then the parameters."""

    def function(letter: str, first: str, doc: str, **flags: bool) -> Callable[..., Any]:
        def run(**given: Any) -> pl.Expr:
            chosen = flags | {key: given[key] for key in flags if key in given}

            def compute(x: Any, *parameters: Any) -> Any:
                return _evaluated(
                    frozen(import_module("scipy.stats"), *parameters), letter, x, **chosen
                )

            parameters = (given[key] if key in given else pl.lit(defaults[key]) for key in defaults)
            return _of_numbers(compute, given[first], *parameters)

        return _described(
            run,
            letter + name,
            f"R's `{letter}{name}`: {doc}.",
            {first: _NEEDED, **defaults},
            **flags,
        )

    yield function("d", "x", "the density or the chance of each value", log=False)
    yield function("p", "q", "the chance of at most each value", lower_tail=True, log_p=False)
    yield function("q", "p", "the quantile for each chance", lower_tail=True, log_p=False)


def _evaluated(
    law: Any, letter: str, x: Any, log: bool = False, lower_tail: bool = True, log_p: bool = False
) -> Any:
    if letter == "q":
        quantiles = (law.ppf if lower_tail else law.isf)(np.exp(x) if log_p else x)
        return np.maximum(quantiles, law.support()[0])
    density = "pmf" if hasattr(law, "pmf") else "pdf"
    method = density if letter == "d" else "cdf" if lower_tail else "sf"
    return getattr(law, f"log{method}" if log or log_p else method)(x)


dnorm, pnorm, qnorm = _family("norm", lambda s, *p: s.norm(*p), mean=0, sd=1)
dt, pt, qt = _family("t", lambda s, df: s.t(df), df=_NEEDED)
dchisq, pchisq, qchisq = _family("chisq", lambda s, df: s.chi2(df), df=_NEEDED)
df, pf, qf = _family("f", lambda s, *p: s.f(*p), df1=_NEEDED, df2=_NEEDED)
dbinom, pbinom, qbinom = _family("binom", lambda s, *p: s.binom(*p), size=_NEEDED, prob=_NEEDED)
dpois, ppois, qpois = _family("pois", lambda s, mean: s.poisson(mean), lambda_=_NEEDED)
dunif, punif, qunif = _family("unif", lambda s, a, b: s.uniform(a, b - a), min=0, max=1)
dexp, pexp, qexp = _family("exp", lambda s, rate: s.expon(0, 1 / rate), rate=1)
dgamma, pgamma, qgamma = _family(
    "gamma", lambda s, a, r: s.gamma(a, 0, 1 / r), shape=_NEEDED, rate=1
)
dbeta, pbeta, qbeta = _family("beta", lambda s, *p: s.beta(*p), shape1=_NEEDED, shape2=_NEEDED)
dlnorm, plnorm, qlnorm = _family(
    "lnorm", lambda s, m, d: s.lognorm(d, 0, np.exp(m)), meanlog=0, sdlog=1
)
dweibull, pweibull, qweibull = _family(
    "weibull", lambda s, a, b: s.weibull_min(a, 0, b), shape=_NEEDED, scale=1
)
dgeom, pgeom, qgeom = _family("geom", lambda s, prob: s.geom(prob, -1), prob=_NEEDED)
dhyper, phyper, qhyper = _family(
    "hyper", lambda s, m, n, k: s.hypergeom(m + n, m, k), m=_NEEDED, n=_NEEDED, k=_NEEDED
)
dnbinom, pnbinom, qnbinom = _family(
    "nbinom", lambda s, *p: s.nbinom(*p), size=_NEEDED, prob=_NEEDED
)
dcauchy, pcauchy, qcauchy = _family("cauchy", lambda s, *p: s.cauchy(*p), location=0, scale=1)
dlogis = next(_family("logis", lambda s, *p: s.logistic(*p), location=0, scale=1))

choose = _special("choose", "n k", "Binomial coefficients.", lambda s, n, k: s.binom(n, k))
gamma = _special("gamma", "x", "The gamma function.", lambda s, x: s.gamma(x))
lgamma = _special("lgamma", "x", "The log of the gamma function.", lambda s, x: s.gammaln(x))
digamma = _special("digamma", "x", "The slope of `lgamma`.", lambda s, x: s.digamma(x))
beta = _special("beta", "a b", "The beta function.", lambda s, a, b: s.beta(a, b))
lbeta = _special("lbeta", "a b", "The log of the beta function.", lambda s, a, b: s.betaln(a, b))
lfactorial = _special("lfactorial", "x", "The log of `factorial`.", lambda s, x: s.gammaln(x + 1))
lchoose = _special(
    "lchoose",
    "n k",
    "The log of `choose`.",
    lambda s, n, k: -np.log(n + 1) - s.betaln(n - k + 1, k + 1),
)


def _each(parameter: Any, size: int) -> Any:
    return cycled(vector(parameter), size).to_numpy()


def rlnorm(n: int, meanlog: Any = 0, sdlog: Any = 1) -> pl.Series:
    """Log-normal draws from R's stream."""
    return vector(np.exp(rnorm(n, vector(meanlog), vector(sdlog))))


def rlogis(n: int, location: Any = 0, scale: Any = 1) -> pl.Series:
    """Logistic draws from R's stream."""
    shares = runif(n)
    return vector(
        _each(location, len(shares)) + _each(scale, len(shares)) * np.log(shares / (1 - shares))
    )


def rcauchy(n: int, location: Any = 0, scale: Any = 1) -> pl.Series:
    """Cauchy draws from R's stream."""
    shares = runif(n)
    return vector(_each(location, len(shares)) + _each(scale, len(shares)) * np.tan(np.pi * shares))


def rweibull(n: int, shape: Any, scale: Any = 1) -> pl.Series:
    """Weibull draws from R's stream."""
    shares = runif(n)
    return vector(_each(scale, len(shares)) * (-np.log(shares)) ** (1 / _each(shape, len(shares))))


def rgeom(n: int, prob: Any) -> pl.Series:
    """Counts of failures before a success, from R's stream."""
    chances = _each(prob, check_whole(n, "n", 0))
    return vector([int(rpois(1, rexp(1)[0] * ((1 - p) / p))[0]) for p in chances])


def rf(n: int, df1: Any, df2: Any) -> pl.Series:
    """Draws of F from R's stream."""
    size = check_whole(n, "n", 0)
    degrees = np.column_stack([_each(df1, size), _each(df2, size)]).ravel()
    means = rchisq(2 * size, degrees) / degrees
    return vector(means[::2] / means[1::2])


def rmultinom(n: int, size: int, prob: Any) -> Any:
    """A column of counts for each of `n` multinomial draws from R's stream."""
    shares = vector(prob).cast(pl.Float64).to_numpy() / vector(prob).sum()
    check_cells(len(shares), check_whole(n, "n", 0), "The draws", "Lower `n`.")
    counts = np.zeros((len(shares), int(n)), dtype=np.int64)
    for draw in counts.T:
        left, rest = int(size), 1.0
        for at, share in enumerate(shares[:-1]):
            if share and left:
                draw[at] = rbinom(1, left, share / rest)[0] if share < rest else left
            left, rest = left - int(draw[at]), rest - share
        draw[-1] = left
    return labelled(counts, axes_of(prob)[0][0], [])
