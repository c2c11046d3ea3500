"""Normal draws by inversion, compiled."""

import math

import numpy as np

from tidyval.core.arrays import Floats, Ints
from tidyval.core.compiling import instant_kernel, kernel
from tidyval.random.kernels import fill_uniform, uniform

_BLOCK = 1024

# The rational functions of Wichura's (1988) algorithm AS 241, highest power first. Compiled code
# cannot call scipy's quantile function.
# fmt: off
_CENTRE = np.array([
    (
        2509.0809287301227, 33430.57558358813, 67265.7709270087, 45921.95393154987,
        13731.69376550946, 1971.5909503065513, 133.14166789178438, 3.3871328727963665,
    ),
    (
        5226.495278852854, 28729.085735721943, 39307.89580009271, 21213.794301586597,
        5394.196021424751, 687.1870074920579, 42.31333070160091, 1.0,
    ),
])
_TAIL = np.array([
    (
        0.0007745450142783414, 0.022723844989269184, 0.2417807251774506, 1.2704582524523684,
        3.6478483247632045, 5.769497221460691, 4.630337846156546, 1.4234371107496835,
    ),
    (
        1.0507500716444169e-09, 0.0005475938084995345, 0.015198666563616457, 0.14810397642748008,
        0.6897673349851, 1.6763848301838038, 2.053191626637759, 1.0,
    ),
])
_FAR_TAIL = np.array([
    (
        2.0103343992922881e-07, 2.7115555687434876e-05, 0.0012426609473880784, 0.026532189526576124,
        0.29656057182850487, 1.7848265399172913, 5.463784911164114, 6.657904643501103,
    ),
    (
        2.0442631033899397e-15, 1.421511758316446e-07,
        1.8463183175100548e-05, 0.0007868691311456133,
        0.014875361290850615, 0.1369298809227358, 0.599832206555888, 1.0,
    ),
])
# fmt: on


@kernel
def _ratio(coefficients: Floats, x: float) -> float:
    above = below = 0.0
    for power in range(8):
        above = above * x + coefficients[0, power]
        below = below * x + coefficients[1, power]
    return above / below


@kernel
def _from_uniforms(coarse: float, fine: float) -> float:
    # One uniform alone is too coarse to reach the tails.
    p = (int(2.0**27 * coarse) + fine) / 2.0**27
    offset = p - 0.5
    if abs(offset) <= 0.425:
        return offset * _ratio(_CENTRE, 0.180625 - offset * offset)
    depth = math.sqrt(-math.log(min(p, 1 - p)))
    size = _ratio(_TAIL, depth - 1.6) if depth <= 5 else _ratio(_FAR_TAIL, depth - 5)
    return math.copysign(size, offset)


@kernel
def normal(state: Ints) -> float:
    """One standard normal draw: R's `norm_rand`."""
    return _from_uniforms(uniform(state), uniform(state))


@instant_kernel
def normals(state: Ints, size: int) -> Floats:
    drawn, pairs = np.empty(size), np.empty(2 * _BLOCK)
    for start in range(0, size, _BLOCK):
        count = min(_BLOCK, size - start)
        fill_uniform(state, pairs[: 2 * count])
        for i in range(count):
            drawn[start + i] = _from_uniforms(pairs[2 * i], pairs[2 * i + 1])
    return drawn
