"""The metrics that yardstick lacks, whose own tests compute them in R."""

NOT_IN_R = {"brier_skill"}
