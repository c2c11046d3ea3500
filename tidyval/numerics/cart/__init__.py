"""Classification and regression trees on arrays: one grower for lone trees and bags.

`pruned` and `bagging` are the ways in. They load numba, so import them where they are used.
"""
