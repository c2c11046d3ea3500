"""Tuning parameters, their ranges, and grids over them."""

__all__: list[str] = []
