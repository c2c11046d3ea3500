"""`$`, `[` and `[[`, for reading and for assignment."""

import re

from tidyval.parsnip.stats import LinearModel
from tidyval.parsnip.stats_tables import LinearSummary
from tidyval.parsnip.training import ModelFit
from tidyval.rbase.indexing import ROW_ATTRIBUTES, ROW_FIELDS
from tidyval.rbase.results import RESULT_COLUMNS
from tidyval.recipes import Recipe
from tidyval.rlang.syntax.nodes import Apply, Node, Symbol
from tidyval.translator import library
from tidyval.translator.calls import Call, rule
from tidyval.translator.chunk_options import known_strings
from tidyval.translator.code import (
    SCALARS,
    Code,
    Kind,
    NeedsData,
    Untranslatable,
    as_arguments,
    as_in_r,
    stored,
    ungrouped,
)
from tidyval.translator.names import python_spelling
from tidyval.translator.tibbles import is_tibble
from tidyval.translator.translator import Translator, as_call, check_column
from tidyval.translator.tree import (
    call_of,
    flag_of,
    is_call,
    name_of,
    number_of,
    operand_of,
    operands_of,
    string_of,
    unbracketed,
)
from tidyval.tuning.results import LastFit, TuneResults
from tidyval.workflows import Workflow

_GLANCED = {"aic": "AIC"} | {name: name for name in ("deviance", "null.deviance", "df.residual")}
_OF_LAST_FIT = {".workflow": "extract_workflow", ".metrics": "collect_metrics"}
_NEVER_NULL = {*SCALARS, Kind.FRAME, Kind.SERIES, Kind.OBJECT, Kind.PLOT}
_EMPTY = Code("...")
_PARTS_OF_LM = {"residuals": "tv.residuals({}, 'working')", "fitted.values": "tv.fitted({})"}
_SETTERS = {"names": "setNames", "colnames": "setNames", "levels": "with_levels"}
_SETTERS |= {"rownames": "with_rownames", "row.names": "with_rownames"}
_SETTERS |= {"diag": "with_diagonal", "dimnames": "with_dimnames"}


def _container(t: Translator, node: Node) -> Code:
    code = t.whole_object(node)
    if code.kind in (Kind.COLUMN, Kind.SUMMARY):
        raise NeedsData
    return stored(code)


def member(container: Code, name: str) -> Code:
    if (field := dict(container.fields or ()).get(name)) is not None:
        return field.written(f"{container}[{name!r}]")
    if container.kind is Kind.FRAME:
        column = f"{container}[{name!r}]"
        return Code(f"({column} + 1)" if name in ROW_FIELDS else column, Kind.SERIES)
    if container.cls is LinearModel and (part := _part_of_lm(name)):
        return Code(part.format(container), Kind.SERIES)
    if container.cls is LinearModel and name in _GLANCED:
        return Code(f"{container}.glance()[{_GLANCED[name]!r}].item()", Kind.NUMBER)
    if container.cls is LinearModel and name == "coef":
        name = "coefficients"
    if container.cls is Recipe and name in ("var_info", "term_info"):
        return Code(f"{container}.summary(original={name == 'var_info'})", Kind.FRAME)
    if container.cls is ModelFit and name == "fit":
        return Code(f"{container}.extract_fit_engine()")
    if (
        container.cls is not None
        and issubclass(container.cls, TuneResults)
        and name in RESULT_COLUMNS
    ):
        return Code(f"rbase.element({container}, {name!r})")
    found = library.attribute(container, python_spelling(name))
    if container.cls is LinearSummary and found is not None and found.kind is Kind.FRAME:
        return Code(f"rbase.element({container}, {name!r})")
    if container.cls is not None and not library.may_have(container.cls, python_spelling(name)):
        if (whole := _completed(container.cls, name)) is not None:
            return member(container, whole)
        raise Untranslatable(f"tidyval's {container.cls.__name__} has no `{name}`")
    if found is None:
        return Code(f"rbase.element({container}, {name!r})")
    if name in ROW_ATTRIBUTES:
        return Code(found.text, Kind.ROWS)
    if library.is_classic(container.cls) and found.kind is Kind.FRAME:
        return as_in_r(found)
    return Code(f"rbase.element({container}, {name!r})") if found.kind is Kind.UNKNOWN else found


def _part_of_lm(name: str) -> str | None:
    return next((v for k, v in _PARTS_OF_LM.items() if len(name) > 2 and k.startswith(name)), None)


def _completed(cls: type, name: str) -> str | None:
    return library.completed(cls, python_spelling(name)) if len(name) > 2 else None


def _item(t: Translator, container: Code, index: Node) -> Code:
    if (name := string_of(index)) is not None:
        return member(container, name)
    position = number_of(index)
    if container.kind is Kind.LIST and position is not None and 1 <= position < 2**31:
        return (container.inner or Code("")).written(f"{container}[{int(position) - 1}]")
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
    if (found := _of_a_step(t, given["x"], name)) is not None:
        return found
    if rows := _rows_variable(t, given["x"]):
        return rows.written(f"{rows}[{name!r}]")
    container = _container(t, given["x"])
    is_foreign = name not in t.known_columns and name not in t.introduced
    is_start = is_foreign and any(column.startswith(name) for column in t.known_columns)
    if is_start and container.kind is Kind.FRAME and is_tibble(t, given["x"]) is False:
        # R takes the start of a name for the whole.
        return Code(f"rbase.element({container}, {name!r})")
    return member(container, name)


def _of_a_step(t: Translator, node: Node, name: str) -> Code | None:
    """What a recipe's step has learned is in its `tidy`, not in its parts."""
    step, inner = operands_of(node, "$", 2) or (node, None)
    steps, number = operands_of(step, "[[", 2) or (None, None)
    recipe, field = operands_of(steps, "$", 2) or (None, None)
    if recipe is None or number is None or name_of(field) != "steps" or name == "id":
        return None
    if (name_of(inner), name) != ("res", "sdev"):
        raise Untranslatable("a step's parts are not covered; use tidy(recipe, number)")
    variances = f"tv.tidy({t.computed(recipe)}, {t.computed(number)}, type='variance')"
    return Code(f"{variances}.filter(terms='variance')['value'].sqrt()", Kind.SERIES)


def _column_named(t: Translator, name: str) -> Code:
    assert t.mask is not None
    if t.mask.frame is None:
        return Code(f"pl.col({name})", Kind.COLUMN)
    return Code(f"{t.mask.frame}[{name}]", Kind.SERIES)


def _part_of_last_fit(t: Translator, source: Node, indices: list[Node]) -> Node | None:
    """The verb that gives `x$.workflow[[1]]` and the like."""
    owner, part, *rest = [*(operands_of(source, "$", 2) or [source]), *indices]
    known = t.variable(owner.name) if isinstance(owner, Symbol) else None
    verb = _OF_LAST_FIT.get(name_of(part) or "")
    is_whole = known is not None and known.cls is LastFit and list(map(number_of, rest)) == [1]
    return call_of(verb, owner, like=source) if verb and is_whole else None


@rule("[[")
def _double_brackets(t: Translator, call: Call) -> Code:
    if len(call.operands) < 2 or any(name for name, _ in call.arguments):
        raise Untranslatable(f"`{call.name}` is not covered with these arguments")
    source, *indices = call.operands
    if call.name == "[[" and len(indices) == 2:
        return _brackets(t, call)
    if source == Symbol(".data") and t.mask is not None:
        with t.masked(None):
            name = t.computed(indices[0])
        return _column_named(t, name.text)
    if (verb := _part_of_last_fit(t, source, indices)) is not None:
        return t.raw(verb)
    code = _container(t, source)
    for index in indices:
        code = _item(t, stored(code), index)
    return code


def _indices(node: Apply) -> tuple[list[Node | None], bool | None]:
    """The indices, with None for an empty one, and `drop` if it is given."""
    options = {name: value for name, value in node.arguments[1:] if name}
    indices = [value for name, value in node.arguments[1:] if not name]
    drop = flag_of(options.pop("drop")) if "drop" in options else None
    if (
        options
        or (drop is None and len(indices) < len(node.arguments) - 1)
        or len(indices) not in (1, 2)
    ):
        raise Untranslatable("this form of `[` is not covered")
    return indices, drop


def _index(t: Translator, node: Node | None) -> Code:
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
        return list(range(ends[0], ends[1] + 1)) if len(ends) == 2 and ends[0] * ends[1] > 0 else []
    parts = list(map(_written_positions, operands_of(node, "c")))
    return [position for part in parts for position in part] if all(parts) else []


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


def _plain_rows(t: Translator, x: Code, node: Node | None) -> Code | None:
    if (rows := _zero_based(t, node)) is not None:
        return x.written(f"{x}[{rows}]")
    if (rows := _zero_based(t, operand_of(node, "-"))) is None:
        return None
    if not re.fullmatch(r"\w+(\['[^']*'\])?", x.text):
        return x.written(f"rbase.without({x}, {rows})")
    return x.written(f"{x}[np.delete(np.arange(len({x})), {rows})]")


@rule("[")
def _brackets(t: Translator, call: Call) -> Code:
    indices, drop = _indices(call.node)
    if t.mask is not None and t.mask.frame is None:
        raise NeedsData
    source = call.operands[0]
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
    codes = [_index(t, index) for index in indices]
    is_several = codes[-1].kind is Kind.LITERAL and codes[-1].strings and "," in codes[-1].text
    if drop is None:
        is_moot = len(codes) == 1 or codes[-1] is _EMPTY or call.name == "[[" or is_several
        tibble = not is_moot and is_tibble(t, source)
        drop = None if tibble is None else not tibble
    text = f"rbase.index({as_arguments([x, *codes], {} if drop else {'drop': drop})})"
    if x.kind is not Kind.FRAME:
        return x.written(text) if x.kind is Kind.LIST else Code(text)
    columns = codes[-1]
    if columns is not _EMPTY:
        ungrouped(x)
    if codes[:-1] in ([], [_EMPTY]) and columns.kind is Kind.LITERAL and columns.strings:
        return x.written(f"{x}.select({columns})")
    if codes[:-1] == [_EMPTY] and columns.kind is Kind.STRING and drop:
        return Code(f"{x}[{columns}]", Kind.SERIES)
    if codes[:-1] in ([], [_EMPTY]) and columns.kind is Kind.STRING and drop is False:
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


def replaced(t: Translator, target: Node, value: Code) -> tuple[str, Code]:
    """The variable that `target <- value` changes, and the code for its whole new value."""
    if (name := name_of(target)) is not None:
        return name, value
    call = as_call(target)
    if call and call.name in ("rownames", "row.names") and value.kind is Kind.NULL:
        return replaced(t, call.bind("x")["x"], t.value(call.bind("x")["x"]))
    if call is None or not call.operands or call.name not in ("$", "[", "[[", *_SETTERS):
        raise Untranslatable(f"assignment to {call.name + '()' if call else 'this'} is not covered")
    source = call.operands[0]
    old, value = t.value(source), ungrouped(value)
    stays_series = old.kind is Kind.SERIES and call.name in ("[", "levels")
    like_old = (
        old if old.kind is Kind.FRAME else Code("", Kind.SERIES) if stays_series else Code("")
    )
    if call.name in _SETTERS:
        call.bind("x")
        if call.name.startswith("row") and old.kind is Kind.FRAME and t.reads_row_names:
            raise Untranslatable("a frame has no row names here; keep them in a column")
        return replaced(t, source, like_old.written(f"rbase.{_SETTERS[call.name]}({old}, {value})"))
    indices, _ = _indices(call.node)
    if call.name == "[" or len(indices) == 2:
        arguments = as_arguments([old, *(_index(t, i) for i in indices)], {"value": value})
        return replaced(t, source, like_old.written(f"rbase.assign({arguments})"))
    key = name_of(indices[0]) if call.name == "$" else string_of(indices[0])
    if key in ROW_FIELDS:
        raise Untranslatable(f"assignment to `{key}`, which counts from zero, is not covered")
    # A series from elsewhere may be shorter, and polars would not recycle it.
    is_column = value.kind is Kind.SERIES and (f"{old}[" in value.text or ".predict(" in value.text)
    if old.kind is Kind.FRAME and key and value.kind is Kind.NULL:
        text = f"{old}.drop({check_column(key)!r}, strict=False)"
    elif key and old.fields is not None and value.kind in _NEVER_NULL:
        fields = dict(old.fields or ()) | {key: value.written("")}
        like_old, text = Code("", fields=tuple(fields.items())), f"({old} | {{{key!r}: {value}}})"
    elif old.kind is Kind.FRAME and key and (is_column or value.kind in SCALARS - {Kind.NUMBER}):
        column = value if value.kind is Kind.SERIES else f"pl.lit({value})"
        text = f"{old}.with_columns({as_arguments([], {check_column(key): column})})"
    else:
        index = _index(t, indices[0]) if key is None else repr(key)
        text = f"rbase.assign_element({old}, {index}, {value})"
    return replaced(t, source, like_old.written(text))
