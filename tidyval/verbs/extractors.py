"""The generics that take parts out of workflows and results; see `generics`."""

from typing import Protocol

from tidyval.verbs.generics import P, R, dispatch


class _HasExtractFitEngine(Protocol[P, R]):
    def extract_fit_engine(self, *args: P.args, **kwargs: P.kwargs) -> R: ...


def extract_fit_engine(x: _HasExtractFitEngine[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
    """Take the engine's own fitted object out of a model, a workflow or a last fit.

    >>> fitted = tv.workflow("mpg ~ wt", tv.linear_reg()).fit(tv.data("mtcars"))
    >>> tv.extract_fit_engine(fitted).tidy()["term"].to_list()
    ['(Intercept)', 'wt']
    """
    result: R = dispatch("extract_fit_engine", x, *args, **kwargs)
    return result


class _HasExtractFitParsnip(Protocol[P, R]):
    def extract_fit_parsnip(self, *args: P.args, **kwargs: P.kwargs) -> R: ...


def extract_fit_parsnip(x: _HasExtractFitParsnip[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
    """Take the fitted model out of a workflow or a last fit.

    >>> fitted = tv.workflow("mpg ~ wt", tv.linear_reg()).fit(tv.data("mtcars"))
    >>> tv.extract_fit_parsnip(fitted).tidy()["estimate"].round(2).to_list()
    [37.29, -5.34]
    """
    result: R = dispatch("extract_fit_parsnip", x, *args, **kwargs)
    return result


class _HasExtractSpecParsnip(Protocol[P, R]):
    def extract_spec_parsnip(self, *args: P.args, **kwargs: P.kwargs) -> R: ...


def extract_spec_parsnip(
    x: _HasExtractSpecParsnip[P, R], /, *args: P.args, **kwargs: P.kwargs
) -> R:
    """Take the model's specification out of a fit, a workflow or results.

    >>> fitted = tv.workflow("mpg ~ wt", tv.linear_reg()).fit(tv.data("mtcars"))
    >>> tv.extract_spec_parsnip(fitted).engine
    'lm'
    """
    result: R = dispatch("extract_spec_parsnip", x, *args, **kwargs)
    return result


class _HasExtractPreprocessor(Protocol[P, R]):
    def extract_preprocessor(self, *args: P.args, **kwargs: P.kwargs) -> R: ...


def extract_preprocessor(
    x: _HasExtractPreprocessor[P, R], /, *args: P.args, **kwargs: P.kwargs
) -> R:
    """Take the formula, recipe or variables out of a workflow or results.

    >>> fitted = tv.workflow("mpg ~ wt", tv.linear_reg()).fit(tv.data("mtcars"))
    >>> tv.extract_preprocessor(fitted)
    'mpg ~ wt'
    """
    result: R = dispatch("extract_preprocessor", x, *args, **kwargs)
    return result


class _HasExtractRecipe(Protocol[P, R]):
    def extract_recipe(self, *args: P.args, **kwargs: P.kwargs) -> R: ...


def extract_recipe(x: _HasExtractRecipe[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
    """Take the trained recipe out of a workflow or a last fit.

    `estimated=False` gives the recipe as it was added.

    >>> cars = tv.data("mtcars")
    >>> rec = tv.recipe("mpg ~ hp", cars).step_poly("hp")
    >>> tv.extract_recipe(tv.workflow(rec, tv.linear_reg()).fit(cars)).bake(cars).columns
    ['mpg', 'hp_poly_1', 'hp_poly_2']
    """
    result: R = dispatch("extract_recipe", x, *args, **kwargs)
    return result


class _HasExtractWorkflow(Protocol[P, R]):
    def extract_workflow(self, *args: P.args, **kwargs: P.kwargs) -> R: ...


def extract_workflow(x: _HasExtractWorkflow[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
    """Take the workflow out of results or out of a workflow set.

    After `last_fit` it is the fitted workflow. A workflow set needs the `id` of one.

    >>> flow = tv.workflow("mpg ~ wt", tv.linear_reg())
    >>> tv.set_seed(1)
    >>> final = flow.last_fit(tv.initial_split(tv.data("mtcars")))
    >>> tv.extract_workflow(final).is_trained_workflow()
    True
    """
    result: R = dispatch("extract_workflow", x, *args, **kwargs)
    return result


class _HasExtractParameterSetDials(Protocol[P, R]):
    def extract_parameter_set_dials(self, *args: P.args, **kwargs: P.kwargs) -> R: ...


def extract_parameter_set_dials(
    x: _HasExtractParameterSetDials[P, R], /, *args: P.args, **kwargs: P.kwargs
) -> R:
    """List the parameters marked with `tune()`, with their default ranges.

    Change a range with `update`, and give the set to a grid function, or to a search as
    `param_info`.

    >>> flow = tv.workflow("mpg ~ .", tv.linear_reg(penalty=tv.tune(), engine="glmnet"))
    >>> ranges = tv.extract_parameter_set_dials(flow).update(penalty=tv.penalty((-2, 0)))
    >>> tv.grid_regular(ranges, levels=3)["penalty"].to_list()
    [0.01, 0.1, 1.0]
    """
    result: R = dispatch("extract_parameter_set_dials", x, *args, **kwargs)
    return result


class _HasCollectMetrics(Protocol[P, R]):
    def collect_metrics(self, *args: P.args, **kwargs: P.kwargs) -> R: ...


def collect_metrics(x: _HasCollectMetrics[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
    """Gather the metrics of a search, a last fit or a workflow set into a frame.

    A search gives the `mean` and `std_err` of each candidate. `summarize=False` gives the estimate
    of each resample, and `type="wide"` a column for each metric.

    >>> flow = tv.workflow("mpg ~ wt", tv.linear_reg())
    >>> tv.set_seed(1)
    >>> folds = tv.vfold_cv(tv.data("mtcars"), v=4)
    >>> flow.fit_resamples(folds).collect_metrics().columns
    ['.metric', '.estimator', 'mean', 'n', 'std_err', '.config']
    """
    result: R = dispatch("collect_metrics", x, *args, **kwargs)
    return result


class _HasCollectPredictions(Protocol[P, R]):
    def collect_predictions(self, *args: P.args, **kwargs: P.kwargs) -> R: ...


def collect_predictions(x: _HasCollectPredictions[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
    """Gather the held-out predictions of a search, a last fit or a workflow set.

    A search keeps them only if its control has `save_pred=True`. `parameters` keeps some
    candidates, and `summarize=True` averages the predictions of each row over the resamples.

    >>> flow = tv.workflow("mpg ~ wt", tv.linear_reg())
    >>> tv.set_seed(1)
    >>> final = flow.last_fit(tv.initial_split(tv.data("mtcars")))
    >>> final.collect_predictions().columns
    ['.pred', 'id', 'mpg', '.row', '.config']
    """
    result: R = dispatch("collect_predictions", x, *args, **kwargs)
    return result


class _HasCollectNotes(Protocol[P, R]):
    def collect_notes(self, *args: P.args, **kwargs: P.kwargs) -> R: ...


def collect_notes(x: _HasCollectNotes[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
    """Gather the errors and warnings that came up while resampling.

    >>> flow = tv.workflow("mpg ~ wt", tv.linear_reg())
    >>> tv.set_seed(1)
    >>> folds = tv.vfold_cv(tv.data("mtcars"), v=4)
    >>> tv.collect_notes(flow.fit_resamples(folds)).height
    0
    """
    result: R = dispatch("collect_notes", x, *args, **kwargs)
    return result


class _HasCollectExtracts(Protocol[P, R]):
    def collect_extracts(self, *args: P.args, **kwargs: P.kwargs) -> R: ...


def collect_extracts(x: _HasCollectExtracts[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
    """Gather what the control's `extract` function returned.

    >>> flow = tv.workflow("mpg ~ wt", tv.linear_reg())
    >>> tv.set_seed(1)
    >>> folds = tv.vfold_cv(tv.data("mtcars"), v=4)
    >>> control = tv.control_resamples(extract=tv.tidy)
    >>> tv.collect_extracts(flow.fit_resamples(folds, control=control)).columns
    ['id', '.extracts', '.config']
    """
    result: R = dispatch("collect_extracts", x, *args, **kwargs)
    return result


class _HasFitBest(Protocol[P, R]):
    def fit_best(self, *args: P.args, **kwargs: P.kwargs) -> R: ...


def fit_best(x: _HasFitBest[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
    """Fit the best candidate of a search or a workflow set on all the resampled rows.

    >>> flow = tv.workflow("mpg ~ .", tv.linear_reg(penalty=tv.tune(), engine="glmnet"))
    >>> tv.set_seed(1)
    >>> folds = tv.vfold_cv(tv.data("mtcars"), v=4)
    >>> results = flow.tune_grid(folds, grid=tv.crossing(penalty=[0.01, 0.5, 1.0]))
    >>> tv.fit_best(results, metric="rmse").is_trained_workflow()
    True
    """
    result: R = dispatch("fit_best", x, *args, **kwargs)
    return result


class _HasExtractPostprocessor(Protocol[P, R]):
    def extract_postprocessor(self, *args: P.args, **kwargs: P.kwargs) -> R: ...


def extract_postprocessor(
    x: _HasExtractPostprocessor[P, R], /, *args: P.args, **kwargs: P.kwargs
) -> R:
    """Take the tailor out of a workflow or results."""
    result: R = dispatch("extract_postprocessor", x, *args, **kwargs)
    return result
