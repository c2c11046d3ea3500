"""Any scikit-learn estimator as a model specification."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice
from tidyval.core.arrays import MAX_CELLS
from tidyval.core.documents import documents, reads_documents
from tidyval.core.errors import ArgumentError, FitError, listing
from tidyval.core.factors import LOGICAL_LEVELS, factor_dtype, with_levels
from tidyval.core.frames import from_floats, pick
from tidyval.core.frozen import frozen
from tidyval.core.intake import as_column
from tidyval.core.pandas_frames import to_pandas
from tidyval.outcomes.numeric import NumericOutcome
from tidyval.outcomes.predictions import Predictions, stack_predictions
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import Arguments, Encoding, Engine, EngineFit, Takes, Task
from tidyval.parsnip.spec import Model, ModelSpec
from tidyval.random.stream import drawn_random_state
from tidyval.rlang.formula import Indicators, parse_formula
from tidyval.verbs.decorator import verb
from tidyval.verbs.placeholders import Tune, tune

_MOST_DENSE_CELLS = 2**24
# Others may take another solver for sparse input, so they get it only if dense is past the limit.
_SAME_WHEN_SPARSE = (
    "LogisticRegression",
    "LinearSVC",
    "MultinomialNB",
    "BernoulliNB",
    "ComplementNB",
)


def _own_name(path: str) -> str:
    return path.rpartition("__")[2]


def _last_step(estimator: Any) -> tuple[str, Any]:
    """The estimator at the end of any pipelines, after the prefix of its parameters."""
    prefix = ""
    while hasattr(estimator, "steps"):
        name, estimator = estimator.steps[-1]
        prefix += f"{name}__"
    return prefix, estimator


def _inputs(
    estimator: Any, x: Predictors, names: Sequence[str], as_frame: bool, sparse: bool
) -> Any:
    if sparse:
        from scipy.sparse import csr_array

        return csr_array(x.compressed)
    if x.frame is not None:
        frame = pick(x.frame, names)
        if reads_documents(estimator):
            return documents(frame.get_columns())
        return to_pandas(frame.with_columns(pl.col(pl.String).fill_null("")))
    # Candidates share the matrix, and an estimator with `copy=False` would write to it.
    return to_pandas(x.to_frame()) if as_frame else np.array(x.values, order="C")


def _most_dense_cells(estimator: Any) -> int:
    solver = getattr(estimator, "solver", None)
    is_same = type(estimator).__name__ in _SAME_WHEN_SPARSE and solver not in ("sag", "saga")
    return _MOST_DENSE_CELLS if is_same else MAX_CELLS


def _column_names(task: Task) -> tuple[str, ...]:
    if task.x.frame is None:
        return task.x.names
    if task.terms is None:
        return tuple(task.x.frame.columns)
    try:
        return tuple(parse_formula(f"~ {task.terms}").variables(task.x.frame.columns)[1])
    except ArgumentError as error:
        raise ArgumentError(
            f"The formula of a model that reads text can only name columns, but is {task.terms!r}. "
            "Transform them in a recipe."
        ) from error


def _by_class_number(weights: Mapping[Any, float], task: Task) -> dict[int, float]:
    """`class_weight` with each key read as a class's label, never as its position."""
    levels, dtype = task.y.levels, factor_dtype(task.all_levels)
    numbered = {}
    for key, weight in weights.items():
        # To Python, and so to scikit-learn, 1 is True.
        same = bool(key) if task.y.levels == LOGICAL_LEVELS and key in (0, 1) else key
        label = with_levels(as_column([same], "class_weight"), dtype)[0]
        if label is None:
            raise ArgumentError(
                f"`class_weight` names the class {key!r}, but those of {task.y.name!r} are "
                f"{listing(task.all_levels)}. Use them as its keys."
            )
        if label in levels:
            numbered[levels.index(label)] = weight
    return numbered


@frozen
class SklearnFit(EngineFit):
    """`estimator` is scikit-learn's fitted object. Its classes are the levels' numbers."""

    estimator: Any
    names: tuple[str, ...]
    takes_frame: bool
    is_numeric: bool
    takes_sparse: bool = False

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        if self.takes_sparse and x.incomplete_rows() is not None:
            # Estimators that take missing values do so only in dense rows.
            lots = (self._predict(replace(x, matrix=lot), False) for lot in x.dense_batches())
            return stack_predictions(list(lots), axis=1)
        return self._predict(x, self.takes_sparse)

    def _predict(self, x: Predictors, sparse: bool) -> Predictions:
        inputs = partial(_inputs, self.estimator, x, self.names, self.takes_frame, sparse)
        values = self.estimator.predict(inputs())
        if self.is_numeric:
            return Predictions(numeric=np.asarray(values, np.float64).reshape(1, -1))
        classes = np.asarray(values, np.int64).reshape(1, -1)
        if not hasattr(self.estimator, "predict_proba"):
            return Predictions(classes=classes)
        chances = self.estimator.predict_proba(inputs())
        return Predictions(classes=classes, probabilities=np.asarray(chances, np.float64)[None])

    def importance(self) -> pl.DataFrame:
        if not hasattr(self.estimator, "feature_importances_"):
            return super().importance()
        values = from_floats("Importance", self.estimator.feature_importances_.astype(np.float64))
        return pl.DataFrame([pl.Series("Variable", self.names), values])

    def __repr__(self) -> str:
        return f"Fitted by scikit-learn:\n{self.estimator!r}"


class SklearnEngine(Engine):
    """The main arguments are the estimator's parameters, by the names that `set_params` takes."""

    def __init__(self, estimator: Any, indicators: Indicators | Literal["text"] | None) -> None:
        from sklearn.base import BaseEstimator, is_classifier
        from sklearn.compose import ColumnTransformer
        from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, TargetEncoder
        from sklearn.utils import get_tags
        from sklearn.utils.validation import has_fit_parameter

        self.estimator, self.model, self.name = estimator, "sklearn_model", "sklearn"
        self.modes = ("classification",) if is_classifier(estimator) else ("regression",)
        self.function = type(estimator).__name__
        parameters, last = estimator.get_params(), _last_step(estimator)[1]
        self.main_arguments = {path: (path, None) for path in parameters}
        parts = [one for one in parameters.values() if isinstance(one, BaseEstimator)]
        encoders = ColumnTransformer | OneHotEncoder | OrdinalEncoder | TargetEncoder
        encodes = any(isinstance(part, encoders) for part in parts)
        imputes = any(type(part).__module__.startswith("sklearn.impute") for part in parts)
        self.missing = "taken" if imputes or get_tags(last).input_tags.allow_nan else "refused"
        self.gives_probabilities = hasattr(estimator, "predict_proba")
        self.takes = Takes.WEIGHTS if has_fit_parameter(last, "sample_weight") else Takes(0)
        if indicators == "text" or (indicators is None and any(map(reads_documents, parts))):
            self.encoding, self.takes = Encoding("none", "frame"), self.takes | Takes.TEXT
        else:
            chosen: Indicators = indicators or ("none" if encodes else "traditional")
            sparse = chosen != "none" and get_tags(estimator).input_tags.sparse
            self.encoding = Encoding(chosen, sparse=sparse)

    def threads_for(self, x: Predictors) -> AbstractContextManager[None]:
        """None, as an estimator may make a great deal of work from a small table."""
        return nullcontext()

    def fit(self, task: Task, arguments: Arguments) -> SklearnFit:
        from sklearn.base import clone

        given = {
            path: arguments[path]
            for path, own in self.estimator.get_params().items()
            if arguments[path] is not None or isinstance(own, Tune)
        }
        estimator = clone(clone(self.estimator).set_params(**given))
        for path, value in estimator.get_params().items():
            if _own_name(path) == "random_state" and value is None:
                estimator.set_params(**{path: drawn_random_state()})
            elif _own_name(path) == "class_weight" and isinstance(value, Mapping):
                estimator.set_params(**{path: _by_class_number(value, task)})
        prefix, takes_frame = _last_step(estimator)[0], self.encoding.indicators == "none"
        weights = {} if task.weights is None else {f"{prefix}sample_weight": task.weights.copy()}
        names = _column_names(task)
        is_large = task.x.height * len(names) > _most_dense_cells(estimator)
        sparse = is_large and task.x.has_sparse_zeros and task.x.incomplete_rows() is None
        inputs = _inputs(estimator, task.x, names, takes_frame, sparse)
        try:
            with np.errstate(all="ignore"):
                estimator.fit(inputs, task.y.values.copy(), **weights)
        except (ValueError, TypeError) as error:
            raise FitError(f"scikit-learn could not fit the {self.function}: {error}") from error
        return SklearnFit(estimator, names, takes_frame, isinstance(task.y, NumericOutcome), sparse)


@verb("tidyval")
def sklearn_model(
    estimator: Any, indicators: Indicators | Literal["text"] | None = None
) -> ModelSpec:
    """Use a scikit-learn classifier, regressor or pipeline wherever a model can go.

    Any parameter may hold `tune()`. Its id is its own name, such as "C", or its path, such as
    "svc__C", if several tuned parameters have that name. Each `random_state` that is None is drawn
    from the stream that `set_seed` starts. The keys of `class_weight` are the classes' labels.

    `indicators` says how factors arrive: as "traditional" or "one_hot" columns of a matrix, or
    with "none" as the categories of a pandas frame. The default is "none" for a pipeline with a
    `ColumnTransformer` or an encoder, and otherwise "traditional". With "text", the default for a
    pipeline that has a text vectorizer, strings arrive whole, and a missing one is empty.

    Many indicators or counts come as a sparse array where that changes no result, and otherwise
    only if a dense one would be past the limit of size.

    >>> from sklearn.svm import SVC
    >>> tv.sklearn_model(SVC(C=tv.tune())).tunables()[0].id
    'C'
    """
    from sklearn.base import BaseEstimator, clone, is_classifier, is_regressor

    if not isinstance(estimator, BaseEstimator) or not (
        is_classifier(estimator) or is_regressor(estimator)
    ):
        raise ArgumentError(
            f"`estimator` must be a scikit-learn classifier or regressor, such as SVC(), not "
            f"{estimator!r}."
        )
    if indicators is not None:
        check_choice(indicators, "indicators", ("traditional", "one_hot", "none", "text"))
    engine = SklearnEngine(clone(estimator), indicators)
    marked = {path: one for path, one in estimator.get_params().items() if isinstance(one, Tune)}
    uses = Counter(map(_own_name, marked))
    args: dict[str, Any] = dict.fromkeys(engine.main_arguments)
    for path, marker in marked.items():
        name = _own_name(path)
        args[path] = marker if marker.id or name == path or uses[name] > 1 else tune(name)
    kind = Model(engine.model, f"scikit-learn {engine.function}", engine.modes)
    return ModelSpec(kind, engine.modes[0], engine.name, args, outside=engine)
