# The R side of `tv.r.eval`, of handles to R's objects, and of sessions.

# Values that cross ---------------------------------------------------------------------------

# The packages that hold the methods of a class, where the two names differ.
homes <- c(
  workflow = "workflows", model_fit = "parsnip", model_spec = "parsnip", recipe = "recipes",
  tune_results = "tune", tune_race = "finetune", workflow_set = "workflowsets", rset = "rsample",
  rsplit = "rsample", three_way_split = "rsample", conf_mat = "yardstick", param = "dials",
  parameters = "dials", model_stack = "stacks", cluster_fit = "tidyclust", tbl_df = "tibble",
  train = "caret", preProcess = "caret", confusionMatrix = "caret", dummyVars = "caret",
  resamples = "caret", rfe = "caret", knn3 = "caret", cv.glmnet = "glmnet", svm = "e1071",
  naiveBayes = "e1071", ksvm = "kernlab", lda = "MASS", qda = "MASS", polr = "MASS", gam = "mgcv",
  mvr = "pls", xgb.Booster = "xgboost", C5.0 = "C50", lmerMod = "lme4", glmerMod = "lme4",
  coxph = "survival", survfit = "survival", roc = "pROC", ggplot = "ggplot2", trellis = "lattice"
)

load_methods <- function(x) {
  classes <- oldClass(x)
  wanted <- c(homes[intersect(classes, names(homes))], setdiff(classes, names(homes)))
  for (package in wanted) if (nzchar(system.file(package = package))) loadNamespace(package)
  x
}

# Python's handles and recorded calls, as the objects that they stand for.
revived <- function(x) {
  if (inherits(x, "tidyval_handle")) {
    load_methods(Reduce(function(value, at) .subset2(value, at), x$path, unserialize(x$content)))
  } else if (inherits(x, "tidyval_program")) {
    replayed(x$code, x$inputs)
  } else if (is.list(x) && !is.object(x)) {
    lapply(x, revived)
  } else if (inherits(x, c("rset", "rsplit", "three_way_split"))) {
    load_methods(x)
  } else {
    x
  }
}

defer <- function(name, from, to) {
  force(name)
  force(from)
  delayedAssign(name, from[[name]], assign.env = to)
}

# The value of a script, which leaves the stream and the attached packages as they were.
replayed <- function(code, inputs) {
  attached <- search()
  state <- get0(".Random.seed", globalenv())
  # A step's selectors are looked up later, when their package is no longer attached.
  exports <- new.env(parent = globalenv())
  on.exit({
    for (name in rev(setdiff(search(), attached))) {
      for (each in ls(name)) defer(each, as.environment(name), exports)
    }
    for (name in setdiff(search(), attached)) {
      suppressWarnings(detach(name, character.only = TRUE, force = TRUE))
    }
    if (!is.null(state)) assign(".Random.seed", state, globalenv())
  })
  suppressMessages(eval(parsed(code), list2env(inputs, parent = exports)))
}

is_data <- function(x) {
  if (isS4(x) || inherits(x, "rsplit")) return(FALSE)
  if (typeof(x) == "list") return(all(vapply(unclass(x), is_data, logical(1))))
  typeof(x) %in% c("NULL", "logical", "integer", "double", "character")
}

is_resampling <- function(x) {
  if (inherits(x, c("rsplit", "three_way_split"))) return(is.data.frame(x$data) && is_data(x$data))
  inherits(x, "rset") && all(grepl("^(splits|id[0-9]?|inner_resamples)$", names(x))) &&
    nrow(x) > 0 && is_resampling(x$splits[[1]])
}

# The value, with a handle in place of each part that Python has no form for. With `classed`, lists
# and vectors of other classes, such as a table or a PCA, are handles too.
shared <- function(x, classed, depth = 0) {
  if (depth > 100) stop("The value is nested more than 100 levels deep.")
  if (is_resampling(x)) return(x)
  if (typeof(x) == "list" && !is.object(x)) {
    return(`attributes<-`(lapply(x, shared, classed, depth + 1), attributes(x)))
  }
  known <- c("data.frame", "factor", "Date", "POSIXt", "difftime", "hardhat_case_weights", "glue")
  if (is_data(x) && (!classed || !is.object(x) || inherits(x, known))) return(x)
  handle <- list(content = serialize(x, NULL), classes = as.vector(class(x)))
  structure(handle, class = "tidyval_handle")
}

parsed <- function(code) parse(text = code, encoding = "UTF-8", keep.source = FALSE)

evaluate <- function(code, values) {
  # tune fails in an R that has not yet drawn or been seeded.
  if (!exists(".Random.seed", globalenv())) set.seed(NULL)
  value <- eval(parsed(code), list2env(revived(values), parent = globalenv()))
  shared(value, classed = FALSE)
}

# Methods of handles --------------------------------------------------------------------------

# Call the function of this name from the first of the packages that exports it.
call_on <- function(name, packages, arguments) {
  arguments <- revived(arguments)
  if (name %in% c("tidy", "glance", "augment")) requireNamespace("broom", quietly = TRUE)
  exports <- function(package) {
    requireNamespace(package, quietly = TRUE) && name %in% getNamespaceExports(package)
  }
  package <- Find(exports, unlist(packages))
  if (is.null(package)) stop("R has no function `", name, "` in base R or in tidymodels.")
  method <- getExportedValue(package, name)
  # Without this, R's older methods take `new_data` into `...`, and predict their training rows.
  takes_newdata <- function(class) {
    "newdata" %in% names(formals(utils::getS3method(name, class, TRUE, environment(method)) %or% c))
  }
  if ("new_data" %in% names(arguments) && any(vapply(class(arguments[[1]]), takes_newdata, NA))) {
    names(arguments)[names(arguments) == "new_data"] <- "newdata"
  }
  value <- do.call(method, arguments, quote = TRUE, envir = globalenv())
  if (name == "predict" && is.atomic(value) && is.null(dim(value))) names(value) <- NULL
  shared(value, classed = TRUE)
}

`%or%` <- function(value, otherwise) if (is.null(value)) otherwise else value

part_of <- function(x, name) {
  x <- revived(x)
  if (isS4(x)) return(shared(methods::slot(x, name), classed = TRUE))
  if (!name %in% names(x)) stop("It has no part '", name, "'. Choose from: ", toString(names(x)))
  shared(x[[name]], classed = TRUE)
}

# Some packages print through messages, so those count as text too.
text_of <- function(x) {
  x <- revived(x)
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  as_text <- function(condition) {
    cat(conditionMessage(condition))
    tryInvokeRestart("muffleMessage")
  }
  paste(utils::capture.output(withCallingHandlers(print(x), message = as_text)), collapse = "\n")
}

# The stream ----------------------------------------------------------------------------------

seeds <- list()

# The value of the code, and the stream's state after it. A `state` of NULL leaves R's own.
on_stream <- function(state, code) {
  if (!is.null(state)) {
    # RNGkind(sample.kind = "Rounding") and the like stay in force.
    methods <- get0(".Random.seed", globalenv(), ifnotfound = state)[1] %/% 100L
    assign(".Random.seed", c(methods * 100L + state[1] %% 100L, state[-1]), globalenv())
  }
  seeds <<- list()
  failure <- NULL
  value <- tryCatch(code, error = function(error) {
    failure <<- conditionMessage(error)
    NULL
  })
  state <- get0(".Random.seed", globalenv())
  list(value = value, failure = failure, state = state, seeds = seeds)
}

# Sessions ------------------------------------------------------------------------------------

created <- character()
pages <- list()
page <- 0
device <- 0
last_picture <- NULL

start_session <- function() {
  # Python counts draws from a seed, so it has to learn each seed that is set.
  set_seed <- base::set.seed
  noting_seed <- function(seed, kind = NULL, normal.kind = NULL, sample.kind = NULL) {
    set_seed(seed, kind, normal.kind, sample.kind)
    if (!is.null(seed)) seeds[[length(seeds) + 1]] <<- as.integer(seed[1])
    invisible()
  }
  unlockBinding("set.seed", baseenv())
  assign("set.seed", noting_seed, baseenv())
  lockBinding("set.seed", baseenv())
  options(device = function(...) {
    grDevices::pdf(NULL, width = 7, height = 5)
    grDevices::dev.control("enable")
    device <<- grDevices::dev.cur()
    page <<- -abs(page)
  })
  setHook("before.plot.new", function() if (is_drawing_here() && graphics::par("page")) turn_page())
  setHook("before.grid.newpage", function() if (is_drawing_here()) turn_page())
  NULL
}

is_on_our_device <- function() {
  grDevices::dev.cur() == device && is.null(attr(.Device, "filepath"))
}

is_drawing_here <- function() {
  if (grDevices::dev.cur() == 1) grDevices::dev.new()
  is_on_our_device()
}

# `page` counts pages, and is not positive while the device is still blank.
keep_page <- function() {
  if (page > 0 && is_on_our_device()) pages[[as.character(page)]] <<- grDevices::recordPlot()
}

turn_page <- function() {
  keep_page()
  page <<- abs(page) + 1
}

picture_of <- function(recorded) {
  state <- get0(".Random.seed", globalenv())
  current <- grDevices::dev.cur()
  file <- tempfile(fileext = ".png")
  grDevices::png(file, width = 7, height = 5, units = "in", res = 120)
  tryCatch(suppressWarnings(grDevices::replayPlot(recorded)), finally = {
    grDevices::dev.off()
    if (current > 1) grDevices::dev.set(current)
    # The plot has drawn its random numbers once already.
    if (!is.null(state)) assign(".Random.seed", state, globalenv())
  })
  on.exit(unlink(file))
  if (file.exists(file)) readBin(file, "raw", file.size(file))
}

# The pages that were begun or changed since the last call, as PNG files.
shown <- list(page = "", length = 0)
new_pictures <- function() {
  recorded <- pages
  pages <<- list()
  pictures <- list()
  for (name in names(recorded)) {
    now <- list(page = name, length = length(recorded[[name]][[1]]))
    if (identical(now, shown)) next
    picture <- picture_of(recorded[[name]])
    if (name != shown$page || !identical(picture, last_picture)) pictures <- c(pictures, list(picture))
    shown <<- now
    last_picture <<- picture
  }
  Filter(length, pictures)
}

note_variables <- function() {
  present <- ls(globalenv(), sorted = FALSE)
  created <<- c(intersect(created, present), sort(setdiff(present, created)))
}

define <- function(values) {
  for (name in names(values)) {
    assign(name, revived(values[[name]]), globalenv())
    note_variables()
  }
}

variable <- function(name) shared(get(name, globalenv()), classed = TRUE)

printed <- NULL
transcript <- tempfile()
bytes_read <- 0

# This sink lies under any of the user's own, and comes back if their code removes it.
capture_text <- function() if (sink.number() == 0) sink(transcript, append = TRUE)

new_text <- function() {
  file <- file(transcript, "rb")
  on.exit(close(file))
  seek(file, bytes_read)
  bytes <- readBin(file, "raw", file.size(transcript) - bytes_read)
  bytes_read <<- bytes_read + length(bytes)
  bytes
}

# Run code as knitting does. With `wants_value`, the last value is returned and not printed.
run_code <- function(code, values, wants_value, warnings_as_messages) {
  printed <<- NULL
  define(values)
  messages <- character()
  keep <- function(text, restart) {
    messages <<- c(messages, text)
    tryInvokeRestart(restart)
  }
  capture_text()
  # What a handle's method printed since the last call is not this call's.
  new_text()
  on.exit({
    bytes <- new_text()
    note_variables()
    keep_page()
    printed <<- list(text = bytes, messages = charToRaw(enc2utf8(paste(messages, collapse = ""))))
  })
  program <- parsed(code)
  result <- NULL
  withCallingHandlers(
    for (at in seq_along(program)) {
      result <- withVisible(eval(program[[at]], globalenv()))
      capture_text()
      if (result$visible && !(wants_value && at == length(program))) {
        eval(quote(base::print(x)), list(x = result$value), globalenv())
      }
      note_variables()
      keep_page()
    },
    message = function(condition) keep(conditionMessage(condition), "muffleMessage"),
    warning = function(condition) {
      if (warnings_as_messages) {
        keep(paste0("Warning: ", conditionMessage(condition), "\n"), "muffleWarning")
      }
    }
  )
  if (wants_value) shared(result$value, classed = TRUE)
}

# What the last `run_code` printed and drew.
output <- function(wants_plots) {
  if (!wants_plots) pages <<- list()
  c(printed, list(plots = new_pictures()))
}
