import tidyval as tv
from tests.recipes.contract import Example, contract


def doubled(factor):
    return factor.to_physical() * 2


def plus_one(values):
    return values + 1


def dotted(var, lvl, ordinal):
    return tv.dummy_names(var, lvl, ordinal, sep="..")


CLEAN = ("clean",)
EXAMPLES = [
    Example(lambda r: r.step_dummy("g", "s", "o"), "step_dummy(g, s, o)"),
    Example(
        lambda r: r.step_dummy("g", "o", one_hot=True, keep_original_cols=True),
        "step_dummy(g, o, one_hot = TRUE, keep_original_cols = TRUE)",
    ),
    Example(
        lambda r: r.step_dummy("s", "o", contrasts="contr.treatment", naming=dotted),
        'step_dummy(s, o, contrasts = "contr.treatment", '
        'naming = \\(...) dummy_names(..., sep = ".."))',
    ),
    Example(
        lambda r: r.step_dummy("g", "o", contrasts="contr.helmert"),
        'step_dummy(g, o, contrasts = "contr.helmert")',
    ),
    Example(
        lambda r: r.step_dummy("g", "o", contrasts="contr.sum"),
        'step_dummy(g, o, contrasts = "contr.sum")',
    ),
    Example(
        lambda r: r.step_other("g", "s", "o", threshold=0.2), "step_other(g, s, o, threshold = 0.2)"
    ),
    Example(
        lambda r: r.step_other("g", "o", threshold=21, other="rest"),
        'step_other(g, o, threshold = 21, other = "rest")',
    ),
    Example(lambda r: r.step_novel("g", "s", "o"), "step_novel(g, s, o)"),
    Example(lambda r: r.step_unknown("o", new_level="?"), 'step_unknown(o, new_level = "?")'),
    Example(lambda r: r.step_unknown("g", "s"), "step_unknown(g, s)", same_as_r=CLEAN),
    Example(
        lambda r: r.step_novel("g", "s").step_unknown("g", "s"),
        "step_novel(g, s) |> step_unknown(g, s)",
    ),
    Example(lambda r: r.step_relevel("g", ref_level="café"), 'step_relevel(g, ref_level = "café")'),
    Example(lambda r: r.step_unorder("o", "g"), "step_unorder(o, g)"),
    Example(
        lambda r: r.step_integer("g", "s", "o", "n", "x", "day"),
        "step_integer(g, s, o, n, x, day)",
        tidy=False,
    ),
    Example(
        lambda r: r.step_integer("g", "p", strict=False, zero_based=True),
        "step_integer(g, p, strict = FALSE, zero_based = TRUE)",
        tidy=False,
    ),
    Example(lambda r: r.step_ordinalscore("o"), "step_ordinalscore(o)"),
    Example(
        lambda r: r.step_ordinalscore("o", convert=doubled),
        "step_ordinalscore(o, convert = \\(x) 2 * (as.integer(x) - 1))",
    ),
    Example(
        lambda r: r.step_num2factor("n", levels=["d", "c", "b", "a"], ordered=True),
        'step_num2factor(n, levels = c("d", "c", "b", "a"), ordered = TRUE)',
    ),
    Example(
        lambda r: r.step_num2factor("flag", transform=plus_one, levels=["off", "on"]),
        'step_num2factor(flag, transform = \\(x) x + 1, levels = c("off", "on"))',
    ),
    Example(lambda r: r.step_bin2factor("flag", "n"), "step_bin2factor(flag, n)"),
    Example(
        lambda r: r.step_bin2factor("flag", levels=["on", "off"], ref_first=False),
        'step_bin2factor(flag, levels = c("on", "off"), ref_first = FALSE)',
    ),
    Example(lambda r: r.step_string2factor("s"), "step_string2factor(s)"),
    Example(
        lambda r: r.step_factor2string("g").step_string2factor(
            "g", levels=["ref", "café"], ordered=True
        ),
        'step_factor2string(g) |> step_string2factor(g, levels = c("ref", "café"), ordered = TRUE)',
    ),
    Example(lambda r: r.step_factor2string("g", "o"), "step_factor2string(g, o)"),
    Example(lambda r: r.step_cut("x", "n", breaks=[2, 3.5]), "step_cut(x, n, breaks = c(2, 3.5))"),
    Example(
        lambda r: r.step_cut("z", breaks=[0, 1.0001, 1.0002], include_outside_range=True),
        "step_cut(z, breaks = c(0, 1.0001, 1.0002), include_outside_range = TRUE)",
    ),
    Example(lambda r: r.step_discretize("x", "n"), "step_discretize(x, n)"),
    Example(
        lambda r: r.step_discretize("z", num_breaks=10, min_unique=2, options={"prefix": None}),
        "step_discretize(z, num_breaks = 10, min_unique = 2, options = list(prefix = NULL))",
    ),
    Example(
        lambda r: r.step_discretize(
            "p", num_breaks=2, options={"labels": ["lo", "hi"], "infs": False}
        ),
        'step_discretize(p, num_breaks = 2, options = list(labels = c("lo", "hi"), infs = FALSE))',
    ),
]
TestContract = contract(EXAMPLES)
