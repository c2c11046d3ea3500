"""Making frames."""

import ast
import re
from dataclasses import replace

from tidyval import WorkflowSet, yardstick
from tidyval.core.names import make_name
from tidyval.rbase.indexing import ROW_FIELDS
from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.nodes import Apply, Argument, Constant, Node, Symbol
from tidyval.rlang.syntax.walk import symbols
from tidyval.translator.calls import Call, as_call, rule
from tidyval.translator.code import (
    EXPRESSIONS,
    SCALARS,
    Code,
    HeldName,
    Kind,
    NeedsData,
    Untranslatable,
    as_arguments,
    as_dict,
    as_list,
    stored,
)
from tidyval.translator.families.predictions import are_predictions_beside_data
from tidyval.translator.families.row_names import with_names_first
from tidyval.translator.families.tidyval_calls import library_call
from tidyval.translator.translator import Scope, Translator
from tidyval.translator.tree import (
    call_of,
    flag_of,
    is_call,
    name_of,
    operands_of,
    string_of,
)

_OPTIONS = ("stringsAsFactors", "row.names", "check.names", ".rows", ".name_repair", *ROW_FIELDS)
_SCORES = ("collect_metrics", "show_best", "metrics", "glance")


@rule("tibble")
def frame_of_columns(t: Translator, call: Call, *, checks_names: bool = True) -> Code:
    """In a tibble, but not in a data.frame, a column can use those before it."""
    arguments = [a for a in call.arguments if a[0] != _OPTIONS[0] or flag_of(a[1]) is not False]
    call.refuse_extra([argument for argument in arguments if argument[0] in _OPTIONS])
    unnamed: list[Code] = []
    named: dict[str, Code] = {}
    for name, node in arguments:
        earlier = [key for key in symbols(node) if key in named and call.name == "tibble"]
        made = t.names.of(".made") if earlier else ""
        columns = {key: Code(f"{made}[{key!r}]", Kind.SERIES) for key in earlier}
        with t.scoped(Scope("lambda", columns)):
            code = t.raw(node)
        code = code if code.kind in (Kind.LITERAL, Kind.RANGE) else stored(code)
        if code.kind in EXPRESSIONS:
            raise NeedsData
        if name or code.kind in (*SCALARS, Kind.SERIES, Kind.LITERAL, Kind.RANGE):
            named[name or deparse(node)] = Code(f"(lambda {made}: {code})") if earlier else code
        elif code.kind is Kind.FRAME and not named:
            unnamed.append(code)
        else:
            # Only the run can tell a vector, which takes this title, from a frame.
            title = node.name if isinstance(node, Symbol) else deparse(node)
            named[title] = Code(f"rbase.Spliced({code})")
    if len(unnamed) + len(named) < len(arguments):
        raise Untranslatable(f"{call.name}() has two columns with one name")
    titled = _as_titled(named, call.name) if checks_names else named
    if not unnamed and titled and (plain := _of_constants(titled) or _of_series(titled)):
        return plain
    if not named and len(unnamed) == 1 and call.name == "tibble":
        return replace(unnamed[0], groups=())
    return Code(f"rbase.{call.name.replace('.', '_')}({as_arguments(unnamed, named)})", Kind.FRAME)


def _as_titled(columns: dict[str, Code], function: str) -> dict[str, Code]:
    """The columns under the names that R gives them. None if only the run can tell those."""
    if function != "data.frame":
        return columns
    titled = {make_name(name): code for name, code in columns.items()}
    is_sure = len(titled) == len(columns) and not any(isinstance(n, HeldName) for n in columns)
    return titled if is_sure else {}


def _written_size(code: Code) -> int | None:
    if code.kind is Kind.RANGE and (ends := re.fullmatch(r"range\(([-\d, ]+)\)", code.text)):
        return len(range(*map(int, ends[1].split(","))))
    listed = ast.parse(code.text, mode="eval").body if code.kind is Kind.LITERAL else None
    return len(listed.elts) if isinstance(listed, ast.List) else None


def _of_constants(columns: dict[str, Code]) -> Code | None:
    """Plain polars for columns that are written out and have one length, or are single values."""
    sizes = {_written_size(c) for c in columns.values() if not (c.kind in SCALARS and c.is_present)}
    if None in sizes or len(sizes) > 1:
        return None
    lists = {name: code.text if sizes else f"[{code}]" for name, code in columns.items()}
    # polars would take a column's type from its first value.
    has_doubles = any(c.inner == Code("", Kind.NUMBER) for c in columns.values())
    return Code(
        f"pl.DataFrame({as_dict(lists)}{', strict=False' if has_doubles else ''})", Kind.FRAME
    )


def _of_series(columns: dict[str, Code]) -> Code | None:
    """Plain polars for one vector, or for several that were computed, beside single values."""
    vectors = [code.kind for code in columns.values() if code.kind not in SCALARS]
    if not (set(vectors) <= {Kind.SERIES} or vectors in ([Kind.RANGE], [Kind.LITERAL])):
        return None
    gaps = [n for n, code in columns.items() if code.kind in SCALARS and not code.is_present]
    if any(columns[name].text == "math.nan" for name in gaps):
        # R's bare NA is a flag.
        return None
    held = {n: stored(code) if code.kind is Kind.LITERAL else code for n, code in columns.items()}
    return Code(f"pl.DataFrame({as_dict(held)}){'.fill_nan(None)' if gaps else ''}", Kind.FRAME)


def _of_cells(t: Translator, cells: list[Node]) -> str:
    """Vectors of one value each make a vector, and anything else a list."""
    codes = list(map(t.computed, cells))
    are_plain = all(code.kind in SCALARS for code in codes)
    return as_list(codes) if are_plain else f"rbase.from_cells({as_list(codes)})"


@rule("tribble")
def _tribble(t: Translator, call: Call) -> Code:
    headers = [operands_of(node, "~", 1) for node in call.operands]
    names = [name_of(header[0]) or "" for header in headers if header]
    cells = call.operands[len(names) :]
    if not all(names or [""]) or len(cells) % len(names) or not all(headers[: len(names)]):
        raise Untranslatable("tribble() needs its headers first, and a whole number of rows")
    step = len(names)
    columns = {name: _of_cells(t, cells[at::step]) for at, name in enumerate(names)}
    return Code(f"rbase.tibble({as_arguments([], columns)})", Kind.FRAME)


@rule("as_tibble", "as.tibble")
def converted_to_frame(t: Translator, call: Call) -> Code:
    given = call.bind("x rownames? stringsAsFactors? .name_repair?")
    repair = given.get(".name_repair")
    if repair is not None and string_of(repair) not in ("minimal", "check_unique"):
        if string_of(repair) == "unique":
            return Code(f"rbase.with_unique_names({t.computed(given['x'])})", Kind.FRAME)
        if not is_call(repair, "~", "function"):
            call.refuse_extra([(".name_repair", repair)])
        plain = call.changed([a for a in call.arguments if a[1] is not repair]).node
        return t.raw(call_of("rename_with", plain, repair, like=call.node))
    if flag_of(given.get("stringsAsFactors")) is not False and "stringsAsFactors" in given.given:
        call.refuse_extra([("stringsAsFactors", given["stringsAsFactors"])])
    if "rownames" in given.given:
        return with_names_first(t, given["x"], t.computed(given["rownames"]))
    x = t.whole_object(given["x"])
    if x.kind is Kind.FRAME:
        return replace(x, groups=())
    if x.kind is Kind.UNKNOWN and not t.spelt.isdisjoint(("table", "xtabs", "conf_mat")):
        return Code(f"rbase.counted_tibble({x})", Kind.FRAME)
    return t.as_frame(x)


@rule("add_column")
def _add_column(t: Translator, call: Call) -> Code:
    call.refuse_extra([a for a in call.arguments if a[0] == ".name_repair"])
    place = [a for a in call.arguments if a[0] in (".before", ".after")]
    rest = [a for a in call.arguments if a not in place]
    if not place:
        return library_call(t, call)
    if not all(name for name, _ in rest[1:]):
        raise Untranslatable("add_column() places only columns that have names")
    names = [(None, Constant(name, "character")) for name, _ in rest[1:]]
    return library_call(
        t, call.changed([(None, call.changed(rest).node), *names, *place], "relocate")
    )


@rule("bind_cols")
def _side_by_side(t: Translator, call: Call) -> Code:
    if not any(dict(call.arguments)) and are_predictions_beside_data(t, call.operands):
        first, *rest = parts = [t.value(node) for node in call.operands]
        if all(part.kind is Kind.FRAME for part in parts):
            return first.written(first.text + "".join(f".hstack({part})" for part in rest))
        return Code(f"rbase.bind_cols({as_arguments(parts)})", Kind.FRAME, groups=first.groups)
    return library_call(t, call.changed(_named_last(call)))


def _named_last(call: Call) -> list[tuple[str | None, Node]]:
    """Python's keywords come last, so an earlier named column becomes a frame to keep its place."""
    last = max((at for at, (name, _) in enumerate(call.arguments) if not name), default=0)
    return [
        (None, Apply(Symbol("tibble", value.span), (Argument(name, value),), value.span))
        if name and at < last
        else (name, value)
        for at, (name, value) in enumerate(call.arguments)
    ]


def _are_scores(t: Translator, node: Node) -> bool:
    """Whether it is a table of metrics, which has no factors whose levels would need pooling."""
    is_followed = isinstance(node, Symbol) and len(t.scopes) == 1 and t.mask is None
    call = as_call(t.values.get(name_of(node) or "") if is_followed else node)
    if call is not None and call.name == "mutate" and call.operands:
        are_labels = all(isinstance(value, Constant) for value in call.operands[1:])
        return (
            are_labels and isinstance(call.operands[0], Apply) and _are_scores(t, call.operands[0])
        )
    return call is not None and (call.name in _SCORES or hasattr(yardstick, f"{call.name}_vec"))


@rule("bind_rows")
def _stacked(t: Translator, call: Call) -> Code:
    sets = [t.variable(name_of(node) or "") for node in call.operands]
    if (
        sets
        and not any(dict(call.arguments))
        and all(each and each.cls is WorkflowSet for each in sets)
    ):
        return Code(f"({' + '.join(map(str, sets))})", Kind.OBJECT, WorkflowSet)
    if (
        sets
        and not any(dict(call.arguments))
        and all(_are_scores(t, node) for node in call.operands)
    ):
        frames = as_list(t.computed(node) for node in call.operands)
        return Code(f"pl.concat({frames}, how='diagonal_relaxed')", Kind.FRAME)
    return library_call(t, call)


@rule("crossing", "expand_grid")
def _combinations(t: Translator, call: Call) -> Code:
    vectors = {
        id(node): node.name
        for node in call.operands
        if isinstance(node, Symbol) and (t.variable(node.name) or Code("")).kind is Kind.SERIES
    }
    call = call.changed([(key or vectors.get(id(node)), node) for key, node in call.arguments])
    return library_call(t, call.changed(_named_last(call)))


@rule("nesting")
def _occurring(t: Translator, call: Call) -> Code:
    columns = Apply(Symbol("tibble", call.node.span), call.node.arguments, call.node.span)
    return t.raw(call_of("crossing", columns, like=call.node))
