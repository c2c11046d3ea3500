"""Distribution-free limits on how far a classifier's true error lies above its observed error."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable

import polars as pl

from tidyval.core.arguments import check_number, check_numbers, check_whole
from tidyval.core.errors import ArgumentError

_MOST_ROWS = 2**53


def generalization_bound(
    n: int | Iterable[int],
    hypotheses: int | None = None,
    vc_dim: int | None = None,
    delta: float = 0.05,
) -> pl.DataFrame:
    """The `margin` that the true error rate may exceed the one seen on `n` independent rows by.

    It holds with probability `1 - delta`. By default the classifier was fixed before the rows were
    seen, as on a test set (Hoeffding's bound). If it was chosen on them, give the number of
    `hypotheses` that it was chosen from (the union bound), or their `vc_dim` (Vapnik's bound).
    A margin of 1 says nothing.

    >>> tv.generalization_bound([1000, 10_000], hypotheses=1000)["margin"].round(3).to_list()
    [0.073, 0.023]
    """
    sizes = [check_whole(size, "n", 1, _MOST_ROWS) for size in check_numbers(n, "n")]
    return _table(sizes, *_bound(hypotheses, vc_dim, delta), delta)


def sample_size_bound(
    margin: float | Iterable[float],
    hypotheses: int | None = None,
    vc_dim: int | None = None,
    delta: float = 0.05,
) -> pl.DataFrame:
    """The fewest rows `n` for which `generalization_bound` is at most `margin`.

    >>> tv.sample_size_bound(0.02, hypotheses=1000)["n"].item()
    13246
    """
    name, margin_at = _bound(hypotheses, vc_dim, delta)

    def fewest(wanted: float) -> int:
        check_number(wanted, "margin", 0, 1, exclusive=True)
        if margin_at(_MOST_ROWS) > wanted:
            raise ArgumentError(f"A `margin` of {wanted:g} needs over 2^53 rows. Allow more.")
        return bisect_left(range(_MOST_ROWS), True, lo=1, key=lambda n: margin_at(n) <= wanted)

    return _table([fewest(m) for m in check_numbers(margin, "margin")], name, margin_at, delta)


def _bound(
    hypotheses: int | None, vc_dim: int | None, delta: float
) -> tuple[str, Callable[[int], float]]:
    surprise = -math.log(check_number(delta, "delta", 0, 1, exclusive=True))
    if vc_dim is None:
        # A count such as 2 ** 2000 has a logarithm, though it is no float.
        if not (type(hypotheses) is int and hypotheses > 0):
            hypotheses = 1 if hypotheses is None else check_whole(hypotheses, "hypotheses")
        cost = math.log(2 * hypotheses) + surprise
        return "Hoeffding" if hypotheses == 1 else "union", lambda n: math.sqrt(cost / (2 * n))
    if hypotheses is not None:
        raise ArgumentError("Give `hypotheses` or `vc_dim`, not both.")
    dimension = check_whole(vc_dim, "vc_dim")

    def margin_at(n: int) -> float:
        shattered = min(dimension, n)
        growth = shattered * (math.log(2 * n / shattered) + 1)
        return math.sqrt((growth + math.log(4) + surprise) / n)

    return "VC", margin_at


def _table(
    sizes: list[int], name: str, margin_at: Callable[[int], float], delta: float
) -> pl.DataFrame:
    margins = [min(margin_at(n), 1.0) for n in sizes]
    return pl.DataFrame({"n": sizes, "margin": margins, "delta": float(delta), "bound": name})
