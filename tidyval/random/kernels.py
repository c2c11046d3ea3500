"""R's uniform generators and index sampling, compiled. Other kernels may call these."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tidyval.core.arrays import Floats, Ints
from tidyval.core.compiling import instant_kernel, kernel
from tidyval.random.stream import CURSOR, DRAWS, KIND, MODULI, TWISTER, WORDS

_MODULUS_1, _MODULUS_2 = MODULI
_BLOCK = 1024
# As numpy integers, these do not make numba compile a version for each.
_STEADY: Any = np.int64(0)
_SHRINKING: Any = np.int64(1)


@kernel
def _twisted(word: int, following: int, ahead: int) -> int:
    joined = (word & 0x80000000) | (following & 0x7FFFFFFF)
    return ahead ^ (joined >> 1) ^ (0x9908B0DF & -(joined & 1))


@kernel
def _tempered(word: int) -> float:
    word ^= word >> 11
    word ^= (word << 7) & 0x9D2C5680
    word ^= (word << 15) & 0xEFC60000
    word ^= word >> 18
    return max(word * 2.3283064365386963e-10, 0.5 * 2.328306437080797e-10)


@kernel
def _combined_recursive(state: Ints) -> float:
    w = WORDS
    # Adding a multiple of the modulus keeps the sums positive, whose remainder is much quicker.
    first = np.uint64(1403580 * state[w + 1] + 810728 * (_MODULUS_1 - state[w]))
    second = np.uint64(527612 * state[w + 5] + 1370589 * (_MODULUS_2 - state[w + 3]))
    state[w], state[w + 1] = state[w + 1], state[w + 2]
    state[w + 3], state[w + 4] = state[w + 4], state[w + 5]
    state[w + 2], state[w + 5] = first % np.uint64(_MODULUS_1), second % np.uint64(_MODULUS_2)
    gap = state[w + 2] - state[w + 5]
    return float((gap + _MODULUS_1 * (gap <= 0)) * 2.328306549295727688e-10)


@kernel
def uniform(state: Ints) -> float:
    """One draw from (0, 1): R's `unif_rand`."""
    state[DRAWS] += 1
    if state[KIND] != TWISTER:
        return _combined_recursive(state)
    if state[CURSOR] >= 624:
        # Loops with fixed offsets compile to vector instructions.
        for i in range(WORDS, WORDS + 227):
            state[i] = _twisted(state[i], state[i + 1], state[i + 397])
        for i in range(WORDS, WORDS + 396):
            state[i + 227] = _twisted(state[i + 227], state[i + 228], state[i])
        state[WORDS + 623] = _twisted(state[WORDS + 623], state[WORDS], state[WORDS + 396])
        state[CURSOR] = 0
    state[CURSOR] += 1
    return _tempered(state[WORDS + state[CURSOR] - 1])


@kernel
def fill_uniform(state: Ints, out: Floats) -> None:
    """The same draws as calls of `uniform`, several times faster."""
    if state[KIND] != TWISTER:
        for i in range(out.size):
            out[i] = _combined_recursive(state)
        state[DRAWS] += out.size
        return
    done = 0
    while done < out.size:
        if state[CURSOR] >= 624:
            out[done] = uniform(state)
            done += 1
            continue
        count = min(624 - state[CURSOR], out.size - done)
        words, part = state[WORDS + state[CURSOR] :], out[done:]
        for i in range(count):
            part[i] = _tempered(words[i])
        state[CURSOR] += count
        state[DRAWS] += count
        done += count


@kernel
def _bit_length(n: int) -> int:
    """The bits needed for a number below n."""
    bits = 0
    while (1 << bits) < n:
        bits += 1
    return bits


@kernel
def index_below(state: Ints, n: int) -> int:
    """One index from 0 to n - 1, by rejection: R's `R_unif_index`."""
    bits = _bit_length(n)
    while True:
        value = 0
        for _ in range(bits // 16 + 1):
            value = (value << 16) + int(uniform(state) * 65536)
        value &= (1 << bits) - 1
        if value < n:
            return value


@kernel
def _fill_indices(state: Ints, out: Ints, n: int, shrink: int) -> None:
    """Set `out[i]` to `index_below(n - shrink * i)`, in blocks that never draw too far ahead."""
    buffer = np.empty(4 * _BLOCK)
    done, bits = 0, _bit_length(n)
    while done < out.size:
        tries = min(out.size - done, _BLOCK)
        if shrink and bits:
            if n <= 1 << (bits - 1):
                bits -= 1
            tries = min(tries, n - ((1 << bits) >> 1))
        pieces, mask = bits // 16 + 1, (1 << bits) - 1
        fill_uniform(state, buffer[: tries * pieces])
        # Each piece gives 16 bits. Building the values apart lets the last loop run unbranched.
        values = out[done : done + tries]
        values[:] = 0
        for piece in range(pieces):
            column = buffer[piece::pieces]
            for i in range(tries):
                values[i] = ((values[i] << 16) + int(column[i] * 65536)) & mask
        kept = 0
        for i in range(tries):
            value = values[i]
            values[kept] = value
            kept += value < n - shrink * kept
        done += kept
        n -= shrink * kept


@instant_kernel
def uniforms(state: Ints, size: int) -> Floats:
    drawn = np.empty(size)
    fill_uniform(state, drawn)
    return drawn


@instant_kernel
def with_replacement(state: Ints, n: int, size: int) -> Ints:
    drawn = np.empty(size, np.int64)
    _fill_indices(state, drawn, n, _STEADY)
    return drawn


@instant_kernel
def without_replacement(state: Ints, n: int, size: int) -> Ints:
    # Drawing the slots first keeps the cache misses of the swaps out of the generator's loop.
    drawn = np.empty(size, np.int64)
    _fill_indices(state, drawn, n, _SHRINKING)
    pool = np.empty(n, np.uint32)
    for i in range(n):
        pool[i] = i
    for i in range(size):
        slot = drawn[i]
        drawn[i] = pool[slot]
        pool[slot] = pool[n - 1 - i]
    return drawn


@instant_kernel
def short_permutations(state: Ints, n: int, count: int) -> NDArray[np.uint32]:
    """Many calls of `without_replacement` in one, for an `n` that one draw's 16 bits cover."""
    drawn, buffer = np.empty(n * count, np.uint32), np.empty(_BLOCK)
    masks, pool = np.zeros(n + 1, np.int64), np.empty(n, np.uint32)
    for left in range(2, n + 1):
        masks[left] = 2 * masks[(left + 1) // 2] + 1
    done, left = 0, n
    while done < drawn.size:
        tries = min(drawn.size - done, _BLOCK)
        fill_uniform(state, buffer[:tries])
        at = 0
        while at < tries:
            # Within a run of this length the mask holds, so the loop need not branch.
            mask = masks[left]
            run, out, kept = min(tries - at, left - (mask + 1) // 2), drawn[done:], 0
            shares = buffer[at : at + run]
            for i in range(run):
                value = int(shares[i] * 65536) & mask
                out[np.uint64(kept)] = value
                kept += value < left - kept
            at, done, left = at + run, done + kept, (left - kept) or n
    for start in range(0, drawn.size, n):
        slots = drawn[start : start + n]
        for i in range(n):
            pool[i] = i
        for i in range(n):
            slot = slots[i]
            slots[i] = pool[slot]
            pool[slot] = pool[np.uint64(n - 1 - i)]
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


@kernel
def by_rounding(state: Ints, n: int, size: int, replace: bool) -> Ints:
    """R's sampling before version 3.6, which scales each uniform draw and rounds it down."""
    drawn = np.empty(size, np.int64)
    redraws = not replace and n > 10**7 and size <= n / 2
    pool, seen, done = np.arange(0 if replace or redraws else n), {-1}, 0
    while done < size:
        left, share = n - done if len(pool) else n, uniform(state)
        if left > 2**31 - 1:
            share = (np.floor(2.0**25 * share) + uniform(state)) / 2.0**25
        drawn[done] = place = int(left * share)
        if len(pool):
            drawn[done], pool[place] = pool[place], pool[left - 1]
        done += place not in seen
        if redraws:
            seen.add(place)
    return drawn
