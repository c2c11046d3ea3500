"""Running R source in real R and its translation in Python, and comparing what both define."""

import io
import traceback
import warnings
from collections.abc import Mapping
from contextlib import chdir, redirect_stdout
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from tidyval.core.corrections import SWITCHED_OFF, set_corrections
from tidyval.core.errors import TidyvalError
from tidyval.core.factors import as_factor
from tidyval.core.frames import pick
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
from tidyval.r.streams import r_state
from tidyval.r.wire import Wire, from_wire, parts_of, to_wire
from tidyval.random.stream import Stream, current_stream, use_stream
from tidyval.rbase import indexing
from tidyval.rbase.values import is_scalar
from tidyval.rlang.syntax.deparse import quote_string
from tidyval.rlang.syntax.nodes import Node
from tidyval.rlang.syntax.parser import parse
from tidyval.translator.code import Kind
from tidyval.translator.fates import Cell
from tidyval.translator.harmless import calls_in
from tidyval.translator.in_r import SESSION
from tidyval.translator.output import preamble
from tidyval.translator.program import Program
from tidyval.translator.translator import ATTACHED
from tidyval.translator.tree import assigned_names, descendants, is_call, name_of
from tidyval.verbs.record import Recorded, record_of

# Both sides start from this seed, for a program that sets none before it draws.
_SEED = 1
_IN_R = """
.before <- setwd(folder)
.printed <- new.env(parent = globalenv())
.streams <- list()
attach(list(View = function(...) invisible()), name = "tidyval:check", warn.conflicts = FALSE)
grDevices::pdf(NULL)
grDevices::dev.control("enable")
set.seed({seed})
.knit <- function(at) {{
  statements <- parse(text = sources[at], encoding = "UTF-8")
  pictures <- list()
  run <- function(i) {{
    on.exit(.streams[[paste(at, i)]] <<- get0(".Random.seed", globalenv())[2:3])
    result <- withVisible(eval(statements[[i]], globalenv()))
    label <- labels[places == paste(at, i)]
    is_printed <- is.call(statements[[i]]) && identical(statements[[i]][[1]], quote(print))
    # Some methods of `print` give their value back changed.
    given <- if (is_printed && length(statements[[i]]) > 1) statements[[i]][[2]]
    shown <- if (is.name(given)) eval(given, globalenv()) else result$value
    if (length(label)) assign(label, shown, .printed)
    if (result$visible && prints[at]) print(result$value)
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
  finally = {{ setwd(.before); grDevices::graphics.off(); RNGkind(sample.kind = "Rejection") }}
)
.plain <- function(x) {{
  if (isS4(x) && inherits(x, "Matrix")) x <- as.matrix(x)
  if (isS4(x) || is.environment(x)) stop("R has it as an object")
  if (is.data.frame(x)) return(as.data.frame(x)[!vapply(x, is.list, NA)])
  is_formatted <- inherits(x, "knitr_kable") || is.table(x) && is.character(x)
  if (is_formatted) stop("R has it only as formatted text")
  if (is.table(x) && length(dim(x)) == 1) return(setNames(c(x), paste(names(x))))
  if (length(dim(x)) > 1 && all(dim(x)[-1] == 1)) return(as.vector(x))
  if (is.language(x) || is.function(x)) stop("R has it as code")
  if (is.list(x)) lapply(x, .plain) else x
}}
.labelled <- function(x, label) {{
  has_names <- is.data.frame(x) && is.character(attr(x, "row.names")) && !label %in% names(x)
  if (has_names) cbind(setNames(list2DF(list(rownames(x))), label), .plain(x)) else .plain(x)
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


class _Ran(NamedTuple):
    """A statement, the value that it `shows` if any, and where it left the `stream`.

    `place` is its chunk's number and its own, from one.
    """

    label: str
    place: str
    statement: Node
    shows: list[Any]
    stream: bytes


def _running(program: Program) -> list[Cell]:
    return [cell for cell in program.cells if cell.part.is_code and cell.part.runs]


def check_program(program: Program, folder: Path | str, ask: Ask = session.answer) -> Report:
    """The report has a row for each quantity of each variable and of each printed value."""
    # The script may switch the corrections off, and then its values are read that way too.
    with use_stream(Stream.seeded(_SEED)), set_corrections(True):
        values, ran = _run(program, folder)
        printed = [each for each in ran if each.shows]
        variables = {
            name: _variable(name, values[code.text], code.kind)
            for name, code in program.variables.items()
            if code.text in values and name != ATTACHED
        }
        variables |= {e.label: _variable(e.label, e.shows[0], Kind.UNKNOWN) for e in printed}
    chunks = [cell.part for cell in _running(program)]
    source = "\n".join(chunk.text for chunk in chunks)
    _inherit(variables, ran)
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
    entries = ["streams = .streams"]
    for at, (name, probe) in enumerate(probes):
        given = variables[name].data
        inputs |= {} if given is None else {f"data{at}": one_based(given)}
        objects = f"get({quote_string(name)}, .printed)" + f", data{at}" * (given is not None)
        entries.append(f"p{at} = .probe(function(x, data) {probe.code}, 1, {objects})")
    answer = ask(_IN_R.format(seed=_SEED, entries=",\n".join(entries)), to_wire(inputs, "data"))
    answers = parts_of(answer.value)
    findings = [
        _finding(name, variables[name], probe, parts_of(answers[f"p{at}"]))
        for at, (name, probe) in enumerate(probes)
    ]
    # Some quantities exist in R only if the program asks for them, such as saved predictions.
    lacking = {at for at in range(len(probes)) if "error" in parts_of(answers[f"p{at}"])}
    compared = {finding.stage for at, finding in enumerate(findings) if at not in lacking}
    kept = (f for at, f in enumerate(findings) if at not in lacking or f.stage not in compared)
    partings = _partings(ran, answers["streams"])
    return Report(tuple(_with_parting(f, partings) for f in kept), answer.versions, source)


def _partings(ran: list[_Ran], streams: Wire) -> dict[str, str]:
    """For each value made while the two random streams were apart, where they had parted."""
    theirs = parts_of(streams) if ran else {}
    found: dict[str, str] = {}
    parted = ""
    for each in ran:
        is_same = theirs.get(each.place, ("", None))[1] == each.stream
        parted = "" if is_same else parted or each.label
        found |= dict.fromkeys([each.label, *assigned_names(each.statement)], parted)
    return found


def _with_parting(finding: Finding, partings: dict[str, str]) -> Finding:
    if finding.verdict not in ("different", "not proven") or not partings.get(finding.stage):
        return finding
    notes = [finding.note, f"the random stream has not been R's since {partings[finding.stage]}"]
    return replace(finding, note="; ".join(filter(None, notes)))


def _run(program: Program, folder: Path | str) -> tuple[dict[str, Any], list[_Ran]]:
    """The variables at the end, and the statements."""
    import matplotlib

    matplotlib.use("agg")
    shown: list[Any] = []
    namespace: dict[str, Any] = {"print": lambda *values, **_: shown.extend(values)}
    ran: dict[str, _Ran] = {}
    with (
        chdir(folder),
        redirect_stdout(io.StringIO()),
        warnings.catch_warnings(action="ignore"),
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
                shows_other = is_call(node, "for", "while", "repeat", "if", "{", "str", "View")
                shows_other |= python.rstrip(")").endswith(".describe(")
                shows_other |= any(call.name == "CrossTable" for call in calls_in(node))
                is_value = len(shown) == 1 and not isinstance(shown[0], str) and not shows_other
                label += "" if label not in ran else f" ({chunk}.{number})"
                # The place in the generator's block, and the block's first word.
                stream = r_state(current_stream())[1][4:12]
                values = shown[:1] if is_value else []
                ran[label] = _Ran(label, f"{chunk} {number}", node, values, stream)
            _execute(cell.ending, namespace, f"the end of the chunk on line {part.line}")
    if SESSION in namespace:
        namespace[SESSION].close()
    return namespace, list(ran.values())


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
        found.probes = [] if plain is None else [Probe(name, "value", plain, _reading(plain))]
    return found


def _reading(plain: Any) -> str:
    """R code for the value. tidyval's tables have their row names as a first column."""
    if isinstance(plain, pl.DataFrame) and plain.dtypes[:1] == [pl.String]:
        return f".labelled(x, {quote_string(plain.columns[0])})"
    return ".plain(x)"


def _inherit(variables: dict[str, _Variable], ran: list[_Ran]) -> None:
    """A value is no nearer to R's than those that it was computed from."""
    for each in ran:
        parts = descendants(each.statement)
        read = [variables[n] for part in parts if (n := name_of(part)) in variables]
        for name in {each.label, *assigned_names(each.statement)} & variables.keys():
            for other in read:
                variables[name].parities |= other.parities
                variables[name].corrections |= other.corrections


def _aligned(ours: Any, theirs: Any) -> tuple[Any, Any]:
    """Both values without the differences of form that translation always makes."""
    if isinstance(theirs, Mapping) and isinstance(ours, pl.DataFrame) and _are_matrices(theirs):
        # R has a matrix for each term, where tidyval has one table with the labels in it.
        return ours.select(pl.selectors.numeric()).to_numpy(), np.vstack(list(theirs.values()))
    if isinstance(ours, Mapping) and isinstance(theirs, list | pl.Series | np.ndarray):
        # R has the names on a dimension of an array.
        return list(ours.values()), theirs
    if isinstance(theirs, Mapping) and not isinstance(ours, Mapping):
        # R carries names through indexing and prediction, where polars has none.
        return ours, list(theirs.values())
    if isinstance(ours, pl.Series) and isinstance(ours.dtype, pl.Enum) and _are_strings(theirs):
        # Some of R's models predict strings, where all of tidyval's predict a factor.
        return ours.cast(pl.String), theirs
    if not isinstance(theirs, pl.DataFrame):
        is_matrix = isinstance(ours, pl.DataFrame) and np.ndim(theirs) > 0
        return _plain(np.asarray(indexing.as_in_r(ours))) if is_matrix else ours, theirs
    if not isinstance(ours, pl.DataFrame):
        return ours, theirs.to_series() if theirs.width == 1 else theirs
    if {"operation", "trained", "id"} <= {*ours.columns} & {*theirs.columns}:
        # A chain of steps has R's random ids in another order.
        ours, theirs = ours.drop("id"), theirs.drop("id")
    # Packages have moved their predictions from the last columns to the first.
    ours = pick(ours, theirs.columns) if _in_any_order(ours) == _in_any_order(theirs) else ours
    # tidyval takes strings as a factor, so they agree with R's factor if the levels then do.
    factors = {name for name, dtype in theirs.schema.items() if isinstance(dtype, pl.Enum)}
    texts = (c for c in ours if c.name in factors and c.dtype == pl.String)
    return ours.with_columns(map(as_factor, texts)), one_based(theirs, -1)


def _are_strings(value: Any) -> bool:
    items = value.to_list() if isinstance(value, pl.Series) and value.dtype == pl.String else value
    return isinstance(items, list) and all(isinstance(item, str | None) for item in items)


def _are_matrices(parts: Mapping[str, Any]) -> bool:
    shapes = {getattr(part, "shape", ())[1:] for part in parts.values()}
    return len(shapes) == 1 and all(
        isinstance(p, np.ndarray) and p.ndim == 2 for p in parts.values()
    )


def _in_any_order(frame: pl.DataFrame) -> tuple[list[str], set[str]]:
    return [name for name in frame.columns if not name.startswith(".")], set(frame.columns)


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
