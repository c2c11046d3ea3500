"""The published samplers that R uses for distributions and for weighted draws, compiled."""

import math

import numpy as np

from tidyval.core.arrays import Floats, Ints
from tidyval.core.compiling import kernel
from tidyval.random.kernels import uniform
from tidyval.random.normal import normal

_LOG_2 = math.log(2)
_ROOT_2PI = math.sqrt(2 * math.pi)
_EXPONENTIAL_STEPS = np.cumsum([_LOG_2**k / math.factorial(k) for k in range(1, 17)])


@kernel
def exponential(state: Ints) -> float:
    """Ahrens and Dieter (1972), algorithm SA."""
    whole, u = 0.0, 2 * uniform(state)
    while u <= 1:
        whole, u = whole + _LOG_2, 2 * u
    u -= 1
    if u <= _LOG_2:
        return whole + u
    least = uniform(state)
    for step in _EXPONENTIAL_STEPS[1:]:
        least = min(least, uniform(state))
        if u <= step:
            break
    return whole + least * _LOG_2


@kernel
def exponentials(state: Ints, size: int) -> Floats:
    drawn = np.empty(size)
    for i in range(size):
        drawn[i] = exponential(state)
    return drawn


@kernel
def _binomial_by_inversion(state: Ints, n: int, p: float, chance_of_none: float) -> int:
    odds = p / (1 - p)
    while True:
        u, chance = uniform(state), chance_of_none
        for count in range(112):
            if u < chance:
                return count
            u -= chance
            chance *= odds * (n + 1) / (count + 1) - odds


@kernel
def _stirling(x: float) -> float:
    return (13860 - (462 - (132 - (99 - 140 / x**2) / x**2) / x**2) / x**2) / x / 166320


@kernel
def _below_binomial(height: float, count: int, mode: int, n: int, p: float) -> bool:
    """Whether `height` is under the chance of `count`, relative to that of the mode."""
    gap, variance, odds = abs(count - mode), n * p * (1 - p), p / (1 - p)
    if gap <= 20 or gap >= variance / 2 - 1:
        ratio = 1.0
        for i in range(min(count, mode) + 1, max(count, mode) + 1):
            ratio *= odds * (n + 1) / i - odds
        return height <= (ratio if count > mode else 1 / ratio)
    excess = math.log(height) + gap * gap / (2 * variance)
    margin = gap / variance * ((gap * (gap / 3 + 0.625) + 1 / 6) / variance + 0.5)
    if abs(excess) > margin:
        return excess < 0
    a, b, c, d = mode + 1.0, count + 1.0, n + 1.0 - mode, n + 1.0 - count
    return math.log(height) <= (
        (mode + 0.5) * math.log(a / b)
        + (n - mode + 0.5) * math.log(c / d)
        + (count - mode) * math.log(d * odds / b)
        + (_stirling(a) + _stirling(b) + _stirling(c) + _stirling(d))
    )


@kernel
def _binomial_by_rejection(state: Ints, n: int, p: float) -> int:
    """Kachitvichyanukul and Schmeiser (1988): a triangle, parallelograms and exponential tails."""
    q, peak = 1 - p, n * p + p
    mode = int(peak)
    centre, triangle = mode + 0.5, int(2.195 * math.sqrt(n * p * q) - 4.6 * q) + 0.5
    left, right, rise = centre - triangle, centre + triangle, 0.134 + 20.5 / (15.3 + mode)
    left_rate, right_rate = (peak - left) / (peak - left * p), (right - peak) / (right * q)
    left_rate, right_rate = left_rate * (1 + left_rate / 2), right_rate * (1 + right_rate / 2)
    body = triangle * (1 + 2 * rise)
    with_left_tail = body + rise / left_rate
    while True:
        u = uniform(state) * (with_left_tail + rise / right_rate)
        v = uniform(state)
        if u <= triangle:
            return int(centre - triangle * v + u)
        if u <= body:
            x = left + (u - triangle) / rise
            height = v * rise + 1 - abs(centre - x) / triangle
        elif u <= with_left_tail:
            x, height = left + math.log(v) / left_rate, v * (u - body) * left_rate
        else:
            x, height = right - math.log(v) / right_rate, v * (u - with_left_tail) * right_rate
        if 0 < height <= 1 and 0 <= int(x) <= n and _below_binomial(height, int(x), mode, n, p):
            return int(x)


@kernel
def binomials(state: Ints, sizes: Floats, probabilities: Floats) -> Ints:
    drawn = np.empty(sizes.size, np.int64)
    for i in range(sizes.size):
        n, p = int(sizes[i]), min(probabilities[i], 1 - probabilities[i])
        if n * p == 0:
            count = 0
        elif n * p < 30:
            count = _binomial_by_inversion(state, n, p, (1 - p) ** n)
        else:
            count = _binomial_by_rejection(state, n, p)
        drawn[i] = n - count if probabilities[i] > 0.5 else count
    return drawn


@kernel
def _poisson_by_inversion(state: Ints, mean: float) -> int:
    while True:
        u = uniform(state)
        chance = total = math.exp(-mean)
        for count in range(36):
            if u <= total:
                return count
            chance *= mean / (count + 1)
            total += chance


@kernel
def _poisson_and_normal(count: int, mean: float) -> tuple[float, float]:
    """The chance of a count as a Poisson draw, and as a normal draw that is rounded down."""
    poisson = math.exp(count * math.log(mean) - mean - math.lgamma(count + 1))
    first = 1 / (24 * mean)
    second = 0.3 * first**2
    x = (count + 0.5 - mean) ** 2 / mean
    third = first * second / 7
    hermite = 1 + first * (x - 1) + second * (x * (x - 6) + 3)
    hermite += third * (x * (x * (x - 15) + 45) - 15)
    return poisson, hermite * math.exp(-x / 2) / (_ROOT_2PI * math.sqrt(mean))


@kernel
def _poisson_from_normal(state: Ints, mean: float) -> int:
    """Ahrens and Dieter (1982), algorithm PD."""
    spread = math.sqrt(mean)
    count = math.floor(mean + spread * normal(state))
    if count >= math.floor(mean - 1.1484):
        return count
    if count >= 0:
        u = uniform(state)
        if 6 * mean**2 * u >= (mean - count) ** 3:
            return count
        poisson, rounded = _poisson_and_normal(count, mean)
        if rounded * (1 - u) <= poisson:
            return count
    while True:
        distance = exponential(state)
        u = 2 * uniform(state) - 1
        z = 1.8 + math.copysign(distance, u)
        if z > -0.6744:
            count = math.floor(mean + spread * z)
            poisson, rounded = _poisson_and_normal(count, mean)
            if 0.1069 / mean * abs(u) <= (poisson - rounded) * math.exp(distance):
                return count


@kernel
def poissons(state: Ints, means: Floats) -> Ints:
    drawn = np.zeros(means.size, np.int64)
    for i in range(means.size):
        if means[i] >= 10:
            drawn[i] = _poisson_from_normal(state, means[i])
        elif means[i] > 0:
            drawn[i] = _poisson_by_inversion(state, means[i])
    return drawn


@kernel
def heaviest_first(weights: Floats) -> Ints:
    """An order by heapsort, because the way it arranges ties decides which value a draw picks."""
    order = np.arange(weights.size)
    unbuilt, size = weights.size // 2, weights.size
    while size > 1:
        if unbuilt:
            unbuilt -= 1
        else:
            size -= 1
            order[0], order[size] = order[size], order[0]
        slot, sinking = unbuilt, order[unbuilt]
        while 2 * slot + 1 < size:
            child = 2 * slot + 1
            if child + 1 < size and weights[order[child + 1]] < weights[order[child]]:
                child += 1
            if weights[order[child]] >= weights[sinking]:
                break
            order[slot], slot = order[child], child
        order[slot] = sinking
    return order


@kernel
def weighted_without_replacement(uniforms: Floats, shares: Floats) -> Ints:
    """Positions in `shares`, which sum to 1. Each one drawn is set to 0."""
    drawn = np.empty(uniforms.size, np.int64)
    left = 1.0
    for i in range(uniforms.size):
        total, chosen = 0.0, 0
        for position in range(shares.size):
            if shares[position] > 0:
                total, chosen = total + shares[position], position
                if left * uniforms[i] <= total:
                    break
        drawn[i] = chosen
        left -= shares[chosen]
        shares[chosen] = 0
    return drawn


@kernel
def take_in_turn(ranks: Ints, size: int) -> Ints:
    """Each time, take the position with that rank among those left, found in a Fenwick tree."""
    width = 1
    while width < size:
        width *= 2
    left = np.empty(width + 1, np.int32)
    for node in range(width + 1):
        left[node] = node & -node
    drawn = np.empty(ranks.size, np.int64)
    for i in range(ranks.size):
        position, rank, step = 0, ranks[i], width // 2
        while step:
            if left[position + step] <= rank:
                position += step
                rank -= left[position]
            else:
                left[position + step] -= 1
            step //= 2
        drawn[i] = position
    return drawn
