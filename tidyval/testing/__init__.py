"""Parity tests against R, live or from recorded answers."""

from tidyval.testing.assertions import assert_same_as_r, r_answer

__all__ = ["assert_same_as_r", "r_answer"]
