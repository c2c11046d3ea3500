"""Pathwise coordinate descent (Friedman, Hastie and Tibshirani, 2010), with strong rules.

glmnet's default answers are not fully converged. They are matched only by taking coordinates in
the same order and stopping by the same rules, so neither may change for the sake of speed.
"""

import numpy as np

from tidyval.core.arrays import Floats, Ints
from tidyval.core.compiling import inner, instant_kernel, kernel
from tidyval.parsnip.engines.glmnet.problem import (
    ACTIVE,
    BINOMIAL,
    GAUSSIAN,
    HAS_CYCLED,
    LEVELLED_OFF,
    MOST_EXPLAINED,
    MULTINOMIAL,
    OUT_OF_PASSES,
    PASSES,
    POISSON,
    SATURATED,
    SOLVED,
    SPARSE,
    ElasticNet,
    State,
)
from tidyval.parsnip.engines.glmnet.rows import (
    advance,
    advance_and_weigh,
    dot,
    move,
    slope_of,
    slot_of,
    sparse_slope,
    sparse_step,
    sparse_weights,
    take_away,
    total_of,
    weighted_dot,
)

_LEAST_PROBABILITY = 1e-9
_LARGEST_LOGIT = float(np.log(1 / _LEAST_PROBABILITY - 1))
_FEWEST_STEPS = 5
_STRICTEST = 1e-5


@inner
def _threshold(usual: float, strict_passes: int, counts: Ints) -> float:
    """Precision is bought for as long as it is cheap, and is never why a path fails to end."""
    if counts[PASSES] >= strict_passes:
        return usual
    spent = float(counts[PASSES] / strict_passes)
    return usual * max(spent * spent * spent * spent, _STRICTEST)


@inner
def _minimiser(pull: float, curvature: float, penalty: float, mixture: float) -> float:
    excess = abs(pull) - penalty * mixture
    if excess <= 0:
        return 0.0
    return (excess if pull > 0 else -excess) / (curvature + penalty * (1 - mixture))


@kernel
def _by_covariances(problem: ElasticNet, state: State, penalty: float) -> int:
    """Least squares, with the gradient kept up to date from the Gram matrix."""
    gram, gradient, b = problem.gram, state.gradient, state.coefficients[0]
    factors, lower, upper = problem.factors, problem.lower, problem.upper
    order, entered, counts = state.order, state.entered, state.counts
    active_only = counts[HAS_CYCLED] > 0
    while counts[PASSES] <= problem.most_passes:
        counts[PASSES] += 1
        largest = 0.0
        for at in range(counts[ACTIVE] if active_only else len(gram)):
            j = order[at] if active_only else at
            curvature = gram[j, j]
            pull = gradient[j] + curvature * b[j]
            best = _minimiser(pull, curvature, penalty * factors[j], problem.mixture)
            best = min(max(best, lower[j]), upper[j])
            step = best - b[j]
            if step == 0:
                continue
            if not entered[j]:
                entered[j], order[counts[ACTIVE]] = True, j
                counts[ACTIVE] += 1
            b[j] = best
            largest = max(largest, curvature * step * step)
            take_away(gradient, step, gram[j])
        settled = largest < _threshold(problem.threshold, problem.strict_passes, counts)
        if settled and not active_only:
            return SOLVED
        active_only = not settled
        counts[HAS_CYCLED] = 1
    return OUT_OF_PASSES


@inner
def _descend(
    problem: ElasticNet,
    state: State,
    k: int,
    penalty: float,
    work: Floats,
    moments: Floats,
    active_only: bool,
) -> None:
    """Minimise the quadratic approximation for class k, whose residuals and weights are `work`.

    `moments` gets the weighted sums of squares and of values of the columns that are met. So that
    a step costs no more than its column's entries, the residuals are `r` less `lag` times the
    weights, and less the `step` of the dense column `last`, which is taken with the next one.
    """
    x, thin, b, r, v = problem.x, problem.thin, state.coefficients[k], work[0], work[1]
    factors, lower, upper = problem.factors, problem.lower, problem.upper
    order, entered, strong, counts = state.order, state.entered, state.strong, state.counts
    columns, curvatures, sums = len(strong), moments[0], moments[1]
    moves_intercept = problem.intercept and problem.family != GAUSSIAN
    last, pending, lag = 0, 0.0, 0.0
    residual, weight = (total_of(r)[0], total_of(v)[0]) if len(thin.slots) else (0.0, 0.0)
    # Least squares keeps its weights along the whole path.
    for j in range(0 if problem.family == GAUSSIAN else len(sums)):
        sums[j] = np.nan
    while counts[PASSES] <= problem.most_passes:
        counts[PASSES] += 1
        largest = 0.0
        count = counts[ACTIVE] if active_only else columns
        for at in range(count + moves_intercept):
            j = columns if at == count else order[at] if active_only else at
            if j < columns and not strong[j]:
                continue
            slot = slot_of(thin, j)
            if slot == SPARSE:
                if pending != 0 and j < columns:
                    advance(r, v, x[last], pending, x[last])
                    pending = 0.0
                if np.isnan(sums[j]):
                    curvatures[j], sums[j] = sparse_weights(thin, j, v, weight)
                shift = thin.shifts[j]
                slope = sparse_slope(thin, j, r) + shift * residual
                slope -= lag * (sums[j] - shift * weight)
            else:
                if np.isnan(sums[j]):
                    found = advance_and_weigh(r, v, x[last], pending, x[slot])
                    slope, curvatures[j], sums[j] = found
                else:
                    slope = advance(r, v, x[last], pending, x[slot])[0]
                slope -= lag * sums[j]
            pull = slope + curvatures[j] * b[j]
            best = _minimiser(pull, curvatures[j], penalty * factors[j], problem.mixture)
            best = min(max(best, lower[j]), upper[j])
            step = best - b[j]
            if slot != SPARSE:
                last, pending = slot, step
            elif step != 0:
                sparse_step(thin, j, r, v, step)
                lag += step * thin.shifts[j]
            residual -= step * sums[j]
            if step != 0 and j < columns and not entered[j]:
                entered[j], order[counts[ACTIVE]] = True, j
                counts[ACTIVE] += 1
            b[j] = best
            largest = max(largest, curvatures[j] * step * step)
        settled = largest < _threshold(problem.threshold, problem.strict_passes, counts)
        if settled and not active_only:
            return
        active_only = not settled
        counts[HAS_CYCLED] = 1


@kernel
def _update_mean(family: int, eta: Floats, mean: Floats, totals: Floats) -> None:
    for i in range(len(eta)):
        if family == GAUSSIAN:
            mean[i] = eta[i]
        elif family != BINOMIAL:
            raised = np.exp(min(eta[i], 600.0))
            totals[i] += raised - mean[i]
            mean[i] = raised
        elif abs(eta[i]) > _LARGEST_LOGIT:
            mean[i] = 1.0 if eta[i] > 0 else 0.0
        else:
            mean[i] = 1 / (1 + np.exp(-eta[i]))


@kernel
def _approximate(problem: ElasticNet, state: State, k: int | np.int64, work: Floats) -> float:
    """Put class k's weighted residuals and weights in `work`, and give the sum of the weights."""
    family, y, w, means, totals = (
        problem.family,
        problem.y[k],
        problem.weights,
        state.mean[k],
        state.totals,
    )
    r, v = work[0], work[1]
    for i in range(len(y)):
        mean = means[i]
        if family == MULTINOMIAL:
            mean /= totals[i]
            if mean < _LEAST_PROBABILITY:
                mean = 0.0
            elif mean > 1 - 2 * _LEAST_PROBABILITY:
                mean = 1.0
        variance = 1.0 if family == GAUSSIAN else mean if family == POISSON else mean * (1 - mean)
        r[i], v[i] = w[i] * (y[i] - mean), w[i] * variance
    return total_of(v)[0]


@kernel
def _cheapest_shift(values: Floats, mixture: float) -> float:
    """The constant whose removal from every class's coefficient leaves the least penalty.

    It is the median of the values and of evenly spaced points about their mean (Li and Osher).
    """
    count, mean = len(values), 0.0
    for value in values:
        mean += value / count
    if mixture == 0 or count == 2:
        return mean
    points = np.empty(count if mixture == 1 else 2 * count + 1)
    for at in range(len(points)):
        point = mean + mixture / (1 - mixture) * (3 * count - 2 * at) / count
        point = values[at] if at < count else point
        place = at
        while place and points[place - 1] > point:
            points[place] = points[place - 1]
            place -= 1
        points[place] = point
    return float(points[(len(points) - 1) // 2] + points[len(points) // 2]) / 2


@kernel
def _recentre(problem: ElasticNet, state: State) -> None:
    """Shift each column's coefficients across classes, which leaves the probabilities alone."""
    b, eta, odds, totals = state.coefficients, state.eta, state.mean, state.totals
    for at in range(state.counts[ACTIVE]):
        j = state.order[at]
        shift = _cheapest_shift(b[:, j], problem.mixture if problem.factors[j] > 0 else 0.0)
        for k in range(len(b)):
            shift = min(max(shift, b[k, j] - problem.upper[j]), b[k, j] - problem.lower[j])
        for k in range(len(b)):
            b[k, j] -= shift
    for i in range(len(totals)):
        top = -np.inf
        for k in range(len(b)):
            top = max(top, eta[k, i])
        totals[i] = 0.0
        for k in range(len(b)):
            if abs(top) > 50:
                eta[k, i] -= top
                odds[k, i] = np.exp(eta[k, i])
            totals[i] += odds[k, i]


@kernel
def _admits_violators(problem: ElasticNet, state: State, penalty: float, work: Floats) -> bool:
    """Refresh the gradient outside the strong set, and let in the columns that should move."""
    gradient, strong = state.gradient, state.strong
    for k in range(len(problem.y)):
        if problem.family == MULTINOMIAL:
            _approximate(problem, state, k, work)
        residual = total_of(work[0])[0]
        for j in range(len(strong)):
            if not strong[j]:
                slope = slope_of(problem, j, work[0], residual)
                gradient[j] = max(gradient[j] if k else 0.0, abs(slope))
    return _admits(problem, state, penalty)


@inner
def _admits(problem: ElasticNet, state: State, penalty: float) -> bool:
    gradient, strong, factors = state.gradient, state.strong, problem.factors
    admitted = False
    for j in range(len(strong)):
        if not strong[j] and abs(gradient[j]) > penalty * problem.mixture * factors[j]:
            strong[j] = admitted = True
    return admitted


@kernel
def _by_residuals(
    problem: ElasticNet, state: State, penalty: float, work: Floats, moments: Floats
) -> int:
    """Iteratively reweighted least squares, one class at a time."""
    family, b, width = problem.family, state.coefficients, len(problem.factors)
    before, curvatures = np.empty(width), moments[0]
    least_weight = _LEAST_PROBABILITY if family in (BINOMIAL, MULTINOMIAL) else -1.0
    active_first = family == GAUSSIAN and state.counts[HAS_CYCLED] > 0
    while True:
        largest, informative = 0.0, False
        for k in range(len(b)):
            if family == MULTINOMIAL and _approximate(problem, state, k, work) <= least_weight:
                continue
            for j in range(width):
                before[j] = b[k, j]
            _descend(problem, state, k, penalty, work, moments, active_first)
            if state.counts[PASSES] > problem.most_passes:
                return OUT_OF_PASSES
            move(problem, state.eta[k], before, b[k])
            _update_mean(family, state.eta[k], state.mean[k], state.totals)
            if family != MULTINOMIAL:
                curvatures[-1] = _approximate(problem, state, k, work)
            informative |= family == MULTINOMIAL or curvatures[-1] > least_weight
            for j in range(width):
                moved = b[k, j] - before[j]
                largest = max(largest, curvatures[j] * (moved * moved))
        if family == MULTINOMIAL:
            _recentre(problem, state)
        if not informative:
            return SATURATED
        threshold = _threshold(problem.threshold, problem.strict_passes, state.counts)
        if family == GAUSSIAN or largest < threshold:
            if not _admits_violators(problem, state, penalty, work):
                return SOLVED
            active_first = False


@inner
def _sum_of_logs(values: Floats, weights: Floats) -> float:
    """A run of rows of one weight takes a single logarithm, of their product."""
    total, product, weight = 0.0, 1.0, weights[0]
    for i in range(len(values)):
        if weights[i] != weight or not 1e-200 < product < 1e200:
            total, product, weight = total + weight * np.log(product), 1.0, weights[i]
        product *= values[i]
    return float(total + weight * np.log(product))


@kernel
def _loss(problem: ElasticNet, state: State) -> float:
    family, y, w, eta, mean = problem.family, problem.y, problem.weights, state.eta, state.mean
    totals, loss = state.totals, 0.0
    if len(problem.gram):
        # Here `eta` holds the first gradient, with which the explained share is b'(g0 + g).
        b = state.coefficients[0][:-1]
        return (1 - dot(eta[0], b)[0] - dot(state.gradient, b)[0]) / 2
    if family == BINOMIAL:
        chances = np.empty(len(w))
        for i in range(len(w)):
            chances[i] = max(abs(1 - y[0, i] - mean[0, i]), _LEAST_PROBABILITY)
        return -_sum_of_logs(chances, w)
    for k in range(len(y)):
        loss -= 0.0 if family == GAUSSIAN else weighted_dot(y[k], eta[k], w)[0]
    if family == MULTINOMIAL:
        return loss + _sum_of_logs(totals, w)
    if family == POISSON:
        return loss + dot(mean[0], w)[0]
    for i in range(len(w)):
        loss += w[i] * ((y[0, i] - mean[0, i]) * (y[0, i] - mean[0, i])) / 2
    return loss


@inner
def _has_levelled_off(problem: ElasticNet, explained: Floats, step: int) -> bool:
    now = explained[step]
    gain = now - explained[step - (_FEWEST_STEPS - 1 if problem.family == POISSON else 1)]
    scale = now if problem.family == GAUSSIAN else 10 * now if problem.family == POISSON else 1.0
    return bool(now > MOST_EXPLAINED or gain < problem.least_gain * scale)


@instant_kernel
def follow_path(
    problem: ElasticNet,
    state: State,
    penalties: Floats,
    span: Ints,
    stops_early: bool,
    coefficients: Floats,
    explained: Floats,
) -> tuple[int, int]:
    """Solve for the penalties within `span`, into `coefficients` and the deviance `explained`.

    Gives the number of penalties that are now solved, and why it went no further.
    """
    work, moments = np.empty((2, len(problem.weights))), np.empty((2, len(problem.factors)))
    for j in range(len(problem.factors)):
        moments[0, j], moments[1, j] = 0.0, np.nan
    if not len(problem.gram):
        # A literal zero would make numba compile a second version.
        _approximate(problem, state, np.int64(0), work)
    for step in range(span[0], span[1]):
        penalty = penalties[step]
        if len(problem.gram):
            status = _by_covariances(problem, state, penalty)
        else:
            _admits(problem, state, 2 * penalty - (penalties[step - 1] if step else 0.0))
            status = _by_residuals(problem, state, penalty, work, moments)
        gained = problem.null_loss - _loss(problem, state)
        if status == OUT_OF_PASSES or not np.isfinite(gained):
            return step, OUT_OF_PASSES
        explained[step] = gained / (problem.null_loss - problem.saturated_loss)
        for k in range(len(problem.y)):
            for j in range(len(problem.factors)):
                coefficients[step, k, j] = state.coefficients[k, j]
        may_stop = stops_early and step + 1 >= _FEWEST_STEPS
        if status == SATURATED:
            return step + 1, SATURATED
        if may_stop and _has_levelled_off(problem, explained, step):
            return step + 1, LEVELLED_OFF
    return span[1], SOLVED
