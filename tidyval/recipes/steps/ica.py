"""Components that are as independent of each other as can be."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar

import polars as pl

from tidyval.core.arguments import check_choice, check_number, check_options, check_whole
from tidyval.core.arrays import Floats
from tidyval.core.frozen import frozen
from tidyval.core.names import numbered
from tidyval.random.draws import rnorm
from tidyval.random.stream import with_seed
from tidyval.recipes.chains import step_seed
from tidyval.recipes.define import add_step
from tidyval.recipes.projections import IcaSettings, Projection, independent_components
from tidyval.recipes.specification import Recipe
from tidyval.recipes.step import Row, Training
from tidyval.recipes.steps.components import Components, ComponentStep, long_table
from tidyval.verbs.decorator import verb
from tidyval.verbs.placeholders import Tune
from tidyval.verbs.selectors import Selection

_DEFAULT_OPTIONS = {"method": "C"}
_MOST_COMPONENTS = 10_000


@frozen
class Ica(ComponentStep[Projection]):
    name = "ica"
    title = "ICA extraction with"
    follows_signs = True
    tidy_columns: ClassVar = {"terms": pl.String, "component": pl.String, "value": pl.Float64}

    options: Mapping[str, Any] | None
    seed: int

    def check(self) -> None:
        super().check()
        check_whole(self.num_comp, "num_comp", 0, _MOST_COMPONENTS)
        self._settings()

    def _settings(self) -> tuple[str, IcaSettings]:
        options = check_options(self.options, {"method": "R", **IcaSettings()._asdict()})
        return check_choice(options["method"], "method", ("R", "C")), IcaSettings(
            check_choice(options["fun"], "fun", ("logcosh", "exp")),
            check_number(options["alpha"], "alpha", 1, 2),
            check_whole(options["maxit"], "maxit"),
            check_number(options["tol"], "tol", 0),
        )

    def fit(self, x: Floats, names: Sequence[str], training: Training) -> Projection:
        count, (method, search) = min(int(self.num_comp), *x.shape), self._settings()
        with with_seed(self.seed):
            start = rnorm(count**2).reshape(count, count)
        if method == "R":
            # fastICA's R code reads the draws by column, and counts the start as an iteration.
            start, search = start.T, search._replace(maxit=search.maxit - 1)
        return independent_components(x, start, search)

    def tidy(
        self, learned: Components[Projection] | None, selected: Sequence[str], **options: Any
    ) -> pl.DataFrame:
        if learned is None:
            return super().tidy(learned, selected)
        names = numbered(self.prefix, learned.kept)
        table = long_table(selected, names, learned.model.loadings)
        return table.select(*self.tidy_columns).sort("terms", maintain_order=True)

    def untrained_rows(self) -> Iterable[Row]:
        if isinstance(self.num_comp, Tune):
            return super().untrained_rows()
        names = numbered(self.prefix, int(self.num_comp))
        return [(label, name) for label in sorted(self.labels()) for name in names]


@verb("recipes")
def step_ica(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = "predictor",
    num_comp: int = 5,
    options: Mapping[str, Any] | None = _DEFAULT_OPTIONS,
    seed: int | None = None,
    prefix: str = "IC",
    keep_original_cols: bool = False,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Replace columns by `num_comp` independent components of unit variance, found by FastICA.

    Normalise the columns first. The search starts at random from `seed`, which by default is drawn
    when the step is added. `options` takes fastICA's `fun`, `alpha`, `maxit` and `tol`, and
    `method` ("C" or "R"), which picks the start that R's code of that name would have. Each
    component's largest loading is positive.

    For `terms`, `role`, `prefix`, `keep_original_cols`, `skip` and `id`, see `recipe`.

    >>> iris = tv.data("iris")
    >>> rec = tv.recipe("Species ~ .", iris).step_ica(tv.all_numeric_predictors(), num_comp=2)
    >>> rec.prep().bake(None).columns
    ['Species', 'IC1', 'IC2']
    """
    step = Ica(
        num_comp,
        prefix,
        options,
        step_seed(seed, 10_000, 5),
        keep_original_cols=keep_original_cols,
        terms=terms,
        role=role,
        skip=skip,
        id=id,
    )
    return add_step(recipe, step)
