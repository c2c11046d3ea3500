"""The forward pass, which adds the best pair of hinges until a stopping rule holds.

The spacing of knots is that of Friedman (1991, section 3.8), and the queue of parents that of
Friedman (1993). The details follow earth's manual and what its `trace` prints.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tidyval.core.arrays import Floats, Ints
from tidyval.numerics.mars import knots
from tidyval.numerics.mars.terms import Hinge, Term, gcv

_ALPHA = 0.05
_NO_GAIN = 1e-10
_TIED = 1e-9
_LOWEST_GRSQ = -10
_MOST_KEPT_CANDIDATES = 5_000_000


class MarsRules(NamedTuple):
    """earth's arguments of these names."""

    degree: int
    nk: int
    penalty: float
    thresh: float
    minspan: int
    endspan: int
    fast_k: int
    fast_beta: float


class SortedColumns(NamedTuple):
    """Each predictor's rows and values, from the highest down; of equals, the later row first."""

    order: Ints
    values: Floats

    @classmethod
    def of(cls, x: Floats) -> "SortedColumns":
        order = np.ascontiguousarray(np.argsort(x.T, axis=1, kind="stable")[:, ::-1])
        return cls(order, np.ascontiguousarray(np.take_along_axis(x.T, order, axis=1)))


class GrownTerms(NamedTuple):
    terms: tuple[Term, ...]
    reason: str
    has_tie: bool


class _BestHinge(NamedTuple):
    """The best hinge under a parent. It has a `mirror` image if that adds to the model too."""

    gain: float
    runner_up: float
    hinge: Hinge
    mirror: bool


def _spans(rules: MarsRules, rows: int, columns: int, support: int, is_product: bool) -> Ints:
    """The rows before the first knot, between knots and after the last: the knots are centred."""
    end = rules.endspan or int(3 - math.log2(_ALPHA / columns))
    end = max(min(3 * end if is_product else end, rows // 2 - 1), 1)
    room = max(rows - 2 * end, 0)
    between = rules.minspan or int(
        math.log2(columns * max(support, 1) / -math.log1p(-_ALPHA)) / 2.5
    )
    between = max(between, 1)
    spare = room if room <= between else room % between or between
    return np.array([end + spare // 2, between, end])


class _Hinges:
    """Every hinge that one parent could be multiplied by."""

    def __init__(
        self, data: SortedColumns, term: Term, column: Floats, rules: MarsRules, is_weighted: bool
    ) -> None:
        (columns, rows), support = data.order.shape, int(np.count_nonzero(column > 0))
        used = {hinge.column for hinge in term}
        self.data, self.column, self.taken_out = data, column, 0
        self.free = np.array([at for at in range(columns) if at not in used], np.int64)
        spans = _spans(rules, rows, columns, support, bool(term))
        room = len(self.free) * (support // spans[1] + 2)
        places, sums = np.empty(room, np.int64), np.empty((room, 5))
        self.ends = knots.place(*data, column, self.free, spans, is_weighted, places, sums)
        count = self.ends.max(initial=0)
        self.places, self.sums = places[:count].copy(), sums[:count].copy()

    def best(self, model: Floats, errors: Floats, tolerance: float, most: float) -> _BestHinge:
        new = np.empty((len(errors), len(model) - self.taken_out + 1))
        np.multiply(model[self.taken_out :], self.column, out=new.T[:-1])
        np.multiply(errors, self.column, out=new.T[-1])
        knots.take_out(*self.data, new, self.free, self.ends, self.places, self.sums)
        self.taken_out = len(model)
        gain, second, which, knot, is_new = knots.choose(self.ends, self.sums, tolerance, most)
        column, side = int(self.free[which]), int(knot != self.ends[which] - 1)
        hinge = Hinge(column, side, float(self.data.values[column, self.places[knot]]) * side)
        return _BestHinge(gain, second, hinge, is_new)


@dataclass
class _Slot:
    """A place for a term. Each step fills two, the second of which may stay empty."""

    term: Term | None
    column: Floats
    step: int = 0
    gain: float = math.inf
    candidates: _Hinges | None = None


def _parents(queue: list[_Slot], step: int, rules: MarsRules) -> list[_Slot]:
    """The slots to try: by their last gain, and how long ago that was.

    As in earth, the queue has only as many slots as the model has terms, and a slot that cannot
    be a parent still takes up its place.
    """
    for slot in queue:
        slot.step = slot.step or step - 1
    by_gain = enumerate(sorted(queue, key=lambda slot: -slot.gain))
    aged = sorted(by_gain, key=lambda one: one[0] + 2 * rules.fast_beta * (step - one[1].step))
    return [slot for _, slot in aged[: max(rules.fast_k, 3) if rules.fast_k else None]]


def _outside(model: Floats, column: Floats) -> Floats | None:
    """The part of a column that is new to the model, with a length of 1, if there is one."""
    left = column - model.dot(column).dot(model)
    left -= model.dot(left).dot(model)
    squares = left.dot(left)
    return left / math.sqrt(squares) if squares > 1e-16 * column.dot(column) else None


def grow(x: Floats, data: SortedColumns, y: Floats, roots: Floats, rules: MarsRules) -> GrownTerms:
    """`roots` are the square roots of the rows' weights."""
    rows, is_weighted, deepest = len(y), bool(np.ptp(roots)), min(rules.degree, x.shape[1])
    model = np.empty((min(rules.nk, rows) + 2, rows))
    model[0] = roots / np.linalg.norm(roots)
    errors = (y - y.mean()) / (y.std() or 1) * roots
    errors -= model[0] @ errors * model[0]
    total = squares = last_gain = float(errors @ errors)
    slots, terms, size, has_tie = [_Slot((), roots)], list[Term]([()]), 1, False
    for step in range(1, (rules.nk + 1) // 2):
        # earth has these two guards against rounding only where the weights are equal.
        tolerance = 0.0 if is_weighted else 0.01 if len(slots) < 14 else 1e-5
        most = math.inf if is_weighted else min(1.01 * squares, 10 * last_gain)
        best, parent, gains = _BestHinge(0, 0, Hinge(0, 0, 0), False), slots[0], [0.0]
        for slot in _parents(slots[:size], step, rules):
            if slot.term is None or len(slot.term) >= deepest:
                continue
            slot.candidates = slot.candidates or _Hinges(
                data, slot.term, slot.column, rules, is_weighted
            )
            choice = slot.candidates.best(model[: len(terms)], errors, tolerance, most)
            slot.gain, slot.step = choice.gain, step
            gains += choice[:2]
            if choice.gain > best.gain * (1 + knots.ROUNDING):
                best, parent = choice, slot
        _forget_some(slots, step)
        hinges = [best.hinge]
        # With weights, earth also makes a parent of a mirror image that adds nothing.
        has_others = any(hinge.column != best.hinge.column for term in terms for hinge in term)
        if best.hinge.side and (best.mirror or (is_weighted and has_others)):
            hinges.append(best.hinge._replace(side=-1))
        squares, last_gain, size = max(squares - best.gain, 0), best.gain, size + len(hinges)
        if reason := _refusal(best.gain, squares, total, size, rows, rules):
            return GrownTerms(tuple(terms), f"{reason} at {len(terms)} terms", has_tie)
        has_tie |= sorted(gains)[-2] > best.gain * (1 - _TIED)
        for hinge in hinges:
            term, column = (*(parent.term or ()), hinge), parent.column * hinge(x)
            slots.append(_Slot(term, column))
            if (new := _outside(model[: len(terms)], column)) is not None:
                model[len(terms)] = new
                terms.append(term)
                errors -= new @ errors * new
        if len(hinges) == 1:
            slots.append(_Slot(None, roots))
        if squares <= rules.thresh * total:
            reason = f"Reached maximum RSq {1 - rules.thresh:.4f} at {len(terms)} terms"
            return GrownTerms(tuple(terms), reason, has_tie)
    return GrownTerms(tuple(terms), f"Reached nk {rules.nk}", has_tie)


def _refusal(
    gain: float, squares: float, total: float, size: int, rows: int, rules: MarsRules
) -> str:
    """Why the step that would leave these `squares` is not taken, if it is not."""
    if gain > _NO_GAIN * total:
        fit = 1 - gcv(squares, size, rows, rules.penalty) / gcv(total, 1, rows, rules.penalty)
        if rules.thresh and not fit >= _LOWEST_GRSQ:
            return f"GRSq {_LOWEST_GRSQ if math.isfinite(fit) else '-Inf'}"
        if gain >= rules.thresh * total:
            return ""
    if rules.thresh:
        return f"RSq changed by less than {rules.thresh:g}"
    return "No new term increases RSq"


def _forget_some(slots: list[_Slot], step: int) -> None:
    """Bound the memory: a parent that this step passed over can start again."""
    kept = sum(len(slot.candidates.places) for slot in slots if slot.candidates)
    if kept > _MOST_KEPT_CANDIDATES:
        for slot in slots:
            if slot.step < step:
                slot.candidates = None
