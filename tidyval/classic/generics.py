"""The generic functions of R's modelling packages. Each calls the method of the same name."""

from typing import Any

from tidyval.parsnip.stats_tables import LinearSummary
from tidyval.verbs.generics import dispatch


def coef(object: Any, /, *args: Any, **kwargs: Any) -> Any:
    """A model's coefficients."""
    if isinstance(object, LinearSummary) and not (args or kwargs):
        return object.coefficients
    return dispatch("coef", object, *args, **kwargs)


def fitted(object: Any, /, *args: Any, **kwargs: Any) -> Any:
    """What a model predicts for its training rows."""
    return dispatch("fitted", object, *args, **kwargs)


def prune(tree: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Cut a tree from `rpart` back."""
    return dispatch("prune", tree, *args, **kwargs)


def anova(object: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Test the terms of a model, or nested models against each other."""
    return dispatch("anova", object, *args, **kwargs)
