"""A canary: if one of these fails, polars has changed how it writes an expression."""

import json

import polars as pl
import pytest

from tidyval.core.polars_trees import from_json, has_python_function, is_plain_node, to_json

X = pl.col("x")


def test_a_part_can_be_replaced_by_its_text():
    swapped = to_json(X - X.mean()).replace(to_json(X.mean()), to_json(pl.col("m")))
    assert from_json(swapped).meta.eq(X - pl.col("m"))


@pytest.mark.parametrize(
    "plain", [X + 1, pl.when(X).then(1), X.abs(), X.cast(pl.Int8), X.alias("y")], ids=str
)
def test_plain_nodes(plain):
    assert is_plain_node(to_json(plain))
    assert not is_plain_node(to_json(plain.over("g")))


def test_python_functions_show():
    assert has_python_function(X.map_batches(abs, pl.Float64) + 1)
    assert not has_python_function(X + 1)


def test_the_shape_of_a_tree():
    column = {"Column": "x"}
    assert json.loads(to_json(X * X)) == {
        "BinaryExpr": {"left": column, "op": "Multiply", "right": column}
    }
