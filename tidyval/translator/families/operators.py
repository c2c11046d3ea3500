"""Arithmetic, and the operators that are no test."""

import math
import re
from dataclasses import replace

from tidyval.rlang.syntax.nodes import Constant, Node
from tidyval.translator import library
from tidyval.translator.calls import Call, rule
from tidyval.translator.code import (
    EXPRESSIONS,
    POLARS,
    SCALARS,
    Code,
    Kind,
    NeedsData,
    Untranslatable,
    as_arguments,
    either,
    number,
)
from tidyval.translator.data import qualified_data
from tidyval.translator.families.ggplot import with_layer
from tidyval.translator.families.origins import (
    held_number,
    made_by,
)
from tidyval.translator.families.plot_chains import chain, starts_plot
from tidyval.translator.families.tidy_companions import moved_by_period
from tidyval.translator.families.tidyval_calls import library_call
from tidyval.translator.statements import condition
from tidyval.translator.translator import Translator, as_call
from tidyval.translator.tree import (
    is_call,
    name_of,
    number_of,
    operands_of,
    part_name,
    unbracketed,
)

_ARITHMETIC = {"+": "+", "-": "-", "*": "*", "/": "/", "%%": "%", "%/%": "//", "%*%": "@"}
_GIVE_DATES = {"as.Date", "Sys.Date", "today", "ymd", "mdy", "dmy", "as_date", "as.POSIXct"}
_GIVE_SHAPES = {
    "%*%", "apply", "sapply", "tapply", "colMeans", "colSums", "rowMeans", "rowSums", "table",
    "coef", "coefficients", "matrix", "as.matrix", "cbind", "rbind", "t", "solve", "outer", "diag",
    "unlist", "quantile", "setNames", "attr", "crossprod", "model.matrix", "data.frame",
    "$net.result", "$fitted.values", "$loadings", "$rotation", "$centers",
}  # fmt: skip
_GIVE_COLUMNS = {
    "%*%", "as.matrix", "glmnet", "cv.glmnet", "nnet", "neuralnet", "earth", "ksvm", "pcr", "plsr",
}  # fmt: skip
"""These give a matrix of one column, or a model that predicts one."""
_NAN_AS_MISSING = ".fill_nan(None)"


def result_of(text: str, operands: list[Code], scalar: Kind, logical: bool = False) -> Code:
    kinds = {operand.kind for operand in operands}
    if kinds & EXPRESSIONS:
        if not kinds <= SCALARS | POLARS:
            raise NeedsData
        by_row = kinds & {Kind.COLUMN, Kind.SERIES}
        return Code(text, Kind.COLUMN if by_row else Kind.SUMMARY, logical=logical)
    if kinds <= SCALARS:
        return Code(text, scalar)
    if Kind.FRAME in kinds:
        return Code(text, Kind.FRAME)
    return Code(
        text, Kind.SERIES if kinds <= {*SCALARS, Kind.SERIES} else Kind.UNKNOWN, logical=logical
    )


def operand_codes(t: Translator, call: Call, count: int) -> list[Code]:
    if len(call.operands) != count:
        raise Untranslatable(f"`{call.name}` is not covered with {len(call.operands)} operands")
    codes = [t.value(operand) for operand in call.operands]
    if call.name in _ARITHMETIC:
        codes = [_counted(t, *pair) for pair in zip(codes, call.operands, strict=True)]
    return _recycled(t, call, codes) if count == 2 and call.name != "%*%" else codes


def _counted(t: Translator, code: Code, node: Node) -> Code:
    """A column that the program may have filled with flags, on which polars does no arithmetic."""
    name = part_name(node) or (name_of(node) if code.kind is Kind.COLUMN else None)
    may_be_flags = code.kind in POLARS and not code.logical and name in t.flags
    return code.written(f"{code}.cast(pl.Float64)") if may_be_flags else code


def _written_length(node: Node) -> int:
    """Of `c()` of constants or of `1:10`, and otherwise zero."""
    ends = [number_of(end) for end in operands_of(unbracketed(node), ":", 2)]
    if ends and ends[0] is not None and ends[1] is not None and abs(ends[1] - ends[0]) < 2**31:
        return int(abs(ends[1] - ends[0])) + 1
    items = operands_of(node, "c")
    are_written = all(isinstance(item, Constant) or number_of(item) is not None for item in items)
    return len(items) if are_written else 0


def _recycled(t: Translator, call: Call, codes: list[Code]) -> list[Code]:
    """A vector that is written out is repeated along a column, or along a longer such vector."""
    sizes = list(map(_written_length, call.operands))
    for short, long in ((0, 1), (1, 0)):
        is_column = codes[long].kind is Kind.COLUMN
        if sizes[short] > 1 and (is_column or sizes[long] > sizes[short]):
            if is_column and t.mask is not None:
                t.mask.spans_rows = True
            codes[short] = Code(f"rbase.along({codes[short]}, {codes[long]})", codes[long].kind)
    return codes


def _numeric(code: Code) -> Code:
    if not code.logical:
        return code
    text = f"{code}.cast(pl.Int64)" if code.kind in POLARS else f"rbase.as_integer({code})"
    return Code(text, code.kind, complete=code.complete)


@rule(*_ARITHMETIC)
def _arithmetic(t: Translator, call: Call) -> Code:
    if (constant := number_of(call.node)) is not None:
        return number(constant)
    if (moved := moved_by_period(call)) is not None:
        return t.raw(moved)
    layout = as_call(call.operands[-1]) if len(call.operands) == 2 else None
    if call.name == "+" and layout is not None and layout.name == "plot_layout":
        # It only places the plots, which stay side by side.
        return t.raw(call.operands[0])
    if call.name == "+" and starts_plot(call.node):
        return chain(t, call.node)
    if len(call.operands) == 1:
        operand = _numeric(t.value(call.operands[0]))
        if call.name not in "+-":
            raise Untranslatable(f"`{call.name}` needs two operands")
        return operand if call.name == "+" else result_of(f"(-{operand})", [operand], operand.kind)
    left, right = operands = [_numeric(code) for code in operand_codes(t, call, 2)]
    if {Kind.PLOT, Kind.LAYER} & {left.kind, right.kind}:
        if call.name not in ("+", "/"):
            raise Untranslatable(f"`{call.name}` is not covered for plots")
        return (
            with_layer(left, right) if call.name == "+" else Code(f"({left} / {right})", Kind.PLOT)
        )
    if call.name == "%*%":
        return Code(f"rbase.matmul({left}, {right})")
    if _needs_shapes(t, call, left, right):
        return _by_shapes(call, left, right)
    whole = call.name != "/" and left.kind is right.kind is Kind.WHOLE
    # Inf - Inf, 0 * Inf, 0 / 0 and a single NA all give NaN, which polars holds to be a number.
    is_safe = number_of(call.operands[1]) or (left.is_present and call.name in "+-*")
    is_safe = is_safe or (right.is_present and call.name in "+-")
    is_safe = is_safe and not any(code.text.endswith(_NAN_AS_MISSING) for code in operands)
    first, second = (code.text.removesuffix(_NAN_AS_MISSING) for code in operands)
    if call.name == "*" and not {left.kind, right.kind} <= SCALARS:
        first, second = _as_doubles(first, second)
    if call.name == "%/%" and not number_of(call.operands[1]):
        second = f"rbase.divisor({second})"
    text = f"({first} {_ARITHMETIC[call.name]} {second})"
    if _takes_reciprocal(t, call, left, right):
        text = f"rbase.arithmetic({first}, {call.name!r}, {second})"
        text = f"rbase.divide({first}, {second})" if call.name == "/" else text
    if (
        call.name == "/"
        and {left.kind, right.kind} <= SCALARS
        and _may_be_zero(t, call.operands[1])
    ):
        text = f"rbase.arithmetic({first}, '/', {second})"
    result = result_of(text, operands, Kind.WHOLE if whole else Kind.NUMBER)
    if result.kind is Kind.SERIES and call.name in "*/":
        result = replace(result, inner=Code("", Kind.NUMBER))
    return (
        result.written(text + _NAN_AS_MISSING)
        if result.kind in {*POLARS, Kind.FRAME} and not is_safe
        else result
    )


def _takes_reciprocal(t: Translator, call: Call, left: Code, right: Code) -> bool:
    """Whether polars would miss a last digit here, on which a comparison or a floor may turn."""
    is_vector = left.kind in (Kind.SERIES, Kind.COLUMN)
    is_vector |= left.kind is Kind.UNKNOWN and (len(t.scopes) > 1 or right.kind in SCALARS)
    if call.name in "+-*" or not is_vector or right.kind in (Kind.SERIES, Kind.COLUMN):
        return False
    known = number_of(call.operands[1])
    if known is not None and call.name != "/" and float(known).is_integer():
        return known != 0 and known * (1 / known) != 1
    return not t.only_shows and (known is None or abs(math.frexp(known)[0]) not in (0, 0.5))


def _may_be_zero(t: Translator, node: Node) -> bool:
    """A count, as in a precision for each threshold. Python stops where R gives NaN."""
    if len(t.scopes) == 1 and not t.is_in_loop:
        return False
    node = unbracketed(node)
    terms = operands_of(node, "+", 2)
    return is_call(node, "sum") or (bool(terms) and all(number_of(term) is None for term in terms))


def _needs_shapes(t: Translator, call: Call, left: Code, right: Code) -> bool:
    """Whether Python's operator might fail on these operands, or mean something else."""
    kinds = {left.kind, right.kind}
    if call.name in "+-" and any(made_by(t, node, _GIVE_DATES) for node in call.operands):
        return not kinds & EXPRESSIONS
    if kinds & EXPRESSIONS:
        return False
    if Kind.FRAME in kinds:
        is_plain = left.kind is Kind.FRAME and right.kind in SCALARS and call.name in "+-*/"
        return not is_plain
    if right.kind is not Kind.UNKNOWN:
        return False
    if call.name == "/" and left.kind is not Kind.SERIES and _may_be_zero(t, call.operands[1]):
        return True
    is_shaped = "rbase.Named(" in right.text or made_by(t, call.operands[1], _GIVE_SHAPES)
    # What a loop sets, or a function is given, may be anything that the program makes.
    is_shaped |= (len(t.scopes) > 1 or t.is_in_loop) and not t.called.isdisjoint(_GIVE_COLUMNS)
    return is_shaped and left.kind not in SCALARS


def _by_shapes(call: Call, left: Code, right: Code) -> Code:
    kind = Kind.FRAME if Kind.FRAME in (left.kind, right.kind) else Kind.UNKNOWN
    return Code(f"rbase.arithmetic({left}, {call.name!r}, {right})", kind)


def _as_doubles(first: str, second: str) -> tuple[str, str]:
    """The factors of a product, which would overflow in a column of integers."""
    if second.isdigit():
        return first, f"{second}.0"
    if first.isdigit():
        return f"{first}.0", second
    has_double = any(re.match(r"\(*-?\d+\.\d", text) for text in (first, second))
    return first if has_double else f"1.0 * {first}", second


@rule("^")
def _power(t: Translator, call: Call) -> Code:
    base, exponent = operands = [_numeric(code) for code in operand_codes(t, call, 2)]
    if Kind.FRAME in (base.kind, exponent.kind):
        return _by_shapes(call, base, exponent)
    known_base, known_exponent = (number_of(unbracketed(part)) for part in call.operands)
    is_whole = known_exponent is not None and float(known_exponent).is_integer()
    if is_whole and base.kind in SCALARS:
        text = f"({base} ** {exponent})"
    elif is_whole:
        # A power of integers would overflow, or fail when the exponent is negative.
        text = f"({base} ** {known_exponent:.1f})"
    elif known_base is not None and 0 < known_base < 1e300:
        text = f"({base if exponent.kind in SCALARS else float(known_base)} ** {exponent})"
    else:
        text = f"rbase.power({base}, {exponent})"
    result = result_of(text, operands, Kind.NUMBER)
    return replace(result, inner=Code("", Kind.NUMBER)) if result.kind is Kind.SERIES else result


@rule(":")
def _colon(t: Translator, call: Call) -> Code:
    given = call.bind("from to")
    first, last = t.computed(given["from"]), t.computed(given["to"])
    start, end = number_of(given["from"]), number_of(given["to"])
    if first.kind is last.kind is Kind.WHOLE and start is not None and end is not None:
        step = 1 if start <= end else -1
        ends = [int(start), int(end) + step, step] if step < 0 else [int(start), int(end) + 1]
        ends = ends[1:] if ends[0] == 0 and step > 0 else ends
        return Code(f"range({as_arguments(ends)})", Kind.RANGE, positions=min(start, end) >= 1)
    held = held_number(t, given["to"])
    if (
        first.kind is last.kind is Kind.WHOLE
        and start is not None
        and held is not None
        and start <= held
    ):
        return Code(f"range({first}, {last} + 1)", Kind.RANGE, positions=start >= 1)
    if first.kind is last.kind is Kind.WHOLE:
        return Code(f"rbase.colon({first}, {last})", Kind.RANGE)
    return Code(f"rbase.seq({first}, {last})", Kind.SERIES)


@rule("(")
def _brackets(t: Translator, call: Call) -> Code:
    return t.raw(call.bind("x")["x"])


@rule("if")
def _choice(t: Translator, call: Call) -> Code:
    test, *branches = call.operands
    held = condition(t, test)
    yes, no = [*map(t.computed, branches), Code("None", Kind.NULL)][:2]
    return either(yes, no).written(f"({yes} if {held} else {no})")


@rule("::", ":::")
def _qualified(t: Translator, call: Call) -> Code:
    package, name = (name_of(part) or "" for part in call.operands)
    if loader := qualified_data(name, package):
        return t.with_row_names(loader)
    if library.covers(package, name) and (function := library.find(name, package, t.attached)):
        return Code(str(function), Kind.FUNCTION)
    raise Untranslatable(f"{package}::{name} is not covered")


@rule("%o%")
def _outer_product(t: Translator, call: Call) -> Code:
    return library_call(t, call.changed(call.arguments, "outer"))
