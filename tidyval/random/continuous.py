"""Gamma, beta and t variates, by the published methods that R's manual cites."""

import math

import numpy as np

from tidyval.core.arrays import Floats, Ints
from tidyval.core.compiling import kernel
from tidyval.random.kernels import uniform
from tidyval.random.normal import normal
from tidyval.random.variates import exponential

# Ahrens and Dieter's polynomial in 1 / shape, highest power first.
_OFFSET = np.array([2.424e-4, 2.4511e-4, -7.388e-5, 0.00144121, 0.00801191, 0.02083148, 0.04166669])
_LOWEST_HAT = -0.71874483771719
_LOG_4 = 1.3862944
_LARGEST = np.finfo(np.float64).max


@kernel
def _small_gamma(state: Ints, shape: float) -> float:
    """Algorithm GS of Ahrens and Dieter (1974), for a shape under 1."""
    area = 1 + shape / math.e
    while True:
        point = area * uniform(state)
        x = -math.log((area - point) / shape) if point >= 1 else math.exp(math.log(point) / shape)
        if exponential(state) >= ((1 - shape) * math.log(x) if point >= 1 else x):
            return x


@kernel
def _log_ratio(t: float, shape: float, root: float) -> float:
    """Of the density of t, where (root + t / 2) ** 2 is the variate, to the normal density."""
    offset = 0.0
    for coefficient in _OFFSET:
        offset = (offset + coefficient) / shape
    return offset - root * t + t * t / 4 + (2 * shape - 1) * math.log1p(t / (2 * root))


@kernel
def _gamma(state: Ints, shape: float) -> float:
    """Algorithm GD of Ahrens and Dieter (1982)."""
    if shape < 1:
        return _small_gamma(state, shape) if shape else 0.0
    root, t = math.sqrt(shape - 0.5), normal(state)
    if t >= 0:
        return (root + t / 2) ** 2
    u = uniform(state)
    is_squeezed = (5.656854 - 12 * root) * u <= t**3
    if is_squeezed or (root + t / 2 > 0 and math.log1p(-u) <= _log_ratio(t, shape, root)):
        return (root + t / 2) ** 2
    # What the normal leaves over lies under a Laplace density.
    centre, spread, height = 1.77, 0.75, 0.1515 / root
    if shape <= 3.686:
        centre, spread = 0.463 + root + 0.178 * (shape - 0.5), 1.235
        height = 0.195 / root - 0.079 + 0.16 * root
    elif shape <= 13.022:
        centre, spread = 1.654 + 0.0076 * (shape - 0.5), 1.68 / root + 0.275
        height = 0.062 / root + 0.024
    while True:
        size, u = exponential(state), 2 * uniform(state) - 1
        t = centre + math.copysign(spread * size, u)
        if t >= _LOWEST_HAT:
            excess = math.expm1(_log_ratio(t, shape, root))
            if excess > 0 and height * abs(u) <= excess * math.exp(size - t * t / 2):
                return (root + t / 2) ** 2


@kernel
def gammas(state: Ints, shapes: Floats) -> Floats:
    drawn = np.empty(len(shapes))
    for i in range(len(shapes)):
        drawn[i] = _gamma(state, shapes[i])
    return drawn


@kernel
def student_ts(state: Ints, degrees: Floats) -> Floats:
    drawn = np.empty(len(degrees))
    for i in range(len(degrees)):
        top = normal(state)
        drawn[i] = top / np.sqrt(2 * _gamma(state, degrees[i] / 2) / degrees[i])
    return drawn


@kernel
def _foregone(u: float, other: float, a: float, b: float) -> int:
    """BC's first tests: 1 accepts, -1 rejects. They hold even where the proposal overflows."""
    gap, z = 1 + a - b, u * u * other
    if u < 0.5:
        bound = gap * (0.0138889 + 0.0416667 * b) / (a / b - 0.777778)
        return -1 if 0.25 * other + z - u * other >= bound else 0
    return 1 if z <= 0.25 else -1 if z >= 0.25 + (0.5 + 0.25 / gap) * b else 0


@kernel
def _beta(state: Ints, first: float, second: float) -> float:
    """Cheng's (1978) algorithms BB and BC, which differ in their log-logistic proposal."""
    total, a, b = first + second, min(first, second), max(first, second)
    if a > 1:
        spread, is_first = math.sqrt((total - 2) / (2 * a * b - total)), first == a
    else:
        spread, is_first, a, b = 1 / a, first != a, b, a
    while True:
        u, other = uniform(state), uniform(state)
        v = spread * math.log(u / (1 - u))
        w = min(a * np.exp(v), _LARGEST)
        height = total * math.log(total / (b + w)) + (a + 1 / spread) * v - _LOG_4
        verdict = _foregone(u, other, a, b) if b <= 1 else 0
        if verdict > 0 or (verdict == 0 and height >= math.log(u * u * other)):
            return float((w if is_first else b) / (b + w))


@kernel
def betas(state: Ints, firsts: Floats, seconds: Floats) -> Floats:
    drawn = np.empty(len(firsts))
    for i in range(len(firsts)):
        drawn[i] = _beta(state, firsts[i], seconds[i])
    return drawn
