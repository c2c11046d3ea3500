"""Predictions beside the truth, read from a frame or from the results of a search."""

from typing import NamedTuple

import numpy as np
import polars as pl

from tidyval.core.arrays import Floats, Ints
from tidyval.core.errors import ArgumentError, listing
from tidyval.core.frames import check_rows, get_column, to_floats
from tidyval.core.intake import Data, as_frame
from tidyval.outcomes.classes import ClassOutcome
from tidyval.outcomes.numeric import NumericOutcome
from tidyval.outcomes.outcome import Outcome, to_outcome
from tidyval.postprocess.columns import Layout, by_level
from tidyval.tuning.finalizing import Chosen
from tidyval.tuning.predictions import collect_predictions
from tidyval.tuning.results import TuneResults
from tidyval.verbs.selectors import Selectable, Selection, resolve
from tidyval.yardstick.cases import event_code
from tidyval.yardstick.columns import By
from tidyval.yardstick.groups import split_rows


class Predicted(NamedTuple):
    """`values` are numbers, or a column of probabilities for each level. `keys` name `groups`."""

    truth: Outcome
    values: Floats
    layout: Layout
    keys: pl.DataFrame
    groups: list[Ints]


def predictions_frame(data: Data | TuneResults, parameters: Chosen | None) -> pl.DataFrame:
    """The frame itself, or one held-out prediction for each row and candidate."""
    if isinstance(data, TuneResults):
        return collect_predictions(data, summarize=True, parameters=parameters)
    if parameters is not None:
        raise ArgumentError("`parameters` picks candidates of tuning results, not rows of a frame.")
    return as_frame(data)


def values_of(frame: pl.DataFrame, layout: Layout) -> Floats:
    if isinstance(layout.target, NumericOutcome):
        return to_floats(get_column(frame, layout.estimate, "estimate"))
    return layout.chances(frame)


def grouped(frame: pl.DataFrame, names: list[str]) -> tuple[pl.DataFrame, list[Ints]]:
    if not names:
        return pl.DataFrame(), [np.arange(frame.height)]
    return split_rows([get_column(frame, name, "by") for name in names])


def _layout(frame: pl.DataFrame, truth: Outcome, estimate: Selection | None, event: int) -> Layout:
    if estimate is None:
        usual = (
            [".pred"]
            if isinstance(truth, NumericOutcome)
            else [f".pred_{each}" for each in truth.levels]
        )
        names = [name for name in usual if name in frame]
        if not names:
            raise ArgumentError(
                f"The predictions have no column {listing(usual)}. Name theirs in `estimate`; for "
                "a search, include a metric of probabilities, such as brier_class."
            )
    else:
        names = [name for name in resolve(estimate, Selectable(frame)) if name != ".pred_class"]
    if isinstance(truth, ClassOutcome):
        return Layout(truth.without_rows(), None, by_level(names, truth, event))
    if len(names) != 1:
        raise ArgumentError(
            f"{truth.name!r} holds numbers, so `estimate` must be one column, not {listing(names)}."
            " If those are classes, convert them with tv.factor()."
        )
    return Layout(truth.without_rows(), names[0])


def read_predicted(
    data: Data | TuneResults,
    truth: str | None,
    estimate: Selection | None,
    by: By,
    parameters: Chosen | None = None,
    event_level: object = None,
) -> Predicted:
    """The results of a search know their own truth, and are grouped by candidate."""
    frame = predictions_frame(data, parameters)
    check_rows(frame)
    names = [] if by is None else resolve(by, Selectable(frame))
    if isinstance(data, TuneResults):
        truth = truth or next(b.held_out.truth.name for b in data.batches if b.held_out)
        if frame[".config"].n_unique() > 1 and ".config" not in names:
            names.append(".config")
    observed = to_outcome(get_column(frame, truth, "truth"))
    layout = _layout(frame, observed, estimate, event_code(event_level, observed.event))
    return Predicted(observed, values_of(frame, layout), layout, *grouped(frame, names))
