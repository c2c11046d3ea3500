"""The seed that a random step draws when it is added, so that training it always gives the same."""

from contextlib import AbstractContextManager

from tidyval.core.arguments import check_whole
from tidyval.core.random.stream import current_stream, use_stream

_LARGEST_SEED = 2**31 - 1


def chosen_seed(seed: int | None, largest: int = 10**5, draws: int = 1) -> int:
    """The user's seed, or the first of R's `sample.int(largest, draws)`."""
    if seed is None:
        return int(current_stream().indices(largest, draws)[0]) + 1
    return check_whole(seed, "seed", -_LARGEST_SEED, _LARGEST_SEED)


def with_seed(seed: int) -> AbstractContextManager[None]:
    """Draw as after `set_seed`, but leave the session's stream where it is."""
    stream = current_stream().copy()
    stream.reseed(seed)
    return use_stream(stream)
