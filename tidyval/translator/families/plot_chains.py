"""A whole `ggplot() + ...`, rewritten in R's own terms into what plotnine can draw."""

import re
from collections.abc import Callable

from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.nodes import Apply, Argument, Constant, Node, Symbol
from tidyval.rlang.syntax.walk import summands
from tidyval.translator.calls import Call, rule
from tidyval.translator.code import Code, Untranslatable
from tidyval.translator.families.ggplot import is_plain_mapping, plot_start, with_layer
from tidyval.translator.families.graphics import made, titled
from tidyval.translator.translator import Translator, as_call
from tidyval.translator.tree import string_of

_UPRIGHT = {"geom_bar", "geom_col", "geom_boxplot", "geom_violin", "geom_histogram"}
_MAKES_GROUPS = re.compile(r"(as[._])?factor|reorder.*|fct_.*|as\.character|cut.*")
_AXES = {"x": "y", "y": "x", "h": "v", "v": "h"}
_AXIS_IN_NAME = re.compile(r"^[xy](?=$|lab$|lim$|min$|max$|end$|intercept$)|(?<=^scale_)[xy](?=_)")
_LINE_IN_NAME = re.compile(r"(?<=^geom_)[hv](?=line$)")


def starts_plot(node: Node) -> bool:
    call = as_call(summands(node)[0])
    return call is not None and call.name == "ggplot"


def chain(t: Translator, node: Node) -> Code:
    """The plot that begins with `ggplot()`."""
    terms = _with_computed_columns(t, _upright(t, summands(node)))
    start = as_call(terms[0])
    assert start is not None
    plot = t.with_step_comments(plot_start(t, start), start.node)
    for term in terms[1:]:
        plot = with_layer(plot, t.value(term))
    return plot


@rule("ggplot")
def _ggplot(t: Translator, call: Call) -> Code:
    return chain(t, call.node)


def _mapping_of(call: Call | None) -> dict[str, Node]:
    """The aesthetics in a layer's `aes()`."""
    for inner in map(as_call, call.operands if call else ()):
        if inner is not None and inner.name == "aes":
            given = inner.match(("x", "y"), spelling=str, partial=False)
            return given.given | {name: node for name, node in given.dots if name}
    return {}


def _changed(term: Node, change: Callable[[Call, dict[str, Node]], dict[str, Node]]) -> Node:
    """The layer with other aesthetics."""
    call = as_call(term)
    if call is None or not (mapping := _mapping_of(call)):
        return term
    new = made("aes", call, **change(call, mapping))
    is_mapping = [(inner := as_call(v)) is not None and inner.name == "aes" for v in call.operands]
    pairs = zip(call.arguments, is_mapping, strict=True)
    return call.changed([(key, new if is_it else v) for (key, v), is_it in pairs]).node


def _upright(t: Translator, terms: list[Node]) -> list[Node]:
    """plotnine draws bars and boxes upright only, so sideways ones are drawn so and then turned."""
    calls = list(map(as_call, terms))
    bars = next((call for call in calls if call and call.name in _UPRIGHT), None)
    mapping = _mapping_of(calls[0]) | _mapping_of(bars)
    y = as_call(mapping.get("y"))
    has_groups = y is not None and _MAKES_GROUPS.fullmatch(y.name) is not None
    is_box = bars is not None and bars.name in ("geom_boxplot", "geom_violin")
    nowhere = Constant("", "character")
    if is_box and "x" in mapping and "y" not in mapping:
        terms = [_changed(term, lambda _, m: m | {"y": nowhere}) for term in terms]
    elif bars is None or "y" not in mapping or not (has_groups or "x" not in mapping):
        return terms
    if is_box and "x" not in mapping:
        # One box of all the rows, which plotnine needs a place for.
        return [_changed(term, lambda _, m: m | {"x": nowhere}) for term in terms]
    assert bars is not None
    kept = [term for term, c in zip(terms, calls, strict=True) if not c or c.name != "coord_flip"]
    turn = [made("coord_flip", bars)] if len(kept) == len(terms) else []
    return [*map(_swapped, kept), *turn]


def _other_axis(name: str) -> str:
    swapped = _AXIS_IN_NAME.sub(lambda found: _AXES[found[0]], name)
    return _LINE_IN_NAME.sub(lambda found: _AXES[found[0]], swapped)


def _swapped(term: Node) -> Node:
    term = _changed(term, lambda _, mapping: {_other_axis(k): v for k, v in mapping.items()})
    call = as_call(term)
    if call is None:
        raise Untranslatable("a sideways plot is covered only with its layers written out", term)
    arguments = tuple(Argument(key and _other_axis(key), value) for key, value in call.arguments)
    return Apply(Symbol(_other_axis(call.name), call.node.function.span), arguments, term.span)


def _with_computed_columns(t: Translator, terms: list[Node]) -> list[Node]:
    """What `aes()` computes becomes a column of the layer's data, named with R's text for it."""
    wanted: dict[int, dict[str, Node]] = {}
    start = as_call(terms[0])
    sources = [_data_of(as_call(term), term is terms[0]) for term in terms]
    assert start is not None

    def named(at: int, mapping: dict[str, Node]) -> dict[str, Node]:
        computed = {k: v for k, v in mapping.items() if not is_plain_mapping(t, v)}
        # A layer with data of its own also takes the plot's aesthetics.
        owners = [at if sources[at] else 0] + [
            n for n in range(1, len(terms)) if not at and sources[n]
        ]
        for owner in owners if computed else ():
            own = _mapping_of(as_call(terms[owner])) if owner != owners[0] else {}
            titles = {deparse(v): v for k, v in computed.items() if k not in own}
            wanted.setdefault(owner, {}).update(titles)
        return mapping | {key: Symbol(deparse(node), node.span) for key, node in computed.items()}

    changed = [_changed(term, lambda _, m, at=at: named(at, m)) for at, term in enumerate(terms)]  # type: ignore[misc]
    for at, columns in wanted.items():
        call, source = as_call(changed[at]), sources[at]
        assert call is not None
        if source is None:
            data = made("tibble", call, **columns)
            changed[at] = call.changed([("data", data), *_without_data(call)]).node
        elif columns:
            data = made("mutate", call, made("ungroup", call, source), **columns)
            changed[at] = call.changed(
                [(k, data if v is source else v) for k, v in call.arguments]
            ).node
    return changed


def _without_data(call: Call) -> list[tuple[str | None, Node]]:
    return [("mapping", v) for v in call.operands if (c := as_call(v)) and c.name == "aes"]


def _data_of(call: Call | None, is_start: bool) -> Node | None:
    if call is None:
        return None
    data = call.match(("data", "mapping") if is_start else ("mapping", "data")).get("data")
    inner = as_call(data)
    is_layer = is_start or call.name.startswith(("geom_", "stat_"))
    is_absent = isinstance(data, Constant) or (inner is not None and inner.name == "aes")
    return data if is_layer and not is_absent else None


@rule("qplot")
def _quick_plot(t: Translator, call: Call) -> Code:
    given = call.bind("x y? ... data? geom? facets? main? xlab? ylab?")
    call.refuse_extra([argument for argument in given.dots if not argument[0]])
    mapping = {key: given[key] for key in "xy" if key in given.given}
    fixed: dict[str, Node] = {}
    for name, node in given.dots:
        inner = as_call(node)
        if inner is not None and inner.name == "I":
            fixed[str(name)] = inner.bind("x")["x"]
        else:
            (fixed if name in ("bins", "binwidth", "method") else mapping)[str(name)] = node
    data = given.get("data")
    labels = {f"{k}lab": Constant(deparse(v), "character") for k, v in mapping.items() if k in "xy"}
    if data is None:
        data = made("tibble", call, **mapping)
        mapping = {key: Symbol(key, call.node.span) for key in mapping}
    geom = as_call(given.get("geom"))
    kinds = [string_of(node) for node in (geom.operands if geom else [given.get("geom")])]
    if "geom" in given.given and None in kinds:
        raise Untranslatable("`geom` is covered only in quotes", given["geom"])
    default = "point" if "y" in mapping else "histogram"
    plot = made("ggplot", call, data, made("aes", call, **mapping))
    layers = [made(f"geom_{kind or default}", call, **fixed) for kind in kinds]
    layers += [made("facet_grid", call, given["facets"])] if "facets" in given.given else []
    for layer in [*layers, titled(call, list((labels | given.given).items()))]:
        plot = made("+", call, plot, layer)
    return chain(t, plot)
