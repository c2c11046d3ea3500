"""e1071's `svm` and kernlab's `ksvm`."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations
from types import MappingProxyType
from typing import Any

import numpy as np
import polars as pl

from tidyval.classic.declaring import verb
from tidyval.classic.fitting import (
    Fit,
    Given,
    Table,
    Unlisted,
    best_guess,
    class_chances,
    encoded,
    predicted,
    read_given,
    with_gaps,
)
from tidyval.classic.text import named_columns, short
from tidyval.core.arguments import check_choice, check_flag, check_number, check_whole
from tidyval.core.arrays import MISSING_CODE, Floats, Ints
from tidyval.core.errors import ArgumentError
from tidyval.core.frames import frame_of, from_floats
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data
from tidyval.core.names import make_unique
from tidyval.core.row_data import required
from tidyval.outcomes.classes import ClassOutcome
from tidyval.outcomes.predictions import Predictions
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import Arguments, Task
from tidyval.parsnip.engines.kernlab import LinearKsvm, SvmFit
from tidyval.parsnip.engines.svm import Kernel, couple, fit_sigmoid, solve
from tidyval.parsnip.models import svm_linear, svm_poly, svm_rbf
from tidyval.parsnip.spec import set_args, set_engine
from tidyval.parsnip.stats_subset import Subset
from tidyval.parsnip.training import fit_training
from tidyval.random.stream import current_stream
from tidyval.verbs.methods import KsvmVerbs, SvmVerbs

_KERNELS = {"linear": "linear", "polynomial": "poly", "radial": "rbf", "sigmoid": "sigmoid"}
_LEAST_CHANCE = 1e-7
_PLATT_FOLDS = 5


@frozen
class LibsvmFit(SvmFit):
    """Its machines number the classes as they first appear; `order` has their true numbers."""

    order: Ints

    def predict(self, x: Predictors, submodels: Any) -> Predictions:
        made = super().predict(x, submodels)
        if not self.classes:
            return made
        chances = made["probabilities"][..., self.order.argsort()] if self.has_chances else None
        return Predictions(classes=self.order[made["classes"]], probabilities=chances)

    @property
    def has_chances(self) -> bool:
        return bool(self.classes) and self.lines is not None

    def coupled(self, seconds: Floats) -> Floats:
        return couple(seconds.clip(_LEAST_CHANCE, 1 - _LEAST_CHANCE), self.classes)


class Libsvm(Unlisted, LinearKsvm):
    name = "e1071"
    solve_pair = staticmethod(solve)
    engine_arguments = MappingProxyType(
        {**LinearKsvm.engine_arguments, "kernel": "radial", "gamma": None, "degree": 3, "coef0": 0}
    )

    def kernel(self, x: Floats, arguments: Arguments) -> Kernel:
        gamma = 1 / x.shape[1] if arguments["gamma"] is None else arguments["gamma"]
        return Kernel(
            _KERNELS[check_choice(arguments["kernel"], "kernel", _KERNELS)],
            check_number(gamma, "gamma", 0, np.inf, exclusive=True),
            check_whole(arguments["degree"], "degree", 1, 100),
            check_number(arguments["coef0"], "coef0", -1e100, 1e100),
        )

    @staticmethod
    def platt_sigmoid(
        x: Floats, y: Floats, pair: tuple[Ints, Ints], kernel: Kernel, **options: Any
    ) -> Floats:
        """LIBSVM shuffles both classes together, and holds out five runs of the rows."""
        order = np.concatenate(pair).tolist()
        for at, draw in enumerate(current_stream().uniforms(size := len(order)).tolist()):
            other = at + int(draw * (size - at))
            order[at], order[other] = order[other], order[at]
        rows, decisions = np.array(order), np.empty(size)
        for fold in range(_PLATT_FOLDS):
            held = slice(fold * size // _PLATT_FOLDS, (fold + 1) * size // _PLATT_FOLDS)
            kept = np.delete(rows, held)
            if not np.ptp(y[kept]):
                decisions[held] = 2 * y[kept[0]] - 1
            elif len(rows[held]):
                decisions[held] = solve(x, y, kept, kernel, **options).decide(x[rows[held]])
        return fit_sigmoid(decisions, y[rows], 1e-12)

    def fit(self, task: Task, arguments: Arguments) -> SvmFit:
        y, order = task.y, np.empty(0, np.int64)
        if y.levels:
            order = np.argsort(np.unique(y.values, return_index=True)[1])
            levels = tuple(y.levels[at] for at in order)
            assert isinstance(y, ClassOutcome)
            y = replace(y, values=np.argsort(order)[y.values], levels=levels)
        return LibsvmFit(**vars(super().fit(replace(task, y=y), arguments)), order=order)


@frozen
class Svm(SvmVerbs, Fit):
    """`index` numbers the support vectors among the fitted rows, and `nSV` counts them by class."""

    parity = "svm"

    index: pl.Series
    nSV: dict[str, int]
    kernel: str
    cost: float
    gamma: float

    @property
    def tot_nSV(self) -> int:
        return len(self.index)

    @property
    def rho(self) -> pl.Series:
        """Each machine's negative intercept."""
        sign = 1 if self.levels else -1
        return pl.Series("rho", [sign * each.intercept for each in _machines(self).machines])

    @property
    def SV(self) -> pl.DataFrame:
        """The support vectors, scaled as they were for the fit, in the order of `index`."""
        machines = _machines(self).machines
        known = {row: one for m in machines for row, one in zip(m.support, m.vectors, strict=True)}
        names = make_unique(required(self.rows).names)
        return named_columns(names, np.array([known[row] for row in self.index]))

    @property
    def coefs(self) -> Floats:
        """Each support vector's weight against each of the other classes, or in a regression."""
        fit, places = _machines(self), {row: at for at, row in enumerate(self.index)}
        weights = np.zeros((len(places), max(fit.classes - 1, 1)))
        pairs = combinations(range(fit.classes), 2) if fit.classes else [(0, 1)]
        for (first, second), machine in zip(pairs, fit.machines, strict=True):
            own = -machine.coefficients if fit.classes else machine.coefficients
            rows = [places[row] for row in machine.support]
            weights[rows, np.where(own > 0, second - 1, first)] = own
        return weights

    @property
    def fitted(self) -> pl.Series:
        return best_guess(self, predicted(self, None))

    def __repr__(self) -> str:
        kernel = _machines(self).machines[0].kernel
        settings = {
            "SVM-Type": "C-classification" if self.levels else "eps-regression",
            "SVM-Kernel": self.kernel,
            "cost": short(self.cost),
        }
        if self.kernel != "linear":
            settings["gamma"] = short(self.gamma)
        if self.kernel == "polynomial":
            settings["degree"] = str(kernel.degree)
        if self.kernel in ("polynomial", "sigmoid"):
            settings["coef.0"] = short(kernel.coef0)
        lines = ["Parameters:", *(f"{name:>11}:  {value}" for name, value in settings.items())]
        lines += ["", f"Number of Support Vectors:  {self.tot_nSV}"]
        if self.nSV:
            lines += ["", f" ( {' '.join(map(str, self.nSV.values()))} )"]
            lines += ["", f"Levels: {' '.join(self.levels)}"]
        return "\n".join(lines)


def _machines(fit: Fit) -> SvmFit:
    assert isinstance(fit.model.fit, SvmFit)
    return fit.model.fit


def _typed(given: Given, type: str | None, names: tuple[str, str]) -> Given:
    """The rows for a `type`, whose `names` are those of classification and of regression."""
    if type is None:
        return given
    allowed = names if given.mode == "regression" else names[:1]
    return given.with_classes() if check_choice(type, "type", allowed) == names[0] else given


@verb("e1071", formulas=("x", "formula"), rows="subset", dotted="class_weights")
def svm(
    x: str | Table | None = None,
    y: Table | None = None,
    scale: bool = True,
    type: str | None = None,
    kernel: str = "radial",
    degree: int = 3,
    gamma: float | None = None,
    coef0: float = 0,
    cost: float = 1,
    *,
    formula: str | None = None,
    data: Data | None = None,
    class_weights: Mapping[str, float] | None = None,
    tolerance: float = 0.001,
    epsilon: float | None = None,
    probability: bool = False,
    subset: Subset | None = None,
) -> Svm:
    """A support vector machine for classes or numbers, by a formula and `data` or by `x` and `y`.

    `kernel` is "linear", "polynomial", "radial" or "sigmoid", and `gamma` is one over the number of
    columns by default. `epsilon` is a regression's margin, 0.1 by default. `probability` lets
    `predict` give the classes' probabilities; it cross-validates, on R's folds.

    >>> tv.classic.svm("Species ~ .", tv.data("iris")).tot_nSV
    51
    """
    given = read_given(x, y, formula, data, subset)
    given = _typed(given, type, ("C-classification", "eps-regression"))
    if check_flag(probability, "probability") and given.mode == "regression":
        raise ArgumentError("`probability` is for classes. Use tv.factor() on the outcome.")
    margin = epsilon if given.mode == "regression" else None
    spec = set_engine(
        svm_linear(given.mode, cost=cost, margin=margin), Libsvm(), scaled=scale, tol=tolerance,
        kernel=kernel, gamma=gamma, degree=degree, coef0=coef0, class_weights=class_weights,
        prob_model=probability if given.mode == "classification" else None,
    )  # fmt: skip
    training = given.training(spec)
    model, outcome = fit_training(spec, training), training.task.y
    fit = model.fit
    assert isinstance(fit, LibsvmFit)
    index = np.unique(np.concatenate([machine.support for machine in fit.machines]))
    groups = {outcome.levels[at]: index[outcome.values[index] == at] for at in fit.order}
    counts = {level: len(rows) for level, rows in groups.items()}
    column = pl.Series("index", np.concatenate(list(groups.values()) or [index]), pl.Int64)
    return Svm(
        model, training.task.x, column, counts, kernel, fit.cost, fit.machines[0].kernel.gamma
    )


@frozen
class Ksvm(KsvmVerbs, Fit):
    """What `ksvm` returns."""

    parity = "svm"


@verb("kernlab", formulas="x", rows="subset", dotted=("prob_model", "class_weights"))
def ksvm(
    x: str | Table,
    y: Table | None = None,
    scaled: bool = True,
    type: str | None = None,
    kernel: str = "rbfdot",
    kpar: str | Mapping[str, float] = "automatic",
    C: float = 1,
    *,
    data: Data | None = None,
    epsilon: float | None = None,
    prob_model: bool = False,
    class_weights: Mapping[str, float] | None = None,
    tol: float = 0.001,
    subset: Subset | None = None,
) -> Ksvm:
    """kernlab's support vector machine, with the `kernel` "rbfdot", "polydot" or "vanilladot".

    `kpar` may give the radial kernel's `sigma`, or the polynomial's `degree`, `scale` and `offset`.

    >>> tv.classic.ksvm("Species ~ .", tv.data("iris"), kpar={"sigma": 0.5}).predict()[0]
    'setosa'
    """
    given = _typed(read_given(x, y, None, data, subset), type, ("C-svc", "eps-svr"))
    kernels: dict[str, tuple[Any, dict[str, str]]] = {
        "rbfdot": (svm_rbf, {"sigma": "rbf_sigma"}),
        "polydot": (svm_poly, {"degree": "degree", "scale": "scale_factor", "offset": "offset"}),
        "vanilladot": (svm_linear, {}),
    }
    model, names = kernels[check_choice(kernel, "kernel", kernels)]
    if not isinstance(kpar, Mapping):
        check_choice(kpar, "kpar", ["automatic"])
        kpar = {}
    shape = {names[check_choice(name, "kpar", names)]: value for name, value in kpar.items()}
    wanted = check_flag(prob_model, "prob_model")
    spec = set_args(
        model(given.mode, "kernlab", cost=C, margin=epsilon), scaled=scaled, tol=tol,
        class_weights=class_weights, **shape,
        prob_model=wanted if wanted or given.mode == "classification" else None,
    )  # fmt: skip
    return Ksvm(*given.fit(spec))


def _decisions(object: Svm | Ksvm, newdata: Table | None) -> pl.DataFrame:
    fit, levels = _machines(object), object.y_levels
    if not levels:
        raise ArgumentError("Decision values are for classes. A regression predicts its own.")
    values = with_gaps(encoded(object, newdata), lambda x: fit.decisions(x).T)
    if isinstance(fit, LibsvmFit):
        levels, values = tuple(levels[at] for at in fit.order), -values
    return frame_of(map(from_floats, map("/".join, combinations(levels, 2)), values.T))


@verb("stats", dotted="decision_values")
def predict(
    object: Svm | Ksvm,
    newdata: Table | None = None,
    type: str = "response",
    *,
    decision_values: bool = False,
    probability: bool = False,
) -> pl.Series | pl.DataFrame:
    """Predict classes or numbers.

    With `decision_values`, which R keeps in an attribute, the result is a frame of `pred` and a
    column for each pair of classes; for `svm` it is positive where the first of the pair wins.
    After `svm(probability=True)`, `probability` adds a column for each class, in the order of their
    first rows, and `pred` is then the most probable one.
    After `ksvm`, `type` may be "decision" or "probabilities".
    """
    types = ("response", "decision", "probabilities")[: 3 if isinstance(object, Ksvm) else 1]
    if check_choice(type, "type", types) == "decision":
        return _decisions(object, newdata)
    made = predicted(object, newdata)
    if type == "probabilities":
        if "probabilities" not in made:
            raise ArgumentError("Probabilities need classes, and ksvm(prob_model=True).")
        return class_chances(object, made)
    columns = []
    if check_flag(decision_values, "decision_values"):
        columns += _decisions(object, newdata).get_columns()
    if check_flag(probability, "probability"):
        if not (isinstance(object, Svm) and "probabilities" in made):
            raise ArgumentError("`probability` needs a model from svm(probability=True).")
        chances = made["probabilities"]
        classes = np.where(made["classes"] == MISSING_CODE, MISSING_CODE, chances.argmax(axis=2))
        made = Predictions(classes=classes, probabilities=chances)
        table = class_chances(object, made)
        columns += [
            table.get_column(level) for level in dict.fromkeys([*object.nSV, *object.levels])
        ]
    guess = best_guess(object, made)
    names = make_unique([guess.name, *(column.name for column in columns)])
    return frame_of(map(pl.Series.alias, [guess, *columns], names)) if columns else guess


@verb("stats")
def summary(object: Svm) -> Svm:
    """The model itself, which prints its settings and its support vectors by class."""
    return object
