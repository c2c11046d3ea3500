import pickle

import numpy as np
import pytest

from tidyval.random.stream import Stream


@pytest.mark.parametrize(
    ("n", "count"), [(1, 3), (2, 900), (3, 7), (64, 40), (65, 40), (2**15, 2), (2**15 + 1, 2)]
)
@pytest.mark.parametrize("is_side_stream", [False, True])
def test_many_at_once_are_those_drawn_in_turn(n, count, is_side_stream):
    together = Stream.seeded(3).side_streams(1)[0] if is_side_stream else Stream.seeded(3)
    in_turn = together.copy()
    expected = [in_turn.indices(n) for _ in range(count)]
    np.testing.assert_array_equal(together.permutations(n, count), expected)
    assert together.uniforms(1) == in_turn.uniforms(1)


@pytest.mark.parametrize(
    "then", [lambda stream: stream, Stream.copy, lambda stream: pickle.loads(pickle.dumps(stream))]
)
@pytest.mark.parametrize("is_side_stream", [False, True])
def test_a_skipped_one_moves_the_stream_as_a_drawn_one_does(then, is_side_stream):
    skipping = Stream.seeded(3).side_streams(1)[0] if is_side_stream else Stream.seeded(3)
    drawing, start = skipping.copy(), skipping.copy()
    for n in (40, 7):
        skipping.skip_permutation(n)
        drawing.indices(n)
    assert skipping.position == drawing.position
    assert then(skipping).uniforms(1) == drawing.uniforms(1)
    skipping.skip_permutation(5)
    skipping.restore(start)
    assert skipping.uniforms(1) == start.uniforms(1)
