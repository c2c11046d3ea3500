"""The one place that reads the inside of a polars expression.

polars promises nothing about this form, so `tests/core/test_polars_trees.py` checks what is relied
on here and in `r/script/expressions.py`, and its major version is capped.
"""

import re
from io import StringIO
from typing import Any

import polars as pl

# An aggregate inside any other kind of node, such as a window, does not stand for the whole column.
_PLAIN_NODES = tuple(
    f'{{"{kind}"' for kind in ("BinaryExpr", "Ternary", "Function", "Cast", "Alias")
)
_CODE_NODES = re.compile("anonymous|callback|plugin|python|^map$", re.IGNORECASE)


def to_json(expression: pl.Expr) -> str:
    """The expression's tree, in which each part has the text that it has by itself."""
    return expression.meta.serialize(format="json")


def from_json(text: str) -> pl.Expr:
    return pl.Expr.deserialize(StringIO(text), format="json")


def is_plain_node(text: str) -> bool:
    """Whether the root of a tree only passes its inputs' values to a function or an operator."""
    return text.startswith(_PLAIN_NODES)


def has_python_function(expression: pl.Expr) -> bool:
    return "python_udf" in str(expression)


def runs_no_code(tree: Any) -> bool:
    """Whether a parsed tree is free of pickled functions, which are bytes outside any literal."""
    if isinstance(tree, dict):
        parts = (part for key, part in tree.items() if key != "Literal")
        return not any(map(_CODE_NODES.search, tree)) and all(map(runs_no_code, parts))
    if isinstance(tree, list):
        is_bytes = len(tree) > 3 and all(type(part) is int for part in tree)
        return not is_bytes and all(map(runs_no_code, tree))
    return True
