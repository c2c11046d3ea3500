"""The random numbers that R draws when it shows a picture.

Each jittered layer draws one seed when the plot is printed. Each layer of repelled labels draws
one whenever it is painted, and knitr paints a chunk's pictures again after the chunk has run.
"""

from typing import NamedTuple

from tidyval.parsnip.training import ModelFit
from tidyval.rlang.syntax.nodes import Node, Symbol
from tidyval.translator.calls import Call
from tidyval.translator.harmless import calls_in
from tidyval.translator.translator import Translator, as_call
from tidyval.translator.tree import (
    assigned_names,
    descendants,
    is_call,
    name_of,
    operand_of,
    operands_of,
    string_of,
)
from tidyval.workflows import Workflow

_EXTRACTORS = ("extract_fit_engine", "extract_fit_parsnip", "pull_workflow_fit")


class Seeds(NamedTuple):
    """How many are drawn when the plot is made, when it is printed, and when it is painted."""

    made: int = 0
    printed: int = 0
    painted: int = 0


class PictureSeeds:
    """Follows plots through the variables that hold them."""

    def __init__(self) -> None:
        self.held: dict[str, Seeds] = {}
        self.to_paint_again = 0

    def drawn_by(self, t: Translator, node: Node, prints: bool) -> int:
        """The seeds that a statement draws as it runs, less those of the statements inside it."""
        if is_call(node, "for", "while", "repeat", "if", "{"):
            return 0
        target, value = operands_of(node, "<-", 2) or operands_of(node, "=", 2) or (None, node)
        body = operands_of(value, "function")[-1:]
        # A function is followed as the plot that it gives.
        last = (operands_of(body[0], "{") or body)[-1] if body else value
        is_named = isinstance(operand_of(last, "return") or last, Symbol)
        found = self._of(t, body[0] if body and is_named else last)
        for name in assigned_names(node):
            self.held.pop(name, None)
        is_drawn = is_call(node, "print", "plot", "grid.arrange")
        if target is not None:
            if any(found) and not (body and any(c.name == "print" for c in calls_in(value))):
                self.held[name_of(target) or ""] = found._replace(made=0)
            return 0 if body else found.made
        if not (prints or is_drawn):
            return found.made
        self.to_paint_again += found.painted * (len(t.scopes) == 1)
        return sum(found)

    def _of(self, t: Translator, node: Node) -> Seeds:
        every = [Seeds(), *(_of_call(t, call) for call in calls_in(node))]
        names = (part.name for part in descendants(node) if isinstance(part, Symbol))
        every += [self.held[name] for name in names if name in self.held]
        return Seeds(*map(sum, zip(*every, strict=True)))


def _of_call(t: Translator, call: Call) -> Seeds:
    named = dict(call.arguments)
    if "seed" in named:
        return Seeds()
    if call.name in ("geom_text_repel", "geom_label_repel") or _draws_path(t, call):
        return Seeds(painted=1)
    is_jitter = call.name == "position_jitter" or string_of(named.get("position")) == "jitter"
    geoms = operands_of(named["geom"], "c") or [named["geom"]] if "geom" in named else []
    is_jitter |= call.name == "qplot" and "jitter" in map(string_of, geoms)
    if is_jitter or (call.name == "geom_jitter" and "position" not in named):
        return Seeds(printed=1)
    return Seeds(made=int(call.name == "position_jitterdodge"))


def _draws_path(t: Translator, call: Call) -> bool:
    """Whether this is the plot of a glmnet fit, whose terms have repelled labels."""
    if call.name != "autoplot" or not call.operands or "glmnet" not in t.strings:
        return False
    subject = call.operands[0]
    if isinstance(subject, Symbol):
        known = t.variable(subject.name)
        return known is not None and known.cls in (ModelFit, Workflow)
    inner = as_call(subject)
    return inner is not None and inner.name in _EXTRACTORS


def drawing(count: int) -> list[str]:
    """The Python that moves the stream as far."""
    line = "tv.sample_int(2**31 - 1, 1)  # R draws a seed for the picture"
    return [line] * count
