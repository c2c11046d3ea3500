"""Copies of immutable objects."""

from dataclasses import replace
from functools import cached_property

import pytest

from tidyval.core.frozen import frozen, on_demand


@frozen
class Square:
    side: int
    name: str = "square"
    edge: int = on_demand(lambda self: 4 * self.side)

    def __post_init__(self):
        if self.side < 0:
            raise ValueError("negative")

    @cached_property
    def area(self):
        return [self.side**2]


def test_a_copy_is_checked_and_forgets_what_was_worked_out():
    first = Square(2, "tile")
    assert first.area is first.area
    assert first.edge == 8
    second = replace(first, side=3)
    assert vars(second) == {"side": 3, "name": "tile"}
    assert (first.area, second.area, second.edge) == ([4], [9], 12)
    with pytest.raises(ValueError, match="negative"):
        replace(first, side=-1)
    with pytest.raises(TypeError, match="colour"):
        replace(first, colour=1)
