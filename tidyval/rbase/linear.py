"""Products, inverses and decompositions of matrices."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tidyval.core.arguments import check_choice
from tidyval.core.arrays import check_cells
from tidyval.core.errors import ArgumentError, DataError
from tidyval.rbase.algebra import floats, is_table
from tidyval.rbase.values import (
    Named,
    is_matrix,
    labelled,
    labels_of,
    vector,
    with_names,
)

__all__ = [
    "chol", "chol2inv", "crossprod", "det", "eigen", "isSymmetric", "kronecker", "lower_tri",
    "matmul", "norm", "outer", "solve", "svd", "tcrossprod", "upper_tri",
]  # fmt: skip


def solve(a: Any, b: Any = None) -> Any:
    """The inverse of `a`, or the solution of `a %*% x = b`."""
    cells = floats(a)
    if np.linalg.cond(cells, 1) * np.finfo(float).eps > 1:
        raise ArgumentError("`a` is singular. Leave out the columns that others determine.")
    rows, columns = labels_of(a)
    if b is None:
        return labelled(np.linalg.inv(cells), columns, rows)
    solution = np.linalg.solve(cells, floats(b))
    return (
        labelled(solution, columns, labels_of(b)[1])
        if is_matrix(b)
        else with_names(vector(solution), columns)
    )


def crossprod(x: Any, y: Any = None) -> Any:
    """`t(x) %*% y`."""
    other = x if y is None else y
    return labelled(floats(x).T @ floats(other), labels_of(x)[1], labels_of(other)[1])


def det(x: Any) -> float:
    """The determinant."""
    return float(np.linalg.det(floats(x)))


def upper_tri(x: Any, diag: bool = False) -> Any:
    """Which cells are above the diagonal."""
    return np.triu(np.ones(x.shape, dtype=bool), 0 if diag else 1)


def lower_tri(x: Any, diag: bool = False) -> Any:
    """Which cells are below the diagonal."""
    return np.tril(np.ones(x.shape, dtype=bool), 0 if diag else -1)


def matmul(x: Any, y: Any) -> Any:
    """`x %*% y`. A vector is a row or a column, whichever fits."""
    left, right = floats(x), floats(y)
    if not is_table(x) and (len(left) == len(right) or len(right) > 1):
        left = left.T
    elif not is_table(y) and left.shape[1] != len(right):
        right = right.T
    if left.shape[1] != len(right):
        raise ArgumentError(f"Matrices of shapes {left.shape} and {right.shape} have no product.")
    return labelled(left @ right, labels_of(x)[0], labels_of(y)[1])


def tcrossprod(x: Any, y: Any = None) -> Any:
    """`x %*% t(y)`."""
    other = x if y is None else y
    return labelled(floats(x) @ floats(other).T, labels_of(x)[0], labels_of(other)[0])


def outer(X: Any, Y: Any, FUN: Callable[[Any, Any], Any] | None = None) -> Any:
    """The product, or another function, of each value of `X` with each of `Y`."""
    first, second = vector(X), vector(Y)
    check_cells(len(first), len(second), "The matrix", "Use shorter vectors.")
    rows, columns = np.indices((len(first), len(second)))
    pairs = first.gather(rows.ravel("F")), second.gather(columns.ravel("F"))
    values = 1.0 * pairs[0] * pairs[1] if FUN is None else vector(FUN(*pairs))
    names = (list(side) if isinstance(side, Named) else [] for side in (X, Y))
    return labelled(values.to_numpy().reshape(rows.shape, order="F"), *names)


def kronecker(X: Any, Y: Any) -> Any:
    """The Kronecker product."""
    return labelled(np.kron(floats(X), floats(Y)), [], [])


def isSymmetric(object: Any) -> bool:
    """Whether a matrix is its own transpose, to rounding."""
    cells, (rows, columns) = floats(object), labels_of(object)
    is_square = cells.shape[0] == cells.shape[1] and rows == columns
    return is_square and np.allclose(cells, cells.T, rtol=100 * np.finfo(float).eps, atol=0)


def norm(x: Any, type: str = "O") -> float:
    """A matrix's one ("O"), infinity ("I"), Frobenius ("F"), maximum ("M") or spectral norm."""
    orders: dict[str, Any] = {"O": 1, "1": 1, "I": np.inf, "F": "fro", "E": "fro", "2": 2}
    if check_choice(type[:1].upper(), "type", ("M", *orders)) == "M":
        return float(np.abs(floats(x)).max())
    return float(np.linalg.norm(floats(x), orders[type[:1].upper()]))


def chol(x: Any) -> Any:
    """The upper triangular factor of a positive definite matrix."""
    return labelled(np.linalg.cholesky(floats(x).T).T, *labels_of(x))


def chol2inv(x: Any) -> Any:
    """The inverse of the matrix that has this upper triangular factor."""
    inverse = np.linalg.inv(np.triu(floats(x)))
    return labelled(inverse @ inverse.T, [], [])


def eigen(x: Any, symmetric: bool | None = None, only_values: bool = False) -> dict[str, Any]:
    """The real `values` from the largest, and the `vectors`, whose signs are LAPACK's choice."""
    from scipy.linalg import eigh

    cells = floats(x)
    if isSymmetric(cells) if symmetric is None else symmetric:
        values, vectors = (part[..., ::-1] for part in eigh(cells, driver="evr"))
    else:
        values, vectors = np.linalg.eig(cells)
        if np.iscomplexobj(values):
            raise DataError("The matrix has complex eigenvalues. Use numpy.linalg.eig().")
        order = np.argsort(-np.abs(values), kind="stable")
        values, vectors = values[order], vectors[:, order]
    return {"values": vector(values), "vectors": None if only_values else labelled(vectors, [], [])}


def svd(x: Any) -> dict[str, Any]:
    """The singular values `d` and vectors `u` and `v`, whose signs are LAPACK's choice."""
    left, values, right = np.linalg.svd(floats(x), full_matrices=False)
    return {"d": vector(values), "u": labelled(left, [], []), "v": labelled(right.T, [], [])}
