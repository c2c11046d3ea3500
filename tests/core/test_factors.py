import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import tidyval as tv
from tidyval.core.factors import as_factor, is_ordered, levels_of
from tidyval.core.intake import as_frame
from tidyval.core.names import make_name
from tidyval.outcomes.outcome import to_outcome
from tidyval.testing import assert_same_as_r

WORDS = [
    "no", "Yes", "_x", "10", "9", "apple", "Apple", "éa", "Zebra", "ea", "eb", "Éa", "ação",
    "acao", "Açaí", "año", "anz", "øl", "oz", "œuf", "oeuf", "<=50K", ">50K", "a-b", "a_b",
    "a.b", "ab", "aB", "Ab", "(1,2]", "[0,1]", "$5", "+1", "-1", "ß", "ss", "st", "日本", "Ω",
    "ω", "я", "if", "NA", ".5", ".a", "a b", "",
]  # fmt: skip


@pytest.mark.parametrize(
    "values",
    [WORDS, [10, 9, None, -1], [0.1, 1e5, 100001.0, 1e-4, 1 / 3, None, -2.5], [True, None, False]],
    ids=["strings", "integers", "doubles", "booleans"],
)
def test_levels_are_those_of_r(values):
    assert_same_as_r(as_factor(pl.Series(values)), "factor(x)", x=values)


def test_names_are_cleaned_as_in_r():
    assert_same_as_r([make_name(word) for word in WORDS], "make.names(x)", x=WORDS)


@pytest.mark.parametrize("convert", [lambda frame: frame, pa.Table.from_pandas])
@pytest.mark.filterwarnings("ignore:Every category")
def test_categories_keep_their_order(convert):
    sizes = pd.Categorical(["hi", None, "lo"], ["lo", "mid", "hi"], ordered=True)
    column = as_frame(convert(pd.DataFrame({"size": sizes})))["size"]
    assert column.to_list() == ["hi", None, "lo"]
    assert levels_of(column.dtype) == ("lo", "mid", "hi")
    assert is_ordered(column.dtype)


@pytest.mark.parametrize(
    ("values", "remedy"), [(["1.5", "NA"], "null_values"), (["1,5", "2"], "decimal_comma")]
)
def test_numbers_as_text_name_the_reader_option(values, remedy):
    with pytest.raises(tv.DataError, match=f"'mass'.*{remedy}"):
        to_outcome(pl.Series("mass", values))


@pytest.mark.parametrize("values", [[10, None, 2, -1], [True, None, False], [True]])
def test_a_long_column_becomes_the_factor_that_a_short_one_does(values):
    short = as_factor(pl.Series("x", values))
    long = as_factor(pl.Series("x", values * 10_000))
    assert long.equals(pl.concat([short] * 10_000), check_dtypes=True, check_names=True)
