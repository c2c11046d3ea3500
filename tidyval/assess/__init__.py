"""Questions about fitted models that go beyond a metric."""

from tidyval.assess.reg_intervals import reg_intervals

__all__ = ["reg_intervals"]
