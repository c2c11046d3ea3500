"""A thread gives up its turn before fits that have been slow, and after a failure."""

import pickle

import pytest

from tidyval.tuning import turns


@pytest.mark.parametrize(
    ("rows", "fitting", "is_held"), [(0.002, 0.001, True), (0.001, 0.002, False), (5, 1, False)]
)
def test_a_turn_covers_only_short_fits_that_were_quicker_than_their_rows(
    rows, fitting, is_held, monkeypatch
):
    clock, own, held = iter([0, rows, rows + fitting] * 2), turns.Turns(), []
    monkeypatch.setattr(turns, "perf_counter", lambda: next(clock))
    for _ in range(2):
        with own.turn() as prepared:
            prepared()
            held.append(own._lock.locked())
    assert held == [False, is_held]


def test_neither_a_failure_nor_a_copy_keeps_the_turn():
    own = turns.Turns()
    with pytest.raises(KeyboardInterrupt), own.turn():
        copy = pickle.loads(pickle.dumps(own))
        raise KeyboardInterrupt
    assert not own._lock.locked() and not copy._lock.locked()
