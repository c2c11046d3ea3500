"""Preprocessing that learns from the training rows alone."""

__all__: list[str] = []
