"""Programs of the add-on packages, translated. Recording needs those packages."""

import pytest

pytestmark = pytest.mark.filterwarnings("ignore::tidyval.TidyvalWarning")

START = """library(tidymodels)
set.seed(1)
cars <- as_tibble(mtcars) |>
  mutate(kind = if_else(am == 1, "manual", "auto"), engine = if_else(vs == 1, "straight", "v"))
"""
CASES = {
    "k-means": """library(tidyclust)
f <- k_means(num_clusters = 3) |> set_engine("stats", nstart = 2) |> fit(~ mpg + wt, data = cars)
scores <- cluster_metric_set(sse_ratio, silhouette_avg)
list(extract_centroids(f), scores(f, new_data = select(cars, mpg, wt)),
  extract_fit_summary(f)$sse_total)""",
    "a cluster search": """library(tidyclust)
flow <- workflow(~ mpg + wt, hier_clust(num_clusters = tune()))
r <- tune_cluster(flow, vfold_cv(cars, 2), grid = tibble(num_clusters = 2:3),
  metrics = cluster_metric_set(silhouette_avg))
f <- finalize_workflow_tidyclust(flow, tibble(num_clusters = 2)) |> fit(cars)
list(collect_metrics(r)$mean, extract_cluster_assignment(f))""",
    "a stack": """library(stacks)
folds <- vfold_cv(cars, 3)
by_weight <- fit_resamples(linear_reg(), mpg ~ wt, folds, control = control_stack_resamples())
by_power <- fit_resamples(linear_reg(), mpg ~ hp, folds, control = control_stack_resamples())
s <- stacks() |> add_candidates(by_weight) |> add_candidates(by_power) |>
  blend_predictions(penalty = 0.1, times = 2) |> fit_members()
list(names(predict(s, cars, members = TRUE)), collect_parameters(s, "by_power")$member)""",
    "survival": """library(censored)
rows <- cars |> mutate(y = Surv(qsec, am))
f <- survival_reg(dist = "lognormal") |> fit(y ~ wt, data = rows)
g <- proportional_hazards() |> fit(Surv(qsec, am) ~ wt + strata(vs), data = cars)
list(tidy(g), augment(f, rows, eval_time = c(17, 19)) |> brier_survival(truth = y, .pred))""",
    "text": """library(textrecipes)
tibble(x = c("The cats sat", "a cat ran", "dogs ran")) |> recipe(formula = ~ x) |>
  step_tokenize(x) |> step_stopwords(x) |> step_stem(x) |> step_tf(x) |> prep() |> bake(NULL)""",
    "probably": """library(probably)
f <- fit(workflow(mpg ~ wt, linear_reg()), cars[1:16, ])
sure <- cars |> mutate(k = make_two_class_pred(wt / 6, c("a", "b"), buffer = 0.05))
list(predict(int_conformal_split(f, cars[17:32, ]), cars, level = 0.8), reportable_rate(sure$k))""",
    "infer": """gap <- cars |>
  observe(mpg ~ kind, stat = "diff in means", order = c("auto", "manual"))
null <- cars |> specify(mpg ~ kind) |> hypothesise(null = "independence") |>
  generate(reps = 20, type = "permute") |>
  calculate(stat = "diff in means", order = c("auto", "manual"))
picture <- visualize(null) + shade_p_value(obs_stat = gap, direction = "two-sided")
fits <- cars |> specify(mpg ~ wt + hp) |> generate(reps = 5, type = "bootstrap") |> fit()
list(get_p_value(null, obs_stat = 1, direction = "both"), fits$estimate,
  cars |> specify(response = mpg) |> assume("t") |> get_p_value(2, "right"),
  cars |> chisq_test(response = kind, p = c(auto = 0.4, manual = 0.6)),
  cars |> t_test(mpg ~ kind, order = c("auto", "manual")), t.test(cars$mpg)$p.value,
  cars |> rep_slice_sample(n = 4, reps = 3) |> summarize(mean = mean(mpg)))""",
}


@pytest.mark.parametrize("name", CASES)
def test_a_family_means_the_same(assert_means_the_same, name):
    assert_means_the_same(START, CASES[name])
