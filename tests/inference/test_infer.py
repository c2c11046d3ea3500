"""Inference by simulation and by theory, against infer."""

import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tidyval.testing import assert_same_as_r

pytestmark = pytest.mark.filterwarnings("ignore::tidyval.TidyvalWarning")

PENGUINS = tv.data("penguins").drop_nulls().gather_every(7)
BIRDS = PENGUINS.select(
    "sex",
    "species",
    mass="body_mass_g",
    depth="bill_depth_mm",
    gain=pl.col.bill_length_mm - 43,
    dream=pl.col.island == "Dream",
)
# Missing values, ties, a level of one row, and strings.
AWKWARD = BIRDS.head(23).with_columns(
    BIRDS["mass"].head(23).clone().scatter([2, 5], None) // 500,
    BIRDS["sex"].head(23).cast(pl.String),
    species=pl.Series(["b", "a", "a", "b"] * 5 + ["c", "a", "b"]),
    depth=pl.col.depth.round(),
)
DATA = {"clean": BIRDS, "awkward": AWKWARD}
ORDER = {"order": ["male", "female"]}
INDEPENDENCE = {"null": "independence"}
SHARE = {"response": "sex", "success": "female"}
OF_MEANS = ["diff in means", "diff in medians", "ratio of means", "t"]
OF_SHARES = ["diff in props", "ratio of props", "odds ratio", "z"]
CASES = [
    ({"response": "mass"}, None, ["mean", "median", "sum", "sd"], {}),
    ({"response": "depth"}, {"null": "point", "mu": 17}, ["mean", "t"], {}),
    ({"response": "depth"}, {"null": "point", "med": 17}, ["median"], {}),
    ({"response": "gain"}, {"null": "paired independence"}, ["mean", "median"], {}),
    (SHARE, {"null": "point", "p": 0.3}, ["prop", "count", "z"], {}),
    (SHARE, {"null": "point", "p": 0.5}, ["prop"], {}),
    ({"response": "species"}, {"null": "point", "p": [0.4, 0.2, 0.4]}, ["Chisq"], {}),
    ({"formula": "mass ~ depth"}, None, ["slope", "correlation"], {}),
    ({"formula": "mass ~ sex"}, INDEPENDENCE, OF_MEANS, ORDER),
    ({"formula": "mass ~ dream"}, None, OF_MEANS, {}),
    ({"formula": "mass ~ sex"}, INDEPENDENCE, ["t"], ORDER | {"var_equal": True}),
    ({"formula": "mass ~ species"}, None, ["F"], {}),
    ({"formula": "sex ~ species"}, None, ["Chisq"], {}),
    ({"formula": "dream ~ sex", "success": "TRUE"}, INDEPENDENCE, OF_SHARES, ORDER),
    ({"formula": "dream ~ sex", "success": "TRUE"}, INDEPENDENCE, ["Chisq"], {}),
    ({"formula": "dream ~ sex", "success": "TRUE"}, None, ["Chisq"], {"correct": False}),
]


def in_r(arguments):
    def written(name, value):
        if isinstance(value, dict):
            return f"c({', '.join(f'{level} = {share}' for level, share in value.items())})"
        if isinstance(value, list | bool):
            return str(value).upper() if isinstance(value, bool) else f"c{tuple(value)}"
        return value if name in ("formula", "response") else repr(value)

    spelt = {name.replace("var_", "var."): value for name, value in arguments.items()}
    return "".join(f", {name} = {written(name, value)}" for name, value in spelt.items())


@pytest.mark.parametrize("name", DATA)
@pytest.mark.parametrize(("variables", "null", "stats", "options"), CASES)
def test_statistics_and_replicates_are_those_of_r(name, variables, null, stats, options):
    given = tv.specify(DATA[name], **variables)
    if null and isinstance(null.get("p"), list):
        null = null | {"p": dict(zip(given.response.dtype.categories, null["p"], strict=True))}
    given = given.hypothesize(**null) if null else given
    tv.set_seed(1)
    drawn = given.generate(6)
    made = (each.calculate(stat, **options)["stat"] for each in (given, drawn) for stat in stats)
    assert_same_as_r(
        [*pl.concat(made), tv.runif(1)[0]],
        f"""library(infer); s <- specify(x{in_r(variables)}); set.seed(1)
        s <- {f"hypothesize(s{in_r(null)})" if null else "s"}; g <- generate(s, 6)
        of <- \\(d) lapply(stats, \\(stat) calculate(d, stat{in_r(options)})$stat)
        unname(unlist(c(of(s), of(g), runif(1))))""",
        x=DATA[name],
        stats=stats,
    )


def test_intervals_and_p_values_are_those_of_r():
    specified = tv.specify(BIRDS, "depth ~ dream")
    order = [True, False]
    tv.set_seed(2)
    observed = tv.observe(BIRDS, "depth ~ dream", stat="diff in means", order=order)
    boots = specified.generate(40).calculate("diff in means", order)
    null = specified.hypothesize("independence").generate(40).calculate("diff in means", order)
    types = ("percentile", "se", "bias-corrected")
    assert_same_as_r(
        [
            observed.item(),
            pl.concat(tv.get_confidence_interval(boots, 0.9, type, observed) for type in types),
            pl.concat(tv.get_p_value(null, 0.31, way) for way in ("less", "right", "two-sided")),
        ],
        """library(infer); s <- specify(x, depth ~ dream); set.seed(2); order <- c("TRUE", "FALSE")
        gap <- \\(d) calculate(d, "diff in means", order)
        boots <- gap(generate(s, 40, "bootstrap"))
        null <- gap(generate(hypothesize(s, "independence"), 40, "permute"))
        each <- \\(names, f) do.call(rbind, lapply(names, f))
        list(observe(x, depth ~ dream, stat = "diff in means", order = order)$stat,
          each(c("percentile", "se", "bias-corrected"),
            \\(type) get_confidence_interval(boots, 0.9, type, gap(s))),
          each(c("less", "right", "two-sided"), \\(way) get_p_value(null, 0.31, way)))""",
        x=BIRDS,
    )


@pytest.mark.parametrize(
    ("variables", "distribution", "estimate", "options"),
    [
        ({"response": "mass"}, "t", "mean", {}),
        ({"formula": "mass ~ sex"}, "t", "diff in means", ORDER),
        (SHARE, "z", "prop", {}),
        ({"formula": "dream ~ sex", "success": "TRUE"}, "z", "diff in props", ORDER),
        ({"formula": "mass ~ species"}, "F", None, {}),
        ({"formula": "sex ~ species"}, "Chisq", None, {}),
        ({"response": "species"}, "Chisq", None, {}),
    ],
)
def test_theory_is_that_of_r(variables, distribution, estimate, options):
    given = tv.specify(BIRDS, **variables)
    law = given.assume(distribution)
    ours = [repr(law), *(law.get_p_value(1.3, way) for way in ("less", "greater", "both"))]
    if estimate:
        ours.append(law.get_confidence_interval(0.9, None, given.calculate(estimate, **options)))
    interval = f"get_ci(d, 0.9, NULL, calculate(s, '{estimate}'{in_r(options)}))"
    assert_same_as_r(
        ours,
        f"""library(infer); s <- specify(x{in_r(variables)}); d <- assume(s, "{distribution}")
        c(as.character(d), lapply(c("less", "greater", "both"), \\(way) get_p_value(d, 1.3, way)),
          list({interval if estimate else ""}))""",
        x=BIRDS,
    )


@pytest.mark.parametrize("name", DATA)
@pytest.mark.parametrize(
    ("test", "options"),
    [
        ("t_test", {"response": "depth", "mu": 17, "alternative": "less"}),
        ("t_test", {"formula": "mass ~ sex", "conf_level": 0.8} | ORDER),
        ("t_test", {"formula": "mass ~ dream", "mu": 1, "var_equal": True, "conf_int": False}),
        ("chisq_test", {"formula": "sex ~ species"}),
        ("chisq_test", {"formula": "sex ~ dream"}),
        ("chisq_test", {"response": "species", "p": [0.2, 0.3, 0.5]}),
        ("prop_test", {"response": "dream"}),
        ("prop_test", {"response": "dream", "alternative": "greater", "correct": False}),
        ("prop_test", {"response": "sex", "p": 0.3, "success": "male"}),
        ("prop_test", {"response": "dream", "p": 0.3, "z": True}),
        ("prop_test", {"formula": "dream ~ sex"} | ORDER),
        ("prop_test", {"formula": "dream ~ sex", "z": True, "alternative": "less"} | ORDER),
        ("prop_test", {"formula": "sex ~ species"}),
    ],
)
def test_the_tests_are_those_of_r(name, test, options):
    ours = getattr(tv, test)(DATA[name], **options)
    assert_same_as_r(ours, f"infer::{test}(x{in_r(options)})", x=DATA[name])


@pytest.mark.parametrize(
    ("variables", "shuffled"),
    [
        ({"formula": "mass ~ depth * dream + species"}, ["species", "depth"]),
        ({"formula": "dream ~ depth + sex", "success": "TRUE"}, ["dream"]),
    ],
)
def test_regressions_are_those_of_r(variables, shuffled):
    given = tv.specify(BIRDS, **variables)
    tv.set_seed(3)
    null = given.hypothesize("independence").generate(8, "permute", shuffled).fit()
    observed = given.fit()
    interval = tv.get_confidence_interval(null, 0.8, "se", observed)
    assert_same_as_r(
        [observed, null, tv.get_p_value(null, observed, "two-sided"), interval],
        f"""library(infer); s <- specify(x{in_r(variables)}); set.seed(3); o <- fit(s)
        n <- fit(generate(hypothesize(s, "independence"), 8, "permute", c({", ".join(shuffled)})))
        list(o, dplyr::ungroup(n), get_p_value(n, o, "two-sided"), get_ci(n, 0.8, "se", o))""",
        x=BIRDS,
    )
    if len(shuffled) == 1:
        shadings = [tv.shade_p_value(observed, "both"), tv.shade_confidence_interval(interval)]
        (tv.visualize(null) + shadings).draw()


def test_samples_of_rows_are_those_of_r():
    rows = BIRDS.select("depth", "sex")
    tv.set_seed(4)
    assert_same_as_r(
        [
            tv.rep_sample_n(rows, 3, reps=2),
            tv.rep_sample_n(rows, 3, True, 2, prob=rows["depth"]),
            tv.rep_slice_sample(rows, prop=0.1, weight_by="depth", reps=2),
            tv.rep_slice_sample(rows.head(2), n=5, reps=2),
            tv.rep_slice_sample(rows.head(1), replace=True),
        ],
        """library(infer); set.seed(4); lapply(FUN = dplyr::ungroup, list(
        rep_sample_n(x, 3, reps = 2), rep_sample_n(x, 3, TRUE, 2, prob = x$depth),
        rep_slice_sample(x, prop = 0.1, weight_by = depth, reps = 2),
        rep_slice_sample(x[1:2, ], n = 5, reps = 2), rep_slice_sample(x[1, ], replace = TRUE)))""",
        x=rows,
    )


def test_a_function_is_a_statistic_and_replicates_have_the_spread_of_the_null():
    drawn = tv.specify(BIRDS, response="depth").hypothesize("point", sigma=10).generate(200)
    spreads = drawn.calculate(lambda rows, order: rows["depth"].std())["stat"]
    assert np.allclose(spreads, drawn.calculate("sd")["stat"])
    assert spreads.mean() == pytest.approx(10, rel=0.03)


def test_shading_marks_the_tails_and_the_interval():
    given = tv.specify(BIRDS, response="depth")
    law, centre = given.assume("t"), given.calculate("mean")
    tails = (tv.visualize(law) + tv.shade_p_value(1.5, "two-sided")).layers[-2].geom.data
    assert [tails["high"][0], tails["low"][1]] == pytest.approx([-1.5, 1.5], abs=0.01)
    around = tv.visualize(law) + tv.shade_confidence_interval(
        law.get_confidence_interval(0.9, "se", centre)
    )
    assert around.data["stat"].mean() == pytest.approx(centre.item())
    null = tv.specify(BIRDS, "mass ~ species").hypothesize("independence").generate(30)
    (tv.visualize(null.calculate("F"), method="both") + tv.shade_p_value(2, "right")).draw()


MASS = tv.specify(BIRDS, response="mass")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tv.specify(BIRDS), "either a `formula`"),
        (lambda: tv.specify(BIRDS, "mass ~ ."), "such as"),
        (lambda: tv.specify(BIRDS.head(0), "mass ~ NULL"), "no rows"),
        (lambda: tv.specify(BIRDS, response="sex").calculate("prop"), "`success`"),
        (lambda: tv.specify(BIRDS, "mass ~ NULL").calculate("prop"), "`stat`"),
        (lambda: tv.specify(BIRDS, "mass ~ sex + depth").calculate("t"), "use fit"),
        (lambda: tv.specify(BIRDS, response="species").hypothesize("point", p={"a": 1}), "each of"),
        (lambda: tv.specify(BIRDS, "mass ~ sex").generate(5, "permute"), "hypothesis"),
        (lambda: tv.specify(BIRDS, "mass ~ sex").calculate("t", ["a", "b"]), "`order`"),
        (lambda: tv.specify(BIRDS.head(1), response="mass").assume("t"), "more rows"),
        (lambda: MASS.hypothesize("point", p=0.5), "`p` is for"),
        (lambda: MASS.hypothesize("point", med=3).calculate("mean"), "by `mu`"),
        (lambda: MASS.generate(10**9), "Lower `reps`"),
        (lambda: MASS.assume("z"), "`distribution`"),
        (lambda: MASS.assume("t").get_confidence_interval(point_estimate=1), "same data"),
        (lambda: tv.visualize(MASS.generate(3).calculate("mean"), method="both"), "Theory needs"),
        (lambda: tv.t_test(BIRDS.with_columns(k=1), response="k"), "some that differ"),
        (lambda: tv.chisq_test(BIRDS, "mass ~ sex"), "response of classes"),
        (lambda: tv.rep_sample_n(BIRDS, 100), "replace=True"),
        (lambda: tv.get_p_value(pl.DataFrame({"stat": 1.0}), 0, "less"), "generate"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(tv.TidyvalError, match=message):
        call()
