"""The state of R's random number generator, and which state the running code draws from."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import cache
from itertools import islice
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from tidyval.core.arguments import check_choice, check_whole
from tidyval.core.arrays import Floats, Ints
from tidyval.core.context import changed_context, current_context

# A state is one integer array, so that compiled code can draw from it. These are its slots.
KIND, DRAWS, CURSOR, WORDS = range(4)
TWISTER, LECUYER = range(2)
MODULI = (4294967087, 4294944443)
LARGEST_SEED = 2**31 - 1
# The first 50 steps of `_scrambled`, as one.
_SKIPPED_SLOPE, _SKIPPED_SHIFT = 69069**50 % 2**32, (69069**50 - 1) // 69068 % 2**32

Drawn = TypeVar("Drawn")


class Position(NamedTuple):
    """A place in R's stream: `set.seed(seed)` followed by `draws` uniform draws."""

    seed: int
    draws: int
    rounding: bool = False
    """Whether `sample.kind` is "Rounding"."""


class Habits(NamedTuple):
    """Which R is followed: one that samples as before version 3.6, and one built for a Mac."""

    rounding: bool = False
    mac: bool = False


_USUAL = Habits()


class Stream:
    """One generator: Mersenne Twister when seeded, L'Ecuyer-CMRG as a side stream."""

    def __init__(self, state: Ints, seed: int | None = None, habits: Habits = _USUAL) -> None:
        self.habits = habits
        self._state = state
        self._seed = seed
        self._lock = threading.RLock()
        self._skipped: list[int] = []
        self.uses = 0

    def __reduce__(self) -> tuple[Any, ...]:
        return Stream, (self._caught_up(), self._seed, self.habits)

    @classmethod
    def seeded(cls, seed: int, habits: Habits | None = None) -> "Stream":
        """As after `set.seed`, which keeps the habits of the current stream."""
        habits = habits or current_stream().habits
        slopes, shifts = _twister_lines()
        words = slopes * np.uint32(seed & 0xFFFFFFFF) + shifts
        return cls(np.concatenate([[TWISTER, 0, 624], words], dtype=np.int64), seed, habits)

    @property
    def state(self) -> Ints:
        """The array that kernels draw from. Reading it marks the running call as random."""
        self.uses += 1
        return self._caught_up()

    def skip_permutation(self, n: int) -> None:
        """Move on as `indices(n)` does. A side stream may never be read again, so it waits."""
        if self._seed is None:
            self._skipped.append(n)
        else:
            self.indices(n)

    def _caught_up(self) -> Ints:
        if self._skipped:
            with self._lock:
                skipped, self._skipped = self._skipped, []
                for n in skipped:
                    self.indices(n)
        return self._state

    def draw(self, kernel: Callable[..., Drawn], *arguments: Any) -> Drawn:
        """Call a kernel with the state. Kernels run without the GIL, so threads take turns."""
        with self._lock:
            return kernel(self.state, *arguments)

    @property
    def position(self) -> Position | None:
        """None for a side stream, which no `set.seed` reaches."""
        if self._seed is None:
            return None
        return Position(self._seed, int(self._state[DRAWS]), self.habits.rounding)

    def copy(self) -> "Stream":
        return Stream(self.draw(np.copy), self._seed, self.habits)

    def restore(self, earlier: "Stream") -> None:
        """Go to the place where another stream, usually a copy, stands."""
        self._state, self._seed = earlier.draw(np.copy), earlier._seed
        self.habits, self._skipped = earlier.habits, []
        self.uses += 1

    def reseed(self, seed: int) -> None:
        """R's `set.seed`, which keeps the kind of generator."""
        if self._state[KIND] == TWISTER:
            self.restore(Stream.seeded(seed, self.habits))
        else:
            self.restore(self._lecuyer(_lecuyer_words(seed)))

    def _lecuyer(self, words: list[int]) -> "Stream":
        return Stream(np.array([LECUYER, 0, 0, *words], dtype=np.int64), None, self.habits)

    def uniforms(self, size: int) -> Floats:
        """R's `runif(size)`."""
        from tidyval.random import kernels

        return self.draw(kernels.uniforms, size)

    def indices(self, n: int, size: int | None = None, *, replace: bool = False) -> Ints:
        """R's `sample.int(n, size, replace) - 1`; a permutation when no size is given."""
        from tidyval.random import kernels

        n, size = int(n), int(n if size is None else size)
        if size < 0 or (size > n and not (replace and n > 0)):
            raise ValueError(f"cannot draw {size} indices below {n}")
        if self.habits.rounding:
            return self.draw(kernels.by_rounding, n, size, replace)
        if replace or size < 2:
            return self.draw(kernels.with_replacement, n, size)
        if n > 10**7 and size <= n / 2:
            return self.draw(kernels.distinct_by_redrawing, n, size)
        return self.draw(kernels.without_replacement, n, size)

    def permutations(self, n: int, count: int) -> NDArray[np.uint32]:
        """A row for each of `count` calls of `indices(n)`."""
        from tidyval.random import kernels

        if self.habits.rounding or not 1 < n <= 2**15:
            return np.array([self.indices(n) for _ in range(count)], np.uint32)
        return self.draw(kernels.short_permutations, int(n), int(count)).reshape(count, n)

    def side_streams(self, count: int) -> list["Stream"]:
        """The independent streams that tune gives its resamples. This stream does not move."""
        start = _lecuyer_words(int(self.copy().uniforms(1)[0] * 0xFFFFFFFF))
        streams = []
        for _ in range(count):
            streams.append(self._lecuyer(_jump(start, 76)))
            start = _jump(start, 127)
        return streams


def _scrambled(seed: int) -> Iterator[int]:
    """The words with which R fills a generator: a congruential sequence, less its first 50."""
    seed = (_SKIPPED_SLOPE * seed + _SKIPPED_SHIFT) & 0xFFFFFFFF
    while True:
        seed = (69069 * seed + 1) & 0xFFFFFFFF
        yield seed


@cache
def _twister_lines() -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    """Each of the twister's words is a linear function of the seed, modulo 2 ** 32."""
    at_0, at_1 = (np.array([*islice(_scrambled(seed), 1, 625)], np.uint32) for seed in (0, 1))
    return at_1 - at_0, at_0


def _lecuyer_words(seed: int) -> list[int]:
    usable = (word for word in _scrambled(seed) if word < MODULI[1])
    return [next(usable) for _ in range(6)]


@cache
def _jump_matrices(log2_steps: int) -> list[list[list[int]]]:
    matrices = []
    for recurrence, modulus in zip(
        ([-810728, 1403580, 0], [-1370589, 0, 527612]), MODULI, strict=True
    ):
        matrix = np.array([[0, 1, 0], [0, 0, 1], recurrence], dtype=object)
        for _ in range(log2_steps):
            matrix = matrix @ matrix % modulus
        matrices.append(matrix.tolist())
    return matrices


def _jump(words: list[int], log2_steps: int) -> list[int]:
    """L'Ecuyer's state after 2 ** log2_steps draws."""
    halves = zip(_jump_matrices(log2_steps), (words[:3], words[3:]), MODULI, strict=True)
    return [
        (a * x + b * y + c * z) % modulus
        for matrix, (x, y, z), modulus in halves
        for a, b, c in matrix
    ]


def _unseeded() -> Stream:
    """Until `set_seed`, a seed from the system stands in, so every call can be replayed in R."""
    return Stream.seeded(int.from_bytes(os.urandom(4)) >> 1, _USUAL)


class _Process:
    """Which stream each thread draws from.

    A thread that has called `set_seed` has its own. The others share the main thread's, or if
    that was never seeded, the one that was seeded last.
    """

    def __init__(self, stream: Stream, is_seeded: bool) -> None:
        self.main = self.shared = stream
        self.main_is_seeded = is_seeded
        self.own = threading.local()
        self.forks = 0

    def stream(self) -> Stream:
        if threading.current_thread() is threading.main_thread():
            return self.main
        return getattr(self.own, "stream", self.shared)

    def stream_to_seed(self) -> Stream:
        if threading.current_thread() is threading.main_thread():
            self.shared, self.main_is_seeded, self.forks = self.main, True, 0
            return self.main
        own: Stream = vars(self.own).setdefault("stream", _unseeded())
        if not self.main_is_seeded:
            self.shared = own
        return own


_process = _Process(_unseeded(), is_seeded=False)


def _count_fork() -> None:
    _process.forks += 1


def _start_child_stream() -> None:
    """Each forked process gets other numbers, which still follow from its parent's seed."""
    global _process
    seed, draws, _ = _process.shared.position or Position(0, 0)
    mixed = np.random.SeedSequence([seed % 2**32, draws, _process.forks]).generate_state(1)
    stream = Stream.seeded(int(mixed[0]) >> 1, _process.shared.habits)
    _process = _Process(stream, _process.main_is_seeded)


if sys.platform != "win32":
    os.register_at_fork(before=_count_fork, after_in_child=_start_child_stream)


def current_stream() -> Stream:
    return current_context().stream or _process.stream()


def use_stream(stream: Stream) -> AbstractContextManager[None]:
    """Make this thread draw from another stream for a while."""
    return changed_context(stream=stream)


def with_seed(seed: int) -> AbstractContextManager[None]:
    """Draw as after `set_seed`, but leave the session's stream where it is."""
    stream = current_stream().copy()
    stream.reseed(seed)
    return use_stream(stream)


def check_seed(seed: object, name: str = "seed") -> int:
    """Return a seed that R's `set.seed` would take."""
    return check_whole(seed, name, -LARGEST_SEED, LARGEST_SEED)


def seed_or_drawn(seed: int | None, among: int = 10**5, draws: int = 1) -> int:
    """A `seed` argument whose default in R is the first of `sample.int(among, draws)`."""
    if seed is None:
        return int(current_stream().indices(among, draws)[0]) + 1
    return check_seed(seed)


def drawn_random_state() -> int:
    """A `random_state` for scikit-learn that follows from `set_seed`."""
    return int(current_stream().indices(LARGEST_SEED, 1)[0])


def set_seed(seed: int, *, sample_kind: str | None = None, platform: str | None = None) -> None:
    """Start the random stream where R's `set.seed(seed)` starts it.

    `sample_kind="Rounding"` samples as R did before version 3.6, and "Rejection" as it does now.
    `platform` is "linux", "windows" or "mac": ranger draws differently on a Mac. Like R's
    `sample.kind`, each lasts until it is given again.

    A thread that calls it gets a stream of its own. The other threads share the main thread's.

    >>> tv.set_seed(42)
    >>> tv.runif(2)
    array([0.91480604, 0.93707541])
    """
    rounding, mac = current_stream().habits
    if sample_kind is not None:
        rounding = check_choice(sample_kind, "sample_kind", ("Rejection", "Rounding")) == "Rounding"
    if platform is not None:
        mac = check_choice(platform, "platform", ("linux", "windows", "mac")) == "mac"
    seeded = Stream.seeded(check_seed(seed), Habits(rounding, mac))
    (current_context().stream or _process.stream_to_seed()).restore(seeded)
