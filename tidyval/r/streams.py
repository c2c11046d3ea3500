"""One random stream for both languages: ours as R's `.Random.seed`, and back."""

from itertools import product

import numpy as np

from tidyval.core.arrays import Ints
from tidyval.core.errors import warn
from tidyval.core.wire import Wire
from tidyval.random.stream import CURSOR, DRAWS, KIND, LECUYER, TWISTER, WORDS, Stream

_BLOCK = 624
# The first element of .Random.seed ends in the generator's number. The digits before it tell how
# normals and samples are drawn.
_GENERATORS = {TWISTER: 3, LECUYER: 7}
_DEFAULT_METHODS = 10400


def r_state(stream: Stream) -> Wire:
    state = stream.state
    code = _DEFAULT_METHODS + _GENERATORS[state[KIND]]
    head = [code, state[CURSOR]] if state[KIND] == TWISTER else [code]
    return "integer", np.concatenate([head, state[WORDS:]]).astype(np.uint32).tobytes(), {}


def _words(state: Wire) -> Ints:
    return np.frombuffer(state[1], np.uint32).astype(np.int64)


def count_up_to(stream: Stream, r_end: Wire, most_blocks: int = 500_000) -> bool:
    """Draw up to R's state, so that the count of draws stays true, if drawing leads there."""
    end = _words(r_end)
    if end[0] % 100 != _GENERATORS[stream.state[KIND]]:
        return False
    if stream.state[KIND] != TWISTER:
        stream.state[WORDS:] = end[1:]
        return True
    ahead = stream.copy()
    state = ahead.state
    for _ in range(most_blocks):
        if state[WORDS] == end[2] and state[WORDS + 1] == end[3]:
            state[DRAWS] += end[1] - state[CURSOR]
            state[CURSOR] = end[1]
            stream.restore(ahead)
            return True
        ahead.uniforms(_BLOCK)
    return False


def follow(stream: Stream, r_end: Wire, seeds: list[int]) -> None:
    """Stand where R stands, at a count of draws from here or from one of the `seeds` that it set.

    A package may set a seed and then put the stream back, so any of these can be the start.
    """
    starts = [stream.copy()] if stream.position is not None else []
    starts += map(Stream.seeded, dict.fromkeys([*seeds[::-1][:2], *seeds[:1]]))
    for most_blocks, start in product((10, 1000, 50_000), starts):
        if count_up_to(start, r_end, most_blocks):
            stream.restore(start)
            return
    end = _words(r_end)
    if end[0] % 100 == _GENERATORS[TWISTER]:
        stream.restore(Stream(np.concatenate([[TWISTER, 0], end[1:]])))
    elif end[0] % 100 == _GENERATORS[LECUYER]:
        stream.restore(Stream(np.concatenate([[LECUYER, 0, 0], end[1:]])))
    else:
        warn(
            "R now uses a generator that tidyval lacks, so the two no longer share a stream. "
            'To share it again, run RNGkind("default") in R.'
        )
