"""Common polars expressions and selectors in R, with polars' meaning for missing values."""

import json
import math
from typing import Any

import polars as pl

from tidyval.core.factors import is_ordered, levels_of
from tidyval.core.polars_trees import from_json, to_json
from tidyval.r.script.literals import NoRFormError, apply, combine, constant, is_special, literal
from tidyval.rlang.syntax.nodes import Apply, Argument, Constant, Node, Symbol
from tidyval.rlang.syntax.parser import parse_expression

MAX_DEPTH = 100
_OPERATORS = {
    "Plus": "+", "Minus": "-", "Multiply": "*", "TrueDivide": "/", "FloorDivide": "%/%",
    "Modulus": "%%", "Eq": "==", "NotEq": "!=", "Lt": "<", "LtEq": "<=", "Gt": ">", "GtEq": ">=",
    "And": "&", "LogicalAnd": "&", "Or": "|", "LogicalOr": "|", "Xor": "xor",
}  # fmt: skip
# R code in which x, y and z stand for the inputs, and a lone `...` for all of them.
_FUNCTIONS = {
    "Pow.Generic": "x^y", "Pow.Sqrt": "sqrt(x)", "Log": "log(x, y)", "Log1p": "log1p(x)",
    "Exp": "exp(x)", "Abs": "abs(x)", "Negate": "-x", "Sign": "sign(x)", "Floor": "floor(x)",
    "Ceil": "ceiling(x)", "FillNull": "coalesce(x, y)", "Coalesce": "coalesce(...)",
    "MaxHorizontal": "pmax(..., na.rm = TRUE)", "MinHorizontal": "pmin(..., na.rm = TRUE)",
    "Boolean.Not": "!x", "Boolean.IsNull": "is.na(x)", "Boolean.IsNotNull": "!is.na(x)",
    "Boolean.IsNan": "if_else(is.na(x) & !is.nan(x), NA, is.nan(x))",
    "Boolean.IsIn.nulls_equal=False": "if_else(is.na(x), NA, x %in% y)",
    "Boolean.IsIn.nulls_equal=True": "x %in% y",
    "Boolean.IsBetween.closed.Both": "x >= y & x <= z",
    "Boolean.IsBetween.closed.Left": "x >= y & x < z",
    "Boolean.IsBetween.closed.Right": "x > y & x <= z",
    "Boolean.IsBetween.closed.None": "x > y & x < z",
    "Clip.has_min=True,has_max=True": "pmin(pmax(x, y), z)",
    "Clip.has_min=True,has_max=False": "pmax(x, y)",
    "Clip.has_min=False,has_max=True": "pmin(x, y)",
    "Quantile.method.Linear": "quantile(x, y, na.rm = TRUE, names = FALSE)",
    "StringExpr.Lowercase": "tolower(x)", "StringExpr.Uppercase": "toupper(x)",
    "StringExpr.LenChars": "nchar(x, keepNA = TRUE)",
    "StringExpr.StartsWith": "startsWith(as.character(x), y)",
    "StringExpr.EndsWith": "endsWith(as.character(x), y)",
    "StringExpr.Contains.literal=False,strict=True": "stringr::str_detect(x, y)",
    "StringExpr.Contains.literal=True,strict=False": "stringr::str_detect(x, stringr::fixed(y))",
    "TemporalExpr.Year": "lubridate::year(x)", "TemporalExpr.Month": "lubridate::month(x)",
    "TemporalExpr.Day": "lubridate::day(x)", "TemporalExpr.Hour": "lubridate::hour(x)",
    "TemporalExpr.WeekDay": "lubridate::wday(x, week_start = 1)",
    **{
        f"Trigonometry.{name}": f"{name.lower().replace('arc', 'a')}(x)"
        for name in ("Sin", "Cos", "Tan", "ArcSin", "ArcCos", "ArcTan", "Sinh", "Cosh", "Tanh")
    },
}  # fmt: skip
_AGGREGATES = {"Mean", "Median", "Sum", "Min", "Max"}
_SPREADS = {"Std": "sd", "Var": "var"}
_TYPE_TESTS = {
    "Numeric": "is.numeric", "Float": "rlang::is_bare_double", "Integer": "rlang::is_bare_integer",
    "Float64": "rlang::is_bare_double", "String": "is.character", "Boolean": "is.logical",
    "Enum": "is.factor",
}  # fmt: skip


def expression(source: pl.Expr) -> Node:
    """An expression for dplyr. Its alias, if any, is left to the caller."""
    return _Translator(source).value(_tree(source), 0)


def selection(source: pl.Expr) -> Node:
    """A choice of columns for tidyselect."""
    tree = _tree(source)
    if "Column" in tree:
        return column(tree["Column"])
    return _Translator(source).selector(tree.get("Selector"))


def column(name: str) -> Node:
    """A column in a selection: bare, unless R would read the name as something else."""
    return apply("all_of", constant(name)) if is_special(name) else Symbol(name)


def _tree(source: pl.Expr) -> Any:
    try:
        return json.loads(to_json(source))
    except (pl.exceptions.ComputeError, RecursionError) as error:
        raise _no_form(source) from error


def _no_form(source: pl.Expr) -> NoRFormError:
    return NoRFormError(f"the polars expression {str(source)[:200]} has no R form")


def _variant(tree: Any) -> tuple[str, Any]:
    """The tag and the content of one of polars' enums."""
    return next(iter(tree.items())) if isinstance(tree, dict) else (str(tree), None)


def _function_key(function: Any) -> str:
    if not isinstance(function, dict):
        return str(function)
    tag, content = _variant(function)
    if len(function) == 1 and isinstance(content, str | dict):
        return f"{tag}.{_function_key(content)}"
    return ",".join(f"{name}={value}" for name, value in function.items())


def _filled(template: Node, inputs: list[Node]) -> Node:
    if isinstance(template, Symbol) and template.name in "xyz":
        return inputs["xyz".index(template.name)]
    if not isinstance(template, Apply):
        return template
    arguments: list[Argument] = []
    for name, value in template.arguments:
        values = inputs if value == Symbol("...") else [value and _filled(value, inputs)]
        arguments += [Argument(name, each) for each in values]
    return Apply(template.function, tuple(arguments))


def _evaluated(tree: Any) -> pl.Series:
    values = pl.select(from_json(json.dumps(tree))).to_series()
    return values[0] if isinstance(values.dtype, pl.List) and len(values) == 1 else values


class _Translator:
    def __init__(self, source: pl.Expr) -> None:
        self.source = source

    def value(self, tree: Any, depth: int) -> Node:
        if depth > MAX_DEPTH:
            raise NoRFormError(f"a polars expression is nested more than {MAX_DEPTH} levels deep")
        tag, content = _variant(tree)
        deeper = depth + 1
        match tag:
            case "Column":
                special = apply("[[", Symbol(".data"), constant(content))
                return special if is_special(content) else Symbol(content)
            case "Literal":
                values = _evaluated(tree)
                if values.dtype.is_integer() and len(values) and not values.has_nulls():
                    return combine([constant(value) for value in values])
                return literal(values)
            case "Alias":
                return self.value(content[0], deeper)
            case "Len":
                return apply("n")
            case "BinaryExpr" if content["op"] in _OPERATORS:
                sides = (self.value(content[side], deeper) for side in ("left", "right"))
                return apply(_OPERATORS[content["op"]], *sides)
            case "Ternary":
                return self.cases(tree, deeper)
            case "Agg":
                return self.aggregate(*_variant(content), deeper)
            case "Cast":
                target = _evaluated({"Cast": content | {"expr": _tree(pl.lit(None))}}).dtype
                return self.cast(self.value(content["expr"], deeper), target)
            case "Function":
                inputs = [self.value(each, deeper) for each in content["input"]]
                return self.function(content["function"], inputs)
        raise _no_form(self.source)

    def cases(self, tree: Any, depth: int) -> Node:
        branches = []
        while isinstance(tree, dict) and "Ternary" in tree:
            test, result = (self.value(tree["Ternary"][k], depth) for k in ("predicate", "truthy"))
            branches.append(apply("~", test, result))
            tree = tree["Ternary"]["falsy"]
        return apply("case_when", *branches, **{".default": self.value(tree, depth)})

    def aggregate(self, name: str, content: Any, depth: int) -> Node:
        skipping = {"na.rm": constant(True)}
        if name in _SPREADS and content[1] == 1:
            return apply(_SPREADS[name], self.value(content[0], depth), **skipping)
        if name not in _AGGREGATES:
            raise _no_form(self.source)
        operand = content["input"] if name in ("Min", "Max") else content
        return apply(name.lower(), self.value(operand, depth), **skipping)

    def cast(self, operand: Node, dtype: pl.DataType) -> Node:
        if isinstance(dtype, pl.Enum):
            maker = "ordered" if is_ordered(dtype) else "factor"
            return apply(maker, operand, levels=literal(list(levels_of(dtype))))
        if dtype.is_integer():
            return apply("as.integer", operand)
        casts = {pl.Float64: "as.double", pl.String: "as.character", pl.Boolean: "as.logical"}
        for known, function in casts.items():
            if dtype == known:
                return apply(function, operand)
        raise _no_form(self.source)

    def function(self, function: Any, inputs: list[Node]) -> Node:
        name, options = _variant(function)
        last = inputs[-1].value if inputs and isinstance(inputs[-1], Constant) else None
        if name == "Log" and last in (math.e, 2, 10):
            return apply("log" if last == math.e else f"log{last:g}", inputs[0])
        if name == "Round" and options["mode"] == "HalfToEven":
            return apply("round", inputs[0], constant(options["decimals"]))
        if name == "Shift" and isinstance(last, int):
            return apply("lag" if last >= 0 else "lead", inputs[0], constant(abs(last)))
        if (key := _function_key(function)) not in _FUNCTIONS:
            raise _no_form(self.source)
        return _filled(parse_expression(_FUNCTIONS[key]), inputs)

    def selector(self, tree: Any) -> Node:
        match _variant(tree):
            case "Wildcard", _:
                return apply("everything")
            case "ByName", {"names": names, "strict": strict}:
                return apply("all_of" if strict else "any_of", literal(names))
            case "Matches", str(pattern):
                exactly = {"ignore.case": constant(False), "perl": constant(True)}
                return apply("matches", constant(pattern), **exactly)
            case "ByDType", str(kind) | {"AnyOf": [str(kind)]} if kind in _TYPE_TESTS:
                return apply("where", parse_expression(_TYPE_TESTS[kind]))
            case "Difference", [kept, dropped]:
                return apply("&", self.selector(kept), apply("!", self.selector(dropped)))
            case "Union" | "Intersect" as operator, [first, second]:
                symbol = "|" if operator == "Union" else "&"
                return apply(symbol, self.selector(first), self.selector(second))
        raise _no_form(self.source)
