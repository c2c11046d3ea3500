"""What an engine must provide: it fits arrays and predicts arrays.

Shared code owns the rest: formulas, factor encoding, missing values, level checks, printing and
the shape of results.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import field
from typing import Any, ClassVar, Literal, TypeAlias

from tidyval.core.arrays import Floats, Outcome, Predictions
from tidyval.core.record import frozen

Mode: TypeAlias = Literal["regression", "classification"]
Arguments: TypeAlias = Mapping[str, Any]
Indicators: TypeAlias = Literal["traditional", "one_hot", "none"]


@frozen
class Predictors:
    """A column-major matrix with NaN for missing.

    For an engine that takes factors whole, such a column holds zero-based level numbers, and
    `levels` has its levels under the column's position.
    """

    values: Floats
    names: tuple[str, ...]
    levels: Mapping[int, tuple[str, ...]] = field(default_factory=dict)
    ordered: frozenset[int] = frozenset()
    offset: Floats | None = None


@frozen
class Task:
    """The training rows of one fit, or of all the candidates that share a preprocessor.

    The outcome has no missing value, and every one of its levels has rows. Work that does not
    depend on the arguments, such as sorting, goes in `cache` for the next candidate.
    """

    x: Predictors
    y: Outcome
    weights: Floats | None = None
    intercept: bool = True
    cache: dict[Hashable, Any] = field(default_factory=dict)


class EngineFit(ABC):
    """A fitted model: what `extract_fit_engine` returns."""

    @abstractmethod
    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        """Predict once for each set of submodel arguments; `[{}]` asks for the model as fitted.

        A classifier gives both classes and probabilities, since each breaks ties its own way.
        """


class Engine(ABC):
    """One way to fit one kind of model. A subclass that sets `name` is registered by that."""

    model: ClassVar[str]
    name: ClassVar[str]
    modes: ClassVar[tuple[Mode, ...]]
    main_arguments: ClassVar[Mapping[str, tuple[str, Any]]] = {}
    """For each argument of the specification that the engine uses: its name in R, and default."""
    engine_arguments: ClassVar[Arguments] = {}
    """What `set_engine` accepts, with the defaults."""
    submodels: ClassVar[tuple[str, ...]] = ()
    """The arguments for whose many values one fit can predict."""
    indicators: ClassVar[Indicators] = "traditional"
    takes_missing: ClassVar[bool] = False
    takes_weights: ClassVar[bool] = False
    parity: ClassVar[str] = "equal"
    """A name in `TOLERANCES`, or "statistical"."""

    @abstractmethod
    def fit(self, task: Task, arguments: Arguments) -> EngineFit:
        """Fit, given every main and engine argument. Draw from `current_stream()` as R does."""

    def covering(self, submodels: Sequence[Arguments]) -> Arguments:
        """The submodel arguments of the one fit that can predict for all of these."""
        return {name: max(values[name] for values in submodels) for name in submodels[0]}

    def __init_subclass__(cls) -> None:
        if hasattr(cls, "model") and hasattr(cls, "name"):
            ENGINES[cls.model, cls.name] = cls


ENGINES: dict[tuple[str, str], type[Engine]] = {}
