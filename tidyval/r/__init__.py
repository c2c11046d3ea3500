"""Real R, in a worker process."""

from tidyval.r.session import RError, eval

__all__ = ["RError", "eval"]
