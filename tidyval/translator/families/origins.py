"""What a value may be, to judge by the calls that made it."""

import re
from collections.abc import Collection

from tidyval.rlang.syntax.nodes import Node, Symbol
from tidyval.translator.translator import Translator, as_call
from tidyval.translator.tree import (
    descendants,
    is_call,
    name_of,
    number_of,
    operands_of,
    part_name,
    string_of,
)

_GIVE_NUMBERS = {"round", "as.numeric", "as.integer", "rep", "numeric", "$cluster"}
_TAKE_ANY_CLASSES = ("multinom", "naiveBayes", "naive_bayes", "ksvm")
_KEEPING = {"(", "[", "+", "-", "*", "/", "^", "sqrt", "abs", "exp", "log", "round"}
WORD = re.compile(r"(?!(?i:true|false|inf|nan)$)[^\W\d].*")
"""Text that is no number, flag or date, in R or in polars."""


def made_by(
    t: Translator,
    node: Node,
    names: Collection[str],
    depth: int = 4,
    through: Collection[str] = _KEEPING,
) -> bool:
    """Whether one of these functions may have given the value its kind."""
    if isinstance(node, Symbol):
        value = t.values.get(node.name) if depth else None
        return value is not None and made_by(t, value, names, depth - 1, through)
    call = as_call(node)
    if sides := operands_of(node, "$", 2):
        return f"${name_of(sides[1])}" in names
    if call is None or call.name in names:
        return call is not None
    return call.name in through and any(
        made_by(t, x, names, depth, through) for x in call.operands[: 1 if call.name == "[" else 2]
    )


def held_number(t: Translator, node: Node) -> float | None:
    """The number that a variable of the program was last given, if that was written out."""
    is_followed = isinstance(node, Symbol) and len(t.scopes) == 1
    return number_of(t.values.get(name_of(node) or "")) if is_followed else None


def may_differ_in_type(t: Translator, sides: list[Node]) -> bool:
    """Whether the program recodes one of two columns, which polars may then refuse to compare."""
    names = [part_name(side) or name_of(side) or "" for side in sides]
    factors = [
        name in t.factors or name in t.predictions or is_call(side, "predict")
        for name, side in zip(names, sides, strict=True)
    ]
    is_made_factor = any(name in t.factor_counts for name in filter(None, names))
    return not t.coded.isdisjoint(filter(None, names)) or (is_made_factor and not all(factors))


def is_text_beside_number(t: Translator, sides: list[Node]) -> bool:
    """Whether a file has one side as text, and the other is a number. R compares those as text."""
    files = t.file_columns
    # A join adds these endings.
    names = [re.sub(r"\.[xy]$", "", part_name(side) or name_of(side) or "") for side in sides]
    numbers = [
        number_of(side) is not None or name in files.numbers
        for name, side in zip(names, sides, strict=True)
    ]
    return any(
        name in files.texts and other for name, other in zip(names, numbers[::-1], strict=True)
    )


def is_any_label(t: Translator, node: Node) -> bool:
    """Whether these may be numbers that stand for a factor's classes, or the other way round."""
    is_factor = made_by(t, node, ("factor", "as.factor", "cut"), through=("(", "["))
    if is_factor or is_class(t, node) or (t.may_have_factors and _holds_codes(t, node)):
        return True
    made = as_call(t.values.get(name_of(node) or "", node))
    if made is None or made.name != "predict":
        return made is not None and made.name == "knn"
    given = made.match(["object", "newdata", "type"])
    model = given.get("object")
    is_classifier = model is not None and made_by(t, model, _TAKE_ANY_CLASSES)
    return is_classifier or string_of(given.get("type")) == "class"


def is_class(t: Translator, node: Node) -> bool:
    """Whether it is the `class` of what `lda` predicts."""
    held = t.values.get(name_of(node) or "", node)
    owner = operands_of(held, "$", 2)[0] if part_name(held) == "class" else None
    return is_call(t.values.get(name_of(owner) or "", owner), "predict")


def _holds_codes(t: Translator, node: Node) -> bool:
    """As `ifelse(p > 0.5, 1, 0)` and `sample(0:1, n, TRUE)` do."""
    made = t.values.get(name_of(node) or "", node)
    choices = operands_of(made, "ifelse")[1:] or operands_of(made, "sample")[:1]
    texts = [string_of(part) or "" for choice in choices for part in descendants(choice)]
    has_words = any(map(WORD.fullmatch, texts))
    return (bool(choices) and not has_words) or made_by(t, node, _GIVE_NUMBERS, through=("(", "["))
