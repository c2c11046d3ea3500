"""A search that R ran and saved, read and ranked with no R."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from tidyval import yardstick
from tidyval.core.factors import codes, levels_of
from tidyval.core.wire import Wire, attribute, parts_of, to_series
from tidyval.datasets.r_values import NoPythonForm, Reader, classes_of
from tidyval.dials.parameter import Parameter
from tidyval.dials.parameter_set import ParameterSet
from tidyval.dials.transforms import transform_log2, transform_log10
from tidyval.outcomes.outcome import to_outcome
from tidyval.outcomes.predictions import Predictions, stack_predictions
from tidyval.r.objects import RObject
from tidyval.r.resamples import resampling_of
from tidyval.r.wire import to_wire, with_attributes
from tidyval.rsample.rset import Rset
from tidyval.tuning.control import Control
from tidyval.tuning.execute import Batch, HeldOut
from tidyval.tuning.racing import RaceResults
from tidyval.tuning.results import LastFit, Search, TuneResults, as_subclass
from tidyval.verbs.decorator import VERBS
from tidyval.workflows import workflow
from tidyval.yardstick.metric import Score
from tidyval.yardstick.sets import metric_set

_OF_METRICS = (
    "autoplot", "collect_metrics", "select_best", "select_by_one_std_err", "select_by_pct_loss",
    "show_best",
)  # fmt: skip
_OF_PREDICTIONS = ("collect_predictions", "conf_mat_resampled")
_SCALES = {"log-10": transform_log10, "log-2": transform_log2}


class SavedSearch(RObject):
    """The results of R's `tune_grid`, `fit_resamples`, `last_fit` or another search.

    `results` has the scores and the predictions, but no workflow. So only the verbs that read those
    run here, and any other runs in R.
    """

    def __init__(
        self, content: bytes, classes: tuple[str, ...], path: tuple[int, ...], results: TuneResults
    ) -> None:
        super().__init__(content, classes, path)
        self.results = results

    def __reduce__(self) -> tuple[Any, ...]:
        return SavedSearch, (self.content, self.classes, self.path, self.results)

    def call(self, function: str, /, *args: Any, **kwargs: Any) -> Any:
        has_predictions = self.results.search.control.save_pred
        if function in _OF_METRICS or (has_predictions and function in _OF_PREDICTIONS):
            return getattr(self.results, function)(*args, **kwargs)
        return super().call(function, *args, **kwargs)

    def __repr__(self) -> str:
        return repr(self.results)


def search_of(wire: Wire) -> TuneResults | None:
    """The search that a wire holds. None unless its metrics and resamples are tidyval's too."""
    classes = classes_of(wire)
    if "tune_results" not in classes or not {"metrics", "parameters"} <= wire[2].keys():
        return None
    try:
        results = _results(wire)
    except NoPythonForm:
        return None
    if "last_fit" in classes:
        return as_subclass(results, LastFit, workflow=results.search.workflow)
    return as_subclass(results, RaceResults) if "tune_race" in classes else results


def _results(wire: Wire) -> TuneResults:
    columns, parameters = parts_of(wire), _parameters(wire[2]["parameters"])
    scores = _frames(columns[".metrics"])
    predictions = _frames(columns[".predictions"]) if ".predictions" in columns else []
    outcomes = attribute(wire, "outcomes")
    if len(outcomes) != 1:
        predictions = []
    resamples, places = _resamples(wire)
    if ".iter" in columns:
        steps = to_series(columns[".iter"]).cast(pl.Int64)
        scores = [
            part if part is None else part.with_columns(pl.lit(step).alias(".iter"))
            for part, step in zip(scores, steps, strict=True)
        ]
    known = [part for part in scores if part is not None]
    if not known or not {".config", *parameters.id} <= {*known[0].columns}:
        raise NoPythonForm
    every = pl.concat(known, how="vertical_relaxed")
    labels = [name for name in (".iter", ".config") if name in every]
    candidates = every.select(*parameters.id, *labels[::-1]).unique(".config").sort(labels)
    if ".eval_time" in every or ".by" in every or candidates[".config"].has_nulls():
        raise NoPythonForm
    numbers = {config: at for at, config in enumerate(candidates[".config"])}
    listed = wire[2]["metrics"][2].get("metrics")
    names = attribute(listed, "names") if listed else []
    if not names:
        raise NoPythonForm
    batches = []
    for at, (place, part) in enumerate(zip(places, scores, strict=True)):
        if part is not None:
            configs = part[".config"].unique().sort().to_list()
            held = resamples.members[place].out_id
            made = predictions[at] if predictions else None
            batches.append(
                Batch(
                    place,
                    np.array([numbers[config] for config in configs]),
                    [_score(part, name, configs, len(held)) for name in names],
                    None if made is None else _held_out(made, outcomes[0], configs, held),
                )
            )
    control = Control(save_pred=all(b.held_out is not None for b in batches), save_workflow=False)
    search = Search(workflow(), resamples, metric_set(*map(_metric, names)), control, parameters)
    finished = np.ones(len(resamples.members), np.bool_)
    return TuneResults(search, candidates, tuple(batches), (), {}, finished, False)


def _frames(column: Wire) -> list[pl.DataFrame | None]:
    """A resample that failed has none."""
    frames = (None if part[0] == "NULL" else Reader().frame(part) for part in column[1])
    return [frame if frame is not None and frame.height else None for frame in frames]


def _metric(name: str) -> Any:
    found = getattr(yardstick, name, None)
    if found not in VERBS or not hasattr(yardstick, f"{name}_vec"):
        raise NoPythonForm
    return found


def _parameters(wire: Wire) -> ParameterSet:
    columns = parts_of(wire)
    pairs = zip(to_series(columns["id"]), columns["object"][1], strict=True)
    return ParameterSet({id: _parameter(described) for id, described in pairs})


def _parameter(wire: Wire) -> Parameter | None:
    """As much of a parameter as a plot's axis needs."""
    parts = parts_of(wire) if wire[0] == "list" else {}
    ends = parts["range"][1] if "range" in parts else []
    if not ends or any(end[0] not in ("double", "integer") for end in ends):
        return None
    scale = parts_of(parts["trans"]) if parts["trans"][0] == "list" else {}
    trans = _SCALES.get(to_series(scale["name"])[0]) if scale else None
    if scale and trans is None:
        return None
    (name,), (label,) = attribute(parts["label"], "names"), to_series(parts["label"])
    low, high = (to_series(end)[0] for end in ends)
    return Parameter(name, label, to_series(parts["type"])[0], (low, high), trans and trans())


def _resamples(wire: Wire) -> tuple[Rset, list[int]]:
    """The resamples, and the one that each row is of: an iterative search repeats them."""
    columns = parts_of(wire)
    ids = {name: part for name, part in columns.items() if name in ("id", "id2")}
    keys = list(zip(*map(to_series, ids.values()), strict=True))
    places = {key: at for at, key in enumerate(dict.fromkeys(keys))}
    if keys[: len(places)] != list(places):
        raise NoPythonForm
    described = parts_of(wire[2]["rset_info"]) if "rset_info" in wire[2] else {}
    settings = parts_of(described["att"]) if described.get("att", ("NULL",))[0] == "list" else {}
    kind = to_series(settings.pop("class")).to_list() if "class" in settings else []
    parts: list[Wire] = [("list", columns["splits"][1][: len(places)], {})]
    parts += [to_wire(list(labels), "id") for labels in zip(*places, strict=True)]
    rset = with_attributes(
        ("list", parts, settings), names=["splits", *ids], class_=[*kind, "rset"]
    )
    resamples = resampling_of(rset, Reader())
    if not isinstance(resamples, Rset) or resamples.kind == "loo_cv":
        raise NoPythonForm
    return resamples, [places[key] for key in keys]


def _score(scores: pl.DataFrame, name: str, configs: Sequence[str], rows: int) -> Score:
    own = scores.filter(pl.col(".metric") == name)
    estimates = dict(zip(own[".config"], own[".estimate"], strict=True))
    if not estimates or len(estimates) < own.height:
        raise NoPythonForm
    values = np.array([estimates.get(config) for config in configs], np.float64)
    return Score(name, own[".estimator"][0], values, np.full(len(configs), rows))


def _held_out(made: pl.DataFrame, outcome: str, configs: list[str], rows: Any) -> HeldOut | None:
    """None unless each candidate predicted each of the assessment rows."""
    by_config = made.sort(".row").partition_by(".config", as_dict=True)
    parts = [by_config.get((config,), made.clear()) for config in configs]
    if outcome not in made or any(not np.array_equal(p[".row"], np.sort(rows) + 1) for p in parts):
        return None
    parts = [part[np.argsort(np.argsort(rows))] for part in parts]
    truth = parts[0][outcome]
    shares = [f".pred_{level}" for level in levels_of(truth.dtype)] if ".pred" not in made else []
    predicted = [
        Predictions(
            numeric=part[".pred"].to_numpy()[None] if ".pred" in part else None,
            classes=codes(part[".pred_class"])[None] if ".pred_class" in part else None,
            probabilities=part[shares].to_numpy()[None] if shares and shares[0] in part else None,
        )
        for part in parts
    ]
    return HeldOut(to_outcome(truth), stack_predictions(predicted), None, {})
