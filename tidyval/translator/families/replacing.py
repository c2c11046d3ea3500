"""Assignment to a part of a variable: to `$`, `[`, `[[`, its names and the like."""

import ast
import re
from dataclasses import replace

from tidyval.rbase.indexing import ROW_FIELDS
from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.nodes import Node
from tidyval.rlang.syntax.walk import symbols
from tidyval.rsample.rset import Rset
from tidyval.translator.calls import Call
from tidyval.translator.code import (
    SCALARS,
    Code,
    Kind,
    Untranslatable,
    as_arguments,
    ungrouped,
)
from tidyval.translator.families.indexing import index_code, indices_of
from tidyval.translator.survey import check_classes
from tidyval.translator.translator import Translator, as_call, check_column
from tidyval.translator.tree import (
    name_of,
    operand_of,
    string_of,
)

_NEVER_NULL = {*SCALARS, Kind.FRAME, Kind.SERIES, Kind.OBJECT, Kind.PLOT}


_SETTERS = {
    "names": "setNames", "colnames": "setNames", "levels": "with_levels",
    "rownames": "with_rownames", "row.names": "with_rownames", "diag": "with_diagonal",
    "dimnames": "with_dimnames", "dim": "with_dim", "length": "with_length", "mode": "with_mode",
    "storage.mode": "with_mode",
}  # fmt: skip


def _old_value(t: Translator, source: Node, target: Call) -> Code:
    """What is assigned into. Names and columns that do not exist yet start out empty."""
    inner = as_call(source)
    if inner is None or target.name != "[" or not inner.operands:
        return t.value(source)
    if (
        inner.name in ("names", "colnames")
        and (x := t.value(inner.operands[0])).kind is not Kind.FRAME
    ):
        return Code(f"rbase.names_or_blanks({x})", Kind.SERIES)
    column = name_of(inner.operands[-1]) if inner.name == "$" else None
    is_read = any(column in symbols(index) for index in target.operands[1:])
    if column and not is_read and (x := t.value(inner.operands[0])).kind is Kind.FRAME:
        return Code(f"{x}.get_column({check_column(column)!r}, default=None)")
    return t.value(source)


def _by_function(t: Translator, call: Call, value: Code) -> Code:
    """The new value of `x` after `f(x) <- value`."""
    old = t.value(call.operands[0])
    if (own := t.variable(f"{call.name}<-")) is not None:
        given = map(t.computed, call.operands)
        return Code(f"{own}({as_arguments(given, {t.names.of('value'): value})})")
    if call.name in ("attr", "class"):
        check_classes(t)
        which = t.computed(call.bind("x which")["which"]) if call.name == "attr" else "'class'"
        return Code(f"rbase.with_attribute({old}, {which}, {value})")
    if call.name == "is.na":
        return Code(f"rbase.assign({old}, {value}, value=math.nan)")
    if call.name not in _SETTERS:
        raise Untranslatable(f"assignment to {call.name}() is not covered")
    call.bind("x")
    old = replace(old, complete=False, positions=False)
    stays = old.kind is Kind.FRAME or (old.kind is Kind.SERIES and call.name == "levels")
    if (
        old.kind is Kind.FRAME
        and call.name in ("names", "colnames")
        and (names := _written_names(value))
    ):
        return old.written(f"{old}.rename(dict(zip({old}.columns, {names}, strict=True)))")
    return (old if stays else Code("")).written(f"rbase.{_SETTERS[call.name]}({old}, {value})")


def _written_names(value: Code) -> list[str]:
    """The distinct strings of a vector that is written out."""
    found = re.fullmatch(r"pl\.Series\((\[(?:'[^'\\]+'(?:, )?)+\])\)", value.text)
    names: list[str] = ast.literal_eval(found[1]) if found else []
    return names if len(set(names)) == len(names) else []


def _filled(old: Code, source: Node, indices: list[Node | None], value: Code) -> str | None:
    """Plain polars for `x[is.na(x)] <- mean(x, na.rm = TRUE)`, where `x` must hold numbers."""
    gaps = operand_of(indices[0], "is.na") if len(indices) == 1 else None
    is_own_average = value.kind is Kind.NUMBER and f"{old}.drop_nulls().to_numpy()" in value.text
    if gaps is None or deparse(gaps) != deparse(source) or not is_own_average:
        return None
    return f"{old}.cast(pl.Float64).fill_null({value}).fill_nan(None)"


def replaced(
    t: Translator, target: Node, value: Code, *, is_whole: bool = False
) -> tuple[str, Code]:
    """The variable that `target <- value` changes, and the code for its whole new value.

    A value `is_whole` if it is known to be as long as a column.
    """
    if (name := name_of(target)) is not None:
        return name, value
    call = as_call(target)
    if call is None or not call.operands:
        raise Untranslatable("assignment to this is not covered")
    source, value = call.operands[0], ungrouped(value)
    if call.name not in ("$", "@", "[", "[["):
        return replaced(t, source, _by_function(t, call, value))
    old = _old_value(t, source, call)
    if old.cls is Rset:
        old = t.as_frame(old)
    stays_series = (
        old.kind is Kind.SERIES and call.name == "[" and not any(map(string_of, call.operands))
    )
    like_old = (
        old if old.kind is Kind.FRAME else Code("", Kind.SERIES) if stays_series else Code("")
    )
    indices, _ = indices_of(call.node)
    if stays_series and (plain := _filled(old, source, indices, value)):
        return replaced(t, source, like_old.written(plain))
    if call.name == "[" or len(indices) > 1:
        arguments = as_arguments([old, *(index_code(t, i) for i in indices)], {"value": value})
        return replaced(t, source, like_old.written(f"rbase.assign({arguments})"))
    key = name_of(indices[0]) if call.name in "$@" else string_of(indices[0])
    if key in ROW_FIELDS:
        raise Untranslatable(f"assignment to `{key}`, which counts from zero, is not covered")
    # A series from elsewhere may be shorter, and polars would not recycle it.
    is_whole = is_whole or f"{old}[" in value.text or ".predict(" in value.text
    is_column = value.kind is Kind.SERIES and is_whole
    if old.kind is Kind.FRAME and key and value.kind is Kind.NULL:
        text = f"{old}.drop({check_column(key)!r}, strict=False)"
    elif key and old.kind is Kind.LIST and old.fields == () and value.kind in _NEVER_NULL:
        like_old, text = Code("", fields=((key, value.written("")),)), f"{{{key!r}: {value}}}"
    elif key and old.fields and value.kind in _NEVER_NULL:
        fields = dict(old.fields or ()) | {key: value.written("")}
        like_old, text = Code("", fields=tuple(fields.items())), f"({old} | {{{key!r}: {value}}})"
    elif old.kind is Kind.FRAME and key and (is_column or value.kind in SCALARS - {Kind.NUMBER}):
        column = value if value.kind is Kind.SERIES else f"pl.lit({value})"
        text = f"{old}.with_columns({as_arguments([], {check_column(key): column})})"
    else:
        index = index_code(t, indices[0]) if key is None else repr(key)
        text = f"rbase.assign_element({old}, {index}, {value})"
    return replaced(t, source, like_old.written(text))
