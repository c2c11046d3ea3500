"""A search's held-out predictions, and what can be computed from them afterwards."""

from dataclasses import replace

import numpy as np
import polars as pl

from tidyval.core.arguments import check_flag
from tidyval.core.arrays import Bools, Floats, Ints
from tidyval.core.corrections import note_correction
from tidyval.core.errors import ArgumentError, DataError, warn
from tidyval.core.factors import from_codes
from tidyval.core.frames import from_floats, pick
from tidyval.core.frozen import frozen
from tidyval.outcomes.absent import NoOutcome
from tidyval.outcomes.outcome import Outcome
from tidyval.outcomes.predictions import Predictions, stack_predictions
from tidyval.tuning.collect import collect_metrics, labelled
from tidyval.tuning.control import EventLevel
from tidyval.tuning.evaluate import pooled_scores
from tidyval.tuning.execute import HeldOut
from tidyval.tuning.finalizing import Chosen, matching_candidates
from tidyval.tuning.results import LastFit, TuneResults
from tidyval.tuning.search import new_search
from tidyval.tuning.selection import best_candidate
from tidyval.verbs.decorator import verb
from tidyval.yardstick.confusion import ConfMat
from tidyval.yardstick.sets import MetricSet


def saved(results: TuneResults, wanted: Bools) -> list[tuple[int, int, HeldOut]]:
    """Each wanted candidate's predictions on each resample, by candidate and then by resample."""
    found = [
        (candidate, batch.resample, batch.held_out.of(position))
        for batch in results.batches
        if batch.held_out is not None
        for position, candidate in enumerate(batch.candidates.tolist())
        if wanted[candidate]
    ]
    if not any(batch.held_out is not None for batch in results.batches):
        raise ArgumentError(
            "The predictions were not saved. Search with control=control_grid(save_pred=True), "
            "or control_resamples(save_pred=True)."
        )
    if not found:
        raise ArgumentError("The candidate made no predictions. See collect_notes().")
    return sorted(found, key=lambda entry: entry[:2])


@frozen
class _Long:
    """Predictions with one entry for each candidate, resample and row."""

    candidates: Ints
    resamples: Ints
    rows: Ints
    truth: Outcome
    predictions: Predictions


def _long(results: TuneResults, wanted: Bools) -> _Long:
    candidates, resamples, parts = zip(*saved(results, wanted), strict=True)
    held = {resample: results.resamples.members[resample].out_id for resample in set(resamples)}
    sizes = [len(held[resample]) for resample in resamples]
    if len({part.truth.levels for part in parts}) > 1:
        raise DataError(
            "The outcome has other levels in some resamples. Make it a factor before resampling."
        )
    return _Long(
        np.repeat(candidates, sizes),
        np.repeat(resamples, sizes),
        np.concatenate([held[resample] for resample in resamples]),
        parts[0].truth.with_values(np.concatenate([part.truth.values for part in parts])),
        stack_predictions([part.predictions for part in parts], axis=1),
    )


def _averaged(long: _Long, with_probabilities: bool) -> _Long:
    """One entry for each row and candidate. The class is the most probable, or the commonest."""
    keys = long.rows * (long.candidates.max() + 1) + long.candidates
    _, first, group = np.unique(keys, return_index=True, return_inverse=True)

    def mean(values: Floats) -> Floats:
        known = ~np.isnan(values)
        with np.errstate(invalid="ignore"):
            return np.bincount(group, np.where(known, values, 0)) / np.bincount(group, known)

    made = long.predictions
    if "classes" in made and not with_probabilities:
        made = Predictions(classes=made["classes"])
    averaged, truth = long.truth.averaged(made, mean), long.truth.rows(first)
    return _Long(long.candidates[first], long.resamples[first], long.rows[first], truth, averaged)


def averaged_predictions(
    results: TuneResults, wanted: Bools
) -> tuple[Ints, Ints, Outcome, Predictions]:
    """The candidates, rows, truth and predictions of `collect_predictions(summarize=True)`."""
    long = _long(results, wanted)
    mean = _summarized(results, long)
    made = dict(mean.predictions)
    if "classes" in long.predictions and len(mean.rows) == len(long.rows):
        # Nothing was averaged, so the model's own classes stand, as in `collect_metrics`.
        own = long.predictions["classes"][:, np.lexsort((long.candidates, long.rows))]
        if (own != made["classes"]).any():
            note_correction("predicted classes kept")
        made["classes"] = own
    if made.pop("probabilities", None) is not None and "probabilities" in long.predictions:
        made["probabilities"] = _averaged(long, with_probabilities=True).predictions[
            "probabilities"
        ]
    ranks = np.zeros(results.candidates.height)
    if results.parameter_ids:
        ranks = pick(results.candidates, results.parameter_ids).to_struct().rank().to_numpy()
    truth = mean.truth
    order = np.lexsort((ranks[mean.candidates], mean.rows, truth.values, truth.missing))
    return (
        mean.candidates[order],
        mean.rows[order],
        truth.rows(order),
        Predictions(**made).rows(order),
    )


def _kinds(results: TuneResults) -> set[str]:
    tailor = results.search.workflow.postprocessor
    reads_chances = tailor is not None and "probability" in tailor.inputs
    return {*results.search.metrics.kinds, *("class", "prob") * reads_chances}


def _summarized(results: TuneResults, long: _Long) -> _Long:
    """Averaged predictions, whose classes follow each candidate's own threshold."""
    long, tailor = _averaged(long, "prob" in _kinds(results)), results.search.workflow.postprocessor
    if tailor is None or not tailor.sets_classes:
        return long
    likeliest, chances = long.predictions["classes"], long.predictions["probabilities"]
    classes = likeliest.copy()
    for candidate in np.unique(long.candidates).tolist():
        own, values = long.candidates == candidate, results.candidates.row(candidate, named=True)
        classes[:, own] = tailor.with_values(values).classes(chances[:, own], long.truth.event)
    if (classes != likeliest).any():
        note_correction("averaged classes follow the threshold")
    return replace(long, predictions=Predictions(classes=classes, probabilities=chances))


def _columns(results: TuneResults, long: _Long) -> list[pl.Series]:
    """The kinds of prediction that the metrics and the tailor need, as in R."""
    kinds = [kind for kind in long.truth.scored_by if kind in _kinds(results)]
    return [c for kind in kinds for c in long.truth.columns(long.predictions, kind)]


@verb("tune")
def collect_predictions(
    x: TuneResults, *, summarize: bool = False, parameters: Chosen | None = None
) -> pl.DataFrame:
    """The held-out predictions, with the truth and each row's zero-based `.row` in the data.

    `parameters` keeps only those candidates. `summarize=True` averages each row's predictions over
    the resamples that held it out.

    >>> flow = tv.workflow("mpg ~ wt", tv.linear_reg())
    >>> tv.set_seed(1)
    >>> final = flow.last_fit(tv.initial_split(tv.data("mtcars")))
    >>> final.collect_predictions().columns
    ['.pred', 'id', 'mpg', '.row', '.config']
    """
    long = _long(x, x.listed if parameters is None else matching_candidates(x, parameters))
    if check_flag(summarize, "summarize"):
        long = _summarized(x, long)
    name = long.truth.name
    truth = [] if isinstance(long.truth, NoOutcome) else [long.truth.to_column()]
    ids = [] if summarize else x.resamples.ids[long.resamples].get_columns()
    frame = labelled(
        x, long.candidates, [*_columns(x, long), *ids, *truth, pl.Series(".row", long.rows)]
    )
    if not summarize:
        return frame
    keys = [pl.nth(frame.get_column_index(key)) for key in (name, ".row", *x.parameter_ids)]
    return frame.sort(keys, nulls_last=True)


def _one_candidate(results: TuneResults, parameters: Chosen | None) -> Bools:
    wanted = matching_candidates(results, parameters)
    if wanted.sum() > 1:
        raise ArgumentError("`parameters` must pick one candidate, as select_best() does.")
    return wanted


@verb("tune")
def augment(x: TuneResults, *, parameters: Chosen | None = None) -> pl.DataFrame:
    """Put one candidate's averaged held-out predictions in front of the data.

    The candidate is the best by default. After `last_fit`, the data are the test rows.
    """
    if parameters is None and x.candidates.height > 1:
        parameters = x.candidates.slice(best_candidate(x, x.search.main_metric), 1)
    long, data = _long(x, _one_candidate(x, parameters)), x.resamples.data
    if not isinstance(x, LastFit):
        long = _summarized(x, long)
    columns = _columns(x, long)
    if "numeric" in long.predictions:
        columns.append(from_floats(".resid", long.truth.values - long.predictions["numeric"][0]))
    added = pl.DataFrame(columns)
    data = pick(data, (name for name in data.columns if name not in added))
    if isinstance(x, LastFit):
        if (np.diff(long.truth.values) < 0).any():
            # R sorts the predictions by the outcome, and binds them to the unsorted rows.
            note_correction("test predictions kept with their rows")
        return added.hstack(data[long.rows])
    positions = np.full(data.height, np.nan)
    positions[long.rows] = np.arange(len(long.rows))
    if unseen := data.height - len(long.rows):
        warn(f"{unseen} of {data.height} rows were never held out, so they have no prediction.")
    return added.select(pl.all().gather(from_floats("", positions).cast(pl.Int64))).hstack(data)


@verb("tune")
def conf_mat_resampled(
    x: TuneResults, *, parameters: Chosen | None = None, tidy: bool = True
) -> pl.DataFrame | ConfMat:
    """One candidate's confusion matrix, averaged over the resamples: as cells, or as a matrix.

    As in R, repeated cross-validation is summed within each repeat and averaged over the repeats.
    """
    long = _long(x, _one_candidate(x, parameters))
    levels, classes = long.truth.levels, long.predictions.get("classes")
    if classes is None:
        raise ArgumentError("A confusion matrix needs the results of a classification model.")
    known, size = (classes[0] >= 0) & ~long.truth.missing, len(levels)
    counts = np.bincount((classes[0] * size + long.truth.values)[known], minlength=size * size)
    cells = counts / x.resamples.ids["id"].gather(long.resamples).n_unique()
    if not check_flag(tidy, "tidy"):
        return ConfMat(cells.reshape(size, size), levels, event=long.truth.event)
    predicted, actual = np.divmod(np.arange(size * size), size)
    labels = [from_codes("Prediction", predicted, levels), from_codes("Truth", actual, levels)]
    return pl.DataFrame([*labels, pl.Series("Freq", cells)])


@verb("tune")
def compute_metrics(
    x: TuneResults, metrics: MetricSet, *, summarize: bool = True, event_level: EventLevel = None
) -> pl.DataFrame:
    """Score the saved predictions with other metrics, without fitting again."""
    saved(x, matching_candidates(x, None))
    control = replace(x.search.control, event_level=event_level)
    times = x.search.metrics.asked.get("eval_time")
    search = new_search(
        x.search.workflow, x.resamples, metrics, control, x.search.parameters, times
    )
    if "id2" in x.resamples.ids:
        note_correction("repeated folds scored one by one")
    if search.pooled:
        batches = pooled_scores(search, x.batches)
    else:
        batches = [
            replace(batch, scores=batch.held_out.score(search.metrics, event_level))
            for batch in x.batches
            if batch.held_out is not None
        ]
    return collect_metrics(replace(x, search=search, batches=tuple(batches)), summarize=summarize)
