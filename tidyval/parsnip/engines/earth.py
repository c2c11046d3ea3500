"""The earth engine of `mars`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_number, check_whole
from tidyval.core.arrays import Bools, Floats, check_cells
from tidyval.core.corrections import note_tie
from tidyval.core.errors import ArgumentError, DataError, warn
from tidyval.core.frozen import frozen
from tidyval.core.row_data import required
from tidyval.core.threads import limit_blas
from tidyval.numerics.mars.terms import Term, basis, gcv, term_label
from tidyval.outcomes.predictions import Predictions
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import Arguments, Engine, EngineFit, Takes, Task
from tidyval.parsnip.engines.irls import Control, reweighted
from tidyval.parsnip.engines.linear_fit import two_classes
from tidyval.parsnip.families import LINKS, Family, as_family

if TYPE_CHECKING:
    from tidyval.numerics.mars.forward import MarsRules

_MOST_TERMS = 1000
_MOST_EXHAUSTIVE_TERMS = 40
_LARGEST = 1e30


class TermSubsets(NamedTuple):
    """The forward pass's terms, and a row for each size of model: its terms and how they fit."""

    terms: tuple[Term, ...]
    reason: str
    triangle: Floats
    chosen: Bools
    rss: Floats
    gcv: Floats


class GlmRows(NamedTuple):
    """What it takes to fit a GLM on any of the terms."""

    basis: Floats
    y: Floats
    weights: Floats


@frozen
class MarsFit(EngineFit):
    """`selected` marks the kept terms among `subsets.terms`, and `slopes` are their coefficients.

    With a `family`, the terms are chosen by least squares, and then fitted as a GLM.
    """

    row_data = ("rows",)

    names: tuple[str, ...]
    subsets: TermSubsets
    prunes: bool
    nobs: int
    penalty: float
    family: Family | None
    classifies: bool
    rows: GlmRows | None
    selected: Bools
    slopes: Floats

    def pruned(self, num_terms: object) -> "MarsFit":
        """The best model with at most so many terms."""
        most = None if num_terms is None else check_whole(num_terms, "num_terms")
        scores = self.subsets.gcv[:most]
        selected = np.arange(len(self.selected)) < len(scores)
        if self.prunes:
            selected = self.subsets.chosen[scores.argmin()]
        if (selected == self.selected).all():
            return self
        return replace(self, selected=selected, slopes=self._fitted(selected))

    def _fitted(self, selected: Bools) -> Floats:
        rows = required(self.rows) if self.family else None
        if self.family is None or rows is None:
            factor = self._factor(selected)
            return np.asarray(np.linalg.solve(factor[:-1, :-1], factor[:-1, -1]), np.float64)
        x = rows.basis[:, np.flatnonzero(selected)[1:]]
        scored = reweighted(x, True, rows.y, rows.weights, 0.0, self.family, Control())
        if scored.separated or not scored.converged:
            warn(
                "The hinge functions separate some rows perfectly, so their predictions are "
                "extreme. Keep fewer, with `num_terms`."
            )
        return scored.solution.coefficients

    def _factor(self, selected: Bools) -> Floats:
        return np.asarray(np.linalg.qr(self.subsets.triangle[:, np.append(selected, True)], "r"))

    @property
    def terms(self) -> list[Term]:
        return [self.subsets.terms[at] for at in np.flatnonzero(self.selected)]

    def _submodels(self, submodels: Sequence[Arguments]) -> list["MarsFit"]:
        fits, last = [], self
        for values in submodels:
            last = last.pruned(values["num_terms"]) if "num_terms" in values else self
            fits.append(last)
        return fits

    def _links(self, x: Predictors, fits: Sequence["MarsFit"]) -> Floats:
        slopes = np.zeros((len(fits), len(self.selected)))
        for row, fit in zip(slopes, fits, strict=True):
            row[fit.selected] = fit.slopes
        used = np.flatnonzero(slopes.any(axis=0))
        return slopes[:, used] @ basis([self.subsets.terms[at] for at in used], x.values).T

    def raw(self, x: Predictors) -> Floats:
        link: Floats = self._links(x, [self])[0]
        return link

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        means = self._links(x, self._submodels(submodels))
        if self.family is not None:
            with np.errstate(over="ignore", divide="ignore"):
                means = LINKS[self.family.link].inverse(means)
        return two_classes(means) if self.classifies else Predictions(numeric=means)

    def unused(self, submodels: Sequence[Arguments]) -> list[int]:
        terms = (term for fit in self._submodels(submodels) for term in fit.terms)
        return sorted({*range(len(self.names))} - {h.column for term in terms for h in term})

    def tidy(self) -> pl.DataFrame:
        """The kept terms, under earth's names, and their coefficients."""
        labels = [term_label(term, self.names) for term in self.terms]
        return pl.DataFrame({"term": labels, "estimate": self.slopes})

    def coef(self) -> dict[str, float]:
        """The kept terms' coefficients, by name."""
        return dict(self.tidy().iter_rows())

    def glance(self) -> pl.DataFrame:
        """The least squares fit's `gcv` and `rss`, and as shares explained `grsq` and `rsq`."""
        rss = float(self._factor(self.selected)[-1, -1] ** 2)
        score = gcv(rss, len(self.slopes), self.nobs, self.penalty)
        with np.errstate(divide="ignore", invalid="ignore"):
            grsq, rsq = 1 - score / self.subsets.gcv[0], 1 - rss / self.subsets.rss[0]
        return pl.DataFrame({"gcv": [score], "rss": [rss], "grsq": [grsq], "rsq": [rsq]})

    def evimp(self) -> pl.DataFrame:
        """earth's three measures of importance, over the best models up to the size that is kept.

        `nsubsets` counts the models that use a predictor. `gcv` and `rss` are the roots of how
        much those models lower each criterion, as percentages of the largest.
        """
        size, uses = len(self.slopes), np.zeros((len(self.selected), len(self.names)), np.bool_)
        for row, term in zip(uses, self.subsets.terms, strict=True):
            row[[hinge.column for hinge in term]] = True
        used = self.subsets.chosen[1:size] @ uses
        columns: dict[str, Any] = {"Variable": self.names, "nsubsets": used.sum(axis=0)}
        for name, scores in (("gcv", self.subsets.gcv), ("rss", self.subsets.rss)):
            falls = -np.diff(np.nan_to_num(scores[:size], posinf=0)) @ used
            columns[name] = 100 * np.sign(falls) * np.sqrt(abs(falls) / (abs(falls).max() or 1))
        return pl.DataFrame(columns).sort("nsubsets", "gcv", descending=True, maintain_order=True)

    def importance(self) -> pl.DataFrame:
        return self.evimp().select("Variable", Importance=pl.col("nsubsets").cast(pl.Float64))

    def summary(self) -> "MarsFit":
        """The fit, which prints its terms and measures."""
        return self

    def __repr__(self) -> str:
        table, scores = self.tidy(), self.glance().row(0)
        width = max(map(len, table["term"]))
        used = len(self.names) - len(self.unused([{}]))
        return "\n".join([
            "MARS coefficients" + (f", as a GLM: {self.family!r}" if self.family else ""),
            *(f"  {term:<{width}}  {value:>13.7g}" for term, value in table.iter_rows()),
            "",
            f"Selected {len(self.slopes)} of {len(self.selected)} terms, "
            f"and {used} of {len(self.names)} predictors",
            f"Termination condition: {self.subsets.reason}",
            "GCV {:.7g}    RSS {:.7g}    GRSq {:.7g}    RSq {:.7g}".format(*scores),
        ])  # fmt: skip


def _rules(arguments: Arguments, columns: int) -> "MarsRules":
    from tidyval.numerics.mars.forward import MarsRules

    degree = check_whole(arguments["prod_degree"], "prod_degree", 1, 10)
    nk, penalty = arguments["nk"], arguments["penalty"]
    penalty = check_number(2 + (degree > 1) if penalty is None else penalty, "penalty", -1, 1000)
    if -1 < penalty < 0:
        raise ArgumentError(f"`penalty` must be -1, for none, or at least 0, not {penalty:g}.")
    return MarsRules(
        degree,
        check_whole(min(200, max(20, 2 * columns)) + 1 if nk is None else nk, "nk", 1, _MOST_TERMS),
        penalty,
        check_number(arguments["thresh"], "thresh", 0, 1),
        check_whole(arguments["minspan"], "minspan", 0, 2**31),
        check_whole(arguments["endspan"], "endspan", 0, 2**31),
        check_whole(arguments["fast_k"], "fast_k", 0),
        check_number(arguments["fast_beta"], "fast_beta", 0, 1000),
    )


def _family(glm: object, task: Task) -> Family | None:
    if glm is None:
        return as_family("binomial") if task.y.levels else None
    if not isinstance(glm, Mapping) or list(glm) != ["family"]:
        raise ArgumentError(f"`glm` must be a dict such as {{'family': 'poisson'}}, not {glm!r}.")
    family = as_family(glm["family"])
    if task.y.levels and family.base != "binomial":
        raise ArgumentError(f"A factor outcome needs the binomial family, not {family}.")
    family.check_outcome(task.y.name, task.y.values.astype(np.float64))
    return family


def _subsets(
    task: Task, rules: "MarsRules", method: str, weights: Floats
) -> tuple[TermSubsets, Floats]:
    """Both passes, and the terms' columns. Candidates share whatever they have in common."""
    from tidyval.numerics.least_squares import upper_triangle
    from tidyval.numerics.mars.forward import SortedColumns, grow
    from tidyval.numerics.mars.pruning import best_subsets

    x, y, roots = task.x.values, task.y.values.astype(np.float64), np.sqrt(weights)
    if ("earth", rules) not in task.cache:
        if "earth" not in task.cache:
            if (large := abs(x) > _LARGEST).any() or abs(y).max() > _LARGEST:
                culprit = task.x.named(large) if large.any() else repr(task.y.name)
                raise DataError(f"The values of {culprit} are too large for MARS. Rescale them.")
            task.cache["earth"] = SortedColumns.of(x)
        check_cells(len(y), min(rules.nk, len(y)), "The hinge functions", "Lower `nk`.")
        grown = grow(x, task.cache["earth"], y, roots, rules)
        columns, triangle = basis(grown.terms, x), np.zeros((len(grown.terms) + 1,) * 2)
        factor = upper_triangle(np.column_stack([columns, y]) * roots[:, None])
        triangle[: len(factor)] = factor
        task.cache["earth", rules] = grown, columns, triangle
    grown, columns, triangle = task.cache["earth", rules]
    if grown.has_tie:
        note_tie("two hinge functions gain the same")
    if method == "exhaustive" and len(grown.terms) > _MOST_EXHAUSTIVE_TERMS:
        raise ArgumentError(
            f"An exhaustive search of {len(grown.terms)} terms would take too long. "
            f"Use prune_method='backward', or an `nk` of at most {_MOST_EXHAUSTIVE_TERMS}."
        )
    chosen, rss = best_subsets(triangle, method)
    scores = np.array([gcv(one, at + 1, len(y), rules.penalty) for at, one in enumerate(rss)])
    return TermSubsets(grown.terms, grown.reason, triangle, chosen, rss, scores), columns


class Earth(Engine):
    model = "mars"
    name = "earth"
    function = "earth::earth"
    modes = ("classification", "regression")
    main_arguments = MappingProxyType(
        {
            "num_terms": ("nprune", None),
            "prod_degree": ("degree", 1),
            "prune_method": ("pmethod", "backward"),
        }
    )
    engine_arguments = MappingProxyType(
        {"nk": None, "penalty": None, "thresh": 0.001, "minspan": 0, "endspan": 0}
        | {"fast_k": 20, "fast_beta": 1, "glm": None}
    )
    submodels = ("num_terms",)
    takes = Takes.WEIGHTS
    most_classes = 2

    def fit(self, task: Task, arguments: Arguments) -> MarsFit:
        from tidyval.numerics.mars.pruning import METHODS

        method = check_choice(arguments["prune_method"], "prune_method", METHODS)
        rules, family = _rules(arguments, len(task.x.names)), _family(arguments["glm"], task)
        y = task.y.values.astype(np.float64)
        if len(y) < 2:
            raise DataError("MARS needs at least two rows.")
        weights = np.ones(len(y)) if task.weights is None else task.weights
        # As in earth, a weight of zero becomes a tiny one, and equal weights are no weights.
        weights = np.maximum(weights, weights.mean() / 1e8) if np.ptp(weights) else np.ones(len(y))
        with limit_blas(1):
            subsets, columns = _subsets(task, rules, method, weights)
        return MarsFit(
            task.x.names,
            subsets,
            prunes=method != "none",
            nobs=len(y),
            penalty=rules.penalty,
            family=family,
            classifies=bool(task.y.levels),
            rows=GlmRows(columns, y, weights) if family else None,
            selected=np.zeros(len(subsets.terms), np.bool_),
            slopes=np.empty(0),
        ).pruned(arguments["num_terms"])
