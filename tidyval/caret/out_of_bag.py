"""A forest's scores on the rows that each of its trees did not see."""

import math

from tidyval.caret.summaries import Scores, postResample
from tidyval.classic.adopting import as_classic
from tidyval.classic.forests import RandomForest
from tidyval.core.frames import is_missing
from tidyval.core.intake import Vector, as_column
from tidyval.workflows.bundle import Workflow

METHODS = ("rf", "ranger")


def out_of_bag_scores(workflow: Workflow, y: Vector) -> Scores:
    forest = as_classic(workflow)
    if isinstance(forest, RandomForest) and not forest.levels:
        return {"RMSE": math.sqrt(forest.fit.prediction_error), "Rsquared": forest.fit.r_squared}
    made = forest.predicted if isinstance(forest, RandomForest) else forest.predictions
    known = ~is_missing(made)
    return postResample(made.filter(known), as_column(y, "y").filter(known))
