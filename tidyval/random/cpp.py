"""C++'s 64-bit Mersenne Twister, and how its two standard libraries draw from it.

The standard fixes the generator but not the distributions: R for Linux and Windows is built with
libstdc++, and R for a Mac with libc++.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tidyval.core.compiling import inner

Generator = NDArray[np.uint64]
"""The twister's words, then the place of the next one, then whether the library is libc++."""
_WORDS, _SHIFT = 312, 156
_NEXT, _LIBCXX = _WORDS, _WORDS + 1
GENERATOR_SIZE = _WORDS + 2

_u: Any = np.uint64
_ONE, _HALF, _LOW_HALF = _u(1), _u(32), _u(0xFFFFFFFF)


@inner
def seed_generator(generator: Generator, seed: int, libcxx: bool) -> None:
    word = generator[0] = _u(seed)
    for i in range(1, _WORDS):
        word = generator[i] = _u(6364136223846793005) * (word ^ (word >> _u(62))) + _u(i)
    generator[_NEXT], generator[_LIBCXX] = _WORDS, libcxx


@inner
def _twisted(word: int, following: int, ahead: int) -> Any:
    joined = (word & _u(0xFFFFFFFF80000000)) | (following & _u(0x7FFFFFFF))
    return ahead ^ (joined >> _ONE) ^ (_u(0xB5026F5AA96619E9) * (joined & _ONE))


@inner
def _bits(generator: Generator) -> Any:
    if generator[_NEXT] == _WORDS:
        for i in range(_WORDS):
            following = i + 1 if i + 1 < _WORDS else 0
            ahead = i + _SHIFT if i < _SHIFT else i - _SHIFT
            generator[i] = _twisted(generator[i], generator[following], generator[ahead])
        generator[_NEXT] = 0
    word = generator[generator[_NEXT]]
    generator[_NEXT] += _ONE
    word ^= (word >> _u(29)) & _u(0x5555555555555555)
    word ^= (word << _u(17)) & _u(0x71D67FFFEDA60000)
    word ^= (word << _u(37)) & _u(0xFFF7EEE000000000)
    return word ^ (word >> _u(43))


@inner
def real(generator: Generator) -> float:
    """A draw from [0, 1)."""
    return min(float(_bits(generator)) * 2.0**-64, 1 - 2.0**-53)


@inner
def _high_product(a: Any, b: Any) -> Any:
    """The upper 64 bits of a product of 128."""
    a_low, a_high, b_low, b_high = a & _LOW_HALF, a >> _HALF, b & _LOW_HALF, b >> _HALF
    middle = a_high * b_low + ((a_low * b_low) >> _HALF)
    return a_high * b_high + (middle >> _HALF) + ((a_low * b_high + (middle & _LOW_HALF)) >> _HALF)


@inner
def below(generator: Generator, n: int) -> int:
    """A whole number from 0 to n - 1: by masking in libc++, and by Lemire's method otherwise."""
    bound, masks = _u(n), generator[_LIBCXX] == _ONE
    if masks and n == 1:
        return 0
    mask = _u(0)
    while masks and mask < bound - _ONE:
        mask = mask << _ONE | _ONE
    while True:
        word = _bits(generator)
        if masks:
            drawn, is_fair = word & mask, word & mask < bound
        else:
            drawn, rest = _high_product(word, bound), word * bound
            is_fair = rest >= bound or rest >= (~bound + _ONE) % bound
        if is_fair:
            return np.int64(drawn)  # type: ignore[return-value]


@inner
def shuffle(generator: Generator, values: NDArray[np.uint32]) -> None:
    size = len(values)
    if generator[_LIBCXX]:
        for i in range(size - 1):
            other = i + below(generator, size - i)
            values[i], values[other] = values[other], values[i]
        return
    # libstdc++ takes the places of two values from each draw.
    for i in range(size % 2, size - 1, 2):
        first, second = divmod(below(generator, (i + 1) * (i + 2)), i + 2)
        values[i], values[first] = values[first], values[i]
        values[i + 1], values[second] = values[second], values[i + 1]


@inner
def copy_generator(generator: Generator, copy: Generator) -> None:
    for i in range(GENERATOR_SIZE):
        copy[i] = generator[i]
