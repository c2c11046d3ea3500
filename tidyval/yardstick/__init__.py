"""Metrics, confusion matrices and curves."""

__all__: list[str] = []
