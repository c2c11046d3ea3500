"""The terms `s()` and `lo()` of an additive model: reading them, and smoothing by them."""

import math
import sys
from abc import ABC, abstractmethod
from dataclasses import replace
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from tidyval.classic.splines import distinct_points
from tidyval.core.arguments import check_number, check_whole
from tidyval.core.arrays import Floats, Ints, check_cells
from tidyval.core.errors import ArgumentError, DataError, listing, warn
from tidyval.numerics.bases import Spline
from tidyval.numerics.local_regression import Cells, cells_for, local_weights, polynomial_terms
from tidyval.rlang.formula import parse_formula
from tidyval.rlang.formula.terms import expand_terms
from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.nodes import Apply, Argument, Constant, Node, Symbol

_SETTINGS = {"s": {"df": 4.0}, "lo": {"span": 0.5, "degree": 1.0}}


class SmoothTerm(NamedTuple):
    """`parts` are the terms of its polynomial, of which the first `width` are its variables."""

    settings: dict[str, float]
    parts: tuple[Node, ...]
    width: int


def _call(name: str, *operands: Node) -> Apply:
    return Apply(Symbol(name), tuple(Argument(None, each) for each in operands))


def _read(node: Apply, label: str) -> SmoothTerm:
    settings, variables = dict(_SETTINGS[str(node.name)]), list[Node]()
    for name, value in node.arguments:
        if name is None and node.name == "s" and variables:
            name = "df"
        if name is None and value is not None:
            variables.append(value)
        elif name in settings and isinstance(value, Constant) and value.type != "character":
            settings[name] = check_number(value.value, str(name), 0, 1e6, exclusive=True)
        else:
            raise ArgumentError(
                f"{label} can set only {listing(settings)}, by a number that is written out."
            )
    if not 1 <= len(variables) <= 4:
        raise ArgumentError(f"{label} needs from one to four variables.")
    parts = [each if isinstance(each, Symbol) else _call("I", each) for each in variables]
    if check_whole(settings.get("degree", 1), "degree", 1, 2) == 2:
        # The 1.0 keeps whole numbers from overflowing.
        parts += [
            _call(
                "I", _call("*", _call("*", Constant(1.0, "double"), _call("(", a)), _call("(", b))
            )
            for a, b in combinations_with_replacement(variables, 2)
        ]
    return SmoothTerm(settings, tuple(parts), len(variables))


def read_smooth_terms(right: Node) -> tuple[Node, dict[str, SmoothTerm]]:
    """The formula's right side with a polynomial for each smooth term, and those by label."""
    terms, found = expand_terms(right, lambda _: None), {}
    for at, (label, column) in enumerate(terms.variables):
        if column is None and label.startswith(("s(", "lo(")):
            if [term for term in terms.terms if at in term] != [(at,)]:
                raise ArgumentError(f"{label} must be added on its own, in no interaction.")
            node = parse_formula(f"~ {label}").right
            assert isinstance(node, Apply)
            found[label] = _read(node, label)

    def replaced(node: Node) -> Node:
        if not isinstance(node, Apply):
            return node
        if node.name in _SETTINGS and (term := found.get(deparse(node))):
            total, *others = term.parts
            for part in others:
                total = _call("+", total, part)
            return _call("(", total)
        if node.name not in ("+", "-", "("):
            return node
        return replace(node, arguments=_call("", *map(replaced, node.operands)).arguments)

    return replaced(right), found


class Surface(NamedTuple):
    """A local regression, which goes on beyond its cells as their outermost cubics do."""

    cells: Cells
    fits: Floats

    def __call__(self, x: Floats) -> Floats:
        vertices = self.cells.vertices
        if beyond := ((x < vertices.min(axis=0)) | (x > vertices.max(axis=0))).any(axis=1).sum():
            warn(f"{beyond} rows lie outside the data of lo(), so their predictions are doubtful.")
        return self.cells.blend(x).of(self.fits)


class Curve(NamedTuple):
    """What a smooth term adds to a `polynomial` of its `columns`, and the `df` of that."""

    columns: Ints
    smooth: Spline | Surface
    centres: Floats
    degree: int
    polynomial: Floats
    df: float

    def __call__(self, x: Floats) -> Floats:
        own, smooth = x[:, self.columns], self.smooth
        values = smooth(own) if isinstance(smooth, Surface) else smooth(np.array(own[:, 0]))[:, 0]
        return np.asarray(values - _powers(own - self.centres, self.degree) @ self.polynomial)


def _powers(x: Floats, degree: int) -> Floats:
    return np.array([np.ones(len(x)), *polynomial_terms(list(x.T), degree)]).T


class Smoother(ABC):
    """Smooths what the other terms leave, less the polynomial that the linear part fits.

    As in R, rows with the same value of a single variable count as one point.
    """

    def __init__(self, term: SmoothTerm, columns: Ints, x: Floats) -> None:
        self.settings, self.columns = term.settings, columns
        self.degree = int(term.settings.get("degree", 1))
        self.points, self.which = x[:, columns], np.arange(len(x))
        if term.width == 1:
            distinct, self.which = distinct_points(self.points[:, 0])
            self.points = distinct[:, None]
        self.centres = np.add.reduce(self.points) / len(self.points)
        self.powers = _powers(self.points - self.centres, self.degree)

    def weigh(self, weights: Floats) -> None:
        """Prepare for the rows' weights."""
        from tidyval.numerics.decompositions import pseudo_inverse

        self.weights, self.totals = weights, np.bincount(self.which, weights).astype(np.float64)
        self.divisors, roots = np.where(self.totals > 0, self.totals, np.inf), self.totals**0.5
        weighted = self.powers * roots[:, None]
        sizes = np.sqrt(np.vecdot(weighted.T, weighted.T)) + sys.float_info.min
        self.projection = pseudo_inverse(weighted / sizes, 1e-10) * roots / sizes[:, None]

    def __call__(self, errors: Floats) -> Floats:
        means = np.bincount(self.which, self.weights * errors) / self.divisors
        values = self._smoothed(means)
        self.polynomial = self.projection.dot(values)
        return np.asarray((values - self.powers.dot(self.polynomial))[self.which])

    def result(self) -> tuple[Curve, Floats]:
        """The last curve, and its variance at each row over the dispersion."""
        smooth, leverages = self._last()
        leverages = leverages - np.vecdot(self.powers, self.projection.T)
        curve = Curve(
            self.columns, smooth, self.centres, self.degree, self.polynomial, float(leverages.sum())
        )
        return curve, (leverages / self.divisors)[self.which]

    @abstractmethod
    def _smoothed(self, means: Floats) -> Floats: ...

    @abstractmethod
    def _last(self) -> tuple[Spline | Surface, Floats]:
        """The last smooth, and each point's leverage."""


class _BySpline(Smoother):
    def weigh(self, weights: Floats) -> None:
        from tidyval.numerics.smoothers import SplineSmoother, knot_count

        super().weigh(weights)
        points = np.array(self.points[:, 0])
        df = check_number(self.settings["df"], "df", 1, len(points) - 1)
        self.spline = SplineSmoother(points, self.totals, knot_count(len(points)))
        self.equations = self.spline.penalised(self.spline.penalty(self.spline.spar_for(df + 1)))

    def _smoothed(self, means: Floats) -> Floats:
        self.coefficients, values = self.spline.smoothed(self.equations, means)
        return values

    def _last(self) -> tuple[Spline, Floats]:
        return self.spline.curve(self.coefficients), self.spline.leverages(self.equations)


class _ByLoess(Smoother):
    def __init__(self, term: SmoothTerm, columns: Ints, x: Floats) -> None:
        super().__init__(term, columns, x)
        count, span = len(self.points), self.settings["span"]
        if count * min(span, 1) < math.comb(term.width + self.degree, self.degree) + 1:
            raise DataError("A neighbourhood of lo() has too few distinct values. Raise `span`.")
        self.cells = cells_for(self.points, span, parts_ties=term.width > 1)
        check_cells(count, 10 * self.cells.vertices.size, "The local fits", "Raise `span`.")
        self.blend = self.cells.blend(self.points)

    def weigh(self, weights: Floats) -> None:
        super().weigh(weights)
        self.operator = local_weights(
            self.points, self.totals, self.cells.vertices, self.settings["span"], self.degree
        )

    def _smoothed(self, means: Floats) -> Floats:
        self.fits = self.operator @ means
        return self.blend.of(self.fits)

    def _last(self) -> tuple[Surface, Floats]:
        return Surface(self.cells, self.fits), self.blend.leverages(self.operator)


def smoother_for(term: SmoothTerm, columns: Ints, x: Floats) -> Smoother:
    return (_BySpline if "df" in term.settings else _ByLoess)(term, columns, x)
