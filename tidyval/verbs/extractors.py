"""The generics that take parts out of workflows and results; see `generics`."""

from typing import Protocol

from tidyval.verbs.generics import P, R, dispatch


class _HasExtractFitEngine(Protocol[P, R]):
    def extract_fit_engine(self, *args: P.args, **kwargs: P.kwargs) -> R: ...


def extract_fit_engine(x: _HasExtractFitEngine[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
    """Take the engine's own fitted object out of a model, a workflow or a last fit."""
    result: R = dispatch("extract_fit_engine", x, *args, **kwargs)
    return result


class _HasExtractFitParsnip(Protocol[P, R]):
    def extract_fit_parsnip(self, *args: P.args, **kwargs: P.kwargs) -> R: ...


def extract_fit_parsnip(x: _HasExtractFitParsnip[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
    """Take the fitted model out of a workflow or a last fit."""
    result: R = dispatch("extract_fit_parsnip", x, *args, **kwargs)
    return result


class _HasExtractSpecParsnip(Protocol[P, R]):
    def extract_spec_parsnip(self, *args: P.args, **kwargs: P.kwargs) -> R: ...


def extract_spec_parsnip(
    x: _HasExtractSpecParsnip[P, R], /, *args: P.args, **kwargs: P.kwargs
) -> R:
    """Take the model's specification out of a fit, a workflow or results."""
    result: R = dispatch("extract_spec_parsnip", x, *args, **kwargs)
    return result


class _HasExtractPreprocessor(Protocol[P, R]):
    def extract_preprocessor(self, *args: P.args, **kwargs: P.kwargs) -> R: ...


def extract_preprocessor(
    x: _HasExtractPreprocessor[P, R], /, *args: P.args, **kwargs: P.kwargs
) -> R:
    """Take the formula, recipe or variables out of a workflow or results."""
    result: R = dispatch("extract_preprocessor", x, *args, **kwargs)
    return result


class _HasExtractRecipe(Protocol[P, R]):
    def extract_recipe(self, *args: P.args, **kwargs: P.kwargs) -> R: ...


def extract_recipe(x: _HasExtractRecipe[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
    """Take the trained recipe out of a workflow or a last fit."""
    result: R = dispatch("extract_recipe", x, *args, **kwargs)
    return result


class _HasExtractWorkflow(Protocol[P, R]):
    def extract_workflow(self, *args: P.args, **kwargs: P.kwargs) -> R: ...


def extract_workflow(x: _HasExtractWorkflow[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
    """Take the workflow out of results or out of a workflow set."""
    result: R = dispatch("extract_workflow", x, *args, **kwargs)
    return result


class _HasExtractParameterSetDials(Protocol[P, R]):
    def extract_parameter_set_dials(self, *args: P.args, **kwargs: P.kwargs) -> R: ...


def extract_parameter_set_dials(
    x: _HasExtractParameterSetDials[P, R], /, *args: P.args, **kwargs: P.kwargs
) -> R:
    """List the parameters marked with `tune()`, with their default ranges."""
    result: R = dispatch("extract_parameter_set_dials", x, *args, **kwargs)
    return result


class _HasCollectMetrics(Protocol[P, R]):
    def collect_metrics(self, *args: P.args, **kwargs: P.kwargs) -> R: ...


def collect_metrics(x: _HasCollectMetrics[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
    """Gather the metrics of a search, a last fit or a workflow set into a frame."""
    result: R = dispatch("collect_metrics", x, *args, **kwargs)
    return result


class _HasCollectPredictions(Protocol[P, R]):
    def collect_predictions(self, *args: P.args, **kwargs: P.kwargs) -> R: ...


def collect_predictions(x: _HasCollectPredictions[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
    """Gather the held-out predictions of a search, a last fit or a workflow set."""
    result: R = dispatch("collect_predictions", x, *args, **kwargs)
    return result


class _HasCollectNotes(Protocol[P, R]):
    def collect_notes(self, *args: P.args, **kwargs: P.kwargs) -> R: ...


def collect_notes(x: _HasCollectNotes[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
    """Gather the errors and warnings that came up while resampling."""
    result: R = dispatch("collect_notes", x, *args, **kwargs)
    return result


class _HasCollectExtracts(Protocol[P, R]):
    def collect_extracts(self, *args: P.args, **kwargs: P.kwargs) -> R: ...


def collect_extracts(x: _HasCollectExtracts[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
    """Gather what the control's `extract` function returned."""
    result: R = dispatch("collect_extracts", x, *args, **kwargs)
    return result


class _HasFitBest(Protocol[P, R]):
    def fit_best(self, *args: P.args, **kwargs: P.kwargs) -> R: ...


def fit_best(x: _HasFitBest[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
    """Fit the best candidate of a search or a workflow set on all the resampled rows."""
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
