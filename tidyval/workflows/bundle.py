"""The workflow object."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias

from tidyval.core.errors import ArgumentError, listing
from tidyval.core.frozen import frozen
from tidyval.core.habits import KEEP_THE_FIT
from tidyval.parsnip.inference import Inference
from tidyval.parsnip.spec import ModelSpec
from tidyval.parsnip.training import ModelFit
from tidyval.postprocess.specification import Tailor
from tidyval.recipes.specification import Recipe
from tidyval.verbs.methods import WorkflowVerbs
from tidyval.verbs.placeholders import Tunable
from tidyval.verbs.record import Call, record_of
from tidyval.workflows.variables import Variables

if TYPE_CHECKING:
    from tidyval.workflows.molding import Mold

Preprocessor: TypeAlias = Recipe | Variables | str
"""A string is a formula."""

_MOST_LINES = 50


@frozen
class Fitted:
    """What `fit` adds to a workflow."""

    mold: "Mold"
    model: ModelFit
    tailor: Tailor | None = None


@frozen
class Workflow(WorkflowVerbs, Inference):
    """A preprocessor, a model and perhaps a postprocessor: fitted, tuned and used as one."""

    preprocessor: Preprocessor | None = None
    spec: ModelSpec | None = None
    model_formula: str | None = None
    case_weights: str | None = None
    state: Fitted | None = None
    postprocessor: Tailor | None = None
    weights_were_removed: bool = False

    @property
    def keeps_data(self) -> bool:  # type: ignore[override]
        return self.state is None

    def _as_recorded(self, call: Call) -> Call:
        """An earlier fit that was replaced or dropped would keep its data alive for nothing."""
        given = call.args[0] if call.args else None
        earlier = record_of(given) if isinstance(given, Workflow) else None
        if earlier is None or earlier.name != "fit" or not earlier.args:
            return call
        if self.state is not None and call.name != "fit":
            return call
        return replace(call, args=(earlier.args[0], *call.args[1:]))

    @property
    def needs_calibration(self) -> bool:
        return self.postprocessor is not None and self.postprocessor.requires_fit

    @property
    def model(self) -> ModelSpec:
        if self.spec is None:
            raise ArgumentError("The workflow has no model. Add one with add_model().")
        return self.spec

    @property
    def required_preprocessor(self) -> Preprocessor:
        if self.preprocessor is None:
            raise ArgumentError(
                "The workflow has no preprocessor. Add one with add_formula(), add_recipe() or "
                "add_variables()."
            )
        return self.preprocessor

    @property
    def fitted(self) -> Fitted:
        if self.state is None:
            raise ArgumentError(
                f"The workflow has not been trained. Call fit() on it. {KEEP_THE_FIT}"
            )
        return self.state

    def tunables(self) -> list[Tunable]:
        """The arguments that hold `tune()`: the model's, the recipe's, then the tailor's."""
        parts = (self.spec, self.preprocessor, self.postprocessor)
        found = [
            t
            for part in parts
            if isinstance(part, ModelSpec | Recipe | Tailor)
            for t in part.tunables()
        ]
        if repeated := [id for id, count in Counter(t.id for t in found).items() if count > 1]:
            raise ArgumentError(
                f"More than one tuned argument has the id {listing(repeated)}. "
                "Tell them apart with tune('a name')."
            )
        return found

    def with_values(self, values: Mapping[str, Any]) -> "Workflow":
        """Put values, by id, in the place of `tune()`. The result is not trained."""
        recipe = self.preprocessor
        return replace(
            self,
            preprocessor=recipe.with_values(values) if isinstance(recipe, Recipe) else recipe,
            spec=None if self.spec is None else self.spec.with_values(values),
            postprocessor=self.postprocessor and self.postprocessor.with_values(values),
            state=None,
        )

    def __repr__(self) -> str:
        preprocessor = self.preprocessor
        kind = "Formula" if isinstance(preprocessor, str) else type(preprocessor).__name__
        sections = {"Case Weights": self.case_weights, "Model": self.spec and repr(self.spec)}
        if isinstance(preprocessor, Recipe):
            count = len(preprocessor.steps)
            steps = (f"• {step.function}()" for step in preprocessor.steps)
            about = "\n".join([f"{count} Recipe Step{'s' * (count != 1)}", *steps])
        else:
            about = "" if preprocessor is None else str(preprocessor)
        if self.state is not None:
            sections["Model"] = repr(self.state.model.fit)
        if self.postprocessor is not None:
            sections["Postprocessor"] = repr(
                self.state.tailor if self.state else self.postprocessor
            )
        lines = [
            f"══ Workflow{' [trained]' * (self.state is not None)} ".ljust(60, "═"),
            f"Preprocessor: {'None' if preprocessor is None else kind}",
            f"Model: {'None' if self.spec is None else self.spec.model + '()'}",
            *["Postprocessor: tailor"] * (self.postprocessor is not None),
        ]
        for title, text in {"Preprocessor": about, **sections}.items():
            if text:
                lines += ["", f"── {title} ".ljust(60, "─"), *_shortened(text.splitlines())]
        return "\n".join(lines)


def _shortened(lines: list[str]) -> list[str]:
    extra = len(lines) - _MOST_LINES
    return lines if extra <= 0 else [*lines[:_MOST_LINES], f"... and {extra} more lines"]
