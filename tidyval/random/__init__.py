"""R's random stream, and R's ways of drawing from it."""

from tidyval.random.draws import (
    rbeta,
    rbinom,
    rchisq,
    rexp,
    rgamma,
    rnorm,
    rpois,
    rt,
    runif,
    sample,
    sample_int,
)
from tidyval.random.stream import set_seed

__all__ = [
    "rbeta",
    "rbinom",
    "rchisq",
    "rexp",
    "rgamma",
    "rnorm",
    "rpois",
    "rt",
    "runif",
    "sample",
    "sample_int",
    "set_seed",
]
