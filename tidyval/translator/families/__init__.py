"""The rules, in one module for each family of R functions."""
