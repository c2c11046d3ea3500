"""How near to R's the numbers of a step or an engine can be expected to be."""

from typing import Any

from tidyval.caret.result import Train
from tidyval.core.tolerances import TOLERANCES
from tidyval.parsnip.engine import ENGINES
from tidyval.parsnip.spec import ModelSpec
from tidyval.recipes.specification import Recipe
from tidyval.tuning.results import TuneResults
from tidyval.tuning.sets import WorkflowSet

STATISTICAL = "statistical"
UP_TO_SIGN = "up to sign"


def spec_in(value: Any) -> ModelSpec | None:
    """The model that a statement specifies: in parsnip's way, or by caret's `method`."""
    spec = value.workflow.model if isinstance(value, Train) else value
    return spec if isinstance(spec, ModelSpec) else None


def own_parities(value: Any) -> frozenset[str]:
    """Names in `TOLERANCES`, `STATISTICAL` and `UP_TO_SIGN`; any object may declare a `parity`."""
    if isinstance(value, Recipe):
        signs = {UP_TO_SIGN for step in value.steps if step.up_to_sign}
        return frozenset(signs | {step.parity for step in value.steps})
    if isinstance(value, ModelSpec):
        engine = value.outside or ENGINES.get((value.model, value.engine))
        return frozenset([engine.parity] if engine else [])
    if isinstance(value, TuneResults) and ".iter" in value.candidates:
        return frozenset([STATISTICAL])
    if isinstance(value, WorkflowSet):
        return frozenset[str]().union(*(own_parities(m.result) for m in value.members.values()))
    declared = getattr(value, "parity", None)
    return frozenset([declared] if isinstance(declared, str) else [])


def tolerance_of(parities: frozenset[str]) -> float:
    """The widest tolerance among these, and at least that of equality."""
    return max(TOLERANCES[name] for name in ("equal", *parities) if name in TOLERANCES)
