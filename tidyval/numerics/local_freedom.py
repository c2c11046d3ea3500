"""The residual degrees of freedom of a local regression, from the trace of its operator alone.

The formula is Cleveland and Grosse's (1991). Its constants are fitted to the values that R gives.
"""

import math

import numpy as np

_KNOTS = (0, 0.1204, 0.2017, 0.2815, 0.3705, 0.4536, 0.5591, 0.7132, 0.8751, 1)
_HEIGHTS = (
    0,
    0.16469139,
    0.0950363902,
    0.0369583902,
    0.0151663902,
    0.00471439023,
    0.0104973902,
    0.0482483902,
    0.10905639,
    0.0618177449,
)
_SLOPES = (
    4.19177911,
    -0.7978,
    -0.7286,
    -0.4457,
    -0.3495,
    0.032813,
    0.1611,
    0.335,
    -0.0410320002,
    -0.742184839,
)
_BY_WIDTH_AND_DEGREE = {
    (1, 1): ((-1.28236222, 0.380266, 0.5886043), (-1.32474435, 0.2254512, 0.2914126)),
    (1, 2): ((-1.89414211, 0.3091323, 0.4401023), (-1.64118549, 0.2822574, 0.2369957)),
    (2, 1): ((-0.921316676, 0.3346498, 0.6271053), (-0.686251968, 0.251723, 0.389897)),
    (2, 2): ((-1.2931929, 0.3580278, 0.5555741), (-1.00753168, 0.2981154, 0.3623232)),
    (3, 1): ((-0.714919385, 0.3484836, 0.6687687), (-0.342896195, 0.2969113, 0.474013)),
    (3, 2): ((-0.992101555, 0.4171278, 0.6293196), (-0.665110144, 0.3501989, 0.4371032)),
    (4, 1): ((-0.524780796, 0.4076457, 0.7207693), (-0.102962923, 0.3629838, 0.5348889)),
    (4, 2): ((-0.829203316, 0.469907, 0.6674802), (-0.425178407, 0.4291632, 0.493037)),
}


def residual_traces(trace: float, rows: int, width: int, degree: int) -> tuple[float, float]:
    """With L the operator, about the traces of (I - L)(I - L)' and of its square."""
    from scipy.interpolate import CubicHermiteSpline

    terms = math.comb(width + degree, degree)
    least = math.sqrt(terms / rows)
    z = min(max((math.sqrt(terms / trace) - least) / (1 - least), 0), 1)
    bend = float(CubicHermiteSpline(_KNOTS, _HEIGHTS, _SLOPES)(z))
    first, second = (
        rows - trace * float(np.exp(math.exp(level + bend) * z**rise * (1 - z) ** fall))
        for level, rise, fall in _BY_WIDTH_AND_DEGREE[width, degree]
    )
    return first, second
