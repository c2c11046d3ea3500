"""The methods of `train` that have engines of their own, or combine several fits."""

from tidyval.caret import grids
from tidyval.caret.methods import Method
from tidyval.classic.c5 import C5WithGaps
from tidyval.parsnip import models
from tidyval.parsnip.spec import set_engine

MORE_METHODS = {
    "C5.0Tree": Method(
        "Single C5.0 Tree", ("Classification",), {"parameter": "none"},
        grids.fixed(parameter="none"),
        lambda values, setting: set_engine(models.boost_tree(setting.mode, trees=1), C5WithGaps()),
        options={"control": "control", "trials": "trees"},
    ),
}  # fmt: skip
