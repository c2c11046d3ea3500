"""What an engine must provide: it fits arrays and predicts arrays.

Shared code owns the rest: formulas, factor encoding, missing values, level checks, printing and
the shape of results.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import field
from enum import Flag, auto
from types import MappingProxyType
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import polars as pl

from tidyval.core.arrays import Floats
from tidyval.core.errors import ArgumentError
from tidyval.core.frozen import frozen
from tidyval.core.threads import blas_for
from tidyval.outcomes.outcome import Outcome
from tidyval.outcomes.predictions import Predictions
from tidyval.outcomes.predictors import Predictors as Predictors
from tidyval.parsnip.encoder import Encoder
from tidyval.rlang.formula import Indicators
from tidyval.rlang.formula.design import Block
from tidyval.rlang.formula.formula import Formula
from tidyval.verbs.record import Recorded

Mode: TypeAlias = str
"""That of a kind of outcome, such as "regression" or "classification"."""
Arguments: TypeAlias = Mapping[str, Any]
Route: TypeAlias = Literal["formula", "xy"]
"""How the data came: by `fit(spec, formula)`, or as predictors by `fit_xy` or a workflow."""
Missing: TypeAlias = Literal["refused", "omitted", "omitted by formula", "taken"]
"""What becomes of training rows with missing predictors. "refused" ones are an error, unless the
model's own formula omits them. Those "omitted by formula" reach the engine on other routes."""


class Takes(Flag):
    """What an engine accepts, besides dense predictors and the arguments that it lists."""

    WEIGHTS = auto()
    OFFSET = auto()
    NO_PREDICTORS = auto()
    SPARSE = auto()
    """R's engine does, which makes a workflow with a recipe draw rows."""
    ANY_ARGUMENT = auto()
    TEXT = auto()
    """Strings as they are, in `x.frame`: no formula or recipe makes factors of them."""


class Encoding(NamedTuple):
    """How the predictors reach an engine, as they reach R's."""

    indicators: Indicators = "traditional"
    by: Literal["terms", "variables", "blocks", "frame"] = "terms"
    """As the columns of a formula's terms; as its variables, with no interaction; as terms whose
    factors stay known in a workflow; or as `x.frame` and `task.terms`, for the engine to expand."""
    like_lm: bool = False
    """Whether levels with no rows are dropped, and odd names stand in backticks."""
    sparse: bool = False
    """Whether many indicators or counts come as a sparse `x.matrix`."""


@frozen
class Task:
    """The training rows of one fit, or of all the candidates that share a preprocessor.

    The outcome has no missing value, and every one of its levels has rows. No predictor is
    infinite. Work that does not depend on the arguments, such as sorting, goes in `cache` for the
    next candidate.
    """

    x: Predictors
    y: Outcome
    weights: Floats | None = None
    intercept: bool = True
    cache: dict[Hashable, Any] = field(default_factory=dict)
    route: Route = "xy"
    terms: str | None = None
    """The right side of the formula, for an engine that expands it itself."""
    blocks: tuple[Block, ...] = ()
    """The terms that the columns stand for; none once a workflow's formula has made numbers."""
    all_levels: tuple[str, ...] = ()
    """The outcome's levels, with those that have no rows here."""
    sparse_in_r: bool = False
    """Whether R's workflow would hand xgboost these rows as a sparse matrix."""


class Interval(NamedTuple):
    """Bounds for each row: of the outcome, or of the probability of the second class."""

    lower: Floats
    upper: Floats
    std_error: Floats


class EngineFit(Recorded, ABC):
    """A fitted model: what `extract_fit_engine` returns. Its `__repr__` says what really ran.

    Only `predict` is required.
    """

    @abstractmethod
    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        """Predict once for each set of submodel arguments; `[{}]` asks for the model as fitted.

        A classifier gives both classes and probabilities, since each breaks ties its own way.
        `x` has at least one row, and missing values only if the engine takes them.
        """

    def draw_as_for_prediction(self) -> None:
        """Move the stream as a prediction does. R predicts classes and probabilities apart."""

    def draws_lots(self, type: str) -> bool:
        """Whether R breaks near ties between classes at random, for this `type` of prediction."""
        return False

    def unused(self, submodels: Sequence[Arguments]) -> Sequence[int]:
        """The columns that no submodel's predictions depend on, which may therefore be missing."""
        return ()

    def raw(self, x: Predictors) -> Floats:
        """What R's engine predicts by default, such as the linear predictor; rows come first."""
        predictions = self.predict(x, [{}])
        values = predictions.get("numeric", predictions.get("probabilities"))
        if values is None:
            raise ArgumentError("This engine predicts classes only. Use type='class'.")
        first: Floats = values[0]
        return first

    def interval(self, x: Predictors, type: str, level: float) -> Interval:
        """A "conf_int" or a "pred_int"."""
        raise ArgumentError(f"This engine gives no predictions of type {type!r}.")

    def tidy(self, *args: Any, **options: Any) -> pl.DataFrame:
        raise ArgumentError("tidy() has no table for this engine. See extract_fit_engine().")

    def tidy_as_specified(self, *args: Any, **options: Any) -> pl.DataFrame:
        """`tidy` of the parsnip fit, which differs where the engine's object holds many models."""
        return self.tidy(*args, **options)

    def glance(self) -> pl.DataFrame:
        raise ArgumentError("glance() has no table for this engine. See extract_fit_engine().")

    def importance(self) -> pl.DataFrame:
        """A `Variable` and an `Importance` column, and optionally `Sign`, in any row order."""
        raise ArgumentError(
            "This engine has no importance measure of its own. Use method='permute'."
        )


class Engine(ABC):
    """One way to fit one kind of model.

    A subclass that sets `model` and `name` is registered by them. An engine from outside the
    registry sets these on its instance instead, and is handed to `set_engine`.
    """

    model: str
    name: str
    modes: tuple[Mode, ...]
    function: str = ""
    """The R function that the engine mirrors, such as "glmnet::glmnet", for `translate`."""
    main_arguments: Mapping[str, tuple[str, Any]] = MappingProxyType({})
    """For each argument of the specification that the engine uses: its name in R, and default."""
    engine_arguments: Arguments = MappingProxyType({})
    """What `set_engine` accepts, with the defaults. R's dots are written as underscores."""
    submodels: tuple[str, ...] = ()
    """The arguments for whose many values one fit can predict."""
    encoding: Encoding = Encoding()
    takes: Takes = Takes(0)
    missing: Missing = "refused"
    most_classes: float = math.inf
    gives_probabilities: bool = True
    """Whether a search's default metrics may include those of class probabilities."""
    parity: str = "equal"
    """A name in `TOLERANCES`, or "statistical"."""

    @property
    def takes_missing(self) -> bool:
        return self.missing in ("taken", "omitted by formula")

    @abstractmethod
    def fit(self, task: Task, arguments: Arguments) -> EngineFit:
        """Fit, given every main and engine argument. Draw from `current_stream()` as R does."""

    def threads_for(self, x: Predictors) -> AbstractContextManager[None]:
        """The limit on linear algebra's threads while it fits or predicts these rows."""
        rows, columns = x.matrix.shape
        return blas_for(rows if isinstance(x.matrix, np.ndarray) else columns, columns)

    def indicators_for(self, route: Route) -> Indicators:
        """How R's function encodes the factors that reach it. `add_formula` goes by `encoding`."""
        return self.encoding.indicators

    def own_encoder(self, formula: Formula, data: pl.DataFrame) -> Encoder | None:
        """For a model formula with terms that only this engine knows; it then has `task.terms`."""
        return None

    def covering(self, submodels: Sequence[Arguments]) -> Arguments:
        """The submodel arguments of the one fit that can predict for all of these."""
        return {name: max(values[name] for values in submodels) for name in submodels[0]}

    def fit_for(
        self, task: Task, arguments: Arguments, submodels: Sequence[Arguments]
    ) -> EngineFit:
        """Fit during a search, where only these submodels will be asked to predict.

        `arguments` already holds the covering values.
        """
        return self.fit(task, arguments)

    def __init_subclass__(cls) -> None:
        model, name = getattr(cls, "model", None), getattr(cls, "name", None)
        if isinstance(model, str) and isinstance(name, str):
            ENGINES[model, name] = cls


ENGINES: dict[tuple[str, str], type[Engine]] = {}
