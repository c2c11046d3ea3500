"""R's uniform generators and index sampling, compiled. Other kernels may call these."""

import numpy as np

from tidyval.core.arrays import Floats, Ints, kernel
from tidyval.core.random.stream import CURSOR, DRAWS, KIND, MODULI, TWISTER, WORDS

_MODULUS_1, _MODULUS_2 = MODULI


@kernel
def _twist(words: Ints) -> None:
    for i in range(624):
        joined = (words[i] & 0x80000000) | (words[i + 1 if i < 623 else 0] & 0x7FFFFFFF)
        ahead = words[i + 397 if i < 227 else i - 227]
        words[i] = ahead ^ (joined >> 1) ^ (0x9908B0DF * (joined & 1))


@kernel
def _combined_recursive(state: Ints) -> float:
    w = WORDS
    first = (1403580 * state[w + 1] - 810728 * state[w]) % _MODULUS_1
    second = (527612 * state[w + 5] - 1370589 * state[w + 3]) % _MODULUS_2
    state[w], state[w + 1], state[w + 2] = state[w + 1], state[w + 2], first
    state[w + 3], state[w + 4], state[w + 5] = state[w + 4], state[w + 5], second
    gap = first - second
    return float((gap if gap > 0 else gap + _MODULUS_1) * 2.328306549295727688e-10)


@kernel
def uniform(state: Ints) -> float:
    """One draw from (0, 1): R's `unif_rand`."""
    state[DRAWS] += 1
    if state[KIND] != TWISTER:
        return _combined_recursive(state)
    cursor = state[CURSOR]
    if cursor >= 624:
        _twist(state[WORDS:])
        cursor = 0
    state[CURSOR] = cursor + 1
    word = state[WORDS + cursor]
    word ^= word >> 11
    word ^= (word << 7) & 0x9D2C5680
    word ^= (word << 15) & 0xEFC60000
    word ^= word >> 18
    return float(word * 2.3283064365386963e-10 if word else 0.5 * 2.328306437080797e-10)


@kernel
def _bit_length(n: int) -> int:
    """The bits needed for a number below n."""
    bits = 0
    while (1 << bits) < n:
        bits += 1
    return bits


@kernel
def _index_of_bits(state: Ints, n: int, bits: int) -> int:
    while True:
        value = 0
        for _ in range(bits // 16 + 1):
            value = (value << 16) + int(uniform(state) * 65536)
        value &= (1 << bits) - 1
        if value < n:
            return value


@kernel
def index_below(state: Ints, n: int) -> int:
    """One index from 0 to n - 1, by rejection: R's `R_unif_index`."""
    return _index_of_bits(state, n, _bit_length(n))


@kernel
def uniforms(state: Ints, size: int) -> Floats:
    drawn = np.empty(size)
    for i in range(size):
        drawn[i] = uniform(state)
    return drawn


@kernel
def with_replacement(state: Ints, n: int, size: int) -> Ints:
    drawn = np.empty(size, np.int64)
    bits = _bit_length(n)
    for i in range(size):
        drawn[i] = _index_of_bits(state, n, bits)
    return drawn


@kernel
def without_replacement(state: Ints, n: int, size: int) -> Ints:
    # Drawing the slots first keeps the cache misses of the swaps out of the generator's loop.
    drawn = np.empty(size, np.int64)
    bits = _bit_length(n)
    for i in range(size):
        if bits > 0 and n - i <= 1 << (bits - 1):
            bits -= 1
        drawn[i] = _index_of_bits(state, n - i, bits)
    pool = np.arange(n)
    for i in range(size):
        slot = drawn[i]
        drawn[i] = pool[slot]
        pool[slot] = pool[n - 1 - i]
    return drawn


@kernel
def distinct_by_redrawing(state: Ints, n: int, size: int) -> Ints:
    """R's method for few draws from a huge population."""
    drawn = np.empty(size, np.int64)
    seen = {-1}
    while len(seen) <= size:
        index = index_below(state, n)
        if index not in seen:
            drawn[len(seen) - 1] = index
            seen.add(index)
    return drawn
