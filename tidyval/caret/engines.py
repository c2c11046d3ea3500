"""parsnip's engines, where caret calls the model or reads its answer in another way."""

from collections.abc import Sequence
from dataclasses import replace
from types import MappingProxyType

from tidyval.classic.fitting import Unlisted
from tidyval.core.arguments import check_flag
from tidyval.core.errors import ArgumentError
from tidyval.core.frozen import frozen
from tidyval.outcomes.predictions import Predictions, stack_predictions
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import Arguments, EngineFit, Task
from tidyval.parsnip.engines.classes import most_probable
from tidyval.parsnip.engines.kernlab import Ksvm, LinearKsvm, RadialKsvm, SvmFit
from tidyval.parsnip.engines.linear import Lm
from tidyval.parsnip.engines.linear_fit import LinearFit
from tidyval.parsnip.engines.rpart import Rpart, RpartFit


class OptionalIntercept(Unlisted, Lm):
    engine_arguments = MappingProxyType({"intercept": True})

    def fit(self, task: Task, arguments: Arguments) -> LinearFit:
        intercept = check_flag(arguments["intercept"], "intercept")
        if not intercept and any(part.contrast for block in task.blocks for part in block.parts):
            raise ArgumentError("With no intercept, give factors through a formula, not in `x`.")
        return super().fit(replace(task, intercept=intercept), arguments)


@frozen
class _Prunings(EngineFit):
    tree: RpartFit

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        trees = (self.tree.prune(each["cost_complexity"]) for each in submodels)
        return stack_predictions([tree.predict(x, [{}]) for tree in trees])


class PrunedRpart(Unlisted, Rpart):
    """A search prunes the tree of its smallest cp, and the final fit prunes a full tree."""

    def fit(self, task: Task, arguments: Arguments) -> RpartFit:
        full = super().fit(task, {**arguments, "cost_complexity": 0})
        return full.prune(arguments["cost_complexity"])

    def fit_for(
        self, task: Task, arguments: Arguments, submodels: Sequence[Arguments]
    ) -> EngineFit:
        return _Prunings(super().fit(task, arguments))


@frozen
class ProbableSvmFit(SvmFit):
    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        made = super().predict(x, submodels)
        return made if "probabilities" not in made else most_probable(made["probabilities"][0])


class ProbableSvm(Unlisted, Ksvm):
    """With a probability model, the most probable class wins, not the one with most votes."""

    def fit(self, task: Task, arguments: Arguments) -> SvmFit:
        return ProbableSvmFit(**vars(super().fit(task, arguments)))


class LinearSvm(ProbableSvm, LinearKsvm):
    pass


class RadialSvm(ProbableSvm, RadialKsvm):
    pass
