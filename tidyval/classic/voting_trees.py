"""adabag's `boosting` and `bagging` of classification trees (Alfaro, Gamez and Garcia 2013)."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
import polars as pl

from tidyval.classic.declaring import verb
from tidyval.classic.fitting import read_given
from tidyval.classic.partitioning import Rpart, extract_fit_engine, rpart
from tidyval.classic.text import labelled
from tidyval.core.arguments import check_choice, check_flag, check_whole
from tidyval.core.arrays import Floats, Ints
from tidyval.core.collation import sort_strings
from tidyval.core.errors import DataError, listing
from tidyval.core.factors import codes, levels_of
from tidyval.core.frames import frame_of, from_floats
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, as_frame
from tidyval.parsnip.prediction import known_outcome
from tidyval.random.draws import sample_int
from tidyval.random.stream import current_stream
from tidyval.verbs.methods import VotingTreesVerbs
from tidyval.verbs.record import Recorded

_LEAST_ERROR = 0.001


@frozen
class Votes(Recorded):
    """The weighed `votes` for each class, their shares `prob`, and the winning `class_`.

    `observed` holds the true classes, where they are known.
    """

    row_data: ClassVar[tuple[str, ...]] = ("votes", "class_", "observed")

    votes: pl.DataFrame
    class_: pl.Series
    observed: pl.Series | None

    @property
    def prob(self) -> pl.DataFrame:
        return self.votes / self.votes.sum_horizontal()

    @property
    def confusion(self) -> pl.DataFrame | None:
        """The rows by the class that was predicted, down, and by the true one, across."""
        if self.observed is None:
            return None
        guesses, levels = sort_strings(self.class_.unique()), levels_of(self.observed.dtype)
        counts = [
            [((self.class_ == a) & (self.observed == b)).sum() for b in levels] for a in guesses
        ]
        return labelled("Predicted Class", guesses, levels, np.array(counts, np.float64))

    @property
    def error(self) -> float | None:
        if self.observed is None:
            return None
        return float((self.class_ != self.observed.cast(pl.String)).to_numpy().mean())

    def __repr__(self) -> str:
        error = "" if self.error is None else f"\nerror: {self.error:.7g}"
        return f"{self.prob.with_columns(self.class_)!r}{error}"


@frozen
class VotingTrees(VotingTreesVerbs):
    """The `trees`, the `weights` of their votes, and those votes on the training rows."""

    trees: tuple[Rpart, ...]
    weights: pl.Series
    fitted: Votes

    @property
    def votes(self) -> pl.DataFrame:
        return self.fitted.votes

    @property
    def prob(self) -> pl.DataFrame:
        return self.fitted.prob

    @property
    def class_(self) -> pl.Series:
        return self.fitted.class_

    @property
    def importance(self) -> dict[str, float]:
        """Each predictor's share, in percent, of the weighed gains of all the splits."""
        names = self.trees[0].rows.names
        totals = np.zeros(len(names))
        for tree, weight in zip(self.trees, self.weights, strict=True):
            grown = extract_fit_engine(tree).tree
            columns, gains = grown.grown.splits["column"], grown.grown.nodes["gain"]
            np.add.at(totals, columns[grown.kept_splits], weight * gains[grown.kept_splits])
        shares = dict(zip(names, (100 * totals / (totals.sum() or 1)).tolist(), strict=True))
        return {name: shares[name] for name in sort_strings(pl.Series(names))}

    def __repr__(self) -> str:
        return f"{len(self.trees)} trees that vote on {listing(self.trees[0].levels)}"


def _classes(tree: Rpart, data: pl.DataFrame) -> Ints:
    made = tree.predict(data, "class")
    assert isinstance(made, pl.Series)
    return codes(made)


def _voted(trees: Sequence[Rpart], weights: Floats, data: pl.DataFrame) -> Votes:
    levels = trees[0].levels
    votes = np.zeros((data.height, len(levels)))
    for tree, weight in zip(trees, weights, strict=True):
        votes[np.arange(data.height), _classes(tree, data)] += weight
    winners = pl.Series("class", levels).gather(votes.argmax(axis=1))
    return Votes(
        frame_of(map(from_floats, levels, votes.T)), winners, known_outcome(trees[0].model, data)
    )


def _read(formula: str, data: Data) -> tuple[pl.DataFrame, Ints]:
    given = read_given(None, None, formula, data)
    if not isinstance(given.y.dtype, pl.Enum) or given.y.has_nulls():
        raise DataError("The outcome must be a factor with no missing value. See tv.factor().")
    if given.y.is_empty():
        raise DataError("`data` has no rows.")
    # R first grows a tree on all the rows, whose folds move the stream.
    current_stream().indices(len(given.y))
    return given.frame, codes(given.y)


@verb("adabag", formulas="formula", replay="never")
def boosting(
    formula: str,
    data: Data,
    boos: bool = True,
    mfinal: int = 100,
    coeflearn: str = "Breiman",
    control: Mapping[str, Any] | None = None,
) -> VotingTrees:
    """AdaBoost with `mfinal` trees, each grown by `rpart` with the `formula`, `data` and `control`.

    With `boos`, each tree has a sample drawn by the rows' weights, and otherwise the weights
    themselves. `coeflearn` says how errors become weights: "Breiman", "Freund" or "Zhu".

    >>> len(tv.classic.boosting("Species ~ .", tv.data("iris"), mfinal=3).weights)
    3
    """
    (frame, y), trees, strengths = _read(formula, data), [], []
    rule = check_choice(coeflearn, "coeflearn", ("Breiman", "Freund", "Zhu"))
    shares = np.full(len(y), 1 / len(y))
    for _ in range(check_whole(mfinal, "mfinal")):
        if check_flag(boos, "boos"):
            rows = sample_int(len(y), replace=True, prob=shares) - 1
            tree = rpart(formula, frame[rows], control=control)
        else:
            tree = rpart(formula, frame, shares, control=control)
        is_wrong = _classes(tree, frame) != y
        others = len(tree.levels) - 1 if rule == "Zhu" else 1
        worst, error = others / (others + 1), float(shares @ is_wrong)
        error = worst - _LEAST_ERROR if error >= worst else error or _LEAST_ERROR
        strength = np.log(others * (1 - error) / error) / (2 if rule == "Breiman" else 1)
        shares = shares * np.exp(strength * is_wrong)
        shares /= shares.sum()
        trees.append(tree)
        strengths.append(strength)
    weights = np.array(strengths)
    return VotingTrees(tuple(trees), pl.Series("weights", weights), _voted(trees, weights, frame))


@verb("adabag", formulas="formula", replay="never")
def bagging(
    formula: str, data: Data, mfinal: int = 100, control: Mapping[str, Any] | None = None
) -> VotingTrees:
    """`mfinal` trees, each grown by `rpart` with the `formula` and `control` on a sample of `data`.

    >>> len(tv.classic.bagging("Species ~ .", tv.data("iris"), mfinal=3).trees)
    3
    """
    (frame, y), weights = _read(formula, data), np.ones(check_whole(mfinal, "mfinal"))
    samples = (frame[sample_int(len(y), replace=True) - 1] for _ in weights)
    trees = tuple(rpart(formula, sample, control=control) for sample in samples)
    return VotingTrees(trees, pl.Series("weights", weights), _voted(trees, weights, frame))


@verb("stats", replay="never")
def predict(object: VotingTrees, newdata: Data, newmfinal: int | None = None) -> Votes:
    """The votes of the first `newmfinal` trees, by default all, on the rows of `newdata`."""
    most = len(object.trees)
    count = most if newmfinal is None else check_whole(newmfinal, "newmfinal", 1, most)
    return _voted(object.trees[:count], object.weights.to_numpy()[:count], as_frame(newdata))
