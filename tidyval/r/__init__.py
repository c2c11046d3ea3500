"""Real R, in a worker process: run code there, and replay tidyval's objects to compare."""

from tidyval.r.locate import RNotFoundError, is_available
from tidyval.r.session import RError
from tidyval.r.values import data, eval

__all__ = ["RError", "RNotFoundError", "data", "eval", "is_available"]
