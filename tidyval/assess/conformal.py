"""Prediction intervals from the size of held-out errors."""

import math

import numpy as np
import polars as pl

from tidyval.core.arguments import check_number
from tidyval.core.arrays import Floats
from tidyval.core.errors import ArgumentError, DataError, warn
from tidyval.core.frames import from_floats, to_floats
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, as_frame
from tidyval.outcomes.numeric import NumericOutcome
from tidyval.tuning.finalizing import Chosen, matching_candidates
from tidyval.tuning.predictions import averaged_predictions
from tidyval.tuning.results import TuneResults
from tidyval.verbs.decorator import verb
from tidyval.verbs.methods import ConformalVerbs
from tidyval.workflows.bundle import Workflow


@frozen
class Conformal(ConformalVerbs):
    """Fitted workflows, with the sorted sizes of their errors on rows that they did not see."""

    models: tuple[Workflow, ...]
    errors: Floats
    is_split: bool

    def __repr__(self) -> str:
        title = "Split conformal inference" if self.is_split else "Conformal inference via CV+"
        return (
            f"{title}\nmodel: {self.models[0].model.model}\nheld-out rows: {len(self.errors):,}\n\n"
            "Use predict(new_data, level) to compute prediction intervals."
        )


def check_numeric(fit: Workflow) -> None:
    if not isinstance(fit.fitted.model.target, NumericOutcome):
        raise ArgumentError("Conformal intervals are for a regression. Use a numeric outcome.")


def known_errors(errors: Floats) -> Floats:
    known = errors[~np.isnan(errors)]
    if not len(known):
        raise DataError("No held-out row has both an outcome and a prediction.")
    if lost := len(errors) - len(known):
        warn(f"{lost} of {len(errors)} held-out rows lack an outcome or a prediction.")
    return known


def _sizes(errors: Floats) -> Floats:
    return np.sort(np.abs(known_errors(errors)))


def split_margin(errors: Floats, level: float) -> float:
    """The one of the sorted errors that a share `level` of new ones will not exceed."""
    if (rank := math.ceil(level * (len(errors) + 1))) > len(errors):
        raise ArgumentError(
            f"{len(errors)} held-out rows are too few for a `level` of {level}. Lower it."
        )
    return float(errors[rank - 1])


@verb("probably")
def int_conformal_split(object: Workflow, cal_data: Data) -> Conformal:
    """Prepare intervals from a fitted workflow's errors on `cal_data`, which it did not train on.

    >>> cars = tv.data("mtcars")
    >>> fit = tv.workflow("mpg ~ wt", tv.linear_reg()).fit(cars.head(16))
    >>> fit.int_conformal_split(cars.tail(16)).predict(cars, level=0.8).columns
    ['.pred', '.pred_lower', '.pred_upper']
    """
    check_numeric(object)
    data, mold = as_frame(cal_data, "cal_data"), object.fitted.mold
    truth = mold.truth(mold.processed(data))
    if truth is None:
        raise DataError(f"`cal_data` must hold the outcome, {mold.outcome!r}.")
    errors = to_floats(truth) - to_floats(object.predict(data).to_series())
    return Conformal((object,), _sizes(errors), is_split=True)


@verb("probably")
def int_conformal_cv(object: TuneResults, parameters: Chosen | None = None) -> Conformal:
    """Prepare intervals round the mean prediction of the fits of a cross-validation.

    Search with `control_resamples(save_pred=True, extract=lambda fit: fit)`. If it was tuned,
    `parameters` picks the candidate.

    >>> cars = tv.data("mtcars")
    >>> keep = tv.control_resamples(save_pred=True, extract=lambda fit: fit)
    >>> results = tv.linear_reg().fit_resamples("mpg ~ wt", tv.vfold_cv(cars, v=4), control=keep)
    >>> results.int_conformal_cv().predict(cars, level=0.9).columns
    ['.pred_lower', '.pred', '.pred_upper']
    """
    wanted = matching_candidates(object, parameters)
    if wanted.sum() != 1:
        raise ArgumentError("`parameters` must pick one candidate, as select_best() does.")
    number = int(wanted.argmax())
    fits = [fit for (_, at), fit in sorted(object.extracts.items()) if at == number]
    if not fits or not all(isinstance(fit, Workflow) for fit in fits):
        raise ArgumentError("The fits were not kept. Give the control `extract=lambda fit: fit`.")
    check_numeric(fits[0])
    values = object.candidates.row(number, named=True)
    if any(fit.model.args != object.search.workflow.model.with_values(values).args for fit in fits):
        raise ArgumentError(
            "The kept fits served several candidates at once. Finalize the workflow with "
            "`parameters`, and pass the result of fit_resamples()."
        )
    if object.resamples.kind != "vfold_cv":
        warn("The intervals are known to hold only for resamples from vfold_cv().")
    _, _, truth, made = averaged_predictions(object, wanted)
    return Conformal(tuple(fits), _sizes(truth.values - made["numeric"][0]), is_split=False)


@verb("probably")
def predict(object: Conformal, new_data: Data, level: float = 0.95) -> pl.DataFrame:
    """Predict each row, with bounds that hold a share `level` of new outcomes."""
    level, errors = check_number(level, "level", 0, 1, exclusive=True), object.errors
    data = as_frame(new_data, "new_data")
    made = np.mean([to_floats(fit.predict(data).to_series()) for fit in object.models], axis=0)
    if not object.is_split:
        margin, order = float(np.quantile(errors, level)), (".pred_lower", ".pred", ".pred_upper")
    else:
        margin, order = split_margin(errors, level), (".pred", ".pred_lower", ".pred_upper")
    columns = {".pred": made, ".pred_lower": made - margin, ".pred_upper": made + margin}
    return pl.DataFrame([from_floats(name, columns[name]) for name in order])
