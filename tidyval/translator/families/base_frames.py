"""Base R's calls that make frames, join them, and evaluate code among their columns."""

import re
from dataclasses import replace

from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.nodes import Constant, Node, Symbol
from tidyval.rlang.syntax.walk import summands, symbols
from tidyval.translator.calls import Call, rule
from tidyval.translator.chunk_options import known_strings
from tidyval.translator.code import (
    SCALARS,
    Code,
    Kind,
    Untranslatable,
    as_arguments,
    as_dict,
    stored,
    ungrouped,
)
from tidyval.translator.families.dplyr import filtered, selected
from tidyval.translator.families.graphics import made
from tidyval.translator.families.indexing import numbered
from tidyval.translator.families.model_parts import parts_named
from tidyval.translator.families.tibble import converted_to_frame, frame_of_columns
from tidyval.translator.families.tidyval_calls import library_call
from tidyval.translator.masks import rows_variable
from tidyval.translator.tibbles import is_tibble
from tidyval.translator.translator import Mask, Scope, Translator
from tidyval.translator.tree import (
    call_of,
    descendants,
    flag_of,
    is_call,
    name_of,
    number_of,
    operands_of,
    operands_of_assignment,
    string_of,
)

_OPTIONS = ("stringsAsFactors", "check.names", "row.names")


@rule("expand.grid")
def _expand_grid(t: Translator, call: Call) -> Code:
    """Vectors with no name are numbered."""
    given = call.bind("... stringsAsFactors? KEEP.OUT.ATTRS?")
    as_factors = flag_of(given.get("stringsAsFactors")) is not False
    as_text = "" if as_factors else ".cast({pl.selectors.enum(): pl.String})"
    if len(given.dots) == 1 and not given.dots[0][0]:
        listed = t.computed(given.dots[0][1])
        return Code(f"rbase.expand_dot_grid(**{listed}){as_text}", Kind.FRAME)
    columns = [(name or f"Var{at}", node) for at, (name, node) in enumerate(given.dots, 1)]
    values = {name: code for name, node in columns if (code := _plain_values(t, node))}
    if columns and len(values) == len(columns):
        words = {name: known_strings(node) for name, node in columns if as_factors}
        return _crossed(t, values, {name: found for name, found in words.items() if found})
    grid = library_call(t, call.changed(columns))
    return grid.written(f"{grid}{as_text}")


def _plain_values(t: Translator, node: Node) -> Code | None:
    """Strings or flags that are written out, or numbers that are computed from no vector."""
    is_written = bool(known_strings(node)) or all(
        flag_of(part) is not None for part in operands_of(node, "c") or [node]
    )
    has_text = any(string_of(part) is not None for part in descendants(node))
    is_listing = is_call(node, "c", ":", "seq", "^", "*", "/", "(", "exp")
    is_listing |= number_of(node) is not None
    is_plain = is_written or (is_listing and not (has_text or symbols(node)))
    code = t.raw(node) if is_plain else Code("")
    code = code if code.kind is Kind.RANGE else stored(code)
    return code if code.kind in (Kind.RANGE, Kind.SERIES) or code.is_present else None


def _crossed(t: Translator, columns: dict[str, Code], levels: dict[str, list[str]]) -> Code:
    """The first column varies fastest."""
    varying = [name for name, code in columns.items() if code.kind not in SCALARS]
    factors = {name: f"pl.Enum({list(dict.fromkeys(words))})" for name, words in levels.items()}
    cast = f".cast({as_dict(factors)})" if factors else ""
    if len(varying) < 2:
        return Code(f"pl.DataFrame({as_dict(columns)}){cast}", Kind.FRAME)
    row = {name: t.names.of(name) if name in varying else code for name, code in columns.items()}
    loops = (f"for {row[name]} in {_bare(columns[name])}" for name in reversed(varying))
    rows = f"[{as_dict(row)} {' '.join(loops)}]"
    return Code(f"pl.DataFrame({rows}, infer_schema_length=None){cast}", Kind.FRAME)


def _bare(code: Code) -> str:
    """A list that is written out needs no series around it to be looped over."""
    found = re.fullmatch(r"pl\.Series\((\[[^][]*\])(, dtype=pl\.Float64)?\)", code.text)
    return found[1] if found else code.text


def _titled(t: Translator, name: str | None, node: Node) -> Node:
    """`cbind` names a vector's column after its argument, or else after its variable."""
    title = name or (node.name if isinstance(node, Symbol) and node.name != "..." else None)
    title = None if _is_frame(t, node) else title
    return (
        call_of("titled", node, Constant(title, "character", node.span), like=node)
        if title
        else node
    )


@rule("data.frame")
def _data_frame(t: Translator, call: Call) -> Code:
    options = {key: node for key, node in call.arguments if key in _OPTIONS}
    columns = call.changed([a for a in call.arguments if a[0] not in _OPTIONS])
    flags = {key: flag_of(node) for key, node in options.items() if key != "row.names"}
    call.refuse_extra([(key, options[key]) for key, flag in flags.items() if flag is None])
    checks_names, frame = flags.get("check.names") is not False, Code("pl.DataFrame()", Kind.FRAME)
    frame = frame_of_columns(t, columns, checks_names=checks_names) if columns.operands else frame
    if not checks_names and frame.text.startswith("rbase.data_frame("):
        frame = frame.written(f"{frame.text[:-1]}, _check_names=False)")
    if flags.get("stringsAsFactors"):
        frame = frame.written(f"rbase.strings_as_factors({frame})")
    if "row.names" not in options:
        return frame
    names = t.computed(options["row.names"])
    if names.kind is Kind.NULL and frame.text.startswith("pl."):
        return frame
    is_column = names.kind is Kind.WHOLE or string_of(options["row.names"]) in dict(
        columns.arguments
    ).keys() - {None}
    return frame.written(f"rbase.{'column_to' if is_column else 'with'}_rownames({frame}, {names})")


@rule("as.data.frame", "as.data.frame.table")
def _as_data_frame(t: Translator, call: Call) -> Code:
    if string_of(dict(call.arguments).get("data")) in ("analysis", "assessment"):
        given = call.bind("x data")
        return t.raw(made(str(string_of(given["data"])), call, given["x"]))
    given = call.bind("x ... stringsAsFactors? responseName? xy?")
    call.refuse_extra([*given.dots, *(a for a in given.given.items() if a[0] == "xy")])
    x, as_factors = t.whole_object(given["x"]), flag_of(given.get("stringsAsFactors"))
    if x.kind in (Kind.FRAME, Kind.OBJECT):
        return converted_to_frame(t, call.changed([(None, given["x"])]))
    named = (
        {"responseName": t.computed(given["responseName"])} if "responseName" in given.given else {}
    )
    title = [repr(deparse(given["x"])[:100])] if x.kind is not Kind.LIST else []
    text = f"rbase.as_dot_data_dot_frame({as_arguments([stored(x), *title], named)})"
    if as_factors is False and is_call(given["x"], "table"):
        text += ".cast({pl.selectors.enum(): pl.String})"
    return Code(f"rbase.strings_as_factors({text})" if as_factors else text, Kind.FRAME)


@rule("rbind", "rbind.data.frame")
def _end_to_end(t: Translator, call: Call) -> Code:
    """Names become the rows' names, as do those of variables that hold vectors."""
    arguments = [a for a in call.arguments if a[0] not in ("stringsAsFactors", "make.row.names")]
    if Symbol("...") in call.operands:
        return library_call(t, call.changed(arguments, "rbind"))
    codes = [t.computed(node) for _, node in arguments]
    last = max((at for at, (name, _) in enumerate(arguments) if not name), default=-1)
    has_frame = any(code.kind is Kind.FRAME for code in codes)
    parts: list[object] = []
    for (name, node), code in zip(arguments[: last + 1], codes, strict=False):
        title = name or (node.name if isinstance(node, Symbol) and not has_frame else None)
        is_titled = (
            title and code.kind not in (Kind.FRAME, Kind.NULL, Kind.LIST) and not code.fields
        )
        parts.append(f"rbase.titled({code}, {title!r})" if is_titled else code)
    named = {
        str(name): code
        for (name, _), code in zip(arguments[last + 1 :], codes[last + 1 :], strict=True)
    }
    text = f"rbase.rbind({as_arguments(parts, named)})"
    if call.name != "rbind":
        text = f"rbase.as_dot_data_dot_frame({text})"
    return Code(text, Kind.FRAME if has_frame or call.name != "rbind" else Kind.UNKNOWN)


@rule("within")
def _within(t: Translator, call: Call) -> Code:
    """As in R, new columns come last to first."""
    given = call.bind("data expr")
    frame = t.frame(given["data"])
    changes: list[tuple[str | None, Node]] = []
    for step in operands_of(given["expr"], "{") or [given["expr"]]:
        target, value = operands_of_assignment(step) or (None, step)
        if len(parts := operands_of(target, "[")) == 2:
            target, value = parts[0], made("replace", call, *parts, value)
        if name_of(target) is None:
            raise Untranslatable("within() is covered only for assignments to columns", step)
        changes.append((name_of(target), value))
    old = t.names.of(".d")
    with t.scoped(Scope("lambda", {".d": Code(old, Kind.FRAME)})):
        node: Node = Symbol(".d")
        for name, value in changes:
            node = made("mutate", call, node, **{str(name): value})
        changed = t.raw(node)
    added = list(dict.fromkeys(name for name, _ in changes))[::-1]
    order = f"list(dict.fromkeys([*{old}.columns, *{added}]))"
    return frame.written(f"{frame}.pipe(lambda {old}: {changed}.select({order}))")


@rule("table")
def _table(t: Translator, call: Call) -> Code:
    """A variable gives its name to its dimension."""
    arguments = [
        ("useNA", Constant("ifany", "character")) if a == ("exclude", Constant(None, "NULL")) else a
        for a in call.arguments
    ]
    call.refuse_extra([a for a in arguments if a[0] in ("exclude", "deparse.level")])
    factors = [a for a in arguments if a[0] not in ("useNA", "dnn")]
    titles = [name or (node.name if isinstance(node, Symbol) else "") for name, node in factors]
    is_whole = (
        len(factors) == 1
        and not factors[0][0]
        and t.raw(factors[0][1]).kind not in (Kind.SERIES, Kind.COLUMN)
    )
    is_plain = is_whole or "dnn" in dict(arguments) or not any(titles)
    options = [a for a in arguments if a not in factors]
    if not is_plain and all(titles) and len(set(titles)) == len(titles):
        arguments = [
            *((title, node) for title, (_, node) in zip(titles, factors, strict=True)),
            *options,
        ]
    elif not is_plain:
        named = made("c", call, *(Constant(title, "character") for title in titles))
        arguments = [*((None, node) for _, node in factors), *options, ("dnn", named)]
    return library_call(t, call.changed(arguments))


@rule("ftable")
def _flat_table(t: Translator, call: Call) -> Code:
    """It is shown as any other table is."""
    return t.raw(
        call.operands[0] if len(call.operands) == 1 else made("table", call, *call.operands)
    )


@rule("xtabs")
def _cross_table(t: Translator, call: Call) -> Code:
    given = call.bind("formula data?")
    *weights, right = operands_of(given["formula"], "~") or [Symbol(".")]
    if Symbol(".") in summands(right):
        raise Untranslatable("xtabs() is covered only for a formula that names its factors")
    columns = {deparse(term): term for term in summands(right)}
    counted = made("weighted_table" if weights else "table", call, *weights, **columns)
    return t.raw(made("with", call, given["data"], counted) if "data" in given.given else counted)


@rule("cbind")
def _side_by_side(t: Translator, call: Call) -> Code:
    """Python's keywords come last, so an earlier named column becomes a frame to keep its place."""
    last = max((at for at, (name, _) in enumerate(call.arguments) if not name), default=0)
    titled = [(None, _titled(t, *argument)) for argument in call.arguments[: last + 1]]
    rest = [
        a
        for a in call.arguments[last + 1 :]
        if a[0] != "stringsAsFactors" or flag_of(a[1]) is not False
    ]
    code = library_call(t, call.changed([*titled, *rest]))
    has_frame = any(_is_frame(t, node) for node in call.operands)
    return Code(code.text, Kind.FRAME) if has_frame else code


def _is_frame(t: Translator, node: Node) -> bool:
    known = t.variable(node.name) if isinstance(node, Symbol) and t.mask is None else None
    return known is not None and known.kind is Kind.FRAME


@rule("subset")
def _subset(t: Translator, call: Call) -> Code:
    given = call.bind("x subset? select? drop?")
    x = t.whole_object(given["x"])
    if x.kind in (Kind.SERIES, Kind.LITERAL, Kind.RANGE):
        return t.raw(made("[", call, given["x"], made("which", call, given["subset"])))
    frame = t.frame(given["x"])
    if "subset" in given.given and t.reads_row_names and not is_tibble(t, given["x"]):
        rows = t.raw(made("with", call, given["x"], made("which", call, given["subset"])))
        frame = frame.written(f"{numbered(t, frame, given['x'])}[{rows} - 1]")
    elif "subset" in given.given:
        frame = filtered(t, frame, [given["subset"]], ())
    frame = selected(t, frame, [given["select"]]) if "select" in given.given else frame
    if "drop" not in given.given or flag_of(given["drop"]) is False:
        return frame
    return Code(f"rbase.drop({frame})")


@rule("with")
def _with(t: Translator, call: Call) -> Code:
    given = call.bind("data expr")
    listed = t.variable(name_of(given["data"]) or "") if t.mask is None else None
    if listed is not None and listed.fields:
        parts = {name: code.written(f"{listed}[{name!r}]") for name, code in listed.fields}
        with t.scoped(Scope("lambda", parts)):
            return t.raw(given["expr"])
    if listed is not None and listed.kind is Kind.OBJECT and listed.cls is not None:
        with t.scoped(Scope("lambda", parts_named(listed, symbols(given["expr"])))):
            return t.raw(given["expr"])
    frame = t.frame(given["data"])
    rows = frame.text if frame.text.isidentifier() else rows_variable(t)
    with t.masked(Mask(rows, len(t.scopes))):
        code = t.raw(given["expr"])
    code = replace(code, inner=None) if code.kind is Kind.NOTHING else ungrouped(stored(code))
    return code if rows == frame.text else code.written(f"{frame}.pipe(lambda {rows}: {code})")
