"""Post-processing one fit's predictions for all of its candidates."""

from collections.abc import Iterator
from typing import NamedTuple

from tidyval.outcomes.predictions import Predictions
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.training import ModelFit, draw_for_types, predict_arrays
from tidyval.postprocess.columns import Layout
from tidyval.postprocess.specification import Adjustment, Evidence, Tailor
from tidyval.tuning.plan import FitPlan, Values
from tidyval.workflows.postprocessing import NewRows


class Submodel(NamedTuple):
    """One submodel's predictions for the assessment rows, and for any calibration rows."""

    assessed: Predictions
    calibration: Evidence | None
    calibrations: dict[str, Adjustment]

    def tailored(self, tailor: Tailor, layout: Layout) -> tuple[Tailor, Predictions]:
        trained = tailor.trained_on(layout, self.calibration, self.calibrations)
        return trained, trained.adjusted(self.assessed)


def by_candidate(
    model: ModelFit, fit: FitPlan, x: Predictors, calibration: NewRows | None
) -> Iterator[tuple[int, Values, Submodel]]:
    """Each candidate's number, post-processing values and submodel, which is predicted once."""
    distinct = {repr(values): values for values in fit.submodels}
    asked = list(distinct.values())
    assessed = predict_arrays(model, x, asked)
    draw_for_types(model, assessed)
    evidence = [None] * len(asked) if calibration is None else calibration.evidence(model, asked)
    submodels = {
        key: Submodel(assessed.of(at), evidence[at], {}) for at, key in enumerate(distinct)
    }
    posts = fit.posts or [{}] * len(fit.candidates)
    for number, values, post in zip(fit.candidates, fit.submodels, posts, strict=True):
        yield number, post, submodels[repr(values)]
