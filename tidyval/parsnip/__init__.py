"""Model specifications, and the engines that fit them."""

__all__: list[str] = []
