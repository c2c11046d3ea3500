"""Pictures for translated code: base R's graphics on matplotlib, and what plotnine lacks.

As in R, `plot` begins a figure, and `lines`, `abline` and the like add to it. A figure is shown
when the next one begins, or when the script or the notebook's cell ends. A picture that cannot be
drawn gives a warning, not an error.
"""

# ruff: noqa: F403
from tidyval.rbase.graphics.adding import *
from tidyval.rbase.graphics.device import *
from tidyval.rbase.graphics.exploring import *
from tidyval.rbase.graphics.figures import *
from tidyval.rbase.graphics.files import *
from tidyval.rbase.graphics.grammar import *
from tidyval.rbase.graphics.shapes import *
from tidyval.rbase.graphics.spreads import *
from tidyval.rbase.graphics.surfaces import *
