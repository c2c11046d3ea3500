"""Multivariate adaptive regression splines (Friedman 1991 and 1993)."""
