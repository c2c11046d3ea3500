"""dplyr's groups: making them, counting them, and the position of a row in one."""

from dataclasses import replace

from tidyval.rlang.syntax.nodes import Node, Symbol
from tidyval.translator.calls import Call, rule
from tidyval.translator.code import Code, HeldName, Kind, Untranslatable, as_arguments
from tidyval.translator.families.dplyr import Arguments, names_in, subject
from tidyval.translator.families.dplyr_columns import mutated, title_of
from tidyval.translator.families.selections import column_names, injected, selection, spliced
from tidyval.translator.families.tidyval_calls import leading, library_call
from tidyval.translator.masks import (
    ROWWISE,
    are_held,
    helper_step,
    lazy,
    named_groups,
    rows_variable,
    without_last,
)
from tidyval.translator.translator import Translator, check_column
from tidyval.translator.tree import call_of, flag_of, number_of, operands_of, string_of

# polars counts in unsigned integers, which wrap round in a subtraction.
_ROWS = "pl.len().cast(pl.Int64)"


def with_keys(t: Translator, frame: Code, arguments: Arguments) -> tuple[Code, tuple[str, ...]]:
    """The frame with any computed keys added, and the names of all the keys."""
    keys: list[str] = []
    computed = []
    for name, node in arguments:
        chosen = operands_of(node, "across", 1) or operands_of(node, "pick")
        chosen = [names_held] if (names_held := spliced(node)) else chosen
        plain = [node] if isinstance(node, Symbol) or injected(node) else []
        if isinstance(node, Symbol) and not name:
            keys.append(check_column(node.name))
        elif not name and (chosen or plain):
            if (names := column_names(t, chosen or plain)) is None:
                frame, held = _held_keys(t, frame, chosen or plain)
                names = [held]
            keys += names
        elif (title := title_of(t, name, node)) is not None:
            keys.append(title)
            computed.append((name, node))
        else:
            raise Untranslatable("groups are covered only as selections, or as `name = value`")
    return mutated(t, frame, computed, ()), tuple(keys)


def _held_keys(t: Translator, frame: Code, terms: list[Node]) -> tuple[Code, str]:
    """Keys that only the run can name are put in a list, ahead of the statement."""
    if t.mask is not None or t.scopes[-1].kind == "lambda":
        raise Untranslatable("inside another call, groups are covered only as names")
    if not frame.text.isidentifier():
        rows = t.names.fresh("ungrouped")
        t.hoisted.append(f"{rows} = {frame}")
        frame = frame.written(rows)
    keys = t.names.fresh("keys")
    chosen = as_arguments([frame, *(selection(t, term) for term in terms)])
    t.hoisted.append(f"{keys} = rbase.select({chosen}).columns")
    return frame, HeldName(f"*{keys}")


@rule("group_by")
def _group_by(t: Translator, call: Call) -> Code:
    frame, given, _ = subject(t, call, ".add? .drop?")
    if ".drop" in given.given and not flag_of(given[".drop"]):
        raise Untranslatable("empty groups are covered only in count(.drop = FALSE)")
    earlier = named_groups(frame.groups) if flag_of(given.get(".add")) else ()
    frame, keys = with_keys(t, frame, given.dots)
    return replace(frame, groups=tuple(dict.fromkeys((*earlier, *keys))))


@rule("ungroup")
def _ungroup(t: Translator, call: Call) -> Code:
    given = call.bind("x ...")
    frame, gone = t.frame(given["x"]), names_in(t, call, given.dots)
    if gone and are_held(frame.groups):
        call.refuse_extra(given.dots)
    return replace(frame, groups=tuple(key for key in frame.groups if gone and key not in gone))


@rule("rowwise")
def _rowwise(t: Translator, call: Call) -> Code:
    given = call.bind("data ...")
    frame = t.frame(given["data"])
    keys = names_in(t, call, given.dots) or named_groups(frame.groups)
    return replace(frame, groups=(*keys, ROWWISE))


@rule("nest_by")
def _nest_by(t: Translator, call: Call) -> Code:
    frame, given, groups = subject(t, call)
    frame, keys = with_keys(t, frame, given.dots)
    keys = keys or groups
    text = f"rbase.group_nest({as_arguments([frame, *map(repr, keys)])})"
    return Code(text, Kind.FRAME, groups=(*keys, ROWWISE))


@rule("distinct")
def _distinct(t: Translator, call: Call) -> Code:
    frame, given, groups = subject(t, call, ".keep_all?")
    frame, names = with_keys(t, frame, given.dots)
    keys = list(dict.fromkeys([*(k for k in named_groups(groups) if k not in names), *names]))
    if names and flag_of(given.get(".keep_all")):
        return frame.written(f"{frame}.unique({keys}, keep='first', maintain_order=True)")
    chosen = f"{frame}.select({keys})" if names else frame.text
    return frame.written(f"{chosen}.unique(maintain_order=True)")


def _end_of(t: Translator, call: Call) -> Code:
    given = call.bind(".data ... n?")
    frame, count = t.frame(given[".data"]), number_of(given.get("n"))
    if frame.groups or given.dots or count is None or not 0 <= count < 2**31:
        return library_call(t, leading(call, given[".data"]), frame)
    return frame.written(f"{frame}.{call.name.removeprefix('slice_')}({int(count)})")


@rule("slice_head", "slice_tail", "slice_min", "slice_max", "slice_sample")
def _slice_by(t: Translator, call: Call) -> Code:
    """`by` makes groups for this verb alone, in order of appearance."""
    by = dict(call.arguments).get("by")
    if by is None:
        return (
            _end_of(t, call) if call.name in ("slice_head", "slice_tail") else library_call(t, call)
        )
    call = call.changed([argument for argument in call.arguments if argument[0] != "by"])
    first = call.match(("data",))["data"]
    frame, keys = t.frame(first), names_in(t, call, [(None, by)])
    rows = rows_variable(t)
    code = library_call(t, leading(call, first), Code(rows, Kind.FRAME))
    return helper_step(frame, "each_group", [f"(lambda {rows}: {code})"], {}, keys)


@rule("count", "tally")
def _count(t: Translator, call: Call) -> Code:
    if call.name == "tally" and [name for name, _ in call.arguments[:2]] == [None, None]:
        call = call.changed([call.arguments[0], ("wt", call.operands[1]), *call.arguments[2:]])
    frame, given, groups = subject(t, call, "wt? sort? name? .drop?")
    groups = named_groups(groups)
    call.refuse_extra([a for a in given.dots if call.name == "tally"])
    frame, keys = with_keys(t, frame, given.dots)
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
    if by and flag_of(given.get(".drop")) is False:
        text = f"rbase.with_empty_levels({text}, {title!r})"
    elif ".drop" in given.given and flag_of(given[".drop"]) is None:
        call.refuse_extra([(".drop", given[".drop"])])
    text += f".sort({title!r}, descending=True, maintain_order=True)" if is_sorted else ""
    counts = frame.written(text)
    return replace(counts, groups=groups if call.name == "count" else without_last(groups))


@rule("n_distinct")
def _distinct_count(t: Translator, call: Call) -> Code:
    given = call.bind("... na.rm?")
    columns = [node for _, node in given.dots]
    if len(columns) == 1 and "na.rm" not in given.given:
        return library_call(t, call)
    rows = call_of("tibble", *columns, like=call.node)
    if "na.rm" in given.given and flag_of(given["na.rm"]) is not False:
        call.refuse_extra([] if flag_of(given["na.rm"]) else [("na.rm", given["na.rm"])])
        rows = call_of("drop_na", rows, like=call.node)
    return t.raw(call_of("nrow", call_of("distinct", rows, like=call.node), like=call.node))


@rule("n", "row_number")
def _position(t: Translator, call: Call) -> Code:
    if call.name == "row_number" and call.operands:
        return t.raw(call_of("ordinal_rank", call.bind("x")["x"], like=call.node))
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
