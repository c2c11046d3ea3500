"""Workflows and recipes in scikit-learn's shape."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
import polars as pl
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from tidyval.core.arguments import check_whole
from tidyval.core.errors import ArgumentError, DataError, alternatives, listing
from tidyval.core.factors import as_factor, as_labels, codes, levels_of
from tidyval.core.frames import pick, to_floats
from tidyval.core.intake import TRUE_ORDERS, as_column
from tidyval.core.pandas_frames import to_pandas
from tidyval.outcomes.classes import ClassOutcome
from tidyval.parsnip.fitting import matrix_as_frame
from tidyval.parsnip.spec import set_args
from tidyval.random.stream import LARGEST_SEED, Stream, use_stream
from tidyval.recipes.specification import Recipe
from tidyval.rlang.formula import parse_formula
from tidyval.rlang.syntax.walk import symbols
from tidyval.workflows.bundle import Preprocessor, Workflow
from tidyval.workflows.fitting import fit, predict


def _outcomes(preprocessor: Preprocessor) -> list[str]:
    if isinstance(preprocessor, Recipe):
        return [name for name, roles in preprocessor.roles.items() if "outcome" in roles]
    if isinstance(preprocessor, str):
        left = parse_formula(preprocessor).left
        return [] if left is None else list(dict.fromkeys(symbols(left)))
    given = preprocessor.outcomes
    listed = given if isinstance(given, list | tuple) else [given]
    return [name for name in listed if isinstance(name, str)]


def _named(preprocessor: Preprocessor, X: Any, names: Sequence[str] | None) -> pl.DataFrame:
    """An array's columns take the `names` that `fit` was given, or else the recipe's."""
    if isinstance(preprocessor, Recipe) and isinstance(X, pd.DataFrame):
        # The recipe knows which of its factors are ordered, so there is nothing to warn of.
        X = X.copy(deep=False)
        X.attrs[TRUE_ORDERS] = True
    frame = matrix_as_frame(X, "X")
    if not isinstance(X, np.ndarray):
        return frame
    if names is None and isinstance(preprocessor, Recipe):
        outcomes = _outcomes(preprocessor)
        names = [name for name in preprocessor.roles if name not in outcomes]
    if names is not None:
        if len(names) != frame.width:
            raise DataError(f"`X` has {frame.width} columns, but needs {listing(names)}.")
        frame.columns = list(names)
    return frame


def _frame(preprocessor: Preprocessor, frame: pl.DataFrame, y: Any = None) -> pl.DataFrame:
    """The rows with their outcome. A recipe knows which of its factors are ordered."""
    outcomes = _outcomes(preprocessor)
    if y is not None:
        if len(outcomes) != 1:
            raise ArgumentError(f"`y` needs one outcome with a name, not {listing(outcomes)}.")
        if len(y) != frame.height:
            raise DataError(f"`y` has {len(y)} values, but `X` has {frame.height} rows.")
        frame = frame.with_columns(as_column(y, outcomes[0]))
    if not isinstance(preprocessor, Recipe):
        return frame
    defined = preprocessor.template.schema
    return frame.with_columns(
        column.cast(pl.String).cast(dtype)
        for column in frame
        if isinstance(dtype := defined.get(column.name), pl.Enum)
        and isinstance(column.dtype, pl.Enum)
        and column.dtype != dtype
        and levels_of(column.dtype) == levels_of(dtype)
    )


class _Adapter(BaseEstimator):  # type: ignore[misc]
    """`values` holds the parameters that were set, by id or by the model's argument name."""

    _names: Sequence[str] | None = None

    def __init__(self, source: Any, random_state: int, **values: Any) -> None:
        self.source, self.random_state, self.values = source, random_state, values

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        given = {} if isinstance(self.source, Recipe) else dict(self.source.model.args)
        for tunable in self.source.tunables():
            if tunable.source == "model_spec":
                given.pop(tunable.name, None)
        marked = dict.fromkeys(tunable.id for tunable in self.source.tunables())
        return {**given, **marked, **self.values, "random_state": self.random_state}

    def set_params(self, **params: Any) -> Self:
        known = self.get_params()
        for name in params.keys() - known.keys():
            raise ArgumentError(f"There is no parameter {name!r}. {alternatives(name, known)}")
        self.random_state = params.pop("random_state", self.random_state)
        self.values = {**self.values, **params}
        return self

    def __sklearn_clone__(self) -> Self:
        return type(self)(self.source, self.random_state, **self.values)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.categorical = tags.input_tags.string = True
        return tags

    def __repr__(self, N_CHAR_MAX: int = 700) -> str:
        given = (f"{name}={one!r}" for name, one in self.get_params().items() if one is not None)
        return f"{type(self).__name__}({', '.join(given)})"

    def _training_rows(self, preprocessor: Preprocessor, X: Any, y: Any) -> pl.DataFrame:
        frame = _named(preprocessor, X, None)
        self._names = frame.columns
        return _frame(preprocessor, frame, y)

    def _new_rows(self, preprocessor: Preprocessor, X: Any) -> pl.DataFrame:
        return _frame(preprocessor, _named(preprocessor, X, self._names))

    def _seeded(self) -> AbstractContextManager[None]:
        seed = check_whole(self.random_state, "random_state", 0, LARGEST_SEED)
        return use_stream(Stream.seeded(seed))


class _WorkflowAdapter(_Adapter):
    def _fit(self, X: Any, y: Any) -> Self:
        workflow: Workflow = self.source.with_values(self.values)
        ids = {tunable.id for tunable in self.source.tunables()}
        if others := {name: one for name, one in self.values.items() if name not in ids}:
            workflow = replace(workflow, spec=set_args(workflow.model, **others))
        with self._seeded():
            self.workflow_ = fit(
                workflow, self._training_rows(workflow.required_preprocessor, X, y)
            )
        return self

    def _predict(self, X: Any, type: str) -> pl.DataFrame:
        check_is_fitted(self)
        rows = self._new_rows(self.workflow_.required_preprocessor, X)
        with self._seeded():
            return predict(self.workflow_, rows, type, original_scale=type == "numeric")


class WorkflowRegressor(RegressorMixin, _WorkflowAdapter):  # type: ignore[misc]
    """A workflow as a regressor. `workflow_` is the fitted workflow."""

    def fit(self, X: Any, y: Any) -> Self:
        return self._fit(X, y)

    def predict(self, X: Any) -> NDArray[Any]:
        return to_floats(self._predict(X, "numeric").to_series()).copy()


class WorkflowClassifier(ClassifierMixin, _WorkflowAdapter):  # type: ignore[misc]
    """A workflow as a classifier. As scikit-learn expects, `classes_` is in sorted order."""

    def fit(self, X: Any, y: Any) -> Self:
        column = as_column(y, "y")
        self._fit(X, column if column.dtype == pl.Boolean else as_factor(column))
        self.classes_ = np.unique(np.asarray(y)[column.is_not_null().to_numpy()])
        return self

    def _levels(self) -> list[int]:
        """For each of `classes_`, the number of its level."""
        levels = self.workflow_.fitted.model.target.levels
        labels = as_labels(as_column(self.classes_, "y")).to_list()
        if changed := [label for label in labels if label not in levels]:
            raise DataError(f"The recipe renames the classes {listing(changed)}. Recode `y` first.")
        return [levels.index(label) for label in labels]

    def predict(self, X: Any) -> NDArray[Any]:
        predicted = self._predict(X, "class").to_series()
        if gaps := predicted.null_count():
            raise DataError(f"{gaps} rows have missing values, and get no class. Impute them.")
        is_class = codes(predicted)[:, None] == self._levels()
        return np.asarray(self.classes_[is_class.argmax(axis=1)])

    def predict_proba(self, X: Any) -> NDArray[Any]:
        return self._predict(X, "prob").to_numpy()[:, self._levels()]


class RecipeTransformer(TransformerMixin, _Adapter):  # type: ignore[misc]
    """A recipe as a transformer. `recipe_` is the trained recipe."""

    def fit(self, X: Any, y: Any = None) -> Self:
        recipe: Recipe = self.source.with_values(self.values)
        outcomes = _outcomes(recipe)
        rows = self._training_rows(recipe, X, y if outcomes else None)
        absent = set(outcomes) - set(rows.columns)
        roles = {name: held for name, held in recipe.roles.items() if name not in absent}
        with self._seeded():
            self.recipe_ = replace(recipe, roles=roles).trained_on(rows)
        self.recipe_.check_for_workflow()
        return self

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        processed = self.recipe_.applied_to(self._new_rows(self.source, X), for_prediction=True)
        predictors = pick(processed, self.recipe_.predictors)
        if isinstance(X, pd.DataFrame):
            return to_pandas(predictors).set_axis(X.index)
        return predictors.to_numpy() if isinstance(X, np.ndarray) else predictors

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        check_is_fitted(self)
        return np.array(self.recipe_.predictors, dtype=object)


def _order_trained_on(recipe: Recipe) -> list[str]:
    outcomes, given = _outcomes(recipe), recipe.require_trained().source.columns
    return [name for name in given if name in recipe.roles and name not in outcomes]


def adapted(source: Workflow | Recipe, random_state: int) -> _Adapter:
    """The adapter that suits a workflow or a recipe, fitted if that is."""
    if isinstance(source, Recipe):
        transformer = RecipeTransformer(source, random_state)
        if source.is_trained:
            source.check_for_workflow()
            transformer.recipe_ = source
            transformer._names = _order_trained_on(source)
        return transformer
    source.model.checked_engine()
    kind = WorkflowRegressor if source.model.mode == "regression" else WorkflowClassifier
    estimator = kind(source, random_state)
    if source.state is not None:
        estimator.workflow_ = source
        recipe = source.state.mold.recipe
        estimator._names = None if recipe is None else _order_trained_on(recipe)
        if isinstance(source.state.model.target, ClassOutcome):
            estimator.classes_ = np.array(sorted(source.state.model.target.levels), dtype=object)
    return estimator
