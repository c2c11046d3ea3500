"""The kernlab engine of `svm_linear`, `svm_poly` and `svm_rbf`."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from itertools import combinations
from types import MappingProxyType

import numpy as np

from tidyval.core.arguments import check_choice, check_flag, check_number, check_whole
from tidyval.core.arrays import Floats
from tidyval.core.corrections import corrects, note_correction
from tidyval.core.errors import ArgumentError, DataError, listing, warn
from tidyval.core.frozen import frozen
from tidyval.numerics.log_odds import logistic
from tidyval.outcomes.predictions import Predictions
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import Arguments, Encoding, Engine, EngineFit, Task
from tidyval.parsnip.engines import svm
from tidyval.parsnip.engines.classes import class_rows
from tidyval.parsnip.engines.columns import level_numbers, variances
from tidyval.rlang.formula.contrasts import Contrast
from tidyval.verbs.methods import SvmFitVerbs

_COMMON = {"cost": ("C", 1), "margin": ("epsilon", None)}
_MARGIN = 0.1


@frozen
class Scaling:
    """Numbers are standardised, factors are not, and the first factor has a column per level."""

    centres: Floats
    spreads: Floats
    first_factor: tuple[slice, Contrast] | None
    scales_outcome: bool

    def applied(self, values: Floats) -> Floats:
        scaled: Floats = (values - self.centres) / self.spreads
        if self.first_factor is not None:
            span, contrast = self.first_factor
            levels = level_numbers(contrast, values[:, span])
            indicators = levels[:, None] == np.arange(len(contrast.labels) + 1)
            scaled = np.hstack([scaled[:, : span.start], indicators, scaled[:, span.stop :]])
        return np.ascontiguousarray(scaled)


def _scaling(task: Task, wanted: bool) -> Scaling:
    factors = [
        (block.span, contrast)
        for block in task.blocks
        if len(block.parts) == 1 and (contrast := block.parts[0].contrast) is not None
    ]
    if wanted and any("`" in task.x.names[span.start] for span, _ in factors):
        note_correction("a factor is left unscaled whatever its name")
    is_scaled = np.full(len(task.x.names), wanted)
    for span, _ in factors:
        is_scaled[span] = False
    spreads = np.where(is_scaled, np.sqrt(variances(task.x.values, task.x.names)), 1)
    if constant := [task.x.names[at] for at in np.flatnonzero(spreads == 0)]:
        note_correction("scaling despite a constant column")
        warn(f"{listing(constant)} is constant, and is left out. step_zv() drops such columns.")
    return Scaling(
        np.where(is_scaled, task.x.values.mean(axis=0), 0),
        np.where(spreads > 0, spreads, np.inf),
        factors[0] if factors and factors[0][1].kind != "one_hot" else None,
        bool(is_scaled.any()),
    )


@frozen
class SvmFit(SvmFitVerbs, EngineFit):
    """One machine for a regression, or one for each pair of the `classes`.

    `lines` holds an intercept and a slope for each machine. They turn its decision into the
    outcome, or into the log odds of the pair's second class.
    """

    scaling: Scaling
    machines: list[svm.Machine]
    lines: Floats | None
    classes: int
    cost: float

    def decisions(self, x: Predictors) -> Floats:
        """Each machine's decision value for each row."""
        with np.errstate(all="ignore"):
            rows = self.scaling.applied(x.values)
            decisions = np.array([machine.decide(rows) for machine in self.machines])
        if not np.isfinite(decisions).all():
            raise DataError("Some rows are too far from the training data to be predicted.")
        return decisions

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        decisions = self.decisions(x)
        values = None if self.lines is None else self.lines[:, :1] + self.lines[:, 1:] * decisions
        if not self.classes:
            return Predictions(numeric=values)
        votes = np.zeros((self.classes, len(x.values)))
        for (i, j), decision in zip(combinations(range(self.classes), 2), decisions, strict=True):
            votes[i] += decision < 0
            votes[j] += decision > 0
        if values is None:
            return Predictions(classes=votes.argmax(axis=0)[None])
        chances = self.coupled(logistic(values))
        return Predictions(classes=votes.argmax(axis=0)[None], probabilities=chances[None])

    def coupled(self, seconds: Floats) -> Floats:
        if self.classes > 3 and not corrects("pairs of classes coupled in order"):
            return svm.couple_as_kernlab(seconds, self.classes)
        return svm.couple(seconds, self.classes)

    def __repr__(self) -> str:
        name, gamma, degree, offset = self.machines[0].kernel
        kernel = {
            "linear": "Linear kernel",
            "poly": f"Polynomial kernel: degree = {degree}, scale = {gamma:g}, offset = {offset:g}",
            "sigmoid": f"Hyperbolic tangent kernel: scale = {gamma:g}, offset = {offset:g}",
            "rbf": f"Gaussian radial basis kernel: sigma = {gamma:.15g}",
        }[name]
        kind = "C-svc (classification)" if self.classes else "eps-svr (regression)"
        support = np.unique(np.concatenate([machine.support for machine in self.machines]))
        return (
            f"Support vector machine, solved by scikit-learn's LIBSVM\n\nSV type: {kind}\n"
            f"Cost C = {self.cost:g}\n{kernel}\n\nNumber of Support Vectors: {len(support)}"
        )


def _positive(arguments: Arguments, name: str) -> float:
    return check_number(arguments[name], name, 0, np.inf, exclusive=True)


def _class_weights(given: object, levels: tuple[str, ...]) -> list[float]:
    if not isinstance(given, Mapping | None):
        raise ArgumentError(f"`class_weights` must be a dict by level, not {given!r}.")
    for level in given or ():
        check_choice(level, "class_weights", levels)
    return [
        _positive({"class_weights": (given or {}).get(one, 1)}, "class_weights") for one in levels
    ]


class Ksvm(Engine):
    name = "kernlab"
    function = "kernlab::ksvm"
    modes = ("classification", "regression")
    engine_arguments: Arguments = MappingProxyType(
        {"scaled": True, "tol": 1e-3, "class_weights": None, "prob_model": None}
    )
    encoding = Encoding(by="blocks")
    missing = "omitted"
    parity = "svm"
    solve_pair = staticmethod(svm.solve_from_second)
    platt_sigmoid = staticmethod(svm.platt_sigmoid)

    @abstractmethod
    def kernel(self, x: Floats, arguments: Arguments) -> svm.Kernel: ...

    def fit(self, task: Task, arguments: Arguments) -> SvmFit:
        levels = task.y.levels
        for name in ("margin",) if levels else ("class_weights", "prob_model"):
            if arguments[name] is not None:
                mode = "regression" if levels else "classification"
                raise ArgumentError(f"`{name}` applies only to {mode}. Remove it.")
        cost = _positive(arguments, "cost")
        options = {"C": cost, "tol": _positive(arguments, "tol")}
        scaling = _scaling(task, check_flag(arguments["scaled"], "scaled"))
        x, y = scaling.applied(task.x.values), task.y.values
        kernel = self.kernel(x, arguments)
        if not levels:
            margin = _MARGIN if arguments["margin"] is None else arguments["margin"]
            options["epsilon"] = check_number(margin, "margin", 0, 1e300)
            spread = float(variances(y[:, None], [task.y.name])[0] ** 0.5) or 1
            centre, spread = (y.mean(), spread) if scaling.scales_outcome else (0, 1)
            machine = svm.solve(x, (y - centre) / spread, np.arange(len(y)), kernel, **options)
            return SvmFit(scaling, [machine], np.array([[centre, spread]]), 0, cost)
        weights, rows = _class_weights(arguments["class_weights"], levels), class_rows(task.y)
        wanted = arguments["prob_model"] is None or check_flag(
            arguments["prob_model"], "prob_model"
        )
        machines, lines = [], []
        for i, j in combinations(range(len(levels)), 2):
            is_second, pair = (y == j).astype(float), (rows[i], rows[j])
            weighted = {**options, "class_weight": {0: weights[i], 1: weights[j]}}
            machines.append(self.solve_pair(x, is_second, np.concatenate(pair), kernel, **weighted))
            if wanted:
                lines.append(self.platt_sigmoid(x, is_second, pair, kernel, **weighted))
        return SvmFit(scaling, machines, np.array(lines) if wanted else None, len(levels), cost)


class LinearKsvm(Ksvm):
    model = "svm_linear"
    main_arguments = MappingProxyType(_COMMON)

    def kernel(self, x: Floats, arguments: Arguments) -> svm.Kernel:
        return svm.Kernel("linear")


class PolynomialKsvm(Ksvm):
    model = "svm_poly"
    main_arguments = MappingProxyType(
        {**_COMMON, "degree": ("degree", 1), "scale_factor": ("scale", 1)}
    )
    engine_arguments = MappingProxyType({**Ksvm.engine_arguments, "offset": 1})

    def kernel(self, x: Floats, arguments: Arguments) -> svm.Kernel:
        degree = check_whole(arguments["degree"], "degree", 1, 100)
        offset = check_number(arguments["offset"], "offset", -1e100, 1e100)
        return svm.Kernel("poly", _positive(arguments, "scale_factor"), degree, offset)


class RadialKsvm(Ksvm):
    model = "svm_rbf"
    main_arguments = MappingProxyType({**_COMMON, "rbf_sigma": ("sigma", None)})

    def kernel(self, x: Floats, arguments: Arguments) -> svm.Kernel:
        if arguments["rbf_sigma"] is not None:
            return svm.Kernel("rbf", _positive(arguments, "rbf_sigma"))
        low, _, high = svm.estimate_sigma(x)
        return svm.Kernel("rbf", (low + high) / 2)
