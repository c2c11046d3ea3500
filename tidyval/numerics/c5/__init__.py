"""Quinlan's C5.0 trees: gain ratios, pessimistic pruning and boosting."""
