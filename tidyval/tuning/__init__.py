"""Resampling a workflow, searching its parameters and choosing among them."""

__all__: list[str] = []
