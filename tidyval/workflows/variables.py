"""The preprocessor that only picks columns."""

from collections.abc import Sequence

from tidyval.core.frozen import frozen
from tidyval.verbs.decorator import verb
from tidyval.verbs.methods import VariablesVerbs
from tidyval.verbs.selectors import Selection


@frozen
class Variables(VariablesVerbs):
    outcomes: Selection
    predictors: Selection

    @property
    def is_by_name(self) -> bool:
        """Whether it lists its columns. A selector may go by their values."""
        parts = (self.outcomes, self.predictors)
        return all(isinstance(p, Sequence) and all(isinstance(n, str) for n in p) for p in parts)

    def __repr__(self) -> str:
        return f"Outcomes: {self.outcomes!r}\nPredictors: {self.predictors!r}"


@verb("workflows")
def workflow_variables(outcomes: Selection, predictors: Selection) -> Variables:
    """Name a workflow's outcome, and its predictors among the other columns.

    `outcomes` and `predictors` are names or selectors.

    >>> cars = tv.data("mtcars")
    >>> flow = tv.workflow(tv.workflow_variables("mpg", tv.starts_with("d")), tv.linear_reg())
    >>> flow.fit(cars).tidy()["term"].to_list()
    ['(Intercept)', 'disp', 'drat']
    """
    return Variables(outcomes, predictors)
