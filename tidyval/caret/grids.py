"""The candidates that `train` tries when it is given no `tuneGrid`."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import polars as pl

from tidyval.core.arrays import Floats
from tidyval.core.corrections import note_correction
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.factors import levels_of
from tidyval.parsnip.engine import EngineFit
from tidyval.parsnip.engines.glmnet.fitted import GlmnetFit
from tidyval.parsnip.engines.rpart import RpartFit
from tidyval.parsnip.engines.svm import estimate_sigma
from tidyval.parsnip.models import decision_tree, linear_reg, logistic_reg, multinom_reg
from tidyval.parsnip.spec import ModelSpec, set_engine
from tidyval.parsnip.training import fit_training, prepare_xy
from tidyval.random.draws import runif
from tidyval.random.stream import current_stream
from tidyval.rlang.formula import learn_predictors

MOST_CANDIDATES = 100_000
_MANY_PREDICTORS = 500


class Request(NamedTuple):
    """`size` is `tuneLength`: values of each parameter, or candidates of a `random` search."""

    x: pl.DataFrame
    y: pl.Series
    size: int
    random: bool

    @property
    def classes(self) -> int:
        return len(levels_of(self.y.dtype)) if isinstance(self.y.dtype, pl.Enum) else 0

    def fit(self, spec: ModelSpec) -> EngineFit:
        return fit_training(spec, prepare_xy(spec, self.x, self.y)).fit

    def drawn(self, choices: Any) -> Any:
        return np.asarray(choices)[current_stream().indices(len(choices), self.size, replace=True)]


Grid: TypeAlias = Callable[[Request], pl.DataFrame]


def crossed(**columns: Sequence[Any] | Floats | pl.Series) -> pl.DataFrame:
    """Every combination, with the first column varying fastest."""
    lengths = [len(values) for values in columns.values()]
    if math.prod(lengths) > MOST_CANDIDATES:
        raise ArgumentError(f"The grid would have {math.prod(lengths):,} rows. Lower `tuneLength`.")
    places = np.indices(lengths[::-1]).reshape(len(lengths), -1)[::-1]
    named = zip(columns.items(), places, strict=True)
    return pl.DataFrame([pl.Series(name, values).gather(at) for (name, values), at in named])


def fixed(**values: Any) -> Grid:
    return lambda request: pl.DataFrame(values)


def neighbors(request: Request) -> pl.DataFrame:
    if request.random:
        choices = np.arange(1, max(request.x.height // 3, 1) + 1, request.classes or 1)
        return pl.DataFrame({"k": request.drawn(choices)})
    return pl.DataFrame({"k": 5 + 2 * np.arange(request.size)})


def elastic_net_model(classes: int) -> Callable[..., ModelSpec]:
    return multinom_reg if classes > 2 else logistic_reg if classes else linear_reg


def elastic_net(request: Request) -> pl.DataFrame:
    size = request.size
    if request.random:
        return pl.DataFrame({"alpha": runif(size), "lambda": 2 ** runif(size, -10, 3)})
    spec = elastic_net_model(request.classes)(penalty=0, mixture=0.5)
    pilot = request.fit(set_engine(spec, "glmnet", nlambda=size + 2))
    assert isinstance(pilot, GlmnetFit)
    penalties = pilot.path.penalties[1:-1]
    if not len(penalties):
        raise DataError("glmnet's path is too short to choose penalties from. Give a `tuneGrid`.")
    return crossed(alpha=np.linspace(0.1, 1, size), **{"lambda": penalties})


def tree(request: Request) -> pl.DataFrame:
    mode = "classification" if request.classes else "regression"
    pilot = request.fit(decision_tree(mode, cost_complexity=0))
    assert isinstance(pilot, RpartFit)
    steps = pilot.tree.path()[0]
    if request.random:
        return pl.DataFrame({"cp": request.drawn(steps)})
    if len(steps) < request.size:
        steps = np.linspace(steps.min(), steps.max(), request.size)
    return pl.DataFrame({"cp": steps[: request.size]})


def _predictor_counts(request: Request) -> list[int]:
    width, size = request.x.width, request.size
    if size == 1:
        return [math.isqrt(width) if request.classes else max(width // 3, 1)]
    if width < _MANY_PREDICTORS or width <= size:
        counts = np.linspace(2, width, min(size, width))
    else:
        counts = 2 ** np.linspace(1, math.log2(width), size)
    return list(dict.fromkeys(np.floor(counts).astype(int).tolist()))


def forest(request: Request) -> pl.DataFrame:
    every = np.arange(1, request.x.width + 1)
    return pl.DataFrame(
        {"mtry": request.drawn(every) if request.random else _predictor_counts(request)}
    )


def ranger(request: Request) -> pl.DataFrame:
    rules = ["gini" if request.classes else "variance", "extratrees"]
    if not request.random:
        rule = pl.Series(rules[: request.size], dtype=pl.Enum(rules[: request.size]))
        nodes = {"min.node.size": [1 if request.classes else 5]}
        return crossed(mtry=_predictor_counts(request), **nodes, splitrule=rule)
    if not request.classes:
        note_correction("variance stands in for the maxstat split rule")
        rules.append("variance")
    sizes = request.drawn(np.arange(1, min(20, request.x.height) + 1))
    counts = request.drawn(np.arange(1, request.x.width + 1))
    return pl.DataFrame({"min.node.size": sizes, "mtry": counts, "splitrule": request.drawn(rules)})


def decay(request: Request) -> pl.DataFrame:
    if request.random:
        return pl.DataFrame({"decay": 10 ** runif(request.size, -5, 1)})
    return pl.DataFrame({"decay": np.append(0, 10 ** np.linspace(-1, -4, request.size - 1))})


def linear_svm(request: Request) -> pl.DataFrame:
    return pl.DataFrame({"C": 2 ** runif(request.size, -5, 10) if request.random else [1.0]})


def _sigma_range(request: Request) -> tuple[float, float]:
    x = learn_predictors(request.x, "traditional").predictors(request.x).values
    x = x[np.isfinite(x).all(axis=1)]
    if len(x) < 2:
        raise DataError("Too few rows are complete to estimate `sigma`. Give a `tuneGrid`.")
    spreads = x.std(axis=0, ddof=1)
    low, _, high = estimate_sigma(x / np.where(spreads > 0, spreads, np.inf))
    return low, high


def radial_sigmas(request: Request) -> pl.DataFrame:
    return radial_svm(request, count=min(request.size, 6))


def radial_svm(request: Request, count: int = 1) -> pl.DataFrame:
    """A grid has `count` values of sigma."""
    low, high = _sigma_range(request)
    if not request.random:
        spread = np.linspace(low, high, count) if count > 1 else [(low + high) / 2]
        return crossed(sigma=spread, C=np.exp2(np.arange(request.size) - 2.0).tolist())
    reach = 0.75 * math.log(high / low)
    sigmas = np.exp(runif(request.size, math.log(low) - reach, math.log(high) + reach))
    return pl.DataFrame({"sigma": sigmas, "C": 2 ** runif(request.size, -5, 10)})


def boosting(request: Request) -> pl.DataFrame:
    size = request.size
    if not request.random:
        steps = range(1, size + 1)
        return crossed(
            max_depth=steps,
            nrounds=[50 * step for step in steps],
            eta=[0.3, 0.4],
            gamma=[0.0],
            colsample_bytree=[0.6, 0.8],
            min_child_weight=[1],
            subsample=np.linspace(0.5, 1, size),
        )
    return pl.DataFrame(
        {
            "nrounds": request.drawn(range(1, 1001)),
            "max_depth": request.drawn(range(1, 11)),
            "eta": runif(size, 0.001, 0.6),
            "gamma": runif(size, 0, 10),
            "colsample_bytree": runif(size, 0.3, 0.7),
            "min_child_weight": request.drawn(range(21)),
            "subsample": runif(size, 0.25, 1),
        }
    )


def stochastic_boosting(request: Request) -> pl.DataFrame:
    size, steps = request.size, range(1, request.size + 1)
    if request.random:
        return pl.DataFrame(
            {
                "n.trees": np.floor(np.asarray(runif(size, 1, 5000))).astype(np.int64),
                "interaction.depth": request.drawn(range(1, 11)),
                "shrinkage": runif(size, 0.001, 0.6),
                "n.minobsinnode": request.drawn(range(5, 26)),
            }
        )
    sizes = {"interaction.depth": steps, "n.trees": [50 * step for step in steps]}
    return crossed(**sizes, shrinkage=[0.1], **{"n.minobsinnode": [10]})


def network(request: Request) -> pl.DataFrame:
    if request.random:
        return pl.DataFrame({"size": request.drawn(range(1, 21))}).hstack(decay(request))
    return crossed(size=range(1, 2 * request.size, 2), decay=decay(request)["decay"])


def ridge(request: Request) -> pl.DataFrame:
    return decay(request).rename({"decay": "lambda"})


def fractions(request: Request) -> pl.DataFrame:
    size = request.size
    return pl.DataFrame(
        {"fraction": runif(size) if request.random else np.linspace(0.1, 0.9, size)}
    )


def regularised(request: Request) -> pl.DataFrame:
    if request.random:
        return pl.DataFrame({"gamma": runif(request.size), "lambda": runif(request.size)})
    shares = np.linspace(0, 1, request.size)
    return crossed(gamma=shares, **{"lambda": shares})


def principal_components(request: Request) -> pl.DataFrame:
    counts = np.arange(1, max(request.x.width, 2))
    return pl.DataFrame(
        {"ncomp": request.drawn(counts) if request.random else counts[: request.size]}
    )


def partial_components(request: Request) -> pl.DataFrame:
    if not request.random:
        return principal_components(request)
    every = request._replace(size=request.x.width)
    return pl.DataFrame({"ncomp": every.drawn(range(1, every.size + 1))}).unique(
        maintain_order=True
    )


def subset_sizes(request: Request) -> pl.DataFrame:
    if request.random:
        sizes = range(2, request.x.width) if request.x.width > 3 else range(1, 3)
        return pl.DataFrame({"nvmax": np.unique(request.drawn(sizes))})
    return pl.DataFrame({"nvmax": np.arange(request.size) + 2})
