"""tidytext's frames of one token to a row."""

from typing import Any

import polars as pl

from tidyval.core.arguments import check_choice
from tidyval.rbase.columns import strings
from tidyval.rbase.factors import reorder
from tidyval.rbase.text import paste
from tidyval.rbase.verbs import chosen
from tidyval.recipes.steps.tokens import WORD, ngrams
from tidyval.verbs.selectors import Selection

__all__ = [
    "bind_tf_idf", "reorder_within", "unnest_tokens",
]  # fmt: skip


def unnest_tokens(
    tbl: pl.DataFrame,
    output: str,
    input: Selection,
    token: str = "words",
    *,
    to_lower: bool = True,
    drop: bool = True,
    n: int = 3,
) -> pl.DataFrame:
    """A row for each of a column's "words", or for each run of `n` of them, as "ngrams"."""
    (name,) = chosen(tbl, input)
    text = strings(tbl[name])
    tokens = (text.str.to_lowercase() if to_lower else text).str.extract_all(WORD)
    if check_choice(token, "token", ("words", "ngrams")) == "ngrams":
        tokens = ngrams(tokens, int(n), int(n), " ")
    long = (tbl.drop(name) if drop and name != output else tbl).with_columns(tokens.alias(output))
    return long.explode(output, empty_as_null=token == "ngrams")


def bind_tf_idf(
    tbl: pl.DataFrame, term: Selection, document: Selection, n: Selection
) -> pl.DataFrame:
    """Counts of terms in documents, with each one's `tf`, `idf` and their product."""
    terms, documents, counts = (pl.col(chosen(tbl, column)) for column in (term, document, n))
    weighed = tbl.with_columns(
        tf=counts / counts.sum().over(documents),
        idf=(documents.n_unique() / pl.len().over(terms)).log(),
    )
    return weighed.with_columns(tf_idf=pl.col("tf") * pl.col("idf"))


def reorder_within(x: Any, by: Any, within: Any) -> pl.Series:
    """Each value with its group after `___`, as a factor in the order of the means of `by`."""
    return reorder(paste(x, within, sep="___"), by)
