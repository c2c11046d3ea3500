"""The MkDocs hook that adds the vignettes, the reference and the table of R's names to docs/."""

import inspect
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page

from tidyval.translator.names import python_spelling
from tidyval.verbs.decorator import VERBS

ROOT = Path(__file__).parent.parent
PREFIXES = {
    "tidyval": "tv",
    "tidyval.caret": "caret",
    "tidyval.classic": "classic",
    "tidyval.r": "tv.r",
    "tidyval.testing": "testing",
}
AREAS = {
    "datasets": "Data and factors",
    "rsample": "Splitting and resampling",
    "recipes": "Recipes",
    "parsnip": "Models",
    "workflows": "Workflows",
    "postprocess": "Calibration and thresholds",
    "dials": "Parameters and grids",
    "tuning": "Tuning",
    "yardstick": "Metrics",
    "assess": "Honest evaluation",
    "clusters": "Clustering",
    "stacking": "Stacks",
    "inference": "Inference",
    "storage": "Saving and loading",
    "plots": "Plots",
    "verbs": "Generics and selectors",
    "random": "Random numbers",
    "rlang": "Formulas",
    "outcomes": "What an engine reads and gives",
    "core": "Case weights, pandas and errors",
    "caret": "caret",
    "classic": "Classic packages",
    "translator": "Translating R",
    "r": "Real R",
    "rbase": "R's values in Python",
    "rfiles": "R's files",
    "testing": "Parity tests",
}
# r/exports.json has the packages that are installed with R. These are the rest, and caret's
# methods for base R's generics.
OTHER_EXPORTS = {
    "baguette": "bag_mars bag_tree",
    "bestNormalize": "step_orderNorm",
    "caret": "diff plot predict summary",
    "discrim": "frac_common_cov frac_identity smoothness",
    "embed": "step_lencode_glm step_lencode_mixed step_woe",
    "probably": "cal_apply cal_estimate_isotonic cal_estimate_linear cal_estimate_logistic "
    "cal_plot_breaks cal_plot_logistic cal_plot_regression cal_plot_windowed threshold_perf",
    "rpart.plot": "rpart.plot",
    "stacks": "add_candidates blend_predictions collect_parameters control_stack_bayes "
    "control_stack_grid control_stack_resamples fit_members stacks",
    "textrecipes": "step_dummy_hash step_ngram step_stem step_stopwords step_texthash step_tf "
    "step_tfidf step_tokenfilter step_tokenize",
    "tidyclust": "cluster_metric_set cut_height extract_centroids extract_cluster_assignment "
    "extract_fit_summary hier_clust k_means linkage_method silhouette silhouette_avg sse_ratio "
    "sse_total sse_within sse_within_total tune_cluster",
    "themis": "step_adasyn step_downsample step_rose step_smote step_tomek step_upsample",
    "vip": "vi vip",
}


class Entry(NamedTuple):
    """A public name."""

    module: str
    name: str
    value: Any

    @property
    def label(self) -> str:
        return f"{PREFIXES[self.module]}.{self.name}"

    @property
    def page(self) -> str:
        # `Recipe` and `recipe` must not share a file where names ignore case.
        return f"{self.module}.{self.name}{'-class' * inspect.isclass(self.value)}.md"

    @property
    def area(self) -> str:
        return self.value.__module__.split(".")[1]

    @property
    def summary(self) -> str:
        first = (inspect.getdoc(self.value) or "").split("\n\n")[0]
        return " ".join(first.split()).replace("|", "&#124;")


def entries() -> list[Entry]:
    found = {}
    for module in PREFIXES:
        for name in import_module(module).__all__:
            value = getattr(import_module(module), name)
            # `tv.testing` is a module that can be called as the verb of that name.
            found[module, name] = value.__call__ if inspect.ismodule(value) else value
    for name in ("cross_check", "to_r"):
        found["tidyval", name] = found.pop(("tidyval.r", name))
    return [Entry(module, name, value) for (module, name), value in found.items()]


def _documented(value: Any, heading: str, level: int) -> str:
    value = inspect.unwrap(value)
    options = {"heading": heading, "toc_label": heading, "heading_level": level}
    # A constant is described by its class.
    name = getattr(value, "__qualname__", type(value).__qualname__)
    return f"::: {value.__module__}.{name}\n    options: {json.dumps(options)}"


def reference_page(entry: Entry, public: list[Entry]) -> str:
    """The name's own documentation, with the methods of a generic or the verbs of a class."""
    parts = [f"---\ntitle: {entry.label}\n---", _documented(entry.value, entry.label, 1)]
    for method in VERBS:
        if _is_method_of(entry, method):
            first = next(iter(inspect.signature(method).parameters.values())).annotation
            owners = re.sub(r"[\w.]+\.", "", inspect.formatannotation(first)).strip("'")
            parts.append(_documented(method, f"For {owners.replace(' |', ',')}", 2))
    if inspect.isclass(entry.value):
        functions = inspect.getmembers(entry.value, inspect.isfunction)
        verbs = {name for name, member in functions if member in VERBS}
        if links := [
            f"[`{e.name}`]({e.page})"
            for e in public
            if e.module == entry.module and e.name in verbs
        ]:
            parts += ["## Functions that are also its methods", ", ".join(sorted(links))]
    return "\n\n".join(parts) + "\n"


def _is_method_of(entry: Entry, method: Any) -> bool:
    is_ours = method.__module__.startswith("tidyval.") and entry.module == "tidyval"
    return is_ours and method.__name__ == entry.name and method is not entry.value


def reference_index(public: list[Entry]) -> str:
    rows = defaultdict(list)
    for entry in sorted(public, key=lambda entry: entry.name.lower()):
        rows[AREAS[entry.area]].append(f"| [`{entry.label}`]({entry.page}) | {entry.summary} |")
    lines = [
        "# Reference\n",
        "Examples assume `import tidyval as tv`, `import polars as pl` and `import numpy as np`.",
        "A function whose first argument is a tidyval object is also a method of that object.",
    ]
    for title in AREAS.values():
        lines += [f"\n## {title}\n", "| Name | What it does |", "|---|---|", *rows[title]]
    return "\n".join(lines) + "\n"


def r_names(public: list[Entry]) -> Iterator[tuple[str, str, Entry]]:
    """Each R function that has a counterpart: its name, its package and the counterpart."""
    exports = json.loads((ROOT / "r" / "exports.json").read_text("utf-8"))
    by_name = {(entry.module, entry.name): entry for entry in public}
    for package, names in [*OTHER_EXPORTS.items(), *exports.items()]:
        module = "tidyval.caret" if package == "caret" else "tidyval"
        for name in names.split():
            # Where R has both `read.csv` and `read_csv`, the first is spelt `read_dot_csv`.
            for spelt in (name.replace(".", "_dot_"), python_spelling(name)):
                if entry := by_name.pop((module, spelt), None):
                    yield name, package, entry
                    break


def r_table(public: list[Entry]) -> str:
    return "\n".join(
        f"| `{name}` | {package} | [`{entry.label}`](reference/{entry.page}) | {entry.summary} |"
        for name, package, entry in sorted(r_names(public), key=lambda row: row[0].lower())
    )


def on_files(files: Files, config: MkDocsConfig) -> Files:
    public = entries()
    for path in sorted((ROOT / "vignettes").rglob("*.*")):
        if path.name != "README.md" and ".ipynb_checkpoints" not in path.parts:
            name = path.relative_to(ROOT).as_posix()
            files.append(File.generated(config, name, abs_src_path=str(path)))
    files.append(File.generated(config, "reference/index.md", content=reference_index(public)))
    for entry in public:
        name, page = f"reference/{entry.page}", reference_page(entry, public)
        files.append(
            File.generated(config, name, content=page, inclusion=InclusionLevel.NOT_IN_NAV)
        )
    return files


def on_page_markdown(markdown: str, page: Page, **_: Any) -> str:
    """Turn links that work in the repository into links that work in the site."""
    source = Path(page.file.src_uri)
    if source.name == "r-to-python.md":
        markdown = f"{markdown.rstrip()}\n{r_table(entries())}\n"
    if source.parent.name != "vignettes":
        return markdown.replace("](../vignettes/", "](vignettes/")
    title, body = markdown.replace("](../docs/", "](../").split("\n", 1)
    body = body.replace("```r\n", '```r title="In R"\n').replace(
        "```text\n", "```{.text .output}\n"
    )
    return f"{title}\n\n[Download as a notebook](notebooks/{source.stem}.ipynb){{download}}\n{body}"
