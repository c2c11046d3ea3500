"""Keeping scores that are compared on one scale of the outcome.

A model of `log(y)` has smaller errors than a model of `y`, however poor it is. So where a
preprocessor changes a numeric outcome, each batch is scored on the outcome's original scale too.
"""

from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations

from tidyval.core.corrections import note_correction
from tidyval.core.errors import ArgumentError, warn
from tidyval.tuning.evaluate import pooled_scores
from tidyval.tuning.execute import is_same_scale
from tidyval.tuning.results import TuneResults


def on_one_scale(named: Mapping[str, TuneResults]) -> dict[str, TuneResults]:
    """The results as they are, or on the original scale if they predict on different ones."""
    if (pair := _on_other_scales(named)) is None:
        return dict(named)
    restored = {name: _on_original_scale(results) for name, results in named.items()}
    if (unlike := _on_other_scales(restored)) is not None:
        raise different_outcomes(*unlike)
    note_comparison_on_original_scale(*pair)
    return restored


def different_outcomes(first: str, second: str) -> ArgumentError:
    return ArgumentError(
        f"{first!r} and {second!r} predict different outcomes, or one outcome on scales that "
        "cannot be undone, so their scores cannot be compared. Give them one outcome column, and "
        "transform it in the formula, as in log(y) ~ x, or with a step such as step_log()."
    )


def note_comparison_on_original_scale(first: str, second: str) -> None:
    note_correction("scores compared on the outcome's original scale")
    warn(
        f"{first!r} and {second!r} predict the outcome on different scales, so all the scores "
        "here are on its original scale."
    )


def _on_other_scales(named: Mapping[str, TuneResults]) -> tuple[str, str] | None:
    """Two of the results whose observed values differ."""
    scales = {
        name: {
            _rows_key(results, batch.resample): batch.scale
            for batch in results.batches
            if batch.scale is not None
        }
        for name, results in named.items()
    }
    for (first, ours), (second, theirs) in combinations(scales.items(), 2):
        if not all(is_same_scale(ours[key], theirs[key]) for key in ours.keys() & theirs.keys()):
            return first, second
    return None


def _rows_key(results: TuneResults, resample: int) -> int:
    return hash(results.resamples.members[resample].out_id.tobytes())


def _on_original_scale(results: TuneResults) -> TuneResults:
    batches = [batch.original or batch for batch in results.batches if batch.scale is not None]
    if results.search.pooled:
        batches += pooled_scores(results.search, batches)
    return replace(results, batches=tuple(batches))
