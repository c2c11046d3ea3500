"""Questions about fitted models that go beyond a metric."""

from tidyval.assess.importance import vi
from tidyval.assess.reg_intervals import reg_intervals

__all__ = ["reg_intervals", "vi"]
