import inspect

import polars as pl
import pytest

import tidyval as tv
from tidyval.dials import engine_parameters, model_parameters, step_parameters
from tidyval.testing import assert_same_as_r

# These belong to discrim and tidyclust, which conda-forge lacks, and R has no `smoothing`.
NOT_IN_DIALS = {"cut_height", "linkage_method", "frac_common_cov", "frac_identity", "smoothing"}
# R gives the limits an endless range, and lists more calibration methods.
OTHER_VALUES = {"lower_limit", "upper_limit", "cal_method_class", "cal_method_reg"}
NAMES = [
    name
    for module in (model_parameters, step_parameters, engine_parameters)
    for name, value in vars(module).items()
    if inspect.isfunction(value) and value.__module__ == module.__name__
    if name not in NOT_IN_DIALS | OTHER_VALUES
]
PREDICTORS = pl.DataFrame({f"x{i}": range(50) for i in range(7)})


def test_every_parameter_has_the_label_and_values_of_r():
    tv.set_seed(1)
    ours = {}
    for name in NAMES:
        parameter = getattr(tv, name)()
        parameter = parameter.finalize(PREDICTORS)
        ours[name] = [parameter.label, parameter.value_seq(4), parameter.value_sample(3)]
    assert_same_as_r(
        ours,
        """
        library(dials)
        set.seed(1)
        sapply(names, simplify = FALSE, function(name) {
          parameter <- get(name)()
          if (has_unknowns(parameter)) parameter <- finalize(parameter, x)
          list(unname(parameter$label), value_seq(parameter, 4), value_sample(parameter, 3))
        })
        """,
        names=NAMES,
        x=PREDICTORS,
    )


MIXED = (tv.penalty((-4, 0)), tv.neighbors(), tv.weight_func())
R_MIXED = "penalty(c(-4, 0)), neighbors(), weight_func()"
GRIDS = {
    f"grid_regular({R_MIXED})": lambda: tv.grid_regular(*MIXED),
    "grid_regular(list(k = neighbors(), m = mixture()), levels = c(m = 2, k = 30))": lambda: (
        tv.grid_regular({"k": tv.neighbors(), "m": tv.mixture()}, levels={"m": 2, "k": 30})
    ),
    "grid_regular(penalty(), mixture(), original = FALSE, filter = mixture > 0)": lambda: (
        tv.grid_regular(tv.penalty(), tv.mixture(), original=False, filter=pl.col("mixture") > 0)
    ),
    "grid_regular(penalty(c(0, 2), trans = NULL))": lambda: tv.grid_regular(
        tv.penalty((0, 2), None)
    ),
    "grid_regular(penalty(c(.001, .1)))": lambda: tv.grid_regular(tv.penalty((0.001, 0.1))),
    f"grid_random({R_MIXED}, size = 9)": lambda: tv.grid_random(*MIXED, size=9),
    f"grid_space_filling({R_MIXED}, size = 20)": lambda: tv.grid_space_filling(*MIXED, size=20),
    f"grid_space_filling({R_MIXED}, size = 1)": lambda: tv.grid_space_filling(*MIXED, size=1),
    f"grid_space_filling({R_MIXED}, size = 7, type = 'uniform')": lambda: tv.grid_space_filling(
        *MIXED, size=7, type="uniform"
    ),
    "grid_space_filling(penalty(), size = 10)": lambda: tv.grid_space_filling(
        tv.penalty(), size=10
    ),
    "grid_space_filling(penalty(), size = 30)": lambda: tv.grid_space_filling(
        tv.penalty(), size=30
    ),
    "grid_space_filling(min_n(), size = 20)": lambda: tv.grid_space_filling(tv.min_n(), size=20),
    f"grid_max_entropy({R_MIXED}, size = 8)": lambda: tv.grid_max_entropy(*MIXED, size=8),
    f"grid_latin_hypercube({R_MIXED}, size = 8)": lambda: tv.grid_latin_hypercube(*MIXED, size=8),
    "tidyr::crossing(a = c(3, 1, 3), b = c('y', 'x'))": lambda: tv.crossing(
        a=[3, 1, 3], b=["y", "x"]
    ),
    "tidyr::expand_grid(grid_regular(min_n()), a = c(3, 1))": lambda: tv.expand_grid(
        tv.grid_regular(tv.min_n()), a=[3, 1]
    ),
    "grid_regular(update(parameters(mtry(), trees()), mtry = mtry(c(2, 4))))": lambda: (
        tv.grid_regular(tv.parameters(tv.mtry(), tv.trees()).update(mtry=tv.mtry((2, 4))))
    ),
    "grid_regular(range_set(cost(), c(0, 2)), value_set(min_n(), c(4L, 9L)))": lambda: (
        tv.grid_regular(tv.cost().range_set((0, 2)), tv.min_n().value_set([4, 9]))
    ),
    """grid_regular(
         new_quant_param("integer", c(1, 3), c(TRUE, TRUE), trans = scales::transform_log2(),
                         label = c(a = "A")),
         new_qual_param("character", c("u", "v"), label = c(b = "B")))""": lambda: tv.grid_regular(
        tv.new_quant_param("integer", (1, 3), trans=tv.transform_log2(), label={"a": "A"}),
        tv.new_qual_param("character", ["u", "v"], label={"b": "B"}),
    ),
    "range_get(penalty())": lambda: tv.range_get(tv.penalty()),
}


@pytest.mark.parametrize("code", GRIDS)
@pytest.mark.filterwarnings("ignore:`range` of penalty")
def test_a_grid_is_that_of_r_and_leaves_the_stream_where_r_does(code):
    tv.set_seed(11)
    ours = [GRIDS[code](), tv.runif(1)]
    assert_same_as_r(ours, f"library(dials); set.seed(11); list({code}, runif(1))")


def test_a_size_beyond_the_tables_still_fills_the_ranges():
    grid = tv.grid_space_filling(tv.mixture(), tv.threshold(), size=400)
    cells = grid.select((pl.all() * 5).floor()).group_by(pl.all()).len()
    assert cells.height == 25
    assert cells["len"].min() >= 10


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: tv.grid_regular(tv.mtry()), "finalize"),
        (lambda: tv.grid_regular(tv.penalty), "such as tv.penalty"),
        (lambda: tv.grid_regular(tv.penalty(), tv.mixture(), tv.cost(), levels=1000), "limit"),
        (lambda: tv.grid_regular(tv.penalty(), levels=[2, 3]), "`levels`"),
        (lambda: tv.grid_regular(tv.penalty((0, 1000))), "log-10 scale"),
        (lambda: tv.grid_random(tv.penalty(), tv.penalty()), "Two parameters"),
        (lambda: tv.tree_depth((1.5, 3)), "whole number"),
        (lambda: tv.parameters(tv.mtry()).update(mtyr=tv.mtry()), "Did you mean 'mtry'"),
    ],
)
def test_impossible_grids_are_refused(make, message):
    with pytest.raises(tv.ArgumentError, match=message):
        make()
