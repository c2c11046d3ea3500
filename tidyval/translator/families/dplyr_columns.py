"""dplyr's verbs that compute columns, by row or by group."""

from dataclasses import replace

from tidyval.rbase.indexing import ROW_FIELDS
from tidyval.rbase.verbs import SUMMARY_PREFIX
from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.nodes import Constant, Node, Symbol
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
from tidyval.translator.families.dplyr import Arguments, subject
from tidyval.translator.families.functions import function_value
from tidyval.translator.families.predictions import is_by_row
from tidyval.translator.families.selections import column_name, injected, selection
from tidyval.translator.families.tidyval_calls import library_call
from tidyval.translator.masks import (
    ROWWISE,
    are_held,
    as_expression,
    eager,
    group_mask,
    helper_step,
    lazy,
    named_groups,
    rows_variable,
    without_last,
)
from tidyval.translator.translator import Mask, Translator, as_call, check_column
from tidyval.translator.tree import (
    call_of,
    flag_of,
    is_injecting,
    operands_of,
    string_of,
    without_pipes,
)


def title_of(t: Translator, name: str | None, node: Node) -> str | None:
    """The name of a new column. None for `across`, which gives a frame of them."""
    call = as_call(node)
    if name is None and call is not None and call.name == "across":
        return None
    held = column_name(t, node) if name is None and injected(node) else None
    return check_column(name or held or (node.name if isinstance(node, Symbol) else deparse(node)))


def mutated(t: Translator, frame: Code, arguments: Arguments, groups: tuple[str, ...]) -> Code:
    """Columns that do not read each other share one `with_columns`."""
    batch: dict[str, object] = {}

    def flushed() -> Code:
        text = f"{frame}.with_columns({as_arguments([], batch)})" if batch else frame.text
        batch.clear()
        return frame.written(text)

    for name, node in arguments:
        title = title_of(t, name, node)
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
            title = None if name is None and code.kind is Kind.FRAME else title
            # A series from elsewhere may be shorter, and polars would not recycle it.
            marks = (holder, ".predict(", f"{frame}[")
            is_whole = any(mark in code.text for mark in marks) or is_by_row(t, node)
            is_whole |= f"new_data={code.text.partition('[')[0]})" in frame.text
            is_column = code.kind is Kind.SERIES and is_whole
            if title and is_column and frame.text.isidentifier() and not groups:
                batch[title] = code.text.replace(holder, frame.text)
                continue
            rows = rows_variable(t)
            if title and is_column and not groups and holder not in code.text:
                batch[title] = code
                continue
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


def _steps(
    t: Translator, arguments: Arguments, mask: Mask, summaries: bool = False
) -> list[tuple[str | None, str]]:
    """A function of a group's rows for each argument. One with no title gives a frame."""
    steps = []
    for name, node in arguments:
        title = title_of(t, name, node)
        with t.masked(mask):
            code = t.computed(node)
        if name is None and title is not None and code.kind in (Kind.FRAME, Kind.UNKNOWN):
            is_frame = code.kind is Kind.FRAME
            code, title = code if is_frame else Code(f"rbase.titled({code}, {title!r})"), None
        steps.append((title, f"(lambda {mask.frame}: {code})"))
        if title is not None and summaries:
            mask.made[title] = Code(f"rbase.cell({mask.frame}, {SUMMARY_PREFIX + title!r})")
    return steps


def _in_order(steps: list[tuple[str | None, str]]) -> list[str]:
    return [function if title is None else as_dict({title: function}) for title, function in steps]


@rule("mutate", "transmute")
def _mutate(t: Translator, call: Call) -> Code:
    frame, given, groups = subject(t, call, ".by? .before? .after? .keep?")
    places = {key[1:]: selection(t, given[key]) for key in (".before", ".after") if given.get(key)}
    policy = string_of(given.get(".keep")) if ".keep" in given.given else "all"
    if policy not in ("all", "unused", "none") or (policy == "none" and places):
        call.refuse_extra([(".keep", given[".keep"])])
    titles = [title_of(t, *argument) for argument in given.dots]
    is_arranged = call.name == "transmute" or policy == "none" or places
    if is_arranged and (None in titles or policy == "none" or are_held(groups)):
        return _arranged(t, call, frame, groups, places)
    frame = mutated(t, frame, given.dots, groups)
    if policy == "unused":
        used = dict.fromkeys(name for _, node in given.dots for name in symbols(node))
        if None in titles or not used.keys().isdisjoint({".data", "."}):
            raise Untranslatable('`.keep = "unused"` is covered only for columns that are named')
        dropped = [name for name in used if name not in (*titles, *groups)]
        frame = frame.written(f"{frame}.drop({dropped}, strict=False)")
    if call.name == "transmute":
        keys = (name for name in named_groups(frame.groups) if name not in titles)
        kept = [*keys, *dict.fromkeys(titles)]
        return frame.written(f"{frame}.select({as_arguments(map(repr, kept))})")
    return helper_step(frame, "relocate", list(map(repr, titles)), {**places}) if places else frame


def _arranged(
    t: Translator, call: Call, frame: Code, groups: tuple[str, ...], places: dict[str, Code]
) -> Code:
    """Where the new columns go, when only the run can tell their names."""
    arguments = call.bind(".data ... .by? .before? .after? .keep?").dots
    rows, names = rows_variable(t), t.names.of(".names")
    steps = _steps(t, arguments, group_mask(t, rows, groups, [node for _, node in arguments]))
    options: dict[str, object] = {}
    if places:
        moved = as_arguments([rows, f"{names}[{len(groups)}:]" if groups else names], places)
        options["_keep"] = f"(lambda {rows}, {names}: rbase.relocate({moved}))"
    elif call.name == "mutate":
        kept = f"[name for name in {rows}.columns if name in {names}]"
        options["_keep"] = f"(lambda {rows}, {names}: {rows}[{kept}])"
    return helper_step(frame, "transmute", _in_order(steps), options, groups)


@rule("summarise", "summarize", "reframe")
def _summarise(t: Translator, call: Call) -> Code:
    frame, given, groups = subject(t, call, ".by? .groups?")
    policy = string_of(given.get(".groups")) or ("drop" if call.name == "reframe" else "drop_last")
    kept = {"drop_last": without_last(frame.groups), "drop": (), "keep": frame.groups}.get(policy)
    if kept is None:
        raise Untranslatable(f"`.groups = {policy!r}` is not covered")
    sort = ".by" not in given.given
    is_plain = ROWWISE not in groups and not any(key.endswith("[:-1]") for key in groups)
    made: dict[str, Code] = {}
    for name, node in given.dots:
        title = title_of(t, name, node)
        code = lazy(t, node, (), made) if title and is_plain else None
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
    mask = group_mask(t, rows_variable(t), groups, [node for _, node in arguments])
    steps = _steps(t, arguments, mask, summaries=True)
    # Python's keywords come last.
    first = max((at + 1 for at, (title, _) in enumerate(steps) if title is None), default=0)
    named: dict[str, object] = {} if sort else {"_sort": False}
    named |= {str(title): function for title, function in steps[first:]}
    return helper_step(frame, "summarise", _in_order(steps[:first]), named, groups)


@rule("across")
def _across(t: Translator, call: Call) -> Code:
    given, mask = call.bind(".cols? .fns? ... .names? .by_function?"), t.mask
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
    names = {
        key[1:]: t.computed(given[key]) for key in (".names", ".by_function") if given.get(key)
    }
    columns = given.get(".cols") or call_of("everything", like=call.node)
    arguments = as_arguments([rows, selection(t, columns), functions], names)
    return Code(f"rbase.across({arguments})", Kind.FRAME)


@rule("c_across")
def _c_across(t: Translator, call: Call) -> Code:
    values = call_of("pick", call.bind("cols")["cols"], like=call.node)
    return Code(f"rbase.unname(rbase.unlist({t.raw(values)}))", Kind.SERIES)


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
    return mutated(t, t.frame(given["_data"]), given.dots, ())


@rule("if_else")
def _either(t: Translator, call: Call) -> Code:
    """Between two values that are written out, it is base R's `ifelse`."""
    is_plain = len(call.operands) == 3 and not any(name for name, _ in call.arguments)
    if is_plain and all(
        isinstance(node, Constant) and node.value is not None for node in call.operands[1:]
    ):
        return t.raw(call_of("ifelse", *call.operands, like=call.node))
    return library_call(t, call)
