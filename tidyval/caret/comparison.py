"""`resamples`: models side by side, and their paired differences."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Literal

import numpy as np
import polars as pl

from tidyval.caret.result import Train
from tidyval.classic.text import format_p_values, frame_lines, labelled
from tidyval.core.arguments import check_choice, check_number, one_or_more
from tidyval.core.arrays import Floats
from tidyval.core.collation import sort_strings
from tidyval.core.corrections import corrects
from tidyval.core.errors import ArgumentError, listing
from tidyval.core.frames import check_distinct, from_floats, to_floats
from tidyval.core.frozen import frozen
from tidyval.core.names import numbered
from tidyval.core.printing import format_numbers, table_lines
from tidyval.tuning.execute import is_same_scale
from tidyval.tuning.scales import different_outcomes, note_comparison_on_original_scale
from tidyval.verbs.decorator import verb
from tidyval.verbs.methods import DifferencesVerbs, ResamplesVerbs
from tidyval.verbs.record import Recorded

_STATISTICS = ("Min.", "1st Qu.", "Median", "Mean", "3rd Qu.", "Max.", "NA's")


@frozen
class Resamples(ResamplesVerbs):
    """`values` has a row for each `Resample` and a column such as "rf~Kappa" for each score.

    `paired` says whether all the models were resampled on the same rows.
    """

    values: pl.DataFrame
    models: tuple[str, ...]
    metrics: tuple[str, ...]
    paired: bool

    def scores(self, model: str, metric: str) -> Floats:
        return to_floats(self.values.get_column(f"{model}~{metric}"))

    def __repr__(self) -> str:
        return (
            f"Models: {', '.join(self.models)}\nNumber of resamples: {self.values.height}\n"
            f"Performance metrics: {', '.join(self.metrics)}"
        )


@frozen
class ResamplesSummary(Recorded):
    """`statistics` has a frame for each metric, with a row for each `Model`."""

    statistics: dict[str, pl.DataFrame]

    def __repr__(self) -> str:
        return "\n\n".join("\n".join([k, *frame_lines(v)]) for k, v in self.statistics.items())


@frozen
class Differences(DifferencesVerbs):
    """`statistics` has a paired t test for each metric and pair, with adjusted p-values."""

    statistics: pl.DataFrame
    models: tuple[str, ...]
    adjustment: str

    def __repr__(self) -> str:
        lines = [
            f"p-value adjustment: {self.adjustment}",
            "Upper diagonal: estimates of the difference",
            "Lower diagonal: p-value for H0: difference = 0",
        ]
        for (metric,), part in self.statistics.group_by("metric", maintain_order=True):
            cells = np.full((len(self.models),) * 2, "", object)
            first, second = np.triu_indices(len(self.models), 1)
            cells[first, second] = format_numbers(to_floats(part["estimate"]).tolist(), 4)
            cells[second, first] = format_p_values(to_floats(part["p.value"]).tolist())
            columns = [[name, *column] for name, column in zip(self.models, cells.T, strict=True)]
            lines += [
                "",
                str(metric),
                *table_lines([["", *self.models], *columns], left=len(cells) + 1),
            ]
        return "\n".join(lines)


def _check_resampled(name: str, fit: object) -> None:
    if not isinstance(fit, Train) or fit.resample is None:
        raise ArgumentError(
            f"{name!r} must be a result of train() with a score for each resample, which "
            "'LOOCV', 'none' and returnResamp='none' do not give."
        )


def _final_scores(fit: Train, scores: pl.DataFrame | None) -> pl.DataFrame:
    assert scores is not None
    if fit.control.returnResamp == "final":
        return scores
    return scores.join(fit.bestTune, on=fit.bestTune.columns, maintain_order="left")


def _on_one_scale(fits: Mapping[str, Train]) -> list[pl.DataFrame]:
    """Each model's scores, on the outcome's original scale if they predict on different ones."""

    def unlike(original: bool) -> tuple[str, str] | None:
        scales = {name: fit.scales[original] for name, fit in fits.items()}
        for first, second in combinations(fits, 2):
            # Models of other rows differ in their values whatever their scales.
            is_alike = fits[first].rows == fits[second].rows
            if is_alike and not is_same_scale(scales[first], scales[second]):
                return first, second
        return None

    if (pair := unlike(original=False)) is None:
        return [_final_scores(fit, fit.resample) for fit in fits.values()]
    if (remaining := unlike(original=True)) is not None:
        raise different_outcomes(*remaining)
    note_comparison_on_original_scale(*pair)
    return [
        _final_scores(fit, fit.resample if fit.original_resample is None else fit.original_resample)
        for fit in fits.values()
    ]


@verb("caret")
def resamples(
    x: Mapping[str, Train] | Sequence[Train], modelNames: Sequence[str] | None = None
) -> Resamples:
    """Gather each resample's scores of two or more models, for `summary`, `diff` and `autoplot`.

    Set the same seed before each `train`, or share an `index`, so that the resamples are the same.
    Models that predict on different scales, as of `y` and `log(y)`, are scored on the original one.

    `x` is a dict or a list of the results of `train`, and `modelNames` names those of a list.

    >>> from tidyval import caret
    >>> cars = tv.data("mtcars")
    >>> control = caret.trainControl("cv", index=caret.createMultiFolds(cars["mpg"], 4, 1))
    >>> fit = lambda formula: caret.train(formula, data=cars, method="lm", trControl=control)
    >>> both = caret.resamples({"weight": fit("mpg ~ wt"), "power": fit("mpg ~ hp")})
    >>> both.models
    ('weight', 'power')
    """
    if not isinstance(x, Mapping | list | tuple) or len(x) < 2:
        raise ArgumentError("`x` must be a dict or a list of at least two results of train().")
    fits = list(x.values() if isinstance(x, Mapping) else x)
    usual = list(x) if isinstance(x, Mapping) else numbered("Model", len(x))
    names = [str(name) for name in (usual if modelNames is None else one_or_more(modelNames))]
    if len(names) != len(fits):
        raise ArgumentError(f"`modelNames` has {len(names)} names for {len(fits)} models.")
    check_distinct(names, "With `modelNames`, the result")
    for name, fit in zip(names, fits, strict=True):
        _check_resampled(name, fit)
    is_paired = all(fits[0].resamples_digest == fit.resamples_digest for fit in fits[1:])
    tables = _on_one_scale(dict(zip(names, fits, strict=True)))
    if len({table.height for table in tables}) > 1:
        counts = listing(table.height for table in tables)
        raise ArgumentError(f"The models have {counts} resamples. Give them one `trControl`.")
    shared = set.intersection(*(set(fit.perfNames) for fit in fits))
    if not shared:
        raise ArgumentError("The models share no metric. Give them one `summaryFunction`.")
    metrics = tuple(sort_strings(pl.Series(list(shared))))
    columns = [
        table.get_column(metric).alias(f"{name}~{metric}")
        for name, table in zip(names, tables, strict=True)
        for metric in metrics
    ]
    values = pl.DataFrame([tables[0].get_column("Resample"), *columns]).sort("Resample")
    return Resamples(values, tuple(names), metrics, is_paired)


def some_of(given: str | Sequence[str] | None, name: str, known: Sequence[str]) -> list[str]:
    listed = known if given is None else given if isinstance(given, list | tuple) else [given]
    return [check_choice(each, name, known) for each in listed]


def _described(scores: Floats) -> list[float]:
    known = scores[~np.isnan(scores)]
    if not len(known):
        return [*[np.nan] * 6, len(scores)]
    least, lower, middle, upper, most = np.quantile(known, [0, 0.25, 0.5, 0.75, 1])
    return [least, lower, middle, known.mean(), upper, most, len(scores) - len(known)]


@verb("caret")
def summary(
    object: Resamples | Differences, metric: str | Sequence[str] | None = None
) -> ResamplesSummary | Differences:
    """The quartiles and the mean of each model's scores, or the table of their differences."""
    if isinstance(object, Differences):
        kept = some_of(metric, "metric", object.statistics["metric"].unique().to_list())
        tests = object.statistics.filter(pl.col("metric").is_in(kept))
        return Differences(tests, object.models, object.adjustment)
    statistics = {}
    for name in some_of(metric, "metric", object.metrics):
        rows = np.array([_described(object.scores(model, name)) for model in object.models])
        columns = map(from_floats, _STATISTICS, rows.T)
        statistics[name] = pl.DataFrame([pl.Series("Model", object.models), *columns])
    return ResamplesSummary(statistics)


def _paired_test(gaps: Floats, level: float) -> tuple[float, ...]:
    from scipy.special import stdtr, stdtrit

    gaps = gaps[~np.isnan(gaps)]
    if len(gaps) < 2:
        return (np.nan,) * 5
    mean, error = gaps.mean(), gaps.std(ddof=1) / np.sqrt(len(gaps))
    margin = error * stdtrit(len(gaps) - 1, (1 + level) / 2)
    statistic = mean / error if error else np.nan
    chance = 2 * float(stdtr(len(gaps) - 1, -abs(statistic)))
    return mean, mean - margin, mean + margin, statistic, chance


@verb("caret")
def diff(
    x: Resamples,
    models: Sequence[str] | None = None,
    metric: str | Sequence[str] | None = None,
    *,
    confLevel: float = 0.95,
    adjustment: Literal["bonferroni", "none"] = "bonferroni",
) -> Differences:
    """Paired t tests of each model's scores minus each later model's.

    Resamples share rows, so these p-values are too small; take them as a rough guide. Models that
    were resampled on different rows are refused, whereas R pairs them all the same.
    """
    if not x.paired and corrects("only resamples of the same rows are paired"):
        raise ArgumentError(
            "The models were resampled on different rows, so their scores do not pair up. Set the "
            "same seed before each train(), or give them one trainControl(index=)."
        )
    names = tuple(dict.fromkeys(some_of(models, "models", x.models)))
    if not (pairs := list(combinations(names, 2))):
        raise ArgumentError("`models` must name at least two models.")
    tests = (
        len(pairs)
        if check_choice(adjustment, "adjustment", ("bonferroni", "none")) != "none"
        else 1
    )
    level = 1 - (1 - check_number(confLevel, "confLevel", 0, 1, exclusive=True)) / tests
    rows = [
        (name, first, second, *_paired_test(x.scores(first, name) - x.scores(second, name), level))
        for name in some_of(metric, "metric", x.metrics)
        for first, second in pairs
    ]
    schema = [
        "metric",
        "first",
        "second",
        "estimate",
        "conf.low",
        "conf.high",
        "statistic",
        "p.value",
    ]
    table = pl.DataFrame(rows, schema=schema, orient="row").fill_nan(None)
    return Differences(
        table.with_columns((pl.col("p.value") * tests).clip(0, 1)), names, adjustment
    )


@verb("caret", replay="never")
def modelCor(x: Resamples, metric: str | None = None) -> pl.DataFrame:
    """How the models' scores by `metric`, by default the first, go together across resamples.

    >>> cars, control = tv.data("mtcars"), tv.caret.trainControl("cv", 4)
    >>> fits = [tv.caret.train(f, cars, "lm", trControl=control) for f in ("mpg ~ wt", "mpg ~ hp")]
    >>> tv.caret.modelCor(tv.caret.resamples(fits)).columns
    ['Model', 'Model1', 'Model2']
    """
    name = x.metrics[0] if metric is None else check_choice(metric, "metric", x.metrics)
    return labelled("Model", x.models, x.models, np.corrcoef([x.scores(m, name) for m in x.models]))
