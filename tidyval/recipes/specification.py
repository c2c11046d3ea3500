"""The recipe object, as workflows and the tuner use it."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
import polars as pl

from tidyval.core.arrays import Floats
from tidyval.core.errors import ArgumentError, listing
from tidyval.core.factors import factor_dtype, is_ordered
from tidyval.core.frames import dtypes_of, pick
from tidyval.core.frozen import frozen
from tidyval.core.row_data import LEFT_OUT, required, with_fields
from tidyval.outcomes.packed import Columns, unpacked
from tidyval.recipes.baking import (
    admit,
    finish,
    note_workflow_corrections,
    pass_through,
    to_be_filled,
    without_unseen,
)
from tidyval.recipes.printing import describe
from tidyval.recipes.statistics import incomplete_rows
from tidyval.recipes.step import Step, Training
from tidyval.recipes.training import (
    Cache,
    Progress,
    Roles,
    advance,
    is_modelled,
    naming,
    shared,
    start,
)
from tidyval.verbs.methods import RecipeVerbs
from tidyval.verbs.placeholders import Tunable, check_tuned, chosen, marked


@frozen
class Trained:
    """What `prep` adds to a recipe. `source` is the data that it was trained on."""

    progress: Progress
    factors: Mapping[str, pl.DataType]
    source: pl.DataFrame
    retained: bool = True

    row_data = ("source",)
    row_summaries = ("sizes", "column_order")

    @cached_property
    def sizes(self) -> tuple[int, int]:
        """The number of training rows, and of the incomplete ones."""
        return self.source.height, int(incomplete_rows(self.source, self.progress.inputs).sum())

    @cached_property
    def column_order(self) -> list[str]:
        """The recipe's columns, in the order that the training data had them."""
        return [name for name in self.source.columns if name in self.progress.inputs]

    def bare(self) -> "Trained":
        """Without the processed training rows."""
        full = self.progress.training
        training = Training(pl.DataFrame(schema=full.dtypes), full.roles)
        return with_fields(self, progress=replace(self.progress, training=training), retained=False)

    def _without_own_rows(self) -> "Trained":
        """The levels of a factor that nothing uses, such as an identifier, are values of rows."""
        if self.source is LEFT_OUT:
            return self
        progress, roles = self.progress, self.progress.training.roles
        read = {name for trained in progress.steps for name in trained.reads}
        used = read | {name for name, held in roles.items() if is_modelled(held)}
        kinds = {**progress.training.dtypes, **progress.inputs}.items()
        unused = {n: pl.String() for n, kind in kinds if n not in used and kind == pl.Enum}
        schema = {name: unused.get(name, kind) for name, kind in progress.training.dtypes.items()}
        progress = replace(
            progress,
            inputs={name: unused.get(name, kind) for name, kind in progress.inputs.items()},
            training=Training(pl.DataFrame(schema=schema), roles),
        )
        factors = {name: kind for name, kind in self.factors.items() if name not in unused}
        return with_fields(self, progress=progress, factors=factors, retained=False)


@frozen
class Recipe(RecipeVerbs):
    """Columns with their roles, and the steps that prepare them for a model.

    `template` is the data that the recipe was defined with. `optional_roles` are the roles whose
    columns new data may lack. A stored recipe has an empty template, and `template_rows`.
    """

    template: pl.DataFrame
    roles: Roles
    steps: tuple[Step[Any], ...] = ()
    strings_as_factors: bool | None = None
    optional_roles: frozenset[str] = frozenset({"outcome", "case_weights"})
    state: Trained | None = None
    template_rows: int | None = None

    @property
    def keeps_data(self) -> bool:  # type: ignore[override]
        return self.state is None

    def _without_own_rows(self) -> Self:
        if self.template_rows is not None:
            return super()._without_own_rows()
        schema = {
            name: factor_dtype([], is_ordered(kind)) if isinstance(kind, pl.Enum) else kind
            for name, kind in dtypes_of(pick(self.template, self.roles)).items()
        }
        empty = pl.DataFrame(schema=schema)
        return with_fields(self, template=empty, template_rows=self.template.height, _call=None)

    def tunables(self) -> list[Tunable]:
        """The arguments that hold `tune()`."""
        return [
            Tunable(id, name.rstrip("_"), "recipe", step.function, str(step.id))
            for step in self.steps
            for name, id in marked(step.arguments).items()
        ]

    def with_values(self, values: Mapping[str, Any]) -> "Recipe":
        """Put values, by id, in the place of `tune()`. The other steps keep their identity."""
        steps = []
        for step in self.steps:
            if found := chosen(step.arguments, values):
                with naming(step):
                    step = replace(step, **found, _lineage=(*step._lineage, repr(found)))
            steps.append(step)
        return replace(self, steps=tuple(steps))

    def trained_on(
        self, frame: pl.DataFrame, cache: Cache | None = None, packs: bool = False
    ) -> "Recipe":
        """Train every step afresh. Recipes given the same frame and cache share leading steps.

        With `packs`, many indicators or counts are held sparsely.
        """
        convert = self.strings_as_factors is not False
        terms = (term for step in self.steps if step.reads_documents for term in step.terms)
        documents = tuple(term for term in terms if isinstance(term, str))
        begin = partial(start, frame, self.roles, convert, documents)
        return self.continued(
            shared(cache, (frame, self.roles), (convert, documents), begin), frame, cache, packs
        )

    def continued(
        self,
        progress: Progress,
        source: pl.DataFrame,
        cache: Cache | None = None,
        packs: bool = False,
    ) -> "Recipe":
        """Train the steps that come after those of `progress`, which began with `source`."""
        check_tuned(self.tunables(), "prep a recipe")
        for step in self.steps[len(progress.steps) :]:
            train = partial(advance, progress, step, packs)
            progress = shared(cache, (progress,), (step._lineage, packs), train)
        progress.check_no_text(
            [name for name, held in progress.training.roles.items() if is_modelled(held)]
        )
        dtypes = progress.training.dtypes.items()
        factors = {name: dtype for name, dtype in dtypes if isinstance(dtype, pl.Enum)}
        return replace(self, state=Trained(progress, factors, source))

    @property
    def is_trained(self) -> bool:
        return self.state is not None and len(self.state.progress.steps) == len(self.steps)

    def require_trained(self) -> Trained:
        if self.state is None or not self.is_trained:
            raise ArgumentError(
                "The recipe has not been trained. Call prep() on it, and use what that returns."
            )
        return self.state

    @property
    def training(self) -> pl.DataFrame:
        """The processed training rows."""
        required(self.require_trained().source)
        if not self.require_trained().retained:
            raise ArgumentError("The training rows were not kept. Use prep(retain=True).")
        return self.require_trained().progress.training.data

    @property
    def predictors(self) -> tuple[str, ...]:
        return self.require_trained().progress.training.with_role("predictor")

    @property
    def outcomes(self) -> tuple[str, ...]:
        return self.require_trained().progress.training.with_role("outcome")

    @property
    def case_weights(self) -> str | None:
        return next(iter(self.require_trained().progress.training.with_role("case_weights")), None)

    def applied_to(
        self, frame: pl.DataFrame, cache: Cache | None = None, *, for_prediction: bool
    ) -> pl.DataFrame:
        """Process new rows. For a prediction, they come back one per row in the order given."""
        return unpacked(self.processed(frame, cache, for_prediction, packs=False))

    def processed(
        self, frame: pl.DataFrame, cache: Cache | None, for_prediction: bool, packs: bool
    ) -> Columns:
        """`applied_to`, with `packs` as in `trained_on`."""
        progress = self.require_trained().progress
        enter = partial(admit, frame, progress, self.roles, self.optional_roles)
        batch = shared(cache, (frame, progress.inputs), self.optional_roles, enter)
        if for_prediction:
            note_workflow_corrections(frame, batch, progress.steps, self.roles)
        if filled := to_be_filled(batch, progress.steps):
            batch = shared(
                cache, (batch,), filled, partial(without_unseen, batch, filled, progress)
            )
        for trained in progress.steps:
            apply = partial(pass_through, batch, trained, for_prediction, packs)
            batch = shared(cache, (batch, trained), (for_prediction, packs), apply)
        return finish(batch, self.require_trained().factors, progress.training.roles)

    def check_for_workflow(self) -> None:
        """Refuse a trained recipe that leaks the outcome, or leaves new rows on another scale."""
        steps = self.require_trained().progress.steps
        needed = set(self.predictors)
        for trained in reversed(steps):
            if not trained.step.skip:
                needed.update(trained.reads)
            elif changed := [name for name in trained.others if name in needed]:
                raise ArgumentError(
                    f"{trained.step.function}() changes {listing(changed)} in the training rows, "
                    "but `skip=True` would leave new rows unchanged, and their predictions wrong. "
                    "Remove `skip=True`."
                )
        if any(trained.others and not trained.step.skip for trained in steps):
            self._check_outcome_is_not_needed()

    def _check_outcome_is_not_needed(self) -> None:
        progress = self.require_trained().progress
        schema = {n: t for n, t in progress.inputs.items() if "outcome" not in self.roles[n]}
        made = set(self.applied_to(pl.DataFrame(schema=schema), for_prediction=True).columns)
        lost = set(self.predictors) - made
        for trained in progress.steps:
            if leaks := [name for name in trained.added if name in lost]:
                raise ArgumentError(
                    f"{trained.step.function}() computes the predictors {listing(leaks)} from the "
                    "outcome, which new rows do not have. Leave the outcome out of this step."
                )

    def to_original_scale(self, outcome: str, values: Floats) -> Floats:
        """Undo the steps that changed an outcome, last first."""
        for trained in reversed(self.require_trained().progress.steps):
            if outcome in trained.outcomes:
                with naming(trained.step), np.errstate(all="ignore"):
                    values = trained.step.invert(trained.learned, outcome, values)
        return values

    def __repr__(self) -> str:
        if self.state is None:
            return describe(self.roles, self.steps, (), None)
        return describe(self.roles, self.steps, self.state.progress.steps, self.state.sizes)
