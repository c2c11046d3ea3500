"""Text for scikit-learn's vectorizers, which read a list of documents and not a table."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from tidyval.core.errors import DataError, listing
from tidyval.core.factors import is_nominal


def reads_documents(estimator: Any) -> bool:
    """Whether a vectorizer is the first to see the input, within any pipelines and unions."""
    from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer

    parts = getattr(estimator, "steps", None) or getattr(estimator, "transformer_list", None)
    if parts:
        return reads_documents(parts[0][1])
    return isinstance(estimator, CountVectorizer | HashingVectorizer)


def documents(columns: Sequence[pl.Series]) -> list[str]:
    """The one column's strings. A missing one is empty."""
    if len(columns) != 1 or not (is_nominal(columns[0].dtype) or columns[0].dtype == pl.Null):
        given = listing(column.name for column in columns)
        raise DataError(
            f"A vectorizer reads one column of text, but is given {given}. "
            "Select one, or put the vectorizer in a ColumnTransformer."
        )
    return [text or "" for text in columns[0].to_list()]
