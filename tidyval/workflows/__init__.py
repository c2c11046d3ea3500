"""A preprocessor and a model, fitted and used as one."""

__all__: list[str] = []
