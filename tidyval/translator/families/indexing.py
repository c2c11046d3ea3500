"""`$`, `[` and `[[`."""

import re
from dataclasses import replace

from tidyval.caret.confusion import ConfusionMatrix
from tidyval.parsnip.training import ModelFit
from tidyval.rbase.indexing import ROW_FIELDS
from tidyval.rlang.syntax.nodes import Apply, Constant, Node, Symbol
from tidyval.translator.calls import RULES, TABLE_QUERY, Call, rule
from tidyval.translator.chunk_options import known_strings
from tidyval.translator.code import (
    Code,
    Kind,
    NeedsData,
    Untranslatable,
    as_arguments,
    stored,
    ungrouped,
)
from tidyval.translator.data_tables import is_query
from tidyval.translator.families.model_parts import of_a_step, part_of, part_of_last_fit
from tidyval.translator.tibbles import is_tibble
from tidyval.translator.translator import Translator, as_call, check_column
from tidyval.translator.tree import (
    ASSIGNMENTS,
    call_of,
    descendants,
    flag_of,
    is_call,
    name_of,
    number_of,
    operand_of,
    operands_of,
    part_name,
    string_of,
    unbracketed,
)
from tidyval.workflows import Workflow

_EMPTY = Code("...")
_DRAWN = (Kind.ARRAY, Kind.SERIES)


def _container(t: Translator, node: Node) -> Code:
    code = t.whole_object(node)
    if code.kind is Kind.FUNCTION and isinstance(node, Symbol) and not t.variable(node.name):
        # As `df` and `data` do where the program has not set them, it names a function.
        raise Untranslatable(f"`{node.name}` is not defined in this file", node)
    if code.kind in (Kind.COLUMN, Kind.SUMMARY):
        raise NeedsData
    return stored(code)


def numbered(t: Translator, x: Code, node: Node) -> Code:
    """A frame whose rows are about to be chosen, and keep their numbers as names in R."""
    is_needed = (
        t.reads_row_names and x.kind in (Kind.FRAME, Kind.UNKNOWN) and not is_tibble(t, node)
    )
    return x.written(f"rbase.with_row_numbers({x})") if is_needed else x


def member(container: Code, name: str) -> Code:
    if (field := dict(container.fields or ()).get(name)) is not None:
        return field.written(f"{container}[{name!r}]")
    if container.cls is Exception and name == "message":
        return Code(f"str({container})", Kind.STRING)
    if container.kind is Kind.FRAME:
        column = f"{container}[{name!r}]"
        return Code(f"({column} + 1)" if name in ROW_FIELDS else column, Kind.SERIES)
    return part_of(container, name)


def _item(t: Translator, container: Code, index: Node) -> Code:
    if (name := string_of(index)) is not None:
        return member(container, name)
    position = number_of(index)
    if container.kind is Kind.LIST and position is not None and 1 <= position < 2**31:
        return (container.inner or Code("")).written(f"{container}[{int(position) - 1}]")
    if container.kind is Kind.FRAME and position is not None and 1 <= position < 2**31:
        return Code(f"{container}.to_series({int(position) - 1})", Kind.SERIES)
    text = f"rbase.element({container}, {t.computed(index)})"
    return (
        container.inner if container.kind is Kind.LIST and container.inner else Code("")
    ).written(text)


@rule("$", "@")
def _dollar(t: Translator, call: Call) -> Code:
    given = call.bind("x name")
    name = name_of(given["name"]) or ""
    if given["x"] == Symbol(".data") and t.mask is not None:
        return _column_named(t, repr(check_column(name)))
    if given["x"] == Symbol(".env"):
        with t.masked(None):
            return t.raw(Symbol(name, given["name"].span))
    inner = operands_of(given["x"], "$", 2)
    if name == "fit" and inner and name_of(inner[1]) == "fit":
        workflow = _container(t, inner[0])
        if workflow.cls is Workflow:
            return Code(f"{workflow}.extract_fit_parsnip()", Kind.OBJECT, ModelFit)
    if (found := of_a_step(t, given["x"], name)) is not None:
        return found
    made = t.values.get(name_of(given["x"]) or "", given["x"])
    if name == "val" and (errors := as_call(made)) and errors.name in ("MSEP", "RMSEP"):
        return Code(f"rbase.error_array({t.computed(given['x'])})")
    if rows := _rows_variable(t, given["x"]):
        return rows.written(f"{rows}[{name!r}]")
    container = _container(t, given["x"])
    known = (t.known_columns, t.file_columns.names, t.introduced)
    is_foreign = not any(name in names for names in known)
    # A name that the program gives may be the longer one, if the files do not have this one.
    wholes = [*t.known_columns, *t.file_columns.names] if is_foreign else []
    wholes += [t.introduced_after(name)] if is_foreign and t.file_columns.names else []
    is_start = any(whole.startswith(name) for whole in wholes)
    if is_start and container.kind is Kind.FRAME and is_tibble(t, given["x"]) is False:
        # R takes the start of a name for the whole.
        return Code(f"rbase.element({container}, {name!r})")
    return member(container, name)


def _column_named(t: Translator, name: str) -> Code:
    assert t.mask is not None
    if t.mask.frame is None:
        return Code(f"pl.col({name})", Kind.COLUMN)
    return Code(f"{t.mask.frame}[{name}]", Kind.SERIES)


def _known_item(t: Translator, source: Node, index: Node | None) -> Code | None:
    """One of caret's overall statistics, or the rows of its only partition."""
    partition = as_call(source)
    if partition is not None and partition.name == "createDataPartition" and number_of(index) == 1:
        options = partition.match(("y", "times", "p", "list")).given
        if options.keys().isdisjoint(("times", "list")):
            flat = [*partition.arguments, ("list", Constant(False, "logical", source.span))]
            return t.raw(partition.changed(flat).node)
    if part_name(source) != "overall" or (name := string_of(index)) is None:
        return None
    owner = operands_of(source, "$")[0]
    known = t.variable(owner.name) if isinstance(owner, Symbol) else None
    is_sure = (known is not None and known.cls is ConfusionMatrix) or is_call(
        owner, "confusionMatrix"
    )
    return Code(f"{t.computed(owner)}.overall[{name!r}]", Kind.NUMBER) if is_sure else None


@rule("[[")
def _double_brackets(t: Translator, call: Call) -> Code:
    if len(call.operands) < 2 or any(name for name, _ in call.arguments):
        raise Untranslatable(f"`{call.name}` is not covered with these arguments")
    source, *indices = call.operands
    if call.name == "[[" and len(indices) >= 2:
        return _brackets(t, call)
    if source == Symbol(".data") and t.mask is not None:
        with t.masked(None):
            name = t.computed(indices[0])
        return _column_named(t, name.text)
    if (verb := part_of_last_fit(t, source, indices)) is not None:
        return t.raw(verb)
    if (known := _known_item(t, source, indices[0])) is not None:
        return known
    code = _container(t, source)
    for index in indices:
        code = _item(t, stored(code), index)
    return code


def indices_of(node: Apply) -> tuple[list[Node | None], bool | None]:
    """The indices, with None for an empty one, and `drop` if it is given."""
    options = {name: value for name, value in node.arguments[1:] if name}
    indices = [value for name, value in node.arguments[1:] if not name]
    drop = flag_of(options.pop("drop")) if "drop" in options else None
    if flag_of(options.get("with")) is False:
        # data.table's way to take columns as a tibble does.
        del options["with"]
        drop = False
    if options or (drop is None and len(indices) < len(node.arguments) - 1) or not indices:
        raise Untranslatable("this form of `[` is not covered")
    return indices, drop


def index_code(t: Translator, node: Node | None) -> Code:
    if node is None:
        return _EMPTY
    code = t.raw(node)
    if code.kind in (Kind.COLUMN, Kind.SUMMARY):
        raise NeedsData
    return code if code.kind in (Kind.LITERAL, Kind.RANGE) else stored(code)


def _rows_variable(t: Translator, node: Node | None) -> Code | None:
    known = t.variable(node.name) if isinstance(node, Symbol) else None
    return known if known is not None and known.kind is Kind.ROWS else None


def _written_positions(node: Node | None) -> list[int]:
    """Whole numbers that are written out, such as `-c(1, 3:4)`. None if there is anything else."""
    node = node and unbracketed(node)
    if (number := number_of(node)) is not None:
        return [int(number)] if float(number).is_integer() and 0 < abs(number) < 2**20 else []
    if (inner := operand_of(node, "-")) is not None:
        return [-position for position in _written_positions(inner)]
    if ends := [end for part in operands_of(node, ":", 2) for end in _written_positions(part)[:2]]:
        if len(ends) != 2 or ends[0] * ends[1] < 0:
            return []
        step = 1 if ends[0] <= ends[1] else -1
        return list(range(ends[0], ends[1] + step, step))
    parts = list(map(_written_positions, operands_of(node, "c")))
    return [position for part in parts for position in part] if all(parts) else []


def _has_several_terms(node: Node) -> bool:
    """Whether this is a design matrix of all the other columns, or of a sum."""
    terms = operands_of(next(iter(operands_of(node, "model.matrix")), None), "~")[-1:]
    return any(term == Symbol(".") or is_call(term, "+") for term in terms)


def _by_position(
    t: Translator, x: Code, indices: list[Node | None], drop: bool | None, source: Node
) -> Code | None:
    """Plain polars for columns whose positions are written out, with all the rows."""
    chosen = _written_positions(indices[-1]) if indices[:-1] in ([], [None]) else []
    if not chosen or len(set(chosen)) < len(chosen) or min(chosen) * max(chosen) < 0:
        return None
    stays_frame = len(indices) == 1 or drop is False or (drop is None and is_tibble(t, source))
    # The frame has as many columns as the last one to be left out.
    stays_frame = stays_frame or -min(chosen) - len(chosen) > 1
    stays_frame = stays_frame or (chosen == [-1] and _has_several_terms(source))
    places = [abs(position) - 1 for position in chosen]
    is_run = places == list(range(places[0], places[0] + len(places)))
    listed = f"range({places[0]}, {places[-1] + 1})" if is_run and len(places) > 2 else places
    columns = f"pl.nth({places[0] if len(places) == 1 else listed})"
    if chosen[0] < 0:
        # If one column is left of a data frame, R gives a vector.
        return x.written(f"{x}.drop(pl.nth({listed}, strict=False))") if stays_frame else None
    if stays_frame or len(places) > 1:
        return x.written(f"{x}.select({columns})")
    is_vector = drop or is_tibble(t, source) is False
    return Code(f"{x}.to_series({places[0]})", Kind.SERIES) if is_vector else None


def _zero_based(t: Translator, node: Node | None) -> str | None:
    """Rows that are written out, or that a variable is sure to hold, as Python counts them."""
    if (written := _written_positions(node)) and min(written) > 0:
        first, last = written[0] - 1, written[-1]
        is_run = len(written) > 2 and written == list(range(first + 1, last + 1))
        return (
            f"np.arange({f'{first}, ' if first else ''}{last})"
            if is_run
            else str([at - 1 for at in written])
        )
    known = t.variable(node.name) if isinstance(node, Symbol) and t.mask is None else None
    if known is not None and known.kind is Kind.SERIES and known.positions:
        return f"{known} - 1"
    rows = _rows_variable(t, node)
    return None if rows is None else rows.text


def _may_be_test(t: Translator, node: Node) -> bool:
    """Whether it is worth a look, and can be translated twice."""
    has_index = any(is_call(part, "[", "function", *ASSIGNMENTS) for part in descendants(node))
    return not has_index and t.mask is None and not is_call(node, "c")


def _computed_rows(t: Translator, x: Code, node: Node) -> Code | None:
    """By a test with no gaps, by `which` of any test, or by positions that are drawn."""
    inner = operand_of(node, "which")
    chosen = t.raw(inner or node)
    if chosen.kind is Kind.SERIES and chosen.logical and inner is not None:
        return x.written(f"{x}[{chosen}.arg_true()]")
    if chosen.kind is Kind.SERIES and chosen.logical and chosen.complete:
        return x.written(f"{x}.filter({chosen})")
    if inner is None and chosen.positions and is_call(node, "sample", "sample.int"):
        return x.written(f"{x}[{stored(chosen)} - 1]") if chosen.kind in _DRAWN else None
    extreme = re.fullmatch(r"\((.*\.arg_m(in|ax)\(\)) \+ 1\)", chosen.text)
    is_extreme = is_call(node, "which.min", "which.max") and x.kind is Kind.FRAME
    return x.written(f"{x}[{extreme[1]}]") if extreme and is_extreme else None


def _plain_rows(t: Translator, x: Code, node: Node | None) -> Code | None:
    if (rows := _zero_based(t, node)) is not None:
        return x.written(f"{x}[{rows}]")
    if (rows := _zero_based(t, operand_of(node, "-"))) is None:
        is_tried = node is not None and _may_be_test(t, node) and not t.reads_row_names
        return _computed_rows(t, x, node) if node and is_tried else None
    if not re.fullmatch(r"\w+(\['[^']*'\])?", x.text):
        return x.written(f"rbase.without({x}, {rows})")
    return x.written(f"{x}[np.delete(np.arange(len({x})), {rows})]")


def _tests_cells(index: Node | None, frame: Node) -> bool:
    """As in `x[is.na(x)]`."""
    test = as_call(operand_of(index, "!") or index)
    return (
        test is not None
        and test.name in ("is.na", "==", "!=", "<", ">", "<=", ">=")
        and frame in test.operands
    )


@rule("[")
def _brackets(t: Translator, call: Call) -> Code:
    if t.mask is not None and t.mask.frame is None:
        raise NeedsData
    source = call.bind("x ...")["x"]
    if call.name == "[" and is_query(t, call):
        return RULES[TABLE_QUERY](t, call)
    indices, drop = indices_of(call.node)
    if len(indices) > 2:
        arguments = [t.value(source), *(index_code(t, index) for index in indices)]
        return Code(
            f"rbase.index({as_arguments(arguments, {'drop': False} if drop is False else {})})"
        )
    is_by_name = len(indices) == 1 and string_of(indices[0]) is not None
    if is_by_name and (known := _known_item(t, source, indices[0])) is not None:
        return known
    is_first = number_of(indices[-1]) == 1
    if indices[:-1] == [None] and is_first and is_call(source, "createDataPartition"):
        return t.raw(source)
    if (
        (frame := operand_of(source, "dim"))
        and len(indices) == 1
        and number_of(indices[0]) in (1, 2)
    ):
        return t.raw(call_of("nrow" if is_first else "ncol", frame, like=source))
    x = _container(t, source) if len(indices) == 2 else t.value(source)
    if len(indices) == 2 and indices[0] is not None:
        x = numbered(t, x, source)
    is_whole = x.kind is Kind.FRAME and indices[1:] == [None] and not t.reads_row_names
    if (
        is_whole
        and isinstance(source, Symbol)
        and operand_of(indices[0], "complete.cases") == source
    ):
        return x.written(f"{x}.drop_nulls()")
    # One value stays with `rbase.index`, which gives it as a plain one.
    is_one = len(_written_positions(indices[0])) == 1 and (number_of(indices[0]) or 0) > 0
    are_values = x.kind is Kind.SERIES and len(indices) == 1 and not is_one
    if are_values and (plain := _plain_rows(t, x, indices[0])):
        return plain
    if x.kind is Kind.FRAME and len(indices) == 2:
        is_written = _written_positions(indices[1]) or known_strings(indices[1] or Symbol(""))
        if (indices[1] is None or (is_written and not is_one)) and (
            rows := _plain_rows(t, x, indices[0])
        ):
            if indices[1] is None:
                return rows
            x, indices = rows, [None, indices[1]]
    if (
        x.kind is Kind.FRAME
        and not x.groups
        and (plain := _by_position(t, x, indices, drop, source))
    ):
        return plain
    codes = [index_code(t, index) for index in indices]
    is_several = codes[-1].kind is Kind.LITERAL and codes[-1].strings and "," in codes[-1].text
    if drop is None:
        is_moot = len(codes) == 1 or codes[-1] is _EMPTY or call.name == "[[" or is_several
        tibble = not is_moot and is_tibble(t, source)
        drop = None if tibble is None else not tibble
    text = f"rbase.index({as_arguments([x, *codes], {} if drop else {'drop': drop})})"
    if x.kind is not Kind.FRAME:
        return replace(x, text=text, fields=None) if x.kind is Kind.LIST else Code(text)
    if len(codes) == 1 and (codes[0].kind is Kind.FRAME or _tests_cells(indices[0], source)):
        return Code(text)
    columns = codes[-1]
    if columns is not _EMPTY:
        ungrouped(x)
    if codes[:-1] in ([], [_EMPTY]) and columns.kind is Kind.LITERAL and columns.strings:
        return x.written(f"{x}.select({columns})")
    takes_columns = len(codes) == 1 or (codes[0] is _EMPTY and drop is False)
    if takes_columns and columns.kind is Kind.SERIES and columns.strings:
        return x.written(f"{x}.select(*{columns})")
    is_last = operand_of(operand_of(indices[-1], "-"), "ncol") == source
    if takes_columns and is_last and isinstance(source, Symbol):
        return x.written(f"{x}.drop(pl.last())")
    if codes[:-1] == [_EMPTY] and columns.kind is Kind.STRING and drop:
        return Code(f"{x}[{columns}]", Kind.SERIES)
    if columns.kind is Kind.STRING and takes_columns:
        return x.written(f"{x}.select({columns})")
    is_range = columns.kind is Kind.RANGE and len(_written_positions(indices[-1])) > 1
    stays_frame = (
        len(codes) == 1
        or drop is False
        or columns is _EMPTY
        or columns.kind is Kind.LITERAL
        or is_range
    )
    return x.written(text) if stays_frame else Code(text)
