"""pROC's `roc`, `auc`, `ci.auc` and `coords`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from tidyval.classic.declaring import verb
from tidyval.classic.inference import formula_columns
from tidyval.classic.inputs import finite_numbers, numbers, one_column
from tidyval.core.arguments import (
    check_choice,
    check_flag,
    check_number,
    check_strings,
    one_or_more,
)
from tidyval.core.arrays import Bools, Floats
from tidyval.core.errors import ArgumentError, DataError, listing
from tidyval.core.factors import as_factor, as_labels, codes, levels_of
from tidyval.core.frames import frame_of, from_floats
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, Vector
from tidyval.numerics.sums import inner
from tidyval.verbs.methods import RocVerbs
from tidyval.yardstick.ranking import rank


@frozen
class Roc(RocVerbs):
    """A ROC curve. `levels` holds the controls' class and the cases', and `counts` their rows.

    `direction` is "<" if the controls score lower. `variance` is DeLong's, of the `auc`.
    `scores` has the distinct scores, each between two of the `thresholds`.
    """

    thresholds: pl.Series
    sensitivities: pl.Series
    specificities: pl.Series
    auc: float
    variance: float
    levels: tuple[str, ...]
    counts: tuple[int, int]
    direction: str
    scores: Floats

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
    return float(inner(np.diff(mistaken), found[1:] + found[:-1]) / (2 * found[-1] * mistaken[-1]))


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
        pairs = own[-1] * (own[-1] - 1) or np.nan
        variance += inner(np.diff(own), (placements - centre) ** 2) / pairs
    return Roc(
        pl.Series("threshold", sign * cuts[::-1]), pl.Series("sensitivity", found[::-1] / sizes[1]),
        pl.Series("specificity", 1 - mistaken[::-1] / sizes[0]), area, float(variance), pair, sizes,
        direction, sign * values[::-1],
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


def _coordinates(roc: Roc, places: Any) -> dict[str, Floats]:
    (controls, cases), thresholds = roc.counts, roc.thresholds.to_numpy()[places]
    se, sp = roc.sensitivities.to_numpy()[places], roc.specificities.to_numpy()[places]
    tp, tn = (se * cases).round(), (sp * controls).round()
    fn, fp = cases - tp, controls - tn
    with np.errstate(invalid="ignore"):
        ppv, npv = tp / (tp + fp), tn / (tn + fn)
    shares = {"specificity": sp, "sensitivity": se, "accuracy": (tp + tn) / (controls + cases)}
    shares |= {"npv": npv, "ppv": ppv}
    return {
        "threshold": thresholds, **shares, "tn": tn, "tp": tp, "fn": fn, "fp": fp, "fdr": 1 - ppv,
        "fpr": 1 - sp, "tpr": se, "tnr": sp, "fnr": 1 - se, "precision": ppv, "recall": se,
        **{f"1-{name}": 1 - values for name, values in shares.items()},
        "youden": se + sp, "closest.topleft": (1 - se) ** 2 + (1 - sp) ** 2,
    }  # fmt: skip


@verb("pROC", dotted="best_method")
def coords(
    roc: Roc,
    x: str | float | Vector = "all",
    input: str = "threshold",
    ret: str | Sequence[str] = ("threshold", "specificity", "sensitivity"),
    *,
    best_method: str = "youden",
    transpose: bool = False,
) -> pl.DataFrame:
    """The curve's points: "all", the "best", or those at the thresholds `x`.

    The best has the highest sum of sensitivity and specificity, or with
    `best_method="closest.topleft"` lies nearest to that corner. `ret` may also name "accuracy",
    "ppv", "npv", "tp" and the like. `input` can only be "threshold", and `transpose` only False.

    >>> tv.classic.roc("am ~ mpg", tv.data("mtcars")).coords("best").columns
    ['threshold', 'specificity', 'sensitivity']
    """
    check_choice(input, "input", ["threshold"])
    check_choice(transpose, "transpose", [False])
    method = check_choice(best_method, "best_method", ("youden", "closest.topleft"))
    if not isinstance(x, str):
        cuts, sign = finite_numbers(x, "x"), 1 if roc.direction == "<" else -1
        places = np.searchsorted(sign * roc.scores, sign * cuts)
        found = _coordinates(roc, places) | {"threshold": cuts}
    else:
        found = _coordinates(roc, slice(None))
        if check_choice(x, "x", ("all", "best")) == "best":
            merits = found[method] if method == "youden" else -found[method]
            found = _coordinates(roc, merits >= merits.max() - 1e-14)
    names = dict.fromkeys(check_choice(name, "ret", found) for name in check_strings(ret, "ret"))
    return frame_of(from_floats(name, found[name]) for name in names)
