"""R's random stream, and R's ways of drawing from it."""

from tidyval.random.draws import rbinom, rexp, rnorm, rpois, runif, sample, sample_int
from tidyval.random.stream import set_seed

__all__ = ["rbinom", "rexp", "rnorm", "rpois", "runif", "sample", "sample_int", "set_seed"]
