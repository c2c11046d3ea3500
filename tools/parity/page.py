"""The text of docs/parity.md."""

import csv
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import groupby

from tidyval.core.tolerances import TOLERANCES
from tidyval.parsnip.engine import ENGINES
from tidyval.recipes.step import Step
from tools.parity import evidence
from tools.parity.evidence import Seen
from tools.parity.surface import FOLDER, PACKAGES, REASONS, ROOT, Function

PAGE = ROOT / "docs" / "parity.md"
LAST_RUN = FOLDER / "last_run.csv"

_OPENING = """\
# Parity with R

What tidyval mirrors, how near to R it is, and what it leaves out. `make parity-page` writes this
page from the registries, `tools/parity/reasons.toml`, and what a run of the tests executed.

[The bridge](bridge.md) explains the verdicts, and [differences.md](differences.md) lists the
corrections. A tolerance is the largest |ours - R|, relative to the size of the quantity.
"""
_PIPELINES = """\
`make parity` draws random frames (with missing values, ties, rare and unseen levels, constant
columns, odd names and case weights), recipes, models, resamples, metrics, caret and tailors, and
cross-checks each pipeline in live R. A pipeline counts under its worst verdict. If tidyval refuses
one, R must refuse it too, or the refusal must be one of those in `tests/differential/refusals.py`.
The last counts are of 2,000 pipelines once their first run's faults were mended. That run had 3
"different", 1 error and 30 "not proven", so other seeds will find more.
"""


def _table(heads: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [heads, ["---"] * len(heads), *rows]
    return "".join("| " + " | ".join(map(str, line)) + " |\n" for line in lines)


def _names(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _verdict(parity: str) -> tuple[str, str]:
    if parity == "statistical":
        return parity, "R's spread over seeds"
    return _within(TOLERANCES[parity])


def _within(limit: float) -> tuple[str, str]:
    return "equal" if limit <= TOLERANCES["equal"] else "close", f"{limit:.0e}".replace("e-0", "e-")


def _step_classes(base: type[Step]) -> Iterator[type[Step]]:
    for kind in base.__subclasses__():
        if "name" in vars(kind) and kind.__module__.startswith("tidyval."):
            yield kind
        yield from _step_classes(kind)


def _mirrored(functions: list[Function], compared: dict[str, Seen]) -> str:
    steps = {f"{kind.operation}_{kind.name}": kind for kind in _step_classes(Step)}
    models = {model for model, _ in ENGINES}

    def row(function: Function) -> tuple[int, str, str, str]:
        assert function.origin is not None
        package, step, seen = function.origin[0], steps.get(function.name), compared[function.name]
        parity = step.parity if step else "metric" if package == "yardstick" else "equal"
        verdict, tolerance = _verdict(REASONS["parities"].get(function.name, parity))
        # These declare no tolerance, so it is the widest that a test allows them.
        if not (function.twins or step) and seen.functions[function.name] > TOLERANCES["equal"]:
            verdict, tolerance = _within(seen.functions[function.name])
        if function.name in models or function.name in REASONS["by_engine"]:
            verdict, tolerance = "depends on the engine", "see [Engines](#engines)"
        verdict += ", up to sign" * bool(step and step.up_to_sign)
        version = function.twins[0].version if function.twins else _version(package, seen)
        place = PACKAGES.index(package) if package in PACKAGES else len(PACKAGES)
        return place, f"{package} {version}".strip(), verdict, tolerance

    mirrored = sorted((f for f in functions if f.name in compared), key=row)
    rows = ([*key[1:], _names(f.name for f in group)] for key, group in groupby(mirrored, row))
    return _table(["R package", "Verdict", "Tolerance", "Functions"], rows)


def _version(package: str, seen: Seen) -> str:
    return seen.packages.get("R" if package == "stats" else package, "")


def _engines() -> str:
    models = defaultdict(list)
    for (model, name), engine in sorted(ENGINES.items()):
        if engine.function and engine.__module__.startswith("tidyval."):
            models[name, f"`{engine.function}`", *_verdict(engine.parity)].append(model)
    rows = ([*key, _names(names)] for key, names in sorted(models.items()))
    return _table(["Engine", "R function", "Verdict", "Tolerance", "Models"], rows)


def _pipelines() -> str:
    with LAST_RUN.open(newline="") as file:
        counts = Counter({(kind, verdict): int(n) for kind, verdict, n in csv.reader(file)})
    kinds = list(dict.fromkeys(kind for kind, _ in counts))
    totals = Counter[str]()
    for (_, verdict), count in counts.items():
        totals[verdict] += count
    rows = [[v, *(counts[kind, v] for kind in kinds), n] for v, n in totals.most_common()]
    rows.append(["all", *(sum(counts[k, v] for v in totals) for k in kinds), totals.total()])
    return _table(["Verdict", *kinds, "all"], rows)


def _deviations() -> str:
    rows = (
        [
            _names(entry.get("functions", [])) or "wherever R has it",
            entry["kind"],
            _names(entry["arguments"]),
            entry["reason"],
        ]
        for entry in REASONS["deviations"]
    )
    return _table(["Functions", "Deviation", "Arguments", "Reason"], rows)


def _listed(key: str, heads: Sequence[str], fields: Sequence[str], but: Container[str] = ()) -> str:
    left = ((e, [name for name in e["functions"] if name not in but]) for e in REASONS[key])
    rows = ([_names(names), *(e[field] for field in fields)] for e, names in left if names)
    return _table(["Functions", *heads], rows)


def _not_mirrored() -> str:
    parts = []
    for area, entries in REASONS["not_mirrored"].items():
        parts.append(f"### {area}\n\n" + "".join(f"- {entry}\n" for entry in entries))
    return "\n".join(parts)


def text(functions: list[Function]) -> str:
    compared = evidence.compared()
    sections = {
        "Mirrored functions": "Passing tests ran each of these, and R's function beside it.\n\n"
        + _mirrored(functions, compared),
        "Engines": _engines(),
        "Mirrored, but not compared with R's own function": "The pinned R lacks these packages.\n\n"
        + _listed("absent", ["R package", "Checked against"], ["package", "check"], compared)
        + "\nThe tests do not call these in R.\n\n"
        + _listed("uncompared", ["Reason"], ["reason"], compared),
        "Only in tidyval": _names(REASONS["own"]) + "\n",
        "Random pipelines": _PIPELINES + "\n" + _pipelines(),
        "Signatures": "Names, order and constant defaults are those of R's `formals`, but for "
        "these.\nAn argument that is left out raises an error; none is accepted and ignored.\n\n"
        + _deviations(),
        "Not mirrored": _listed("missing", ["Reason"], ["reason"]) + "\n" + _not_mirrored(),
    }
    return "\n".join([_OPENING, *(f"## {title}\n\n{body}" for title, body in sections.items())])
