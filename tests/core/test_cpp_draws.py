import numba
import numpy as np

from tidyval.random import cpp


@numba.njit
def draws(generator, bounds, shuffled):
    cpp.seed_generator(generator, 42, True)
    for i in range(len(bounds)):
        bounds[i] = cpp.below(generator, bounds[i])
    cpp.shuffle(generator, shuffled)
    return cpp.real(generator)


def test_a_macs_draws_are_those_of_libcxx():
    """libc++ 12 gave these: `uniform_int_distribution`, `shuffle` and a real, from one twister."""
    bounds, shuffled = np.array([333, 333, 333, 1, 2, 256, 257, 2**40]), np.arange(9, dtype="u4")
    assert draws(np.empty(cpp.GENERATOR_SIZE, np.uint64), bounds, shuffled) == 0.064594519318487656
    assert bounds.tolist() == [214, 168, 266, 0, 0, 85, 32, 525038237952]
    assert shuffled.tolist() == [6, 2, 5, 3, 4, 7, 8, 0, 1]
