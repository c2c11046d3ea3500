"""A fitted elastic-net path, which predicts for any penalty."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, fields
from functools import cached_property

import numpy as np
import polars as pl

from tidyval.core.arguments import check_flag, check_number
from tidyval.core.arrays import Floats
from tidyval.core.corrections import corrects, note_correction
from tidyval.core.errors import ArgumentError, warn
from tidyval.core.frozen import frozen, on_demand
from tidyval.numerics.log_odds import logistic
from tidyval.outcomes.predictions import Predictions
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import Arguments, EngineFit
from tidyval.parsnip.engines.glmnet.path import Path, Solver
from tidyval.parsnip.engines.glmnet.problem import BINOMIAL, GAUSSIAN, MULTINOMIAL, POISSON
from tidyval.parsnip.engines.linear_fit import INTERCEPT, coefficient_importance, two_classes
from tidyval.verbs.methods import GlmnetFitVerbs

_FAMILY_NAMES = {
    GAUSSIAN: "gaussian",
    BINOMIAL: "binomial",
    POISSON: "poisson",
    MULTINOMIAL: "multinomial",
}


def continue_path(solver: Solver, path: Path, smallest: float) -> Path:
    kind = "ridge" if solver.is_ridge else "lasso"
    if not corrects("ridge path continued" if kind == "ridge" else "lasso path continued"):
        return path
    warn(
        f"The {kind} penalty lies below the end of glmnet's path, where R would use the path's "
        "last model. The path was continued instead; set_engine('glmnet', clamp=True) does as R "
        "does."
    )
    return solver.continued(path, smallest)


@frozen
class GlmnetFit(GlmnetFitVerbs, EngineFit):
    """`path` is glmnet's own. `reach` is the same, or longer where the path was continued.

    `solver` is kept for a path that may need continuing on demand. A fit made during a search
    serves no penalty below `floor`.
    """

    row_data = ("solver",)

    family: int
    names: tuple[str, ...]
    levels: tuple[str, ...]
    penalty: float
    mixture: float
    path: Path
    reach: Path
    solver: Solver | None
    floor: float
    nulldev: float
    npasses: int
    nobs: int

    def coefficients(self, penalties: Sequence[float]) -> Floats:
        """An array of (penalties, classes, 1 + predictors), with the intercept first."""
        wanted = np.array([check_number(penalty, "penalty", 0) for penalty in penalties])
        return self._serving(wanted.min()).at(wanted)

    def _serving(self, smallest: float) -> Path:
        path = self.reach
        if smallest < self.floor:
            raise ArgumentError(
                f"This fit was made in a search, for penalties from {self.floor:.3g} up. "
                "Fit the model again to use a smaller one."
            )
        if self.solver is not None and smallest < min(path.penalties[-1], self.penalty):
            path = continue_path(self.solver, self.path, smallest)
        return path

    def _eta(self, x: Predictors, submodels: Sequence[Arguments]) -> Floats:
        """Linear predictors as (submodels, classes, rows)."""
        b = self.coefficients([one.get("penalty", self.penalty) for one in submodels])
        flat = b.reshape(-1, b.shape[-1])
        slopes, matrix = flat[:, 1:], x.matrix
        sums = slopes @ matrix.T if isinstance(matrix, np.ndarray) else (matrix @ slopes.T).T
        eta: Floats = np.add(sums, flat[:, :1], order="C").reshape(*b.shape[:2], -1)
        return eta if x.offset is None else eta + x.offset

    def unused(self, submodels: Sequence[Arguments]) -> list[int]:
        b = self.coefficients([one.get("penalty", self.penalty) for one in submodels])
        used = np.count_nonzero(b[..., 1:], axis=1) > 0
        if (used != used[0]).any():
            note_correction("every penalty predicts the same rows")
        return np.flatnonzero(~used.any(axis=0)).tolist()

    def raw(self, x: Predictors) -> Floats:
        eta: Floats = self._eta(x, [{}])[0]
        return eta.T if self.family == MULTINOMIAL else eta.ravel()

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        eta = self._eta(x, submodels)
        if self.family == MULTINOMIAL:
            odds = np.exp(eta - eta.max(axis=1, keepdims=True))
            odds /= odds.sum(axis=1, keepdims=True)
            return Predictions(
                classes=eta.argmax(axis=1), probabilities=odds.transpose(0, 2, 1).copy()
            )
        with np.errstate(over="ignore"):
            if self.family == BINOMIAL:
                return two_classes(logistic(eta[:, 0]))
            return Predictions(numeric=np.exp(eta[:, 0]) if self.family == POISSON else eta[:, 0])

    def importance(self, penalty: float | None = None) -> pl.DataFrame:
        slopes = self.coefficients([self.penalty if penalty is None else penalty])[0, :, 1:]
        if self.family != MULTINOMIAL:
            return coefficient_importance(self.names, slopes[0])
        return coefficient_importance(self.names, np.abs(slopes).mean(axis=0)).drop("Sign")

    def tidy_as_specified(self, penalty: float | None = None) -> pl.DataFrame:
        """Every coefficient at one penalty."""
        penalty = self.penalty if penalty is None else penalty
        table = self._long(self.coefficients([penalty]))
        return table.with_columns(penalty=pl.lit(float(penalty)))

    def tidy(self, return_zeros: bool = False) -> pl.DataFrame:
        """The coefficients along the whole path; `step` counts from one, as in R."""
        path = self.path
        table = self._long(path.coefficients)
        step = np.arange(table.height) % len(path.penalties)
        table.insert_column(table.width - 1, pl.Series("step", step + 1))
        table = table.hstack(
            [
                pl.Series("lambda", path.penalties[step]),
                pl.Series("dev.ratio", path.explained[step]),
            ]
        )
        keeps_zeros = check_flag(return_zeros, "return_zeros")
        return table if keeps_zeros else table.filter(pl.col("estimate") != 0)

    def glance(self) -> pl.DataFrame:
        return pl.DataFrame({"nulldev": self.nulldev, "npasses": self.npasses, "nobs": self.nobs})

    def _long(self, coefficients: Floats) -> pl.DataFrame:
        ordered = coefficients.transpose(1, 2, 0)
        classes, terms, _ = np.indices(ordered.shape).reshape(3, -1)
        columns = [
            pl.Series("term", (INTERCEPT, *self.names)).gather(terms),
            pl.Series("estimate", ordered.ravel()),
        ]
        if self.family == MULTINOMIAL:
            columns.insert(0, pl.Series("class", self.levels).gather(classes))
        return pl.DataFrame(columns)

    def __repr__(self) -> str:
        path = self.path
        sizes = path.coefficients[..., 1:].any(axis=1).sum(axis=1)
        steps = np.unique(np.linspace(0, len(sizes) - 1, 12).astype(int))
        lines = [
            f"glmnet: {_FAMILY_NAMES[self.family]} elastic net with mixture {self.mixture:g}, by "
            f"coordinate descent on {self.nobs:,} rows",
            f"Predicts at penalty {self.penalty:g}, from a path of {len(sizes)} steps:",
            "",
            f"{'Step':>5} {'Df':>5} {'%Dev':>6} {'Lambda':>10}",
            *(
                f"{at + 1:5} {sizes[at]:5} {abs(path.explained[at]) * 100:6.2f} "
                f"{path.penalties[at]:10.4g}"
                for at in steps
            ),
        ]
        if self.reach is not path:
            lines.append(f"The path was continued to {self.reach.penalties[-1]:.4g}.")
        return "\n".join(lines)


@frozen
class UnfinishedFit(GlmnetFit):  # type: ignore[misc]
    """A large fit, whose path goes past its own penalty only once that is asked for or stored."""

    path: Path = on_demand(lambda self: self._whole[1])
    reach: Path = on_demand(lambda self: self.path)
    solver: Solver | None = on_demand(lambda self: self._to_continue())
    npasses: int = on_demand(lambda self: self._whole[0].passes)
    _: KW_ONLY
    start: Path
    begun: Solver
    clamps: bool

    @cached_property
    def _whole(self) -> tuple[Solver, Path]:
        return self.begun.finished(self.start)

    def _to_continue(self) -> Solver | None:
        solver, path = self._whole
        return solver if not self.clamps and solver.ends_unconverged(path) else None

    def _serving(self, smallest: float) -> Path:
        return self.start if smallest >= self.start.penalties[-1] else super()._serving(smallest)

    def _without_own_rows(self) -> GlmnetFit:  # type: ignore[override]
        return GlmnetFit(**{field.name: getattr(self, field.name) for field in fields(GlmnetFit)})
