"""Generalised additive models on penalised regression splines (Wood 2017)."""
