"""How much of a folder of R documents translates, and what blocks the rest.

    python tools/measure_documents.py FOLDER [--run] [--with-r] [--r-outcomes FILE [--check]]

FOLDER holds one folder for each project. With --run, each document whose translation has no
NOT TRANSLATED mark is RUN, in a copy of its project, so read the documents first. With
--r-outcomes, each document whose data is at hand is RUN in R. R_LIBS may name more packages.
"""

import argparse
import hashlib
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import scratch_runs
from scratch_runs import OUT_OF_TIME, Outcome

from tidyval.r.check.report import VERDICTS
from tidyval.rbase.files import project_root
from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.nodes import RSyntaxError
from tidyval.rlang.syntax.parser import parse
from tidyval.translator.fates import Fate
from tidyval.translator.harmless import calls_in
from tidyval.translator.outline import statement_of
from tidyval.translator.output import as_script
from tidyval.translator.program import Program
from tidyval.translator.project import written_path, written_text

_MODELS = re.compile(rb"(library|require|p_load)\([^)]*(tidymodels|caret)\b|caret::")
_READER = re.compile(r"read[._].*|readRDS|readLines|load|source|fread|vroom|import")
_DOWNLOADER = re.compile(r"download\.file|tt_load|url|GET|read_mnist|dataset_.*|dbConnect|pin_.*")
_NO_SUCH_DATA = re.compile(r"data set .* was not found")
_LACKS_PACKAGE = "tidyval r install"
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


def outcome_in_r(path: Path, options: argparse.Namespace, run: Callable[..., Outcome]) -> Outcome:
    """R runs each document once, unless it lacked a package or now has more time."""
    cache, seconds = options.r_outcomes, options.r_timeout
    known = json.loads(cache.read_text("utf-8")) if cache.exists() else {}
    name = path.relative_to(options.folder).as_posix()
    key = hashlib.sha256(name.encode() + path.read_bytes()).hexdigest()
    found: Outcome | None = known.get(key)
    if found is None or (found["error"] == OUT_OF_TIME and found["seconds"] < seconds):
        found = {"seconds": seconds} | run(scratch_runs.in_r, seconds=seconds)
        if _LACKS_PACKAGE not in (found["error"] or ""):
            cache.write_text(json.dumps(known | {key: found}, indent=1), "utf-8")
    is_slow = found["error"] is None and found["seconds"] > seconds
    return found | {"error": OUT_OF_TIME} if is_slow else found


def runs_of(program: Program, path: Path, folder: Path, options: argparse.Namespace) -> Outcome:
    project = options.folder / path.relative_to(options.folder).parts[0]
    run = partial(
        scratch_runs.run, path=path, project=project, folder=folder, seconds=options.timeout
    )
    found: Outcome = {}
    if options.r_outcomes is not None:
        found["in_r"] = outcome_in_r(path, options, run)
        if found["in_r"]["error"] is not None:
            return found
    if options.run and not program.problems:
        found |= run(scratch_runs.in_python, as_script(program))
    if options.check and found.get("error", "not run") is None:
        found["check"] = run(scratch_runs.checked, options.with_r)
    return found


def measured(path: Path, options: argparse.Namespace) -> dict[str, Any]:
    row: dict[str, Any] = {"path": str(path), "at_hand": False, "blockers": ["not valid R"]}
    try:
        program = scratch_runs.translated(path, options.with_r)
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
    return row if folder is None else row | runs_of(program, path, folder, options)


def figures_against_r(rows: list[dict[str, Any]]) -> dict[str, int]:
    errors = [row["in_r"]["error"] or "" for row in rows if "in_r" in row]
    in_r = [row for row in rows if "in_r" in row and row["in_r"]["error"] is None]
    checks = [row["check"] for row in in_r if "check" in row]
    verdicts = [Counter(verdict for verdict, *_ in c["findings"]) for c in checks if not c["error"]]
    compared = [each for each in verdicts if each.keys() - {"not checked"}]
    return {
        "tried in R itself": len(errors),
        "  lacked a package": sum(_LACKS_PACKAGE in error for error in errors),
        "  out of R's time": errors.count(OUT_OF_TIME),
        "  ran in R": len(in_r),
        "    whose translation ran": sum(row.get("error", "not run") is None for row in in_r),
        "      with R in place of Python that stopped": sum(bool(r.get("stopped")) for r in in_r),
        "      with a picture not drawn": sum(bool(row.get("undrawn")) for row in in_r),
        "      whose check stopped": len(checks) - len(verdicts),
        "      compared with R": len(compared),
        "        in which nothing differs": sum(
            not (each["different"] or each["not proven"]) for each in compared
        ),
        "quantities": sum(each.total() for each in verdicts),
        **{f"  {name}": sum(each[name] for each in verdicts) for name in VERDICTS},
    }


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
        "      out of time": sum(row.get("error") == OUT_OF_TIME for row in clean),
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
    figures |= figures_against_r(rows) if any("in_r" in row for row in rows) else {}
    print("\n".join(f"{count:7}  {name}" for name, count in figures.items()))
    blockers = Counter(reason for row in at_hand for reason in row["blockers"])
    print("\n".join(f"{count:7}  {reason}" for reason, count in blockers.most_common(most)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--run", action="store_true", help="run what translates")
    parser.add_argument("--with-r", action="store_true", help="translate as `--with-r` does")
    parser.add_argument("--timeout", type=int, default=60, help="CPU seconds for one document")
    parser.add_argument(
        "--r-outcomes",
        type=Path,
        help="run each document in R itself first, keep the outcomes in this file, and go on only "
        "with those that R runs",
    )
    parser.add_argument("--r-timeout", type=int, default=60, help="CPU seconds for R itself")
    parser.add_argument("--check", action="store_true", help="compare with R what runs on both")
    parser.add_argument("--per-project", type=int, default=12, help="the most documents from one")
    parser.add_argument("--match", default="", help="only paths that match this pattern")
    parser.add_argument("--blockers", type=int, default=20, help="how many to list")
    parser.add_argument("--rows", type=Path, help="write each document's outcome here, as JSON")
    options = parser.parse_args()
    if options.check and not (options.run and options.r_outcomes):
        parser.error("--check needs --run and --r-outcomes")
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
