"""Splits and resamples, as index arrays over one frame."""

__all__: list[str] = []
