"""A fixed number of indicators for a factor with any number of levels."""

from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING, ClassVar

import numpy as np
import polars as pl

from tidyval.core.arguments import check_flag, check_string, check_whole
from tidyval.core.arrays import check_cells
from tidyval.core.factors import codes
from tidyval.core.frozen import frozen
from tidyval.core.names import numbered
from tidyval.core.series import unnamed
from tidyval.numerics.sparse import SparseColumns
from tidyval.outcomes.packed import Columns, Pack, loose_part
from tidyval.recipes.column_types import NOMINAL
from tidyval.recipes.define import add_step
from tidyval.recipes.shapes import DeriveStep, append_packed
from tidyval.recipes.specification import Recipe
from tidyval.recipes.step import Row, Training
from tidyval.verbs.decorator import verb
from tidyval.verbs.selectors import Selection

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# With these seeds, a word lands where R's hashing packages put it.
_COLUMN_SEED, _SIGN_SEED = 3120602769, 79193439
MOST_TERMS = 2**20


def hashed(word: str, size: int, signed: bool) -> tuple[int, int]:
    """The word's column among `size`, and its sign."""
    from sklearn.utils import murmurhash3_32

    sign = -1 if signed and murmurhash3_32(word, _SIGN_SEED) < 0 else 1
    return murmurhash3_32(word, _COLUMN_SEED, positive=True) % size, sign


def hashed_counts(
    words: Iterable[tuple[int, str]], rows: int, size: int, signed: bool
) -> "csr_array[np.float64]":
    """The signed counts in each column of words, each of which comes after its row."""
    from scipy.sparse import csr_array

    cells = np.array([(row, *hashed(word, size, signed)) for row, word in words], np.int64)
    owners, places, signs = cells.reshape(-1, 3).T
    return csr_array((signs.astype(np.float64), (owners, places)), (rows, size))


@frozen
class DummyHash(DeriveStep[Sequence[str]]):
    name = "dummy_hash"
    title = "Feature hashing with"
    accepts = NOMINAL
    tidy_columns: ClassVar = {
        "terms": pl.String,
        "value": pl.Boolean,
        "num_terms": pl.Int64,
        "collapse": pl.Boolean,
    }

    signed: bool
    num_terms: int
    collapse: bool
    prefix: str

    def check(self) -> None:
        check_flag(self.signed, "signed")
        check_whole(self.num_terms, "num_terms", 1, MOST_TERMS)
        check_flag(self.collapse, "collapse")
        check_string(self.prefix, "prefix")

    def learn(self, columns: list[pl.Series], training: Training) -> Sequence[str]:
        return [column.name for column in columns]

    def originals(self, learned: Sequence[str]) -> Collection[str]:
        return learned

    def derive(self, learned: Sequence[str], frame: pl.DataFrame) -> Iterable[pl.Series]:
        width = (min(len(learned), 1) if self.collapse else len(learned)) * int(self.num_terms)
        check_cells(frame.height, width, "The hashed columns", "Lower `num_terms`.")
        return [column for pack in self._packs(learned, frame) for column in pack.series()]

    def apply_packed(
        self, learned: Sequence[str], rows: Columns, reads: Collection[str]
    ) -> Columns:
        packs = self._packs(learned, loose_part(rows))
        return append_packed(rows, packs, () if self.keep_original_cols else learned)

    def _packs(self, learned: Sequence[str], frame: pl.DataFrame) -> list[Pack]:
        columns = {name: unnamed(frame.get_column(name)) for name in learned}
        if self.collapse and columns:
            texts = (pl.lit(each.cast(pl.String).fill_null("NA")) for each in columns.values())
            columns = {"_".join(columns): unnamed(pl.select(pl.concat_str(texts)).to_series())}
        return [self._hashed(name, column) for name, column in columns.items()]

    def _hashed(self, name: str, column: pl.Series) -> Pack:
        dtype = column.dtype
        if not isinstance(dtype, pl.Enum) or len(dtype.categories) > len(column):
            text = column.cast(pl.String)
            column = text.cast(dtype := pl.Enum(text.drop_nulls().unique()))
        # The code of a missing value, -1, picks the last of these.
        size, distinct = int(self.num_terms), [*dtype.categories.to_list(), "NA"]
        words = [(at, word) for at, label in enumerate(distinct) for word in label.split(" ")]
        counts = hashed_counts(words, len(distinct), size, self.signed)
        names = numbered(f"{self.prefix}_{name}_", size)
        return Pack.of(names, SparseColumns.of(counts[codes(column)]), whole=True)

    def tidy_rows(self, learned: Sequence[str], selected: Sequence[str]) -> Iterable[Row]:
        return [(name, self.signed, int(self.num_terms), self.collapse) for name in learned]


@verb("textrecipes")
def step_dummy_hash(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = "predictor",
    signed: bool = True,
    num_terms: int = 32,
    collapse: bool = False,
    prefix: str = "dummyhash",
    keep_original_cols: bool = False,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Replace each factor by `num_terms` columns, among which a hash of the level picks.

    This is textrecipes's step; unseen levels need no care. With `signed`, a second hash makes the
    entry 1 or -1, so that collisions tend to cancel. `collapse` hashes the selected columns joined
    into one. As in R, each word of a level is hashed on its own, and a missing value is "NA".

    For `terms`, `role`, `prefix`, `keep_original_cols`, `skip` and `id`, see `recipe`.

    >>> rec = tv.recipe("~ .", pl.DataFrame({"x": ["a"]})).step_dummy_hash("x", num_terms=2)
    >>> rec.prep().bake(None).to_dicts()
    [{'dummyhash_x_1': 0, 'dummyhash_x_2': 1}]
    """
    step = DummyHash(
        signed,
        num_terms,
        collapse,
        prefix,
        keep_original_cols=keep_original_cols,
        terms=terms,
        role=role,
        skip=skip,
        id=id,
    )
    return add_step(recipe, step)
