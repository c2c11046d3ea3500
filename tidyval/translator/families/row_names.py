"""Row names, which a frame keeps only in a program that sets or reads them."""

from tidyval.rlang.syntax.nodes import Node, Symbol
from tidyval.translator.calls import Call, rule
from tidyval.translator.code import Code, Kind, stored
from tidyval.translator.families.tidyval_calls import library_call
from tidyval.translator.translator import Translator
from tidyval.translator.tree import flag_of


def with_names_first(t: Translator, node: Node, column: Code) -> Code:
    """A frame whose first column holds the row names."""
    x = t.whole_object(node)
    loader = t.loaders.get(node.name) if isinstance(node, Symbol) else x.text
    if loader is not None and loader.startswith("tv.data(") and loader.count("(") == 1:
        return Code(f"{loader[:-1]}, rownames={column})", Kind.FRAME)
    return Code(f"rbase.rownames_to_column({stored(x)}, {column})", Kind.FRAME, groups=x.groups)


@rule("rownames_to_column", "add_rownames")
def _to_column(t: Translator, call: Call) -> Code:
    given = call.bind(".data var?")
    name = t.computed(given["var"]) if "var" in given.given else Code("'rowname'")
    return with_names_first(t, given[".data"], name)


@rule("column_to_rownames")
def _from_column(t: Translator, call: Call) -> Code:
    given = call.bind(".data var?")
    frame = t.frame(given[".data"])
    name = t.computed(given["var"]) if "var" in given.given else Code("'rowname'")
    return frame.written(f"rbase.column_to_rownames({frame}, {name})")


@rule("remove_rownames")
def _without_names(t: Translator, call: Call) -> Code:
    frame = t.frame(call.bind(".data")[".data"])
    return frame.written(f"rbase.with_rownames({frame}, None)") if t.reads_row_names else frame


@rule("rownames", "row.names")
def _row_names(t: Translator, call: Call) -> Code:
    x = stored(t.whole_object(call.bind("x")["x"]))
    x = t.as_frame(x) if x.kind is Kind.OBJECT else x
    return Code(f"rbase.rownames({x})", Kind.SERIES if x.kind is Kind.FRAME else Kind.UNKNOWN)


@rule("nearZeroVar")
def _near_zero(t: Translator, call: Call) -> Code:
    """Its table has the columns' names as row names in R."""
    code = library_call(t, call)
    is_table = any(
        key and "saveMetrics".startswith(key) and flag_of(v) for key, v in call.arguments
    )
    return Code(f"rbase.column_to_rownames({code}, 1)", Kind.FRAME) if is_table else code
