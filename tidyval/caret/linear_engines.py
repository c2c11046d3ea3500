"""The engines of caret's `ridge`, `lasso` and `glmStepAIC`."""

from collections.abc import Sequence
from dataclasses import replace
from types import MappingProxyType

import numpy as np

from tidyval.classic.fitting import Unlisted
from tidyval.classic.stepwise import criterion, moves
from tidyval.classic.text import named_lines
from tidyval.core.arguments import check_number
from tidyval.core.arrays import Bools, Floats
from tidyval.core.errors import DataError, listing
from tidyval.core.frozen import frozen
from tidyval.outcomes.predictions import Predictions
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import Arguments, EngineFit, Takes, Task
from tidyval.parsnip.engines.columns import variances
from tidyval.parsnip.engines.linear import GaussianGlm
from tidyval.parsnip.engines.linear_fit import LinearFit


@frozen
class SlopePath(EngineFit):
    """`slopes` has a column for each of the rising `fractions`, and is linear between them."""

    names: tuple[str, ...]
    centres: Floats
    mean: float
    fractions: Floats
    slopes: Floats
    fraction: float = 1.0

    def _at(self, submodels: Sequence[Arguments]) -> Floats:
        wanted = [
            check_number(one.get("fraction", self.fraction), "fraction", 0, 1) for one in submodels
        ]
        return np.array([np.interp(wanted, self.fractions, row) for row in self.slopes]).T

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        return Predictions(numeric=self._at(submodels) @ (x.values - self.centres).T + self.mean)

    def unused(self, submodels: Sequence[Arguments]) -> list[int]:
        return np.flatnonzero(~self._at(submodels).any(axis=0)).tolist()

    def __repr__(self) -> str:
        slopes = dict(zip(self.names, self._at([{}])[0].tolist(), strict=True))
        return "\n".join(["Coefficients:", *named_lines(slopes)])


def _unit_columns(task: Task) -> tuple[Floats, Floats, Floats]:
    """The columns centred and of length one, with their means and their lengths."""
    x = task.x.values
    centres, lengths = x.mean(axis=0), np.sqrt(variances(x, task.x.names) * (len(x) - 1))
    if constant := [task.x.names[at] for at in np.flatnonzero(lengths == 0)]:
        raise DataError(f"{listing(constant)} is constant. Drop it with preProcess='zv'.")
    return (x - centres) / lengths, centres, lengths


class RescaledRidge(Unlisted):
    """Zou and Hastie's (2005) elastic net with no lasso: ridge, times one plus its penalty."""

    model = "ridge"
    name = "elasticnet"
    modes = ("regression",)
    engine_arguments = MappingProxyType({"lambda": 0})

    def fit(self, task: Task, arguments: Arguments) -> SlopePath:
        penalty, y = check_number(arguments["lambda"], "lambda", 0, 1e100), task.y.values
        x, centres, lengths = _unit_columns(task)
        left, sizes, right = np.linalg.svd(x, full_matrices=False)
        shrunk = sizes / np.where(sizes > 1e-7 * sizes[0], sizes**2 + penalty, np.inf)
        slopes = (1 + penalty) * ((y - y.mean()) @ left * shrunk) @ right / lengths
        return SlopePath(task.x.names, centres, float(y.mean()), np.ones(1), slopes[:, None])


class LarsLasso(Unlisted):
    """The whole path of Zou and Hastie's elastic net, by the `fraction` of its last L1 norm."""

    model = "lasso"
    name = "elasticnet"
    modes = ("regression",)
    engine_arguments = MappingProxyType({"fraction": 1, "lambda": 0})
    submodels = ("fraction",)

    def fit(self, task: Task, arguments: Arguments) -> SlopePath:
        from sklearn.linear_model import lars_path

        (x, centres, lengths), y = _unit_columns(task), task.y.values
        # scikit-learn ends the path at a fixed penalty, so the outcome is put on a large scale.
        unit = (y.std() or 1) / (1e4 * len(y))
        target, penalty = (
            (y - y.mean()) / unit,
            check_number(arguments["lambda"], "lambda", 0, 1e100),
        )
        if penalty:
            x = np.vstack([x, np.sqrt(penalty) * np.eye(len(centres))])
            target = np.append(target, np.zeros(len(centres)))
        path = (1 + penalty) * lars_path(x, target, max_iter=50 * min(x.shape), method="lasso")[2]
        norms = abs(path).sum(axis=0)
        fractions, slopes = norms / (norms[-1] or 1), path * unit / lengths[:, None]
        return SlopePath(
            task.x.names, centres, float(y.mean()), fractions, slopes, arguments["fraction"]
        )


def _columns(x: Predictors, kept: Bools) -> Predictors:
    return Predictors(x.values[:, kept], tuple(x.names[at] for at in np.flatnonzero(kept)))


@frozen
class SelectedFit(EngineFit):
    fit: LinearFit
    kept: Bools

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        return self.fit.predict(_columns(x, self.kept), submodels)

    def unused(self, submodels: Sequence[Arguments]) -> list[int]:
        return np.flatnonzero(~self.kept).tolist()

    def __repr__(self) -> str:
        return repr(self.fit)


class BackwardGlm(Unlisted):
    """A glm that drops one column at a time, for as long as that lowers its AIC."""

    model = "glmStepAIC"
    name = "glm"
    modes = ("regression", "classification")
    engine_arguments = MappingProxyType({"family": None, "k": 2})
    takes = Takes.WEIGHTS
    most_classes = 2

    def fit(self, task: Task, arguments: Arguments) -> SelectedFit:
        family = arguments["family"] or ("binomial" if task.y.levels else "gaussian")
        k, kept = check_number(arguments["k"], "k", 0), np.ones(len(task.x.names), np.bool_)
        while True:
            part = replace(task, x=_columns(task.x, kept), blocks=())
            fit = GaussianGlm().fit(part, {"family": family, "control": None})
            aic, own = criterion(fit, k), np.ones(kept.sum(), np.bool_)
            found = moves(fit, aic, k, part.x.values, own, list(~np.eye(len(own), dtype=np.bool_)))
            idle = [at for at, move in enumerate(found) if not move.df]
            best = int(np.argmin([aic, *(move.aic for move in found)])) - 1
            if best < 0 and not idle:
                return SelectedFit(fit, kept)
            kept[np.flatnonzero(kept)[idle[-1] if idle else best]] = False
