"""How much of a folder of R documents translates, and what blocks the rest.

    python tools/measure_documents.py FOLDER [--run] [--with-r]

FOLDER holds one folder for each project. With --run, each document whose translation has no
NOT TRANSLATED mark is RUN, in a copy of its project, so read the documents first.
"""

import argparse
import hashlib
import json
import multiprocessing
import os
import re
import resource
import shutil
import sys
import tempfile
import traceback
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

from tidyval.rbase.files import project_root
from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.nodes import RSyntaxError
from tidyval.rlang.syntax.parser import parse
from tidyval.translator.fates import Fate
from tidyval.translator.harmless import calls_in
from tidyval.translator.outline import statement_of
from tidyval.translator.output import as_script
from tidyval.translator.program import Program, translate_program
from tidyval.translator.project import written_path, written_text

_MODELS = re.compile(rb"(library|require|p_load)\([^)]*(tidymodels|caret)\b|caret::")
_READER = re.compile(r"read[._].*|readRDS|readLines|load|source|fread|vroom|import")
_DOWNLOADER = re.compile(r"download\.file|tt_load|url|GET|read_mnist|dataset_.*|dbConnect|pin_.*")
_NO_SUCH_DATA = re.compile(r"data set .* was not found")
_WRITER = re.compile(r"save|saveRDS|write[._].*")


def documents(folder: Path, most: int) -> Iterator[Path]:
    """Those that attach tidymodels or caret: at most `most` of a project, chosen by hash."""
    for project in sorted(each for each in folder.iterdir() if each.is_dir()):
        sources = (p for p in project.rglob("*") if p.suffix.lower() in (".r", ".rmd", ".qmd"))
        found = [p for p in sources if p.is_file() and _MODELS.search(p.read_bytes())]
        found.sort(key=lambda p: hashlib.sha256(p.relative_to(folder).as_posix().encode()).digest())
        yield from found[:most]


def working_folder(program: Program, path: Path) -> Path | None:
    """Where the files that it reads are found from. None if some are not at hand."""
    folder, written = path.parent, set()
    if any(_NO_SUCH_DATA.search(note.reason) for cell in program.cells for note in cell.notes):
        return None
    parts = [cell.part for cell in program.cells if cell.part.is_code]
    if any("no file" in (p.obstacle or "") or "local file" in (p.obstacle or "") for p in parts):
        return None
    nodes = (statement_of(node).node for p in parts if p.runs for node in parse(p.text))
    for call in (call for node in nodes for call in calls_in(node)):
        if _WRITER.fullmatch(call.name):
            written |= set(map(deparse, call.operands))
        elif _DOWNLOADER.fullmatch(call.name) or (
            call.name == "setwd" and "rstudioapi" not in deparse(call.node)
        ):
            return None
        elif _READER.fullmatch(call.name) and call.operands:
            name = dict(call.arguments).get("file", call.operands[0])
            file = written_path(name, path.parent)
            if deparse(name) in written:
                continue
            if file is None or not file.is_file():
                return None
            if not (path.parent / (written_text(name, path.parent) or "")).is_file():
                folder = project_root(path.parent)
    return folder


def _child(script: str, folder: Path, outcome: Path, seconds: int) -> None:
    import matplotlib

    # The processor's time, unlike the clock's, does not depend on what else is running.
    resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
    matplotlib.use("agg")
    os.chdir(folder)
    found: dict[str, Any] = {"error": None}
    with (
        Path(os.devnull).open("w") as nowhere,
        redirect_stdout(nowhere),
        redirect_stderr(nowhere),
        warnings.catch_warnings(record=True) as caught,
    ):
        warnings.simplefilter("always")
        try:
            exec(compile(script, "translation", "exec"), {})
        finally:
            if not isinstance(error := sys.exception(), SystemExit | None):
                frames = traceback.extract_tb(error.__traceback__)
                line = [f.lineno or 1 for f in frames if f.filename == "translation"][-1]
                statement = script.splitlines()[line - 1].strip()
                found["error"] = f"{type(error).__name__}: {error} AT {statement}"
            found["undrawn"] = [str(w.message) for w in caught if "not drawn" in str(w.message)]
            outcome.write_text(json.dumps(found), "utf-8")
            os.dup2(nowhere.fileno(), 2)


def run(script: str, project: Path, folder: Path, timeout: int) -> dict[str, Any]:
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["__main__", "plotnine", "numba", "scipy.stats", "pandas"])
    with tempfile.TemporaryDirectory() as scratch:
        copy, outcome = Path(scratch, "project"), Path(scratch, "outcome.json")
        shutil.copytree(project, copy)
        inside = copy / folder.resolve().relative_to(project.resolve())
        child = context.Process(target=_child, args=(script, inside, outcome, timeout))
        child.start()
        child.join(10 * timeout)
        child.kill()
        child.join()
        if not outcome.exists():
            return {"error": "out of time", "undrawn": []}
        return dict(json.loads(outcome.read_text("utf-8")))


def measured(path: Path, options: argparse.Namespace) -> dict[str, Any]:
    text, is_document = path.read_text("utf-8", "replace"), path.suffix.lower() != ".r"
    row: dict[str, Any] = {"path": str(path), "at_hand": False, "blockers": ["not valid R"]}
    try:
        program = translate_program(
            text, is_document=is_document, folder=path.parent, with_r=options.with_r
        )
    except RSyntaxError:
        return row
    except (ValueError, LookupError, TypeError, AttributeError, AssertionError) as fault:
        return row | {"at_hand": True, "blockers": [f"the translator failed: {fault!r}"]}
    folder = working_folder(program, path)
    blocks = [b for cell in program.cells if cell.part.runs for b in cell.blocks[1:-2:2]]
    code = ["\n".join(line for line in b if not line.lstrip().startswith("#")) for b in blocks]
    translated = [text for text, b in zip(code, blocks, strict=True) if text and b[0][:1] != "#"]
    row |= {
        "at_hand": folder is not None,
        "statements": program.statement_count,
        "translated": len(translated),
        "with_rbase": sum("rbase." in text for text in translated),
        "blockers": sorted({note.reason for note in program.problems}),
        "skips": sorted({note.reason for note in program.notes(Fate.SKIPPED)}),
    }
    for fate in Fate:
        row[fate.name] = len({(note.file, note.start) for note in program.notes(fate)})
    if options.run and folder is not None and not program.problems:
        project = options.folder / path.relative_to(options.folder).parts[0]
        row |= run(as_script(program), project, folder, options.timeout)
    return row


def report(rows: list[dict[str, Any]], most: int) -> None:
    def total(key: str, among: list[dict[str, Any]]) -> int:
        return sum(row.get(key, 0) for row in among)

    at_hand = [row for row in rows if row["at_hand"]]
    clean = [row for row in at_hand if not row["blockers"]]
    ran = [row for row in clean if row.get("error", "not run") is None]
    left_out = [row["SKIPPED"] + len(row["undrawn"]) for row in ran]
    figures = {
        "documents": len(rows),
        "  with no NOT TRANSLATED": sum(not row["blockers"] for row in rows),
        "  whose data is at hand": len(at_hand),
        "    with no NOT TRANSLATED": len(clean),
        "      out of time": sum(row.get("error") == "out of time" for row in clean),
        "      ran to the end": len(ran),
        "        with at most 10% skipped": sum(
            count <= row["statements"] / 10 for row, count in zip(ran, left_out, strict=True)
        ),
        "    statements": total("statements", at_hand),
        "      SKIPPED": total("SKIPPED", at_hand),
        "statements": total("statements", rows),
        **{f"  {fate.value}": total(fate.name, rows) for fate in Fate},
        "  with Python": total("translated", rows),
        "    that calls rbase": total("with_rbase", rows),
    }
    print("\n".join(f"{count:7}  {name}" for name, count in figures.items()))
    blockers = Counter(reason for row in at_hand for reason in row["blockers"])
    print("\n".join(f"{count:7}  {reason}" for reason, count in blockers.most_common(most)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--run", action="store_true", help="run what translates")
    parser.add_argument("--with-r", action="store_true", help="translate as `--with-r` does")
    parser.add_argument("--timeout", type=int, default=60, help="CPU seconds for one document")
    parser.add_argument("--per-project", type=int, default=12, help="the most documents from one")
    parser.add_argument("--match", default="", help="only paths that match this pattern")
    parser.add_argument("--blockers", type=int, default=20, help="how many to list")
    parser.add_argument("--rows", type=Path, help="write each document's outcome here, as JSON")
    options = parser.parse_args()
    options.folder = options.folder.resolve()
    paths = documents(options.folder, options.per_project)
    rows = []
    for path in (path for path in paths if re.search(options.match, str(path))):
        rows.append(measured(path, options))
        if options.rows is not None:
            options.rows.write_text(json.dumps(rows, indent=1), "utf-8")
    report(rows, options.blockers)


if __name__ == "__main__":
    main()
