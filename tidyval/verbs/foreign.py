"""Objects that R holds, for which a verb runs in R."""

from typing import Any


class InR:
    def call(self, function: str, /, *args: Any, **kwargs: Any) -> Any:
        """Call R's function of this name, with this object as its first argument."""
        raise NotImplementedError
