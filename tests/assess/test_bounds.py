import pytest

import tidyval as tv


@pytest.mark.parametrize(
    ("n", "options", "margin"),
    [
        (1000, {}, 0.043),
        (1000, {"hypotheses": 1000}, 0.073),
        (10_000, {"vc_dim": 11}, 0.099),
        (100_000, {"vc_dim": 11}, 0.035),
        (3, {"vc_dim": 50}, 1),
    ],
)
def test_the_textbook_margins(n, options, margin):
    assert round(tv.generalization_bound(n, **options)["margin"].item(), 3) == margin


def test_the_textbook_sample_size():
    assert tv.sample_size_bound(0.02, hypotheses=1000)["n"].item() == 13_246


@pytest.mark.parametrize("options", [{}, {"hypotheses": 2**2000}, {"vc_dim": 11, "delta": 1e-9}])
def test_the_sample_size_is_the_least_that_reaches_the_margin(options):
    n = tv.sample_size_bound(0.05, **options)["n"].item()
    before, at = tv.generalization_bound([n - 1, n], **options)["margin"]
    assert before > 0.05 >= at


@pytest.mark.parametrize(
    "options", [{"hypotheses": 2, "vc_dim": 2}, {"hypotheses": 0}, {"delta": 0}, {"vc_dim": 1.5}]
)
def test_refusals(options):
    with pytest.raises(tv.ArgumentError, match=next(iter(options))):
        tv.generalization_bound(100, **options)
