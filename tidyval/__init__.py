"""R's tidymodels and caret in Python, on polars: same code shape, same seed, same numbers."""

from tidyval.assess import *
from tidyval.core import *
from tidyval.core.random import *
from tidyval.datasets import *
from tidyval.dials import *
from tidyval.parsnip import *
from tidyval.plots import *
from tidyval.recipes import *
from tidyval.rsample import *
from tidyval.tuning import *
from tidyval.workflows import *
from tidyval.yardstick import *

__version__ = "0.1.0"
