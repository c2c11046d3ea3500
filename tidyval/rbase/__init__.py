"""Base R and the tidyverse at run time, for translated code.

A function is here only because polars, numpy or Python would mean something else by it: for
missing values, positions that count from one, the order of groups, or R's random stream. Names
and arguments are R's, with `_` for `.`.
"""

from tidyval.rbase.agreement import *
from tidyval.rbase.algebra import *
from tidyval.rbase.applying import *
from tidyval.rbase.assigning import *
from tidyval.rbase.benchmark_problems import *
from tidyval.rbase.binding import *
from tidyval.rbase.classes import *
from tidyval.rbase.columns import *
from tidyval.rbase.conditions import *
from tidyval.rbase.converting import *
from tidyval.rbase.counting import *
from tidyval.rbase.describing import *
from tidyval.rbase.diagnostics import *
from tidyval.rbase.distributions import *
from tidyval.rbase.dummies import *
from tidyval.rbase.factors import *
from tidyval.rbase.files import *
from tidyval.rbase.forcats import *
from tidyval.rbase.formatting import *
from tidyval.rbase.formula_variables import *
from tidyval.rbase.frames import *
from tidyval.rbase.functionals import *
from tidyval.rbase.indexing import *
from tidyval.rbase.janitor import *
from tidyval.rbase.joins import *
from tidyval.rbase.kinds import *
from tidyval.rbase.linear import *
from tidyval.rbase.lubridate import *
from tidyval.rbase.maths import *
from tidyval.rbase.matrices import *
from tidyval.rbase.merging import *
from tidyval.rbase.model_parts import *
from tidyval.rbase.modelling import *
from tidyval.rbase.nearness import *
from tidyval.rbase.numerical import *
from tidyval.rbase.operators import *
from tidyval.rbase.ordering import *
from tidyval.rbase.package_lists import *
from tidyval.rbase.palettes import *
from tidyval.rbase.patterns import *
from tidyval.rbase.pivots import *
from tidyval.rbase.plyr import *
from tidyval.rbase.predictions import *
from tidyval.rbase.reading import *
from tidyval.rbase.regression import *
from tidyval.rbase.reshaping import *
from tidyval.rbase.row_names import *
from tidyval.rbase.scales import *
from tidyval.rbase.searching import *
from tidyval.rbase.separating import *
from tidyval.rbase.session import *
from tidyval.rbase.statistics import *
from tidyval.rbase.storing import *
from tidyval.rbase.stringr import *
from tidyval.rbase.summaries import *
from tidyval.rbase.tabulating import *
from tidyval.rbase.text import *
from tidyval.rbase.tidying import *
from tidyval.rbase.tidytext import *
from tidyval.rbase.times import *
from tidyval.rbase.values import *
from tidyval.rbase.vectors import *
from tidyval.rbase.verbs import *
from tidyval.rbase.windows import *
