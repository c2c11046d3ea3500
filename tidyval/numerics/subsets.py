"""The columns of each number that fit best by least squares.

Each search takes R of the QR decomposition of the centred columns, with Q'y beside it. It returns
a table with a row for each size from one up, which marks the chosen columns.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import lapack

from tidyval.core.arrays import Bools, Floats, Ints
from tidyval.core.compiling import instant_kernel, kernel


def refactored(triangle: Floats, columns: Sequence[int] | Ints) -> Floats:
    """R for these columns and then the outcome. What lies below its diagonal is not part of it."""
    factored: Floats = lapack.dgeqrf(triangle.T.take([*columns, -1], 0).T, overwrite_a=True)[0]
    return factored[: len(columns) + 1]


def coefficients_of(triangle: Floats, columns: Sequence[int]) -> Floats:
    """Those of the outcome on these columns."""
    root = refactored(triangle, columns)[: len(columns)]
    solved: Floats = lapack.dtrtrs(root[:, :-1], root[:, -1])[0]
    return solved


def _leading(order: Ints, columns: int, most: int) -> Bools:
    places = np.full(columns, columns)
    places[order] = np.arange(len(order))
    return places < np.arange(1, min(most, len(order)) + 1)[:, None]


def forward(triangle: Floats, most: int) -> Bools:
    """Add the column that helps most, until there are `most` or the rest are aliased."""
    left, order = triangle.copy(), list[int]()
    least = 1e-14 * (triangle[:, :-1] ** 2).sum(axis=0)
    while len(order) < most:
        sizes = np.einsum("ij,ij->j", left[:, :-1], left[:, :-1])
        usable = np.flatnonzero(sizes > least)
        if not len(usable):
            break
        best = usable[((left[:, -1] @ left[:, usable]) ** 2 / sizes[usable]).argmax()]
        left -= np.outer(left[:, best], left[:, best] @ left / sizes[best])
        order.append(best)
    return _leading(np.array(order, np.int64), triangle.shape[1] - 1, most)


def _by_elimination(triangle: Floats) -> Ints:
    """The columns, with the first that backward selection drops at the end."""
    columns = triangle.shape[1] - 1
    root = np.linalg.inv(triangle[:columns, :-1])
    return _eliminate(root @ triangle[:columns, -1], root @ root.T)


@instant_kernel
def _eliminate(slopes: Floats, covariance: Floats) -> Ints:
    """Uses up its arguments. The columns that are left stay at the start, in their order."""
    order = np.empty(len(slopes), np.int64)
    for at in range(len(order)):
        order[at] = at
    for left in range(len(order) - 1, 0, -1):
        place, least = 0, np.inf
        for at in range(left + 1):
            own = order[at]
            loss = slopes[own] * slopes[own] / covariance[own, own]
            if loss < least:
                place, least = at, loss
        worst = order[place]
        for at in range(place, left):
            order[at] = order[at + 1]
        order[left], along = worst, covariance[worst]
        for at in range(left):
            own = order[at]
            pull, row = along[own] / along[worst], covariance[own]
            slopes[own] -= pull * slopes[worst]
            for other in range(len(order)):
                row[other] -= pull * along[other]
    return order


def backward(triangle: Floats, most: int) -> Bools:
    """Drop the column that helps least. No column may be aliased."""
    return _leading(_by_elimination(triangle), triangle.shape[1] - 1, most)


def sequential_replacement(triangle: Floats, most: int) -> tuple[Bools, Bools]:
    """Add the next column, then swap columns in and out while that helps (Miller 2002).

    Also marks the sizes at which no swap helped. No column may be aliased.
    """
    width = triangle.shape[1] - 1
    order, chosen = list(range(width)), np.zeros((most, width), np.bool_)
    is_unswapped, effects = np.ones(most, np.bool_), np.asarray(np.linalg.qr(triangle, "r"))[:, -1]
    for size in range(1, most + 1):
        best, least, first = list(range(size)), effects[size:] @ effects[size:], 0
        while first < size < width:
            own, others = order[:size], order[size:]
            root = np.asarray(np.linalg.qr(triangle[:, [*own, *others, width]], "r"))
            inverse, left = np.linalg.inv(root[:size, :size]), root[size:, size:]
            # What each other column, and last the outcome, has along the part that a member adds.
            along = inverse @ root[:size, size:] / np.linalg.norm(inverse, axis=1)[:, None]
            products = left[:, -1] @ left[:, :-1] + along[:, -1:] * along[:, :-1]
            gains = products**2 / ((left[:, :-1] ** 2).sum(axis=0) + along[:, :-1] ** 2)
            rivals, gain, lost = gains.argmax(axis=1), gains.max(axis=1), along[:, -1] ** 2
            helps = gain > lost * (1 + 1e-10) + 1e-20 * (root[:, -1] @ root[:, -1])
            helps[:first] = False
            if not helps.any():
                best = own if left[:, -1] @ left[:, -1] < least else best
                break
            losses = np.where(helps, left[:, -1] @ left[:, -1] + lost - gain, np.inf)
            if losses[out := int(losses.argmin())] < least:
                best, least = [*own[:out], *own[out + 1 :], others[rivals[out]]], losses[out]
            out = int(np.where(helps, gain, -1).argmax())
            order = [others.pop(rivals[out]), *own[:out], *own[out + 1 :], own[out], *others]
            first, is_unswapped[size - 1] = 1, False
        chosen[size - 1, best] = True
    return chosen, is_unswapped


def exhaustive(triangle: Floats, most: int, count: int = 1) -> Bools:
    """The `count` best subsets of each size, by branch and bound (Gatu and Kontoghiorghes 2006)."""
    order = _by_elimination(triangle)
    size = len(order)
    nodes, names = np.zeros((size, size, size + 1)), np.zeros((size, size), np.int64)
    nodes[0], names[0] = refactored(triangle[:size], order), order
    best = np.full((min(most, size), count), np.inf)
    chosen = np.zeros((*best.shape, size), np.bool_)
    _branch(nodes, names, np.zeros(size), np.zeros((2, size), np.int64), best, chosen)
    ranks = np.arange(len(best))[:, None], best.argsort(axis=1, kind="stable")
    return np.asarray(chosen[ranks][np.isfinite(best[ranks])])


def best_on_the_way(triangle: Floats, most: int, count: int, is_forward: bool) -> Bools:
    """The `count` best subsets of each size among those that a stepwise search passes through.

    As in leaps, the columns start in their order, and a step moves one past its neighbours. Each
    run of leading columns counts, and going forward so does each candidate for a step.
    """
    width = triangle.shape[1] - 1
    order = list(range(width))
    seen = {frozenset(order[: size + 1]) for size in order}
    path = (forward if is_forward else backward)(triangle, most if is_forward else width)
    steps = list(enumerate(np.diff(path, axis=0, prepend=False).argmax(axis=1).tolist()))
    for place, column in steps if is_forward else reversed(steps):
        if is_forward:
            seen |= {frozenset([*order[:place], other]) for other in order[place:]}
        while (at := order.index(column)) != place:
            left = at - is_forward
            order[left], order[left + 1] = order[left + 1], order[left]
            seen.add(frozenset(order[: left + 1]))

    def loss(columns: list[int]) -> float:
        return float((refactored(triangle, columns)[len(columns) :, -1] ** 2).sum())

    found = []
    for size in range(1, most + 1):
        found += sorted(sorted(sorted(one) for one in seen if len(one) == size), key=loss)[:count]
    return np.array([np.isin(np.arange(width), columns) for columns in found])


@kernel
def _branch(
    nodes: Floats, names: Ints, losses: Floats, places: Ints, best: Floats, chosen: Bools
) -> None:
    """A node is a triangle that gives the losses of its leading columns; a child drops one.

    At each depth, `places` holds the first column that may be dropped, and the last one tried.
    For each size, `best` has the losses of the `chosen` subsets, in no order.
    """
    size, depth, is_new = nodes.shape[1], 0, True
    worst = np.zeros(len(best), np.int64)
    while depth >= 0:
        width = size - depth
        if is_new:
            loss = losses[depth]
            for last in range(width - 1, places[0, depth] - 1, -1):
                if last < len(best) and loss < best[last, worst[last]]:
                    best[last, worst[last]] = loss
                    for at in range(size):
                        chosen[last, worst[last], at] = False
                    for at in range(last + 1):
                        chosen[last, worst[last], names[depth, at]] = True
                    for at in range(best.shape[1]):
                        if best[last, at] > best[last, worst[last]]:
                            worst[last] = at
                loss += nodes[depth, last, size] ** 2
            places[1, depth], is_new = min(width - 1, len(best)), False
        places[1, depth] -= 1
        gone = places[1, depth]
        bound = -np.inf
        for last in range(max(gone, 0), min(width - 1, len(best))):
            bound = max(bound, best[last, worst[last]])
        if gone < places[0, depth]:
            depth -= 1
        elif losses[depth] < bound:
            parent, child = nodes[depth], nodes[depth + 1]
            for at in range(width - 1):
                names[depth + 1, at] = names[depth, at + (at >= gone)]
            for row in range(gone, width):
                for at in range(max(gone, row - 1), width - 1):
                    child[row, at] = parent[row, at + 1]
                child[row, size] = parent[row, size]
            for row in range(gone, width - 1):
                length = np.sqrt(child[row, row] ** 2 + child[row + 1, row] ** 2)
                cosine, sine = child[row, row] / length, child[row + 1, row] / length
                for step in range(row, width):
                    at = step if step < width - 1 else size
                    above, below = child[row, at], child[row + 1, at]
                    child[row, at] = cosine * above + sine * below
                    child[row + 1, at] = cosine * below - sine * above
            losses[depth + 1] = losses[depth] + child[width - 1, size] ** 2
            depth, is_new = depth + 1, True
            places[0, depth] = gone
