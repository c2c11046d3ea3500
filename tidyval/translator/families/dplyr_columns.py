"""dplyr's verbs that compute columns, by row or by group."""

from dataclasses import replace

from tidyval.rbase.indexing import ROW_FIELDS
from tidyval.rbase.verbs import SUMMARY_PREFIX
from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.nodes import Apply, Argument, Constant, Node, Symbol
from tidyval.rlang.syntax.walk import symbols
from tidyval.translator.calls import Call, rule
from tidyval.translator.code import (
    Code,
    HeldName,
    Kind,
    NeedsData,
    Untranslatable,
    as_arguments,
    as_dict,
)
from tidyval.translator.families.dplyr import Arguments, selected, subject
from tidyval.translator.families.functions import function_value
from tidyval.translator.families.selections import column_name, column_names, injected, selection
from tidyval.translator.masks import as_expression, eager, helper_step, lazy, rows_variable
from tidyval.translator.translator import Mask, Translator, as_call, check_column
from tidyval.translator.tree import (
    call_of,
    flag_of,
    is_injecting,
    name_of,
    operands_of,
    string_of,
    without_pipes,
)

# polars counts in unsigned integers, which wrap round in a subtraction.
_ROWS = "pl.len().cast(pl.Int64)"
_SCOPED = [f"{v}_{s}" for v in ("mutate", "summarise", "summarize") for s in ("if", "at", "all")]


def _title(t: Translator, name: str | None, node: Node) -> str | None:
    """The name of a new column. None for `across`, which gives a frame of them."""
    call = as_call(node)
    if name is None and call is not None and call.name == "across":
        return None
    held = column_name(t, node) if name is None and injected(node) else None
    return check_column(name or held or (node.name if isinstance(node, Symbol) else deparse(node)))


def _mutated(t: Translator, frame: Code, arguments: Arguments, groups: tuple[str, ...]) -> Code:
    """Columns that do not read each other share one `with_columns`."""
    batch: dict[str, object] = {}

    def flushed() -> Code:
        text = f"{frame}.with_columns({as_arguments([], batch)})" if batch else frame.text
        batch.clear()
        return frame.written(text)

    for name, node in arguments:
        title = _title(t, name, node)
        if title in ROW_FIELDS:
            node = call_of("-", node, Constant(1.0, "double"), like=node)
        is_held = ".data" in symbols(node) or any(isinstance(k, HeldName) for k in (*batch, title))
        if batch.keys() & {title, *symbols(node)} or is_held or is_injecting(node):
            frame = flushed()
        if title is not None and node == Constant(None, "NULL"):
            frame = frame.written(f"{flushed()}.drop({title!r}, strict=False)")
        elif title is not None and (code := lazy(t, node, groups)) is not None:
            batch[title] = code
        else:
            # Which variable will hold the frame depends on the kind of value that comes out.
            holder = t.marker(f"frame_{id(node)}")
            code = eager(t, node, holder, groups)
            # A series from elsewhere may be shorter, and polars would not recycle it.
            is_predicted = (
                ".predict(" in code.text or f"new_data={code.text.partition('[')[0]})" in frame.text
            )
            is_column = code.kind is Kind.SERIES and (holder in code.text or is_predicted)
            if title and is_column and frame.text.isidentifier() and not groups:
                batch[title] = code.text.replace(holder, frame.text)
                continue
            rows = rows_variable(t)
            if title and is_column and not groups:
                column = as_arguments([], {title: code.text.replace(holder, rows)})
                frame = frame.written(
                    f"{flushed()}.pipe(lambda {rows}: {rows}.with_columns({column}))"
                )
                continue
            function = f"(lambda {holder}: {code})".replace(holder, rows)
            named: dict[str, object] = {title: function} if title else {}
            frame = helper_step(flushed(), "mutate", [] if title else [function], named, groups)
    return flushed()


@rule("mutate", "transmute")
def _mutate(t: Translator, call: Call) -> Code:
    frame, given, groups = subject(t, call, ".by? .before? .after? .keep?")
    frame = _mutated(t, frame, given.dots, groups)
    places = {key[1:]: given[key] for key in (".before", ".after") if key in given.given}
    kept_columns = string_of(given.get(".keep")) if ".keep" in given.given else "all"
    if kept_columns not in ("all", "unused"):
        call.refuse_extra([(".keep", given[".keep"])])
    if kept_columns == "unused":
        made = {_title(t, *argument) for argument in given.dots}
        used = dict.fromkeys(name for _, node in given.dots for name in symbols(node))
        if None in made or not used.keys().isdisjoint({".data", "."}):
            raise Untranslatable('`.keep = "unused"` is covered only for columns that are named')
        dropped = [name for name in used if name not in (*made, *groups)]
        frame = frame.written(f"{frame}.drop({dropped}, strict=False)")
    if call.name == "mutate" and not places:
        return frame
    titles = [_title(t, *argument) for argument in given.dots]
    if None in titles:
        raise Untranslatable("across() is not covered where the new columns must be placed")
    if call.name == "transmute":
        kept = [*(name for name in frame.groups if name not in titles), *dict.fromkeys(titles)]
        return frame.written(f"{frame}.select({as_arguments(map(repr, kept))})")
    where: dict[str, object] = {key: selection(t, node) for key, node in places.items()}
    return helper_step(frame, "relocate", list(map(repr, titles)), where)


@rule("summarise", "summarize")
def _summarise(t: Translator, call: Call) -> Code:
    frame, given, groups = subject(t, call, ".by? .groups?")
    policy = string_of(given.get(".groups")) or "drop_last"
    kept = {"drop_last": frame.groups[:-1], "drop": (), "keep": frame.groups}.get(policy)
    if kept is None:
        raise Untranslatable(f"`.groups = {policy!r}` is not covered")
    sort = ".by" not in given.given
    made: dict[str, Code] = {}
    for name, node in given.dots:
        title = _title(t, name, node)
        code = lazy(t, node, (), made) if title else None
        if title is None or code is None or code.kind is not Kind.SUMMARY:
            return replace(_summarised(t, frame, given.dots, groups, sort), groups=kept)
        made[title] = code
    keys, columns = as_arguments(map(repr, groups)), as_arguments([], made)
    if not groups:
        text = f"{frame}.select({columns})"
    elif sort:
        text = f"{frame}.group_by({keys}).agg({columns}).sort({keys}, nulls_last=True)"
    else:
        text = f"{frame}.group_by({keys}, maintain_order=True).agg({columns})"
    return Code(text, Kind.FRAME, groups=kept)


def _summarised(
    t: Translator, frame: Code, arguments: Arguments, groups: tuple[str, ...], sort: bool
) -> Code:
    """Summaries that need each group's rows as a frame."""
    rows = rows_variable(t)
    unnamed: list[str] = []
    named: dict[str, object] = {} if sort else {"_sort": False}
    mask = Mask(rows, len(t.scopes), groups)
    for name, node in arguments:
        title = _title(t, name, node)
        with t.masked(mask):
            function = f"(lambda {rows}: {t.computed(node)})"
        if title is not None:
            named[title] = function
            mask.made[title] = Code(f"rbase.first({rows}[{SUMMARY_PREFIX + title!r}])")
        elif mask.made or unnamed:
            raise Untranslatable("across() is covered only as the first of several summaries")
        else:
            unnamed.append(function)
    return helper_step(frame, "summarise", unnamed, named, groups)


@rule("across")
def _across(t: Translator, call: Call) -> Code:
    given, mask = call.bind(".cols? .fns? ... .names?"), t.mask
    if mask is None or mask.frame is None:
        raise NeedsData
    call.refuse_extra([argument for argument in given.dots if (argument[0] or "").startswith(".")])
    given.given.setdefault(".fns", call_of("~", Symbol(".x"), like=call.node))
    listed = as_call(given[".fns"])
    if listed is not None and listed.name == "list":
        functions = as_dict({
            name or str(at): function_value(t, node, 1, given.dots)
            for at, (name, node) in enumerate(listed.arguments, 1)
        })  # fmt: skip
    else:
        functions = function_value(t, given[".fns"], 1, given.dots).text
    rows = f"{mask.frame}.drop({list(mask.groups)})" if mask.groups else mask.frame
    names = {"names": t.computed(given[".names"])} if ".names" in given.given else {}
    columns = given.get(".cols") or call_of("everything", like=call.node)
    arguments = as_arguments([rows, selection(t, columns), functions], names)
    return Code(f"rbase.across({arguments})", Kind.FRAME)


@rule("rename_all", "rename_at", "rename_if")
def _rename_scoped(t: Translator, call: Call) -> Code:
    scope = call.name.partition("_")[2]
    given = call.bind(".tbl .funs" if scope == "all" else ".tbl .which .funs")
    columns = [
        call_of("where", c, like=c) if scope == "if" else c
        for c in filter(None, [given.get(".which")])
    ]
    return t.raw(call_of("rename_with", given[".tbl"], given[".funs"], *columns, like=call.node))


@rule(*_SCOPED, "select_if", "select_at")
def _scoped(t: Translator, call: Call) -> Code:
    """The older spellings of `across`."""
    verb, scope = call.name.split("_")
    given = call.bind(".tbl" + " .which" * (scope != "all") + " .funs ..." * (verb != "select"))
    columns = call_of("everything", like=call.node) if scope == "all" else given[".which"]
    columns = call_of("where", columns, like=columns) if scope == "if" else columns
    if verb == "select":
        return selected(t, t.frame(given[".tbl"]), [columns])
    functions, names = _scoped_functions(
        call, given[".funs"], scope == "at" and _is_one(t, columns)
    )
    across = call.changed([(None, columns), (None, functions), *given.dots, *names]).node
    across = replace(across, function=Symbol("across", call.node.function.span))
    verb_call = call.changed([(None, given[".tbl"]), (None, across)], verb)
    return (_mutate if verb == "mutate" else _summarise)(t, verb_call)


def _is_one(t: Translator, columns: Node) -> bool:
    return len(column_names(t, [columns]) or ()) == 1


def _scoped_functions(call: Call, node: Node, is_one_column: bool) -> tuple[Node, Arguments]:
    """What `across` takes for a `list()` or a `funs()`, and the names that the older verbs gave."""
    listed = as_call(node)
    if listed is None or listed.name not in ("list", "funs"):
        return node, []
    items = [
        (
            name,
            call_of("~", item, like=item)
            if listed.name == "funs" and "." in symbols(item)
            else item,
        )
        for name, item in listed.arguments
    ]
    if len(items) == 1 and not items[0][0]:
        return items[0][1], []
    if len(items) > 1 and not is_one_column:
        raise Untranslatable(f"{call.name}() is not covered with several functions; use across()")
    named = tuple(Argument(name or name_of(item), item) for name, item in items)
    if not all(name for name, _ in named) or not named:
        raise Untranslatable(f"{call.name}() is covered only if each function has a name")
    names = [(".names", Constant("{.fn}", "character"))] if is_one_column else []
    return Apply(Symbol("list", node.span), named, node.span), names


def _keys(t: Translator, frame: Code, arguments: Arguments) -> tuple[Code, tuple[str, ...]]:
    """The frame with any computed keys added, and the names of all the keys."""
    keys: list[str] = []
    computed = []
    for name, node in arguments:
        chosen = operands_of(node, "across", 1) or operands_of(node, "pick")
        plain = [node] if isinstance(node, Symbol) or injected(node) else []
        if isinstance(node, Symbol) and not name:
            keys.append(check_column(node.name))
        elif not name and (chosen or plain):
            if (names := column_names(t, chosen or plain)) is None:
                raise Untranslatable("groups are covered only as names, or as `name = value`")
            keys += names
        elif (title := _title(t, name, node)) is not None:
            keys.append(title)
            computed.append((name, node))
        else:
            raise Untranslatable("groups are covered only as names, or as `name = value`")
    return _mutated(t, frame, computed, ()), tuple(keys)


@rule("group_by_at")
def _group_by_at(t: Translator, call: Call) -> Code:
    given = call.bind(".tbl .vars")
    frame, names = t.frame(given[".tbl"]), column_names(t, [given[".vars"]])
    if names is None:
        raise Untranslatable("group_by_at() is covered only with its columns written out")
    return replace(frame, groups=tuple(names))


@rule("group_by")
def _group_by(t: Translator, call: Call) -> Code:
    frame, given, _ = subject(t, call, ".add?")
    frame, keys = _keys(t, frame, given.dots)
    earlier = frame.groups if flag_of(given.get(".add")) else ()
    return replace(frame, groups=tuple(dict.fromkeys((*earlier, *keys))))


@rule("count", "tally")
def _count(t: Translator, call: Call) -> Code:
    frame, given, groups = subject(t, call, "wt? sort? name?")
    call.refuse_extra([a for a in given.dots if call.name == "tally"])
    frame, keys = _keys(t, frame, given.dots)
    by = as_arguments(map(repr, dict.fromkeys((*groups, *keys))))
    title = string_of(given.get("name")) if "name" in given.given else "n"
    is_sorted = flag_of(given["sort"]) if "sort" in given.given else False
    if title is None or is_sorted is None:
        raise Untranslatable(f"{call.name}() is covered only with `name` and `sort` written out")
    # As in dplyr, the counts do not take the name of a key.
    title += "n" if title == "n" and title in (*groups, *keys) else ""
    weights = lazy(t, given["wt"], ()) if "wt" in given.given else Code("")
    if weights is None:
        raise Untranslatable(f"{call.name}() is not covered with these weights")
    size = as_arguments([], {title: f"{weights}.sum()" if weights.text else _ROWS})
    text = (
        f"{frame}.group_by({by}).agg({size}).sort({by}, nulls_last=True)"
        if by
        else f"{frame}.select({size})"
    )
    text += f".sort({title!r}, descending=True, maintain_order=True)" if is_sorted else ""
    counts = frame.written(text)
    return replace(counts, groups=groups if call.name == "count" else groups[:-1])


@rule("n", "row_number")
def _position(t: Translator, call: Call) -> Code:
    call.bind("")
    if t.mask is None:
        raise Untranslatable(f"{call.name}() stands outside a verb")
    t.mask.spans_rows, rows = True, t.mask.frame
    if rows is None:
        numbers = Code("pl.int_range(1, pl.len() + 1)", Kind.COLUMN)
        return Code(_ROWS, Kind.SUMMARY) if call.name == "n" else numbers
    if call.name == "n":
        return Code(f"{rows}.height", Kind.WHOLE)
    return Code(f"range(1, {rows}.height + 1)", Kind.RANGE)


@rule("case_when")
def _case_when(t: Translator, call: Call) -> Code:
    given = call.bind("... .default?")
    is_lazy = t.mask is not None and t.mask.frame is None

    def term(node: Node) -> str:
        return as_expression(t.raw(node)) if is_lazy else f"rbase.expression({t.computed(node)})"

    outcomes = [side for _, case in given.dots for side in operands_of(case, "~", 2)[1:]]
    has_text = any(string_of(node) is not None for node in [*outcomes, given.get(".default")])

    def outcome(node: Node) -> str:
        """Beside a string, R takes a factor as strings too."""
        return term(node) + ".cast(pl.String)" * (has_text and not isinstance(node, Constant))

    if not given.dots:
        raise Untranslatable("case_when() has no case")
    text, default = "pl", given.get(".default")
    for at, (_, case) in enumerate(given.dots, 1):
        sides = [without_pipes(side) for side in operands_of(case, "~", 2)]
        if not sides:
            raise Untranslatable("each case of case_when() must be a formula", case)
        if flag_of(sides[0]) and 1 < at == len(given.dots):
            default = sides[1]
        else:
            text += f".when({term(sides[0])}).then({outcome(sides[1])})"
    text += "" if default is None else f".otherwise({outcome(default)})"
    return Code(text, Kind.COLUMN) if is_lazy else Code(f"pl.select({text}).to_series()")


@rule("transform")
def _transform(t: Translator, call: Call) -> Code:
    """Unlike those of `mutate`, its columns do not see each other."""
    given = call.bind("_data ...")
    made: set[str | None] = set()
    for name, node in given.dots:
        if name is None or not made.isdisjoint(symbols(node)):
            raise Untranslatable(
                "transform() is covered only for columns that do not use each other"
            )
        made.add(name)
    return _mutated(t, t.frame(given["_data"]), given.dots, ())
