"""dplyr's verbs on rows and columns, as polars.

Groups are followed while translating, so frames never carry them.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeAlias

from tidyval.rbase.indexing import ROW_FIELDS
from tidyval.rlang.syntax.nodes import Apply, Constant, Node, Symbol
from tidyval.translator.calls import Call, Matched, rule
from tidyval.translator.code import (
    Code,
    Kind,
    Untranslatable,
    as_arguments,
    number,
)
from tidyval.translator.families.indexing import member
from tidyval.translator.families.selections import column_name, column_names, selection, spliced
from tidyval.translator.families.tidyval_calls import leading, library_call
from tidyval.translator.masks import (
    are_held,
    eager,
    helper_step,
    lazy,
    named_groups,
    of_rows,
    rows_variable,
)
from tidyval.translator.translator import Scope, Translator, as_call, check_column
from tidyval.translator.tree import (
    call_of,
    descendants,
    flag_of,
    is_call,
    name_of,
    number_of,
    operand_of,
    operands_of,
    string_of,
)

Arguments: TypeAlias = Sequence[tuple[str | None, Node]]

_TYPES = {"is.numeric": "numeric", "is.factor": "enum", "is.character": "string"}
_OPTIONS = ".by .keep .before .after .groups .preserve .by_group .drop .add .keep_all .locale"


def names_in(t: Translator, call: Call, arguments: Arguments) -> list[str]:
    call.refuse_extra([argument for argument in arguments if argument[0]])
    names = column_names(t, [node for _, node in arguments])
    if names is None:
        raise Untranslatable(f"{call.name}() is covered only with columns given by name")
    return names


def subject(t: Translator, call: Call, options: str = "") -> tuple[Code, Matched, tuple[str, ...]]:
    """The frame, the other arguments, and the groups that hold for this verb."""
    given = call.bind(f".data ... {options}")
    call.refuse_extra([argument for argument in given.dots if argument[0] in _OPTIONS.split()])
    frame, by = t.frame(given[".data"]), given.get(".by")
    return frame, given, frame.groups if by is None else tuple(names_in(t, call, [(None, by)]))


@rule("filter")
def _filter(t: Translator, call: Call) -> Code:
    frame, given, groups = subject(t, call, ".by?")
    call.refuse_extra([argument for argument in given.dots if argument[0]])
    # `across` once stood for `if_all` here.
    tests = (
        replace(node, function=Symbol("if_all"))
        if isinstance(node, Apply) and node.name == "across"
        else node
        for _, node in given.dots
    )
    return filtered(t, frame, list(tests), groups)


def filtered(t: Translator, frame: Code, tests: list[Node], groups: tuple[str, ...]) -> Code:
    codes = [lazy(t, test, groups) for test in tests]
    if all(codes):
        return frame.written(f"{frame}.filter({as_arguments(codes)})") if tests else frame
    return helper_step(frame, "filter", [of_rows(t, test, groups) for test in tests], {}, groups)


@rule("top_frac")
def _top_frac(t: Translator, call: Call) -> Code:
    given = call.bind("x n wt")
    count = call_of(
        "*",
        call_of("n", like=call.node),
        call_of("abs", given["n"], like=call.node),
        like=call.node,
    )
    if (share := number_of(given["n"])) is None:
        raise Untranslatable("top_frac() is covered only with a number for `n`")
    key = call_of("descending", given["wt"], like=call.node) if share > 0 else given["wt"]
    test = call_of("<=", call_of("min_rank", key, like=call.node), count, like=call.node)
    frame = t.frame(given["x"])
    return filtered(t, frame, [test], frame.groups)


@rule("desc")
def _descending(t: Translator, call: Call) -> Code:
    """Outside a verb, it orders a search's parameter."""
    is_among_columns = t.mask is not None or t.scopes[-1].kind == "lambda"
    return library_call(t, call.changed(call.arguments, "descending" if is_among_columns else ""))


@rule("top_n")
def _top_n(t: Translator, call: Call) -> Code:
    """With no `wt`, the last column ranks the rows."""
    given = call.bind("x n wt?")
    frame, count = t.frame(given["x"]), number_of(given["n"])
    if count is None:
        raise Untranslatable("top_n() is covered only with a number for `n`")
    key = lazy(t, given["wt"], ()) if "wt" in given.given else Code("pl.last()")
    if key is not None:
        over = f".over({as_arguments(map(repr, frame.groups))})" if frame.groups else ""
        ranks = f"{key}.rank('min'{', descending=True' if count > 0 else ''}){over}"
        return frame.written(f"{frame}.filter({ranks} <= {number(abs(count))})")
    signed = call_of("-", given["wt"], like=call.node) if count > 0 else given["wt"]
    rank = call_of("min_rank", signed, like=call.node)
    test = call_of("<=", rank, Constant(abs(count), "double"), like=call.node)
    return filtered(t, frame, [test], frame.groups)


@rule("slice")
def _slice(t: Translator, call: Call) -> Code:
    frame, given, groups = subject(t, call, ".by?")
    indices = [node for _, node in given.dots]
    ends = [number_of(end) for index in indices for end in operands_of(index, ":", 2)]
    if not groups and len(indices) == 1 and ends[:1] == [1] and 1 <= (ends[1] or 0) < 2**31:
        return frame.written(f"{frame}.head({int(ends[1] or 0)})")

    row = number_of(indices[0]) if len(indices) == 1 else None
    if not groups and row is not None and 1 <= row < 2**31:
        return frame.written(f"{frame}.slice({int(row) - 1}, 1)")

    def is_fixed(index: Node) -> bool:
        names = [part.name for part in descendants(index) if isinstance(part, Symbol)]
        return all(name in (":", "-", "c", "(") for name in names)

    codes = [t.raw(i) if is_fixed(i) else of_rows(t, i, groups) for i in indices]
    if ".by" in given.given:
        rows = rows_variable(t)
        sliced = f"(lambda {rows}: rbase.slice({as_arguments([rows, *codes])}))"
        return helper_step(frame, "each_group", [sliced], {}, groups)
    return helper_step(frame, "slice", codes, {}, groups)


@rule("drop_na")
def _drop_na(t: Translator, call: Call) -> Code:
    frame, given, _ = subject(t, call)
    names = column_names(t, [node for _, node in given.dots])
    if names is None:
        return library_call(t, leading(call, given[".data"]), frame)
    return frame.written(f"{frame}.drop_nulls({names or ''})")


@rule("arrange")
def _arrange(t: Translator, call: Call) -> Code:
    frame, given, _ = subject(t, call, ".by_group?")
    keys = list(map(repr, frame.groups)) if flag_of(given.get(".by_group")) else []
    descending = [False] * len(keys)
    for _, node in given.dots:
        inner = as_call(node)
        descending.append(inner is not None and inner.name == "desc")
        key = inner.bind("x")["x"] if inner and descending[-1] else node
        if is_call(key, "across", "pick"):
            rows = rows_variable(t)
            if len(given.dots) > 1 or keys:
                raise Untranslatable("across() is covered only as the one key of arrange()")
            by = f"[pl.lit(key) for key in {eager(t, key, rows)}]"
            step = f"lambda {rows}: {rows}.sort({by}, nulls_last=True, maintain_order=True)"
            return frame.written(f"{frame}.pipe({step})")
        code = repr(check_column(key.name)) if isinstance(key, Symbol) else lazy(t, key, ())
        if code is None and not frame.text.isidentifier():
            rows = rows_variable(t)
            with t.scoped(Scope("lambda", {".rows": frame.written(rows)})):
                inside = _arrange(t, call.changed([(None, Symbol(".rows")), *call.arguments[1:]]))
            return frame.written(f"{frame}.pipe(lambda {rows}: {inside})")
        keys.append(str(code or f"rbase.expression({eager(t, key, frame.text)})"))
    options = {"descending": all(descending) or descending} if any(descending) else {}
    options |= {"nulls_last": True, "maintain_order": True}
    return frame.written(f"{frame}.sort({as_arguments(keys, options)})") if keys else frame


def _with_groups(groups: Sequence[str], names: Sequence[str]) -> list[str]:
    return list(dict.fromkeys([*(key for key in named_groups(groups) if key not in names), *names]))


@rule("select")
def _select(t: Translator, call: Call) -> Code:
    frame, given, _ = subject(t, call)
    by_position = [a for a in given.dots if a[0] and number_of(a[1]) is not None]
    frame = selected(t, _renamed(t, frame, by_position), [node for _, node in given.dots])
    return _renamed(t, frame, [a for a in given.dots if a[0] and a not in by_position])


@rule("relocate")
def _relocate(t: Translator, call: Call) -> Code:
    renames = [a for a in call.bind(".data ... .before? .after?").dots if a[0]]
    moved = library_call(
        t, call.changed([(None, a[1]) if a in renames else a for a in call.arguments])
    )
    return _renamed(t, moved, renames)


def _by_type(term: Node) -> str | None:
    """polars' own selector for `where(is.numeric)` and the like."""
    if negated := operand_of(term, "-") or operand_of(term, "!"):
        return (inner := _by_type(negated)) and f"~{inner}"
    kind = _TYPES.get(name_of(operand_of(term, "where")) or "")
    return kind and f"pl.selectors.{kind}()"


def _names_and_a_pattern(t: Translator, terms: list[Node]) -> str | None:
    """Names, and then one helper that polars has too. R's ignore case, and take no column twice."""
    names = column_names(t, terms[:-1])
    helper = as_call(terms[-1]) if terms else None
    if names is None or helper is None or are_held(tuple(names)) or len(set(names)) < len(names):
        return None
    listed = list(map(repr, names))
    if helper.name == "everything" and names and not helper.operands:
        return as_arguments([*listed, f"pl.exclude({as_arguments(listed)})"])
    form = {"starts_with": "^{}", "ends_with": "{}$", "contains": "{}"}.get(helper.name)
    text = string_of(helper.operands[0]) if len(helper.operands) == 1 else None
    if form is None or not text or not re.fullmatch(r"[\w.]+", text, re.ASCII):
        return None
    pattern = "(?i)" + form.format(text.replace(".", "[.]"))
    if any(re.search(pattern, name) for name in names):
        return None
    # tidymodels writes its own columns in lower case.
    is_own = helper.name == "starts_with" and text in (".pred", ".pred_")
    chosen = f"starts_with({text!r})" if is_own else f"matches({pattern!r})"
    return as_arguments([*listed, f"pl.selectors.{chosen}"])


def selected(t: Translator, frame: Code, terms: list[Node]) -> Code:
    if (names := column_names(t, terms)) is not None and not are_held(frame.groups):
        kept = _with_groups(frame.groups, names)
        return frame.written(f"{frame}.select({as_arguments(map(repr, kept))})")
    if not frame.groups and len(terms) == 1 and (chosen := _by_type(terms[0])):
        return frame.written(f"{frame}.select({chosen})")
    if not frame.groups and (chosen := _names_and_a_pattern(t, terms)):
        return frame.written(f"{frame}.select({chosen})")
    negated = [part for term in terms for part in operands_of(term, "-", 1)]
    names = column_names(t, negated) if len(negated) == len(terms) else None
    if names and not set(names) & set(frame.groups):
        return frame.written(f"{frame}.drop({as_arguments(map(repr, names))})")
    return helper_step(frame, "select", [selection(t, term) for term in terms], {}, frame.groups)


@rule("rename")
def _rename(t: Translator, call: Call) -> Code:
    frame, given, _ = subject(t, call)
    lookup = (spliced(given.dots[0][1]) or given.dots[0][1]) if len(given.dots) == 1 else None
    if (names := operand_of(lookup, "all_of")) is not None and not frame.groups:
        return frame.written(
            f"{frame}.rename({{old: new for new, old in {t.computed(names)}.items()}})"
        )
    return _renamed(t, frame, given.dots)


def _renamed(t: Translator, frame: Code, arguments: Arguments) -> Code:
    places = {new: t.raw(node) for new, node in arguments if new and (number_of(node) or 0) > 0}
    if places and not frame.groups:
        frame = helper_step(frame, "rename_at", [], {**places})
        arguments = [argument for argument in arguments if argument[0] not in places]
    names = {column_name(t, node) or "": new or "" for new, node in arguments}
    if {"", *ROW_FIELDS} & {*names, *names.values()}:
        raise Untranslatable("renaming is covered only as `new = old`, and not for row numbers")
    groups = tuple(names.get(name, name) for name in frame.groups)
    return Code(f"{frame}.rename({names})", Kind.FRAME, groups=groups) if names else frame


@rule("pull")
def _pull(t: Translator, call: Call) -> Code:
    given = call.bind(".data var? name?")
    if "name" in given.given and "var" in given.given:
        pair = call_of("select", given[".data"], given["name"], given["var"], like=call.node)
        return t.raw(call_of("deframe", pair, like=call.node))
    call.refuse_extra([argument for argument in call.arguments if argument[0] == "name"])
    frame, node = t.frame(given[".data"]), given.get("var")
    if node is None:
        return Code(f"{frame}.to_series(-1)", Kind.SERIES)
    if (position := number_of(node)) is not None and abs(position) < 2**31:
        return Code(f"{frame}.to_series({int(position) - (position > 0)})", Kind.SERIES)
    if names := column_names(t, [node]):
        return member(frame, names[-1])
    return Code(f"rbase.select({frame}, {selection(t, node)}).to_series()", Kind.SERIES)


@rule("join_by")
def _join_by(t: Translator, call: Call) -> Code:
    pairs = [operands_of(key, "==", 2) or [key, key] for key in call.operands]
    names = [(name_of(left), name_of(right)) for left, right in pairs]
    if not all(left and right for left, right in names):
        raise Untranslatable("join_by() is covered only for equal keys")
    return Code(repr(dict(names)), Kind.NAMED)


@rule("nest")
def _nest(t: Translator, call: Call) -> Code:
    """Columns with no name for them once went into `data`."""
    frame, given, _ = subject(t, call, ".by? .key?")
    key = [("key", given[".key"])] if ".key" in given.given else []
    if not given.dots:
        by = given.get(".by")
        keys = frame.groups if by is None else tuple(names_in(t, call, [(None, by)]))
        bare = call.changed([(None, given[".data"]), *key])
        return replace(library_call(t, bare, replace(frame, groups=keys)), groups=frame.groups)
    if ".by" in given.given:
        kept = (given[".by"], *(node for _, node in given.dots))
        frame = selected(t, frame, list(kept))
        call = call.changed([a for a in call.arguments if a[0] != ".by"])
    if not any(name for name, _ in given.dots):
        columns = call_of("c", *(node for _, node in given.dots), like=call.node)
        call = call.changed(
            [(None, given[".data"]), (name_of(given.get(".key")) or "data", columns)]
        )
    return library_call(t, leading(call, given[".data"]), frame)


@rule("unnest")
def _unnest(t: Translator, call: Call) -> Code:
    """Several columns could once be named one after another."""
    given = call.bind("data ...")
    columns = [node for name, node in given.dots if name in (None, "cols")]
    together = (
        [(None, call_of("c", *columns, like=call.node))]
        if len(columns) > 1
        else [(None, c) for c in columns]
    )
    rest = [argument for argument in given.dots if argument[0] not in (None, "cols")]
    return library_call(t, call.changed([(None, given["data"]), *together, *rest]))
