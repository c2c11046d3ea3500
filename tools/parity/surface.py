"""tidyval's public functions, each beside the R function that it mirrors."""

import inspect
import json
import tomllib
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import tidyval
import tidyval.caret
import tidyval.classic
from tidyval.r.wire import from_wire, to_wire
from tidyval.testing.recordings import Recording
from tidyval.translator.library import is_generic
from tidyval.verbs.decorator import VERBS

FOLDER = Path(__file__).parent
ROOT = FOLDER.parent.parent
REASONS = tomllib.loads((FOLDER / "reasons.toml").read_text("utf-8"))
# Of two packages that have a name, the earlier one is meant; but caret has its own namespace.
PACKAGES = [
    "rsample", "recipes", "parsnip", "workflows", "tune", "finetune", "workflowsets", "dials",
    "yardstick", "tailor", "infer", "hardhat", "broom", "generics", "tidyselect", "scales", "readr",
    "dplyr", "tidyr", "ggplot2", "stats", "utils", "base", "caret",
]  # fmt: skip
# R's class for each of ours that a generic dispatches on.
CLASSES = {
    "ModelSpec": "model_spec", "ModelFit": "model_fit", "LinearModel": "lm", "ConfMat": "conf_mat",
    "Split": "rsplit", "Rset": "rset", "ParameterSet": "parameters", "Recipe": "recipe",
    "Workflow": "workflow", "TuneResults": "tune_results", "LastFit": "tune_results",
    "WorkflowSet": "workflow_set", "Tailor": "tailor", "Train": "train",
}  # fmt: skip
_R_CLASSES = sorted(
    {*CLASSES.values(), "default", "data.frame", "formula", "param", "bootstraps", "resamples"}
)


class RFunction(NamedTuple):
    package: str
    version: str
    name: str
    arguments: dict[str, Any]


class Function(NamedTuple):
    """`name` is as in "vfold_cv" or "caret.train". `twins` has R's function, then its methods."""

    name: str
    value: Callable[..., Any]
    twins: list[RFunction]

    @property
    def origin(self) -> tuple[str, str] | None:
        """R's package and name, also where R's signature is not at hand. None if it is our own."""
        if self.twins:
            return self.twins[0].package, self.twins[0].name
        if self.name in REASONS["own"]:
            return None
        name = self.value.__name__
        form = VERBS.get(self.value) or next((VERBS[v] for v in VERBS if v.__name__ == name), None)
        lacking = (e["package"] for e in REASONS["absent"] if self.name in e["functions"])
        package = next(lacking, None) or (form and form.package)
        return (package, form.name if form else name) if package else None

    @property
    def methods(self) -> list[Callable[..., Any]]:
        """What a generic calls; nothing for any other function."""
        return [verb for verb in VERBS if verb.__name__ == self.name and _is_generic(self.name)]


def public() -> dict[str, Callable[..., Any]]:
    """By name. A generic that several modules export is listed once."""
    names: dict[Callable[..., Any], str] = {}
    for prefix, module in (("", tidyval), ("caret.", tidyval.caret), ("classic.", tidyval.classic)):
        for name in sorted(module.__all__):
            # The module `tidyval.testing` passes calls on to the verb whose name it has.
            value = getattr(tidyval.rsample if name == "testing" else module, name)
            if inspect.isfunction(value):
                names.setdefault(value, prefix + name)
    return {name: value for value, name in names.items()}


def _is_generic(name: str) -> bool:
    return "." not in name and is_generic(getattr(tidyval, name))


def _spelt(name: str) -> str:
    """A name of either language, with nothing to tell dots from underscores."""
    return name.removeprefix("caret.").replace("_dot_", "_").replace(".", "_")


def functions(r_answer: Callable[..., Any]) -> list[Function]:
    """Every public function. `r_answer` runs R code on named values, or replays that."""
    ours = public()
    lines = r_answer(
        (FOLDER / "formals.R").read_text("utf-8").strip(),
        packages=PACKAGES,
        wanted=sorted({_spelt(name) for name in ours if not name.startswith("classic.")}),
        generics=[*filter(_is_generic, ours), "diff"],
        classes=_R_CLASSES,
    )
    by_name = defaultdict(list)
    for line in lines:
        package, version, name, arguments = line.split(" ", 3)
        found = RFunction(package, version, name, json.loads(arguments) or {})
        for stem in {name, *(name.removesuffix(f".{r_class}") for r_class in _R_CLASSES)}:
            by_name[_spelt(stem)].append(found)
    # R may have another function of the same name.
    elsewhere = {*REASONS["own"], *(n for entry in REASONS["absent"] for n in entry["functions"])}
    return [
        Function(name, value, [] if name in elsewhere else _twins(name, by_name[_spelt(name)]))
        for name, value in ours.items()
    ]


def recorded_functions() -> list[Function]:
    """Every public function, from the answer that the parity page's test replays."""
    recording = Recording(ROOT / "tests" / "test_parity_page.py", "missing")
    found = functions(
        lambda code, **values: from_wire(recording.answer(code, to_wire(values, "R")).value)
    )
    recording.save(prune=True)
    return found


def _twins(name: str, found: list[RFunction]) -> list[RFunction]:
    found = [one for one in found if (one.package == "caret") == name.startswith("caret.")]
    own = [one for one in found if _spelt(one.name) == _spelt(name)]
    methods = [one for one in found if one not in own]
    # R has both `read.csv` and `read_csv`.
    own = [one for one in own if one.name == name.replace("_dot_", ".")] or own
    if not own:
        # A method for a generic of base R, as caret's `diff` is.
        return [one._replace(name=one.name.partition(".")[0]) for one in methods]
    return own[:1] + [one for one in methods if one.name.startswith(own[0].name)]
