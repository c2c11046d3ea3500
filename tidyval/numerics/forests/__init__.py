"""Random forests on arrays, draw for draw as ranger and randomForest grow them.

`ranger` and `breiman` grow a `forest.Forest`. They load numba, so import them where they are used.
"""
