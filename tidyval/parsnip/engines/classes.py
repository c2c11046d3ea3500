"""What several classifiers do alike."""

import numpy as np

from tidyval.core.arguments import check_numbers
from tidyval.core.arrays import Floats, Ints
from tidyval.core.errors import ArgumentError, DataError, listing
from tidyval.outcomes.outcome import Outcome
from tidyval.outcomes.predictions import Predictions


def class_rows(y: Outcome) -> list[Ints]:
    return [np.flatnonzero(y.values == at) for at in range(len(y.levels))]


def class_priors(y: Outcome, prior: object = None) -> Floats:
    """The `prior` argument, or else each class's share of the rows."""
    counts = np.bincount(y.values)
    if prior is None:
        return np.asarray(counts / len(y.values))
    shares = np.array(check_numbers(prior, "prior", 0, 1))
    if len(shares) != len(counts) or abs(shares.sum() - 1) > 5e-6:
        raise ArgumentError(
            f"`prior` must sum to 1, with a share for each of {listing(y.levels)} in turn."
        )
    return shares


def softmax(scores: Floats) -> Floats:
    """Probabilities from their logarithms, which may be off by a constant in each row."""
    highest = scores.max(axis=-1, keepdims=True)
    if not np.isfinite(highest).all():
        raise DataError("Some rows are too far from the training data to give probabilities.")
    shares: Floats = np.exp(scores - highest)
    shares /= shares.sum(axis=-1, keepdims=True)
    return shares


def most_probable(probabilities: Floats) -> Predictions:
    """One model's predictions. Of equally probable classes, the first wins."""
    return Predictions(
        classes=probabilities.argmax(axis=1)[None], probabilities=probabilities[None]
    )
