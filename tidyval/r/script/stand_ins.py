"""Calls that R lacks, written for a cross-check as calls of functions that it defines for them."""

from typing import Any

from tidyval.classic.resampling import Boot
from tidyval.core.frames import pick
from tidyval.r.script.arguments import arguments_of
from tidyval.r.script.calls import Refer, render
from tidyval.r.script.classic import boot_in_r
from tidyval.r.script.dialect import rows_of
from tidyval.r.script.literals import NoRFormError, apply, constant, literal
from tidyval.r.script.outcomes import searches_booleans
from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.nodes import Node, Symbol
from tidyval.rlang.syntax.parser import parse_expression
from tidyval.rsample.rset import Rset
from tidyval.rsample.split import Split
from tidyval.tuning.nested import NestedResults
from tidyval.tuning.results import TuneResults
from tidyval.tuning.selection import directions
from tidyval.verbs.record import Call, Recorded


def stand_in(call: Call, value: Any, refer: Refer) -> tuple[str, Node] | None:
    """The name of the form that R needs for this call, and the call's code."""
    if isinstance(value, NestedResults) and call.name == "nested_tune_grid":
        return "a nested search is a loop over the outer resamples", _nested(call, value, refer)
    if isinstance(value, Boot):
        return "a bootstrap is given the values of its statistic", boot_in_r(value)
    is_search = isinstance(value, TuneResults) and call.name in ("tune_grid", "fit_resamples")
    if is_search and value.search.pooled:
        return "leave-one-out predictions are pooled", render(call, None, refer, piped=False)
    return None


def by_rows(value: Any, refer: Refer) -> Node | None:
    """Resamples that R cannot draw can still be given to it, so that later calls are compared."""
    if isinstance(value, Split):
        return apply("make_splits", rows_of(value), refer(value.data))
    return _rows_of_set(value, refer(value.data)) if isinstance(value, Rset) else None


def _rows_of_set(resamples: Rset, data: Node) -> Node:
    splits = (apply("make_splits", rows_of(split), data) for split in resamples.members)
    ids = ["_".join(split.id.values()) for split in resamples.members]
    return apply("manual_rset", apply("list", *splits), literal(ids))


def _nested(call: Call, results: NestedResults, refer: Refer) -> Node:
    given = {argument.parameter: argument.value for argument in arguments_of(call)}
    search, nested = results.unnested.search, given.get("resamples") or given["preprocessor"]
    flow = refer(given["object"])
    if (preprocessor := given.get("preprocessor", nested)) is not nested:
        is_made = isinstance(preprocessor, Recorded)
        flow = apply(
            "workflow", refer(preprocessor) if is_made else parse_expression(preprocessor), flow
        )
    resamples = refer(nested)
    data = parse_expression(f"{deparse(resamples)}$splits[[1]]$data")
    names = (Symbol(metric.name) for metric in search.metrics.metrics)
    event = "second" if searches_booleans(results) else search.control.event_level or "first"
    return apply(
        "nested_tune_grid",
        flow,
        resamples,
        _rows_of_set(search.resamples, data),
        literal(pick(results.unnested.candidates, results.unnested.parameter_ids)),
        refer(given["metrics"]) if given.get("metrics") else apply("metric_set", *names),
        _chooser(given.get("select", "best"), results.unnested),
        constant(event),
    )


def _chooser(select: object, results: TuneResults) -> Node:
    if not isinstance(select, str):
        raise NoRFormError("R cannot call the Python function that selects")
    order = [] if select == "best" else directions(results, ()).items()
    terms = (apply("desc", Symbol(name)) if is_high else Symbol(name) for name, is_high in order)
    function = "select_best" if select == "best" else f"select_by_{select}"
    chosen = apply(function, Symbol("x"), *terms, metric=Symbol("metric"))
    return parse_expression(f"function(x, metric) {deparse(chosen)}")
