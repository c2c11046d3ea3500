"""The metrics that the pinned yardstick lacks, which have tests of their own."""

SINCE_1_4 = {
    *("mse", "rmse_relative", "gini_coef", "ranked_prob_score"),
    *("fall_out", "miss_rate", "markedness", "roc_dist", "sedi"),
}
NOT_IN_R = {"brier_skill", *SINCE_1_4}
