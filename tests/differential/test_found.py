"""A small case of each kind of difference that random pipelines have brought to light."""

import polars as pl
import pytest

import tidyval as tv
from tests.differential.frames import Shape, frames, predictions
from tidyval.core.errors import collect_warnings
from tidyval.r.check.judge import compare_with_r
from tidyval.testing import assert_r_parity
from tidyval.testing.assertions import _ask
from tidyval.verbs.record import record_of

LM = tv.linear_reg()
LASSO = tv.linear_reg(engine="glmnet", penalty=0.1)
RANGER = tv.rand_forest("regression", trees=30)
FOREST = RANGER.set_engine("randomForest")
SVM = tv.svm_rbf("regression", rbf_sigma=0.5)
KNN = tv.nearest_neighbor("regression")


@pytest.fixture(autouse=True)
def _quiet():
    with collect_warnings():
        yield


def rows(*columns, outcome="numeric", quirks=(), seed=1):
    return frames(Shape(seed, 20, columns, outcome, quirks))[0]


def with_gap(data, name):
    return data.with_columns(data[name].clone().scatter(2, None))


def prepped(data, step, *columns, **arguments):
    return step(tv.recipe("y ~ .", data), *columns, **arguments).prep()


def verdicts(result):
    report = compare_with_r(result, _ask)
    assert report.first_difference is None, report
    return {(finding.verdict, finding.note) for finding in report.findings}


def names(found, cause):
    return any(cause in note for _, note in found)


PLAIN = rows("normal", "skewed")
GAPS = with_gap(PLAIN, "normal")
FACTORS = rows("normal", "factor")
STRINGS = rows("normal", "string")


def with_unseen_level():
    rec = tv.recipe("y ~ .", FACTORS).step_novel("factor").step_dummy("factor").step_zv("normal")
    new = FACTORS.head(2).with_columns(factor=tv.factor(["a", "unseen"]))
    return tv.workflow(rec, LM).fit(FACTORS).predict(new)


def with_filter():
    rec = tv.recipe("y ~ .", PLAIN).step_filter("normal > 0", skip=False)
    return tv.workflow(rec, LM).fit(PLAIN)


def weighted_network():
    data = rows("normal", "skewed", quirks=("weights",))
    return tv.workflow("y ~ normal", tv.mlp("regression", epochs=5)).add_case_weights("w").fit(data)


def areas():
    data = predictions(Shape(1, 20, ("normal", "skewed"), "three"))
    return tv.metric_set(tv.roc_aunp, tv.roc_aunu)(
        data, "y", tv.starts_with(".pred_") - ".pred_class"
    )


CORRECTIONS = {
    "roc_aunp and roc_aunu work in a metric set": areas,
    "rolling imputation of integers": lambda: prepped(rows("count"), tv.step_impute_roll, "count"),
    "a basis is learned from the known values": lambda: prepped(GAPS, tv.step_ns, "normal"),
    "no log odds outside 0 to 1": lambda: prepped(PLAIN, tv.step_logit, "normal"),
    "a smooth hinge does not overflow": lambda: prepped(
        rows("large"), tv.step_relu, "large", smooth=True
    ),
    "linear imputation of a column with an odd name": lambda: prepped(
        GAPS.rename({"normal": "1st"}), tv.step_impute_linear, "1st", impute_with="skewed"
    ),
    "strings in new rows are factors to every step": lambda: prepped(
        STRINGS, tv.step_unorder, "string"
    ).bake(STRINGS),
    "dummy columns of strings": lambda: (
        tv.recipe("y ~ .", PLAIN)
        .step_mutate(s="ifelse(normal > 0, 'a', 'b')")
        .step_dummy("s")
        .prep()
    ),
    "unseen levels of a factor reach a workflow's steps": with_unseen_level,
    "unseen levels pass through step_string2factor": lambda: (
        tv.recipe("y ~ .", STRINGS)
        .step_string2factor("string")
        .step_novel("string")
        .prep()
        .bake(STRINGS.head(1).with_columns(string=pl.lit("unseen")))
    ),
    "no row to be predicted is filtered out": with_filter,
    "glmnet with one predictor": lambda: LASSO.fit("y ~ normal", PLAIN),
    "an incomplete row keeps its place among the predictions": lambda: KNN.fit("y ~ .", GAPS),
    "a column taken out of the formula costs no rows": lambda: LM.fit("y ~ . - normal", GAPS),
    "a column taken out of the formula is no predictor": lambda: RANGER.fit(
        "y ~ . - normal", PLAIN
    ),
    "strings are factors to the model": lambda: FOREST.fit("y ~ .", STRINGS),
    "a tree splits on an interaction's columns": lambda: tv.decision_tree("regression").fit(
        "y ~ normal * skewed", PLAIN
    ),
    "a forest splits on the columns of a basis": lambda: RANGER.fit("y ~ poly(normal, 2)", PLAIN),
    "a factor is left unscaled whatever its name": lambda: SVM.fit(
        "y ~ .", FACTORS.rename({"factor": "my factor"})
    ),
    "a tree takes odd names from a workflow's formula": lambda: tv.workflow(
        "y ~ .", tv.decision_tree("regression")
    ).fit(PLAIN.rename({"normal": "my normal"})),
    "kernel distances keep their digits far from the origin": lambda: prepped(
        PLAIN.with_columns(PLAIN["normal"] + 1e6), tv.step_kpca_rbf, "normal", num_comp=2
    ),
    "a step passes over an absent outcome": lambda: tv.workflow(
        tv.recipe("y ~ .", PLAIN).step_log("y"), LM
    ).fit(PLAIN),
    "missing values are passed over": lambda: prepped(
        with_gap(rows("normal", quirks=("weights",)), "normal"), tv.step_nzv, "normal"
    ),
    "a knot may lie on the upper boundary": lambda: prepped(
        rows("binary"), tv.step_ns, "binary", deg_free=8
    ),
    "nnet takes case weights": weighted_network,
    "a submodel has no more neighbours than a fit": lambda: KNN.set_args(
        neighbors=tv.tune()
    ).tune_grid("y ~ .", tv.vfold_cv(PLAIN.head(14), v=2), grid={"neighbors": [1, 3, 5]}),
    "the spatial sign has length one whatever the row's weight": lambda: prepped(
        rows("normal", "skewed", quirks=("weights",)), tv.step_spatialsign, tv.all_predictors()
    ),
    "a missing value is in no interval": lambda: prepped(
        with_gap(rows("share"), "share"), tv.step_cut, "share", breaks=1, include_outside_range=True
    ),
}


# R stops or does otherwise, and cannot be told to do as tidyval does.
UNPROVABLE = {
    "a knot may lie on the upper boundary",
}


@pytest.mark.parametrize("name", CORRECTIONS)
def test_a_correction_is_named_where_r_fails_or_differs(name):
    expected = "not proven" if name in UNPROVABLE else "known difference"
    assert any(
        verdict == expected and name in note for verdict, note in verdicts(CORRECTIONS[name]())
    )


def test_a_power_transform_passes_over_missing_values():
    data = with_gap(PLAIN, "skewed")
    assert "known difference" in dict(verdicts(prepped(data, tv.step_BoxCox, "skewed")))


def test_a_machine_is_scaled_despite_a_constant_column_on_every_route():
    data = rows("normal", "constant")
    by_recipe = tv.workflow(tv.recipe("y ~ .", data), SVM).fit(data)
    assert "known difference" in dict(verdicts(by_recipe))
    assert "known difference" in dict(verdicts(SVM.fit("y ~ .", with_gap(data, "constant"))))
    assert "known difference" in dict(verdicts(tv.workflow("y ~ .", SVM).fit(data)))


def test_new_strings_are_sorted_as_the_training_rows_were():
    assert "known difference" in dict(
        verdicts(prepped(STRINGS, tv.step_arrange, "string").bake(STRINGS))
    )


def test_a_sole_neighbour_is_the_first_of_those_equally_near():
    data = with_gap(FACTORS, "normal")
    assert dict(verdicts(prepped(data, tv.step_impute_knn, "normal", neighbors=1))).keys() == {
        "equal"
    }


def test_weighted_rows_are_those_that_r_draws():
    data = rows("normal", quirks=("weights",))
    assert dict(verdicts(prepped(data, tv.step_sample, size=9))).keys() == {"equal"}


def test_a_tree_of_caret_takes_odd_names():
    data, control = PLAIN.rename({"normal": "my normal"}), tv.caret.trainControl("boot", number=2)
    fit = tv.caret.train("y ~ .", data, "rpart", trControl=control, tuneLength=2)
    assert "known difference" in dict(verdicts(fit))


def test_a_network_that_does_not_settle_is_held_to_rs_own_spread():
    data = frames(Shape(994964, 97, ("large", "tied"), "two"))[0]
    tv.set_seed(994964)
    assert names(verdicts(tv.mlp("classification", penalty=1).fit("y ~ .", data)), "13th digit")


def test_a_polynomial_is_learned_from_the_known_values():
    assert "known difference" in dict(verdicts(LM.fit("y ~ poly(normal, 2)", GAPS)))


@pytest.mark.parametrize(
    ("spec", "formula", "data"),
    [
        (LM, "y ~ .", with_gap(rows("normal", "constant"), "constant")),
        (LASSO, "y ~ .", with_gap(rows("normal", "constant"), "constant")),
        (tv.null_model("regression"), "y ~ .", GAPS),
        (RANGER, "y ~ normal * factor", FACTORS),
        (FOREST, "y ~ normal:skewed", PLAIN),
        (FOREST, "y ~ normal:skewed + factor", rows("normal", "skewed", "factor")),
    ],
    ids=[
        "missing but aliased",
        "missing but shrunk",
        "null model omits rows",
        "crossed factor",
        "crossed numbers",
        "variables in the order written",
    ],
)
def test_a_formula_gives_the_model_of_r(spec, formula, data):
    assert dict(verdicts(spec.fit(formula, data))).keys() <= {"equal", "close", "statistical"}


def test_random_forest_keeps_no_tree_without_a_split():
    data = rows("binary", "constant", "tied", outcome="two")
    spec = tv.rand_forest("classification", "randomForest", trees=200)
    assert dict(verdicts(spec.fit("y ~ .", data))).keys() <= {"equal", "statistical"}


def test_a_null_model_takes_any_formula_of_a_workflow():
    flow = tv.workflow("y ~ normal * factor", tv.null_model("regression"))
    assert dict(verdicts(flow.fit(FACTORS).augment(FACTORS))).keys() == {"equal"}


def test_components_of_one_variance_are_no_difference():
    found = verdicts(prepped(rows("normal"), tv.step_kpca_rbf, "normal", num_comp=2, sigma=1e6))
    assert names(found, "two components have the same variance")


def test_a_component_without_variance_is_no_difference():
    train, new = frames(Shape(683486, 25, ("large", "share", "skewed"), "numeric"))
    rec = tv.recipe("y ~ .", train).step_center("skewed").step_spatialsign(tv.all_predictors())
    found = verdicts(rec.step_kpca_rbf(tv.all_predictors(), num_comp=2).prep().bake(new))
    assert names(found, "a component has next to no variance")


def test_weighted_components_are_learned_from_the_complete_rows():
    data = with_gap(rows("normal", "skewed", quirks=("weights",)), "normal")
    found = verdicts(prepped(data, tv.step_pca, tv.all_predictors()))
    assert dict(found).keys() <= {"equal", "tie"}


def test_a_constant_column_leaves_the_start_of_independent_components_open():
    data = rows("share", "skewed", "constant")
    found = verdicts(prepped(data, tv.step_ica, tv.all_predictors(), num_comp=2))
    assert "tie" in dict(found)


def test_a_search_for_components_that_does_not_settle_is_no_difference():
    data = frames(Shape(1000, 60, ("count", "share", "large", "binary"), "numeric"))[0]
    tv.set_seed(1000)
    found = verdicts(prepped(data, tv.step_ica, tv.all_predictors(), num_comp=2))
    assert dict(found).keys() <= {"equal", "tie", "not proven"}


def test_independent_components_of_principal_ones_are_a_tie():
    data = frames(Shape(58298, 60, ("tied", "constant", "large", "count", "rare"), "numeric"))[0]
    tv.set_seed(58298)
    rec = tv.recipe("y ~ tied + large + count", data).step_pca(tv.all_predictors())
    assert "tie" in dict(verdicts(rec.step_ica(tv.all_predictors(), num_comp=2).prep()))


def test_xgboost_gets_components_with_rs_signs():
    train, new = frames(Shape(807254, 41, ("binary", "large", "tied", "factor", "rare"), "numeric"))
    rec = tv.recipe("y ~ .", train).step_discretize(tv.all_numeric_predictors(), min_unique=3)
    rec = rec.step_pca(tv.all_numeric_predictors()).step_dummy(tv.all_nominal_predictors())
    spec = tv.boost_tree("regression", trees=12, tree_depth=2, min_n=3)
    found = verdicts(tv.workflow(rec, spec).fit(train).predict(new))
    assert dict(found).keys() <= {"equal", "close"}


def test_whether_an_imputed_constant_stays_constant_is_no_difference():
    data = frames(Shape(19371, 41, ("skewed", "constant", "binary"), "two", ("missing",)))[0]
    rec = tv.recipe("y ~ .", data).step_impute_linear("constant", impute_with="binary")
    assert dict(verdicts(rec.step_zv("constant").prep())).keys() <= {"equal", "not proven"}


def test_a_metric_that_r_lacks_is_not_checked():
    data = predictions(Shape(1, 20, ("normal", "skewed"), "two"))
    with pytest.raises(AssertionError, match="Not proven"):
        assert_r_parity(tv.metric_set(tv.brier_skill)(data, "y", ".pred_yes"))


def test_a_tie_does_not_excuse_components_that_stand_apart():
    trained = tv.recipe("y ~ .", PLAIN).step_pca(tv.all_predictors()).prep()
    assert not record_of(trained).corrections


def test_a_workflow_refuses_a_predictor_made_of_the_outcome():
    rec = tv.recipe("y ~ .", PLAIN).step_mutate(leak="y - normal")
    with pytest.raises(tv.TidyvalError, match="from the outcome"):
        tv.workflow(rec, LM).fit(PLAIN)


def test_a_row_on_the_boundary_of_an_svm_is_a_tie():
    train, _ = frames(Shape(711707, 41, ("constant", "tied", "factor"), "two"))
    tv.set_seed(711707)
    fitted = tv.svm_poly("classification", cost=4).fit("y ~ constant:tied + factor", train)
    assert "tie" in dict(verdicts(fitted.predict(train)))


def test_close_kernel_components_magnify_the_digits_that_r_loses():
    data = PLAIN.with_columns(year=2000 + PLAIN["normal"] * 15)
    trained = prepped(data, tv.step_kpca_rbf, tv.all_predictors(), num_comp=8)
    assert record_of(trained).corrections == (
        "kernel distances keep their digits far from the origin",
    )
    assert "different" not in dict(verdicts(trained))


def test_splits_on_the_rounding_noise_of_a_contrast_are_no_difference():
    train, _ = frames(Shape(60130, 25, ("tied", "constant", "binary", "ordered"), "numeric"))
    fitted = tv.boost_tree("regression", trees=12).fit("y ~ (tied + constant + ordered)^2", train)
    assert names(verdicts(fitted), "rounding noise")


def test_neighbours_match_on_strings_as_they_do_on_levels():
    def imputed(expression):
        rec = tv.recipe("y ~ .", GAPS).step_mutate(made=expression).step_impute_knn("normal")
        return rec.prep()

    strings = imputed("ifelse(skewed > 1, 'up', 'down')")
    levels = imputed("factor(ifelse(skewed > 1, 'up', 'down'))")
    assert strings.juice()["normal"].equals(levels.juice()["normal"])
    assert dict(verdicts(levels)).keys() == {"equal"}
    assert "different" not in dict(verdicts(strings))


def test_c5_leaves_out_a_column_that_the_formula_takes_out():
    tv.set_seed(1)
    fit = tv.decision_tree("classification", "C5.0").fit(
        "Species ~ . - Petal.Length", tv.data("iris")
    )
    report = assert_r_parity(fit)
    assert "known difference" in {finding.verdict for finding in report.findings}
