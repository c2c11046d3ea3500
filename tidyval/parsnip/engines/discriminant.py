"""Discriminant analysis with normal classes: MASS's lda and qda, and klaR's rda."""

from collections.abc import Sequence
from itertools import product
from types import MappingProxyType

import numpy as np
import polars as pl

from tidyval.core.arguments import check_number
from tidyval.core.arrays import Floats, Ints, check_cells
from tidyval.core.corrections import note_correction
from tidyval.core.errors import DataError, FitError, listing, warn
from tidyval.core.frozen import frozen
from tidyval.outcomes.predictions import Predictions
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import Arguments, Engine, EngineFit, Task
from tidyval.parsnip.engines.classes import class_priors, class_rows, most_probable, softmax
from tidyval.parsnip.engines.columns import variances
from tidyval.random.stream import current_stream

_RANK_TOLERANCE = 1e-7
_FOLDS = 10
_QUADRATIC = "Quadratic discriminant analysis"
_FRACTIONS = (0, 0.01, 0.1, 0.25, 0.5, 0.75, 1)


@frozen
class Classes:
    """Each class's prior probability, and its row of means."""

    levels: tuple[str, ...]
    names: tuple[str, ...]
    prior: Floats
    means: Floats

    def __repr__(self) -> str:
        shares = zip(self.levels, self.prior, strict=True)
        priors = ", ".join(f"{level} {share:.4g}" for level, share in shares)
        means = _by_term(self.names, self.levels, self.means.T)
        return f"Prior probabilities of groups: {priors}\n\nGroup means:\n{means}"


def _by_term(terms: Sequence[str], labels: Sequence[str], values: Floats) -> pl.DataFrame:
    return pl.DataFrame({"": terms, **dict(zip(labels, values.T, strict=True))})


def _centred(task: Task, prior: object) -> tuple[Classes, list[Floats]]:
    """The classes, and each one's rows less its means."""
    variances(task.x.values, task.x.names)
    groups = [np.take(task.x.values.T, rows, axis=1).T for rows in class_rows(task.y)]
    means = np.array([group[0] for group in groups])
    for group, mean in zip(groups, means, strict=True):
        # Measured from a row of its own, a column that is constant in a class is exactly zero.
        group -= mean
        offset = np.add.reduce(group) / len(group)
        group -= offset
        mean += offset
    return Classes(task.y.levels, task.x.names, class_priors(task.y, prior), means), groups


@frozen
class LdaFit(EngineFit):
    """`scaling` turns centred rows into discriminants, which have unit variance within classes."""

    classes: Classes
    scaling: Floats

    def draws_lots(self, type: str) -> bool:
        return True

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        centre = self.classes.prior @ self.classes.means
        targets = (self.classes.means - centre) @ self.scaling
        with np.errstate(all="ignore"):
            scores = (targets @ (self.scaling.T @ (x.values - centre).T)).T
            scores += np.log(self.classes.prior) - (targets**2).sum(axis=1) / 2
        return most_probable(softmax(scores))

    def __repr__(self) -> str:
        labels = [f"LD{at + 1}" for at in range(self.scaling.shape[1])]
        return (
            f"Linear discriminant analysis\n\n{self.classes}\n\nCoefficients of linear "
            f"discriminants:\n{_by_term(self.classes.names, labels, self.scaling)}"
        )


class Lda(Engine):
    model = "discrim_linear"
    name = "MASS"
    function = "MASS::lda"
    modes = ("classification",)
    engine_arguments = MappingProxyType({"prior": None, "tol": 1e-4})
    missing = "omitted"

    def fit(self, task: Task, arguments: Arguments) -> LdaFit:
        from tidyval.numerics.decompositions import singular_vectors
        from tidyval.numerics.least_squares import upper_triangle

        tol = check_number(arguments["tol"], "tol", 0, 1, exclusive=True)
        classes, groups = _centred(task, arguments["prior"])
        within, rows = upper_triangle(np.concatenate(groups)), len(task.y.values)
        spreads = np.sqrt(np.vecdot(within.T, within.T) / (rows - 1))
        if constant := [classes.names[at] for at in np.flatnonzero(spreads < tol)]:
            raise DataError(
                f"Within the classes, {listing(constant)} varies by less than `tol`. Drop a "
                "constant column with step_zv(), and rescale a tiny one."
            )
        within /= spreads * np.sqrt(rows - len(groups))
        _, sizes, axes = singular_vectors(within)
        kept = sizes > tol
        if kept.sum() < len(spreads):
            warn(f"The {len(spreads)} predictors are collinear, and span {kept.sum()} dimensions.")
        sphering = axes[kept].T / sizes[kept] / spreads[:, None]
        between = (classes.means - classes.prior @ classes.means) @ sphering
        _, sizes, axes = singular_vectors(between * np.sqrt(classes.prior)[:, None])
        if not sizes[0]:
            raise DataError("The classes have the same means, so no line tells them apart.")
        return LdaFit(classes, sphering @ axes[sizes > tol * sizes[0]].T)


@frozen
class QuadraticFit(EngineFit):
    """For each class, `roots` holds the upper triangle R for which R'R is the covariance."""

    classes: Classes
    roots: list[Floats]
    title: str

    def draws_lots(self, type: str) -> bool:
        """MASS's qda does, and klaR's rda does not."""
        return self.title == _QUADRATIC

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        return most_probable(softmax(_log_densities(self.classes, self.roots, x.values)))

    def __repr__(self) -> str:
        return f"{self.title}\n\n{self.classes}"


def _log_densities(classes: Classes, roots: list[Floats], values: Floats) -> Floats:
    from scipy.linalg import blas, lapack

    scores = np.empty((len(values), len(roots)), order="F")
    with np.errstate(all="ignore"):
        for at, root in enumerate(roots):
            centred, inverse = values - classes.means[at], lapack.dtrtri(root)[0]
            sphered = blas.dtrmm(1, inverse, centred, side=1, overwrite_b=True)
            height = np.log(classes.prior[at]) - np.log(abs(root.diagonal())).sum()
            scores[:, at] = height - np.einsum("ij,ij->i", sphered, sphered) / 2
    return scores


def _is_dependent(root: Floats) -> Floats:
    """For each column, whether those before it determine it."""
    return np.asarray(abs(root.diagonal()) <= _RANK_TOLERANCE * np.linalg.norm(root, axis=0))


class Qda(Engine):
    model = "discrim_quad"
    name = "MASS"
    function = "MASS::qda"
    modes = ("classification",)
    engine_arguments = MappingProxyType({"prior": None})
    missing = "omitted"

    def fit(self, task: Task, arguments: Arguments) -> QuadraticFit:
        from tidyval.numerics.least_squares import upper_triangle

        classes, groups = _centred(task, arguments["prior"])
        remedy, roots = "Use fewer predictors, or discrim_regularized().", []
        for level, group in zip(classes.levels, groups, strict=True):
            if len(group) <= group.shape[1]:
                raise DataError(
                    f"The class {level!r} has {len(group)} rows, too few for the covariance of "
                    f"{group.shape[1]} columns. {remedy}"
                )
            roots.append(upper_triangle(group) / np.sqrt(len(group) - 1))
            if names := [classes.names[at] for at in np.flatnonzero(_is_dependent(roots[-1]))]:
                raise DataError(
                    f"In the class {level!r}, {listing(names)} is constant or collinear. {remedy}"
                )
        return QuadraticFit(classes, roots, _QUADRATIC)


def _shrunk_roots(
    scatters: Floats, counts: Ints, common: float, identity: float
) -> list[Floats] | None:
    """Friedman's (1989) two shrinkages, or None if they leave a covariance singular."""
    pooled, width = scatters.sum(axis=0) / max((counts - 1).sum(), 1), scatters.shape[1]
    roots = []
    for scatter, count in zip(scatters, counts, strict=True):
        mixed = (1 - common) * scatter / max(count - 1, 1) + common * pooled
        shrunk = (1 - identity) * mixed + identity * mixed.trace() / width * np.eye(width)
        try:
            roots.append(np.linalg.cholesky(shrunk).T)
        except np.linalg.LinAlgError:
            return None
    return None if any(_is_dependent(root).any() for root in roots) else roots


def _scatters(groups: Sequence[Floats]) -> tuple[Floats, Ints]:
    return np.array([group.T @ group for group in groups]), np.array(list(map(len, groups)))


def _best_fractions(
    classes: Classes, groups: list[Floats], candidates: list[tuple[float, ...]]
) -> tuple[float, ...]:
    """The candidate with the lowest error in a cross-validation within each class."""
    note_correction("regularisation chosen on a grid")
    folds = [current_stream().indices(len(group)) % _FOLDS for group in groups]
    errors = np.zeros(len(candidates))
    for fold in range(_FOLDS):
        kept = [group[own != fold] for group, own in zip(groups, folds, strict=True)]
        shifts = np.array([group.mean(axis=0) for group in kept])
        moments = _scatters([group - shift for group, shift in zip(kept, shifts, strict=True)])
        trained = Classes(classes.levels, classes.names, classes.prior, classes.means + shifts)
        truth = np.concatenate([np.full((own == fold).sum(), at) for at, own in enumerate(folds)])
        held = np.vstack([group[own == fold] for group, own in zip(groups, folds, strict=True)])
        costs = (classes.prior / list(map(len, groups)))[truth]
        for at, fractions in enumerate(candidates):
            if (roots := _shrunk_roots(*moments, *fractions)) is None:
                errors[at] = np.inf
            else:
                scores = _log_densities(trained, roots, held + classes.means[truth])
                errors[at] += costs @ (scores.argmax(axis=1) != truth)
    return candidates[errors.argmin()]


class Rda(Engine):
    model = "discrim_regularized"
    name = "klaR"
    function = "klaR::rda"
    modes = ("classification",)
    main_arguments = MappingProxyType(
        {"frac_common_cov": ("lambda", None), "frac_identity": ("gamma", None)}
    )
    engine_arguments = MappingProxyType({"prior": None})
    missing = "omitted"

    def fit(self, task: Task, arguments: Arguments) -> QuadraticFit:
        choices = [
            _FRACTIONS if arguments[name] is None else [check_number(arguments[name], name, 0, 1)]
            for name in self.main_arguments
        ]
        classes, groups = _centred(task, arguments["prior"])
        width = len(classes.names)
        check_cells(len(groups) * width, width, "The covariances", "Use fewer predictors.")
        for level, group in zip(classes.levels, groups, strict=True):
            if len(group) < 2:
                raise DataError(f"The class {level!r} has one row, and a covariance needs two.")
        candidates: list[tuple[float, ...]] = list(product(*choices))
        common, identity = (
            _best_fractions(classes, groups, candidates) if candidates[1:] else candidates[0]
        )
        roots = _shrunk_roots(*_scatters(groups), common, identity)
        if roots is None:
            raise FitError("A class's covariance is singular. Raise `frac_identity`.")
        title = f"Regularized discriminant analysis, with gamma {identity:g} and lambda {common:g}"
        return QuadraticFit(classes, roots, title)
