"""R's `step` and MASS's `stepAIC`."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import polars as pl

from tidyval.classic.declaring import verb
from tidyval.classic.text import frame_lines
from tidyval.core.arguments import check_choice, check_number, check_whole
from tidyval.core.arrays import Bools, Floats
from tidyval.core.errors import ArgumentError, DataError, listing
from tidyval.parsnip.engines.irls import reweighted
from tidyval.parsnip.engines.linear_fit import LinearFit
from tidyval.parsnip.stats import LinearModel, refitted, right_side, with_dot_as
from tidyval.rlang.formula import parse_formula
from tidyval.rlang.formula.terms import expand_terms
from tidyval.rlang.syntax.deparse import deparse

Scope: TypeAlias = str | LinearModel | Mapping[str, str | LinearModel]
_Terms: TypeAlias = dict[frozenset[str], str]
"""Each term's variables, and its label."""
LEAST_GAIN = 1e-7


class Move(NamedTuple):
    """A model one term away. `df` is the change in its rank."""

    df: int
    deviance: float
    aic: float


def criterion(fit: LinearFit, k: float) -> float:
    """R's `extractAIC`, which for an lm leaves out the constants."""
    if fit.function == "lm":
        rows = len(fit.y)
        with np.errstate(divide="ignore"):
            aic = float(rows * np.log(fit.scored.deviance / rows)) + 2 * fit.rank
    else:
        aic = float(fit.glance()["AIC"].to_numpy()[0])
    if not np.isfinite(aic):
        raise DataError("The model has no finite AIC: its fit is perfect, or its family is quasi.")
    return aic + (k - 2) * fit.rank


def _rank_and_loss(table: Floats) -> tuple[int, float]:
    """Those of the least squares fit of the last column by the others."""
    from scipy.linalg.lapack import dgeqrf

    from tidyval.numerics.least_squares import LeastSquares

    x, y, rank = table[:, :-1], table[:, -1], table.shape[1] - 1
    sizes = abs(dgeqrf(table)[0].diagonal())
    if len(sizes) >= rank and (sizes[:rank] > 1e-6 * np.hypot.reduce(x, initial=0)).all():
        return rank, float(sizes[rank:] @ sizes[rank:])
    solution = LeastSquares(x, False, 1e-7).solve(y, None)
    left = y - x @ solution.coefficients
    return len(solution.kept), float(left @ left)


def moves(
    fit: LinearFit, aic: float, k: float, x: Floats, own: Bools, choices: Sequence[Bools]
) -> list[Move]:
    """Fit each choice of the columns of `x`. `own` marks those that `fit` has."""
    from tidyval.numerics.least_squares import LeastSquares

    offset, found = 0.0 if fit.x.offset is None else fit.x.offset, []
    if (fit.family.family, fit.family.link) == ("gaussian", "identity"):
        # Every choice is solved on one triangle, whatever the number of rows.
        triangle = LeastSquares(x, fit.intercept, 1e-7).factor(fit.y - offset, fit.prior)
        for choice in (own, *choices):
            found.append(
                _rank_and_loss(triangle[:, np.array([*[True] * fit.intercept, *choice, True])])
            )
        found = [
            (rank, max(fit.scored.deviance + left - found[0][1], 0)) for rank, left in found[1:]
        ]
    else:
        for choice in choices:
            scored = reweighted(
                x[:, choice], fit.intercept, fit.y, fit.prior, offset, fit.family, fit.control
            )
            found.append((len(scored.solution.kept), scored.deviance))

    def misfit(deviance: float) -> float:
        if fit.family.family != "gaussian":
            return deviance / fit.dispersion
        return len(fit.y) * float(np.log(deviance)) if deviance else -np.inf

    base = aic - misfit(fit.scored.deviance)
    return [
        Move(rank - fit.rank, deviance, base + misfit(deviance) + k * (rank - fit.rank))
        for rank, deviance in found
    ]


@lru_cache(maxsize=64)
def _terms(right: str) -> _Terms:
    terms = expand_terms(parse_formula(f"~ {right}").right, lambda _: None)
    return {
        frozenset(terms.variables[at].label for at in term): terms.label(term)
        for term in terms.terms
    }


def _bound(given: object, model: LinearModel) -> _Terms:
    if isinstance(given, LinearModel):
        return _terms(right_side(given))
    text = deparse(parse_formula(given, "scope").right)
    return _terms(with_dot_as(text, f"({right_side(model)})"))


def _neighbours(
    model: LinearModel, aic: float, k: float, sign: str, current: _Terms, changed: _Terms
) -> dict[str, tuple[Move, list[str]]]:
    """For each of the terms to drop ("-") or to add ("+"), the move and the new model's terms."""
    design, x, widest = model.model.encoder.design, model.fit.x, right_side(model)
    if not changed:
        return {}
    if sign == "+":
        assert model.data is not None
        widest = right_side(model, [*current.values(), *changed.values()])
        design = parse_formula(f"~ {widest}").learn(model.data, drop_unused_levels=True)
        widest = " + ".join(design.terms)
        x = design.predictors(model.data)
        if x.incomplete_rows() is not None:
            raise DataError(
                f"{x.named(np.isnan(x.values))} has missing values, so the models would be fitted "
                "to different rows. Drop those rows first."
            )
    assert design is not None
    owners, keys = np.array(design.assign, np.int64), list(_terms(widest))
    own = np.array([key in current for key in keys])[owners]
    choices = [own ^ (owners == keys.index(key)) for key in changed]
    found = moves(model.fit, aic, k, x.values, own, choices)
    return {
        f"{sign} {label}": (
            move,
            [text for each, text in (current | {key: label}).items() if sign == "+" or each != key],
        )
        for (key, label), move in zip(changed.items(), found, strict=True)
    }


def _print_table(fit: LinearFit, options: Mapping[str, tuple[Move, list[str]]]) -> None:
    ranked = sorted(options.items(), key=lambda option: option[1][0].aic)
    rows = [(name, abs(move.df), move.deviance, move.aic) for name, (move, _) in ranked]
    names = ["", "Df", "RSS" if fit.function == "lm" else "Deviance", "AIC"]
    print("\n".join(frame_lines(pl.DataFrame(rows, names, orient="row"), 5)), end="\n\n")


def _searched(
    model: LinearModel, scope: Scope | None, direction: Any, trace: Any, steps: int, k: float
) -> LinearModel:
    k, steps = check_number(k, "k", 0), check_whole(steps, "steps", 0)
    prints = trace if isinstance(trace, bool) else check_number(trace, "trace", 0) > 0
    if direction is None:
        direction = "backward" if scope is None else "both"
    check_choice(direction, "direction", ("both", "backward", "forward"))
    bounds = scope if isinstance(scope, Mapping) else {"upper": "~ ." if scope is None else scope}
    bounds = {check_choice(name, "scope", ("lower", "upper")): v for name, v in bounds.items()}
    lower, upper = (_bound(bounds.get(name, "~ 1"), model) for name in ("lower", "upper"))
    if absent := [lower[key] for key in lower.keys() - _terms(right_side(model)).keys()]:
        raise ArgumentError(f"The model lacks {listing(absent)}, which the lower `scope` has.")
    aic, start = criterion(model.fit, k), model
    for done in range(steps):
        current = _terms(right_side(model))
        if prints:
            print(f"{'Step' if done else 'Start'}:  AIC={aic:.2f}\n{model.formula}\n")
        spare = {key: label for key, label in upper.items() if key not in current}
        drops = {
            key: label
            for key, label in current.items()
            if direction != "forward" and key not in lower and not any(key < o for o in current)
        }
        adds = {
            key: label
            for key, label in spare.items()
            if direction != "backward" and not any(other < key for other in spare)
        }
        options = {"<none>": (Move(0, model.fit.scored.deviance, aic), [*current.values()])}
        options |= _neighbours(model, aic, k, "-", current, drops)
        idle = [name for name, (move, _) in options.items() if not move.df]
        if len(idle) == 1:
            added = _neighbours(model, aic, k, "+", current, adds)
            options |= {name: option for name, option in added.items() if option[0].df}
            if prints:
                _print_table(model.fit, options)
        best = idle[-1] if idle[1:] else min(options, key=lambda name: options[name][0].aic)
        if best == "<none>":
            break
        model = refitted(model, right_side(model, options[best][1]))
        if len(model.fit.y) != len(start.fit.y):
            raise DataError(
                "The step changed the rows in use. Drop rows with missing values first."
            )
        earlier, aic = aic, criterion(model.fit, k)
        if aic >= earlier + LEAST_GAIN:
            break
    return model


@verb("stats", formulas="scope")
def step(
    object: LinearModel,
    scope: Scope | None = None,
    *,
    direction: str | None = None,
    trace: float = 1,
    steps: int = 1000,
    k: float = 2,
) -> LinearModel:
    """Drop or add one term at a time, for as long as that lowers the AIC of an `lm` or `glm`.

    `scope` is the largest model's formula, or a dict of "lower" and "upper". `direction` is
    "backward", "forward" or, by default if there is a scope, "both". Each coefficient costs `k`;
    `log(n)` gives the BIC. The steps are printed unless `trace=0`.

    At most `steps` are taken.

    >>> tv.classic.step(tv.lm("mpg ~ .", tv.data("mtcars")), trace=0).formula
    'mpg ~ wt + qsec + am'
    """
    return _searched(object, scope, direction, trace, steps, k)


@verb("MASS", formulas="scope")
def stepAIC(
    object: LinearModel,
    scope: Scope | None = None,
    *,
    direction: str | None = None,
    trace: float = 1,
    steps: int = 1000,
    k: float = 2,
) -> LinearModel:
    """MASS's name for `step`.

    >>> tv.classic.stepAIC(tv.lm("mpg ~ 1", tv.data("mtcars")), "~ wt + drat", trace=0).formula
    'mpg ~ wt'
    """
    return _searched(object, scope, direction, trace, steps, k)
