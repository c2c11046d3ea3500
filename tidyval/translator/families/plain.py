"""Calls that become plain Python, numpy or polars wherever that has R's meaning."""

from dataclasses import replace

import numpy as np

from tidyval import rbase
from tidyval.rlang.syntax.nodes import Apply, Argument, Constant, Node, Symbol
from tidyval.rsample.split import Split
from tidyval.translator.calls import Call, rule
from tidyval.translator.code import (
    POLARS,
    Code,
    Kind,
    as_list,
    number,
    stored,
)
from tidyval.translator.families.base import as_numpy
from tidyval.translator.families.tidyval_calls import leading, library_call
from tidyval.translator.translator import Translator, as_call
from tidyval.translator.tree import (
    call_of,
    flag_of,
    is_call,
    name_of,
    number_of,
    operand_of,
    operands_of,
    part_name,
    string_of,
)

_ALWAYS_DEFINED = ("exp", "abs")
_WHOLE_PART = "whole part"
_LONGEST = 100_000
"""R writes numbers from here on like 1e+05, so they have to stay doubles."""


@rule("seq", "seq.int")
def _sequence(t: Translator, call: Call) -> Code:
    """numpy's spelling is taken only if it gives the very same doubles."""
    given = call.match(("from", "to", "by", "length.out"), spelling=str)
    known = {key: n for key, node in given.given.items() if (n := number_of(node)) is not None}
    general = call.changed(call.arguments, "seq")
    start, end, size = known.get("from"), known.get("to"), known.get("length.out")
    if start is None or end is None or len(known) < len(call.operands) or len(known) > 3:
        return library_call(t, general)
    step = known.get("by", 1 if start <= end else -1)
    if not (step and 0 <= (end - start) / step < _LONGEST and 2 <= (size or 2) < _LONGEST):
        return library_call(t, general)
    is_whole = all(float(n).is_integer() and abs(n) < _LONGEST for n in (start, end, step))
    if size is None and is_whole:
        ends = f"{int(start)}, {int(end + np.sign(step))}" + (f", {int(step)}" if step != 1 else "")
        return Code(f"range({ends})", Kind.RANGE, positions=min(start, end) >= 1)
    values = rbase.seq(start, end, known.get("by"), size).to_numpy()
    first, last, count = number(start), number(values[-1].item()), len(values)
    if np.array_equal(values, np.linspace(start, values[-1], count)):
        return Code(f"pl.Series(np.linspace({first}, {last}, {count}))", Kind.SERIES)
    if np.array_equal(values, start + float(step) * np.arange(count)):
        return Code(f"pl.Series({first} + {float(step)} * np.arange({count}))", Kind.SERIES)
    return library_call(t, general)


def _written_value(t: Translator, node: Node | None) -> Code | None:
    is_written = number_of(node) is not None or (
        isinstance(node, Constant) and node.value is not None
    )
    code = t.raw(node) if node is not None and is_written else None
    return None if code is None or code.scientific else code


def _written_list(t: Translator, node: Node | None) -> str | None:
    """Values of one kind, from which polars can tell the type."""
    whole = as_call(node)
    is_joined = whole is not None and whole.name == "c" and not any(dict(whole.arguments))
    codes = [
        _written_value(t, each) for each in (whole.operands if whole and is_joined else [node])
    ]
    kinds = {code and code.kind for code in codes}
    return as_list(codes) if len(kinds) == 1 and None not in kinds else None


@rule("rep")
def _repeated(t: Translator, call: Call) -> Code:
    given = call.match(("x", "times"))
    listed, times = _written_list(t, given.get("x")), given.get("times")
    is_count = isinstance(times, Symbol | Constant) or is_call(times, "nrow", "length")
    is_plain = listed and is_count and not given.dots and t.mask is None
    if times and is_plain and (count := t.raw(times)).kind is Kind.WHOLE:
        return Code(f"pl.Series({listed} * {count})", Kind.SERIES)
    return library_call(t, call)


@rule(_WHOLE_PART)
def _whole_part(t: Translator, call: Call) -> Code:
    """R cuts the fraction off a size, as in `sample(n, 0.7 * n)`."""
    size = t.computed(call.bind("x")["x"])
    if size.kind in (Kind.WHOLE, Kind.NULL):
        return size
    return Code(f"int({size}.item())" if size.kind is Kind.SERIES else f"int({size})", Kind.WHOLE)


@rule("sample", "sample.int")
def _sample(t: Translator, call: Call) -> Code:
    """Positions that are drawn can index a frame with no further check."""
    first = call.match(("n" if call.name == "sample.int" else "x",)).given.values()
    node = next(iter(first), None)
    if node is None:
        return library_call(t, call)
    ends = operands_of(node, ":", 2)
    count = ends[1] if ends and number_of(ends[0]) == 1 else operand_of(node, "seq_len")
    counted = as_call(count)
    if count is not None and (number_of(count) or (counted and counted.name in ("nrow", "length"))):
        arguments = [(key, count if value is node else value) for key, value in call.arguments]
        call, node = call.changed(arguments, "sample.int"), count
    subject, call = t.raw(node), leading(call, node)
    size = call.match(("x", "size")).get("size")
    if size is not None and not float(number_of(size) or 0.5).is_integer():
        whole = call_of(_WHOLE_PART, size, like=size)
        call = call.changed([(key, whole if v is size else v) for key, v in call.arguments])
    code = library_call(t, call, subject)
    are_positions = subject.kind is Kind.WHOLE or subject.positions or call.name == "sample.int"
    are_positions |= bool(ends) and number_of(ends[0]) == 1 and subject.kind is Kind.RANGE
    are_flags = bool(operands_of(node, "c")) and None not in map(flag_of, operands_of(node, "c"))
    if are_flags:
        return replace(stored(code), logical=True, complete=True)
    return Code(code.text, code.kind, positions=are_positions)


@rule("sqrt", "log", "log10", "sin", "cos", *_ALWAYS_DEFINED)
def _of_each_number(t: Translator, call: Call) -> Code:
    if len(call.operands) != 1 or call.arguments[0][0]:
        return library_call(t, call)
    x = t.raw(call.operands[0])
    if x.kind in (Kind.NUMBER, Kind.WHOLE):
        return (
            Code(f"abs({x})", x.kind)
            if call.name == "abs"
            else Code(f"np.{call.name}({x})", Kind.NUMBER)
        )
    # polars' own log10 of 1000 is not quite 3.
    if x.kind not in POLARS or x.logical or call.name == "log10":
        return library_call(t, call, x)
    as_missing = "" if call.name in _ALWAYS_DEFINED else ".fill_nan(None)"
    return Code(f"{x}.{call.name}(){as_missing}", x.kind)


@rule("ifelse")
def _either_value(t: Translator, call: Call) -> Code:
    given = call.bind("test yes no")
    yes, no = (_written_value(t, given[key]) for key in ("yes", "no"))
    if yes is None or no is None or yes.kind is not no.kind:
        return library_call(t, call)
    test = t.raw(given["test"])
    if test.kind not in POLARS or not test.logical:
        return library_call(t, leading(call, given["test"]), test)
    text = f"{test}.replace_strict({{True: {yes}, False: {no}}})"
    return Code(text, test.kind, logical=yes.kind is Kind.FLAG)


@rule("sum")
def _sum(t: Translator, call: Call) -> Code:
    given = call.bind("... na.rm?")
    if len(given.dots) != 1 or given.dots[0][0] or given.dots[0][1] == Symbol("..."):
        whole = Apply(
            Symbol("c", call.node.span), tuple(Argument(*a) for a in given.dots), call.node.span
        )
        options = [("na.rm", given["na.rm"])] if "na.rm" in given.given else []
        return library_call(t, call.changed([(None, whole), *options]))
    node = given.dots[0][1]
    x = t.raw(node)
    if x.kind is Kind.SERIES and x.logical and x.text.endswith(".is_null()"):
        return Code(x.text.removesuffix("is_null()") + "null_count()", Kind.WHOLE)
    if x.kind is Kind.COLUMN and x.logical and (x.complete or flag_of(given.get("na.rm"))):
        assert t.mask is not None
        t.mask.spans_rows = True
        return Code(f"{x}.cast(pl.Int64).sum()", Kind.SUMMARY)
    if x.kind is Kind.SERIES and x.logical and (x.complete or flag_of(given.get("na.rm"))):
        return Code(f"{stored(x)}.sum()", Kind.WHOLE)
    if len(call.operands) == 1 and not x.logical and (numbers := as_numpy(x, node)):
        return Code(f"{numbers}.sum()", Kind.NUMBER)
    return library_call(t, leading(call, node), x)


@rule("runif", "rnorm", "rexp")
def _drawn(t: Translator, call: Call) -> Code:
    code = library_call(t, call)
    return (
        replace(code, inner=Code("", Kind.NUMBER), complete=True)
        if code.kind is Kind.ARRAY
        else code
    )


@rule("complete.cases", "duplicated", "sample.split")
def _flags(t: Translator, call: Call) -> Code:
    """The flags of `sample.split` for a frame are as many as its columns, and are recycled."""
    code = library_call(t, call)
    is_whole = call.name != "sample.split" or any(is_call(node, "$") for node in call.operands[:1])
    return replace(code, logical=True, complete=is_whole)


@rule("which")
def _where_true(t: Translator, call: Call) -> Code:
    x = t.raw(call.operands[0]) if len(call.operands) == 1 else None
    if x is not None and x.kind is Kind.SERIES and x.logical:
        return Code(f"({x}.arg_true().cast(pl.Int64) + 1)", Kind.SERIES, complete=True)
    return library_call(t, call, x)


@rule("which.min", "which.max")
def _first_extreme(t: Translator, call: Call) -> Code:
    x = t.raw(call.bind("x")["x"])
    if x.kind is Kind.SERIES and not x.logical:
        return Code(f"({x}.arg_{call.name.removeprefix('which.')}() + 1)", Kind.WHOLE)
    return library_call(t, call, x)


@rule("unique")
def _distinct(t: Translator, call: Call) -> Code:
    x = t.raw(call.operands[0]) if len(call.operands) == 1 else None
    if x is not None and x.kind is Kind.SERIES:
        return x.written(f"{x}.unique(maintain_order=True)")
    return library_call(t, call, x)


@rule("cor")
def _correlation(t: Translator, call: Call) -> Code:
    """Of two vectors. In numpy a NaN spreads as NA does."""
    is_pair = [name for name, _ in call.arguments] == [None, None] and t.mask is None
    if is_pair and all(isinstance(part, Symbol) or part_name(part) for part in call.operands):
        x, y = map(t.raw, call.operands)
        if x.kind is y.kind is Kind.SERIES and not (x.logical or y.logical):
            return Code(f"np.corrcoef({x}, {y})[0, 1]", Kind.NUMBER)
    return library_call(t, call)


@rule("as.numeric", "as.integer")
def _flags_as_numbers(t: Translator, call: Call) -> Code:
    if "data" in dict(call.arguments):
        given = call.bind("x data")
        split, rows = t.whole_object(given["x"]), t.computed(given["data"])
        return Code(f"rbase.rows_of({split}, {rows})", Kind.SERIES, positions=True)
    # R passes over any other argument.
    call = call.changed([a for a in call.arguments if a[0] in (None, "x")])
    x = t.raw(call.operands[0]) if len(call.operands) == 1 else None
    if x is not None and x.cls is Split:
        return Code(f"rbase.rows_of({x})", Kind.SERIES, positions=True)
    dtype = "pl.Float64" if call.name == "as.numeric" else "pl.Int64"
    if x is not None and x.kind in POLARS and x.logical:
        return Code(f"{x}.cast({dtype})", x.kind, complete=x.complete)
    if x is not None and x.kind is Kind.SERIES and is_call(call.operands[0], "factor", "as.factor"):
        return Code(f"({x}.to_physical().cast({dtype}) + 1)", Kind.SERIES)
    kept = (Kind.WHOLE, Kind.NUMBER) if call.name == "as.numeric" else (Kind.WHOLE,)
    return x if x is not None and x.kind in kept else library_call(t, call, x)


@rule("round", "floor", "ceiling")
def _to_whole(t: Translator, call: Call) -> Code:
    """numpy and polars also round a half to the even number."""
    x = t.raw(call.operands[0]) if len(call.operands) == 1 else None
    if x is not None and x.kind in (Kind.NUMBER, Kind.WHOLE):
        return Code(f"np.{call.name.removesuffix('ing')}({x})", Kind.NUMBER)
    if x is not None and x.kind in POLARS and not x.logical and not t.may_have_dates:
        return Code(f"{x}.{call.name.removesuffix('ing')}()", x.kind)
    return library_call(t, call, x)


@rule("as.factor")
def _as_factor(t: Translator, call: Call) -> Code:
    """`tv.factor` differs only in that it drops a factor's unused levels."""
    node = call.bind("x")["x"]
    x, name = t.raw(node), part_name(node) or "."
    is_as_read = (
        t.has_only_text_files and not t.known_columns and not t.loaders and not name.startswith(".")
    )
    is_new = (
        is_as_read
        and t.factor_counts[name] <= 1
        and "pred" not in name.lower()
        and not t.makes_unnamed_factors
    )
    made = t.values.get(name_of(node) or "", node) if len(t.scopes) == 1 and not t.mask else node
    is_new |= is_call(made, "ifelse") or x.strings or name == "cluster"
    if x.kind is Kind.SERIES and (x.logical or x.complete or x.positions or is_new):
        return Code(f"tv.factor({x})", Kind.SERIES)
    return library_call(t, call, x)


@rule("cat")
def _written_text(t: Translator, call: Call) -> Code:
    """Python would write numbers and vectors otherwise."""
    texts = [None if name else string_of(node) for name, node in call.arguments]
    if not texts or not all(texts):
        return library_call(t, call)
    whole = " ".join(map(str, texts))
    arguments = repr(whole[:-1]) if whole.endswith("\n") else f"{whole!r}, end=''"
    return Code(f"print({arguments})", Kind.NOTHING)
