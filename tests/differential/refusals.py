"""Where tidyval refuses on purpose what R runs: part of the message, and what R does instead."""

REFUSALS = {
    "has levels that the training data did not have": "an unseen level in a formula is lost",
    "is constant, so it has no range": "the column becomes missing",
    "is constant, so it has no spline": "the basis is constant",
    "has infinite values": "the step learns from them, and the column is lost or unchanged",
    "No training row meets the conditions": "the recipe is trained on no rows",
    "With frequency weights, `method` must be": "Pearson's correlation is used instead",
    "check_new_values(): ": "a workflow makes an unseen level missing before the check sees it",
    "from the outcome": "it fits on a predictor made of the outcome, and fails to predict",
    "There are infinite values in": "predictions are infinite or not numbers",
    "Every stratum is too small": "there are fewer folds than were asked for",
    "poisson_log_loss() needs counts": "fractions are dropped",
}
