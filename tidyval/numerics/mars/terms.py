"""The terms of a MARS model, and the criterion by which models are compared."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from tidyval.core.arrays import Floats, check_cells


class Hinge(NamedTuple):
    """`max(0, side * (x - cut))` of one column; with a `side` of 0, the column itself."""

    column: int
    side: int
    cut: float

    def __call__(self, x: Floats) -> Floats:
        own = x[:, self.column]
        return np.maximum(self.side * (own - self.cut), 0) if self.side else own

    def label(self, names: Sequence[str]) -> str:
        name, cut = names[self.column], f"{self.cut:g}"
        if self.side > 0:
            return f"h({name}- {cut})" if self.cut < 0 else f"h({name}-{cut})"
        return f"h({cut}-{name})" if self.side else name


Term: TypeAlias = tuple[Hinge, ...]
"""A product of hinges. The intercept has none."""


def term_label(term: Term, names: Sequence[str]) -> str:
    return " * ".join(hinge.label(names) for hinge in sorted(term)) or "(Intercept)"


def basis(terms: Sequence[Term], x: Floats) -> Floats:
    """A column for each term."""
    check_cells(len(x), len(terms), "The hinge functions", "Use fewer rows at a time.")
    columns = np.ones((len(x), len(terms)), order="F")
    for column, term in zip(columns.T, terms, strict=True):
        for hinge in term:
            column *= hinge(x)
    return columns


def gcv(squares: float, terms: int, rows: int, penalty: float) -> float:
    """Generalised cross-validation, in which each knot costs `penalty` degrees of freedom."""
    spent = 0 if penalty < 0 else (terms + penalty * (terms - 1) / 2) / rows
    return np.inf if spent >= 1 else squares / (rows * (1 - spent) ** 2)
