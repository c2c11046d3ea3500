"""Base R's calls that have a plainer form than a run-time helper, or none to be given."""

import re
from dataclasses import replace

from tidyval.parsnip.training import ModelFit
from tidyval.rlang.syntax.nodes import Apply, Constant, Node, Symbol
from tidyval.translator.calls import Call, rule
from tidyval.translator.code import (
    EXPRESSIONS,
    POLARS,
    SCALARS,
    Code,
    HeldName,
    Kind,
    NeedsData,
    Untranslatable,
    as_arguments,
    as_dict,
    as_in_python,
    as_list,
    on_show,
    stored,
)
from tidyval.translator.families.indexing import numbered
from tidyval.translator.families.tidyval_calls import leading, library_call
from tidyval.translator.translator import Translator
from tidyval.translator.tree import (
    call_of,
    flag_of,
    is_call,
    name_of,
    operand_of,
    operands_of,
    part_name,
    unbracketed,
)
from tidyval.workflows import Workflow

_SHAPE = {"nrow": "height", "ncol": "width"}
# R's function, and the polars method that means the same once missing values are dropped.
_SKIPPING = {"mean": "mean", "median": "median", "sd": "std"}
_BY_NUMPY = {"mean": "{}.mean()", "median": "np.median({})", "sd": "{}.std(ddof=1)"}
_BY_NUMPY |= {"min": "{}.min()", "max": "{}.max()"}
# tidymodels and caret give these names to columns of doubles.
_OF_DOUBLES = {
    ".estimate", "estimate", "mean", "std_err", ".pred", ".resid", ".fitted", "p.value", "RMSE",
    "Rsquared", "MAE", "Accuracy", "Kappa", "ROC", "residuals", "fitted.values",
}  # fmt: skip


def _is_missing(node: Node) -> bool:
    return isinstance(node, Constant) and node.value is None and node.type != "NULL"


@rule("c")
def _combine(t: Translator, call: Call) -> Code:
    names = [name for name, _ in call.arguments]
    if Symbol("...") in call.operands:
        return library_call(t, call)
    if any(names) and not (all(names) and len(set(names)) == len(names)):
        return Code(f"rbase.unlist({_list(t, call)}, recursive=False)")
    codes = [t.computed(value) if name else t.raw(value) for name, value in call.arguments]
    if any(code.kind in EXPRESSIONS for code in codes):
        raise NeedsData
    present = [code for code, v in zip(codes, call.operands, strict=True) if not _is_missing(v)]
    kinds = {Kind.NUMBER if code.kind is Kind.WHOLE else code.kind for code in present}
    if not codes:
        return Code("None", Kind.NULL)
    if len(kinds) == 1 and kinds <= SCALARS:
        if all(names) and len(set(names)) == len(names):
            return Code(as_dict(dict(zip(map(str, names), codes, strict=True))), Kind.NAMED)
        if not any(names) and len(codes) == 1:
            return codes[0]
        if not any(names) and all(code.is_present for code in present):
            return _literal(codes, present)
        if not any(names) and kinds == {Kind.NUMBER}:
            text = f"pl.Series({as_list(codes)}, dtype=pl.Float64).fill_nan(None)"
            return Code(text, Kind.SERIES, inner=Code("", Kind.NUMBER))
    if names == [None] and codes[0].kind in (Kind.SERIES, Kind.RANGE, Kind.ARRAY):
        return stored(codes[0])
    positional = [stored(code) for name, code in zip(names, codes, strict=True) if not name]
    named = {name: code for name, code in zip(names, codes, strict=True) if name}
    is_vector = not named and kinds <= {*SCALARS, Kind.SERIES, Kind.LITERAL, Kind.RANGE, Kind.ARRAY}
    return Code(
        f"rbase.c({as_arguments(positional, named)})", Kind.SERIES if is_vector else Kind.UNKNOWN
    )


def _literal(codes: list[Code], present: list[Code]) -> Code:
    kinds = [code.kind for code in present]
    # As integers, large numbers would overflow, and be written otherwise than in R.
    is_large = any(
        c.scientific or (c.kind is Kind.WHOLE and len(c.text) > 9 and c.text.strip("(-)").isdigit())
        for c in present
    )
    inner = Code("", Kind.NUMBER if Kind.NUMBER in kinds or is_large else kinds[0])
    items = (
        None if c.text == "math.nan" else f"{c}.0" if is_large and c.text.isdigit() else c
        for c in codes
    )
    are_positions = all(code.text.isdigit() and code.text != "0" for code in codes) and not is_large
    return Code(as_list(items), Kind.LITERAL, inner=inner, positions=are_positions)


@rule("list")
def _list(t: Translator, call: Call) -> Code:
    names = [name for name, _ in call.arguments]
    if call.operands == [Symbol("...")] and (dots := t.variable("...")):
        return Code(f"rbase.c(list({dots.text[1:]}), {t.names.of('.options')})")
    codes = [t.computed(value) for value in call.operands]
    if not codes:
        return Code("[]", Kind.LIST, fields=())
    if not any(names):
        same = len({code.written("") for code in codes}) == 1
        return Code(as_list(codes), Kind.LIST, inner=codes[0].written("") if same else None)
    if not all(names) or len(set(names)) < len(names):
        return Code(f"rbase.listed({as_list(codes)}, {[name or '' for name in names]})")
    items = dict(zip(filter(None, names), codes, strict=True))
    is_written = not any(isinstance(name, HeldName) for name in items)
    fields = tuple((name, code.written("")) for name, code in items.items())
    return Code(as_dict(items), fields=fields if is_written else None)


@rule("vector")
def _empty_vector(t: Translator, call: Call) -> Code:
    given = call.bind("mode? length?")
    mode = t.computed(given["mode"]).text.strip("'") if "mode" in given.given else "logical"
    size = t.computed(given["length"]) if "length" in given.given else 0
    if mode not in ("list", "numeric", "double", "integer", "logical", "character"):
        raise Untranslatable("vector() is not covered with this mode")
    if mode == "list":
        return Code(f"([None] * {size})", Kind.LIST)
    return Code(f"rbase.{mode.replace('double', 'numeric')}({size})", Kind.SERIES)


@rule(*_SHAPE, "dim")
def _shape(t: Translator, call: Call) -> Code:
    x = t.whole_object(call.bind("x")["x"])
    if x.kind is Kind.UNKNOWN and call.name == "nrow":
        return Code(f"len({x})", Kind.WHOLE)
    if x.kind is not Kind.FRAME:
        return library_call(t, call, x)
    if call.name == "dim":
        return Code(f"{x}.shape", Kind.LITERAL)
    return Code(f"{x}.{_SHAPE[call.name]}", Kind.WHOLE)


@rule("names", "colnames")
def _names(t: Translator, call: Call) -> Code:
    x = t.whole_object(call.bind("x")["x"])
    if x.kind is Kind.FRAME:
        return Code(f"{x}.columns", Kind.LITERAL, inner=Code("", Kind.STRING))
    if x.kind is Kind.OBJECT:
        raise Untranslatable(f"{call.name}() is not covered for a model or a result")
    return library_call(t, call, x)


@rule("length")
def _length(t: Translator, call: Call) -> Code:
    x = t.raw(call.bind("x")["x"])
    if x.kind is Kind.FRAME and not is_call(call.operands[0], "[", "model.matrix", "is.na"):
        return Code(f"{x}.width", Kind.WHOLE)
    is_sized = x.kind in (Kind.SERIES, Kind.LITERAL, Kind.RANGE, Kind.LIST)
    return Code(f"len({x})", Kind.WHOLE) if is_sized else library_call(t, call, x)


@rule("seq_len", "seq_along")
def _counting(t: Translator, call: Call) -> Code:
    x = call.bind("x")["x"]
    if call.name == "seq_along":
        count = _length(t, call.changed([(None, x)], "length"))
    elif (count := t.computed(x)).kind is not Kind.WHOLE:
        return Code(f"rbase.seq(1, by=1, length_out={count} // 1)", Kind.SERIES)
    return Code(f"range(1, {count} + 1)", Kind.RANGE, positions=True)


@rule("is.na")
def _is_na(t: Translator, call: Call) -> Code:
    x = t.raw(call.bind("x")["x"])
    if x.kind in POLARS:
        return Code(f"{x}.is_null()", x.kind, logical=True, complete=True)
    return library_call(t, call, x)


@rule("is.null")
def _is_null(t: Translator, call: Call) -> Code:
    node = call.bind("x")["x"]
    if (parts := operands_of(node, "$", 2)) and (
        frame := t.whole_object(parts[0])
    ).kind is Kind.FRAME:
        return Code(f"({name_of(parts[1])!r} not in {frame}.columns)", Kind.FLAG)
    x = t.computed(node)
    is_constant = x.kind in SCALARS and not x.text.isidentifier()
    return Code("False" if is_constant else f"({x} is None)", Kind.FLAG)


@rule(*_SKIPPING, "min", "max", "range")
def _summary(t: Translator, call: Call) -> Code:
    if Symbol("...") in call.operands:
        call = call.changed(
            [(k, call_of("c", v, like=v) if v == Symbol("...") else v) for k, v in call.arguments]
        )
    given = call.bind("x ... na.rm?")
    if call.name == "mean" and "trim" in dict(given.dots):
        return library_call(t, call.changed(call.arguments, "trimmed_mean"))
    if given.dots and call.name not in _SKIPPING and not any(name for name, _ in given.dots):
        joined = _combine(t, call.changed([(None, given["x"]), *given.dots], "c"))
        options = [("na.rm", given["na.rm"])] if "na.rm" in given.given else []
        return library_call(t, call.changed([(None, given["x"]), *options]), joined)
    x = t.raw(given["x"])
    is_native = call.name in _SKIPPING and x.kind is Kind.COLUMN
    if is_native and flag_of(given.get("na.rm")) and not given.dots:
        assert t.mask is not None
        t.mask.spans_rows = True
        return Code(f"{x}.{_SKIPPING[call.name]}()", Kind.SUMMARY)
    is_averaged = call.name in _SKIPPING and x.kind is Kind.SERIES and not given.dots
    if is_averaged and not x.logical and not t.may_have_dates:
        skips = flag_of(given["na.rm"]) if "na.rm" in given.given else False
        if skips is not None:
            values = x.text.removesuffix(".fill_nan(None)") if not skips else f"{x}.drop_nulls()"
            return Code(_BY_NUMPY[call.name].format(f"{values}.to_numpy()"), Kind.NUMBER)
    if x.kind is Kind.COLUMN and x.complete and call.name == "mean" and not given.dots:
        assert t.mask is not None
        t.mask.spans_rows = True
        return Code(f"{x}.mean()", Kind.SUMMARY)
    is_alone = len(call.operands) == 1 and not (x.logical and call.name not in _SKIPPING)
    if call.name in _BY_NUMPY and is_alone and (numbers := as_numpy(x, given["x"])):
        return Code(_BY_NUMPY[call.name].format(numbers), Kind.NUMBER)
    return library_call(t, leading(call, given["x"]), x)


def as_numpy(x: Code, node: Node) -> str | None:
    """A value that is sure to hold numbers or flags, as an array. There NaN spreads as NA does."""
    if x.kind is Kind.UNKNOWN and is_call(unbracketed(node), "^", "abs") and not x.logical:
        return f"np.asarray({x})"
    if x.kind is not Kind.SERIES:
        return None
    if x.logical:
        return f"{x}.cast(pl.Float64).to_numpy()"
    is_computed = is_call(unbracketed(node), "^", "*", "/", "abs", "sqrt", "log", "exp")
    is_computed |= x.inner == Code("", Kind.NUMBER)
    is_computed |= part_name(node) in _OF_DOUBLES
    return f"{x.text.removesuffix('.fill_nan(None)')}.to_numpy()" if is_computed else None


def correlations_of(t: Translator, node: Node) -> Code | None:
    """`cor(frame)`, for a function that has no need of the rows' names."""
    is_plain = isinstance(node, Apply) and not any(dict(node.arguments)) and t.mask is None
    data = operand_of(node, "cor") if is_plain else None
    frame = Code("") if data is None else t.whole_object(data)
    is_frame = frame.kind is Kind.FRAME and not frame.groups
    return Code(f"{frame}.corr()", Kind.FRAME) if is_frame else None


@rule("na.omit")
def _na_omit(t: Translator, call: Call) -> Code:
    node = call.bind("object")["object"]
    x = numbered(t, t.raw(node), node)
    is_polars = x.kind in (Kind.FRAME, Kind.SERIES)
    return x.written(f"{x}.drop_nulls()") if is_polars else library_call(t, call, x)


@rule("head", "tail")
def _ends(t: Translator, call: Call) -> Code:
    given = call.bind("x n? ...")
    call = call.changed([a for a in call.arguments if a not in given.dots or not a[0]])
    x = t.raw(given["x"])
    if x.cls in (ModelFit, Workflow):
        return Code(x.text, Kind.DISPLAY)
    x = t.as_frame(x) if x.kind is Kind.OBJECT else x
    x = numbered(t, x, given["x"]) if call.name == "tail" else x
    count = t.computed(given["n"]) if "n" in given.given else Code("6", Kind.WHOLE)
    if x.kind in (Kind.FRAME, Kind.SERIES) and count.kind is Kind.WHOLE:
        return x.written(f"{x}.{call.name}({count})")
    return library_call(t, leading(call, given["x"]), x)


@rule("invisible")
def _invisible(t: Translator, call: Call) -> Code:
    x = t.raw(call.bind("x")["x"]) if call.operands else Code("None", Kind.NULL)
    return x if len(t.scopes) > 1 else Code(x.text * (not x.text.isidentifier()), Kind.NOTHING)


_MAY_BE_SEVERAL_PLOTS = re.compile(r"^\(*\w+(?![\w.])| [|/&] |classic\.|graphics\.")
"""A composition's own `show` is not to be relied on."""


@rule("print")
def _print(t: Translator, call: Call) -> Code:
    """Its options only set how the value is laid out."""
    given = call.bind("x ...")
    x = t.raw(given["x"])
    return x if x.kind is Kind.NOTHING else _passing_on(shown(t, x), x)


def _passing_on(showing: Code, x: Code) -> Code:
    """In a pipe or an assignment, `print` and `glimpse` give their argument."""
    if x.kind in (Kind.DISPLAY, Kind.NOTHING, Kind.ROWS):
        return showing
    if x.kind is Kind.PLOT:
        return replace(showing, inner=x.written(f"graphics.drawn({x})"))
    return replace(showing, inner=stored(x).written(f"rbase.printed({stored(x)})"))


def shown(t: Translator, code: Code) -> Code:
    if code.kind in EXPRESSIONS:
        raise NeedsData
    code = stored(code) if code.kind in (Kind.ROWS, Kind.RANGE) else code
    if code.kind is not Kind.PLOT:
        return Code(f"print({as_in_python(on_show(code))})", Kind.NOTHING)
    # A statement that only shows something is guarded as a whole.
    is_plain = t.skipped is None and not t.saves_pictures
    is_plain = is_plain and not _MAY_BE_SEVERAL_PLOTS.search(code.text)
    return Code(f"{code}.show()" if is_plain else f"graphics.draw({code})", Kind.NOTHING)


@rule("message", "warning")
def _message(t: Translator, call: Call) -> Code:
    return shown(
        t, library_call(t, call.changed([a for a in call.arguments if not a[0]], "paste0"))
    )


@rule("glimpse", "str")
def _glimpse(t: Translator, call: Call) -> Code:
    x = t.raw(call.bind("x ...")["x"])
    x = x.inner if x.kind is Kind.NOTHING and x.inner else x
    showing = Code(f"{x}.glimpse()", Kind.NOTHING) if x.kind is Kind.FRAME else shown(t, x)
    return _passing_on(showing, x) if call.name == "glimpse" else showing


@rule("stopifnot")
def _stop_if_not(t: Translator, call: Call) -> Code:
    tests = ", ".join(t.computed(test).text for test in call.operands)
    return Code(f"rbase.stopifnot({tests})", Kind.NOTHING)
