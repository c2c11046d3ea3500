"""pROC's `roc`, `auc`, `ci.auc` and `coords`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from tidyval.classic.inference import formula_columns
from tidyval.classic.inputs import numbers, one_column
from tidyval.core.arguments import check_choice, check_flag, check_number, one_or_more
from tidyval.core.arrays import Bools, Floats
from tidyval.core.errors import ArgumentError, DataError, listing
from tidyval.core.factors import as_factor, as_labels, codes, levels_of
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, Vector
from tidyval.verbs.decorator import verb
from tidyval.verbs.methods import RocVerbs
from tidyval.yardstick.ranking import rank


@frozen
class Roc(RocVerbs):
    """A ROC curve. `levels` holds the controls' class and the cases', and `counts` their rows.

    `direction` is "<" if the controls score lower. `variance` is DeLong's, of the `auc`.
    """

    thresholds: pl.Series
    sensitivities: pl.Series
    specificities: pl.Series
    auc: float
    variance: float
    levels: tuple[str, ...]
    counts: tuple[int, int]
    direction: str

    def __repr__(self) -> str:
        (controls, cases), (low, high) = self.counts, self.levels
        return (
            f"Data: {controls} controls ({low}) {self.direction} {cases} cases ({high}).\n"
            f"Area under the curve: {self.auc:.4g}"
        )


def counts_by_cutoff(scores: Floats, is_case: Bools) -> tuple[Floats, Floats, Floats]:
    """The distinct scores, falling; and from zero on, the cases and controls that reach each."""
    ranked = rank(np.ascontiguousarray(scores)[None], is_case[None], None)
    last = np.flatnonzero(np.diff(ranked.scores[0], append=-np.inf))
    found = np.append(0, ranked.found[0, last])
    return ranked.scores[0, last], found, np.append(0, ranked.tested[0, last]) - found


def area_under(found: Floats, mistaken: Floats) -> float:
    return float(np.diff(mistaken) @ (found[1:] + found[:-1]) / (2 * found[-1] * mistaken[-1]))


@verb("pROC", formulas="response")
def roc(
    response: str | Vector,
    predictor: Vector | Data | None = None,
    *,
    data: Data | None = None,
    levels: Sequence[Any] | None = None,
    direction: str = "auto",
    quiet: bool = True,
) -> Roc:
    """The ROC curve of a `predictor` for two classes, or of "response ~ predictor" in `data`.

    The first of `levels` holds the controls. `direction` is "<" if they score lower than the cases;
    "auto" goes by the medians, so that a score that points the wrong way looks as good as one that
    points the right way. Unless `quiet`, the choices are printed. Incomplete rows are left out.

    >>> round(tv.classic.roc("am ~ mpg", tv.data("mtcars")).auc, 4)
    0.83
    """
    if isinstance(response, str):
        response, predictor = formula_columns(response, predictor if data is None else data, 2)
    classes, scores = as_factor(one_column(response, "response")), numbers(predictor, "predictor")
    if len(classes) != len(scores):
        raise DataError(f"`response` has {len(classes)} values, but `predictor` {len(scores)}.")
    known = levels_of(classes.dtype)
    pair = known if levels is None else tuple(as_labels(one_column(one_or_more(levels), "levels")))
    if len(set(pair)) != 2 or len(pair) != 2 or not set(pair) <= set(known):
        raise DataError(f"`levels` must name two of the classes {listing(known)}.")
    which = np.where(np.isnan(scores), -1, codes(classes))
    controls, cases = (scores[which == known.index(level)] for level in pair)
    if not (len(controls) and len(cases)) or np.isinf(scores).any():
        raise DataError(f"Both of {listing(pair)} need rows, and every score must be finite.")
    if check_choice(direction, "direction", ("auto", "<", ">")) == "auto":
        direction = "<" if np.median(controls) <= np.median(cases) else ">"
    if not check_flag(quiet, "quiet"):
        print(f"Controls: {pair[0]}, cases: {pair[1]}, direction: controls {direction} cases")
    sign, sizes = 1 if direction == "<" else -1, (len(controls), len(cases))
    is_case = np.repeat([False, True], sizes)
    values, found, mistaken = counts_by_cutoff(sign * np.concatenate([controls, cases]), is_case)
    cuts = np.concatenate([[np.inf], values[:-1] / 2 + values[1:] / 2, [-np.inf]])
    area, variance = area_under(found, mistaken), 0.0
    for own, other, centre in ((found, mistaken, 1 - area), (mistaken, found, area)):
        placements = (other[:-1] + other[1:]) / (2 * other[-1])
        variance += np.diff(own) @ (placements - centre) ** 2 / (own[-1] * (own[-1] - 1) or np.nan)
    return Roc(
        pl.Series("threshold", sign * cuts[::-1]), pl.Series("sensitivity", found[::-1] / sizes[1]),
        pl.Series("specificity", 1 - mistaken[::-1] / sizes[0]), area, float(variance), pair, sizes,
        direction,
    )  # fmt: skip


@verb("pROC", formulas="response", options=True)
def auc(response: Any, predictor: Vector | Data | None = None, **options: Any) -> float:
    """The area under a curve from `roc`, or under the one that these arguments give there.

    >>> tv.classic.auc([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.9])
    0.75
    """
    if not isinstance(response, Roc):
        return roc(response, predictor, **options).auc
    if predictor is not None or options:
        raise ArgumentError("The curve is made already. Give further arguments to roc().")
    return response.auc


@verb("pROC", name="ci.auc", aliases="ci", dotted="conf_level")
def ci_auc(roc: Roc, conf_level: float = 0.95) -> tuple[float, float, float]:
    """DeLong's lower bound, the area under the curve, and the upper bound.

    >>> round(tv.classic.roc("am ~ mpg", tv.data("mtcars")).ci_auc()[0], 3)
    0.678
    """
    from scipy.special import ndtri

    level = check_number(conf_level, "conf_level", 0, 1, exclusive=True)
    margin = float(ndtri((1 + level) / 2) * np.sqrt(roc.variance))
    return max(roc.auc - margin, 0), roc.auc, min(roc.auc + margin, 1)


@verb("pROC")
def coords(roc: Roc, x: str = "all") -> pl.DataFrame:
    """The curve's points: "all", or the "best", whose sensitivity and specificity add up highest.

    >>> tv.classic.roc("am ~ mpg", tv.data("mtcars")).coords("best").columns
    ['threshold', 'specificity', 'sensitivity']
    """
    points = pl.DataFrame([roc.thresholds, roc.specificities, roc.sensitivities])
    total = pl.col("specificity") + pl.col("sensitivity")
    wants_all = check_choice(x, "x", ("all", "best")) == "all"
    return points if wants_all else points.filter(total >= total.max() - 1e-14)
