"""Saving fitted models, resamples and results in files that later versions can open."""

from tidyval.storage.archive import load, save

__all__ = ["load", "save"]
