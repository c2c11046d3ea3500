"""Principal components, of the columns themselves or under a kernel."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_flag, check_number, check_options
from tidyval.core.arrays import Floats
from tidyval.core.corrections import note_correction
from tidyval.core.errors import DataError, listing
from tidyval.core.frames import to_matrix
from tidyval.core.frozen import frozen
from tidyval.recipes.define import add_step
from tidyval.recipes.projections import (
    KernelProjection,
    Projection,
    kernel_components,
    note_equal_variances,
    principal_axes,
    root_mean_squares,
)
from tidyval.recipes.redundancy import centred
from tidyval.recipes.specification import Recipe
from tidyval.recipes.step import Training
from tidyval.recipes.steps.components import Components, ComponentStep, long_table
from tidyval.verbs.decorator import verb
from tidyval.verbs.selectors import Selection

_OPTIONS = {"center": False, "scale.": False}
_VARIANCES = ("variance", "cumulative variance", "percent variance", "cumulative percent variance")
_SMALL_VARIANCE = 1e-4


@dataclass(frozen=True, eq=False)
class PrincipalComponents(Projection):
    """Every component, with its standard deviation."""

    sdev: Floats = field(kw_only=True)

    @property
    def shares(self) -> Floats:
        """Each component's share of the total variance."""
        relative: Floats = (self.sdev / self.sdev[0]) ** 2
        return relative / float(relative.sum())


@frozen
class Pca(ComponentStep[PrincipalComponents]):
    name = "pca"
    title = "PCA extraction with"
    tidy_columns: ClassVar = {"terms": pl.String, "value": pl.Float64, "component": pl.String}
    tidy_options = ("type",)

    threshold: float | None
    options: Mapping[str, bool] | None

    def check(self) -> None:
        super().check()
        if self.threshold is not None:
            check_number(self.threshold, "threshold", 0, 1)
        for name, value in check_options(self.options, _OPTIONS).items():
            check_flag(value, name)

    def matrix(self, columns: list[pl.Series], training: Training) -> Floats:
        if training.weights is None:
            return super().matrix(columns, training)
        return to_matrix(columns, len(columns[0]))

    def fit(self, x: Floats, names: Sequence[str], training: Training) -> PrincipalComponents:
        options, weights = check_options(self.options, _OPTIONS), training.weights
        center = scale = None
        if weights is not None:
            # As in R, a weighted covariance is that of the complete rows.
            complete = ~np.isnan(x).any(axis=1)
            x, weights = x[complete], weights[complete]
        if weights is not None and np.count_nonzero(weights) < 2:
            raise DataError("Fewer than two complete rows have any weight. Check the case weights.")
        if options["center"] or weights is not None:
            x, means = centred(x, weights)
            center = means if options["center"] else None
        if weights is not None:
            shares = weights / weights.sum()
            x *= np.sqrt(shares * (len(x) - 1) / (1 - shares @ shares))[:, None]
            if any(options.values()):
                note_correction("PCA options hold with case weights too")
        if options["scale."]:
            scale = root_mean_squares(x)
            if flat := [names[at] for at in np.flatnonzero(scale == 0).tolist()]:
                raise DataError(
                    f"The constant {listing(flat)} cannot be scaled. Put step_zv() first."
                )
            x = x / scale
        rotation, sdev = principal_axes(x)
        if weights is not None:
            from scipy.linalg import eigh

            # R takes the weighted covariance's eigenvectors, and so has their signs.
            unit = x / (np.abs(x).max() or 1)
            turned = eigh(unit.T @ unit, driver="evr")[1][:, ::-1][:, : len(sdev)]
            rotation = rotation * np.where((turned * rotation).sum(axis=0) < 0, -1, 1)
        model = PrincipalComponents(rotation, center, scale, sdev=sdev)
        note_equal_variances(sdev[: self.how_many(model) + 1] ** 2)
        return model

    def how_many(self, model: PrincipalComponents) -> int:
        if not model.sdev[0]:
            return 0
        if self.threshold is None:
            return super().how_many(model)
        if self.threshold == 1:
            note_correction("a PCA threshold of 1 is reached despite rounding")
        return int(np.argmax(model.shares.cumsum() >= self.threshold - 1e-14)) + 1

    def tidy(
        self,
        learned: Components[PrincipalComponents] | None,
        selected: Sequence[str],
        **options: Any,
    ) -> pl.DataFrame:
        kind = check_choice(options.get("type", "coef"), "type", ("coef", "variance"))
        if learned is None:
            return super().tidy(learned, selected)
        model, numbers = learned.model, range(1, len(learned.model.sdev) + 1)
        if kind == "coef":
            table = long_table([f"PC{n}" for n in numbers], selected, model.loadings.T)
            return table.select(terms="component", value="value", component="terms")
        variances, percents = model.sdev**2, 100 * model.shares
        values = np.array([variances, variances.cumsum(), percents, percents.cumsum()])
        return long_table(_VARIANCES, numbers, values)


@verb("recipes")
def step_pca(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = "predictor",
    num_comp: int = 5,
    threshold: float | None = None,
    options: Mapping[str, bool] | None = None,
    prefix: str = "PC",
    keep_original_cols: bool = False,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Replace columns by their first `num_comp` principal components.

    With `threshold`, keep instead as many as hold that share of the variance. As in R, the columns
    are neither centred nor scaled: put `step_normalize` first, or give
    `options={"center": True, "scale.": True}`. The components have R's signs, which can change
    with the order of the rows. `tidy` shows the loadings, or with
    `type="variance"` the variances.

    For `terms`, `role`, `prefix`, `keep_original_cols`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"a": [1, 2, 3, 4], "b": [2, 1, 5, 4]})
    >>> rec = tv.recipe("~ .", data).step_pca("a", "b", num_comp=1).prep()
    >>> rec.bake(None)["PC1"].round(3).to_list()
    [-2.187, -2.029, -5.78, -5.621]
    """
    step = Pca(
        num_comp,
        prefix,
        threshold,
        options,
        keep_original_cols=keep_original_cols,
        terms=terms,
        role=role,
        skip=skip,
        id=id,
    )
    return add_step(recipe, step)


@frozen
class KernelPca(ComponentStep[KernelProjection]):
    name = "kpca_rbf"
    title = "RBF kernel PCA extraction with"

    sigma: float

    def check(self) -> None:
        super().check()
        check_number(self.sigma, "sigma", 0, exclusive=True)

    def matrix(self, columns: list[pl.Series], training: Training) -> Floats:
        return to_matrix(columns, len(columns[0]))

    def fit(self, x: Floats, names: Sequence[str], training: Training) -> KernelProjection:
        complete = x[~np.isnan(x).any(axis=1)]
        if not len(complete):
            raise DataError(f"No row has all of {listing(names)}. Impute them first.")
        model = kernel_components(complete, int(self.num_comp), self.sigma)
        if (model.variances < _SMALL_VARIANCE).any():
            self.warn(
                "Some components have next to no variance. Lower `num_comp` or change `sigma`."
            )
        return model


@verb("recipes")
def step_kpca_rbf(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = "predictor",
    num_comp: int = 5,
    sigma: float = 0.2,
    prefix: str = "kPC",
    keep_original_cols: bool = False,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Replace columns by principal components under the kernel `exp(-sigma * distance ** 2)`.

    Normalise the columns first. Rows with a missing value are not learned from, and get missing
    components. Memory grows with the square of the training rows, and over 32,768 are refused.

    For `terms`, `role`, `prefix`, `keep_original_cols`, `skip` and `id`, see `recipe`.

    >>> iris = tv.data("iris")
    >>> rec = tv.recipe("Species ~ .", iris).step_kpca_rbf(tv.all_predictors(), num_comp=2)
    >>> rec.prep().bake(None).columns
    ['Species', 'kPC1', 'kPC2']
    """
    step = KernelPca(
        num_comp,
        prefix,
        sigma,
        keep_original_cols=keep_original_cols,
        terms=terms,
        role=role,
        skip=skip,
        id=id,
    )
    return add_step(recipe, step)
