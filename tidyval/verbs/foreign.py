"""Objects that R holds, for which a verb runs in R."""

from abc import ABC, abstractmethod
from typing import Any


class InR(ABC):
    @abstractmethod
    def call(self, function: str, /, *args: Any, **kwargs: Any) -> Any:
        """Call R's function of this name, with this object as its first argument."""
