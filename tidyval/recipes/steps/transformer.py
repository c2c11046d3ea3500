"""A scikit-learn transformer as a step."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tidyval.core.arrays import check_cells
from tidyval.core.documents import documents, reads_documents
from tidyval.core.errors import ArgumentError, FitError, listing
from tidyval.core.factors import (
    is_nominal,
)
from tidyval.core.frames import frame_of, pick, to_floats, to_matrix
from tidyval.core.frozen import frozen
from tidyval.core.intake import as_column
from tidyval.core.names import numbered
from tidyval.outcomes.packed import Columns
from tidyval.random.stream import drawn_random_state
from tidyval.recipes.define import add_step
from tidyval.recipes.shapes import (
    append_columns,
    replace_columns,
)
from tidyval.recipes.specification import Recipe
from tidyval.recipes.step import Step, Training
from tidyval.verbs.decorator import verb
from tidyval.verbs.selectors import Selection


class Fitted(NamedTuple):
    """The fitted transformer, the columns that go in, and no rows of those that come out."""

    transformer: Any
    inputs: list[str]
    outputs: pl.DataFrame


@frozen
class Transformer(Step[Fitted]):
    name = "sklearn"
    title = "scikit-learn transformer on"
    accepts = ("numeric", "nominal", "logical")

    transformer: Any

    def threads_for(self, rows: Columns) -> AbstractContextManager[None]:
        """None, as a transformer may make a great deal of work from a small table."""
        return nullcontext()

    def check(self) -> None:
        needed = ("fit_transform", "transform", "get_params")
        if isinstance(self.transformer, type) or not all(
            hasattr(self.transformer, name) for name in needed
        ):
            raise ArgumentError(
                "`transformer` must be an instance of a scikit-learn transformer, such as "
                f"RobustScaler(), not {self.transformer!r}."
            )

    def train(self, columns: list[pl.Series], training: Training) -> tuple[Fitted, pl.DataFrame]:
        from sklearn.base import clone
        from sklearn.utils.validation import has_fit_parameter

        if not columns:
            return Fitted(None, [], pl.DataFrame()), training.data
        transformer, inputs = clone(self.transformer), [column.name for column in columns]
        for parameter, value in transformer.get_params().items():
            if parameter.endswith("random_state") and value is None:
                transformer.set_params(**{parameter: drawn_random_state()})
        outcomes = training.select(training.with_role("outcome"))
        target = _as_array(outcomes[0]) if len(outcomes) == 1 else None
        takes_weights = training.weights is not None and has_fit_parameter(
            transformer, "sample_weight"
        )
        weights = {"sample_weight": training.weights} if takes_weights else {}
        result = _run(transformer, transformer.fit_transform, columns, target, **weights)
        if hasattr(transformer, "get_feature_names_out"):
            names = [str(name) for name in transformer.get_feature_names_out(inputs)]
        else:
            names = inputs if len(result) == len(inputs) else numbered("sklearn_", len(result))
        if reads_documents(transformer):
            names = [f"{inputs[0]}_{name}" for name in names]
        made = [column.alias(name) for column, name in zip(result, names, strict=True)]
        frame = _merged(training.data, inputs, made)
        return Fitted(transformer, inputs, frame_of(made).clear()), frame

    def apply(self, learned: Fitted, frame: pl.DataFrame) -> pl.DataFrame:
        made = learned.outputs.get_columns()
        if frame.height and learned.inputs:
            columns = pick(frame, learned.inputs).get_columns()
            result = _run(learned.transformer, learned.transformer.transform, columns)
            made = [new.alias(old.name) for new, old in zip(result, made, strict=True)]
        return _merged(frame, learned.inputs, made)


def _as_array(column: pl.Series) -> NDArray[Any]:
    # numpy has no type for decimals or for 128-bit integers.
    return to_floats(column) if column.dtype in (pl.Decimal, pl.Int128) else column.to_numpy()


def _run(
    transformer: Any,
    method: Callable[..., Any],
    columns: list[pl.Series],
    *args: Any,
    **kwargs: Any,
) -> list[pl.Series]:
    table: Any
    if reads_documents(transformer):
        table = documents(columns)
    elif any(is_nominal(column.dtype) for column in columns):
        table = np.array([column.to_list() for column in columns], dtype=object).T
    else:
        table = to_matrix(columns, len(columns[0]))
    try:
        with np.errstate(all="ignore"):
            result = method(table, *args, **kwargs)
    except (ValueError, TypeError) as error:
        raise FitError(
            f"The transformer failed on {listing(c.name for c in columns)}: {error}"
        ) from error
    if hasattr(result, "toarray"):
        check_cells(result.shape[0], result.shape[1], "The result", "Ask for fewer features.")
        result = result.toarray(order="F")
    result = np.asarray(result)
    made = [as_column(values, "") for values in result.T]
    return [column.fill_nan(None) if column.dtype.is_float() else column for column in made]


def _merged(frame: pl.DataFrame, inputs: list[str], made: list[pl.Series]) -> pl.DataFrame:
    """A result that has an input's name takes its place; the others come last."""
    selected = set(inputs)
    frame = replace_columns(frame, (column for column in made if column.name in selected))
    added = [column for column in made if column.name not in selected]
    return append_columns(frame, added, selected - {column.name for column in made})


@verb("tidyval")
def step_sklearn(
    recipe: Recipe,
    *terms: Selection,
    transformer: Any,
    role: str | None = "predictor",
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Replace the selected columns by what a scikit-learn transformer makes of them.

    A clone is fitted on the training rows, with the outcome as `y`, and a `random_state` of None
    is drawn from the stream. A text vectorizer reads one column, after which its new columns
    are named. R has no such step.

    >>> from sklearn.preprocessing import RobustScaler
    >>> rec = tv.recipe("~ x", pl.DataFrame({"x": [1.0, 2.0, 5.0]}))
    >>> rec.step_sklearn("x", transformer=RobustScaler()).prep().bake(None)["x"].to_list()
    [-0.5, 0.0, 1.5]
    """
    return add_step(recipe, Transformer(transformer, terms=terms, role=role, skip=skip, id=id))
