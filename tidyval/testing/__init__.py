"""Parity tests against R, live or from recorded answers.

Importing this module binds `tidyval.testing` to it, so it can also be called as rsample's verb of
that name: `tv.testing(split)` gives the testing rows of a split.
"""

import inspect
import sys
from types import ModuleType

from tidyval.rsample.split import testing as _testing_rows
from tidyval.testing.assertions import assert_r_parity, assert_same_as_r, r_answer

__all__ = ["assert_r_parity", "assert_same_as_r", "r_answer"]


class _ModuleAndVerb(ModuleType):
    __call__ = staticmethod(_testing_rows)
    __signature__ = inspect.signature(_testing_rows)


sys.modules[__name__].__class__ = _ModuleAndVerb
