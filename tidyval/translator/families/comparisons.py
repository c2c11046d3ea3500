"""Comparison and logic."""

import re
from dataclasses import replace

from tidyval.rlang.syntax.nodes import Symbol
from tidyval.translator.calls import Call, rule
from tidyval.translator.code import (
    POLARS,
    Code,
    Kind,
    Untranslatable,
)
from tidyval.translator.families.operators import operand_codes, result_of
from tidyval.translator.families.origins import (
    WORD,
    held_number,
    is_any_label,
    is_class,
    is_text_beside_number,
    may_differ_in_type,
)
from tidyval.translator.families.selections import injected
from tidyval.translator.families.tidyval_calls import library_call
from tidyval.translator.statements import condition
from tidyval.translator.translator import Translator
from tidyval.translator.tree import (
    call_of,
    is_call,
    name_of,
    operand_of,
    operands_of,
    string_of,
)


def _logical(code: Code) -> Code:
    """On integers, Python's `&` and `|` would work bit by bit."""
    if code.logical or code.kind in (Kind.FLAG, Kind.PLOT, Kind.LAYER):
        return code
    text = f"{code}.cast(pl.Boolean)" if code.kind in POLARS else f"rbase.as_logical({code})"
    return Code(text, code.kind, logical=True)


@rule("==", "!=", "<", ">", "<=", ">=")
def _comparison(t: Translator, call: Call) -> Code:
    left, right = operands = operand_codes(t, call, 2)
    if "math.nan" in (left.text, right.text):
        raise Untranslatable("a comparison with NA is always NA; use is.na()")
    names = {name_of((operands_of(part, "$", 2) or [part])[-1]) for part in call.operands}
    kinds = {left.kind, right.kind}
    is_equality, numbers = call.name in ("==", "!="), {Kind.WHOLE, Kind.NUMBER}
    texts = (string_of(part) or "" for part in call.operands)
    spells_value = any(re.fullmatch(r"TRUE|FALSE|-?[\d.]+|\d{4}-\d\d-\d\d", text) for text in texts)
    if spells_value or is_text_beside_number(t, call.operands):
        is_plain = False
    elif kinds <= POLARS:
        is_plain = is_equality and not any(is_any_label(t, part) for part in call.operands)
        is_plain = is_plain and not may_differ_in_type(t, call.operands)
        is_plain |= any(is_call(part, "mean", "median", "quantile") for part in call.operands)
    elif kinds & POLARS:
        is_variable = not any(c.complete or c.positions for c in operands) and any(
            isinstance(p, Symbol) and t.variable(p.name)
            for p, c in zip(call.operands, operands, strict=True)
            if c.kind in POLARS
        )
        is_predicted = any(
            is_call(p, "predict", "knn") or name_of(p) in t.predictions or is_class(t, p)
            for p in call.operands
        )
        may_be_factor = is_equality and (
            is_predicted or t.makes_unnamed_factors or (is_variable and len(t.factors) > 1)
        )
        # Only an ordered factor can be greater than a number.
        is_unordered = not (is_equality or "ordered" in t.spelt or "ordered" in t.introduced)
        may_be_factor |= bool(names & t.factors) and not is_unordered
        is_number = bool(kinds & numbers) and not may_be_factor
        is_known = left.is_present or right.is_present
        is_known |= any(held_number(t, part) is not None for part in call.operands)
        is_plain = is_known and (is_number or (is_equality and Kind.STRING in kinds))
    else:
        is_alike = kinds <= {*numbers, Kind.FLAG} or (is_equality and kinds == {Kind.STRING})
        is_plain = left.is_present and right.is_present and is_alike
    text = (
        f"({left} {call.name} {right})"
        if is_plain
        else f"rbase.compare({left}, {call.name!r}, {right})"
    )
    return _truth(text, operands)


def _truth(text: str, operands: list[Code]) -> Code:
    """One truth value is a flag only if it cannot be `NA`."""
    scalar = Kind.FLAG if all(code.is_present for code in operands) else Kind.UNKNOWN
    result = result_of(text, operands, scalar, logical=True)
    if result.kind in POLARS:
        return replace(result, complete=all(code.has_no_gaps for code in operands))
    return replace(result, logical=True) if result.kind is Kind.UNKNOWN else result


@rule("&", "|")
def _elementwise_logic(t: Translator, call: Call) -> Code:
    left, right = operands = [_logical(code) for code in operand_codes(t, call, 2)]
    if Kind.PLOT in (left.kind, right.kind):
        return Code(f"({left} {call.name} {right})", Kind.PLOT)
    return _truth(f"({left} {call.name} {right})", operands)


@rule("&&", "||")
def _short_circuit(t: Translator, call: Call) -> Code:
    word = " and " if call.name == "&&" else " or "
    return Code(f"({word.join(condition(t, part).text for part in call.operands)})", Kind.FLAG)


@rule("!")
def _not(t: Translator, call: Call) -> Code:
    if (inner := injected(call.node)) is not None:
        if t.mask is not None and operand_of(call.operands[0], "!") is not inner:
            return t.raw(call_of("[[", Symbol(".data"), inner, like=call.node))
        with t.masked(None):
            return t.raw(inner)
    (operand,) = operand_codes(t, call, 1)
    if operand.is_present:
        return Code(f"(not {operand})", Kind.FLAG)
    if operand.kind in POLARS and operand.text.endswith(".is_null()"):
        return operand.written(operand.text.removesuffix("null()") + "not_null()")
    is_boolean = operand.kind in POLARS and operand.logical
    text = f"(~{operand})" if is_boolean else f"rbase.logical_not({operand})"
    return _truth(text, [operand])


@rule("%in%")
def _membership(t: Translator, call: Call) -> Code:
    sides = call.operands if len(call.operands) == 2 else []
    words = [string_of(part) or "" for side in sides[1:] for part in operands_of(side, "c")]
    x = t.raw(sides[0]) if words and all(map(WORD.fullmatch, words)) else None
    if x is not None and x.kind in POLARS:
        text = f"{x}.cast(pl.String).is_in({words}).fill_null(False)"
        return Code(text, x.kind, logical=True, complete=True)
    code = library_call(t, call.changed(call.arguments, "is.in"), x)
    return replace(code, complete=code.kind in POLARS)
