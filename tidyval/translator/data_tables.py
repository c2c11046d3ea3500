"""Which frames are data.table's in R, where `[` means something else."""

from tidyval.rlang.syntax.nodes import Node, Symbol
from tidyval.translator.calls import Call, as_call
from tidyval.translator.translator import Translator
from tidyval.translator.tree import flag_of

MAKERS = {"fread", "data.table", "as.data.table", "setDT", "rbindlist"}
_KEEPING = {
    "(", "[", "head", "tail", "subset", "na.omit", "unique", "rbind", "cbind", "merge", "copy",
    "filter", "select", "mutate", "arrange", "rename", "drop_na", "droplevels", "clean_names",
}  # fmt: skip


def is_data_table(t: Translator, node: Node) -> bool:
    if t.called.isdisjoint(MAKERS):
        return False
    while (call := as_call(node)) is not None and call.name in _KEEPING and call.operands:
        node = call.operands[0]
    if isinstance(node, Symbol):
        return (known := t.variable(node.name)) is not None and known.data_table
    return (
        call is not None
        and call.name in MAKERS
        and flag_of(dict(call.arguments).get("data.table")) is not False
    )


def is_query(t: Translator, call: Call) -> bool:
    """Whether a call of `[` is to be evaluated among a table's columns."""
    return "with" not in dict(call.arguments) and is_data_table(t, call.operands[0])
