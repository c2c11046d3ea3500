"""The data sets that courses use."""

__all__: list[str] = []
