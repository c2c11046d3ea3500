"""Simulation-based inference, against infer."""

import polars as pl
import pytest

import tidyval as tv
from tidyval.testing import assert_same_as_r

PENGUINS = tv.data("penguins").drop_nulls().gather_every(7)
BIRDS = PENGUINS.select(
    "sex", mass="body_mass_g", depth="bill_depth_mm", dream=tv.factor(PENGUINS["island"] == "Dream")
)
ORDER = {"order": ["male", "female"]}
INDEPENDENCE = {"null": "independence"}
SHARE = {"response": "sex", "success": "male"}
CASES = [
    ({"response": "mass"}, None, ["mean", "median", "sum", "sd"], {}),
    ({"response": "depth"}, {"null": "point", "mu": 17}, ["mean"], {}),
    ({"response": "depth"}, {"null": "point", "med": 17}, ["median"], {}),
    (SHARE, {"null": "point", "p": 0.3}, ["prop", "count"], {}),
    (SHARE, {"null": "point", "p": 0.5}, ["prop"], {}),
    ({"formula": "mass ~ depth"}, None, ["slope", "correlation"], {}),
    (
        {"formula": "mass ~ sex"},
        INDEPENDENCE,
        ["diff in means", "diff in medians", "ratio of means", "t"],
        ORDER,
    ),
    (
        {"formula": "dream ~ sex", "success": "TRUE"},
        INDEPENDENCE,
        ["diff in props", "ratio of props", "odds ratio", "z"],
        ORDER,
    ),
]


def in_r(arguments):
    def written(name, value):
        if isinstance(value, list):
            return f"c{tuple(value)}"
        return value if name in ("formula", "response") else repr(value)

    return "".join(f", {name} = {written(name, value)}" for name, value in arguments.items())


@pytest.mark.parametrize(("variables", "null", "stats", "options"), CASES)
def test_replicates_are_those_of_r(variables, null, stats, options):
    specified = tv.specify(BIRDS, **variables)
    tv.set_seed(1)
    drawn = (specified.hypothesize(**null) if null else specified).generate(6)
    assert_same_as_r(
        [*(drawn.calculate(stat, **options)["stat"] for stat in stats), tv.runif(1)[0]],
        f"""library(infer); s <- specify(x{in_r(variables)}); set.seed(1)
        g <- suppressMessages(generate({f"hypothesize(s{in_r(null)})" if null else "s"}, 6))
        stats <- lapply(stats, \\(stat) unname(calculate(g, stat{in_r(options)})$stat))
        c(unname(stats), list(runif(1)))""",
        x=BIRDS,
        stats=stats,
    )


def test_intervals_and_p_values_are_those_of_r():
    specified = tv.specify(BIRDS, "depth ~ dream")
    order = ["TRUE", "FALSE"]
    tv.set_seed(2)
    observed = specified.calculate("diff in means", order)
    boots = specified.generate(40).calculate("diff in means", order)
    null = specified.hypothesize("independence").generate(40).calculate("diff in means", order)
    types = ("percentile", "se", "bias-corrected")
    assert_same_as_r(
        [
            observed.item(),
            pl.concat(tv.get_confidence_interval(boots, 0.9, type, observed) for type in types),
            pl.concat(tv.get_p_value(null, 0.31, way) for way in ("less", "right", "two-sided")),
        ],
        """library(infer); s <- specify(x, depth ~ dream); set.seed(2)
        gap <- \\(d) calculate(d, "diff in means", c("TRUE", "FALSE"))
        boots <- gap(generate(s, 40, "bootstrap"))
        null <- gap(generate(hypothesize(s, "independence"), 40, "permute"))
        each <- \\(names, f) do.call(rbind, lapply(names, f))
        list(gap(s)$stat,
          each(c("percentile", "se", "bias-corrected"),
            \\(type) get_confidence_interval(boots, 0.9, type, gap(s))),
          each(c("less", "right", "two-sided"), \\(way) get_p_value(null, 0.31, way)))""",
        x=BIRDS,
    )
    tv.visualize(null).draw()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tv.specify(BIRDS), "either a `formula`"),
        (lambda: tv.specify(BIRDS, "mass ~ ."), "such as"),
        (lambda: tv.specify(BIRDS, response="sex").calculate("prop"), "`success`"),
        (lambda: tv.specify(BIRDS, "mass ~ NULL").calculate("prop"), "`stat`"),
        (lambda: tv.specify(BIRDS, response="mass").hypothesize("point", p=0.5), "`success`"),
        (lambda: tv.specify(BIRDS, "mass ~ sex").generate(5, "permute"), "hypothesis"),
        (lambda: tv.specify(BIRDS, "mass ~ sex").calculate("t", ["a", "b"]), "`order`"),
        (lambda: tv.specify(BIRDS, response="mass").generate(10**9), "Lower `reps`"),
        (lambda: tv.get_p_value(pl.DataFrame({"stat": 1.0}), 0, "less"), "generate"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(tv.TidyvalError, match=message):
        call()
