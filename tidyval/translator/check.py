"""Running R source in real R and its translation in Python, and comparing what both define."""

import io
import traceback
import warnings
from collections.abc import Mapping
from contextlib import chdir, redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from tidyval.core.corrections import SWITCHED_OFF, set_corrections
from tidyval.core.errors import TidyvalError
from tidyval.core.factors import as_factor
from tidyval.r import session
from tidyval.r.check import stages as stages
from tidyval.r.check.measure import measure
from tidyval.r.check.probes import Probe, probes_of
from tidyval.r.check.replay import Ask, frame_given
from tidyval.r.check.report import Finding, Report, Verdict
from tidyval.r.check.rerun import aside
from tidyval.r.ports import SCRIPT_ERRORS
from tidyval.r.script.parity import STATISTICAL, UP_TO_SIGN, tolerance_of
from tidyval.r.script.program import Program as Replayable
from tidyval.r.script.source import one_based
from tidyval.r.wire import from_wire, parts_of, to_wire
from tidyval.random.stream import Stream, use_stream
from tidyval.rbase import indexing
from tidyval.rbase.values import is_scalar
from tidyval.rlang.syntax.deparse import quote_string
from tidyval.rlang.syntax.nodes import Node
from tidyval.rlang.syntax.parser import parse
from tidyval.translator.code import Kind
from tidyval.translator.fates import Cell
from tidyval.translator.output import preamble
from tidyval.translator.program import Program
from tidyval.translator.tree import assigned_names, descendants, is_call, name_of
from tidyval.verbs.record import Recorded, record_of

# Both sides start from this seed, for a program that sets none before it draws.
_SEED = 1
_IN_R = """
.before <- setwd(folder)
.own <- new.env(parent = list2env(list(View = function(...) invisible()), parent = globalenv()))
grDevices::pdf(NULL)
grDevices::dev.control("enable")
set.seed({seed})
.knit <- function(at) {{
  statements <- parse(text = sources[at], encoding = "UTF-8")
  pictures <- list()
  run <- function(i) {{
    result <- withVisible(eval(statements[[i]], .own))
    label <- labels[places == paste(at, i)]
    if (length(label)) assign(label, result$value, .own)
    if (result$visible && prints[at]) print(result$value)
    is_printed <- is.call(statements[[i]]) && identical(statements[[i]][[1]], quote(print))
    if ((result$visible && prints[at] || is_printed) && inherits(result$value, "ggplot")) {{
      pictures[[length(pictures) + 1]] <<- grDevices::recordPlot()
    }}
  }}
  for (i in seq_along(statements)) if (may_fail[at]) try(run(i), silent = TRUE) else run(i)
  # knitr paints a chunk's pictures again to save them, and that can draw random numbers.
  if (is_knitted) for (picture in pictures) grDevices::replayPlot(picture)
}}
tryCatch(
  for (at in seq_along(sources)) utils::capture.output(.knit(at)),
  finally = {{ setwd(.before); grDevices::graphics.off() }}
)
.plain <- function(x) {{
  if (is.data.frame(x)) return(as.data.frame(x)[!vapply(x, is.list, NA)])
  if (is.table(x) && length(dim(x)) == 1) return(c(x))
  if (is.matrix(x) && ncol(x) == 1) return(as.vector(x))
  if (is.list(x)) lapply(x, .plain) else x
}}
list({entries})
"""


class TranslationError(TidyvalError, RuntimeError):
    """The translation stopped with an error."""


@dataclass
class _Variable:
    """One of the program's variables: what to compare, and what its sources allow."""

    probes: list[Probe] = field(default_factory=list)
    data: pl.DataFrame | None = None
    parities: set[str] = field(default_factory=set)
    corrections: set[str] = field(default_factory=set)


class _Printed(NamedTuple):
    """The value that a statement shows. `place` is its chunk's number and its own, from one."""

    label: str
    place: str
    statement: Node
    value: Any


def _running(program: Program) -> list[Cell]:
    return [cell for cell in program.cells if cell.part.is_code and cell.part.runs]


def check_program(program: Program, folder: Path | str, ask: Ask = session.answer) -> Report:
    """The report has a row for each quantity of each variable and of each printed value."""
    values, printed = _run(program, folder)
    variables = {
        name: _variable(name, values[code.text], code.kind)
        for name, code in program.variables.items()
        if code.text in values
    }
    variables |= {each.label: _variable(each.label, each.value, Kind.UNKNOWN) for each in printed}
    chunks = [cell.part for cell in _running(program)]
    source = "\n".join(chunk.text for chunk in chunks)
    _inherit(variables, source, printed)
    probes = [(name, probe) for name, found in variables.items() for probe in found.probes]
    inputs: dict[str, Any] = {
        "sources": pl.Series([chunk.text for chunk in chunks], dtype=pl.String),
        "may_fail": pl.Series([chunk.may_fail for chunk in chunks], dtype=pl.Boolean),
        "prints": pl.Series([chunk.prints for chunk in chunks], dtype=pl.Boolean),
        "labels": pl.Series([each.label for each in printed], dtype=pl.String),
        "places": pl.Series([each.place for each in printed], dtype=pl.String),
        "is_knitted": program.is_document,
        "folder": str(folder),
    }
    entries = []
    for at, (name, probe) in enumerate(probes):
        given = variables[name].data
        inputs |= {} if given is None else {f"data{at}": one_based(given)}
        objects = f"get({quote_string(name)}, .own)" + f", data{at}" * (given is not None)
        entries.append(f"p{at} = .probe(function(x, data) {probe.code}, 1, {objects})")
    answer = ask(_IN_R.format(seed=_SEED, entries=",\n".join(entries)), to_wire(inputs, "data"))
    answers = parts_of(answer.value) if probes else {}
    findings = [
        _finding(name, variables[name], probe, parts_of(answers[f"p{at}"]))
        for at, (name, probe) in enumerate(probes)
    ]
    # Some quantities exist in R only if the program asks for them, such as saved predictions.
    lacking = {at for at in range(len(probes)) if "error" in parts_of(answers[f"p{at}"])}
    compared = {finding.stage for at, finding in enumerate(findings) if at not in lacking}
    kept = (f for at, f in enumerate(findings) if at not in lacking or f.stage not in compared)
    return Report(tuple(kept), answer.versions, source)


def _run(program: Program, folder: Path | str) -> tuple[dict[str, Any], list[_Printed]]:
    """The variables at the end, and the values that were printed on the way."""
    import matplotlib

    matplotlib.use("agg")
    shown: list[Any] = []
    namespace: dict[str, Any] = {"print": shown.append}
    printed: dict[str, _Printed] = {}
    with (
        chdir(folder),
        redirect_stdout(io.StringIO()),
        warnings.catch_warnings(action="ignore"),
        use_stream(Stream.seeded(_SEED)),
        set_corrections(True),
    ):
        _execute(preamble(program), namespace, "its start")
        for chunk, cell in enumerate(_running(program), 1):
            part = cell.part
            for number, (node, python) in enumerate(
                zip(parse(part.text), cell.statements, strict=True), 1
            ):
                line = part.line + part.text.count("\n", 0, node.span.start)
                label = f"line {line}" + (f" of {part.file}" if part.file else "")
                shown.clear()
                _execute(python, namespace, label)
                is_loop = is_call(node, "for", "while", "repeat", "if", "{", "str", "View")
                if len(shown) == 1 and not isinstance(shown[0], str) and not is_loop:
                    label += "" if label not in printed else f" ({chunk}.{number})"
                    printed[label] = _Printed(label, f"{chunk} {number}", node, shown[0])
            _execute(cell.ending, namespace, f"the end of the chunk on line {part.line}")
    return namespace, list(printed.values())


def _execute(python: str, namespace: dict[str, Any], place: str) -> None:
    try:
        exec(compile(python, "translation", "exec"), namespace)
    except SCRIPT_ERRORS as error:
        frames = traceback.extract_tb(error.__traceback__)
        line = next(frame.lineno or 1 for frame in frames if frame.filename == "translation")
        raise TranslationError(
            f"The translation stopped at {place}, with {type(error).__name__}: {error}"
            f"\n  {python.splitlines()[line - 1].strip()}"
        ) from error


def _plain(value: Any) -> Any:
    """The value as data to compare, or None if it is or holds anything else."""
    if isinstance(value, pl.DataFrame):
        return value.select(pl.exclude(pl.Object, pl.List))
    if isinstance(value, pl.Series):
        return _plain(value.to_list()) if value.dtype == pl.Object else value
    if isinstance(value, Mapping | list | tuple):
        items = [_plain(item) for item in (value.values() if isinstance(value, Mapping) else value)]
        if not items or any(item is None for item in items):
            return None
        return dict(zip(value, items, strict=True)) if isinstance(value, Mapping) else items
    if getattr(value, "ndim", 0):
        return np.asarray(value).ravel() if value.shape[1:] == (1,) else np.asarray(value)
    return value if is_scalar(value) else None


def _variable(name: str, value: Any, kind: Kind) -> _Variable:
    if value is NotImplemented:
        return _Variable([Probe(name, "value", None, "NULL", obstacle="it was not translated")])
    found = _Variable()
    call = record_of(value)
    is_made = call is not None and not call.is_sent
    statements = Replayable(value).statements if is_made else []
    for statement in statements:
        found.parities |= statement.parities
        found.corrections |= set(statement.corrections)
    if isinstance(value, Recorded) and statements and statements[-1].code is not None:
        with aside():
            probes = probes_of(value, statements[-1])
            found.probes = [probe for probe in probes if probe.obstacle is None]
        found.data = frame_given(statements[-1])
    elif kind is not Kind.STRING or "~" not in value:
        plain = _plain(indexing.one_based(value) if kind is Kind.ROWS else value)
        found.probes = [] if plain is None else [Probe(name, "value", plain, ".plain(x)")]
    return found


def _inherit(variables: dict[str, _Variable], source: str, printed: list[_Printed]) -> None:
    """A value is no nearer to R's than those that it was computed from."""
    made = [(statement, assigned_names(statement)) for statement in parse(source)]
    for statement, names in made + [(each.statement, [each.label]) for each in printed]:
        read = [
            variables[n] for part in descendants(statement) if (n := name_of(part)) in variables
        ]
        for name in set(names) & variables.keys():
            for other in read:
                variables[name].parities |= other.parities
                variables[name].corrections |= other.corrections


def _aligned(ours: Any, theirs: Any) -> tuple[Any, Any]:
    """Both values without the differences of form that translation always makes."""
    if isinstance(theirs, Mapping) and not isinstance(ours, Mapping):
        # R carries names through indexing and prediction, where polars has none.
        return ours, list(theirs.values())
    if not isinstance(theirs, pl.DataFrame):
        is_matrix = isinstance(ours, pl.DataFrame) and np.ndim(theirs) > 0
        return _plain(np.asarray(indexing.as_in_r(ours))) if is_matrix else ours, theirs
    if not isinstance(ours, pl.DataFrame):
        return ours, theirs.to_series() if theirs.width == 1 else theirs
    # tidyval takes strings as a factor, so they agree with R's factor if the levels then do.
    factors = {name for name, dtype in theirs.schema.items() if isinstance(dtype, pl.Enum)}
    texts = (c for c in ours if c.name in factors and c.dtype == pl.String)
    return ours.with_columns(map(as_factor, texts)), one_based(theirs, -1)


def _finding(name: str, variable: _Variable, probe: Probe, outcome: dict[str, Any]) -> Finding:
    if probe.obstacle is not None or "error" in outcome:
        note = probe.obstacle or " ".join(from_wire(outcome["error"]).split())
        return Finding(name, probe.quantity, "not checked", note=note)
    ours, theirs = _aligned(probe.ours, from_wire(outcome["value"]))
    parities = frozenset(variable.parities) if probe.parities is None else probe.parities
    tolerance = tolerance_of(parities)
    found = measure(ours, theirs, tolerance, UP_TO_SIGN in parities, probe.chances)
    verdict: Verdict
    noted = {*variable.corrections, *probe.corrections}
    corrections = sorted(name for name in noted if not name.startswith(SWITCHED_OFF))
    if found.max_diff <= tolerance:
        verdict, note = (
            "tie" if found.ties else "equal" if found.is_equal else "close",
            "; ".join(found.ties),
        )
    elif corrections:
        # The script runs as it is written, so nothing shows that this is the only cause.
        verdict, note = "not proven", f"it differs, perhaps because of: {', '.join(corrections)}"
    elif STATISTICAL in parities:
        verdict, note = "not checked", "it comes from an engine that matches R only in distribution"
    else:
        verdict, note = "different", "; ".join(found.problems[:3])
    return Finding(
        name, probe.quantity, verdict, found.max_diff, tolerance, note, tuple(found.worst)
    )
