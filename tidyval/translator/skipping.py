"""A picture that is skipped on its own, inside a statement that has to run."""

import re
from collections.abc import Iterator

from tidyval.rlang.syntax.nodes import Node
from tidyval.rlang.syntax.walk import summands
from tidyval.translator.code import Code, Kind, Untranslatable, as_arguments
from tidyval.translator.harmless import (
    DRAWING,
    is_harmless,
    is_inert,
    is_plot_sum,
    is_scoring,
    is_showing,
)
from tidyval.translator.outline import names_read
from tidyval.translator.translator import Translator, as_call
from tidyval.translator.tree import assigned_names, is_call, operand_of

_DRAWS = re.compile(
    r".*[pP]lot.*|gg[a-zA-Z_].*|fviz_.*|hist|persp.*|image|contour|pie|pairs|heatmap|wireframe|vip"
)
_GIVES_PLOT = re.compile("gg|autoplot|qplot|vip|fviz_|plot_|(xy|bw|dot|density|level)plot")
_DESCRIBING = ("skim", "describe", "kable", "gt")
_WRITES = ("cat", "message", "print", "writeLines")


def is_picture(node: Node) -> bool:
    call = as_call(node)
    return is_plot_sum(node) or (call is not None and _DRAWS.fullmatch(call.name) is not None)


def _only_shows(t: Translator, node: Node) -> bool:
    call = as_call(node)
    if call is None or call.name in t.own_functions:
        return False
    if is_plot_sum(node) or is_showing(call) or call.name in _WRITES:
        return True
    # A later step of a pipe only arranges what is shown.
    is_arranging = call.piped is not None and is_harmless(call) and not is_scoring(call)
    return is_arranging and is_call(call.piped, *_DESCRIBING)


def _computes(t: Translator, node: Node) -> bool:
    is_own_inert = all(t.own_functions.get(name, True) for name in names_read(node))
    return not (is_own_inert and is_inert(node, t.own_functions))


def _computing_parts(t: Translator, node: Node) -> Iterator[Node]:
    """The largest parts that fit, predict or draw random numbers, from the left."""
    call = as_call(node)
    if not _computes(t, node):
        return
    if call is None or not (_only_shows(t, node) or call.name == "("):
        yield node
    elif call.name in DRAWING:
        raise Untranslatable("the picture draws random numbers", node)
    elif call.name.startswith("aes"):
        raise Untranslatable("it computes among a plot's columns", node)
    else:
        for part in summands(node) if call.name == "+" else call.operands:
            yield from _computing_parts(t, part)


def stand_in(t: Translator, node: Node, reason: str, *, is_assigned: bool) -> Code | None:
    """Code that computes what the node does and shows nothing. None if it does more than show."""
    drawn, call = is_picture(operand_of(node, "print") or node), as_call(node)
    is_value = is_plot_sum(node) or (
        drawn and call is not None and bool(_GIVES_PLOT.match(call.name))
    )
    if not _only_shows(t, node) or assigned_names(node) or (is_assigned and not is_value):
        return None
    known = len(t.undefined)
    try:
        parts = [t.raw(part) for part in _computing_parts(t, node)]
    except Untranslatable:
        return None
    if len(t.undefined) > known:
        return None
    arguments = as_arguments([repr(reason), *(part for part in parts if part.text)])
    if not drawn:
        return Code(f"graphics.say_skipped({arguments})", Kind.NOTHING)
    text = f"graphics.Skipped({arguments})"
    return Code(text, Kind.PLOT) if is_value else Code(f"{text}.show()", Kind.NOTHING)
