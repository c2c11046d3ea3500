"""Row names, which a matrix and a package's data set have, and a polars frame has not."""

from tidyval.rlang.syntax.nodes import Node, Symbol
from tidyval.translator.calls import Call, rule
from tidyval.translator.code import Code, Kind, Untranslatable
from tidyval.translator.tibbles import is_tibble
from tidyval.translator.translator import Translator


def with_names_first(t: Translator, node: Node, column: Code) -> Code:
    """A frame whose first column holds the row names."""
    x = t.whole_object(node)
    loader = t.loaders.get(node.name) if isinstance(node, Symbol) else x.text
    if loader is not None and loader.startswith("tv.data(") and loader.count("(") == 1:
        return Code(f"{loader[:-1]}, rownames={column})", Kind.FRAME)
    if x.kind in (Kind.FRAME, Kind.DISPLAY) and not is_tibble(t, node):
        raise Untranslatable(
            "this frame's row names are not kept; make them a column earlier", node
        )
    return Code(f"rbase.rownames_to_column({x}, {column})", Kind.FRAME)


@rule("rownames_to_column")
def _to_column(t: Translator, call: Call) -> Code:
    given = call.bind(".data var?")
    name = t.computed(given["var"]) if "var" in given.given else Code("'rowname'")
    return with_names_first(t, given[".data"], name)


@rule("rownames", "row.names")
def _row_names(t: Translator, call: Call) -> Code:
    node = call.bind("x")["x"]
    if (x := t.whole_object(node)).kind is Kind.UNKNOWN:
        return Code(f"rbase.rownames({x})")
    return Code(f"{with_names_first(t, node, Code(repr('.name')))}['.name']", Kind.SERIES)
