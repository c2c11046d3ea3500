"""What a call does: whether it shows something, gives a model's numbers, or computes."""

import re
from collections.abc import Collection, Iterator
from importlib.resources import files
from tomllib import loads

from tidyval.rlang.expressions.registry import FUNCTIONS
from tidyval.rlang.syntax.nodes import Apply, Node
from tidyval.rlang.syntax.walk import summands, symbols
from tidyval.translator import library
from tidyval.translator.calls import PATTERNS, RULES, Call
from tidyval.translator.translator import as_call
from tidyval.translator.tree import descendants, is_call, is_knitr_setting, name_of, string_of

_LISTS = loads(files("tidyval.translator").joinpath("showing.toml").read_text("utf-8"))
_SHOWING, _SHOWING_PACKAGES, _INERT, _SCORING, _SCORING_PACKAGES, INSPECTING = (
    frozenset(_LISTS[key].split())
    for key in (
        "showing", "showing_packages", "inert", "scoring", "scoring_packages", "inspecting"
    )
)  # fmt: skip
_SHOWING_NAME, _COMPUTING_NAME = (
    re.compile(_LISTS[key], re.VERBOSE) for key in ("showing_pattern", "computing_pattern")
)
DRAWING = frozenset(_LISTS["drawing"].split())
_MAPPING = re.compile(r"(future_)?[ip]?(map|walk).*|[lsvmt]?apply|do\.call|Map|Reduce")


def calls_in(node: Node) -> Iterator[Call]:
    return filter(None, (as_call(part) for part in descendants(node) if type(part) is Apply))


def is_showing(call: Call) -> bool:
    """Whether the function is there to draw, to format or to inspect."""
    is_named_so = call.name in _SHOWING or _SHOWING_NAME.fullmatch(call.name) is not None
    return is_named_so or call.package in _SHOWING_PACKAGES


def is_scoring(call: Call) -> bool:
    """Whether the function gives a model's numbers, such as its metrics or its coefficients."""
    found = library.find(call.name, call.package, ())
    return call.name in _SCORING or bool(found and library.package_of(found) in _SCORING_PACKAGES)


def jitters(call: Call) -> bool:
    """Whether this is a layer for which R may draw a seed."""
    position = string_of(dict(call.arguments).get("position"))
    return position == "jitter" or bool(re.match(r"(geom|position)_(jitter|.*_repel)", call.name))


def is_harmless(call: Call) -> bool:
    if _COMPUTING_NAME.fullmatch(call.name):
        return False
    if is_showing(call) or call.name in _INERT:
        return True
    found = library.find(call.name, call.package, ())
    if found is not None:
        return found.module != "classic" and library.package_of(found) != "rsample"
    is_layer = any(pattern.fullmatch(call.name) for pattern in PATTERNS)
    return is_layer or call.name in RULES or call.name in FUNCTIONS


def is_detached(call: Call) -> bool:
    """Whether the call is given only constants, and so no data or model to work on."""
    names = {name for operand in call.operands for name in symbols(operand)}
    return names <= {"T", "F"} and not _COMPUTING_NAME.fullmatch(call.name)


def _maps_computing_function(call: Call) -> bool:
    """As in `map(models, predict)`."""
    names = (name_of(operand) or "" for operand in call.operands)
    return bool(_MAPPING.fullmatch(call.name)) and any(map(_COMPUTING_NAME.fullmatch, names))


def is_plot_sum(node: Node, pictures: Collection[str] = ()) -> bool:
    """Whether this adds layers to a plot. `pictures` are the variables that hold one."""
    terms = summands(node)
    calls = filter(None, map(as_call, terms))
    return len(terms) > 1 and (any(map(is_showing, calls)) or name_of(terms[0]) in pictures)


def _added_layers(node: Node, pictures: Collection[str]) -> set[int]:
    """The calls that are added to a plot, and so are layers whichever package they come from."""
    sums = [part for part in descendants(node) if isinstance(part, Apply) and is_call(part, "+")]
    inner = {id(part.operands[0]) for part in sums if part.operands}
    chains = (part for part in sums if id(part) not in inner and is_plot_sum(part, pictures))
    return {id(term) for chain in chains for term in summands(chain)[1:]}


def is_inert(
    node: Node, own: Collection[str], pictures: Collection[str] = (), *, may_draw: bool = False
) -> bool:
    """Whether the code is known not to fit, resample, predict, draw numbers or write data.

    The program's `own` functions are passed over. Where it `may_draw` numbers, so are the calls
    that are detached, and the pictures that draw some.
    """
    if is_knitr_setting(node):
        return True
    layers = _added_layers(node, pictures)
    return not any(
        _maps_computing_function(call)
        or not (
            id(call.node) in layers
            or (call.name in own and not call.package)
            or (is_harmless(call) and (may_draw or call.name not in DRAWING))
            or (may_draw and is_detached(call))
        )
        for call in calls_in(node)
    )
