"""Running an R script and its Python port, and comparing the variables that share a name."""

import io
import runpy
import sys
import traceback
import warnings
from collections.abc import Iterator, Mapping
from contextlib import chdir, contextmanager, redirect_stdout
from itertools import islice
from pathlib import Path
from typing import Any, Literal, NamedTuple

from tidyval.core.errors import ArgumentError, DataError, TidyvalError, listing
from tidyval.r.causes import Evidence, causes
from tidyval.r.comparable import R_SIDE, comparable
from tidyval.r.compare import differences
from tidyval.r.lasting import Session
from tidyval.r.session import RError
from tidyval.random.stream import current_stream, use_stream
from tidyval.tuning.execute import FAILURES

_MOST_DIFFERENCES = 3
_PURL = """local({
  lines <- strsplit(.text, "\\n")[[1]]
  paste(knitr::purl(text = lines, quiet = TRUE, documentation = 0), collapse = "\\n")
})"""
# For each variable, the statements that make it, or that make what it is made from.
_LINEAGES = """local({
  program <- as.list(parse(text = .text, keep.source = FALSE))
  assigned <- function(e) {
    if (!is.call(e)) return(NULL)
    is_assignment <- is.name(e[[1]]) && as.character(e[[1]]) %in% c("<-", "=", "<<-")
    c(if (is_assignment) head(all.vars(e[[2]]), 1), unlist(lapply(Filter(is.call, e), assigned)))
  }
  texts <- list()
  for (statement in program) {
    used <- unlist(texts[intersect(all.names(statement), names(texts))], use.names = FALSE)
    for (name in assigned(statement)) texts[[name]] <- unique(c(used, deparse1(statement)))
  }
  lapply(texts, paste, collapse = "\\n")
})"""

_Read = tuple[str, Any] | None
"""A variable's kind and the part of it that can be compared; None if it cannot be read."""


class ScriptError(TidyvalError, RuntimeError):
    """One of the two scripts did not run to its end."""


class Finding(NamedTuple):
    """The verdict on one variable, under R's `name` for it, and the `details` behind that."""

    name: str
    verdict: Literal["agrees", "differs", "not compared"]
    details: tuple[str, ...] = ()


class PortReport(NamedTuple):
    """The `findings`, in the order in which R made the variables, and those `only_in_r`."""

    findings: tuple[Finding, ...]
    only_in_r: tuple[str, ...]

    @property
    def ok(self) -> bool:
        verdicts = {finding.verdict for finding in self.findings}
        return "agrees" in verdicts and "differs" not in verdicts

    def __repr__(self) -> str:
        width = max((len(finding.name) for finding in self.findings), default=0)
        lines = []
        for name, verdict, details in self.findings:
            lines += [f"{name:<{width}}  {verdict}", *(f"    {detail}" for detail in details)]
        if self.only_in_r:
            lines.append(f"Only in R: {listing(self.only_in_r, 20)}.")
        compared = [finding for finding in self.findings if finding.verdict != "not compared"]
        wrong = [finding.name for finding in compared if finding.verdict == "differs"]
        if wrong:
            lines.append(f"Different: {len(wrong)} of {len(compared)}. Start with {wrong[0]!r}.")
        elif compared:
            lines.append(
                f"The same as R: {len(compared)} of {len(self.findings)} shared variables."
            )
        else:
            lines.append("Nothing could be compared. Give results the same names in both scripts.")
        return "\n".join(lines)


def check_port(original: Path, port: Path, tolerance: float, encoding: str = "utf-8") -> PortReport:
    """Run each script in its own folder, and compare the variables of R's that the port has."""
    original, port = original.resolve(), port.resolve()
    for path, suffixes in ((original, [".r", ".rmd", ".qmd"]), (port, [".py"])):
        if path.suffix.lower() not in suffixes or not path.is_file():
            raise ArgumentError(
                f"{path} is not a {' or '.join(suffixes)} file that exists. "
                "Write: tidyval check original.R port.py"
            )
    try:
        code = original.read_text(encoding).removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise ArgumentError(
            f"{original} is not {encoding} text. Name its encoding, as in --encoding cp1252."
        ) from error
    ours = _run_python(port)
    # R gets a copy of the stream, so that its seeds are not the caller's.
    with use_stream(current_stream().copy()), chdir(original.parent):
        theirs, lineages = _run_r(code, original, ours)
    values = [*(value for _, value in filter(None, theirs.values())), *ours.values()]
    evidence = Evidence(code, values)
    findings = tuple(
        _finding(name, ours[twin], theirs[name], tolerance, evidence.about(lineages.get(name)))
        for name in theirs
        if (twin := _twin(name, ours))
    )
    return PortReport(findings, tuple(name for name in theirs if not _twin(name, ours)))


def _twin(name: str, ours: Mapping[str, Any]) -> str | None:
    """Python writes R's `train.x` as `train_x`, and its `lambda` as `lambda_`."""
    spelled = name.replace(".", "_")
    return next((each for each in (spelled, f"{spelled}_") if each in ours), None)


def _run_r(
    code: str, original: Path, ours: Mapping[str, Any]
) -> tuple[dict[str, _Read], dict[str, str]]:
    """By variable, what R has for it, and the code behind it."""
    found: dict[str, _Read] = {}
    with Session(warnings="messages") as session:
        try:
            if original.suffix.lower() != ".r":
                code = session.eval(_PURL, **{".text": code})
            session.eval(f"{code}\nNULL")
        except RError as error:
            raise ScriptError(f"{original.name} stopped in R: {error}") from error
        for name in session.names():
            try:
                asked = {".name": name, ".shared": _twin(name, ours) is not None}
                kind, value = session.eval(f"({R_SIDE})(get(.name), .shared)", **asked)
                found[name] = kind, value
            except (RError, DataError):
                found[name] = None
        return found, dict(session.eval(_LINEAGES, **{".text": code}))


@contextmanager
def _as_main(port: Path) -> Iterator[None]:
    import matplotlib

    path, argv, backend = sys.path, sys.argv, matplotlib.get_backend(auto_select=False)
    sys.path, sys.argv = [str(port.parent), *path], [str(port)]
    # A window would keep the script waiting.
    matplotlib.use("agg")
    try:
        with chdir(port.parent), redirect_stdout(io.StringIO()), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "FigureCanvasAgg is non-interactive")
            yield
    finally:
        sys.path, sys.argv = path, argv
        if backend is not None:
            matplotlib.use(backend)


SCRIPT_ERRORS = (
    *(*FAILURES, AssertionError, AttributeError, ImportError, LookupError, NameError, OSError),
    *(SyntaxError, TypeError),
)


def _run_python(port: Path) -> dict[str, Any]:
    try:
        with _as_main(port):
            return runpy.run_path(str(port), run_name="__main__")
    except SystemExit as error:
        raise ScriptError(f"{port.name} calls exit(), which drops its variables.") from error
    except SCRIPT_ERRORS as error:
        frames = error.__traceback__
        while frames is not None and frames.tb_frame.f_code.co_filename != str(port):
            frames = frames.tb_next
        told = "".join(traceback.format_exception(type(error), error, frames)).rstrip()
        raise ScriptError(f"{port.name} stopped in Python:\n{told}") from error


def _finding(name: str, ours: Any, found: _Read, tolerance: float, evidence: Evidence) -> Finding:
    if found is None:
        return Finding(name, "not compared", ("R's value could not be read.",))
    kind, theirs = found
    try:
        if (pair := comparable(kind, ours, theirs)) is None:
            reason = f"No rule compares R's {kind} with Python's {type(ours).__name__}."
            return Finding(name, "not compared", (reason,))
        lines = list(islice(differences(*pair, tolerance, name), _MOST_DIFFERENCES))
    except (ArgumentError, DataError) as error:
        return Finding(name, "not compared", (str(error),))
    if not lines:
        return Finding(name, "agrees")
    return Finding(name, "differs", (*lines, *causes(*pair, tolerance, evidence)))
