"""A package, so that the benchmarks find these examples and not another `tests`."""
