"""Why a Python value is not R's, where one of the classic causes accounts for it.

Each cause is a guess that is then tested on the two values, so most mistakes get no cause at all.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice, permutations
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from tidyval.core.arrays import Floats
from tidyval.core.errors import DataError, listing
from tidyval.core.factors import as_labels
from tidyval.core.frames import to_floats
from tidyval.core.intake import as_frame, is_frame
from tidyval.r.labels import plain_term, respelling
from tidyval.r.wire import as_vector, is_collection

_LEAST_TOLERANCE = 1e-7
_MOST_COLUMNS, _MOST_CLASS_COLUMNS = 200, 12
_PROBABILITIES = np.append(np.arange(201) / 200, [1 / 3, 2 / 3])
_FIRST_QUARTILE, _THIRD_QUARTILE = 50, 150
# numpy's methods, in the order of R's types from 1 to 9.
_QUANTILE_TYPES = (
    *("inverted_cdf", "averaged_inverted_cdf", "closest_observation", "interpolated_inverted_cdf"),
    *("hazen", "weibull", "linear", "median_unbiased", "normal_unbiased"),
)


class Evidence:
    """R's `code`, and the `values` that either side had at hand: its data, and fitted models."""

    def __init__(self, code: str, values: Sequence[Any]) -> None:
        self.code, self.values = code, values

    def about(self, code: str | None) -> "Evidence":
        """The same values with other code, such as the statements behind one variable."""
        return Evidence(code or self.code, self.values)

    def says(self, pattern: str) -> bool:
        return re.search(pattern, self.code) is not None

    @cached_property
    def columns(self) -> list[pl.Series]:
        tables = filter(None, map(_table_of, self.values))
        every = (column for table in tables for column in table.columns if len(column) > 1)
        return list(islice(every, _MOST_COLUMNS))


class _Table(NamedTuple):
    """A value as columns. `names` label the columns of a frame, or the elements of a vector."""

    columns: list[pl.Series]
    names: list[str] | None = None
    is_frame: bool = False


class _Difference(NamedTuple):
    """The numeric columns that differ, side by side."""

    ours: Floats
    theirs: Floats
    tolerance: float
    evidence: Evidence

    def close(self, mine: Any, other: Any) -> bool:
        scale = np.abs(other[np.isfinite(other)]).max(initial=0)
        return bool(np.allclose(mine, other, 0, self.tolerance * scale, equal_nan=True))

    def pairs(self) -> Iterator[tuple[Floats, Floats]]:
        return zip(self.ours.T, self.theirs.T, strict=True)

    def unequal(self) -> tuple[Floats, Floats]:
        wrong = ~np.isclose(self.ours, self.theirs, self.tolerance, 0, equal_nan=True)
        return self.ours[wrong], self.theirs[wrong]

    @property
    def is_logistic(self) -> bool:
        return self.evidence.says(r"binomial|logistic_reg|multinom")


def causes(ours: Any, theirs: Any, tolerance: float, evidence: Evidence) -> list[str]:
    """A sentence for each classic cause that accounts for a way in which the two differ."""
    mine, other = _table_of(ours), _table_of(theirs)
    if mine is not None and other is not None:
        found = _cause(mine, other, max(tolerance, _LEAST_TOLERANCE), evidence)
        return [f"Likely cause: {found}"] if found else []
    if isinstance(ours, Mapping) and isinstance(theirs, Mapping):
        parts = [(ours[key], theirs[key]) for key in ours if key in theirs]
    elif isinstance(ours, list | tuple) and isinstance(theirs, list):
        parts = list(zip(ours, theirs, strict=False))
    else:
        parts = []
    return list(dict.fromkeys(c for part in parts for c in causes(*part, tolerance, evidence)))


def _table_of(value: Any) -> _Table | None:
    try:
        if is_frame(value):
            frame = as_frame(value)
            if {"term", "estimate"} <= set(frame.columns):
                return _Table([frame["estimate"]], list(map(str, frame["term"])))
            return _Table(frame.get_columns(), frame.columns, is_frame=True)
        if isinstance(value, np.ndarray) and value.ndim == 2:
            return _Table([as_vector(column, "value") for column in value.T])
        names = list(map(str, value)) if isinstance(value, Mapping) else None
        items = list(value.values()) if isinstance(value, Mapping) else value
        if isinstance(items, list | tuple):
            is_vector = not any(map(is_collection, items))
        else:
            is_vector = isinstance(items, int | float | pl.Series) or hasattr(items, "dtype")
        return _Table([as_vector(items, "value")], names) if is_vector else None
    except DataError:
        return None


def _cause(ours: _Table, theirs: _Table, tolerance: float, evidence: Evidence) -> str | None:
    shapes = [(len(side.columns), *map(len, side.columns[:1])) for side in (ours, theirs)]
    if shapes[0] != shapes[1] or not ours.columns:
        return None
    naming = None
    if ours.names and theirs.names and ours.names != theirs.names:
        if (spelled := respelling(ours.names, theirs.names)) is None:
            return _other_level_by_name(ours.names, theirs.names)
        naming, ours = _naming(spelled, ours.is_frame), _in_order(ours, list(spelled.values()))
    both = list(zip(ours.columns, theirs.columns, strict=True))
    numeric = [(to_floats(a), to_floats(b)) for a, b in both if _is_number(a) and _is_number(b)]
    close = _Difference(np.empty(0), np.empty(0), tolerance, evidence).close
    wrong = [pair for pair in numeric if not close(*pair)]
    texts = [
        (a, b) for a, b in both if not ((_is_number(a) and _is_number(b)) or a.dtype.is_nested())
    ]
    texts = [(as_labels(a), as_labels(b)) for a, b in texts if pl.Object not in (a.dtype, b.dtype)]
    has_same_texts = all(a.equals(b) for a, b in texts)
    if not wrong and has_same_texts:
        return naming
    if wrong and has_same_texts:
        mine, other = (np.column_stack(side) for side in zip(*wrong, strict=True))
        difference = _Difference(mine, other, tolerance, evidence)
        if found := next(filter(None, (test(difference) for test in _TESTS)), None):
            return found
    return _row_order(numeric, texts, close)


def _is_number(column: pl.Series) -> bool:
    return column.dtype.is_numeric() or column.dtype == pl.Boolean


def _in_order(table: _Table, names: list[str]) -> _Table:
    places = {name: at for at, name in enumerate(table.names or ())}
    order = [places[name] for name in names]
    if table.is_frame:
        return table._replace(columns=[table.columns[at] for at in order])
    return table._replace(columns=[table.columns[0].gather(order)])


def _naming(spelled: dict[str, str], is_frame: bool) -> str:
    for theirs, ours in spelled.items():
        if ours != theirs:
            return (
                f"another spelling of the terms. The values agree, and R's {theirs!r} is {ours!r}. "
                "Rename them, or compare the values alone."
            )
    return f"another {'column' if is_frame else 'row'} order. By name, the values agree."


def _other_level_by_name(ours: list[str], theirs: list[str]) -> str | None:
    """A factor has a term for each level but its reference, so each side lacks one of them."""
    mine, other = ({plain_term(name): name for name in names} for names in (ours, theirs))
    extra, lacking = sorted(mine.keys() - other.keys()), sorted(other.keys() - mine.keys())
    if not extra or len(extra) != len(lacking):
        return None
    for a, b in zip(extra, lacking, strict=True):
        # The factor's name ends where Python's spelling marks the level.
        factor = re.match(r"(.+)(?:\[|_)", mine[a])
        if not b.startswith(plain_term(factor[1]) if factor else a[:3]):
            return None
    return (
        f"another reference level. R has {listing(map(other.get, lacking))} where this has "
        f"{listing(map(mine.get, extra))}. R's reference is a factor's first level."
    )


def _off_by_one(difference: _Difference) -> str | None:
    mine, other = difference.ours, difference.theirs
    if not (other == np.round(other)).all() or not np.array_equal(mine + 1, other):
        return None
    return "row numbers off by one. Each is one less than R's: Python counts from 0, and R from 1."


def _event_level(difference: _Difference) -> str | None:
    mine, other = difference.unequal()
    if difference.is_logistic and len(other) > 1 and difference.close(-mine, other):
        sign = "Every coefficient has the other sign"
    elif ((other >= 0) & (other <= 1)).all() and difference.close(1 - mine, other):
        sign = "Each value is 1 minus R's"
    elif _are_scores_of_other_events(mine, other, difference.evidence):
        sign = "This scores one class as the event, and R the other"
    else:
        return None
    return (
        f"the other event level. {sign}. yardstick and caret take the first level as the event; "
        "R's glm, scikit-learn and statsmodels take the second, or 1."
    )


def _are_scores_of_other_events(mine: Floats, other: Floats, evidence: Evidence) -> bool:
    if len(other) > 10 or not ((other >= 0) & (other <= 1)).all():
        return False
    plain = (c for c in evidence.columns if not (c.dtype.is_nested() or c.dtype == pl.Object))
    classes = (as_labels(c) for c in plain if not c.has_nulls() and c.n_unique() == 2)
    for truth, estimate in permutations(islice(classes, _MOST_CLASS_COLUMNS), 2):
        if len(truth) != len(estimate) or set(levels := truth.unique()) != set(estimate.unique()):
            continue
        scores = []
        for event in levels:
            hits = int(((truth == event) & (estimate == event)).sum())
            true, called = int((truth == event).sum()), int((estimate == event).sum())
            scores.append([hits / true, hits / called, 2 * hits / (true + called)])
        swaps = np.hstack([scores, scores[::-1]]).T
        if all(np.isclose(swaps, pair).all(axis=1).any() for pair in zip(mine, other, strict=True)):
            return True
    return False


def _sign(difference: _Difference) -> str | None:
    if not all(difference.close(-mine, other) for mine, other in difference.pairs()):
        return None
    return (
        "a sign. Where the values differ, they are R's negated. A principal component's sign is "
        "arbitrary; scikit-learn's `neg_` scorers and a reversed difference also do this."
    )


def _other_level_by_value(difference: _Difference) -> str | None:
    """The intercept gains the new reference's effect, and the old reference has minus that."""
    if difference.ours.shape[1] != 1 or not 1 < len(difference.ours) < 1000:
        return None
    mine, other = difference.ours[:, 0], difference.theirs[:, 0]
    moved = np.array([mine[0] - other[0]])
    loosely = difference._replace(tolerance=max(difference.tolerance, 1e-4))
    has = [any(loosely.close(e, moved) for e in effects) for effects in (-mine[1:], other[1:])]
    if moved[0] == 0 or not all(has) or not difference.evidence.says(r"lm|coef|_reg"):
        return None
    return (
        "another reference level. The intercept has moved by the effect of one level. R's "
        "reference is a factor's first level."
    )


def _divisor(difference: _Difference) -> str | None:
    mine, other = difference.unequal()
    with np.errstate(all="ignore"):
        ratios = mine / other
    ratios = ratios[np.abs(other) > 1e-6 * np.nanmax(np.abs(other), initial=0)]
    if not len(ratios) or not ((ratios > 0) & np.isfinite(ratios)).all():
        return None
    sizes = {len(c) - c.null_count() for c in difference.evidence.columns} | {len(difference.ours)}
    # Summaries by group have sizes that no column shows.
    is_about_spread = difference.evidence.says(r"\b(sd|var|cov|scale|step_normalize|step_scale)\b")
    for power in (1, 2):
        with np.errstate(divide="ignore"):
            counts = 1 / (1 - np.minimum(ratios, 1 / ratios) ** power)
        whole = np.round(counts)
        if not (np.isfinite(counts).all() and np.allclose(counts, whole, 1e-7, 0)):
            continue
        if set(whole) <= sizes - {2} or (is_about_spread and 3 < whole.min() <= whole.max() < 1e5):
            n = f", with n = {whole[0]:.0f}" if len(set(whole)) == 1 else ""
            return (
                f"n against n - 1{n}. R divides a variance by n - 1, and numpy and scikit-learn's "
                "StandardScaler by n. Give numpy ddof=1."
            )
    return None


def _quantile_type(difference: _Difference) -> str | None:
    mine, other = difference.unequal()
    if len(other) > 200 or not difference.evidence.says(r"quantile|IQR|summary|median"):
        return None
    types = {7, *map(int, re.findall(r"type\s*=\s*([1-9])\b", difference.evidence.code))}
    for column in (c for c in difference.evidence.columns if c.dtype.is_numeric()):
        values = to_floats(column)
        if len(values := np.sort(values[np.isfinite(values)])) < 2:
            continue
        found = _quantiles(values)
        for number in sorted(types):
            is_rs = np.isclose(found[_QUANTILE_TYPES[number - 1]], other[:, None], 1e-9, 0)
            for method, quantiles in found.items():
                if (is_rs & np.isclose(quantiles, mine[:, None], 1e-9, 0)).any(axis=1).all():
                    return (
                        f"another quantile type. These are the quantiles by the method {method!r}, "
                        f"and R's type {number} is {_QUANTILE_TYPES[number - 1]!r}."
                    )
    return None


def _quantiles(ordered: Floats) -> dict[str, Floats]:
    """By method, the quantiles at the usual probabilities, and last the interquartile range."""
    # polars' default rounds halves up, unlike numpy's method of that name.
    found = {"nearest": ordered[((len(ordered) - 1) * _PROBABILITIES + 0.5).astype(np.int64)]}
    methods: tuple[Any, ...] = (*_QUANTILE_TYPES, "lower", "higher", "midpoint")
    found |= {method: np.quantile(ordered, _PROBABILITIES, method=method) for method in methods}
    return {m: np.append(q, q[_THIRD_QUARTILE] - q[_FIRST_QUARTILE]) for m, q in found.items()}


def _penalty(difference: _Difference) -> str | None:
    if not difference.is_logistic or difference.evidence.says("glmnet"):
        return None
    mine, other = difference.ours.ravel(), difference.theirs.ravel()
    if not np.isfinite([mine, other]).all():
        return None
    steps = (getattr(value, "steps", [(0, value)]) for value in difference.evidence.values)
    last = (each[-1][1] for each in steps if isinstance(each, list) and each)
    models = [m for m in last if type(m).__name__ == "LogisticRegression" and hasattr(m, "coef_")]
    penalised = [m for m in models if m.penalty is not None and m.C < 1e4]
    is_probability = len(other) > 10 and ((other > 0) & (other < 1)).all() and mine.std() > 0
    if models:
        fitted = [np.append(model.intercept_, model.coef_) for model in penalised]
        is_cause = any(np.isin(mine, coefficients).all() for coefficients in fitted) or (
            bool(fitted) and is_probability and np.corrcoef(mine, other)[0, 1] > 0.9
        )
    else:
        sizes = np.linalg.norm(mine), np.linalg.norm(other)
        is_shrunk = sizes[0] < 0.999 * sizes[1] and mine @ other > 0.9 * sizes[0] * sizes[1]
        is_cause = bool(is_shrunk) and len(other) > 1 and difference.evidence.says("coef")
    if not is_cause:
        return None
    return (
        "scikit-learn's default penalty. LogisticRegression shrinks its coefficients unless it is "
        "given C=np.inf, and R's glm does not."
    )


def _row_order(
    numeric: list[tuple[Floats, Floats]],
    texts: list[tuple[pl.Series, pl.Series]],
    close: Callable[[Any, Any], bool],
) -> str | None:
    def in_order(side: int) -> list[pl.Series]:
        columns = [*(pair[side] for pair in texts), *(pl.Series(pair[side]) for pair in numeric)]
        frame = pl.DataFrame({str(at): column for at, column in enumerate(columns)})
        return frame.sort(frame.columns).get_columns()

    for mine, other in zip(in_order(0), in_order(1), strict=True):
        if not (
            close(to_floats(mine), to_floats(other)) if _is_number(mine) else mine.equals(other)
        ):
            return None
    return "another row order. The two hold the same rows, so sort both by the same key."


_TESTS = (
    *(_off_by_one, _event_level, _sign, _other_level_by_value),
    *(_divisor, _quantile_type, _penalty),
)
