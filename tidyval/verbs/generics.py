"""R's generic functions, each of which calls the method of the same name.

A layer implements one with `@verb` on a function of that name, whose first argument is its class.
The protocols let a type checker see the arguments and the result of the method that will run.
"""

from typing import Any, ParamSpec, Protocol, TypeVar

from tidyval.core.errors import ArgumentError
from tidyval.core.habits import KEEP_THE_FIT

P = ParamSpec("P")
R = TypeVar("R", covariant=True)


def dispatch(name: str, target: object, /, *args: Any, **kwargs: Any) -> Any:
    """Call the target's method, or say that the generic does not cover its class."""
    method = getattr(target, name, None)
    if not callable(method) and name in ("predict", "augment") and hasattr(type(target), "fit"):
        raise ArgumentError(f"{name}() has no method for a {type(target).__name__}. {KEEP_THE_FIT}")
    if not callable(method):
        raise ArgumentError(f"{name}() has no method for a {type(target).__name__}.")
    return method(*args, **kwargs)


class _HasFit(Protocol[P, R]):
    def fit(self, *args: P.args, **kwargs: P.kwargs) -> R: ...


def fit(object: _HasFit[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
    """Train a model specification or a workflow on data.

    Call it as `fit(workflow, data)`, or as `fit(model, formula, data, case_weights=None)`. The
    result is a new, fitted object: the one that you gave stays as it was.

    >>> flow = tv.workflow("mpg ~ wt", tv.linear_reg())
    >>> fitted = flow.fit(tv.data("mtcars"))
    >>> fitted.predict(pl.DataFrame({"wt": [3.0]}))[".pred"].round(1).to_list()
    [21.3]
    """
    result: R = dispatch("fit", object, *args, **kwargs)
    return result


class _HasPredict(Protocol[P, R]):
    def predict(self, *args: P.args, **kwargs: P.kwargs) -> R: ...


def predict(object: _HasPredict[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
    """Predict new data from a fitted model or workflow, one row for each row given.

    Call it as `predict(fitted, new_data, type=None)`. `type` is "numeric" or "class" by default.
    "prob" gives a column for each class, and "conf_int" and "pred_int" give intervals.
    `help(fitted.predict)` has the other options.

    >>> fitted = tv.workflow("mpg ~ wt", tv.linear_reg()).fit(tv.data("mtcars"))
    >>> tv.predict(fitted, pl.DataFrame({"wt": [3.0]}))[".pred"].round(1).to_list()
    [21.3]
    """
    result: R = dispatch("predict", object, *args, **kwargs)
    return result


class _HasTidy(Protocol[P, R]):
    def tidy(self, *args: P.args, **kwargs: P.kwargs) -> R: ...


def tidy(object: _HasTidy[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
    """Summarise the parts of an object as a frame: coefficients, steps, rows or cells.

    A fitted lm or glm takes `conf_int=False`, `conf_level=0.95` and `exponentiate=False`, and
    glmnet takes `penalty`. A recipe takes the `number` or the `id` of a step. See
    `help(object.tidy)`.

    >>> fitted = tv.workflow("mpg ~ wt", tv.linear_reg()).fit(tv.data("mtcars"))
    >>> fitted.tidy().select("term", pl.col("estimate").round(2)).rows()
    [('(Intercept)', 37.29), ('wt', -5.34)]
    """
    result: R = dispatch("tidy", object, *args, **kwargs)
    return result


class _HasGlance(Protocol[P, R]):
    def glance(self, *args: P.args, **kwargs: P.kwargs) -> R: ...


def glance(object: _HasGlance[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
    """Summarise a fitted model in one row.

    >>> fitted = tv.workflow("mpg ~ wt", tv.linear_reg()).fit(tv.data("mtcars"))
    >>> fitted.glance()["r.squared"].round(3).item()
    0.753
    """
    result: R = dispatch("glance", object, *args, **kwargs)
    return result


class _HasAugment(Protocol[P, R]):
    def augment(self, *args: P.args, **kwargs: P.kwargs) -> R: ...


def augment(object: _HasAugment[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
    """Add predictions, and residuals where the outcome is known, to data.

    Call it as `augment(fitted, new_data)`. A classifier adds `.pred_class` and a probability for
    each class. On the results of a search or of `last_fit`, it needs no data.

    >>> fitted = tv.workflow("mpg ~ wt", tv.linear_reg()).fit(tv.data("mtcars"))
    >>> fitted.augment(pl.DataFrame({"wt": [3.0], "mpg": [20.0]})).columns
    ['.pred', '.resid', 'wt', 'mpg']
    """
    result: R = dispatch("augment", object, *args, **kwargs)
    return result


class _HasSummary(Protocol[P, R]):
    def summary(self, *args: P.args, **kwargs: P.kwargs) -> R: ...


def summary(object: _HasSummary[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
    """Summarise a recipe, a confusion matrix or a set of results.

    >>> tv.summary(tv.recipe("mpg ~ wt", tv.data("mtcars"))).select("variable", "role").rows()
    [('wt', 'predictor'), ('mpg', 'outcome')]
    """
    result: R = dispatch("summary", object, *args, **kwargs)
    return result


class _HasUpdate(Protocol[P, R]):
    def update(self, *args: P.args, **kwargs: P.kwargs) -> R: ...


def update(object: _HasUpdate[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
    """Return a copy of a specification or a parameter set with some values changed.

    >>> tv.update(tv.linear_reg(penalty=1), penalty=0.1).args["penalty"]
    0.1
    """
    result: R = dispatch("update", object, *args, **kwargs)
    return result
