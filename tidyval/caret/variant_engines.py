"""The engines of the methods in `variants`, each a twist on one that parsnip or classic has."""

from collections.abc import Callable, Sequence
from types import MappingProxyType

import numpy as np
import polars as pl

from tidyval.caret.engines import ProbableSvm
from tidyval.caret.splines import curved_columns
from tidyval.classic.additive import Gam, gam, predict
from tidyval.classic.fitting import Unlisted
from tidyval.classic.text import named_lines
from tidyval.core.arguments import check_choice, check_flag, check_number, check_whole
from tidyval.core.arrays import Floats
from tidyval.core.errors import FitError
from tidyval.core.frames import frame_of, from_floats, to_floats
from tidyval.core.frozen import frozen
from tidyval.outcomes.predictions import Predictions, stack_predictions
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import Arguments, EngineFit, Task
from tidyval.parsnip.engines.classes import most_probable
from tidyval.parsnip.engines.kernlab import PolynomialKsvm
from tidyval.parsnip.engines.linear_fit import INTERCEPT
from tidyval.parsnip.engines.rpart import Rpart, RpartFit

_NORMAL_MAD = 0.6745
_ROBUST_ROUNDS = 20


class PolynomialSvm(ProbableSvm, PolynomialKsvm):
    pass


@frozen
class _BySplits(EngineFit):
    """As in caret, a smaller `tree_depth` is read as a number of splits, and reached by pruning."""

    tree: RpartFit
    depth: int

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        cps, splits, _ = self.tree.tree.path()
        made = []
        for depth in (each["tree_depth"] for each in submodels):
            is_whole = depth == self.depth or depth > splits[-1]
            tree = self.tree if is_whole else self.tree.prune(float(np.interp(depth, splits, cps)))
            made.append(tree.predict(x, [{}]))
        return stack_predictions(made)


class ShallowRpart(Unlisted, Rpart):
    def fit_for(
        self, task: Task, arguments: Arguments, submodels: Sequence[Arguments]
    ) -> EngineFit:
        return _BySplits(self.fit(task, arguments), arguments["tree_depth"])


@frozen
class AdditiveTermsFit(EngineFit):
    """`model` calls the predictors x0, x1 and so on. For classes, it gives the second's chance."""

    model: Gam
    classifies: bool

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        made = predict(self.model, _numbered(x), type="response")
        assert isinstance(made, pl.Series)
        values = to_floats(made)
        if self.classifies:
            return most_probable(np.column_stack([1 - values, values]))
        return Predictions(numeric=values[None])

    def __repr__(self) -> str:
        return repr(self.model)


def _numbered(x: Predictors) -> pl.DataFrame:
    return frame_of(from_floats(f"x{at}", values) for at, values in enumerate(x.values.T))


class AdditiveTerms(Unlisted):
    """The gam package's model, with a loess curve for each predictor of many values."""

    model = "gam"
    name = "gam"
    modes = ("regression", "classification")
    engine_arguments = MappingProxyType({"span": 0.5, "degree": 1})
    most_classes = 2
    parity = "gam"

    def fit(self, task: Task, arguments: Arguments) -> AdditiveTermsFit:
        span = check_number(arguments["span"], "span", 0)
        term = f"lo({{}}, span = {span}, degree = {check_whole(arguments['degree'], 'degree')})"
        terms = [
            (term if is_curved else "{}").format(f"x{at}") for at, is_curved in curved_columns(task)
        ]
        data = _numbered(task.x).with_columns(y=pl.Series(task.y.values, dtype=pl.Float64))
        family = "binomial" if task.y.levels else "gaussian"
        return AdditiveTermsFit(gam(f"y ~ {' + '.join(terms)}", family, data), bool(task.y.levels))


@frozen
class RobustFit(EngineFit):
    names: tuple[str, ...]
    coefficients: Floats
    """The intercept, which may be fixed at zero, and then the slopes."""

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        return Predictions(numeric=(x.values @ self.coefficients[1:] + self.coefficients[0])[None])

    def __repr__(self) -> str:
        named = dict(zip((INTERCEPT, *self.names), self.coefficients.tolist(), strict=True))
        return "\n".join(["Coefficients:", *named_lines(named)])


_ROBUST_WEIGHTS: dict[str, Callable[[Floats], Floats]] = {
    "psi.huber": lambda size: np.minimum(1, 1.345 / size),
    "psi.hampel": lambda size: np.interp(size, [0, 2, 4, 8], [0, 2, 2, 0]) / size,
    "psi.bisquare": lambda size: (1 - np.minimum(1, size / 4.685) ** 2) ** 2,
}


def robust_functions() -> pl.Series:
    return pl.Series(list(_ROBUST_WEIGHTS), dtype=pl.Enum(list(_ROBUST_WEIGHTS)))


class RobustLm(Unlisted):
    """M-estimation by reweighted least squares, with the scale from the median residual."""

    model = "rlm"
    name = "MASS"
    modes = ("regression",)
    engine_arguments = MappingProxyType({"intercept": True, "psi": "psi.huber"})

    def fit(self, task: Task, arguments: Arguments) -> RobustFit:
        weigh = _ROBUST_WEIGHTS[check_choice(arguments["psi"], "psi", _ROBUST_WEIGHTS)]
        level = np.full(task.x.height, float(check_flag(arguments["intercept"], "intercept")))
        x, y = np.column_stack([level, task.x.values]), task.y.values
        b, _, rank, _ = np.linalg.lstsq(x, y)
        if rank < x.shape[1] - (not level[0]):
            raise FitError("The predictors are collinear. Drop some, or use preProcess='pca'.")
        for _ in range(_ROBUST_ROUNDS):
            before = y - x @ b
            if not (scale := np.median(abs(before)) / _NORMAL_MAD):
                break
            roots = np.sqrt(weigh(np.maximum(abs(before) / scale, 1e-300)))
            b = np.linalg.lstsq(x * roots[:, None], y * roots)[0]
            if np.linalg.norm(y - x @ b - before) <= 1e-4 * np.linalg.norm(before):
                break
        return RobustFit(task.x.names, b)
