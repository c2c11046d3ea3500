"""A model that parsnip or caret fitted, as its own package's function would give it."""

from typing import Any

import numpy as np
import polars as pl

from tidyval.classic.boosting import Gbm
from tidyval.classic.boosting_engine import BoostedTrees
from tidyval.classic.c5 import C5
from tidyval.classic.components import ComponentsFit, Mvr
from tidyval.classic.discriminant import Discriminant
from tidyval.classic.elastic_net import Glmnet
from tidyval.classic.forests import RandomForest, Ranger
from tidyval.classic.gradient_boosting import Booster
from tidyval.classic.networks import Multinom, Nnet
from tidyval.classic.partitioning import Rpart
from tidyval.classic.subsets import Regsubsets, SubsetsFit
from tidyval.classic.support_vectors import Ksvm
from tidyval.core.errors import ArgumentError
from tidyval.core.frames import to_floats
from tidyval.core.row_data import LEFT_OUT
from tidyval.parsnip.engines.boosted import BoostedFit
from tidyval.parsnip.engines.c5 import C5Fit
from tidyval.parsnip.engines.discriminant import LdaFit, QuadraticFit
from tidyval.parsnip.engines.forest_fit import RandomForestFit, RangerFit
from tidyval.parsnip.engines.glmnet.fitted import GlmnetFit
from tidyval.parsnip.engines.glmnet.problem import BINOMIAL, GAUSSIAN, MULTINOMIAL, POISSON
from tidyval.parsnip.engines.kernlab import SvmFit
from tidyval.parsnip.engines.nnet import MultinomFit, NetworkFit
from tidyval.parsnip.engines.rpart import RpartFit
from tidyval.parsnip.stats import extract_fit_engine
from tidyval.parsnip.training import ModelFit
from tidyval.workflows.bundle import Workflow

_FAMILIES = {
    GAUSSIAN: "gaussian",
    BINOMIAL: "binomial",
    POISSON: "poisson",
    MULTINOMIAL: "multinomial",
}
_OF_ROWS_ALONE = {
    RpartFit: Rpart,
    RandomForestFit: RandomForest,
    RangerFit: Ranger,
    SvmFit: Ksvm,
    C5Fit: C5,
}


def as_classic(x: Any) -> Any:
    """The model inside `x`, as `rpart`, `randomForest`, `glmnet` or the like would give it.

    `x` is a parsnip fit, a fitted workflow, or a result of `last_fit` or of caret's `train`. As in
    R, the model takes predictors that are preprocessed already. For an engine with no function
    here, this is `extract_fit_engine`.

    >>> tree = tv.decision_tree("classification").fit("Species ~ .", tv.data("iris"))
    >>> tv.classic.as_classic(tree).cptable["nsplit"].to_list()
    [0, 1, 2]
    """
    flow = getattr(x, "workflow", x)
    model = flow.fitted.model if isinstance(flow, Workflow) else flow
    if not isinstance(model, ModelFit):
        raise ArgumentError(f"`x` must be a fitted model or workflow, not {type(x).__name__}.")
    given = x.problem.data if hasattr(x, "problem") else LEFT_OUT
    rows = LEFT_OUT if given is LEFT_OUT else flow.fitted.mold.predictors(given)
    match fit := model.fit:
        case GlmnetFit():
            return Glmnet(fit, _FAMILIES[fit.family], {"alpha": fit.mixture})
        case BoostedTrees():
            return Gbm(model, rows, fit, None)
        case ComponentsFit() if not model.target.levels:
            return Mvr(model, rows, fit, {})
        case SubsetsFit():
            return Regsubsets(model, fit)
        case BoostedFit():
            log = pl.DataFrame({"iter": range(1, len(fit.history) + 1), "score": fit.history})
            return Booster(fit.booster, fit.names, log, fit.rounds())
        case MultinomFit():
            return Multinom(model, rows)
        case NetworkFit():
            weights = np.concatenate([fit.hidden, fit.output], axis=None)
            return Nnet(model, rows, pl.Series("wts", weights), fit.value)
        case RandomForestFit() if given is not LEFT_OUT and not fit.levels:
            return RandomForest(model, rows, to_floats(x.problem.y))
        case LdaFit() | QuadraticFit() if given is not LEFT_OUT and x.method != "rda":
            return Discriminant(model, rows, _counts(x.problem.y), x.problem.y)
    fronts = (front for kind, front in _OF_ROWS_ALONE.items() if isinstance(fit, kind))
    front = next(fronts, None)
    return extract_fit_engine(model) if front is None else front(model, rows)


def _counts(classes: pl.Series) -> dict[str, int]:
    return dict(classes.value_counts().sort(classes.name).iter_rows())
