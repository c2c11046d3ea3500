"""Classification and regression trees on arrays: one grower for lone trees, bags and forests.

`pruned`, `bagging` and `forest` are the ways in. They load numba, so import them where they are
used.
"""
