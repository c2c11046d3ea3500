"""Arguments with which the contract suite fits the linear engines."""

EXAMPLES = {
    ("linear_reg", "glmnet"): {"penalty": 0.01},
    ("logistic_reg", "glmnet"): {"penalty": 0.01},
    ("multinom_reg", "glmnet"): {"penalty": 0.01},
    ("poisson_reg", "glmnet"): {"penalty": 0.01},
    ("linear_reg", "sgd"): {"learn_rate": 0.5, "batch_size": 8},
}
