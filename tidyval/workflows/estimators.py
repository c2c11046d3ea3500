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
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d

from tidyval.core.arguments import check_whole
from tidyval.core.errors import ArgumentError, DataError, alternatives, listing
from tidyval.core.factors import as_factor, as_labels, codes, factor_dtype, is_ordered, levels_of
from tidyval.core.frames import is_missing, pick, to_floats
from tidyval.core.intake import TRUE_ORDERS, as_column, is_frame, is_pandas_vector
from tidyval.core.pandas_frames import to_pandas
from tidyval.core.row_data import without_rows
from tidyval.core.weights import importance_weights
from tidyval.outcomes.classes import ClassOutcome
from tidyval.parsnip.fitting import matrix_as_frame
from tidyval.parsnip.spec import set_args
from tidyval.random.stream import LARGEST_SEED, Stream, use_stream
from tidyval.recipes.specification import Recipe
from tidyval.rlang.formula import parse_formula
from tidyval.rlang.syntax.walk import symbols
from tidyval.workflows.bundle import Preprocessor, Workflow
from tidyval.workflows.fitting import fit, predict

_WEIGHTS = ".sample_weight"


def _outcomes(preprocessor: Preprocessor) -> list[str]:
    if isinstance(preprocessor, Recipe):
        return [name for name, roles in preprocessor.roles.items() if "outcome" in roles]
    if isinstance(preprocessor, str):
        left = parse_formula(preprocessor).left
        return [] if left is None else list(dict.fromkeys(symbols(left)))
    given = preprocessor.outcomes
    listed = given if isinstance(given, list | tuple) else [given]
    return [name for name in listed if isinstance(name, str)]


def _rows_of(preprocessor: Preprocessor, X: Any, allows_nan: bool) -> pl.DataFrame:
    """A frame as it is. Anything else is checked as scikit-learn checks an array."""
    if isinstance(preprocessor, Recipe) and isinstance(X, pd.DataFrame):
        # The recipe knows which of its factors are ordered, so there is nothing to warn of.
        X = X.copy(deep=False)
        X.attrs[TRUE_ORDERS] = True
    if not is_frame(X):
        finite = "allow-nan" if allows_nan else True
        X = check_array(X, dtype=None, ensure_all_finite=finite, input_name="X")
    return matrix_as_frame(X, "X")


def _has_names(X: Any) -> bool:
    return is_frame(X) and not (
        isinstance(X, pd.DataFrame) and X.columns.inferred_type == "integer"
    )


def _target(y: Any) -> Any:
    """A vector that has a type of its own keeps it, and a factor thereby its levels."""
    if isinstance(y, pl.Series) or is_pandas_vector(y):
        return y
    values = column_or_1d(y, warn=True)
    return check_array(values, dtype=None, ensure_2d=False, input_name="y")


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
        column.cast(pl.String).cast(factor_dtype(levels_of(column.dtype), is_ordered(dtype)))
        for column in frame
        if isinstance(dtype := defined.get(column.name), pl.Enum)
        and isinstance(column.dtype, pl.Enum)
        and is_ordered(column.dtype) != is_ordered(dtype)
    )


class _Adapter(BaseEstimator):  # type: ignore[misc]
    """`_values` holds the parameters that were set, by id or by the model's argument name."""

    _names: Sequence[str] | None = None

    def __init__(self, source: Any, random_state: int = 0, **values: Any) -> None:
        self.source, self.random_state, self._values = source, random_state, values

    def _without_own_rows(self) -> Self:
        return self

    def __getstate__(self) -> dict[str, Any]:
        return without_rows(super().__getstate__())  # type: ignore[no-any-return]

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__)
        return twin

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        given = dict(self.source.model.args) if isinstance(self.source, Workflow) else {}
        tunables = self.source.tunables() if isinstance(self.source, Workflow | Recipe) else []
        for tunable in tunables:
            if tunable.source == "model_spec":
                given.pop(tunable.name, None)
        marked = dict.fromkeys(tunable.id for tunable in tunables)
        own = {"random_state": self.random_state, "source": self.source}
        return {**given, **marked, **self._values, **own}

    def set_params(self, **params: Any) -> Self:
        self.source = params.pop("source", self.source)
        self.random_state = params.pop("random_state", self.random_state)
        known = self.get_params()
        for name in (
            params.keys() - known.keys() if isinstance(self.source, Workflow | Recipe) else ()
        ):
            raise ArgumentError(f"There is no parameter {name!r}. {alternatives(name, known)}")
        self._values = {**self._values, **params}
        return self

    def __sklearn_clone__(self) -> Self:
        return type(self)(self.source, self.random_state, **self._values)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = tags.input_tags.string = tags.input_tags.allow_nan = True
        return tags

    def __repr__(self, N_CHAR_MAX: int = 700) -> str:
        shown = self.get_params() | {"source": None}
        given = (f"{name}={one!r}" for name, one in shown.items() if one is not None)
        return f"{type(self).__name__}({', '.join(given)})"

    def _remember(self, names: Sequence[str], are_given: bool = True) -> None:
        self._names, self.n_features_in_ = list(names), len(names)
        self.__dict__.pop("feature_names_in_", None)
        if are_given:
            self.feature_names_in_ = np.array(names, dtype=object)

    def _training_rows(self, preprocessor: Preprocessor, X: Any, y: Any) -> pl.DataFrame:
        """Columns with no names take the recipe's, or else V1, V2 and so on."""
        frame = _rows_of(preprocessor, X, self.__sklearn_tags__().input_tags.allow_nan)
        if not _has_names(X):
            names = [f"V{at + 1}" for at in range(frame.width)]
            if isinstance(preprocessor, Recipe):
                names = [each for each in preprocessor.roles if each not in _outcomes(preprocessor)]
            frame = self._by_position(frame, names)
        self._remember(frame.columns, _has_names(X))
        return _frame(preprocessor, frame, y)

    def _new_rows(self, preprocessor: Preprocessor, X: Any) -> pl.DataFrame:
        frame = _rows_of(preprocessor, X, self.__sklearn_tags__().input_tags.allow_nan)
        if not _has_names(X) and self._names is not None:
            frame = self._by_position(frame, self._names)
        return _frame(preprocessor, frame)

    def _by_position(self, frame: pl.DataFrame, names: Sequence[str]) -> pl.DataFrame:
        if len(names) != frame.width:
            raise DataError(
                f"X has {frame.width} features, but {type(self).__name__} is expecting "
                f"{len(names)} features as input: {listing(names)}."
            )
        return pl.DataFrame(dict(zip(names, frame, strict=True)))

    def _seeded(self) -> AbstractContextManager[None]:
        seed = check_whole(self.random_state, "random_state", 0, LARGEST_SEED)
        return use_stream(Stream.seeded(seed))


class _WorkflowAdapter(_Adapter):
    def __sklearn_tags__(self) -> Any:
        tags, engine = super().__sklearn_tags__(), self.source.model.implementation()
        recipe = self.source.preprocessor
        may_impute = isinstance(recipe, Recipe) and bool(recipe.steps)
        tags.input_tags.allow_nan = may_impute or engine.takes_missing
        return tags

    def _fit(self, X: Any, y: Any, sample_weight: Any) -> Self:
        workflow: Workflow = self.source.with_values(self._values)
        ids = {tunable.id for tunable in self.source.tunables()}
        if others := {name: one for name, one in self._values.items() if name not in ids}:
            workflow = replace(workflow, spec=set_args(workflow.model, **others))
        rows = self._training_rows(workflow.required_preprocessor, X, y)
        if sample_weight is not None:
            workflow, rows = _weighted(workflow, rows, sample_weight)
        with self._seeded():
            self.workflow_ = fit(workflow, rows)
        return self

    def _predict(self, X: Any, type: str) -> pl.DataFrame:
        check_is_fitted(self)
        rows = self._new_rows(self.workflow_.required_preprocessor, X)
        with self._seeded():
            return predict(self.workflow_, rows, type, original_scale=type == "numeric")

    def _checked_outcome(self, y: Any) -> pl.Series:
        if y is None:
            raise ArgumentError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        return as_column(_target(y), "y")


def _weighted(workflow: Workflow, rows: pl.DataFrame, given: Any) -> tuple[Workflow, pl.DataFrame]:
    """`sample_weight` reaches the model and the supervised steps, as importance weights do."""
    if workflow.case_weights is not None:
        raise ArgumentError("The workflow has case weights already. Leave `sample_weight` out.")
    values = check_array(given, ensure_2d=False, input_name="sample_weight")
    if values.shape != (rows.height,):
        raise DataError(f"`sample_weight` needs one number for each of the {rows.height} rows.")
    if not values.any():
        raise DataError("`sample_weight` must have at least one weight that is not zero.")
    recipe = workflow.preprocessor
    if isinstance(recipe, Recipe):
        recipe = replace(recipe, roles={**recipe.roles, _WEIGHTS: ("case_weights",)})
    column = importance_weights(pl.Series(values)).alias(_WEIGHTS)
    return replace(workflow, preprocessor=recipe, case_weights=_WEIGHTS), rows.with_columns(column)


class WorkflowRegressor(RegressorMixin, _WorkflowAdapter):  # type: ignore[misc]
    """A workflow as a regressor. `workflow_` is the fitted workflow."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        return self._fit(X, self._checked_outcome(y), sample_weight)

    def predict(self, X: Any) -> NDArray[Any]:
        return to_floats(self._predict(X, "numeric").to_series()).copy()


class WorkflowClassifier(ClassifierMixin, _WorkflowAdapter):  # type: ignore[misc]
    """A workflow as a classifier. As scikit-learn expects, `classes_` is in sorted order."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = self.source.model.implementation().most_classes > 2
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        column = self._checked_outcome(y)
        known = np.asarray(y).ravel()[~is_missing(column)]
        if column.dtype.is_float():
            check_classification_targets(known.astype(np.float64))
        classes = np.unique(known)
        if len(classes) > self.source.model.implementation().most_classes:
            raise DataError(
                f"Only binary classification is supported by this model, but `y` has "
                f"{len(classes)} classes. Use multinom_reg()."
            )
        self._fit(X, column if column.dtype == pl.Boolean else as_factor(column), sample_weight)
        self.classes_ = classes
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
        recipe: Recipe = self.source.with_values(self._values)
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
        return predictors if is_frame(X) else predictors.to_numpy()

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        check_is_fitted(self)
        return np.array(self.recipe_.predictors, dtype=object)


def _order_trained_on(recipe: Recipe) -> list[str]:
    outcomes = _outcomes(recipe)
    return [name for name in recipe.require_trained().column_order if name not in outcomes]


def adapted(source: Workflow | Recipe, random_state: int) -> _Adapter:
    """The adapter that suits a workflow or a recipe, fitted if that is."""
    if isinstance(source, Recipe):
        transformer = RecipeTransformer(source, random_state)
        if source.is_trained:
            source.check_for_workflow()
            transformer.recipe_ = source
            transformer._remember(_order_trained_on(source))
        return transformer
    source.model.checked_engine()
    kind = WorkflowRegressor if source.model.mode == "regression" else WorkflowClassifier
    estimator = kind(source, random_state)
    if source.state is not None:
        estimator.workflow_ = source
        mold = source.state.mold
        read = mold.encoder.columns if mold.design is None else mold.design.predictor_columns
        estimator._remember(read if mold.recipe is None else _order_trained_on(mold.recipe))
        if isinstance(source.state.model.target, ClassOutcome):
            estimator.classes_ = np.array(sorted(source.state.model.target.levels), dtype=object)
    return estimator
