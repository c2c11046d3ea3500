"""e1071's `naiveBayes`."""

from functools import cached_property

import numpy as np
import polars as pl

from tidyval.classic.declaring import verb
from tidyval.classic.fitting import Fit, Table, best_guess, class_chances, predicted, read_given
from tidyval.classic.text import frame_lines, labelled, named_lines
from tidyval.core.arguments import check_choice
from tidyval.core.factors import LOGICAL_LEVELS
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data
from tidyval.parsnip.engines.naive_bayes import LevelChances, NaiveBayesFit
from tidyval.parsnip.models import naive_Bayes
from tidyval.parsnip.spec import set_args
from tidyval.parsnip.stats_subset import Subset
from tidyval.parsnip.training import fit_training
from tidyval.verbs.methods import NaiveBayesVerbs


@frozen
class NaiveBayes(NaiveBayesVerbs, Fit):
    """`apriori` counts each class's rows, and `columns` has each predictor's levels, if any.

    `tables` has a frame for each predictor, with a row for each class: the chances of a factor's
    levels, or a number's mean and standard deviation.
    """

    apriori: dict[str, int]
    columns: dict[str, tuple[str, ...]]

    @cached_property
    def tables(self) -> dict[str, pl.DataFrame]:
        fit, tables, place = self.model.fit, {}, 0
        assert isinstance(fit, NaiveBayesFit)
        for at, (name, levels) in enumerate(self.columns.items()):
            if at in fit.tables:
                rows = [each.chances for each in fit.tables[at] if isinstance(each, LevelChances)]
                columns, values = levels or LOGICAL_LEVELS, np.array(rows)
            else:
                values = np.array([(each.means[place], each.sds[place]) for each in fit.normals])
                columns, place = ("mean", "sd"), place + 1
            tables[name] = labelled("class", list(self.apriori), columns, values)
        return tables

    def __repr__(self) -> str:
        total = sum(self.apriori.values())
        lines = ["Naive Bayes Classifier for Discrete Predictors", "", "A-priori probabilities:"]
        lines += named_lines({level: count / total for level, count in self.apriori.items()})
        lines += ["", "Conditional probabilities:"]
        for name, table in self.tables.items():
            lines += [name, *frame_lines(table), ""]
        return "\n".join(lines).rstrip()


@verb("e1071", formulas=("x", "formula"), rows="subset")
def naiveBayes(
    x: str | Table | None = None,
    y: Table | None = None,
    laplace: float = 0,
    *,
    formula: str | None = None,
    data: Data | None = None,
    subset: Subset | None = None,
) -> NaiveBayes:
    """Naive Bayes with normal numbers, by a formula and `data`, or by `x` and `y`.

    `laplace` is added to each count in a factor's table. A missing predictor is passed over.

    >>> tv.classic.naiveBayes("Species ~ .", tv.data("iris")).tables["Petal.Width"]["mean"][0]
    0.24...
    """
    spec = set_args(naive_Bayes(Laplace=laplace), usekernel=False)
    training = read_given(x, y, formula, data, subset).with_classes().training(spec)
    model, rows, outcome = fit_training(spec, training), training.task.x, training.task.y
    columns = {name: rows.levels.get(at, ()) for at, name in enumerate(rows.names)}
    counts = dict(zip(outcome.levels, np.bincount(outcome.values).tolist(), strict=True))
    return NaiveBayes(model, rows, counts, columns)


@verb("stats")
def predict(object: NaiveBayes, newdata: Table, type: str = "class") -> pl.Series | pl.DataFrame:
    """Each row's class, or with `type="raw"` a frame of its probabilities."""
    wants_class = check_choice(type, "type", ("class", "raw")) == "class"
    return (best_guess if wants_class else class_chances)(object, predicted(object, newdata))
