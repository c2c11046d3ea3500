"""What models predict, as arrays."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tidyval.core.arrays import MISSING_CODE, Bools, Ints

Array: TypeAlias = NDArray[Any]


class Predictions(Mapping[str, Array]):
    """What several candidates predict for the same rows, by name. Each kind of outcome has its own.

    The first axis is the candidate and the second the row. A regression gives `numeric`. A
    classifier gives `classes`, as the numbers of the levels, and `probabilities`, with a third axis
    of levels. A missing prediction is NaN, or -1 among integers.

    >>> tv.Predictions(numeric=np.array([[1.5, 2.5]]))["numeric"].shape
    (1, 2)
    """

    def __init__(self, **arrays: Array | None) -> None:
        self._arrays = {name: values for name, values in arrays.items() if values is not None}

    def __getitem__(self, name: str) -> Array:
        return self._arrays[name]

    def __contains__(self, name: object) -> bool:
        return name in self._arrays

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)

    def each(self, change: Callable[[Array], Array]) -> "Predictions":
        """With the same change made to every array."""
        return Predictions(**{name: change(values) for name, values in self._arrays.items()})

    def of(self, position: int) -> "Predictions":
        """The predictions of one of the candidates."""
        return self.each(lambda values: values[position : position + 1])

    def rows(self, rows: Ints) -> "Predictions":
        return self.each(lambda values: values.take(rows, axis=1))


def stack_predictions(parts: Sequence[Predictions], axis: int = 0) -> Predictions:
    """Join predictions of more candidates, or with `axis=1` of more rows."""
    if len(parts) == 1:
        return parts[0]
    shared = (name for name in parts[0] if all(name in part for part in parts))
    return Predictions(**{name: np.concatenate([p[name] for p in parts], axis) for name in shared})


def all_rows(values: Array, keep: Bools | None, axis: int = 0) -> Array:
    """Put missing values in the place of the rows that were not kept."""
    if keep is None:
        return values
    shape = (*values.shape[:axis], len(keep), *values.shape[axis + 1 :])
    full = np.full(shape, np.nan if values.dtype.kind == "f" else MISSING_CODE)
    full[(slice(None),) * axis + (keep,)] = values
    return full
