"""Lists of tokens as columns of numbers."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, ClassVar, NamedTuple

import numpy as np
import polars as pl

from tidyval.core.arguments import (
    check_choice,
    check_flag,
    check_number,
    check_string,
    check_strings,
    check_whole,
)
from tidyval.core.arrays import Floats
from tidyval.core.collation import sort_strings
from tidyval.core.frozen import frozen
from tidyval.core.names import numbered
from tidyval.numerics.sparse import SparseColumns
from tidyval.outcomes.packed import Pack
from tidyval.recipes.define import add_step
from tidyval.recipes.shapes import CountStep
from tidyval.recipes.specification import Recipe
from tidyval.recipes.step import Row, Training
from tidyval.recipes.steps.hashing import MOST_TERMS, hashed_counts
from tidyval.recipes.steps.tokens import flat, tokens_of
from tidyval.verbs.decorator import verb
from tidyval.verbs.selectors import Selection

if TYPE_CHECKING:
    from scipy.sparse import csc_array

_SCHEMES = ("raw count", "binary", "term frequency", "log normalization", "double normalization")


def _vocabulary(column: pl.Series, given: Sequence[str] | None) -> tuple[str, ...]:
    if given is not None:
        return tuple(dict.fromkeys(check_strings(given, "vocabulary")))
    return tuple(sort_strings(flat(tokens_of(column)).drop_nulls().unique()))


def _counts(column: pl.Series, vocabulary: Sequence[str]) -> "csc_array[np.float64]":
    """How often each row has each of these tokens."""
    from scipy.sparse import csr_array

    tokens = tokens_of(column)
    places = flat(tokens).cast(pl.Enum(vocabulary), strict=False).to_physical()
    starts = np.append(0, tokens.list.len().to_numpy().cumsum(dtype=np.int64))
    if places.has_nulls():
        starts -= np.searchsorted(places.is_null().arg_true().to_numpy(), starts)
        places = places.drop_nulls()
    entries = np.ones(len(places)), places.to_numpy().astype(np.int64), starts
    # Turning to columns puts repeats side by side in linear time, where rows would need sorting.
    by_token = csr_array(entries, shape=(len(tokens), len(vocabulary))).tocsc()
    by_token.sum_duplicates()
    return by_token


@frozen
class TermFrequency(CountStep[tuple[str, ...]]):
    name = "tf"
    title = "Term frequency with"
    tidy_columns: ClassVar = {"terms": pl.String, "value": pl.String}

    weight_scheme: str
    weight: float
    vocabulary: Sequence[str] | None
    prefix: str

    def check(self) -> None:
        check_choice(self.weight_scheme, "weight_scheme", _SCHEMES)
        check_number(self.weight, "weight", 0, 1e100)
        check_string(self.prefix, "prefix")

    def learn_column(self, column: pl.Series, training: Training) -> tuple[str, ...]:
        return _vocabulary(column, self.vocabulary)

    def count(self, column: pl.Series, learned: tuple[str, ...]) -> Pack:
        names = [f"{self.prefix}_{column.name}_{token}" for token in learned]
        counts, scheme, fill = _counts(column, learned), self.weight_scheme, 0.0
        values, rows = counts.data, counts.indices
        if scheme == "binary":
            counts.data = np.sign(values)
        elif scheme == "log normalization":
            counts.data = np.log1p(values)
        elif scheme == "term frequency":
            counts.data = values / np.bincount(rows, values)[rows]
        elif scheme == "double normalization":
            most, fill = np.ones(len(column)), float(self.weight)
            np.maximum.at(most, rows, values)
            counts.data = fill + fill * values / most[rows]
        columns = SparseColumns(counts, np.full(len(names), fill))
        return Pack.of(names, columns, whole=scheme in ("raw count", "binary"))

    def tidy_column(self, learned: tuple[str, ...]) -> Iterable[Row]:
        return [(self.weight_scheme,)]


@verb("textrecipes")
def step_tf(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = "predictor",
    weight_scheme: str = "raw count",
    weight: float = 0.5,
    vocabulary: Sequence[str] | None = None,
    prefix: str = "tf",
    keep_original_cols: bool = False,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Replace tokens by a column for each token of the training rows, or of `vocabulary`.

    `weight_scheme` is "raw count", "binary", "term frequency" (the share of the row's tokens),
    "log normalization" or "double normalization", which is `weight * (1 + count / largest)`.

    >>> rec = tv.recipe("~ x", pl.DataFrame({"x": ["b a b"]})).step_tokenize("x").step_tf("x")
    >>> rec.prep().bake(None).to_dicts()
    [{'tf_x_a': 1, 'tf_x_b': 2}]
    """
    step = TermFrequency(
        *(weight_scheme, weight, vocabulary, prefix),
        keep_original_cols=keep_original_cols,
        terms=terms,
        role=role,
        skip=skip,
        id=id,
    )
    return add_step(recipe, step)


class Rarities(NamedTuple):
    """Tokens with their inverse document frequencies."""

    tokens: tuple[str, ...]
    weights: Floats


@frozen
class TfIdf(CountStep[Rarities]):
    name = "tfidf"
    title = "Term frequency-inverse document frequency with"
    tidy_columns: ClassVar = {"terms": pl.String, "token": pl.String, "weight": pl.Float64}

    vocabulary: Sequence[str] | None
    smooth_idf: bool
    norm: str
    sublinear_tf: bool
    prefix: str

    def check(self) -> None:
        check_flag(self.smooth_idf, "smooth_idf")
        check_choice(self.norm, "norm", ("l1", "l2", "none"))
        check_flag(self.sublinear_tf, "sublinear_tf")
        check_string(self.prefix, "prefix")

    def learn_column(self, column: pl.Series, training: Training) -> Rarities:
        tokens = _vocabulary(column, self.vocabulary)
        rows = np.diff(_counts(column, tokens).indptr)
        return Rarities(tokens, np.log(self.smooth_idf + len(column) / np.maximum(rows, 1)))

    def count(self, column: pl.Series, learned: Rarities) -> Pack:
        counts = _counts(column, learned.tokens)
        values, rows = counts.data, counts.indices
        if self.norm != "none":
            power = 1 if self.norm == "l1" else 2
            values = values / np.bincount(rows, values**power)[rows] ** (1 / power)
        values = 1 + np.log(values) if self.sublinear_tf else values
        counts.data = values * learned.weights.repeat(np.diff(counts.indptr))
        names = [f"{self.prefix}_{column.name}_{token}" for token in learned.tokens]
        return Pack.of(names, SparseColumns.of(counts))

    def tidy_column(self, learned: Rarities) -> Iterable[Row]:
        return zip(learned.tokens, learned.weights.tolist(), strict=True)


@verb("textrecipes")
def step_tfidf(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = "predictor",
    vocabulary: Sequence[str] | None = None,
    smooth_idf: bool = True,
    norm: str = "l1",
    sublinear_tf: bool = False,
    prefix: str = "tfidf",
    keep_original_cols: bool = False,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Like `step_tf`, with each count weighted by how rare its token is in the training rows.

    A row's counts are scaled by `norm` ("l1", "l2" or "none"), become `1 + log(count)` with
    `sublinear_tf`, and are multiplied by `log(smooth_idf + rows / rows with the token)`.
    scikit-learn's formula is another.
    """
    step = TfIdf(
        *(vocabulary, smooth_idf, norm, sublinear_tf, prefix),
        keep_original_cols=keep_original_cols,
        terms=terms,
        role=role,
        skip=skip,
        id=id,
    )
    return add_step(recipe, step)


@frozen
class TextHash(CountStep[None]):
    name = "texthash"
    title = "Feature hashing with"
    tidy_columns: ClassVar = {"terms": pl.String, "value": pl.Boolean, "length": pl.Int64}

    signed: bool
    num_terms: int
    prefix: str

    def check(self) -> None:
        check_flag(self.signed, "signed")
        check_whole(self.num_terms, "num_terms", 1, MOST_TERMS)
        check_string(self.prefix, "prefix")

    def count(self, column: pl.Series, learned: None) -> Pack:
        size, words = int(self.num_terms), flat(tokens_of(column)).drop_nulls().unique().to_list()
        spread = hashed_counts(enumerate(words), len(words), size, self.signed)
        names = numbered(f"{self.prefix}_{column.name}_", size)
        return Pack.of(names, SparseColumns.of(_counts(column, words) @ spread), whole=True)

    def tidy_column(self, learned: None) -> Iterable[Row]:
        return [(self.signed, int(self.num_terms))]


@verb("textrecipes")
def step_texthash(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = "predictor",
    signed: bool = True,
    num_terms: int = 1024,
    prefix: str = "texthash",
    keep_original_cols: bool = False,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Count tokens in `num_terms` columns, among which a hash picks. See `step_dummy_hash`."""
    step = TextHash(
        *(signed, num_terms, prefix),
        keep_original_cols=keep_original_cols,
        terms=terms,
        role=role,
        skip=skip,
        id=id,
    )
    return add_step(recipe, step)
