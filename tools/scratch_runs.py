"""Running a document, or its translation, in a copy of its project and within a limit of time."""

import json
import multiprocessing
import os
import resource
import shutil
import sys
import tempfile
import traceback
import warnings
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from tidyval.r import session
from tidyval.r.wire import from_wire, to_wire
from tidyval.translator.check import check_program
from tidyval.translator.program import Program, translate_program

Outcome = dict[str, Any]
OUT_OF_TIME = "out of time"

_GUARD = "sys.source(file, new.env(parent = baseenv()))"
_KNIT = """
set.seed(1)
if (is_document) {
  knitr::opts_knit$set(root.dir = getwd())
  knitr::opts_chunk$set(error = FALSE)
  knitr::knit(file, tempfile(), quiet = TRUE, envir = globalenv())
} else {
  grDevices::pdf(NULL)
  source(file, print.eval = TRUE, encoding = "UTF-8")
}
sum(proc.time()[-3])
"""


def translated(path: Path, with_r: bool) -> Program:
    text, is_document = path.read_text("utf-8", "replace"), path.suffix.lower() != ".r"
    return translate_program(text, is_document=is_document, folder=path.parent, with_r=with_r)


def in_r(path: Path) -> Outcome:
    """Knit the document, or source the script, with no part of the translator."""
    inputs = {"file": str(path), "is_document": path.suffix.lower() != ".r"}
    return {"seconds": from_wire(session.answer(_KNIT, to_wire(inputs, "inputs")).value)}


def in_python(_: Path, script: str) -> Outcome:
    with warnings.catch_warnings(record=True) as caught, suppress(SystemExit):
        warnings.simplefilter("always")
        exec(compile(script, "translation", "exec"), {})
    messages = [str(each.message) for each in caught]
    return {
        "undrawn": [text for text in messages if "not drawn" in text or "script goes on" in text],
        "stopped": [text for text in messages if "as Python stopped" in text],
    }


def checked(path: Path, with_r: bool) -> Outcome:
    """What `tidyval check` finds."""
    findings = check_program(translated(path, with_r), Path.cwd()).findings
    return {"findings": [[f.verdict, f.stage, f.quantity, f.max_diff, f.note] for f in findings]}


class _GuardedWorker(session.Worker):
    def __init__(self, python: Path, lasting: bool = False) -> None:
        super().__init__(python, lasting)
        guards = {"file": str(Path(__file__).with_name("guards.R"))}
        self.ask(_GUARD, to_wire(guards, "file"), None, whole=False)


def _described(error: BaseException, arguments: tuple[Any, ...]) -> str:
    if "R ended before it answered" in str(error):
        return OUT_OF_TIME
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno or 1 for frame in frames if frame.filename == "translation"]
    place = f" AT {arguments[-1].splitlines()[lines[-1] - 1].strip()}" if lines else ""
    return f"{type(error).__name__}: {error}{place}"


def _child(
    job: Callable[..., Outcome], arguments: tuple[Any, ...], folder: Path, home: Path, seconds: int
) -> None:
    import matplotlib

    from tidyval.r import lasting

    # The processor's time, unlike the clock's, does not depend on what else is running.
    resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
    matplotlib.use("agg")
    os.environ |= {"XDG_CACHE_HOME": str(user_cache_path()), "HOME": str(home)}
    vars(session)["Worker"] = vars(lasting)["Worker"] = _GuardedWorker
    os.chdir(folder)
    found: Outcome = {}
    with Path(os.devnull).open("w") as nowhere, redirect_stdout(nowhere), redirect_stderr(nowhere):
        try:
            found = job(*arguments)
        finally:
            error = sys.exception()
            found["error"] = None if error is None else _described(error, arguments)
            (home / "outcome.json").write_text(json.dumps(found), "utf-8")
            os.dup2(nowhere.fileno(), 2)


def run(
    job: Callable[..., Outcome], *more: Any, path: Path, project: Path, folder: Path, seconds: int
) -> Outcome:
    """The outcome of `job` on the copy of `path`, in the copy of `folder`. It has an `error`."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["__main__", "plotnine", "numba", "scipy.stats", "pandas"])
    with tempfile.TemporaryDirectory() as scratch:
        copy, outcome = Path(scratch, "project"), Path(scratch, "outcome.json")
        shutil.copytree(project, copy)
        file, inside = (copy / p.resolve().relative_to(project.resolve()) for p in (path, folder))
        arguments = (job, (file, *more), inside, Path(scratch), seconds)
        child = context.Process(target=_child, args=arguments)
        child.start()
        child.join(30 * seconds)
        child.kill()
        child.join()
        if not outcome.exists():
            return {"error": OUT_OF_TIME}
        return dict(json.loads(outcome.read_text("utf-8")))
