import json
import subprocess
import sys

import pytest

import tidyval as tv
from tidyval.cli import main
from tidyval.testing.assertions import _ask
from tidyval.translator import check
from tidyval.translator.program import translate_program

TUNING = """
library(tidymodels)
cars <- mtcars |> mutate(am = factor(am, labels = c("auto", "manual"))) |> select(am, mpg, hp)
set.seed(3)
split <- initial_split(cars, strata = am)
folds <- vfold_cv(training(split), v = 3)
flow <- workflow() |>
  add_recipe(recipe(mpg ~ ., data = training(split)) |> step_poly(hp, degree = tune())) |>
  add_model(linear_reg())
results <- tune_grid(flow, folds, grid = tibble(degree = 1:2), metrics = metric_set(mae))
best <- select_best(results, metric = "mae")
final <- flow |> finalize_workflow(best) |> fit(training(split))
scores <- augment(final, testing(split)) |> group_by(am) |> mae(truth = mpg, .pred)
slopes <- folds |>
  mutate(slope = map_dbl(splits, ~ coef(lm(mpg ~ hp, analysis(.x)))[[2]]))
"""

BOOTSTRAP = """
set.seed(11)
cars <- subset(mtcars, cyl > 4, select = c(am, wt))
missed <- function(seen, unseen) {
  model <- glm(am ~ wt, family = gaussian, data = seen)
  mean(as.integer(predict(model, newdata = unseen, type = "response") > 0.5) != unseen$am)
}
errors <- numeric(5)
for (b in seq_along(errors)) {
  drawn <- sample(nrow(cars), replace = TRUE)
  errors[b] <- missed(cars[drawn, ], cars[-drawn, ])
}
"""


def verdicts(source, folder="."):
    report = check.check_program(translate_program(source), folder, _ask)
    return {(finding.stage, finding.verdict) for finding in report.findings}


def test_a_tuning_program_agrees_with_r():
    found = verdicts(TUNING)
    assert {verdict for _, verdict in found} == {"equal"}
    assert {"cars", "split", "folds", "results", "best", "final", "scores", "slopes"} <= dict(
        found
    ).keys()


def test_a_program_in_base_r_agrees_with_r():
    names = ("mtcars", "cars", "errors", "b", "drawn")
    assert verdicts(BOOTSTRAP) == {(name, "equal") for name in names}


def test_a_script_is_checked_with_the_corrections_off_that_it_switches_off():
    source = """
    library(tidymodels)
    ridge <- fit(linear_reg(penalty = 0, mixture = 0, engine = "glmnet"), mpg ~ ., mtcars)
    tidy(ridge)
    """
    assert verdicts(source) == {("mtcars", "equal"), ("ridge", "equal"), ("line 4", "equal")}


def test_what_r_only_dresses_for_show_is_no_difference():
    source = """
    scores <- caret::confusionMatrix(iris$Species, rev(iris$Species))
    print(scores)
    gmodels::CrossTable(mtcars$am, mtcars$vs)
    kableExtra::kable_minimal(kableExtra::kbl(head(mtcars)))
    """
    found = {each for each in verdicts(source) if "line" in each[0]}
    assert found == {("line 3", "equal"), ("line 5", "not checked")}


def test_tied_votes_are_checked_after_the_older_way_to_sample():
    source = """
    set.seed(1, sample.kind = "Rounding")
    fit <- caret::train(Species ~ Sepal.Width, iris, method = "knn", tuneGrid = data.frame(k = 2),
      trControl = caret::trainControl("cv", 2))
    """
    assert verdicts(source) == {("iris", "equal"), ("fit", "equal")}


def test_results_that_r_holds_in_arrays_and_lists_are_no_difference():
    source = """
    coef(pls::plsr(mpg ~ ., data = mtcars), ncomp = 3)
    TukeyHSD(aov(Sepal.Width ~ Species, iris))
    coef(glmnet::glmnet(as.matrix(mtcars[-1]), mtcars$mpg), s = 1)
    predict(nnet::nnet(Species ~ ., iris, size = 2, maxit = 5, trace = FALSE), iris, type = "class")
    predict(MASS::polr(ordered(gear) ~ wt, mtcars), mtcars)
    """
    found = dict(verdicts(source))
    assert {found[f"line {line}"] for line in (4, 5, 6)} <= {"equal", "close"}
    assert found["line 2"] == "equal" and found["line 3"] in ("equal", "close")


def test_a_wrong_translation_is_caught(monkeypatch):
    monkeypatch.setattr("tidyval.rbase.assign", lambda x, at, value: x)
    assert ("errors", "different") in verdicts(BOOTSTRAP)


def test_what_was_not_translated_is_not_counted_as_agreement():
    assert verdicts("a <- 1\nb <- Mod(a)") == {("a", "equal"), ("b", "not checked")}


def test_a_summary_of_another_form_or_a_random_id_is_no_difference():
    steps = "library(tidymodels); tidy(step_center(step_log(recipe(mpg ~ ., mtcars), wt), hp))"
    found = verdicts(f"{steps}\nskimr::skim(mtcars)\nparts <- list(f = 'a', g = y ~ x)")
    assert {verdict for _, verdict in found} == {"equal", "not checked"}


def test_a_chunk_that_shows_an_error_stops_neither_side():
    chunks = "```{r, error = TRUE}\nrsample::vfold_cv(iris, v = 1)\na <- 1\n```\n"
    assert verdicts(chunks) == {("iris", "equal"), ("a", "equal")}


def test_an_error_in_the_translation_names_its_line():
    with pytest.raises(check.TranslationError, match=r"(?s)line 2.*tv\.vfold_cv"):
        verdicts("v <- 1\nw <- rsample::vfold_cv(iris, v = v)")


@pytest.mark.requires_r
@pytest.mark.parametrize(
    ("source", "status"),
    [
        ("d <- read.csv('d.csv'); m <- mean(d$x)", 0),
        ("f <- function() 1", 1),
        ("s <- paste(NaN)", 1),
    ],
)
def test_check_exits_with_zero_only_on_agreement(source, status, tmp_path):
    (tmp_path / "d.csv").write_text("x\n1\n2\n")
    (tmp_path / "a.R").write_text(source)
    assert main(["check", str(tmp_path / "a.R")]) == status


def test_the_help_of_check_says_that_it_runs_code(capsys):
    with pytest.raises(SystemExit):
        main(["check", "--help"])
    assert "runs the file's code" in capsys.readouterr().out


def test_translate_reads_standard_input():
    command = [sys.executable, "-m", "tidyval", "translate"]
    run = subprocess.run(command, input="é <- 1".encode(), capture_output=True)
    assert (run.returncode, run.stdout.decode().splitlines()[-1]) == (0, "é = 1")


def test_translate_lists_what_it_left_and_exits_with_one(tmp_path, capsys):
    source, notebook = tmp_path / "a.Rmd", tmp_path / "a.ipynb"
    source.write_text("Prose\n\n```{r}\nlm(fft(1))\n```\n")
    assert main(["translate", str(source), "-o", str(notebook)]) == 1
    assert "a.Rmd:4: not translated: fft()" in capsys.readouterr().err
    assert json.loads(notebook.read_text())["cells"][0]["source"] == ["Prose"]


@pytest.mark.parametrize(
    ("content", "output", "message"),
    [
        (b"a <- )", "new.py", "line 1, column 6"),
        (b"a <- '\xe9'", "new.py", "--encoding"),
        (b"a <- 1", "a.R", ".py or .ipynb"),
        (b"a <- 1", "old.py", "--force"),
    ],
)
def test_translate_writes_nothing_after_an_error(content, output, message, tmp_path, capsys):
    (tmp_path / "a.R").write_bytes(content)
    (tmp_path / "old.py").write_text("edits")
    assert main(["translate", str(tmp_path / "a.R"), "-o", str(tmp_path / output)]) == 1
    assert message in capsys.readouterr().err
    assert {path.read_bytes() for path in tmp_path.iterdir()} == {content, b"edits"}


def test_printed_values_are_compared_too(monkeypatch):
    source = "x <- c(1, 5)\nIQR(x)\nx <- 2\nprint(x * 2)\nView(x)"
    assert verdicts(source) == {("x", "equal"), ("line 2", "equal"), ("line 4", "equal")}
    monkeypatch.setattr("tidyval.rbase.IQR", lambda x: 0.5)
    assert ("line 2", "different") in verdicts(source)


def test_r_draws_its_pictures_as_it_does_when_knitting(monkeypatch):
    source = "library(ggplot2)\nggplot(mtcars, aes(wt, mpg)) + geom_jitter()\nu <- runif(1)"
    assert ("u", "equal") in verdicts(source)
    monkeypatch.setattr("tidyval.translator.fates.drawing", lambda count: [])
    difference = check.check_program(translate_program(source), ".", _ask).first_difference
    assert difference.stage == "u"
    assert difference.note == "the random stream has not been R's since line 2"


@pytest.mark.parametrize(
    "showing", ["v", "print(v)", "plot(v)", "ggplot(varImp(m)) + theme_bw()", "dotPlot(v)"]
)
def test_r_draws_numbers_to_order_equal_importances(showing):
    source = f"""
    library(caret)
    control <- trainControl("cv", 3, savePredictions = "final")
    m <- train(mpg ~ ., mtcars, method = "rpart", trControl = control)
    v <- varImp(m)
    {showing}
    u <- runif(1)
    """
    found = verdicts(source)
    assert {("u", "equal"), ("m", "equal")} <= found
    assert {verdict for _, verdict in found} == {"equal"}


def test_a_matrix_keeps_its_column_names_in_caret_and_parsnip():
    source = """
    library(caret)
    findCorrelation(cor(mtcars), 0.8, names = TRUE)
    x <- scale(mtcars[, -1])
    nearZeroVar(x, freqCut = 1.3, names = TRUE)
    fit <- parsnip::fit_xy(parsnip::linear_reg(), x[1:25, ], mtcars$mpg[1:25])
    broom::tidy(fit)
    predict(fit, x[26:32, ])
    """
    found = dict(verdicts(source))
    assert {found[f"line {line}"] for line in (3, 5, 7, 8)} == {"equal"}


def test_weights_are_read_among_the_columns_first():
    source = """
    a <- lm(mpg ~ wt, mtcars, weights = 1 / hp)
    hp <- carb <- rep(1, 32)
    b <- lm(mpg ~ wt, data = mtcars, weights = 1 / hp)
    d <- glm(am ~ wt, binomial, mtcars, weights = carb)
    w <- mtcars$gear
    e <- rpart::rpart(mpg ~ wt, mtcars, weights = w * ifelse(am == 1, 2, 1))
    f <- caret::train(mpg ~ wt, data = mtcars, method = "lm", weights = sqrt(disp))
    """
    found = verdicts(source)
    assert {(name, "equal") for name in "abdef"} <= found
    assert {verdict for _, verdict in found} == {"equal"}


def test_charts_with_jittered_points_draw_as_in_r():
    source = """
    stripchart(list(c(1, 2, NA), 1:4), method = "jitter")
    stripchart(Ozone ~ Month, airquality, method = "jitter")
    stripchart(mtcars$cyl, method = "stack")
    lattice::densityplot(~ Ozone | Month, airquality)
    lattice::densityplot(~ Wind, airquality, plot.points = FALSE)
    caret::featurePlot(iris[, 1:3], iris$Species, "density")
    ggplot2::qplot(Species, Sepal.Width, data = iris, geom = c("boxplot", "jitter"))
    u <- runif(1)
    """
    assert ("u", "equal") in verdicts(source)


def test_the_measures_of_any_model_are_rs():
    source = """
    m <- nnet::multinom(factor(gear) ~ wt, mtcars, trace = FALSE)
    a <- c(m$AIC, AIC(m), BIC(m), as.numeric(logLik(m)), deviance(m))
    p <- MASS::polr(factor(gear) ~ wt, mtcars)
    b <- c(AIC(p), deviance(p), nobs(p), df.residual(p))
    d <- unname(resid(loess(mpg ~ wt, mtcars)))
    e <- sigma(nls(mpg ~ k / wt, mtcars, list(k = 10)))
    f <- deviance(aov(mpg ~ factor(cyl), mtcars))
    """
    found = dict(verdicts(source))
    assert {found[name] for name in "abdef"} <= {"equal", "close"}


def test_a_function_that_cannot_take_a_model_is_marked():
    with pytest.warns(tv.TidyvalWarning, match=r"line 2: confint\(\) is not covered for a Polr"):
        tv.translate_r("m <- MASS::polr(factor(gear) ~ wt, mtcars)\nconfint(m)")


def test_a_summary_that_r_holds_as_text_is_no_difference():
    assert verdicts("summary(women)") == {("women", "equal"), ("line 1", "not checked")}


def test_row_names_are_compared_with_the_column_that_holds_them():
    source = "caret::nearZeroVar(women, saveMetrics = TRUE)\ntable(c(1, NA), useNA = 'ifany')"
    assert {verdict for _, verdict in verdicts(source)} == {"equal"}


def test_r_runs_the_program_in_its_global_environment():
    source = "women <- 1\ndata(women)\nn <- nrow(women)"
    assert verdicts(source) == {("women", "equal"), ("n", "equal")}


def test_scores_of_components_have_rs_row_labels():
    found = verdicts("broom::tidy(prcomp(cars), matrix = 'scores')")
    assert found <= {("cars", "equal"), ("line 1", "equal"), ("line 1", "tie")}
    assert len(found) == 2
