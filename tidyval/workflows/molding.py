"""Training a workflow's preprocessor, and passing new rows through it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from tidyval.core.arrays import Floats
from tidyval.core.errors import ArgumentError, DataError, listing
from tidyval.core.frames import check_rows, get_column, pick
from tidyval.core.frozen import frozen
from tidyval.core.weights import warn_of_unused_weights, weights_columns, weights_kind
from tidyval.outcomes.absent import NoOutcome
from tidyval.outcomes.packed import Columns, column_of, loose_part, only
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.encoder import Encoder
from tidyval.parsnip.engine import Takes
from tidyval.parsnip.training import Training, observed, prepare_formula, prepare_xy
from tidyval.recipes.specification import Recipe
from tidyval.rlang.formula import Design, parse_formula
from tidyval.verbs.selectors import Selectable, resolve
from tidyval.workflows.bundle import Workflow
from tidyval.workflows.variables import Variables

Cache = dict[Any, Any] | None


@frozen
class Mold:
    """A trained preprocessor: the way from raw rows to what the engine reads.

    A workflow's formula is the `encoder` itself, unless the model has a formula of its own: then
    it is `design`. `outcome` is the outcome's name after the recipe or the design. `upstream` is
    a formula that made the outcome before the workflow saw it, as caret's does.
    """

    encoder: Encoder
    outcome: str
    recipe: Recipe | None = None
    design: Design | None = None
    upstream: Design | None = None

    @property
    def works_by_row(self) -> bool:
        """Whether rows come out the same whichever others come with them."""
        return self.recipe is None or all(step.works_by_row for step in self.recipe.steps)

    def processed(self, data: pl.DataFrame, cache: Cache = None) -> Columns:
        """The rows as the encoder takes them, one for each row given."""
        if self.recipe is not None:
            return self.recipe.processed(data, cache, True, packs=self.encoder.is_sparse)
        return data if self.design is None else _expanded(self.design, data)

    def predictors(self, data: pl.DataFrame) -> Predictors:
        return self.encoder.encode(self.processed(data))

    def truth(self, processed: Columns) -> pl.Series | None:
        """The outcome on the scale that the model predicts, if the rows have it."""
        design = self.encoder.design
        if not self.outcome:
            return NoOutcome.stand_in(processed.height)
        if design is None or design.response is None:
            return column_of(processed, self.outcome)
        return design.known_outcome(processed)

    @property
    def outcome_source(self) -> str | None:
        """The one column that the preprocessor changes to get the outcome, if it does."""
        designs = (each for each in (self.encoder.design, self.design) if each is not None)
        responses = [design.response for design in designs if design.response is not None]
        steps = () if self.recipe is None else self.recipe.require_trained().progress.steps
        if not any(each.expression for each in responses) and not any(
            self.outcome in step.outcomes for step in steps
        ):
            return None
        sources = responses[-1].needs if responses else (self.outcome,)
        return sources[0] if len(sources) == 1 else None

    def original_outcome(self, data: pl.DataFrame) -> pl.Series | None:
        """The `outcome_source`, if it holds numbers."""
        source = self.outcome_source
        column = None if source is None else data.get_column(source, default=None)
        return column if column is not None and column.dtype.is_numeric() else None

    def to_original_scale(self, values: Floats) -> Floats:
        """Undo what the formulas and the recipe did to the outcome."""
        for design in (self.encoder.design, self.design):
            if design is not None:
                values = design.to_original_scale(values)
        if self.recipe is not None:
            values = self.recipe.to_original_scale(self.outcome, values)
        return values if self.upstream is None else self.upstream.to_original_scale(values)


def _expanded(design: Design, data: pl.DataFrame) -> pl.DataFrame:
    predictors, outcome = design.predictors(data).to_frame(), design.known_outcome(data)
    return predictors if outcome is None else predictors.hstack([outcome])


def _one_outcome(workflow: Workflow, names: Sequence[str], owner: str) -> str:
    """Its name, which is empty for a model that learns from no outcome.

    The model's own formula may make one outcome of several columns, as `Surv` does.
    """
    if not names and workflow.model.outcome_kind is NoOutcome:
        return ""
    if not names or (len(names) > 1 and workflow.model_formula is None):
        raise ArgumentError(
            f"A model needs one outcome, but {owner} {listing(names)}. Name a single column."
        )
    return names[0]


def _weights(workflow: Workflow, data: pl.DataFrame) -> pl.Series | None:
    if workflow.case_weights is None:
        return None
    column = get_column(data, workflow.case_weights, "add_case_weights")
    if weights_kind(column.dtype) is None:
        raise DataError(
            f"Column {column.name!r} is not marked as case weights. "
            "Convert it with importance_weights() or frequency_weights()."
        )
    return column


def check_weights_are_added(workflow: Workflow, data: pl.DataFrame) -> None:
    is_decided = workflow.case_weights is not None or workflow.weights_were_removed
    if not is_decided and (names := weights_columns(data)):
        warn_of_unused_weights(names, f"Call add_case_weights({names[0]!r})")


def mold(workflow: Workflow, data: pl.DataFrame, cache: Cache = None) -> tuple[Mold, Training]:
    """Train the preprocessor, and encode the training rows for the workflow's engine."""
    spec, preprocessor = workflow.model, workflow.required_preprocessor
    check_rows(data)
    weights, recipe, design = _weights(workflow, data), None, None
    if not isinstance(preprocessor, Recipe) and (marked := weights_columns(data)):
        data = pick(data, (name for name in data.columns if name not in marked))
    if isinstance(preprocessor, Recipe):
        if preprocessor.strings_as_factors is None and Takes.TEXT in spec.implementation().takes:
            preprocessor = replace(preprocessor, strings_as_factors=False)
        packs = workflow.model_formula is None and spec.implementation().encoding.sparse
        recipe = preprocessor.trained_on(data, cache, packs)
        recipe.check_for_workflow()
        rows, predictors = recipe.require_trained().progress.training.rows, list(recipe.predictors)
        data, picked = loose_part(rows), list(recipe.outcomes)
        outcome = _one_outcome(workflow, picked, "the recipe leaves")
        if weights is not None and weights.name != recipe.case_weights:
            raise DataError(
                f"The recipe does not keep the case weights {weights.name!r}. Include that column "
                "in the recipe's formula, and in no step that drops it."
            )
        weights = _weights(workflow, data)
    elif isinstance(preprocessor, Variables):
        picked = resolve(preprocessor.outcomes, Selectable(data))
        outcome = _one_outcome(workflow, picked, "`outcomes` picks")
        others = pick(data, (name for name in data.columns if name not in picked))
        predictors = resolve(preprocessor.predictors, Selectable(others))
    elif workflow.model_formula is None:
        training = prepare_formula(spec, preprocessor, data, weights, route="xy")
        return Mold(training.encoder, training.target.name), training
    else:
        indicators = spec.checked_engine().encoding.indicators
        design = parse_formula(preprocessor).learn(
            data, indicators, mold_intercept=indicators == "traditional"
        )
        outcome, predictors = observed(design, data).name, list(design.names)
        data, picked = _expanded(design, data), [outcome]
    if workflow.model_formula is None:
        rows = data if recipe is None else rows
        y = column_of(rows, outcome) if outcome else None
        y = NoOutcome.stand_in(rows.height) if y is None else y
        training = prepare_xy(spec, only(rows, predictors), y, weights)
    else:
        columns = pick(data, filter(None, [*picked, *predictors]))
        training = prepare_formula(spec, workflow.model_formula, columns, weights)
    return Mold(training.encoder, outcome, recipe, design), training
