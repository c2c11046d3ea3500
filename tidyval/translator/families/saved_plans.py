"""A recipe, a model or a workflow in one of R's files, written out as the code that makes it."""

import inspect
import re
from dataclasses import replace

from tidyval.datasets.r_values import NoPythonForm
from tidyval.r.plans import TEMPLATE, SavedPlan
from tidyval.rlang.syntax.nodes import Apply, Argument, Constant, Node, Span
from tidyval.translator import library
from tidyval.translator.code import Code, Kind, Untranslatable
from tidyval.translator.names import python_spelling
from tidyval.translator.translator import Scope, Translator
from tidyval.translator.tree import operands_of

_CHAINED = re.compile(r"recipe|workflow|(step|check|add|update|set)_.*")
_OF_WORKERS = ("pkgs", ".pkgs", "backend_options", "sparse")
"""R's settings for how to compute, which change no result."""


def _plain(node: Node) -> object:
    """The Python value of a constant, or of a vector of them."""
    parts = operands_of(node, "c") or [node]
    values = tuple(part.value if isinstance(part, Constant) else part for part in parts)
    return values[0] if len(values) == 1 else values


def _as_written(node: Node, span: Span) -> Node:
    """The call at this place in the program, less the arguments that have their defaults."""
    if not isinstance(node, Apply):
        return replace(node, span=span)
    found = library.find(node.name or "", None, ("tidymodels",))
    is_ours = found is not None and found.module == "tv"
    parameters = library.signature(found.value).parameters if found and is_ours else {}

    def is_needed(key: str | None, value: Node | None) -> bool:
        known = parameters.get(python_spelling(key or ""))
        default = inspect.Parameter.empty if known is None else known.default
        is_default = value is not None and _plain(value) == default
        return not (is_default or (is_ours and key in _OF_WORKERS))

    arguments = (
        Argument(key, value and _as_written(value, span))
        for key, value in node.arguments
        if is_needed(key, value)
    )
    # A call that begins before the name of the next is piped into it.
    start = span.start - bool(_CHAINED.fullmatch(node.name or ""))
    return Apply(_as_written(node.function, span), tuple(arguments), Span(start, span.end))


def written_out(t: Translator, plan: SavedPlan, source: str, file: Node) -> Code:
    """`source` is the Python that reads the object, from which only a recipe's data are taken."""
    data = Code(f"{source}.template", Kind.FRAME, tibble=True)
    known = len(t.undefined)
    try:
        with t.scoped(Scope("lambda", {TEMPLATE.name: data})):
            code = t.raw(_as_written(plan.as_call(), Span(file.span.start, file.span.start)))
    except (NoPythonForm, Untranslatable) as error:
        raise Untranslatable(
            f"only R can use the saved {plan.classes[0]}: {error}", file
        ) from error
    if len(t.undefined) > known:
        raise Untranslatable(f"in the saved {plan.classes[0]}, {t.undefined[known].reason}", file)
    return code
