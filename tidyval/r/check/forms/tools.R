# A function that is given the one it stands in for as its first argument.
.instead <- function(own, f) {
  force(own)
  function(...) f(own, ...)
}

# A step function whose steps are trained and applied through hooks. Each is given the step, the
# rows, and the function that would have done the work.
.hooked <- function(make, prep = as_it_is, bake = as_it_is) {
  as_it_is <- function(step, rows, own) own(step, rows)
  force(make)
  wrap <- function(step, hooks) {
    structure(step, class = c("step_hooked", class(step)), hooks = c(list(hooks), attr(step, "hooks")))
  }
  unwrap <- function(step) structure(step, class = class(step)[-1], hooks = attr(step, "hooks")[-1])
  registerS3method("prep", "step_hooked", envir = asNamespace("recipes"), function(x, training, info, ...) {
    hooks <- attr(x, "hooks")[[1]]
    own <- function(step, rows) recipes::prep(step, training = rows, info = info)
    selected <- function() recipes::recipes_eval_select(x$terms, training, info)
    outcomes <- training[0, info$variable[info$role %in% "outcome"]]
    wrap(hooks$prep(unwrap(x), training, structure(own, selected = selected, outcomes = outcomes)), hooks)
  })
  registerS3method("bake", "step_hooked", envir = asNamespace("recipes"), function(object, new_data, ...) {
    own <- function(step, rows) recipes::bake(step, new_data = rows)
    attr(object, "hooks")[[1]]$bake(unwrap(object), new_data, own)
  })
  function(recipe, ...) {
    made <- make(recipe, ...)
    last <- length(made$steps)
    made$steps[[last]] <- wrap(made$steps[[last]], list(prep = prep, bake = bake))
    made
  }
}

# A hook that trains a step on each column's known values, and joins the `fields` that it learns.
.on_known <- function(...) function(step, rows, own) {
  each <- lapply(unname(attr(own, "selected")()), function(name) {
    step$terms <- rlang::quos(tidyselect::all_of(!!name))
    own(step, rows[!is.na(rows[[name]]), ])
  })
  if (!length(each)) return(own(step, rows))
  trained <- each[[1]]
  for (field in c(...)) trained[[field]] <- do.call(c, lapply(each, `[[`, field))
  trained
}

# For each column, the sign that makes its largest entry positive.
.signs <- function(loadings) {
  apply(loadings, 2, function(v) sign(v[which(abs(v) >= max(abs(v)) * (1 - 1e-8))[1]]))
}

# A probability metric from `f(observed, chances, weights, event, estimator)`, with a column for each level.
.prob_metric <- function(name, direction, f) {
  score <- function(truth, estimate, estimator = NULL, event_level = "first", case_weights = NULL,
                    na_rm = TRUE, ...) {
    weights <- if (is.null(case_weights)) rep(1, length(truth)) else as.numeric(case_weights)
    event <- if (event_level == "first") 1 else 2
    if (NCOL(estimate) == 1) estimate <- cbind(estimate, 1 - estimate)[, c(event, 3 - event), drop = FALSE]
    known <- complete.cases(truth, estimate, weights)
    if (!na_rm && !all(known)) return(NA_real_)
    observed <- outer(as.integer(truth[known]), seq_len(nlevels(truth)), "==")
    f(observed, estimate[known, , drop = FALSE], weights[known], event, estimator)
  }
  yardstick::new_prob_metric(direction = direction, function(
    data, truth, ..., estimator = NULL, na_rm = TRUE, event_level = "first", case_weights = NULL
  ) {
    yardstick::prob_metric_summarizer(
      name, score, data, {{ truth }}, ..., estimator = estimator, na_rm = na_rm,
      event_level = event_level, case_weights = {{ case_weights }}
    )
  })
}

# Replace a package's own function by `f(own, ...)`, until the request ends.
.patch <- function(package, name, f) {
  own <- getFromNamespace(name, package)
  force(f)
  assignInNamespace(name, function(...) f(own, ...), package)
  withr::defer(assignInNamespace(name, own, package), sys.frame(1))
}

# Change the predictors that a workflow gives its model. `learn` takes those of the training rows,
# and gives the function that changes any.
.on_predictors <- function(key, learn) {
  .patch("hardhat", "mold", function(own, ...) {
    made <- own(...)
    made$blueprint[[key]] <- learn(made$predictors)
    replace(made, "predictors", list(made$blueprint[[key]](made$predictors)))
  })
  .patch("hardhat", "forge", function(own, new_data, blueprint, ...) {
    made <- own(new_data, blueprint, ...)
    if (is.null(blueprint[[key]])) made else replace(made, "predictors", list(blueprint[[key]](made$predictors)))
  })
}
