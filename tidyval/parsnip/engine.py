"""What an engine must provide: it fits arrays and predicts arrays.

Shared code owns the rest: formulas, factor encoding, missing values, level checks, printing and
the shape of results.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import field
from types import MappingProxyType
from typing import Any, Literal, NamedTuple, TypeAlias

import polars as pl

from tidyval.core.arrays import Floats, Outcome, Predictions
from tidyval.core.arrays import Predictors as Predictors
from tidyval.core.errors import ArgumentError
from tidyval.core.frozen import frozen
from tidyval.rlang.formula import Indicators
from tidyval.rlang.formula.design import Block
from tidyval.verbs.record import Recorded

Mode: TypeAlias = Literal["regression", "classification"]
Arguments: TypeAlias = Mapping[str, Any]
Route: TypeAlias = Literal["formula", "xy"]
"""How the data came: by `fit(spec, formula)`, or as predictors by `fit_xy` or a workflow."""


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
    """The right side of the formula, for an engine that `wants_formula`."""
    blocks: tuple[Block, ...] = ()
    """The terms that the columns stand for; none once a workflow's formula has made numbers."""
    all_levels: tuple[str, ...] = ()
    """The outcome's levels, with those that have no rows here."""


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

    def unused(self, submodels: Sequence[Arguments]) -> Sequence[int]:
        """The columns that no submodel's predictions depend on, which may therefore be missing."""
        return ()

    def raw(self, x: Predictors) -> Floats:
        """What R's engine predicts by default, such as the linear predictor; rows come first."""
        predictions = self.predict(x, [{}])
        values = predictions.probabilities if predictions.numeric is None else predictions.numeric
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
    takes_any_argument: bool = False
    """Whether to pass on arguments that are in neither mapping, spelled as the user gave them."""
    submodels: tuple[str, ...] = ()
    """The arguments for whose many values one fit can predict."""
    indicators: Indicators = "traditional"
    takes_variables: bool = False
    """Whether R's engine is handed the variables of the model's formula, and not its terms."""
    misreads_strings: bool = False
    """Whether R's engine can fail to predict once a formula has given it a column of strings."""
    expands_factors: bool = False
    """Whether a workflow's formula leaves factors to R's engine, so that their terms are known."""
    drops_unused_levels: bool = False
    quotes_names: bool = False
    """Whether R's engine takes a workflow's columns by a formula, and so backticks odd names."""
    wants_frame: bool = False
    """Whether the engine reads `x.frame` alone, and deals with its types and missing values."""
    wants_formula: bool = False
    """Whether the engine expands a model's formula itself, from `terms` and the raw columns."""
    allows_sparse: bool = False
    """Whether R's engine takes sparse data, which makes a workflow with a recipe draw rows."""
    takes_missing: bool = False
    omits_missing: bool = False
    """Whether incomplete rows are left out on every route; otherwise only a formula does that."""
    formula_omits_missing: bool = False
    """Whether a formula leaves out incomplete rows even though the engine could take them."""
    loses_new_rows: bool = False
    """Whether R's engine stops at an incomplete new row, or leaves it out."""
    takes_weights: bool = False
    takes_offset: bool = False
    takes_no_predictors: bool = False
    two_classes_only: bool = False
    gives_probabilities: bool = True
    """Whether a search's default metrics may include those of class probabilities."""
    parity: str = "equal"
    """A name in `TOLERANCES`, or "statistical"."""

    @abstractmethod
    def fit(self, task: Task, arguments: Arguments) -> EngineFit:
        """Fit, given every main and engine argument. Draw from `current_stream()` as R does."""

    def indicators_for(self, route: Route) -> Indicators:
        """How R's function encodes the factors that reach it. `add_formula` uses `indicators`."""
        return self.indicators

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
