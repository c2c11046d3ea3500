"""Naive Bayes as klaR and the naivebayes package fit it, with normal or kernel densities."""

from collections.abc import Sequence

import polars as pl

from tidyval.classic.declaring import verb
from tidyval.classic.discriminant import DiscriminantPrediction
from tidyval.classic.fitting import (
    Fit,
    Table,
    best_guess,
    class_chances,
    predicted,
    read_given,
)
from tidyval.core.arguments import check_choice
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data
from tidyval.parsnip.models import naive_Bayes
from tidyval.parsnip.spec import set_engine
from tidyval.verbs.methods import KlarBayesVerbs, PackagedBayesVerbs


@frozen
class KlarBayes(KlarBayesVerbs, Fit):
    """What klaR's `NaiveBayes` returns."""


@frozen
class PackagedBayes(PackagedBayesVerbs, Fit):
    """What `naive_bayes` returns."""


@verb("klaR", name="NaiveBayes", formulas=("x", "formula"), replay="never")
def klaR_NaiveBayes(
    x: str | Table | None = None,
    grouping: Table | None = None,
    prior: Sequence[float] | None = None,
    usekernel: bool = False,
    fL: float = 0,
    *,
    formula: str | None = None,
    data: Data | None = None,
    adjust: float = 1,
) -> KlarBayes:
    """klaR's naive Bayes, by a `formula` and `data`, or by `x` and its `grouping`.

    `prior` has each class's probability, and `fL` is added to each count. With `usekernel`, a
    number's density is estimated, with its bandwidth times `adjust`.

    >>> tv.classic.klaR_NaiveBayes("Species ~ .", tv.data("iris")).predict().class_[0]
    'setosa'
    """
    spec = set_engine(
        naive_Bayes(smoothness=adjust, Laplace=fL), "klaR", usekernel=usekernel, prior=prior
    )
    return KlarBayes(*read_given(x, grouping, formula, data).with_classes().fit(spec))


@verb("naivebayes", formulas=("x", "formula"), replay="never")
def naive_bayes(
    x: str | Table | None = None,
    y: Table | None = None,
    prior: Sequence[float] | None = None,
    laplace: float = 0,
    usekernel: bool = False,
    *,
    formula: str | None = None,
    data: Data | None = None,
    adjust: float = 1,
) -> PackagedBayes:
    """The naivebayes package's model, by a `formula` and `data`, or by `x` and `y`.

    `laplace` is added to each count. See `klaR_NaiveBayes` for `prior`, `usekernel` and `adjust`.

    >>> tv.classic.naive_bayes("Species ~ .", tv.data("iris")).predict()[0]
    'setosa'
    """
    spec = naive_Bayes(smoothness=adjust, Laplace=laplace)
    spec = set_engine(spec, "naivebayes", usekernel=usekernel, prior=prior)
    return PackagedBayes(*read_given(x, y, formula, data).with_classes().fit(spec))


@verb("stats", replay="never")
def predict(
    object: KlarBayes | PackagedBayes, newdata: Table | None = None, type: str = "class"
) -> DiscriminantPrediction | pl.Series | pl.DataFrame:
    """Classes, or for `type="prob"` their chances. klaR gives both, as `lda` does."""
    made = predicted(object, newdata)
    if isinstance(object, KlarBayes):
        check_choice(type, "type", ("class",))
        return DiscriminantPrediction(best_guess(object, made), class_chances(object, made), None)
    is_class = check_choice(type, "type", ("class", "prob")) == "class"
    return (best_guess if is_class else class_chances)(object, made)
