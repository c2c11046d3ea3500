"""Row names, which a matrix and a package's data set have, and a polars frame has not."""

from tidyval.rlang.syntax.nodes import Apply, Node, Symbol
from tidyval.translator.calls import Call, rule
from tidyval.translator.code import Code, Kind, Untranslatable
from tidyval.translator.tibbles import is_tibble
from tidyval.translator.translator import Translator, as_call
from tidyval.translator.tree import flag_of, name_of, operand_of, operands_of


def with_names_first(t: Translator, node: Node, column: Code) -> Code:
    """A frame whose first column holds the row names."""
    converted = operand_of(node, "as.data.frame") or operand_of(node, "data.frame")
    if converted is not None and isinstance(node, Apply) and node.arguments[0].name is None:
        return with_names_first(t, converted, column)
    x = t.whole_object(node)
    loader = t.loaders.get(node.name) if isinstance(node, Symbol) else x.text
    if loader is not None and loader.startswith("tv.data(") and loader.count("(") == 1:
        return Code(f"{loader[:-1]}, rownames={column})", Kind.FRAME)
    if x.kind in (Kind.FRAME, Kind.DISPLAY) and not is_tibble(t, node):
        raise Untranslatable(
            "this frame's row names are not kept; make them a column earlier", node
        )
    return Code(f"rbase.rownames_to_column({x}, {column})", Kind.FRAME)


def _has_names_first(t: Translator, node: Node) -> bool:
    """Whether this is one of caret's tables, whose row names are their first column here."""
    made = t.values.get(name_of(node) or "", node) if len(t.scopes) == 1 else node
    owner, part = operands_of(made, "$", 2) or (made, None)
    owner = t.values.get(name_of(owner) or "", owner) if len(t.scopes) == 1 else owner
    call = as_call(owner)
    if call is not None and call.name == "nearZeroVar":
        return part is None and bool(flag_of(dict(call.arguments).get("saveMetrics")))
    return call is not None and call.name == "varImp" and name_of(part) == "importance"


@rule("rownames_to_column")
def _to_column(t: Translator, call: Call) -> Code:
    given = call.bind(".data var?")
    name = t.computed(given["var"]) if "var" in given.given else Code("'rowname'")
    return with_names_first(t, given[".data"], name)


@rule("rownames", "row.names")
def _row_names(t: Translator, call: Call) -> Code:
    node = call.bind("x")["x"]
    if len(t.scopes) == 1 and (held := t.row_names.get(name_of(node) or "")):
        return Code(held, Kind.SERIES)
    if _has_names_first(t, node):
        return Code(f"{t.value(node)}.to_series()", Kind.SERIES)
    if (x := t.whole_object(node)).kind is Kind.UNKNOWN:
        return Code(f"rbase.rownames({x})")
    return Code(f"{with_names_first(t, node, Code(repr('.name')))}['.name']", Kind.SERIES)
