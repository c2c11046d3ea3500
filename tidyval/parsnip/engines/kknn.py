"""The kknn engine: neighbours weighted by a kernel (Hechenbichler and Schliep, 2004)."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache, partial
from statistics import NormalDist
from types import MappingProxyType

import numpy as np

from tidyval.core.arguments import check_choice, check_flag, check_number, check_whole
from tidyval.core.arrays import Floats, Ints, line_by_line
from tidyval.core.corrections import note_correction
from tidyval.core.errors import ArgumentError, DataError, warn
from tidyval.core.frozen import frozen
from tidyval.numerics.neighbors import NeighborSearch
from tidyval.numerics.sums import precise_mean
from tidyval.outcomes.numeric import NumericOutcome
from tidyval.outcomes.outcome import Outcome
from tidyval.outcomes.predictions import Predictions
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import Arguments, Engine, EngineFit, Route, Task
from tidyval.parsnip.engines.columns import level_numbers, variances
from tidyval.rlang.formula import Indicators
from tidyval.rlang.formula.contrasts import Contrast

_NEAR_ZERO = 1e-6
_SPARE_ROWS = 5
_NEARLY = 1 - 1e-12
_MOST_WORK_AT_ONCE = 2**26


def _gaussian(ratios: Floats) -> Floats:
    return np.exp(-0.5 * (ratios * NormalDist().inv_cdf(0.5 / (ratios.shape[1] + 1))) ** 2)


# Of each neighbour's distance over that of the first row left out. Constant factors cancel.
_BY_RATIO: dict[str, Callable[[Floats], Floats]] = {
    "triangular": lambda ratios: 1 - ratios,
    "epanechnikov": lambda ratios: 1 - ratios**2,
    "biweight": lambda ratios: (1 - ratios**2) ** 2,
    "triweight": lambda ratios: (1 - ratios**2) ** 3,
    "cos": lambda ratios: np.cos(ratios * np.pi / 2),
    "inv": lambda ratios: 1 / ratios,
    "gaussian": _gaussian,
}
KERNELS = ("rectangular", *_BY_RATIO, "rank", "optimal")


def _mean_ranks(ascending: Floats) -> Floats:
    places = np.arange(1.0, ascending.shape[1] + 1)
    starts = np.diff(ascending, prepend=-np.inf) > 0
    ends = np.diff(ascending, append=np.inf) > 0
    first = np.maximum.accumulate(np.where(starts, places, 0), axis=1)
    last = np.minimum.accumulate(np.where(ends, places, np.inf)[:, ::-1], axis=1)[:, ::-1]
    return np.asarray((first + last) / 2)


@lru_cache(maxsize=256)
def _optimal_weights(count: int, dimension: int) -> Floats:
    """Samworth (2012), Optimal weighted nearest neighbour classifiers."""
    steps = np.diff(np.arange(count + 1.0) ** (1 + 2 / dimension))
    return np.asarray(1 + dimension / 2 * (1 - steps / count ** (2 / dimension)))[None]


def _weights(kernel: str, distances: Floats, count: int, dimension: int) -> Floats:
    """The weights of the first `count` neighbours, in one row if all rows have the same."""
    if kernel == "rectangular":
        return np.ones((1, count))
    if kernel == "rank":
        return count + 1 - _mean_ranks(distances[:, :count])
    if kernel == "optimal":
        return _optimal_weights(count, dimension)
    ratios = distances[:, :count] / np.maximum(distances[:, count, None], _NEAR_ZERO)
    return _BY_RATIO[kernel](ratios.clip(_NEAR_ZERO, 1 - _NEAR_ZERO))


@frozen
class Space:
    """Where distances are measured. An ordered factor becomes one step for each pair of levels."""

    ordered: tuple[tuple[slice, Contrast], ...]
    divisors: Floats
    widths: Floats | None = None
    deviations: Floats | None = None
    """For each column, how many its term has, and its divisor if that were 1."""

    def unweighted(self, points: Floats) -> tuple[Floats, Floats]:
        """Placed points as kknn holds them, to the last digit, and its weight for each column."""
        if self.widths is None or self.deviations is None:
            return points, np.ones(len(self.divisors))
        shared, points = (self.widths > 1) & np.isfinite(self.divisors), points.copy()
        values = points[:, shared] * self.divisors[shared]
        values = np.where(abs(values - 1) < 1e-15, 1, values)
        points[:, shared] = values / self.deviations[shared]
        return points, 1 / self.widths

    def place(self, values: Floats) -> Floats:
        if self.ordered:
            values = values.copy()
        for span, contrast in self.ordered:
            levels = level_numbers(contrast, values[:, span])
            values[:, span] = levels[:, None] > np.arange(len(contrast.labels))
        with line_by_line():
            return values / self.divisors


def _space(task: Task, scale: bool, power: float) -> Space:
    """Each term counts as much as one standardised column, however many columns it has."""
    from tidyval.numerics.neighbor_ties import precise_variances

    ordered = []
    for block in task.blocks:
        for _, contrast in block.parts:
            if contrast is not None and contrast.kind == "polynomial":
                if len(block.parts) > 1:
                    raise ArgumentError(
                        f"The kknn engine cannot cross an ordered factor, as in {block.label!r}. "
                        "Make the interaction in a recipe."
                    )
                ordered.append((block.span, contrast))
    widths = np.ones(len(task.x.names))
    placed = Space(tuple(ordered), widths).place(task.x.values) if ordered else task.x.values
    # The last digit decides which distances are equal.
    spreads = precise_variances(np.require(placed.T, float, ["C", "W"]))
    if not ((spreads > 1e-200) & (spreads < 1e200)).all():
        spreads = np.where(variances(placed, task.x.names) > 0, spreads, 0)
    for block in task.blocks:
        if block.width > 1:
            spreads[block.span] = precise_mean(spreads[block.span], block.width)
            widths[block.span] = block.width
    deviations = np.sqrt(spreads) if scale else np.ones(len(spreads))
    divisors = np.where(spreads > 0, deviations * widths ** (1 / power), np.inf)
    return Space(tuple(ordered), divisors, widths, deviations)


def _usable_count(neighbors: object, rows: int) -> int:
    count, most = check_whole(neighbors, "neighbors"), rows - _SPARE_ROWS
    if most < 1:
        raise DataError(f"The kknn engine needs at least {_SPARE_ROWS + 1} rows, but has {rows}.")
    if count > most:
        warn(f"`neighbors` is {count}, but {rows} training rows allow {most}, which is used.")
    return min(count, most)


@frozen
class KknnFit(EngineFit):
    """The training rows, scaled. `dimension` counts the variables in the formula's terms."""

    search: NeighborSearch
    space: Space
    y: Outcome
    neighbors: int
    kernel: str
    power: float
    dimension: int

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        counts = [
            _usable_count(one["neighbors"], len(self.y.values)) if one else self.neighbors
            for one in submodels
        ]
        if len(submodels) > 1 and counts != [
            one.get("neighbors", self.neighbors) for one in submodels
        ]:
            note_correction("a submodel has no more neighbours than a fit")
        rows, distances = self._neighbors(self.space.place(x.values), counts)
        weights = map(partial(_weights, self.kernel, dimension=self.dimension), distances, counts)
        voters = zip(rows, weights, strict=True)
        if isinstance(self.y, NumericOutcome):
            return Predictions(numeric=np.array([self._mean(*each) for each in voters]))
        return self._vote(voters, (len(counts), x.height, len(self.y.levels)))

    def _neighbors(self, queries: Floats, counts: list[int]) -> tuple[list[Ints], list[Floats]]:
        """For each count, the nearest rows and their distances, with ties in kknn's order."""
        rows, distances = self.search.nearest(queries, max(counts) + 1, self.power)
        all_rows, all_distances = [rows] * len(counts), [distances] * len(counts)
        is_level = distances[:, :-1] >= distances[:, 1:] * _NEARLY
        if not is_level.any():
            return all_rows, all_distances
        from tidyval.numerics.neighbor_ties import settle_ties

        # Within the count, the order of equal outcomes is of no account.
        near, sizes = self.y.values[rows], np.array(counts)
        matters = np.logical_or.accumulate(is_level & (near[:, :-1] != near[:, 1:]), axis=1)
        is_tied = (matters | is_level)[:, sizes - 1].T
        tied = np.flatnonzero(is_tied.any(axis=0))
        order, weights, columns = self._summed_columns
        all_rows, all_distances = [rows.copy() for _ in counts], [distances.copy() for _ in counts]
        step = max(_MOST_WORK_AT_ONCE // (columns.size + len(counts) * columns.shape[1]), 1)
        for part in (tied[start : start + step] for start in range(0, len(tied), step)):
            found = np.tile(rows[part], (len(counts), 1, 1))
            measured = np.tile(distances[part], (len(counts), 1, 1))
            points = self.space.unweighted(queries[part])[0].take(order, axis=1)
            wanted = is_tied.take(part, axis=1)
            settle_ties(columns, weights, points, self.power, sizes, wanted, found, measured)
            for at in range(len(counts)):
                all_rows[at][part], all_distances[at][part] = found[at], measured[at]
        return all_rows, all_distances

    @cached_property
    def _summed_columns(self) -> tuple[Ints, Floats, Floats]:
        """The order in which kknn adds up the columns, their weights, and the columns.

        The most spread come first. That decides the rounding, and so which distances are equal.
        """
        from tidyval.numerics.neighbor_ties import precise_variances

        columns, weights = self.space.unweighted(self.search.points)
        columns = np.array(columns.T, order="C")
        order = np.argsort(-weights * np.sqrt(precise_variances(columns)), kind="stable")
        return order, weights[order], columns[order]

    def _mean(self, rows: Ints, weights: Floats) -> Floats:
        shares = weights / weights.sum(axis=1, keepdims=True)
        return np.asarray((self.y.values[rows[:, : weights.shape[1]]] * shares).sum(axis=1))

    def _vote(self, voters: Iterable[tuple[Ints, Floats]], shape: tuple[int, ...]) -> Predictions:
        from tidyval.numerics.neighbor_kernels import count_votes

        shares, classes = np.zeros(shape), np.empty(shape[:2], np.int64)
        labels, by_last = np.array(self.y.values, np.int64), self.kernel == "rectangular"
        for at, (rows, weights) in enumerate(voters):
            totals = weights.sum(axis=1)
            count_votes(labels, rows, weights, totals, by_last, shares[at], classes[at])
        if self.y.ordered:
            note_correction("class probabilities that are not cumulative")
            classes = (shares.cumsum(axis=2) >= 0.5).argmax(axis=2)
        return Predictions(classes=classes, probabilities=shares)

    def __repr__(self) -> str:
        kind = (
            "continuous"
            if isinstance(self.y, NumericOutcome)
            else "ordinal"
            if self.y.ordered
            else "nominal"
        )
        return (
            f"Weighted nearest neighbours among {len(self.y.values)} rows\n\n"
            f"Type of response variable: {kind}\nKernel: {self.kernel}\n"
            f"k: {self.neighbors}\nMinkowski distance: {self.power:g}"
        )


class Kknn(Engine):
    model = "nearest_neighbor"
    name = "kknn"
    function = "kknn::train.kknn"
    modes = ("classification", "regression")
    main_arguments = MappingProxyType(
        {
            "neighbors": ("ks", 5),
            "weight_func": ("kernel", "optimal"),
            "dist_power": ("distance", 2),
        }
    )
    engine_arguments = MappingProxyType({"scale": True})
    submodels = ("neighbors",)
    missing = "omitted"

    def indicators_for(self, route: Route) -> Indicators:
        return "one_hot"

    def fit(self, task: Task, arguments: Arguments) -> KknnFit:
        neighbors = _usable_count(arguments["neighbors"], len(task.y.values))
        kernel = check_choice(arguments["weight_func"], "weight_func", KERNELS)
        power = check_number(arguments["dist_power"], "dist_power", 0.01, 1000)
        scale = check_flag(arguments["scale"], "scale")
        if not scale:
            note_correction("neighbours on unscaled predictors")
        key = ("kknn", scale, power)
        if key not in task.cache:
            space = _space(task, scale, power)
            task.cache[key] = NeighborSearch(space.place(task.x.values)), space
        search, space = task.cache[key]
        dimension = len(task.x.names) + sum(len(block.parts) - block.width for block in task.blocks)
        return KknnFit(search, space, task.y, neighbors, kernel, power, dimension)
