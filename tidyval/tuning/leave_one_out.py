"""Leave-one-out for least squares from a single fit: a row's error is its residual / (1 - h)."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tidyval.core.arrays import Floats
from tidyval.core.errors import collect_warnings
from tidyval.outcomes.outcome import Outcome
from tidyval.outcomes.predictions import Predictions
from tidyval.parsnip.engines.linear_fit import LinearFit
from tidyval.parsnip.training import fit_training
from tidyval.recipes.specification import Recipe
from tidyval.rlang.formula import parse_formula
from tidyval.rlang.syntax.nodes import Apply, Node
from tidyval.rlang.syntax.walk import summands
from tidyval.tuning.encoded import is_fixed
from tidyval.tuning.execute import FAILURES, Batch, HeldOut, Report
from tidyval.tuning.results import Search
from tidyval.workflows.bundle import Workflow
from tidyval.workflows.molding import Mold, mold

# Steps whose value for a row does not depend on the other rows.
_FIXED_STEPS = {"log", "sqrt", "inverse", "logit", "invlogit", "relu", "ratio", "interact", "dummy"}
# Steps that learn, but with an intercept only choose another basis for the same columns.
_BASIS_STEPS = {"center", "scale", "normalize", "poly"}
# Nearer to 1 than this, the row decides a coefficient alone, and must really be left out.
_MOST_LEVERAGE = 1 - 1e-6


def _is_polynomial(node: Node) -> bool:
    return isinstance(node, Apply) and node.name == "poly" and all(map(is_fixed, node.operands))


def _learns_nothing_that_matters(workflow: Workflow) -> bool:
    preprocessor = workflow.preprocessor
    if isinstance(preprocessor, str):
        formula = parse_formula(preprocessor)
        terms = summands(formula.right)
        return is_fixed(formula.left) and all(is_fixed(t) or _is_polynomial(t) for t in terms)
    if not isinstance(preprocessor, Recipe):
        return True
    names = [step.name for step in preprocessor.steps]
    while names and (names[-1] in _BASIS_STEPS or names[-1] == "dummy"):
        names.pop()
    polynomials = sum(step.name == "poly" for step in preprocessor.steps)
    return set(names) <= _FIXED_STEPS and polynomials <= 1


def _left_out(search: Search, values: Mapping[str, Any]) -> tuple[Mold, Outcome, Floats] | None:
    """The outcome and each row's prediction by the fit without it; NaN where that needs a refit."""
    workflow = search.workflow.with_values(values)
    with collect_warnings() as warnings:
        try:
            trained, training = mold(workflow, search.resamples.data)
            fit = fit_training(workflow.model, training).fit
        except FAILURES:
            return None
    steps = trained.recipe.state.progress.steps if trained.recipe and trained.recipe.state else ()
    scales_outcome = any(each.outcomes and each.step.name in _BASIS_STEPS for each in steps)
    if warnings or scales_outcome or training.kept is not None or not isinstance(fit, LinearFit):
        return None
    room = np.where(fit.leverages < _MOST_LEVERAGE, 1 - fit.leverages, np.nan)
    return trained, training.task.y, training.task.y.values - fit.residuals / room


def shortcut_reports(search: Search, candidates: Mapping[int, Mapping[str, Any]]) -> list[Report]:
    """The reports of those resamples that need no fit of their own; often none, or all."""
    workflow, spec = search.workflow, search.workflow.model
    is_plain_lm = (spec.engine, spec.outside, workflow.model_formula, workflow.case_weights)
    if (
        search.resamples.kind != "loo_cv"
        or is_plain_lm != ("lm", None, None, None)
        or workflow.postprocessor is not None
        or search.control.extract is not None
        or search.metrics.group_columns
        or not _learns_nothing_that_matters(workflow)
    ):
        return []
    fits = [fit for values in candidates.values() if (fit := _left_out(search, values))]
    if len(fits) < len(candidates):
        return []
    molds, truths, predicted = zip(*fits, strict=True)
    if any((truth.values != truths[0].values).any() for truth in truths):
        return []
    numbers, usable = np.array(list(candidates)), ~np.asarray(np.isnan(predicted).any(axis=0))
    whole = HeldOut(truths[0], Predictions(numeric=np.array(predicted)), None, {})
    original = whole.on_original_scale(molds[0], search.resamples.data)

    def batch(resample: int, held_out: HeldOut, original: HeldOut | None = None) -> Batch:
        one = held_out.rows(search.resamples.members[resample].out_id)
        restored = None if original is None else batch(resample, original)
        return Batch(resample, numbers, [], one, one.truth.scale, restored)

    return [
        Report(resample, [batch(resample, whole, original)])
        for resample, split in enumerate(search.resamples.members)
        if usable[split.out_id[0]]
    ]
