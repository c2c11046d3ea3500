# The R side of the bridge. The worker sources this file once and calls `run` for each request.

# Evaluate code in a fresh environment, and leave the session as the next request expects it.
run <- function(code, inputs) {
  attached <- search()
  settings <- as.list(.Options)
  generator <- RNGkind()
  on.exit({
    for (name in setdiff(search(), attached)) {
      suppressWarnings(detach(name, character.only = TRUE, force = TRUE))
    }
    if (!identical(now <- as.list(.Options), settings)) {
      options(settings[!mapply(identical, settings, now[names(settings)])])
    }
    if (!identical(RNGkind(), generator)) do.call(RNGkind, as.list(generator))
    rm(list = ls(globalenv()), envir = globalenv())
  })
  run_in_session(code, inputs)
}

# Evaluate code, and keep whatever it attaches, sets or defines globally.
run_in_session <- function(code, inputs) {
  attached <- search()
  warnings <- character()
  keep_warning <- function(condition) {
    warnings <<- c(warnings, conditionMessage(condition))
    tryInvokeRestart("muffleWarning")
  }
  evaluate <- function() {
    program <- parse(text = code, encoding = "UTF-8", keep.source = FALSE)
    value <- eval(program, list2env(inputs, parent = tools))
    list(value = portable(value), packages = versions(program, setdiff(search(), attached)))
  }
  reply <- tryCatch(
    withCallingHandlers(
      evaluate(),
      warning = keep_warning,
      message = function(condition) tryInvokeRestart("muffleMessage")
    ),
    error = function(condition) list(error = readable(conditionMessage(condition)))
  )
  c(reply, list(warnings = as.list(readable(unique(warnings)))))
}

# The functions of another script, which requests reach as `.objects$name`.
add_tools <- function(script) {
  tools$.objects <- new.env(parent = getNamespace("stats"))
  sys.source(script, envir = tools$.objects)
}

readable <- function(text) iconv(enc2utf8(text), "UTF-8", "UTF-8", sub = "byte")

# The value in the forms that the worker reads: plain vectors and lists, and text in UTF-8.
portable <- function(value, depth = 0) {
  if (is.numeric(value) && is.null(attributes(value))) return(value)
  if (depth > 100) stop("The value is nested more than 100 levels deep.")
  if (inherits(value, "POSIXlt")) return(as.POSIXct(value))
  if (inherits(value, "textrecipes_tokenlist")) value <- vctrs::field(value, "tokens")
  if (inherits(value, "quantile_pred")) {
    value <- lapply(seq_along(value), function(row) tibble::as_tibble(value[row])[1:2])
  }
  if (inherits(value, "integer64")) stop("Convert integer64 values to doubles or strings in R.")
  if (!is.null(value) && (is.atomic(value) || is.list(value))) {
    kept <- attributes(value)
    if (is.data.frame(value) && length(value) == 0) kept$rows <- nrow(value)
    if (is.list(value)) value <- lapply(unclass(value), portable, depth + 1)
    if (is.character(value)) value <- in_utf8(value)
    if (length(kept) > 0) {
      texts <- intersect(names(kept), c("names", "levels"))
      kept[texts] <- lapply(kept[texts], portable, depth + 1)
      attributes(value) <- kept
    }
  }
  value
}

in_utf8 <- function(text) {
  text <- enc2utf8(as.vector(unclass(text)))
  if (!all(validUTF8(text))) stop("The value holds text that is not UTF-8. Convert it with iconv().")
  text
}

# Strings as their distinct values and zero-based positions among those.
coded <- function(text) {
  text <- as.vector(unclass(text))
  distinct <- unique(text)
  list(distinct, match(text, distinct) - 1L)
}

# rpy2 reads the memory of integer vectors at once, but raw vectors only byte by byte.
as_words <- function(bytes) readBin(c(bytes, raw(4)), "integer", length(bytes) %/% 4 + 1)

# The versions of R, of the packages that the code attached, and of those it named with `::`.
versions <- function(program, attached) {
  symbols <- all.names(program)
  named <- symbols[which(symbols %in% c("::", ":::")) + 1]
  used <- c(sub("^package:", "", grep("^package:", attached, value = TRUE)), named)
  used <- sort(intersect(used, loadedNamespaces()))
  found <- lapply(setNames(nm = used), function(name) unname(getNamespaceVersion(name)))
  c(list(R = as.character(getRversion())), found)
}

# What the code of a cross-check, or of an engine that runs in R, may call.
tools <- local(envir = new.env(parent = globalenv()), {
  # A list with a `value` or an `error`.
  .outcome <- function(code) {
    tryCatch(list(value = code), error = function(e) list(error = conditionMessage(e)))
  }

  .keeping_stream <- function(code) {
    seed <- get0(".Random.seed", globalenv())
    on.exit(if (!is.null(seed)) assign(".Random.seed", seed, globalenv()))
    code
  }

  # Run a statement. Its value is the next uniform draw, which tells where the stream stands.
  .attempt <- function(code) {
    .outcome({
      code
      .keeping_stream(runif(1))
    })
  }

  .probe <- function(read, seed, ...) {
    .outcome(.keeping_stream({
      set.seed(seed)
      read(...)
    }))
  }

  # The training rows after the first steps of a recipe; of their values, only the `changed` ones.
  .after_steps <- function(recipe, count, changed) {
    recipe$steps <- recipe$steps[seq_len(count)]
    data <- recipes::bake(recipes::prep(recipe), NULL)
    list(columns = names(data), rows = nrow(data), changed = data[intersect(changed, names(data))])
  }

  # The list that the code returns, with the `state` of the stream that it ends on.
  .on_stream <- function(state, code) {
    assign(".Random.seed", state, globalenv())
    c(code, list(state = get(".Random.seed", globalenv())))
  }

  # Fit by the right side of a formula if there are `terms`, and else as a workflow does.
  .fit_engine <- function(spec, x, y, weights, terms) {
    if (!is.null(weights)) weights <- hardhat::importance_weights(weights)
    encodings <- parsnip::get_encoding(class(spec)[1])
    wanted <- encodings[encodings$engine == spec$engine & encodings$mode == spec$mode, ]
    if (is.null(terms) && any(wanted$predictor_indicators != "none")) {
      if (!all(vapply(x, is.numeric, logical(1)))) terms <- "."
    }
    fit <- if (is.null(terms)) {
      parsnip::fit_xy(spec, x, y, case_weights = weights)
    } else {
      formula <- as.formula(paste("..y ~", terms), globalenv())
      parsnip::fit(spec, formula, cbind(x, ..y = y), case_weights = weights)
    }
    bytes <- serialize(fit, NULL)
    list(
      model = readBin(c(bytes, raw(3)), "integer", ceiling(length(bytes) / 4)),
      text = paste(head(capture.output(print(fit$fit)), 50), collapse = "\n")
    )
  }

  .unpacked <- function(model) unserialize(writeBin(model, raw()))

  # Each type of prediction starts from the same state, as it would if it were the only one.
  .predict_engine <- function(fit, x) {
    methods <- names(fit$spec$method$pred)
    chances <- if ("prob" %in% methods) .keeping_stream(predict(fit, x, type = "prob"))
    dplyr::bind_cols(predict(fit, x), chances)
  }

  environment()
})
