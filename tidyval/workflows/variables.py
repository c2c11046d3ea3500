"""The preprocessor that only picks columns."""

from tidyval.core.methods import VariablesVerbs
from tidyval.core.record import frozen
from tidyval.core.selectors import Selection
from tidyval.core.verbs import verb


@frozen
class Variables(VariablesVerbs):
    outcomes: Selection
    predictors: Selection

    def __repr__(self) -> str:
        return f"Outcomes: {self.outcomes!r}\nPredictors: {self.predictors!r}"


@verb("workflows")
def workflow_variables(outcomes: Selection, predictors: Selection) -> Variables:
    """Name a workflow's outcome, and its predictors among the other columns."""
    return Variables(outcomes, predictors)
