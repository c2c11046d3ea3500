"""How far a number may be from R's. Widening one of these to pass a test is a defect."""

TOLERANCES = {
    "equal": 1e-8,
    "metric": 1e-10,
    # R differs from itself by 6e-4 when the rows are reversed.
    "glmnet": 1e-3,
    # Both solvers stop at a KKT gap of 1e-3. Where rounding parts their paths, that leaves
    # decision values 1e-2 apart.
    "svm": 1e-2,
    # BFGS stops on the change in the loss, or at its iteration limit.
    "multinom": 5e-3,
    # The same search, from R's starting weights. Rounding grows with each epoch.
    "nnet": 5e-3,
    # R finds lambda with `optimize`, whose own tolerance is about 1e-4.
    "power_transform": 1e-4,
    # Both searches for the smoothing penalty stop where its criterion is all but flat.
    "gam": 1e-3,
    # lme4 searches for the variance of the levels without derivatives.
    "lme4": 1e-3,
    # Its gradient is by forward differences, which keep half of the digits.
    "nls": 1e-6,
    # It computes in single precision, and predicts from weights of six digits.
    "C5.0": 1e-5,
    # xgboost computes in single precision.
    "xgboost": 1e-6,
}
"""The largest |ours - R| / size, by the name that a step, an engine or a test gives.

The size is |R|. For a value below 1 it is the largest value of the same quantity, up to 1.
"""

ROUNDING_NOISE = 1e-12
"""A quantity whose values are all below this on both sides is a zero, up to rounding."""
